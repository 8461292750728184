"""Where the arms cross or the hands meet, one rides over the other.

Whichever is further from the body as they come together stays on top until they part.
"""

import math
from typing import Annotated, NamedTuple

from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import about, from_turn, inverse, quat, rotate, unrotate
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.springs import Spring, follow
from motion.core.vectors import LEFT, ORIGIN, UP, Vec3, across, between, cross, dot, length, unit
from motion.humanoid.limbs.arm_pose import ELBOW_AXIS
from motion.humanoid.limbs.clearance import MIDDLE, SHORTEST_LEVER_M, fingertip
from motion.rig.figure import Figure, place_bone, position_of, rotation_of, to_stage, turn_bone
from motion.rig.skeleton import CHEST, HAND, LOWER_ARM, SHOULDER, UPPER_ARM, UPPER_CHEST, on_side, sign_of

NEITHER = -1
# Half the thickness of an arm at the elbow, wrist, knuckles and fingertips, in arm lengths.
THICKNESS_ARMS = (0.06, 0.036, 0.028, 0.018)
SLOPE_ARMS = (0.2, 0.05)  # one arm begins to rise this far from the other, and is over it by the second
APART_ARMS, DEEPEST_ARMS, CUSHION_M = 0.5, (0.45, 0.3), 0.012
OVER_A_LAP = 1.5  # on which the way out is up
LAP_BELOW_ARMS = (0.05, -0.2)  # from the chest. Any higher, up would be into the face.
STRAIGHTEST, SOFTNESS = 8.0 * DEGREE, 1.0 * DEGREE  # of an elbow
RISING_HALF_LIFE_S, SLOWER_S_PER_RADIAN = 0.018, 0.2  # the second keeps a long way from being a flick


class Crossing(NumpyRecord):
    on_top: int  # a side, or NEITHER
    active: bool
    # For each arm, a turn at the shoulder in the chest's frame, and then a bend of the elbow.
    giving: Annotated[list[Spring], 8]


class ArmsMeeting(NamedTuple):
    """Of the left arm and the right, as seen from outside the body."""

    share: float  # 1 if one lies right across the other
    height_m: float  # of the left over the right
    needed_m: float
    point: Vec3


Joints = tuple[Vec3, Vec3, Vec3, Vec3]  # the elbow, wrist, knuckle and fingertip


@kernel
def cross_arms(
    crossing: Crossing, figure: Figure, share: float, lifted: float, favoured: int, dt: float
) -> None:
    """Move the placed arm that is on top by `share` and `lifted` times what clears it.

    With no `share` it also forgets which that is. `favoured` may be NEITHER.
    """
    wrists = position_of(figure, HAND), position_of(figure, on_side(HAND, 1))
    chest = rotation_of(figure, UPPER_CHEST)
    turn, bend = ORIGIN, 0.0
    if share > 0.0 and dot(wrists[0] - wrists[1], rotate(chest, LEFT)) < APART_ARMS * figure.rig.arm_length:
        outward = across(between(wrists[0], wrists[1], 0.5) - position_of(figure, CHEST), rotate(chest, UP))
        height = dot(between(wrists[0], wrists[1], 0.5) - position_of(figure, CHEST), rotate(chest, UP))
        in_lap = figure.lap * ramp(height / figure.rig.arm_length, *LAP_BELOW_ARMS)
        turn, bend = _lift(crossing, figure, unit(unit(outward) + UP * (OVER_A_LAP * in_lap)), favoured)
    else:
        crossing.on_top = NEITHER
    if crossing.active or crossing.on_top != NEITHER:
        crossing.active = False
        for side in range(2):
            own = share * lifted if side == crossing.on_top else 0.0
            _give_way(crossing, figure, side, unrotate(chest, turn) * own, bend * own, dt)


@kernel
def _lift(crossing: Crossing, figure: Figure, outward: Vec3, favoured: int) -> tuple[Vec3, float]:
    """The least turn of the shoulder and bend of the elbow that clear the arm on top."""
    left, right, arm_m = _joints(figure, 0), _joints(figure, 1), figure.rig.arm_length
    turn, bend, touching = ORIGIN, 0.0, False
    for pair in range(9):
        overlap = _overlap(left, pair // 3, right, pair % 3, outward, arm_m)
        if overlap.share == 0.0:
            continue
        if crossing.on_top == NEITHER:
            crossing.on_top = int(overlap.height_m < 0.0) if favoured == NEITHER else favoured
        top, touching = crossing.on_top, True
        upper = on_side(UPPER_ARM, top)
        hinge = rotate(rotation_of(figure, upper), ELBOW_AXIS * sign_of(top))
        by_swing = cross(overlap.point - position_of(figure, upper), outward)
        by_bend = dot(cross(hinge, overlap.point - position_of(figure, on_side(LOWER_ARM, top))), outward)
        depth_m = overlap.needed_m - sign_of(top) * overlap.height_m
        left_over_m = soft_max(depth_m - dot(by_swing, turn) - by_bend * bend, 0.0, CUSHION_M)
        step = overlap.share * left_over_m * ramp(depth_m / arm_m, *DEEPEST_ARMS)
        step /= dot(by_swing, by_swing) + by_bend**2 + SHORTEST_LEVER_M**2
        turn, bend = turn + by_swing * step, bend + by_bend * step
    if not touching:
        crossing.on_top = NEITHER
    return turn, bend


@kernel
def _joints(figure: Figure, side: int) -> Joints:
    hand = on_side(HAND, side)
    knuckle = to_stage(figure, hand, LEFT * (sign_of(side) * figure.rig.palm_length))
    tip = to_stage(figure, hand, fingertip(figure, side, MIDDLE))
    return position_of(figure, on_side(LOWER_ARM, side)), position_of(figure, hand), knuckle, tip


@kernel
def _overlap(left: Joints, i: int, right: Joints, j: int, outward: Vec3, arm_m: float) -> ArmsMeeting:
    """Of a forearm (0), palm (1) or finger (2) of each."""
    a, b, gap = left[i + 1] - left[i], right[j + 1] - right[j], left[i] - right[j]
    flat_a, flat_b = across(a, outward), across(b, outward)
    aa, ab, bb = dot(flat_a, flat_a) + 1e-4, dot(flat_a, flat_b), dot(flat_b, flat_b) + 1e-4
    # Two that lie side by side have no one nearest point, so their middles are favoured a little.
    pull = 0.02 * (aa + bb)
    aa, bb = aa + pull, bb + pull
    towards_a, towards_b = 0.5 * pull - dot(flat_a, gap), 0.5 * pull + dot(flat_b, gap)
    s = clamp((towards_a * bb + ab * towards_b) / (aa * bb - ab * ab), 0.0, 1.0)
    t = clamp((towards_b + ab * s) / bb, 0.0, 1.0)
    s = clamp((towards_a + ab * t) / aa, 0.0, 1.0)
    apart = gap + a * s - b * t
    needed = mix(THICKNESS_ARMS[i], THICKNESS_ARMS[i + 1], s)
    needed += mix(THICKNESS_ARMS[j], THICKNESS_ARMS[j + 1], t)
    share = ramp(length(across(apart, outward)) / arm_m, *SLOPE_ARMS)
    return ArmsMeeting(share, dot(apart, outward), needed * arm_m, left[i] + a * s - apart * 0.5)


@kernel
def _give_way(crossing: Crossing, figure: Figure, side: int, turn: Vec3, bend: float, dt: float) -> None:
    upper, lower = on_side(UPPER_ARM, side), on_side(LOWER_ARM, side)
    chest, hinge = rotation_of(figure, UPPER_CHEST), ELBOW_AXIS * sign_of(side)
    first = 4 * side
    given = Vec3(
        crossing.giving[first].value, crossing.giving[first + 1].value, crossing.giving[first + 2].value
    )
    behind = length(turn - given) + abs(bend - crossing.giving[first + 3].value)
    half_life_s = RISING_HALF_LIFE_S + SLOWER_S_PER_RADIAN * behind
    x = follow(crossing.giving[first], turn.x, half_life_s, dt)
    y = follow(crossing.giving[first + 1], turn.y, half_life_s, dt)
    z = follow(crossing.giving[first + 2], turn.z, half_life_s, dt)
    bend = follow(crossing.giving[first + 3], bend, half_life_s, dt)
    if x == 0.0 and y == 0.0 and z == 0.0 and bend == 0.0:
        return
    crossing.active = True
    forearm = unit(position_of(figure, on_side(HAND, side)) - position_of(figure, lower))
    bent = math.acos(
        clamp(dot(unit(position_of(figure, lower) - position_of(figure, upper)), forearm), -1.0, 1.0)
    )
    bend = soft_max(bend, min(STRAIGHTEST - bent, -SOFTNESS), SOFTNESS)
    turned = from_turn(rotate(chest, Vec3(x, y, z))) * rotation_of(figure, upper)
    turn_bone(figure, upper, inverse(rotation_of(figure, on_side(SHOULDER, side))) * turned)
    turn_bone(figure, lower, about(hinge, bend) * quat(figure.local[lower]))
    for bone in range(upper, on_side(HAND, side) + 1):
        place_bone(figure, bone)
