"""Keep an arm out of the torso, the head and the floor, by giving way at the shoulder and elbow."""

from motion.core.compiled import kernel
from motion.core.rotations import Quat, about, normalised, rotate
from motion.core.scalars import ramp, soft_max
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import ORIGIN, UP, Vec3, between, cross, dot, length, unit, vec
from motion.rig.figure import Figure, from_stage, position_of, rotation_of
from motion.rig.proportions import LEVELS, girth_at, skull_at
from motion.rig.skeleton import HEAD, HIPS, UPPER_CHEST

# The radius of the arm at the elbow, mid-forearm, wrist, knuckles and outer fingertips, in arm lengths.
THICKNESS_ARMS = (0.07, 0.065, 0.045, 0.03, 0.018, 0.018)
LEAST_FROM_TORSO_ARMS = 0.032  # a slumped belly bulges past its outline, and would catch a fingertip
CUSHION_M = 0.02  # the push grows gradually over this depth, so that touching makes no jolt
PASSES = 3
SHORTEST_LEVER_M = 0.08  # a push along the arm cannot be met by swinging it, and must not fling it

ArmPoints = tuple[Vec3, Vec3, Vec3, Vec3, Vec3, Vec3]


@kernel
def _out_of_torso(figure: Figure, point: Vec3, thickness: float) -> Vec3:
    """The move that takes a ball clear of the torso, in stage space."""
    rig, girth = figure.rig, figure.rig.girth
    # The torso bends, so find the point in the T-pose by way of both of its ends.
    by_hips = from_stage(figure, HIPS, point) + vec(rig.rest[HIPS])
    by_chest = from_stage(figure, UPPER_CHEST, point) + vec(rig.rest[UPPER_CHEST])
    upper = ramp((by_hips.y + by_chest.y) / 2, rig.rest[HIPS, 1], rig.rest[UPPER_CHEST, 1])
    at_rest = between(by_hips, by_chest, upper)
    outward = Vec3(at_rest.x, 0.0, at_rest.z - girth.centre_z)
    gap = length(outward) - max(thickness, LEAST_FROM_TORSO_ARMS * rig.arm_length)
    if gap > girth.widest + CUSHION_M:
        return ORIGIN
    top = girth.bottom + girth.level_height * LEVELS
    within = ramp(at_rest.y, girth.bottom - 0.1, girth.bottom) * ramp(
        at_rest.y, top, top - girth.level_height
    )
    radius = within * girth_at(girth, at_rest.y, atan2(outward.x, outward.z))
    if gap > radius + CUSHION_M:
        return ORIGIN
    push = unit(outward) * (soft_max(radius - gap, 0.0, CUSHION_M) * within)
    return between(
        rotate(rotation_of(figure, HIPS), push), rotate(rotation_of(figure, UPPER_CHEST), push), upper
    )


@kernel
def _out_of_head(figure: Figure, point: Vec3, thickness: float) -> Vec3:
    skull = figure.rig.skull
    furthest_m = length(vec(skull.centre)) + skull.widest
    if length(point - position_of(figure, HEAD)) - thickness > furthest_m + CUSHION_M:
        return ORIGIN
    p = from_stage(figure, HEAD, point) - vec(skull.centre)
    gap = length(p) - thickness
    radius = skull_at(skull, atan2(p.y, hypot(p.x, p.z)), atan2(p.x, p.z))
    return rotate(rotation_of(figure, HEAD), unit(p) * soft_max(radius - gap, 0.0, CUSHION_M))


@kernel
def out_of_body(figure: Figure, point: Vec3, thickness: float) -> Vec3:
    push = _out_of_torso(figure, point, thickness) + _out_of_head(figure, point, thickness)
    return push + UP * soft_max(figure.floor - point.y, 0.0, CUSHION_M)


@kernel
def give_way(figure: Figure, shoulder: Vec3, points: ArmPoints, elbow_axis: Vec3) -> tuple[Quat, float]:
    """The stage-space turn about `shoulder`, and the further bend of the elbow, that free the arm.

    `points` are measured from the shoulder, the elbow first. Each is pushed out in turn by the least change.
    """
    swing = Quat(0.0, 0.0, 0.0, 1.0)
    bend = 0.0
    elbow = points[0]
    # A nearly straight elbow has no bend to give.
    folded = length(cross(unit(elbow), unit(points[2] - elbow)))
    willing = ramp(folded, 0.3, 0.8) if dot(elbow, points[2] - elbow) > 0.0 else 1.0
    for _ in range(PASSES):
        touching = False
        for i in range(len(points)):
            forearm = points[i] - elbow if bend == 0.0 else rotate(about(elbow_axis, bend), points[i] - elbow)
            lever = rotate(swing, elbow + forearm)
            thickness = THICKNESS_ARMS[i] * figure.rig.arm_length
            push = out_of_body(figure, shoulder + lever, thickness)
            if dot(push, push) > 0.0:
                touching = True
                by_swing = cross(lever, unit(push))
                by_bend = dot(rotate(swing, cross(elbow_axis, forearm)), unit(push))
                step = length(push) / (dot(by_swing, by_swing) + willing * by_bend**2 + SHORTEST_LEVER_M**2)
                half = by_swing * (step / 2)
                swing = normalised(Quat(half.x, half.y, half.z, 1.0)) * swing
                bend += willing * by_bend * step
        if not touching:
            break
    return swing, bend
