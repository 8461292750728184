"""What all cues share: their kinds, and the types of their fields."""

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
