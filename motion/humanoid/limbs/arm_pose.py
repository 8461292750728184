"""An arm's pose as joint values. Blending these, not positions, is what makes hands travel in arcs.

Everything here is in arm space: the chest's frame, mirrored for the right arm, so that +X is always outward.
"""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import Channels, Vector, kernel
from motion.core.rotations import Quat, about, from_turn, inverse, pitched, rolled, rotate, to_turn, yawed
from motion.core.scalars import DEGREE, soft_clamp
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import FORWARD, LEFT, Vec3, length, put_vec, sided, unit, vec
from motion.humanoid.limbs.ik import Limb, aim_limb, bend_for, hinge_at, span_at
from motion.rig.figure import Figure, offset_of
from motion.rig.skeleton import HAND, LOWER_ARM, on_side, sign_of

ELBOW_AXIS = Vec3(0.0, -1.0, 0.0)
HANGING = rolled(-90.0 * DEGREE)
# The middle of the shoulder's range. Turns measured from here stay well short of a half turn.
MID_RANGE = yawed(35.0 * DEGREE) * pitched(-45.0 * DEGREE) * HANGING * pitched(35.0 * DEGREE)

ELBOW_STRAIGHTEST, ELBOW_TIGHTEST = 4.0 * DEGREE, 148.0 * DEGREE
TURN_LIMIT = 95.0 * DEGREE
FLEX_LIMIT, EXTEND_LIMIT = 75.0 * DEGREE, 70.0 * DEGREE
THUMBWARD_LIMIT, OUTWARD_LIMIT = 22.0 * DEGREE, 33.0 * DEGREE
WRIST_SOFTNESS, PALM_PASSES = 4.0 * DEGREE, 2
REACH_SOFTNESS_ARMS = 0.015  # near full stretch the hand gives way, so that the elbow never snaps straight


class ArmPose(Channels):
    """Radians, apart from the fingers."""

    swing: Vector  # the upper arm's turn from MID_RANGE, as a rotation vector
    elbow: float
    turn: float  # of the forearm; a hanging palm turns from the thigh to the back
    flex: float  # of the wrist, towards the palm
    deviation: float  # of the wrist, towards the thumb
    curl: Annotated[Floats, 5]  # thumb to little finger: 0 flat, 1 a fist
    spread: float  # 0 together, 1 splayed


ARM_CHANNELS = ArmPose.length
ELBOW_CHANNEL, FIRST_HAND_CHANNEL = ArmPose.index["elbow"], ArmPose.index["turn"]
LEAST = np.array(
    [*[-math.pi] * 3, ELBOW_STRAIGHTEST, -TURN_LIMIT, -EXTEND_LIMIT, -OUTWARD_LIMIT, *[-0.4] * 5, 0.0]
)
MOST = np.array([*[math.pi] * 3, ELBOW_TIGHTEST, TURN_LIMIT, FLEX_LIMIT, THUMBWARD_LIMIT, *[1.0] * 6])


@kernel
def arm_limb(figure: Figure, side: int) -> Limb:
    sign = sign_of(side)
    upper, lower = offset_of(figure, on_side(LOWER_ARM, side)), offset_of(figure, on_side(HAND, side))
    return Limb(sided(upper, sign), sided(lower, sign), ELBOW_AXIS)


@kernel
def upper_arm_of(pose: ArmPose) -> Quat:
    return MID_RANGE * from_turn(vec(pose.swing))


@kernel
def set_upper_arm(pose: ArmPose, rotation: Quat) -> None:
    put_vec(pose.swing, to_turn(inverse(MID_RANGE) * rotation))


@kernel
def forearm_of(pose: ArmPose, limb: Limb) -> Quat:
    """The forearm's local rotation. It takes half of the turn, so neither end of its skin is wrung."""
    return hinge_at(limb, pose.elbow) * about(unit(limb.lower), pose.turn / 2)


@kernel
def hand_of(pose: ArmPose, limb: Limb) -> Quat:
    return about(unit(limb.lower), pose.turn / 2) * yawed(-pose.deviation) * rolled(-pose.flex)


@kernel
def reach_for(pose: ArmPose, limb: Limb, to_wrist: Vec3, elbow_points: Vec3, hand: Quat) -> None:
    """Set the joints that put the wrist at `to_wrist` from the shoulder with the hand turned to `hand`."""
    longest = span_at(limb, ELBOW_STRAIGHTEST)
    span = soft_clamp(length(to_wrist), span_at(limb, ELBOW_TIGHTEST), longest, REACH_SOFTNESS_ARMS * longest)
    pose.elbow = bend_for(limb, span)
    hinge = hinge_at(limb, pose.elbow)
    upper_arm = aim_limb(limb, hinge, to_wrist, elbow_points)
    set_upper_arm(pose, upper_arm)

    # What is left is a turn about the forearm, then a deviation, then a flexion about the thumbward axis.
    wrist = inverse(upper_arm * hinge) * hand
    thumbward = rotate(wrist, FORWARD)
    pose.turn = soft_clamp(atan2(-thumbward.y, thumbward.z), -TURN_LIMIT, TURN_LIMIT, WRIST_SOFTNESS)
    deviation = atan2(-thumbward.x, hypot(thumbward.y, thumbward.z))
    pose.deviation = soft_clamp(deviation, -OUTWARD_LIMIT, THUMBWARD_LIMIT, WRIST_SOFTNESS)
    fingers = rotate(yawed(pose.deviation) * pitched(-pose.turn) * wrist, LEFT)
    pose.flex = soft_clamp(atan2(-fingers.y, fingers.x), -EXTEND_LIMIT, FLEX_LIMIT, WRIST_SOFTNESS)


@kernel
def hand_turn(pose: ArmPose, limb: Limb) -> Quat:
    return upper_arm_of(pose) * forearm_of(pose, limb) * hand_of(pose, limb)


@kernel
def keep_palm(pose: ArmPose, limb: Limb, to_wrist: Vec3, elbow_points: Vec3, hand: Quat, palm: Vec3) -> None:
    """After `reach_for`. A wrist that can turn no further goes round the `palm`, which stays in its place."""
    for _ in range(PALM_PASSES):
        missed = rotate(hand, palm) - rotate(hand_turn(pose, limb), palm)
        reach_for(pose, limb, to_wrist + missed, elbow_points, hand)
