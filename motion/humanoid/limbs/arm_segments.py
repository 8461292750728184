"""A placed arm as three segments, the forearm, the palm and a finger, and how to move a point of it."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import about, from_turn, inverse, quat, rotate
from motion.core.scalars import DEGREE, clamp, mix, soft_max
from motion.core.vectors import LEFT, Vec3, cross, dot, unit
from motion.humanoid.limbs.arm_pose import ELBOW_AXIS
from motion.humanoid.limbs.clearance import MIDDLE, SHORTEST_LEVER_M, fingertip
from motion.rig.figure import Figure, place_bone, position_of, rotation_of, to_stage, turn_bone
from motion.rig.skeleton import HAND, LOWER_ARM, SHOULDER, UPPER_ARM, UPPER_CHEST, on_side, sign_of

SEGMENTS = 3
# Half the thickness of an arm at the elbow, wrist, knuckles and fingertips, in arm lengths.
THICKNESS_ARMS = (0.06, 0.036, 0.028, 0.018)
STRAIGHTEST, SOFTNESS = 8.0 * DEGREE, 1.0 * DEGREE  # of an elbow

ArmJoints = tuple[Vec3, Vec3, Vec3, Vec3]  # the elbow, wrist, knuckle and fingertip


@kernel
def arm_joints(figure: Figure, side: int) -> ArmJoints:
    hand = on_side(HAND, side)
    knuckle = to_stage(figure, hand, LEFT * (sign_of(side) * figure.rig.palm_length))
    tip = to_stage(figure, hand, fingertip(figure, side, MIDDLE))
    return position_of(figure, on_side(LOWER_ARM, side)), position_of(figure, hand), knuckle, tip


@kernel
def half_thickness_arms(segment: int, share: float) -> float:
    return mix(THICKNESS_ARMS[segment], THICKNESS_ARMS[segment + 1], share)


@kernel
def leverage(figure: Figure, side: int, point: Vec3, way: Vec3) -> tuple[Vec3, float, float]:
    """How far a turn of the shoulder and a bend of the elbow each take `point` along `way`, by the radian.

    The third number is what to divide a distance by, to get the least multiple of both that covers it.
    """
    upper = on_side(UPPER_ARM, side)
    hinge = rotate(rotation_of(figure, upper), ELBOW_AXIS * sign_of(side))
    by_swing = cross(point - position_of(figure, upper), way)
    by_bend = dot(cross(hinge, point - position_of(figure, on_side(LOWER_ARM, side))), way)
    return by_swing, by_bend, dot(by_swing, by_swing) + by_bend**2 + SHORTEST_LEVER_M**2


@kernel
def swing_and_bend(figure: Figure, side: int, turn: Vec3, bend: float) -> None:
    """Move a placed arm. `turn` is in the chest's frame."""
    upper, lower = on_side(UPPER_ARM, side), on_side(LOWER_ARM, side)
    forearm = unit(position_of(figure, on_side(HAND, side)) - position_of(figure, lower))
    cosine = dot(unit(position_of(figure, lower) - position_of(figure, upper)), forearm)
    bend = soft_max(bend, min(STRAIGHTEST - math.acos(clamp(cosine, -1.0, 1.0)), -SOFTNESS), SOFTNESS)
    turned = from_turn(rotate(rotation_of(figure, UPPER_CHEST), turn)) * rotation_of(figure, upper)
    turn_bone(figure, upper, inverse(rotation_of(figure, on_side(SHOULDER, side))) * turned)
    turn_bone(figure, lower, about(ELBOW_AXIS * sign_of(side), bend) * quat(figure.local[lower]))
    for bone in range(upper, on_side(HAND, side) + 1):
        place_bone(figure, bone)
