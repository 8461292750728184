"""A clip as the tick plays it. Lengths are in leg lengths, so that one copy serves every body."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Struct

from common.arrays import Singles
from motion.core.compiled import NumpyRecord
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import BONE_COUNT


class ClipFrame(NumpyRecord):
    rotations: Annotated[Singles, BONE_COUNT, 4]
    face: Annotated[Singles, CHANNEL_COUNT]


class ClipFacts(Struct, frozen=True):
    """What is known of a clip as a whole. Pairs are left, then right."""

    rate: float
    frames: int
    bones: tuple[int, ...]  # that it moves
    channels: tuple[int, ...]  # of the face
    travel_legs: float = 0.0  # from its start to its end
    turn: float = 0.0  # radians to the left
    runs_on_the_spot: bool = False  # its travel was worked out from its feet
    needs_legs: bool = False  # it steps, crouches or turns, so it cannot be played seated or walking
    uses_arm: tuple[bool, bool] = (False, False)  # does more than hang
    foot_contacts: tuple[int, int] = (0, 0)  # how many times each is planted
    hand_contacts: tuple[int, int] = (0, 0)
    apex_s: float = 0.0  # when the first big move of a hand arrives

    @property
    def seconds(self) -> float:
        return (self.frames - 1) / self.rate


class PreparedClip(NamedTuple):
    frames: np.ndarray[Any, Any]  # of ClipFrame
    facts: ClipFacts
