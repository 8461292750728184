"""A clip as the tick plays it. Lengths are in leg lengths, so that one copy serves every body."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Struct

from common.arrays import Floats, Singles
from motion.core.compiled import Channels, Codes, NumpyRecord, Vector
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import BONE_COUNT

LIFTED, ON_FLOOR, ON_STEP = range(3)  # what a foot is doing
# What a hand can keep its place on. A thigh is that of the hand's own side, or the far one.
ROOM, PELVIS, SHOULDERS, SKULL, NEAR_THIGH, FAR_THIGH = range(6)

Pair = Annotated[Floats, 2]  # left, right


class ClipPose(Channels):
    """All that is interpolated between frames. Angles are radians."""

    # Of a body whose limbs lie exactly along the axes. The hips' is from the root's heading.
    rotations: Annotated[Floats, BONE_COUNT, 4]
    root: Vector  # x, heading and z, from where the clip began
    pelvis: Vector  # between the hip joints, from the root, and above a standing ankle
    dip: float  # how far a step has brought the pelvis down
    elbow: Pair  # its bend
    # The quick part of an arm's movement, which a mood makes larger or smaller.
    quick_swing: Annotated[Floats, 2, 3]  # a rotation vector, in the chest's frame
    quick_elbow: Pair
    resting: Pair  # 1 while the arm only hangs or swings
    touch: Pair  # 1 while the hand is on its anchor
    touch_at: Annotated[Floats, 2, 3]  # the wrist, in the anchor's frame
    eyes: Pair  # to the left, and down
    face: Annotated[Floats, CHANNEL_COUNT]


POSE_CHANNELS, FIRST_FACE_CHANNEL = ClipPose.length, ClipPose.index["face"]


class ClipFrame(NumpyRecord):
    feet: Annotated[Codes, 2]
    anchors: Annotated[Codes, 2]
    pose: Annotated[Singles, POSE_CHANNELS]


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
    stillness: float = 0.0  # 1 if it stands and hardly shifts its weight
    stays_seated: bool = False
    is_gait: bool = False  # it walks or runs from start to end
    is_seamless: bool = False  # it ends as it began
    lead_side: int = 1  # of the busier hand

    @property
    def seconds(self) -> float:
        return (self.frames - 1) / self.rate


class PreparedClip(NamedTuple):
    frames: np.ndarray[Any, Any]  # of ClipFrame, with one more before and one more after, to interpolate by
    facts: ClipFacts
