"""The server's cast and frames, as docs/wire.md describes them."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple, Sequence

from .errors import Trouble
from .maths import ZERO, Quaternion, Vector, add, product, unit

WIRE_VERSION = 1
FRAME_MARK = b"OB"
HEADER = struct.Struct("<4xI8xd8xII8x")  # cast revision, stage time, actors, bytes per actor
FULL_WEIGHT = 32767


class Build(NamedTuple):
    """An actor's proportions, and the order of its poses."""

    places: dict[str, Vector]  # of each bone in the T-pose, in metres, by its VRM name
    channels: list[str]  # of the face


class Pose(NamedTuple):
    hips: Vector
    facings: Sequence[Quaternion]  # how each bone is turned from the T-pose, in stage space
    face: Sequence[float]


class Actor(NamedTuple):
    seat: int  # its place in a frame
    name: str
    build: Build


def chain_turns(turns: Sequence[Quaternion], parents: Sequence[int]) -> list[Quaternion]:
    """From each bone's turn within its parent to its turn on the stage."""
    facings: list[Quaternion] = []
    for turn, parent in zip(turns, parents):
        facings.append(turn if parent < 0 else product(facings[parent], turn))
    return facings


def chain_offsets(offsets: Sequence[Vector], parents: Sequence[int]) -> list[Vector]:
    places: list[Vector] = []
    for offset, parent in zip(offsets, parents):
        places.append(add(ZERO if parent < 0 else places[parent], offset))
    return places


def stage_time_s(frame: bytes) -> float:
    return float(HEADER.unpack_from(frame)[1])


class Cast:
    def __init__(self, hello: dict[str, Any]) -> None:
        if hello["wire"] != WIRE_VERSION:
            raise Trouble("The server is of another version. Install the plug-in from its `offbook plugins`.")
        self._bones, self._parents, self._channels = hello["bones"], hello["parents"], hello["face"]
        self._layout = struct.Struct(f"<3f{4 * len(self._bones) + len(self._channels)}h")
        self.change(hello)

    def change(self, event: dict[str, Any]) -> None:
        self.revision = event["revision"]
        builds = {avatar: self._build(offsets) for avatar, offsets in event["offsets"].items()}
        self.actors = {  # those whom frames hold
            actor["id"]: Actor(seat, actor["name"], builds[actor["avatar"]])
            for seat, actor in enumerate(event["actors"])
        }
        everyone = [*event["actors"], *event.get("others", ())]
        self.avatars: dict[str, str] = {actor["id"]: actor["avatar"] for actor in everyone}

    def is_in(self, frame: bytes) -> bool:
        revision, _, count, stride = HEADER.unpack_from(frame)
        whole = stride >= self._layout.size and len(frame) >= HEADER.size + count * stride
        return bool(whole and (revision, count) == (self.revision, len(self.actors)))

    def pose(self, frame: bytes, actor: Actor) -> Pose:
        stride = HEADER.unpack_from(frame)[3]
        x, y, z, *values = self._layout.unpack_from(frame, HEADER.size + actor.seat * stride)
        end = 4 * len(self._bones)
        turns = [unit(values[start : start + 4]) for start in range(0, end, 4)]
        return Pose((x, y, z), chain_turns(turns, self._parents), [v / FULL_WEIGHT for v in values[end:]])

    def _build(self, offsets: Sequence[Vector]) -> Build:
        return Build(dict(zip(self._bones, chain_offsets(offsets, self._parents))), self._channels)
