"""Frames as NumPy arrays, read as docs/wire.md describes them. NumPy is imported with the first."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from offbook._types import Event

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"

WIRE_VERSION = 1
FRAME_MARK, OTHERS_MARK = b"OB", b"OC"
HEADER = struct.Struct("<3xB4xQddIIII")
CUT_FLAG = 1
POSITION_BYTES = 12
PLACE_BYTES = 20
FULL_WEIGHT = 32767


class Channels(NamedTuple):
    """The names along the arrays' axes."""

    bones: list[str]
    parents: list[int]  # of each bone; -1 for the hips
    face: list[str]
    mood: list[str]
    emotions: list[str]


class Received(NamedTuple):
    """A frame as it came, with all that is needed to read it."""

    data: bytes
    cast: Event
    others: bytes | None = None


class Pose(NamedTuple):
    """One actor's row of each of a frame's arrays."""

    hips: Floats
    rotations: Floats
    face: Floats
    mood: Floats
    emotions: Floats


class Thing(NamedTuple):
    kind: str
    shape: str
    size: list[float]
    position: Floats  # of the middle of its base
    rotation: Floats


@dataclass(frozen=True, eq=False)
class Frame:
    """One tick of the stage. Each array has a row for each of `actors`."""

    tick: int
    time: float  # in stage seconds
    wall_clock: float  # in Unix seconds
    cut: bool  # do not blend from the frame before
    actors: list[str]
    hips: Floats = field(repr=False)  # positions, in metres
    rotations: Floats = field(repr=False)  # a quaternion (x, y, z, w) for each bone, within its parent
    face: Floats = field(repr=False)
    mood: Floats = field(repr=False)
    emotions: Floats = field(repr=False)
    things: dict[str, Thing] = field(repr=False)
    channels: Channels = field(repr=False)
    _cast: Event = field(repr=False)
    _others: bytes | None = field(repr=False)

    @cached_property
    def others(self) -> Frame | None:
        """The latest places or poses of those outside a subscription, if it asked for them."""
        if self._others is None:
            return None
        cast = {"actors": self._cast["others"], "things": [], "offsets": self._cast["offsets"]}
        return decode_frame(Received(self._others, cast), is_cut(self._others), self.channels)

    def __getitem__(self, actor: str) -> Pose:
        if actor not in self.actors:
            raise KeyError(f'This frame has no actor with the id "{actor}". It has {self.actors}.')
        row = self.actors.index(actor)
        return Pose(self.hips[row], self.rotations[row], self.face[row], self.mood[row], self.emotions[row])

    def joints(self) -> Floats:
        """Where each bone of each actor begins, in metres on the stage: (actors, bones, 3)."""
        import numpy as np

        parents = self.channels.parents
        if self.rotations.shape[1] < len(parents):
            raise ValueError('These are only places. Subscribe with others="poses" for their joints.')
        offsets = [self._cast["offsets"][actor["avatar"]] for actor in self._cast["actors"]]
        places = np.array(offsets, np.float32).reshape(-1, len(parents), 3)
        places[:, 0] = self.hips
        # The rows of each matrix are the bone's axes: first within its parent, and then on the stage.
        axis, w = self.rotations[..., None, :3], self.rotations[..., None, 3:]
        unturned = np.eye(3, dtype=np.float32)
        axes = unturned + 2 * np.cross(axis, np.cross(axis, unturned) + w * unturned)
        for bone, parent in enumerate(parents[1:], 1):
            places[:, bone] = places[:, parent] + (places[:, bone, None] @ axes[:, parent])[:, 0]
            axes[:, bone] = axes[:, bone] @ axes[:, parent]
        return places


def is_cut(data: bytes) -> bool:
    return bool(HEADER.unpack_from(data)[0] & CUT_FLAG)


def decode_frame(received: Received, cut: bool, channels: Channels) -> Frame:
    import numpy as np

    data, cast, others = received
    _, tick, time, wall_clock, actors, actor_bytes, things, thing_bytes = HEADER.unpack_from(data)
    widths = [4 * len(channels.bones), len(channels.face), len(channels.mood), len(channels.emotions)]
    if actor_bytes == PLACE_BYTES:
        widths = [4, 0, 0, 0]
    hips, units = _records(data, HEADER.size, actors, actor_bytes, sum(widths))
    turns, face, mood, emotions = np.split(units, np.cumsum(widths[:-1]), axis=1)
    places = _records(data, HEADER.size + actors * actor_bytes, things, thing_bytes, 4)
    on_set = {
        thing["id"]: Thing(thing["kind"], thing["shape"], thing["size"], position, rotation)
        for thing, position, rotation in zip(cast["things"], *places, strict=True)
    }
    ids = [actor["id"] for actor in cast["actors"]]
    arrays = hips, turns.reshape(actors, widths[0] // 4, 4), face, mood, emotions
    return Frame(tick, time, wall_clock, cut, ids, *arrays, on_set, channels, cast, others)


def _records(data: bytes, start: int, count: int, step: int, units: int) -> tuple[Floats, Floats]:
    """The position and the fractions of each record. A later server may append to a record."""
    import numpy as np

    rows = np.frombuffer(data, np.uint8, count * step, start).reshape(count, step)
    fractions = rows[:, POSITION_BYTES : POSITION_BYTES + 2 * units].copy().view("<i2")
    return rows[:, :POSITION_BYTES].copy().view("<f4"), fractions.astype(np.float32) / np.float32(FULL_WEIGHT)
