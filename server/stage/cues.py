"""Every cue, defined once. HTTP, WebSocket, OSC, cue sheets and shows all come through these."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from server.stage.names import MAX_NAME_LENGTH

FLOOR_M = 1000.0
MAX_GAIN = 2.0
LATEST_S = 1e7

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Label = Annotated[str, Meta(max_length=200)]
Share = Annotated[float, Meta(ge=0, le=1)]
Signed = Annotated[float, Meta(ge=-1, le=1)]
Degrees = Annotated[float, Meta(ge=-36_000, le=36_000)]
Point = Annotated[list[Annotated[float, Meta(ge=-FLOOR_M, le=FLOOR_M)]], Meta(min_length=2, max_length=3)]
Quaternion = Annotated[list[Annotated[float, Meta(ge=-2, le=2)]], Meta(min_length=4, max_length=4)]


class CueError(ValueError):
    """A cue cannot be taken. The message says why, and how to mend it."""


class Cue(Struct, tag_field="cue", tag=str.lower, kw_only=True, frozen=True, omit_defaults=True):
    id: Label | int | None = None
    at: Annotated[float, Meta(ge=0, le=LATEST_S)] | None = None


class ActorCue(Cue, frozen=True):
    actor: Name


class Traits(Struct, frozen=True, omit_defaults=True):
    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Enter(ActorCue, frozen=True):
    position: Point | None = None
    facing: Degrees | Point | Name = 0.0
    name: Name | None = None
    body: Name | None = None
    temperament: Traits = Traits()


class Exit(ActorCue, frozen=True):
    pass


class Cut(ActorCue, frozen=True):
    position: Point | None = None
    facing: Degrees | Point | Name | None = None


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
    target: Point | Name
    steady: bool = False


class Stop(ActorCue, frozen=True):
    pass


class Gain(ActorCue, frozen=True):
    layer: Name
    value: Annotated[float, Meta(ge=0, le=MAX_GAIN)]


class Pose(ActorCue, frozen=True):
    bones: dict[Name, Quaternion] = {}
    weight: Share = 1.0
    position: Point | None = None
    facing: Degrees | None = None


AnyCue = Enter | Exit | Cut | Feel | Mood | Temperament | Calm | Look | Stop | Gain | Pose
CUES: dict[str, type[Cue]] = {kind.__name__.lower(): kind for kind in AnyCue.__args__}


def cue_name(cue: Cue) -> str:
    return str(cue.__struct_config__.tag)


def given(struct: Struct, names: tuple[str, ...]) -> dict[str, Any]:
    """Those of the optional fields `names` that were set."""
    return {name: value for name in names if (value := getattr(struct, name)) is not None}
