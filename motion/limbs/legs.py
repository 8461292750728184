"""Planted feet: the hips find their height over them, and IK joins the two."""

import math
from typing import Annotated

from motion.core.compiled import Record, Vector, kernel
from motion.core.rotations import IDENTITY, Quat, inverse, nearest, rotate, yawed
from motion.core.scalars import DEGREE, soft_min
from motion.core.vectors import FORWARD, LEFT, Vec3, length, vec
from motion.limbs.ik import Limb, aim_limb, bend_for, hinge_at, span_at
from motion.posture.angles import Angles
from motion.rig.figure import Figure, offset_of, rotation_of, to_stage, turn_bone
from motion.rig.skeleton import FOOT, HIPS, LOWER_LEG, TOES, UPPER_LEG, on_side, sign_of

HANDOVER_LEGS = 0.004  # the hips change from one supporting leg to the other over this much height


class Foot(Record):
    """Where a foot must be, in stage space."""

    ankle: Vector
    yaw: float


Feet = Annotated[list[Foot], 2]


@kernel
def leg_limb(figure: Figure, side: int) -> Limb:
    return Limb(offset_of(figure, on_side(LOWER_LEG, side)), offset_of(figure, on_side(FOOT, side)), LEFT)


@kernel
def hips_height(figure: Figure, feet: Feet, over: Vec3, hips: Quat, knee_bend: float) -> float:
    """The height above the floor point `over` at which the straighter knee has this bend."""
    height = math.inf
    for side in range(2):
        to_ankle = vec(feet[side].ankle) - over - rotate(hips, offset_of(figure, on_side(UPPER_LEG, side)))
        span = span_at(leg_limb(figure, side), knee_bend)
        rise = math.sqrt(max(span * span - to_ankle.x**2 - to_ankle.z**2, 0.0))
        height = soft_min(height, to_ankle.y + rise, HANDOVER_LEGS * figure.rig.leg_length)
    return height


@kernel
def plant_foot(figure: Figure, side: int, foot: Foot, angles: Angles) -> None:
    limb, thigh_bone = leg_limb(figure, side), on_side(UPPER_LEG, side)
    to_ankle = vec(foot.ankle) - to_stage(figure, HIPS, offset_of(figure, thigh_bone))
    knee = hinge_at(limb, bend_for(limb, length(to_ankle)))
    knee_points = rotate(yawed(foot.yaw + sign_of(side) * angles.knees_out * DEGREE), FORWARD)
    thigh = aim_limb(limb, knee, to_ankle, knee_points)
    turn_bone(figure, thigh_bone, nearest(inverse(rotation_of(figure, HIPS)) * thigh, IDENTITY))
    turn_bone(figure, on_side(LOWER_LEG, side), knee)
    turn_bone(figure, on_side(FOOT, side), nearest(inverse(thigh * knee) * yawed(foot.yaw), IDENTITY))
    turn_bone(figure, on_side(TOES, side), IDENTITY)
