"""Someone who is worked up cannot keep to their mark: they close in, fall back, turn away and come again.

The mark is remembered, and they go back to it, and to its facing, when they are calm.
"""

import math

from motion.core.chance import Dice, around, either_way, happens, uniform
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.formulas import evaluate
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, clamp, ramp, wrap
from motion.core.vectors import (
    FORWARD,
    ORIGIN,
    UP,
    Vec3,
    across,
    between,
    heading_to,
    length,
    put_vec,
    unit,
    vec,
)
from motion.humanoid.context import TickContext
from motion.humanoid.eyes.attention import NOTHING, PERSON, Attention, glance_away
from motion.humanoid.resting.table import RestingPostures
from motion.humanoid.root import Guide
from motion.humanoid.walking.avoidance import NOWHERE, Relations, room_to_shift
from motion.world.neighbours import Surroundings

PACES_FROM, LISTENERS_URGE, PACES_FROM_GAIN = 0.15, 0.45, 0.55
STANDS_S, STANDS_SPREAD, FIRST_STANDS_S, TURNED_AWAY_S, LONGEST_MOVE_S = 1.7, 0.55, 1.5, 0.45, 4.0
STROLL_M_S, QUARREL_M_S, BRAKING_M_S2, CLOSING_RATE = 0.52, 0.55, 0.8, 8.0
THERE_M, HOME_M, NEEDS_ROOM_M = 0.02, 0.002, 0.12
STROLLS_FROM_M, FACES_THE_WAY_FROM_M = 0.35, 0.06  # it has all but stopped before it turns again
# From the mark, in leg lengths.
STROLL_LEGS, STEP_IN_LEGS, STEP_BACK_LEGS, SIDESTEP_LEGS = (0.5, 0.85), (0.25, 0.6), (0.05, 0.35), 0.2
STALKS_OFF_LEGS = (0.5, 0.8)
TURNS_ON_THE_SPOT, STROLL_TURN = 0.25, 70.0 * DEGREE
TURNS_AWAY_FROM_DEG, AWAY_TURN, SIDE_ON = 38.0, (50.0 * DEGREE, 85.0 * DEGREE), 30.0 * DEGREE
LOOKS_FIRST_S, LOOKS_FIRST_SPELL = 0.9, 0.22
BROODS, BROODS_PITCH, BROODS_SPELL = 0.5, 42.0 * DEGREE, 0.5
SIDEWAYS_M_S, WHILE_TURNING = 0.2, 0.15
GATHERS_PACE_S = (-0.25, 0.8)
STROKE_HURRIES_S, WAITS_FOR_A_STROKE = 2.2, 0.6
EYES_LEAVE, EYES_LEAVE_SPELL = 0.85, 1.3  # of a turn away, and of a usual glance


class PacingMoves(NumpyRecord):
    dice: Dice
    allowed: bool  # no action needs the actor to stay where it is
    active: bool  # it is off its mark, or leaving it
    mark: Vector
    mark_heading: float
    goal: Vector
    goal_heading: float
    strolls: bool  # it turns to face the way that it goes
    broods: bool  # and then looks at the floor
    turned_away: bool
    homeward: bool
    prompted: bool  # by a stroke of speech, on this tick
    prompted_deg: float  # how far to the left that is made
    sets_out: bool  # on this tick
    moving_s: float  # that are left for this move, or 0 once it is there
    wait_s: float
    wished_heading: float  # as it left it, to tell when something else has turned the actor


@kernel
def pace(
    pacing: PacingMoves,
    table: RestingPostures,
    guide: Guide,
    attention: Attention,
    relations: Relations,
    around: Surroundings,
    leg_m: float,
    ctx: TickContext,
) -> Vec3:
    """Returns the velocity that it wants."""
    urge = _urge(table, attention, ctx) if pacing.allowed else 0.0
    # A speaker's steps go with the strokes.
    hurry = STROKE_HURRIES_S * pacing.prompted + ctx.dt * (1.0 - WAITS_FOR_A_STROKE * ctx.qualities.speaking)
    if not pacing.active:
        pacing.wait_s = pacing.wait_s - hurry * urge if urge > PACES_FROM else FIRST_STANDS_S
        if pacing.wait_s > 0.0:
            return ORIGIN
        put_vec(pacing.mark, vec(guide.position))
        pacing.active, pacing.turned_away, pacing.moving_s = True, False, 0.0
        pacing.mark_heading = pacing.wished_heading = guide.wished_heading
    if guide.wished_heading != pacing.wished_heading:
        pacing.mark_heading = pacing.goal_heading = guide.wished_heading
    if not pacing.allowed:
        pacing.moving_s = 0.0
    elif pacing.moving_s == 0.0:
        pacing.wait_s -= hurry * urge if urge > PACES_FROM else ctx.dt
        if pacing.wait_s <= 0.0:
            _choose_move(pacing, urge, guide, attention, leg_m, ctx)
            _check_room(pacing, guide, relations, around)
            pacing.strolls &= length(vec(pacing.goal) - vec(guide.position)) > STROLLS_FROM_M
            pacing.sets_out = True
    if pacing.broods and LONGEST_MOVE_S - ctx.dt <= pacing.moving_s < LONGEST_MOVE_S:
        glance_away(attention, 0.0, BROODS_PITCH, BROODS_SPELL)
    velocity = _move(pacing, guide, attention.kind == PERSON, ctx.dt) if pacing.moving_s > 0.0 else ORIGIN
    pacing.wished_heading = guide.wished_heading
    return velocity


@kernel
def _urge(table: RestingPostures, attention: Attention, ctx: TickContext) -> float:
    qualities = ctx.qualities
    if attention.steady or min(ctx.gains.resting, ctx.gains.sway) < PACES_FROM_GAIN:
        return 0.0
    if attention.kind == NOTHING and qualities.talking == 0.0:
        return evaluate(table.paces_alone, qualities.values)
    if attention.kind == PERSON and qualities.talking > 0.0:
        return evaluate(table.paces_in_talk, qualities.values) * max(qualities.speaking, LISTENERS_URGE)
    return 0.0


@kernel
def _choose_move(
    pacing: PacingMoves, urge: float, guide: Guide, attention: Attention, leg_m: float, ctx: TickContext
) -> None:
    pacing.homeward, pacing.strolls, pacing.broods = urge <= PACES_FROM, False, False
    pacing.moving_s, pacing.wait_s = LONGEST_MOVE_S, around(pacing.dice, STANDS_S, STANDS_SPREAD)
    if pacing.homeward:
        put_vec(pacing.goal, vec(pacing.mark))
        pacing.goal_heading = pacing.mark_heading
    elif attention.kind == PERSON:
        _move_in_talk(pacing, guide, attention, leg_m * min(math.sqrt(urge), 1.0), ctx)
    else:
        _stroll(pacing, guide, leg_m)
        turn = wrap(pacing.goal_heading - guide.heading)
        glance_away(attention, clamp(turn, -STROLL_TURN, STROLL_TURN), 0.0, LOOKS_FIRST_SPELL)
        pacing.moving_s += LOOKS_FIRST_S
        pacing.broods = happens(pacing.dice, BROODS)


@kernel
def _stroll(pacing: PacingMoves, guide: Guide, leg_m: float) -> None:
    dice = pacing.dice
    way = rotate(yawed(uniform(dice, 0.0, math.tau)), FORWARD)
    goal = vec(pacing.mark) + way * (uniform(dice, *STROLL_LEGS) * leg_m)
    put_vec(pacing.goal, vec(guide.position) if happens(dice, TURNS_ON_THE_SPOT) else goal)
    pacing.goal_heading, pacing.strolls = pacing.mark_heading + uniform(dice, -1.0, 1.0) * STROLL_TURN, True


@kernel
def _move_in_talk(
    pacing: PacingMoves, guide: Guide, attention: Attention, reach_m: float, ctx: TickContext
) -> None:
    dice, mark, side = pacing.dice, vec(pacing.mark), either_way(pacing.dice)
    bearing = heading_to(mark, vec(attention.focus))
    strayed = rotate(yawed(-bearing), vec(guide.position) - mark)
    pacing.turned_away = pacing.strolls = (
        abs(pacing.prompted_deg) > TURNS_AWAY_FROM_DEG and not pacing.turned_away
    )
    if pacing.turned_away:
        turn = math.copysign(uniform(dice, *AWAY_TURN), pacing.prompted_deg)
        to = rotate(yawed(turn), FORWARD) * uniform(dice, *STALKS_OFF_LEGS)
        pacing.wait_s *= TURNED_AWAY_S
        glance_away(attention, EYES_LEAVE * turn, 0.0, EYES_LEAVE_SPELL)
    elif strayed.z < STEP_IN_LEGS[0] * reach_m / 2:
        turn = side * uniform(dice, 0.0, SIDE_ON)
        to = Vec3(uniform(dice, -0.5, 0.5) * SIDESTEP_LEGS, 0.0, uniform(dice, *STEP_IN_LEGS))
    else:
        turn = side * uniform(dice, 0.0, SIDE_ON)
        to = Vec3(side * uniform(dice, 0.0, SIDESTEP_LEGS), 0.0, -uniform(dice, *STEP_BACK_LEGS))
    put_vec(pacing.goal, mark + rotate(yawed(bearing), to) * reach_m)
    facing = bearing if pacing.turned_away else heading_to(vec(pacing.goal), vec(attention.focus))
    pacing.goal_heading = facing + turn


@kernel
def _check_room(pacing: PacingMoves, guide: Guide, relations: Relations, around: Surroundings) -> None:
    """With someone or something in the way, it only turns."""
    for share in (0.5, 1.0):
        place = between(vec(guide.position), vec(pacing.goal), share)
        cramped = room_to_shift(place, NEEDS_ROOM_M, NOWHERE, relations, around) < NEEDS_ROOM_M
        if cramped and not pacing.homeward:
            put_vec(pacing.goal, vec(guide.position))


@kernel
def _move(pacing: PacingMoves, guide: Guide, in_talk: bool, dt: float) -> Vec3:
    pacing.moving_s = max(pacing.moving_s - dt, 0.0)
    if pacing.moving_s > LONGEST_MOVE_S:
        return ORIGIN
    to_goal = across(vec(pacing.goal) - vec(guide.position), UP)
    left_m = length(to_goal)
    faces_the_way = pacing.strolls and left_m > FACES_THE_WAY_FROM_M
    heading = heading_to(ORIGIN, to_goal) if faces_the_way else pacing.goal_heading
    guide.wished_heading += wrap(heading - guide.wished_heading)
    if left_m < (HOME_M if pacing.homeward else THERE_M) and abs(guide.wished_heading - guide.heading) < 0.01:
        pacing.moving_s = 0.0
    pacing.active = not (pacing.homeward and pacing.moving_s == 0.0)
    cruise_m_s = QUARREL_M_S if in_talk else STROLL_M_S
    speed = min(cruise_m_s, math.sqrt(2.0 * BRAKING_M_S2 * left_m), CLOSING_RATE * left_m)
    # At full pace from the start, the hips would leave the feet behind.
    speed *= ramp(LONGEST_MOVE_S - pacing.moving_s, *GATHERS_PACE_S)
    # It turns before it sets off, and any step to the side is a slow one, or it would topple.
    askew = abs(wrap(heading_to(ORIGIN, to_goal) - guide.heading))
    if faces_the_way:
        speed *= max(math.cos(min(askew + guide.ahead_of_feet, math.pi)), WHILE_TURNING)
    sideways = abs(math.sin(askew)) + guide.ahead_of_feet
    return unit(to_goal) * min(speed, SIDEWAYS_M_S / max(sideways, 1e-3))
