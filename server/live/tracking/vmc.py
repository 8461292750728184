"""Reads the Virtual Motion Capture protocol.

A frame is over a hundred messages. Each is only looked up and its numbers kept as bytes, and the newest of
them all are converted together, once a tick.
"""

import math
from functools import lru_cache

import numpy as np

from common.arrays import Floats
from common.errors import UserError
from motion.core.rotations import inverse, quat, rotate, yawed
from motion.core.vectors import vec
from motion.rig.skeleton import BONE_COUNT, BONES, CHEST, HIPS, JAW, TOES, UPPER_CHEST, UPPER_LEG
from server.cues import FLOOR_M
from server.live.osc.packets import split_packet
from server.live.outputs.template import strings
from server.live.outputs.vmc import MIRRORED_X, unity_name
from server.live.tracking.expressions import SHARES, row_of
from server.live.tracking.reading import OF_BONES, OF_FACE, OF_ROOT, NotTracking, TrackerReading

ROOT = BONE_COUNT  # its row, after the bones'
PLACE_BYTES, WEIGHT_BYTES = 28, 4
UNHEARD = b"\x7f\xc0\0\0"  # NaN, so that what was never sent and what was sent wrongly are left out alike
LONGEST_MESSAGE_BYTES = 200
NOT_VMC = "It is not VMC."

BONE = strings("/VMC/Ext/Bone/Pos", ",sfffffff")
WEIGHT = strings("/VMC/Ext/Blend/Val", ",sf")
APPLY = strings("/VMC/Ext/Blend/Apply")
# Version 2.1 may add a scale and an offset, which are for a mixed-reality camera.
ROOTS = [strings("/VMC/Ext/Root/Pos", ",s" + "f" * floats) for floats in (7, 13)]


class VmcReader:
    def __init__(self, thumbs: str) -> None:
        # Each output turns the jaw bone from the face, so a tracker's would open it twice.
        self._rows = {
            BONE + strings(unity_name(bone, thumbs)): row for row, bone in enumerate(BONES) if row != JAW
        }
        self.forget()

    def forget(self) -> None:
        self._places = [UNHEARD * 7] * (BONE_COUNT + 1)
        self._weights = [UNHEARD] * len(SHARES)
        self._applied = self._weights.copy()

    def hear(self, packet: bytes) -> bool:
        """Whether it held any of a pose."""
        posed = False
        try:
            for message in split_packet(packet):
                if (row := self._rows.get(message[:-PLACE_BYTES])) is not None:
                    self._places[row] = message[-PLACE_BYTES:]
                    posed = True
                elif message.startswith(WEIGHT) and len(message) <= LONGEST_MESSAGE_BYTES:
                    if (row := _expression_row(message[len(WEIGHT) : -WEIGHT_BYTES])) is not None:
                        self._weights[row] = message[-WEIGHT_BYTES:]
                elif message.startswith(APPLY):
                    self._applied = self._weights.copy()
                    posed = True
                elif not message.startswith(b"/VMC/"):
                    raise NotTracking(NOT_VMC)
                else:
                    self._hear_root(message)
        except UserError:
            raise NotTracking(NOT_VMC) from None
        return posed

    def read(self) -> TrackerReading:
        reading = TrackerReading()
        with np.errstate(invalid="ignore"):
            places = _numbers(self._places).reshape(-1, 7) * MIRRORED_X
            weights = _numbers(self._applied)
        sizes = np.sqrt((places[:, 3:] ** 2).sum(axis=1))
        sound = (np.abs(places) <= FLOOR_M).all(axis=1) & (sizes > 0.5)
        places[~sound] = (0, 0, 0, 0, 0, 0, 1)
        sizes[~sound] = 1
        places[:, 3:] /= sizes[:, None]
        reading.rotations, reading.carried[OF_BONES] = places[:ROOT, 3:], sound[:ROOT]
        # Many avatars have no upper chest, and their arms hang from the chest itself.
        reading.carried[UPPER_CHEST] |= sound[CHEST]
        if sound[HIPS]:
            _place_hips(reading, places)

        heard = np.isfinite(weights)
        shares = SHARES[heard]
        reading.face = (weights[heard].clip(0, 1)[:, None] * shares).sum(axis=0).clip(0, 1)
        reading.carried[OF_FACE] = shares.any(axis=0)
        return reading

    def _hear_root(self, message: bytes) -> None:
        for start, floats in zip(ROOTS, (7, 13), strict=True):
            if message.startswith(start) and len(message) > len(start) + 4 * floats:
                self._places[ROOT] = message[-4 * floats :][:PLACE_BYTES]


@lru_cache(maxsize=1024)
def _expression_row(padded_name: bytes) -> int | None:
    return row_of(padded_name.rstrip(b"\0").decode(errors="replace"))


def _numbers(pieces: list[bytes]) -> Floats:
    return np.frombuffer(b"".join(pieces), ">f4").astype(np.float64)


def _place_hips(reading: TrackerReading, places: Floats) -> None:
    root, hips = places[ROOT].tolist(), places[HIPS].tolist()
    turn = quat(root[3:]) * quat(hips[3:])
    reading.hips[:] = vec(root) + rotate(quat(root[3:]), vec(hips))
    reading.heading = 2 * math.atan2(turn.y, turn.w)  # its twist about the vertical, however it leans
    reading.rotations[HIPS] = inverse(yawed(reading.heading)) * turn
    reading.leg_drops_m = -places[UPPER_LEG : TOES + 1, 1]
    reading.carried[OF_ROOT] = True
