"""Sitting down and getting up, over planted feet."""

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.scalars import ramp
from motion.core.springs import Glide, Spring, follow, glide
from motion.core.vectors import UP, Vec3, across, vec
from motion.humanoid.context import TickContext
from motion.humanoid.posture.angles import Signals
from motion.humanoid.walking.saddle import LEAVING, OFF, Saddle, answer_saddle

URGE_HALF_LIFE_S, HIPS_HALF_LIFE_S, TIP_HALF_LIFE_S = 0.42, 0.3, 0.2
SLOWNESS_BY_ENERGY, HOP_SLOWNESS = -0.25, 0.72
SETTLED, HANDS_COME_UP, SLIDING_HALF_LIFE_S = 0.03, 0.8, 0.14
ASTRIDE_TIP = 0.5  # astride or up high, the feet are nearly under the hips


class Sitting(NumpyRecord):
    wanted: bool
    hips: Vector  # where the hips bone goes on the seat
    urge: Glide
    down: Spring  # 0 standing, 1 seated
    tip: Glide
    settled: bool
    held_back: bool  # from rising, until the legs are uncrossed or drawn in
    saddle: Saddle
    # Of the seat. Each is 0 if it has none.
    back_m: float  # behind the hips
    rung_m: float  # above the floor, or how far short legs dangle above it
    heel_pitch: float  # that lifts short thighs off its edge
    rung_behind_m: float  # where the feet stood
    table_top_m: float  # in stage space
    table_edge_m: float  # ahead of the hips
    skirted: bool  # the feet cannot go under it
    perched: bool  # too high for the feet to stay on the floor
    slides: bool  # the hips go with a piece
    piece: int
    on_piece: Vector
    sliding: Spring


@kernel
def sit_or_rise(sitting: Sitting, ctx: TickContext, signals: Signals) -> None:
    slowness = (1.0 + SLOWNESS_BY_ENERGY * ctx.manner.energy) * (HOP_SLOWNESS if sitting.perched else 1.0)
    goal = 1.0 if sitting.wanted else 0.0
    urge = glide(sitting.urge, 1.0 if sitting.held_back else goal, URGE_HALF_LIFE_S * slowness, ctx.dt)
    down = follow(sitting.down, urge, HIPS_HALF_LIFE_S * slowness, ctx.dt)
    # The trunk is tipped forward whenever the hips are behind the feet with no seat under them.
    tip = ramp(urge, 0.0, 0.3) * ramp(down, 0.93, 0.75) if sitting.wanted else ramp(down, 0.08, 0.5)
    tip *= not sitting.held_back
    signals.rising = glide(sitting.tip, tip, TIP_HALF_LIFE_S * slowness, ctx.dt)
    ctx.qualities.seated, ctx.qualities.backed = down, down * (sitting.back_m > 0.0)
    ctx.qualities.at_table = 1.0 * (sitting.table_top_m > 0.0 and sitting.wanted and down > HANDS_COME_UP)
    follow(sitting.sliding, 1.0 * sitting.slides, SLIDING_HALF_LIFE_S, ctx.dt)
    # Hips that had only just begun to go down will go some way before they turn back.
    sitting.settled = max(abs(down - goal), abs(urge - goal), abs(sitting.urge.lead.value - goal)) < SETTLED
    sitting.settled &= sitting.saddle.phase != LEAVING
    if sitting.saddle.phase != OFF or sitting.perched:
        signals.rising *= ASTRIDE_TIP
    if sitting.saddle.phase != OFF:
        answer_saddle(sitting.saddle, down, signals, ctx.dt)


@kernel
def seated_hips(sitting: Sitting, standing: Vec3) -> Vec3:
    """The floor point under the hips. They go back sooner than they go down."""
    down = sitting.down.value
    return standing + across(vec(sitting.hips) - standing, UP) * (down * (1.4 - 0.4 * down))
