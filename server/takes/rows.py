"""What a take's rows must be like. SQLite keeps any value in any column, and a take may come from anyone.

Each check raises ValueError, which the reader tells as damage.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from motion.rig.quaternions import dot
from motion.rig.skeleton import BONE_COUNT
from server import cues
from server.base.value_count import TOO_MANY_VALUES, is_vast_json
from server.cues.fields import fields_of
from server.stage.frame import PART
from server.stage.set.furniture import PART_SHAPES
from server.takes.blending import Records, turns_of

MAX_RATE = MAX_BLOCK_TICKS = 1000
LONGEST_CLIP_S = 3600
LONGEST_BONE_M = 100.0
MARK_SHAPES = "spot", "arrow"
NEAR_UNIT = 0.5  # how far a rotation's squared length may be from 1

Shape = TypeVar("Shape")
Tick = Annotated[int, Meta(ge=0, le=round(cues.LATEST_S * MAX_RATE))]
Time = Annotated[float, Meta(ge=-cues.LATEST_S, le=cues.LATEST_S)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]
SampleRate = Annotated[int, Meta(ge=1000, le=192_000)]
_Offset = Annotated[float, Meta(ge=-LONGEST_BONE_M, le=LONGEST_BONE_M)]
_Extent = Annotated[float, Meta(ge=0, le=cues.FLOOR_M)]

Offsets = Annotated[
    list[tuple[_Offset, _Offset, _Offset]], Meta(min_length=BONE_COUNT, max_length=BONE_COUNT)
]
Size = tuple[_Extent, _Extent, _Extent]
TrackRow = tuple[int, Name, Name, str, str | None, str | None, str | None, Tick, Tick]
BlockRow = tuple[Tick, Annotated[int, Meta(ge=1, le=MAX_BLOCK_TICKS)], bytes]
ClipRow = tuple[int, Tick, str, Name, Time, Time, Time | None, SampleRate, str]
SoundRow = tuple[SampleRate, str, str, str, bytes, bytes]

# The fields that replays, exports and retakes count on.
NEEDED = {
    "cue.started": ("fields",),
    "speech.started": ("actor", "utterance", "text"),
    "speech.word": ("word",),
    "script.scene": ("line", "scene"),
    "script.move": ("line",),
    "script.beat": ("line", "number"),
    "script.gesture": ("number", "actor", "gesture", "act", "feeling"),
}


class _EventRow(Struct):
    event: str
    time: Time
    id: str | int | None = None
    actor: str | None = None
    cue: str | None = None
    action: int | None = None
    utterance: str | None = None
    word: str = ""
    gesture: str | None = None
    number: int | None = None
    scene: int = 0
    fields: dict[str, Any] = {}


class _CueRow(Struct):
    cue: str
    actor: str = ""
    emotion: str = ""


def decoded(text: object, shape: type[Shape] | Any) -> Shape:
    if not isinstance(text, str):
        raise ValueError("a cell that should be JSON is not text")
    if is_vast_json(text):
        raise ValueError(f"a cell has {TOO_MANY_VALUES}")
    return msgspec.json.decode(text, type=shape)


def happening(kind: Literal["event", "cue"], text: object) -> dict[str, Any]:
    fields: dict[str, Any] = decoded(text, dict[str, Any])
    if kind == "event":
        needed = NEEDED.get(name := msgspec.convert(fields, _EventRow).event, ())
    else:
        known = cues.CUES.get(name := msgspec.convert(fields, _CueRow).cue, cues.Cue)
        needed = ("actor",) if issubclass(known, cues.ActorCue) else ()
    for field in needed:
        if field not in fields:
            raise ValueError(f'a "{name}" {kind} has no "{field}"')
    return fields


def known_shape(kind: str, shape: str) -> str:
    is_piece = issubclass(placing := cues.CUES.get(kind, cues.Cue), cues.SetCue)
    field = fields_of(placing).get("shape")
    is_part = kind == PART and shape in PART_SHAPES
    if not (is_part or (is_piece and shape in (field.words if field else MARK_SHAPES))):
        raise ValueError(f'there is no {kind} of the shape "{shape}"')
    return shape


def check_frames(records: Records) -> None:
    units = records.view(np.float32).reshape(len(records), -1)[:, 3:]
    turns = turns_of(records)
    if abs(units).max() > 1.0001 or abs(dot(turns, turns) - 1).max() > NEAR_UNIT:
        raise ValueError("a frame has values out of range")
