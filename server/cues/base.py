"""What all cues share: their kinds, and the types of their fields.

A cue's docstring and its fields' descriptions are its public reference. After changing a cue, run
`uv run python -m tools.generate`. Add fields last: OSC and the Python client fill them in order.
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, to_builtins

from affect.emotions import EMOTION_WORDS
from common.names import MAX_NAME_LENGTH
from voice.orders import Timing

FLOOR_M = 1000.0
MAX_GAIN = 2.0
MAX_TURN_DEGREES = 36_000
LATEST_S = 1e7
SLOWEST, FASTEST = 0.05, 10.0
SLOWEST_PACE, FASTEST_PACE, SMALLEST_LINE, LARGEST_LINE = 0.5, 2.0, 0.25, 2.0
MAX_TEXT_LENGTH, MAX_AUDIO_BYTES, MAX_TIMINGS = 5000, 64_000_000, 20_000


def about(meaning: str) -> Meta:
    """A field's meaning. The reference adds its type, range and default."""
    return Meta(description=meaning)


def one_of(words: Iterable[str]) -> Meta:
    """For the schema alone. The parser checks these words itself, to forgive their case and suggest one."""
    return Meta(extra_json_schema={"enum": list(words)})


Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Emotion = Annotated[Name, one_of(EMOTION_WORDS)]
Label = Annotated[str, Meta(max_length=200)]
LARGEST_SERIAL = 2**63 - 1
Serial = Annotated[int, Meta(ge=-LARGEST_SERIAL - 1, le=LARGEST_SERIAL)]
Share = Annotated[float, Meta(ge=0, le=1)]
Signed = Annotated[float, Meta(ge=-1, le=1)]
Degrees = Annotated[float, Meta(ge=-MAX_TURN_DEGREES, le=MAX_TURN_DEGREES)]
Coordinates = Annotated[
    list[Annotated[float, Meta(ge=-FLOOR_M, le=FLOOR_M)]], Meta(min_length=2, max_length=3)
]
Place = Coordinates | Name
Hand = Literal["left", "right"]
AnyHand = Annotated[Hand | None, about("By default the actor chooses a free one.")]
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


class Cue(Struct, tag_field="cue", tag=str.lower, kw_only=True, frozen=True, omit_defaults=True):
    id: Annotated[Label | Serial | None, about("Your own label, which comes back in the cue's events.")] = (
        None
    )
    at: Annotated[StageTime | None, about("When, in stage seconds. By default, or if past, now.")] = None


class _Ranked(Cue, kw_only=True, frozen=True):
    queue: Annotated[bool, about("Wait until all that this actor was given before has ended.")] = False
    priority: Annotated[Priority, about("An action waits while a higher one owns its parts.")] = "operator"


class ActorCue(_Ranked, frozen=True):
    actor: Annotated[Name, about("Who.")]


class SetCue(Cue, frozen=True):
    name: Annotated[Name, about("The thing's name.")]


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


def on_the_floor(position: Iterable[float]) -> list[float]:
    """The nearest point that a cue may name. One that Offbook makes itself must be as valid as a user's."""
    return [min(max(metres, -FLOOR_M), FLOOR_M) for metres in position]
