"""How far a body has gone along the keys, which branch like a tree from standing.

Its pose depends on nothing but that, so a move can be turned back at any moment with no pop and no slide.
"""

from typing import Annotated

from common.arrays import Floats
from motion.core.chance import Dice, around, happens
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.formulas import evaluate
from motion.core.scalars import clamp
from motion.core.springs import Spring, follow
from motion.humanoid.context import TickContext
from motion.humanoid.supported.table import MAX_KEYS, NO_WAY, STANDING, SupportKey, SupportKeys

PACES, TURNS_BACK_HALF_LIFE_S = (0.55, 1.45), 0.09
KEEPS_PACE_LEG_M = 0.76  # longer legs cannot go at the quickest
HOLD_SPREAD, HOLD_BY_RESTLESSNESS, RESTS_FROM = 0.4, 0.6, 0.15
LOYALTY, AGAIN, SHORTEST_HOLD_S = 4.0, 0.3, 1.5
UNSUITED = 0.25  # a key whose appeal has fallen to this share of what it was is left at once
HANDS_SET_OUT, HANDS_LET_GO_EARLY = 0.04, 0.1  # shares of a move
QUICKEST_HANDS_S = 0.55


class Supported(NumpyRecord):
    dice: Dice
    way: int  # that is wanted, or NO_WAY
    side: int  # that leads in it
    active: bool  # some key has a share of the pose
    settled: bool
    steady: bool  # it stays in its key, since someone is making for it
    goal: int  # the key that it is making for, or STANDING
    appeal: float  # of that, when it was chosen
    held_s: float
    left_s: float
    pace: float
    at_ease: Spring  # 1 once it has settled
    hands: int  # the key whose places the hands are taking, or STANDING
    hands_s: float  # how long they have for it
    # Of the support, from the root and with the leading side on the left.
    top_m: float
    face: Vector  # the way out of it
    face_m: float  # how far the root is out from it
    # As the last pose had them.
    share: float
    moved: Vector  # of the shoulders from where they stand, in the frame of the root
    low: float
    level: float
    attending: Spring  # 1 while it looks at something, when the head undoes all that it can
    tipped: float  # radians that the chest is pitched forward
    turned: float  # and yawed to the left
    pelvis_y: float
    rise_m_s: float
    jolt: Spring  # how hard the pelvis is being pushed up
    progress: Annotated[Floats, MAX_KEYS]  # of the move into each key, from 0 to 1
    speeds: Annotated[list[Spring], MAX_KEYS]


@kernel
def is_engaged(supported: Supported) -> bool:
    return supported.active or supported.way != NO_WAY


@kernel
def move_along(
    supported: Supported, table: SupportKeys, ready: bool, at_once: bool, leg_m: float, ctx: TickContext
) -> None:
    """It leaves its feet only when they are `ready`."""
    _choose_goal(supported, table, ctx)
    goal, progress = supported.goal, supported.progress
    astray = 0.0
    for k in range(table.count):
        astray = max(astray, 0.0 if progress[k] == 0.0 or _leads_to(table, k, goal) else progress[k])
    pace = evaluate(table.up_pace if astray > 0.0 else table.down_pace, ctx.qualities.values)
    supported.pace = min(clamp(pace, *PACES), PACES[1] * KEEPS_PACE_LEG_M / leg_m)
    hurry = 1.0 if goal == STANDING else table.each[goal].hurries
    may_begin, supported.active, supported.hands = ready or supported.active, False, STANDING
    for k in range(table.count):
        key, onward = table.each[k], _leads_to(table, k, goal)
        if at_once:
            progress[k] = 1.0 if onward else 0.0
        elif onward and progress[k] < 1.0:
            due = (astray <= key.overlap or hurry > 1.0) and (
                key.parent == STANDING or progress[key.parent] >= 1.0 - key.overlap
            )
            _advance(supported, k, supported.pace / key.seconds if due and may_begin else 0.0, ctx.dt)
        elif progress[k] > 0.0 and not onward:
            speed = -hurry * supported.pace / key.back_s if _is_clear_below(supported, table, k) else 0.0
            _advance(supported, k, speed, ctx.dt)
        supported.active |= progress[k] > 0.0
        _send_hands(supported, k, key, onward, astray)
    supported.settled = not supported.active if goal == STANDING else astray == 0.0 and progress[goal] == 1.0


@kernel
def _leads_to(table: SupportKeys, key: int, goal: int) -> bool:
    while goal > key:
        goal = table.each[goal].parent
    return goal == key


@kernel
def _is_clear_below(supported: Supported, table: SupportKeys, key: int) -> bool:
    for k in range(key + 1, table.count):
        if table.each[k].parent == key and supported.progress[k] > table.each[k].overlap:
            return False
    return True


@kernel
def _advance(supported: Supported, key: int, speed: float, dt: float) -> None:
    """At either end of a move the pose is still whatever the speed, so there it can start at once."""
    spring = supported.speeds[key]
    if supported.progress[key] == 0.0 or supported.progress[key] == 1.0:
        spring.value, spring.velocity = speed, 0.0
    moved = dt * follow(spring, speed, TURNS_BACK_HALF_LIFE_S, dt)
    supported.progress[key] = clamp(supported.progress[key] + moved, 0.0, 1.0)


@kernel
def _send_hands(supported: Supported, k: int, key: SupportKey, onward: bool, astray: float) -> None:
    """To the last key that the body is going into, or has yet to start leaving."""
    if supported.progress[k] > (HANDS_SET_OUT if onward else key.hands_by + HANDS_LET_GO_EARLY):
        supported.hands = k
    if 0.0 < supported.progress[k] < 1.0 and (onward or supported.progress[k] == astray):
        seconds = key.hands_by * (key.seconds if onward else key.back_s) / supported.pace
        supported.hands_s = max(seconds, QUICKEST_HANDS_S)


@kernel
def _choose_goal(supported: Supported, table: SupportKeys, ctx: TickContext) -> None:
    if supported.way == NO_WAY:
        supported.goal = STANDING
        return
    current = supported.goal
    fresh = current == STANDING or table.each[current].way != supported.way
    if not fresh:
        restless = (1.0 + HOLD_BY_RESTLESSNESS * ctx.manner.restlessness) * ctx.gains.resting
        supported.held_s = supported.held_s + ctx.dt if supported.settled else 0.0
        supported.left_s -= ctx.dt * restless * supported.settled
        unsuited = _chance(table.each[current], ctx) < UNSUITED * supported.appeal
        due = supported.left_s <= 0.0 or (unsuited and ctx.gains.resting > RESTS_FROM)
        if supported.steady or not (due and supported.held_s > SHORTEST_HOLD_S):
            return
    total = 0.0
    for k in range(table.count):
        if table.each[k].way == supported.way and (fresh or _stays_down(table, k, current)):
            chance = _chance(table.each[k], ctx) + 1e-9
            chance *= 1.0 if k != current else LOYALTY if supported.left_s > 0.0 else AGAIN
            total += chance
            if happens(supported.dice, chance / total):
                supported.goal = k
    supported.appeal, supported.held_s = _chance(table.each[supported.goal], ctx), 0.0
    supported.left_s = around(supported.dice, table.each[supported.goal].hold_s, HOLD_SPREAD)


@kernel
def _chance(key: SupportKey, ctx: TickContext) -> float:
    return max(evaluate(key.appeal, ctx.qualities.values), 0.0) ** 2


@kernel
def _stays_down(table: SupportKeys, one: int, other: int) -> bool:
    """Whether one key can be reached from the other without leaving their way."""
    way = table.each[one].way
    while one != other:
        one, other = min(one, other), table.each[max(one, other)].parent
    return one != STANDING and table.each[one].way == way
