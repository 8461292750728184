"""The hips find their height over the feet, and IK joins the two."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import IDENTITY, Quat, inverse, nearest, pitched, rotate, yawed
from motion.core.scalars import DEGREE, clamp, soft_max, soft_min, wrap
from motion.core.trigonometry import atan2
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, between, length, put_vec, unit, vec
from motion.humanoid.limbs.foot import Foot, roll_foot, rolled_ankle
from motion.humanoid.limbs.ik import Limb, aim_limb, bend_for, hinge_at, span_at
from motion.rig.figure import Figure, offset_of, place_bone, rotation_of, to_stage, turn_bone
from motion.rig.skeleton import FOOT, HIPS, LOWER_LEG, TOES, UPPER_LEG, on_side

STRAIGHTEST_KNEE = 4.0 * DEGREE
HEEL_LIFT_MOST = 70.0 * DEGREE
STRETCH_SOFTNESS_LEGS = 0.03
KNEE_FOLLOWS_HIPS = 0.35  # the rest of its direction comes from the foot


@kernel
def leg_limb(figure: Figure, side: int) -> Limb:
    return Limb(offset_of(figure, on_side(LOWER_LEG, side)), offset_of(figure, on_side(FOOT, side)), LEFT)


@kernel
def highest_hips(figure: Figure, side: int, ankle: Vec3, over: Vec3, hips: Quat, knee_bend: float) -> float:
    """The height above the floor point `over` at which this leg has that bend."""
    to_ankle = ankle - over - rotate(hips, offset_of(figure, on_side(UPPER_LEG, side)))
    span = span_at(leg_limb(figure, side), knee_bend)
    return to_ankle.y + math.sqrt(max(span * span - to_ankle.x**2 - to_ankle.z**2, 0.25 * span * span))


@kernel
def between_hips(figure: Figure) -> Vec3:
    return between(offset_of(figure, UPPER_LEG), offset_of(figure, on_side(UPPER_LEG, 1)), 0.5)


@kernel
def hip_joint(figure: Figure, side: int) -> Vec3:
    return to_stage(figure, HIPS, offset_of(figure, on_side(UPPER_LEG, side)))


@kernel
def lift_heel(figure: Figure, side: int, foot: Foot, knee_bend: float, allowed: float) -> None:
    """Raise a planted heel as far as is needed to keep that bend in the knee, up to the `allowed` pitch."""
    hip = hip_joint(figure, side)
    span = span_at(leg_limb(figure, side), knee_bend)
    sole = figure.rig.sole
    needed = foot.pitch
    nudge = 0.02
    for _ in range(2):
        at = max(needed, 0.0)
        distance = length(rolled_ankle(foot, sole, at) - hip)
        gain = (distance - length(rolled_ankle(foot, sole, at + nudge) - hip)) / nudge
        needed = min(at + (distance - span) / max(gain, 0.3 * sole.ball), HEEL_LIFT_MOST)
    extra = soft_max(needed - foot.pitch, 0.0, 7.0 * DEGREE)
    roll_foot(foot, sole, foot.pitch + soft_min(extra, allowed, 0.3 * min(extra, allowed) + 1e-9))


@kernel
def ease_stretch(figure: Figure, side: int, foot: Foot, aloft: float) -> None:
    """Draw a swinging foot in as the leg nears full stretch, so that the knee never snaps straight."""
    hip = hip_joint(figure, side)
    longest = span_at(leg_limb(figure, side), STRAIGHTEST_KNEE)
    to_ankle = vec(foot.ankle) - hip
    span = soft_min(length(to_ankle), longest, STRETCH_SOFTNESS_LEGS * longest * aloft + 1e-9)
    put_vec(foot.ankle, hip + unit(to_ankle) * span)


@kernel
def knee_points(figure: Figure, foot: Foot, knee_yaw: float, knee_up: float) -> Vec3:
    """`knee_yaw` turns the knee from its natural direction, and `knee_up` tips it upward, for sitting."""
    hips_left = rotate(rotation_of(figure, HIPS), LEFT)
    twist = clamp(wrap(atan2(-hips_left.z, hips_left.x) - foot.yaw), -1.2, 1.2)
    return rotate(yawed(foot.yaw + KNEE_FOLLOWS_HIPS * twist + knee_yaw), FORWARD) + UP * knee_up


@kernel
def pose_leg(figure: Figure, side: int, ankle: Vec3, knee_way: Vec3, sole: Quat, toe_bend: float) -> None:
    """All in stage space."""
    limb, thigh_bone, to_ankle = (
        leg_limb(figure, side),
        on_side(UPPER_LEG, side),
        ankle - hip_joint(figure, side),
    )
    knee = hinge_at(limb, max(bend_for(limb, length(to_ankle)), 0.75 * STRAIGHTEST_KNEE))
    thigh = aim_limb(limb, knee, to_ankle, knee_way)
    turn_bone(figure, thigh_bone, nearest(inverse(rotation_of(figure, HIPS)) * thigh, IDENTITY))
    turn_bone(figure, on_side(LOWER_LEG, side), knee)
    turn_bone(figure, on_side(FOOT, side), nearest(inverse(thigh * knee) * sole, IDENTITY))
    turn_bone(figure, on_side(TOES, side), pitched(-toe_bend))
    place_bone(figure, thigh_bone)
