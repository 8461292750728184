"""Arms that meet are solid: one is stopped by the other, and slides round it.

How far each has been pushed is remembered and dies away, so the push is always from the side that it came on.
"""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import unrotate
from motion.core.scalars import ramp, soft_max
from motion.core.segments import nearest_shares
from motion.core.vectors import ORIGIN, Vec3, dot, length, put_vec, unit, vec
from motion.humanoid.limbs.arm_segments import (
    SEGMENTS,
    arm_joints,
    half_thickness_arms,
    leverage,
    swing_and_bend,
)
from motion.rig.figure import Figure, rotation_of
from motion.rig.skeleton import UPPER_CHEST

SOLID_SHARE, CUSHION_M = 0.7, 0.018  # of an arm's thickness. The rest is flesh and sleeve.
FORGOTTEN_HALF_LIFE_S, FORGOTTEN = 0.1, 1e-4
FASTEST_PUSH_M_S, PASSES, BRUSHING_M = 0.5, 2, 0.003
OUTER_GIVES_BETWEEN = (-0.35, 0.35)  # the cosine between the push and the way out from the body


class Touching(NumpyRecord):
    active: bool
    turns: Annotated[Floats, 2, 3]  # of each shoulder, in the chest's frame
    bends: Annotated[Floats, 2]


@kernel
def keep_arms_solid(touching: Touching, figure: Figure, outward: Vec3, share: float, dt: float) -> None:
    """`outward` is the way from the body. With no `share`, old pushes only die away."""
    if touching.active:
        kept, touching.active = 0.5 ** (dt / FORGOTTEN_HALF_LIFE_S), False
        for side in range(2):
            turn, bend = vec(touching.turns[side]) * kept, touching.bends[side] * kept
            if length(turn) + abs(bend) > FORGOTTEN:
                touching.active = True
                swing_and_bend(figure, side, turn, bend)
            else:
                turn, bend = ORIGIN, 0.0
            put_vec(touching.turns[side], turn)
            touching.bends[side] = bend
    for _ in range(PASSES if share > 0.0 else 0):
        point, push = _push_on_the_left(figure)
        depth_m = share * min(length(push), FASTEST_PUSH_M_S * dt)
        left_gives = ramp(dot(unit(push), outward), *OUTER_GIVES_BETWEEN)
        _push(touching, figure, 0, point, unit(push), depth_m * left_gives)
        _push(touching, figure, 1, point, unit(push) * -1.0, depth_m * (1.0 - left_gives))
        if depth_m < BRUSHING_M:
            break


@kernel
def _push_on_the_left(figure: Figure) -> tuple[Vec3, Vec3]:
    """Where the arms touch, and the move that would free the left one. Deeper touches count for more."""
    left, right = arm_joints(figure, 0), arm_joints(figure, 1)
    point, push, weights = ORIGIN, ORIGIN, 1e-12
    for i in range(SEGMENTS):
        for j in range(SEGMENTS):
            a, b, gap = left[i + 1] - left[i], right[j + 1] - right[j], left[i] - right[j]
            s, t = nearest_shares(a, b, gap)
            apart = gap + a * s - b * t
            solid_arms = SOLID_SHARE * (half_thickness_arms(i, s) + half_thickness_arms(j, t))
            depth_m = soft_max(solid_arms * figure.rig.arm_length - length(apart), 0.0, CUSHION_M)
            point += (left[i] + a * s - apart * 0.5) * depth_m**2
            push += unit(apart) * depth_m**3
            weights += depth_m**2
    return point * (1.0 / weights), push * (1.0 / weights)


@kernel
def _push(touching: Touching, figure: Figure, side: int, point: Vec3, way: Vec3, metres: float) -> None:
    if metres > 0.0:
        by_swing, by_bend, reluctance = leverage(figure, side, point, way)
        turn = unrotate(rotation_of(figure, UPPER_CHEST), by_swing) * (metres / reluctance)
        bend = by_bend * metres / reluctance
        swing_and_bend(figure, side, turn, bend)
        put_vec(touching.turns[side], vec(touching.turns[side]) + turn)
        touching.bends[side] += bend
        touching.active = True
