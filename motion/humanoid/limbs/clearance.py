"""Keep an arm out of the body and the floor, by giving way at the shoulder and elbow."""

import math
from typing import NamedTuple

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    about,
    from_turn,
    inverse,
    nearest,
    normalised,
    quat,
    rotate,
    to_turn,
    unrotate,
)
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import (
    FORWARD,
    LEFT,
    ORIGIN,
    UP,
    Vec3,
    between,
    cross,
    dot,
    length,
    put_vec,
    sided,
    unit,
    vec,
)
from motion.humanoid.limbs.arm_pose import ELBOW_STRAIGHTEST, ELBOW_TIGHTEST, arm_limb
from motion.humanoid.limbs.ik import Limb, rest_bend
from motion.rig.figure import (
    Figure,
    FurnitureBox,
    from_stage,
    offset_of,
    place_bone,
    position_of,
    rotation_of,
    turn_bone,
)
from motion.rig.proportions import LEVELS, girth_at, skull_at
from motion.rig.skeleton import (
    HAND,
    HEAD,
    HIPS,
    LOWER_ARM,
    LOWER_LEG,
    SHOULDER,
    THUMB,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
    sign_of,
)

# The radius of the arm at the elbow, mid-forearm, wrist, knuckles and fingertips, in arm lengths.
THICKNESS_ARMS = (0.07, 0.065, 0.045, 0.03, 0.018, 0.018, 0.018)
LEAST_FROM_TORSO_ARMS = 0.044  # a slumped belly bulges past its outline, and would catch a fingertip
LEAST_FROM_HEAD_ARMS = 0.025  # and so would the chin
BULGE_ARMS, BULGES_FROM = 0.045, (0.2, 0.7)  # and further still in a clip that folds the trunk over
CUSHION_M = 0.02  # the push grows gradually over this depth, so that touching makes no jolt
PASSES, ROUNDED_EDGE_M = 3, 0.03
SHORTEST_LEVER_M = 0.08  # a push along the arm cannot be met by swinging it, and must not fling it

THIGH_RADIUS_LEGS = (0.1, 0.065)  # at the hip and at the knee
THIGH_EXIT = 0.7
INDEX, MIDDLE, LITTLE, LAST_BONE_SHARE = 1, 2, 4, 0.5
FASTEST_GIVING, HARDEST_GIVING = 8.0, 140.0  # radians a second, and a second squared
FOLDS_NO_MORE_WITHIN = 12.0 * DEGREE
BRUSHES_WITHIN = 12.0 * DEGREE  # an arm that gives way by less is freed at the first try
FIRM_CUSHION, ROUNDS, SETTLED = 0.7, 4, 0.5 * DEGREE


class PosedArm(NamedTuple):
    """In stage space, before it gives way."""

    shoulder: Vec3
    points: tuple[Vec3, Vec3, Vec3, Vec3, Vec3, Vec3, Vec3]  # from the shoulder, the elbow first
    elbow_axis: Vec3
    room: float  # how much further the elbow can fold


class Giving(NumpyRecord):
    """How an arm is giving way to the body, in the frame of the chest."""

    swing: Vector
    swing_speed: Vector
    bend: Vector  # of which only the first is used
    bend_speed: Vector


@kernel
def clear_arm(figure: Figure, side: int, giving: Giving, share: float, cushion: float, dt: float) -> None:
    """Move a posed arm by a `share` of what takes it out of the body, and place its bones.

    `cushion` is 1 to ease away before it touches, and 0 for a pose that is already someone's finished work.
    """
    sign, limb, chest = sign_of(side), arm_limb(figure, side), rotation_of(figure, UPPER_CHEST)
    upper_bone, lower_bone, hand_bone = (
        on_side(UPPER_ARM, side),
        on_side(LOWER_ARM, side),
        on_side(HAND, side),
    )
    collar = rotation_of(figure, on_side(SHOULDER, side))
    upper_arm, forearm = collar * quat(figure.local[upper_bone]), quat(figure.local[lower_bone])
    hand = upper_arm * forearm * quat(figure.local[hand_bone])

    lower = rotate(forearm, sided(limb.lower, sign))
    elbow = rotate(upper_arm, sided(limb.upper, sign))
    wrist = elbow + rotate(upper_arm, lower)
    knuckles = wrist + rotate(hand, LEFT * (sign * figure.rig.palm_length))
    index = wrist + rotate(hand, fingertip(figure, side, INDEX))
    middle = wrist + rotate(hand, fingertip(figure, side, MIDDLE))
    little = wrist + rotate(hand, fingertip(figure, side, LITTLE))
    points = (elbow, (elbow + wrist) * 0.5, wrist, knuckles, index, middle, little)
    hinge = limb.axis * sign
    bent = rest_bend(Limb(limb.upper, sided(lower, sign), limb.axis))
    bent += math.tau if bent < -math.pi / 2 else 0.0  # a recorded elbow can fold past the shoulder
    arm = PosedArm(position_of(figure, upper_bone), points, rotate(upper_arm, hinge), ELBOW_TIGHTEST - bent)
    swing, bend = _give_way(figure, arm, Quat(0.0, 0.0, 0.0, 1.0), 0.0, cushion)

    turn = unrotate(chest, to_turn(swing))
    _pursue(giving.swing, giving.swing_speed, turn, dt)
    _pursue(giving.bend, giving.bend_speed, Vec3(bend, 0.0, 0.0), dt)
    if giving.bend[0] != 0.0 or length(vec(giving.swing)) > 0.0:
        lags = length(turn - vec(giving.swing)) + abs(bend - giving.bend[0]) > SETTLED
        deep = length(turn) + abs(bend) > BRUSHES_WITHIN
        for _ in range(ROUNDS if figure.any_pose > 0.0 and (lags or deep) else 0):
            if _go_round(figure, arm, giving, FIRM_CUSHION * cushion, dt) < SETTLED:
                break
        bend = clamp(bent + giving.bend[0], min(bent, ELBOW_STRAIGHTEST), max(bent, ELBOW_TIGHTEST)) - bent
        upper_arm = from_turn(rotate(chest, vec(giving.swing)) * share) * upper_arm
        turn_bone(figure, lower_bone, about(hinge, bend * share) * forearm)
    turn_bone(figure, upper_bone, nearest(inverse(collar) * upper_arm, IDENTITY))
    for bone in range(upper_bone, hand_bone + 1):
        place_bone(figure, bone)


@kernel
def _pursue(value: Floats, velocity: Floats, goal: Vec3, dt: float) -> None:
    """At once if it can, but deep in a corner the way out can change sides, and the arm must not leap."""
    gap = goal - vec(value)
    speed = min(length(gap) / dt, FASTEST_GIVING, math.sqrt(HARDEST_GIVING * length(gap)))
    change = unit(gap) * speed - vec(velocity)
    put_vec(velocity, vec(velocity) + unit(change) * min(length(change), HARDEST_GIVING * dt))
    arrived = length(gap - vec(velocity) * dt) < 1e-12
    put_vec(value, goal if arrived else vec(value) + vec(velocity) * dt)


@kernel
def _go_round(figure: Figure, arm: PosedArm, giving: Giving, cushion: float, dt: float) -> float:
    """On its way from one side of the body to another, an arm slides over it. Returns how far it turned."""
    chest = rotation_of(figure, UPPER_CHEST)
    swing, bend = _give_way(figure, arm, from_turn(rotate(chest, vec(giving.swing))), giving.bend[0], cushion)
    further = (unrotate(chest, to_turn(swing)) - vec(giving.swing)) * figure.any_pose
    put_vec(giving.swing, vec(giving.swing) + further)
    put_vec(giving.swing_speed, vec(giving.swing_speed) + further * (1.0 / dt))
    more = float(bend - giving.bend[0]) * figure.any_pose
    giving.bend[0] += more
    giving.bend_speed[0] += more / dt
    return length(further) + abs(more)


@kernel
def fingertip(figure: Figure, side: int, finger: int) -> Vec3:
    """The middle of its last bone, in the hand's frame."""
    knuckle = on_side(THUMB, side) + 3 * finger
    tip = offset_of(figure, knuckle + 2) * LAST_BONE_SHARE
    for joint in range(2, -1, -1):
        tip = offset_of(figure, knuckle + joint) + rotate(quat(figure.local[knuckle + joint]), tip)
    return tip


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
def _out_of_thigh(figure: Figure, side: int, point: Vec3, thickness: float) -> Vec3:
    bone = on_side(UPPER_LEG, side)
    from_hip = point - position_of(figure, bone)
    thigh = rotate(rotation_of(figure, bone), offset_of(figure, on_side(LOWER_LEG, side)))
    along = clamp(dot(from_hip, thigh) / dot(thigh, thigh), 0.0, 1.0)
    outward = from_hip - thigh * along
    radius = mix(THIGH_RADIUS_LEGS[0], THIGH_RADIUS_LEGS[1], along) * figure.rig.leg_length
    depth = radius + thickness - length(outward)
    if depth < -CUSHION_M:
        return ORIGIN
    # From deep within, the way out is always over the top and to the side, so that it does not change.
    over = rotate(rotation_of(figure, bone), Vec3(sign_of(side), 0.0, 1.0))
    return unit(outward + over * (THIGH_EXIT * max(depth, 0.0))) * soft_max(depth, 0.0, CUSHION_M)


@kernel
def out_of_furniture(box: FurnitureBox, point: Vec3, thickness: float, deeper_m: float = 0.0) -> Vec3:
    """As if it went on downwards by `deeper_m`."""
    apart = point - vec(box.centre) + UP * (deeper_m / 2)
    x, z = apart.x * box.cosine - apart.z * box.sine, apart.x * box.sine + apart.z * box.cosine
    beyond = Vec3(abs(x), abs(apart.y) - deeper_m / 2, abs(z)) - vec(box.half_size)
    # Inside, it is the nearest faces that push, so that the way out turns smoothly round an edge.
    nearest_m = min(max(beyond.x, beyond.y, beyond.z), 0.0)
    least_m = nearest_m - ROUNDED_EDGE_M
    way = Vec3(max(beyond.x - least_m, 0.0), max(beyond.y - least_m, 0.0), max(beyond.z - least_m, 0.0))
    gap_m = length(Vec3(max(beyond.x, 0.0), max(beyond.y, 0.0), max(beyond.z, 0.0))) + nearest_m
    x, z = math.copysign(way.x, x), math.copysign(way.z, z)
    way = unit(
        Vec3(x * box.cosine + z * box.sine, math.copysign(way.y, apart.y), z * box.cosine - x * box.sine)
    )
    return way * soft_max(thickness - gap_m, 0.0, CUSHION_M)


@kernel
def out_of_body(figure: Figure, point: Vec3, thickness: float, cushion: float = 1.0) -> Vec3:
    """And out of the furniture and the floor."""
    push, slimmer_m = out_of_itself(figure, point, thickness, cushion), CUSHION_M * (1.0 - cushion)
    if figure.by_furniture:
        push += out_of_furniture(figure.furniture, point, thickness * cushion - slimmer_m)
    return push + UP * soft_max(figure.floor - point.y - slimmer_m, 0.0, CUSHION_M)


@kernel
def out_of_itself(figure: Figure, point: Vec3, thickness: float, cushion: float) -> Vec3:
    slimmer_m, any_pose = CUSHION_M * (1.0 - cushion), figure.any_pose * cushion
    from_torso, push = max(thickness, LEAST_FROM_TORSO_ARMS * figure.rig.arm_length), ORIGIN
    if any_pose > 0.0:
        folded = dot(rotate(rotation_of(figure, UPPER_CHEST), UP), rotate(rotation_of(figure, HIPS), FORWARD))
        from_torso += BULGE_ARMS * figure.rig.arm_length * ramp(folded, *BULGES_FROM) * any_pose
    thighs = max(any_pose, figure.lap * cushion)
    if thighs > 0.0:
        push = _out_of_thigh(figure, 0, point, thickness) + _out_of_thigh(figure, 1, point, thickness)
    push = push * thighs + _out_of_torso(figure, point, from_torso - slimmer_m)
    from_head = max(thickness, LEAST_FROM_HEAD_ARMS * figure.rig.arm_length)
    return push + _out_of_head(figure, point, from_head - slimmer_m)


@kernel
def _give_way(figure: Figure, arm: PosedArm, swing: Quat, bend: float, cushion: float) -> tuple[Quat, float]:
    """The stage-space turn about the shoulder, and the further bend of the elbow, that free the arm.

    Starting from `swing` and `bend`, each point is pushed out in turn by the least change.
    """
    shoulder, points, elbow_axis, room = arm.shoulder, arm.points, arm.elbow_axis, arm.room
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
            push = out_of_body(figure, shoulder + lever, thickness, cushion)
            if dot(push, push) > 0.0:
                touching = True
                by_swing = cross(lever, unit(push))
                by_bend = dot(rotate(swing, cross(elbow_axis, forearm)), unit(push))
                bends = willing * (ramp(room - bend, 0.0, FOLDS_NO_MORE_WITHIN) if by_bend > 0.0 else 1.0)
                step = length(push) / (dot(by_swing, by_swing) + bends * by_bend**2 + SHORTEST_LEVER_M**2)
                half = by_swing * (step / 2)
                swing = normalised(Quat(half.x, half.y, half.z, 1.0)) * swing
                bend += bends * by_bend * step
        if not touching:
            break
    return swing, bend
