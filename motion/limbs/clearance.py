"""Keep an arm out of the torso, thighs and head, by swinging it about the shoulder."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import Quat, normalised, rotate
from motion.core.scalars import clamp, mix, ramp, soft_max
from motion.core.vectors import ORIGIN, Vec3, between, cross, dot, length, unit, vec
from motion.rig.figure import Figure, from_stage, rotation_of
from motion.rig.proportions import GIRTH_BEARINGS, GIRTH_LEVELS, Girth
from motion.rig.skeleton import HEAD, HIPS, UPPER_CHEST

# The radius of the arm at the elbow, mid-forearm, wrist, knuckles and fingertips, in arm lengths.
THICKNESS_ARMS = (0.07, 0.065, 0.045, 0.03, 0.015)
CUSHION_M = 0.02  # the push grows gradually over this depth, so that touching makes no jolt
PASSES = 3
SHORTEST_LEVER_M = 0.08  # a push along the arm cannot be met by swinging it, and must not fling it

ArmPoints = tuple[Vec3, Vec3, Vec3, Vec3, Vec3]


@kernel
def girth_at(girth: Girth, height: float, bearing: float) -> float:
    level = clamp((height - girth.bottom) / girth.level_height, 0.0, GIRTH_LEVELS - 1.000001)
    spoke = (bearing / math.tau + 1.0) * GIRTH_BEARINGS
    low, first, second = int(level), int(spoke) % GIRTH_BEARINGS, (int(spoke) + 1) % GIRTH_BEARINGS
    below = mix(girth.radius[low, first], girth.radius[low, second], spoke % 1.0)
    above = mix(girth.radius[low + 1, first], girth.radius[low + 1, second], spoke % 1.0)
    return mix(below, above, level - low)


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
    gap = length(outward) - thickness
    if gap > girth.widest + CUSHION_M:
        return ORIGIN
    top = girth.bottom + girth.level_height * GIRTH_LEVELS
    within = ramp(at_rest.y, girth.bottom - 0.1, girth.bottom) * ramp(
        at_rest.y, top, top - girth.level_height
    )
    radius = within * girth_at(girth, at_rest.y, math.atan2(outward.x, outward.z))
    push = unit(outward) * (soft_max(radius - gap, 0.0, CUSHION_M) * within)
    return between(
        rotate(rotation_of(figure, HIPS), push), rotate(rotation_of(figure, UPPER_CHEST), push), upper
    )


@kernel
def _out_of_head(figure: Figure, point: Vec3, thickness: float) -> Vec3:
    p, radii = from_stage(figure, HEAD, point) - vec(figure.rig.skull_centre), vec(figure.rig.skull_radii)
    scale = length(
        Vec3(p.x / (radii.x + thickness), p.y / (radii.y + thickness), p.z / (radii.z + thickness))
    )
    depth = length(p) * (1.0 / max(scale, 1e-6) - 1.0)
    if depth < -CUSHION_M:
        return ORIGIN
    return rotate(rotation_of(figure, HEAD), unit(p) * soft_max(depth, 0.0, CUSHION_M))


@kernel
def swing_clear(figure: Figure, shoulder: Vec3, points: ArmPoints) -> Quat:
    """The stage-space turn about `shoulder` that frees the arm. `points` are measured from the shoulder."""
    swing = Quat(0.0, 0.0, 0.0, 1.0)
    for _ in range(PASSES):
        touching = False
        for i in range(len(points)):
            lever, thickness = rotate(swing, points[i]), THICKNESS_ARMS[i] * figure.rig.arm_length
            push = _out_of_torso(figure, shoulder + lever, thickness)
            push += _out_of_head(figure, shoulder + lever, thickness)
            if dot(push, push) > 0.0:
                touching = True
                axis = cross(lever, unit(push))
                half = axis * (0.5 * length(push) / (dot(axis, axis) + SHORTEST_LEVER_M**2))
                swing = normalised(Quat(half.x, half.y, half.z, 1.0)) * swing
        if not touching:
            break
    return swing
