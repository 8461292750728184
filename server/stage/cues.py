"""Every cue, defined once. HTTP, WebSocket, OSC, cue sheets and shows all come through these."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, to_builtins

from server.stage.names import MAX_NAME_LENGTH
from voice.orders import Timing

FLOOR_M = 1000.0
MAX_GAIN = 2.0
LATEST_S = 1e7
SLOWEST, FASTEST = 0.05, 10.0
MAX_TEXT_LENGTH, MAX_AUDIO_BYTES, MAX_TIMINGS = 5000, 64_000_000, 20_000

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Label = Annotated[str, Meta(max_length=200)]
Share = Annotated[float, Meta(ge=0, le=1)]
Signed = Annotated[float, Meta(ge=-1, le=1)]
Degrees = Annotated[float, Meta(ge=-36_000, le=36_000)]
Coordinates = Annotated[
    list[Annotated[float, Meta(ge=-FLOOR_M, le=FLOOR_M)]], Meta(min_length=2, max_length=3)
]
Place = Coordinates | Name
Hand = Literal["left", "right"]
HAND_NAMES: tuple[Hand, ...] = ("left", "right")
Priority = Literal["will", "script", "operator"]
PRIORITIES: tuple[Priority, ...] = ("will", "script", "operator")
Size = Annotated[list[Annotated[float, Meta(ge=0.01, le=FLOOR_M)]], Meta(min_length=2, max_length=3)]
Seconds = Annotated[float, Meta(ge=0, le=3600)]
StageTime = Annotated[float, Meta(ge=0, le=LATEST_S)]
Quaternion = Annotated[list[Annotated[float, Meta(ge=-2, le=2)]], Meta(min_length=4, max_length=4)]
Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
Audio = Annotated[bytes, Meta(max_length=MAX_AUDIO_BYTES)]
Timings = Annotated[tuple[Timing, ...], Meta(max_length=MAX_TIMINGS)]


class CueError(ValueError):
    """A cue cannot be taken. The message says why, and how to mend it."""


class Cue(Struct, tag_field="cue", tag=str.lower, kw_only=True, frozen=True, omit_defaults=True):
    id: Label | int | None = None
    at: StageTime | None = None


class _Ranked(Cue, kw_only=True, frozen=True):
    queue: bool = False
    priority: Priority = "operator"


class ActorCue(_Ranked, frozen=True):
    actor: Name


class SetCue(Cue, frozen=True):
    name: Name


class StageCue(Cue, frozen=True):
    """A cue to the stage as a whole."""


class TimeCue(StageCue, frozen=True):
    """A cue that moves, holds or scales the stage's clock."""


class Traits(Struct, frozen=True, omit_defaults=True):
    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Enter(ActorCue, frozen=True):
    position: Place | None = None
    facing: Degrees | Place | None = None
    name: Name | None = None
    body: Name | None = None
    temperament: Traits = Traits()
    style: Name | None = None
    voice: Label | None = None
    language: Name | None = None


class Exit(ActorCue, frozen=True):
    pass


class Wear(ActorCue, frozen=True):
    body: Name


class Cut(ActorCue, frozen=True):
    position: Place | None = None
    facing: Degrees | Place | None = None


class Feel(ActorCue, frozen=True):
    emotion: Name
    intensity: Share = 0.7
    hold: bool = False
    target: Name | None = None
    cause: Label = ""


class Mood(ActorCue, frozen=True):
    pleasure: Signed | None = None
    arousal: Signed | None = None
    dominance: Signed | None = None
    hold: bool = False


class Temperament(ActorCue, frozen=True):
    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Calm(ActorCue, frozen=True):
    pass


class Look(ActorCue, frozen=True):
    target: Place | None = None
    steady: bool = False


class Stop(ActorCue, frozen=True):
    pass


class Gain(ActorCue, frozen=True):
    layer: Name
    value: Annotated[float, Meta(ge=0, le=MAX_GAIN)]


class Pose(ActorCue, frozen=True):
    bones: dict[Name, Quaternion] = {}
    weight: Share = 1.0
    position: Coordinates | None = None
    facing: Degrees | None = None


class Like(ActorCue, frozen=True):
    target: Name
    value: Signed


class _Travel(ActorCue, frozen=True):
    to: Place
    speed: Annotated[float, Meta(ge=0.2, le=6)] | None = None
    facing: Degrees | Place | None = None
    distance: Annotated[float, Meta(ge=0.55, le=50)] | None = None
    follow: bool = False


class Walk(_Travel, frozen=True):
    pass


class Run(_Travel, frozen=True):
    pass


class Turn(ActorCue, frozen=True):
    to: Degrees | Place | None = None
    by: Annotated[float, Meta(ge=-180, le=180)] | None = None


class Sit(ActorCue, frozen=True):
    on: Name


class Stand(ActorCue, frozen=True):
    pass


class Reach(ActorCue, frozen=True):
    target: Place
    hand: Hand | None = None


class Point(ActorCue, frozen=True):
    target: Place
    hand: Hand | None = None
    seconds: Seconds = 1.2
    hold: bool = False


class Release(ActorCue, frozen=True):
    hand: Hand | None = None


class Take(ActorCue, frozen=True):
    prop: Name
    hand: Hand | None = None


class Put(ActorCue, frozen=True):
    on: Place | None = None
    prop: Name | None = None


class Give(ActorCue, frozen=True):
    to: Name
    prop: Name | None = None


class Gesture(ActorCue, frozen=True):
    name: Name
    size: Annotated[float, Meta(ge=0.2, le=1.5)] = 1.0
    hand: Hand | None = None
    hold: bool = False


class Routine(ActorCue, frozen=True):
    name: Name
    target: Place | None = None
    times: Annotated[int, Meta(ge=1, le=1_000_000)] = 1


class Wait(ActorCue, frozen=True):
    seconds: Seconds


class TestPattern(ActorCue, tag="test_pattern", frozen=True):
    pass


class Say(ActorCue, frozen=True):
    text: Text = ""
    to: Name | None = None
    voice: Label | None = None
    language: Name | None = None
    interrupt: bool = True
    gestures: bool = True
    open: bool = False
    audio: Audio = b""
    pcm_rate: Annotated[int, Meta(ge=8000, le=192_000)] | None = None
    timings: Timings = ()


class Append(ActorCue, frozen=True):
    text: Text = ""
    end: bool = False
    line: Label | int | None = None
    audio: Audio = b""
    timings: Timings = ()


class Hush(ActorCue, frozen=True):
    line: Label | int | None = None


class Listen(ActorCue, frozen=True):
    to: Name | None = None
    seconds: Seconds | None = None


class Think(ActorCue, frozen=True):
    seconds: Seconds | None = None


class Mark(SetCue, frozen=True):
    position: Coordinates
    facing: Degrees | None = None


class Obstacle(SetCue, frozen=True):
    position: Coordinates
    size: Size | None = None
    facing: Degrees | None = None
    shape: Literal["box", "table"] | None = None


class Seat(SetCue, frozen=True):
    position: Coordinates
    facing: Degrees | None = None
    height: Annotated[float, Meta(ge=0.3, le=0.55)] | None = None


class Prop(SetCue, frozen=True):
    position: Place
    shape: Literal["cup", "bottle", "ball", "book", "box"] | None = None
    size: (
        Annotated[list[Annotated[float, Meta(ge=0.01, le=0.5)]], Meta(min_length=2, max_length=3)] | None
    ) = None
    facing: Degrees | None = None


class Remove(SetCue, frozen=True):
    pass


class Record(StageCue, frozen=True):
    on: bool = True
    name: Name | None = None


class Pause(TimeCue, frozen=True):
    pass


class Resume(TimeCue, frozen=True):
    pass


class Speed(TimeCue, frozen=True):
    value: Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]


class Seek(TimeCue, frozen=True):
    to: StageTime


class Loop(TimeCue, frozen=True):
    on: bool = True
    start: StageTime = 0.0
    end: StageTime | None = None


AnyCue = (
    Enter | Exit | Wear | Cut | Feel | Mood | Temperament | Calm | Like | Look | Stop | Gain | Pose
    | Walk | Run | Turn | Sit | Stand | Reach | Point | Release | Take | Put | Give | Gesture | Routine | Wait
    | Say | Append | Hush | Listen | Think | TestPattern
    | Mark | Obstacle | Seat | Prop | Remove
    | Record | Pause | Resume | Speed | Seek | Loop
)  # fmt: skip
CUES: dict[str, type[Cue]] = {str(kind.__struct_config__.tag): kind for kind in AnyCue.__args__}


def cue_name(cue: Cue) -> str:
    return str(cue.__struct_config__.tag)


def own_fields(cue: Cue) -> dict[str, Any]:
    """What was set of an actor's cue, as plain data, without its sound or the fields that all have."""
    left_out = ("cue", "audio", *ActorCue.__struct_fields__)
    return {
        name: value for name, value in to_builtins(cue, builtin_types=[bytes]).items() if name not in left_out
    }


def given(struct: Struct, names: tuple[str, ...]) -> dict[str, Any]:
    """Those of the optional fields `names` that were set."""
    return {name: value for name in names if (value := getattr(struct, name)) is not None}
