"""Where the arms cross or the hands meet, one rides over the other.

Whichever is further from the body as they come together stays on top until they part.
"""

from typing import Annotated, NamedTuple

from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import rotate, unrotate
from motion.core.scalars import ramp, soft_max
from motion.core.segments import nearest_shares
from motion.core.springs import Spring, follow
from motion.core.vectors import LEFT, ORIGIN, UP, Vec3, across, between, dot, length, unit
from motion.humanoid.limbs.arm_segments import (
    ArmJoints,
    arm_joints,
    half_thickness_arms,
    leverage,
    swing_and_bend,
)
from motion.humanoid.limbs.touching import Touching, keep_arms_solid
from motion.rig.figure import Figure, position_of, rotation_of
from motion.rig.skeleton import CHEST, HAND, UPPER_CHEST, on_side, sign_of

NEITHER = -1
SLOPE_ARMS = (0.2, 0.05)  # one arm begins to rise this far from the other, and is over it by the second
APART_ARMS, DEEPEST_ARMS, CUSHION_M = 0.5, (0.45, 0.3), 0.012
OVER_A_LAP = 1.5  # on which the way out is up
LAP_BELOW_ARMS = (0.05, -0.2)  # from the chest. Any higher, up would be into the face.
RISING_HALF_LIFE_S, SLOWER_S_PER_RADIAN = 0.018, 0.2  # the second keeps a long way from being a flick


class Crossing(NumpyRecord):
    on_top: int  # a side, or NEITHER
    active: bool
    # For each arm, a turn at the shoulder in the chest's frame, and then a bend of the elbow.
    giving: Annotated[list[Spring], 8]
    touching: Touching


class ArmsMeeting(NamedTuple):
    """Of the left arm and the right, as seen from outside the body."""

    share: float  # 1 if one lies right across the other
    height_m: float  # of the left over the right
    needed_m: float
    point: Vec3


@kernel
def cross_arms(
    crossing: Crossing, figure: Figure, share: float, lifted: float, favoured: int, dt: float
) -> None:
    """Move the placed arm that is on top by `share` and `lifted` times what clears it.

    With no `share` it also forgets which that is. `favoured` may be NEITHER.
    """
    wrists = position_of(figure, HAND), position_of(figure, on_side(HAND, 1))
    chest = rotation_of(figure, UPPER_CHEST)
    turn, bend, outward = ORIGIN, 0.0, ORIGIN
    near = dot(wrists[0] - wrists[1], rotate(chest, LEFT)) < APART_ARMS * figure.rig.arm_length
    if share > 0.0 and near:
        outward = _way_out(figure, between(wrists[0], wrists[1], 0.5))
        turn, bend = _lift(crossing, figure, outward, favoured)
    else:
        crossing.on_top = NEITHER
    if crossing.active or crossing.on_top != NEITHER:
        crossing.active = False
        for side in range(2):
            own = share * lifted if side == crossing.on_top else 0.0
            _give_way(crossing, figure, side, unrotate(chest, turn) * own, bend * own, dt)
    keep_arms_solid(crossing.touching, figure, outward, share * near, dt)


@kernel
def _way_out(figure: Figure, point: Vec3) -> Vec3:
    from_chest, up = point - position_of(figure, CHEST), rotate(rotation_of(figure, UPPER_CHEST), UP)
    in_lap = figure.lap * ramp(dot(from_chest, up) / figure.rig.arm_length, *LAP_BELOW_ARMS)
    return unit(unit(across(from_chest, up)) + UP * (OVER_A_LAP * in_lap))


@kernel
def _lift(crossing: Crossing, figure: Figure, outward: Vec3, favoured: int) -> tuple[Vec3, float]:
    """The least turn of the shoulder and bend of the elbow that clear the arm on top."""
    left, right, arm_m = arm_joints(figure, 0), arm_joints(figure, 1), figure.rig.arm_length
    turn, bend, touching = ORIGIN, 0.0, False
    for pair in range(9):
        overlap = _overlap(left, pair // 3, right, pair % 3, outward, arm_m)
        if overlap.share == 0.0:
            continue
        if crossing.on_top == NEITHER:
            crossing.on_top = int(overlap.height_m < 0.0) if favoured == NEITHER else favoured
        top, touching = crossing.on_top, True
        by_swing, by_bend, reluctance = leverage(figure, top, overlap.point, outward)
        depth_m = overlap.needed_m - sign_of(top) * overlap.height_m
        left_over_m = soft_max(depth_m - dot(by_swing, turn) - by_bend * bend, 0.0, CUSHION_M)
        step = overlap.share * left_over_m * ramp(depth_m / arm_m, *DEEPEST_ARMS)
        step /= reluctance
        turn, bend = turn + by_swing * step, bend + by_bend * step
    if not touching:
        crossing.on_top = NEITHER
    return turn, bend


@kernel
def _overlap(left: ArmJoints, i: int, right: ArmJoints, j: int, outward: Vec3, arm_m: float) -> ArmsMeeting:
    """Of a forearm (0), palm (1) or finger (2) of each."""
    a, b, gap = left[i + 1] - left[i], right[j + 1] - right[j], left[i] - right[j]
    s, t = nearest_shares(across(a, outward), across(b, outward), gap)
    apart = gap + a * s - b * t
    needed = half_thickness_arms(i, s) + half_thickness_arms(j, t)
    share = ramp(length(across(apart, outward)) / arm_m, *SLOPE_ARMS)
    return ArmsMeeting(share, dot(apart, outward), needed * arm_m, left[i] + a * s - apart * 0.5)


@kernel
def _give_way(crossing: Crossing, figure: Figure, side: int, turn: Vec3, bend: float, dt: float) -> None:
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
    swing_and_bend(figure, side, Vec3(x, y, z), bend)
