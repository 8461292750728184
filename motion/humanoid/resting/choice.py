"""Which resting posture an actor is in, and when it leaves it for another."""

from typing import Annotated

from common.arrays import Floats
from motion.core.chance import Dice, around, happens, uniform
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import ease, mix
from motion.core.springs import Glide, Spring
from motion.humanoid.context import (
    CONDITION_COUNT,
    FIRST_ACTIVITY,
    FIRST_CONDITION,
    MANNERS,
    STIRRED,
    Manner,
    TickContext,
)
from motion.humanoid.posture.controllers import MAX_CONTROLLERS
from motion.humanoid.resting.fidgets import Fidget, begin_fidget, is_due, is_fidgeting, share_of_trunk
from motion.humanoid.resting.table import (
    MAX_POSTURES,
    PLAIN_AT_TABLE,
    PLAIN_FOOTING,
    PLAIN_SEATED,
    PLAIN_STANDING,
    RestingPosture,
    RestingPostures,
)
from motion.rig.skeleton import HEAD, HIPS

NO_POSTURE = -1
HOLD_SPREAD, HOLD_BY_RESTLESSNESS, HOLD_BY_SPEAKING = 0.45, 0.6, 0.6
NEW_MOOD = 0.9  # the change in the manner, summed, that makes an actor think again
WAITING_PATIENCE, TALKING_PATIENCE = 0.55, 0.85  # the time of someone calm runs this much slower
SHORTEST_HOLD_S, CHANGE_S = 1.2, 1.1
# Multiples of the chance: of the present posture before its time is up and after, and of a companion's.
LOYALTY, AGAIN, EXAMPLE = 4.0, 0.1, 40.0
OWN_SIDE_LEADS, FEET_STAY = 0.65, 0.6
FIDGET_ENDS_POSTURE, FIDGET_SITS_UP = 0.35, 0.3
RESTS_FROM = 0.15  # of the gains


class Rest(NumpyRecord):
    dice: Dice
    posture: int
    side: int  # that leads in it
    last_posture: int
    last_side: int
    held_s: float
    left_s: float
    fidget: Fidget
    footing: int
    # How things were when it was chosen.
    manner: Manner
    circumstances: float
    plain: bool
    unsettled: bool  # something has happened that may make another suit better
    example: int  # a companion's posture, or NO_POSTURE
    arms_moved: bool  # on this tick, to a posture, a fidget or an answer
    walking: bool
    in_touch: bool  # with another actor, and so keeps still
    arms_aside: bool  # for that touch
    uncrossing: bool  # the trunk and hands stay in the last posture until the legs are out of their way
    square: bool  # its feet are in their natural places, or on the way
    unseen: bool  # on this tick
    footed: bool  # it has a footing that suits standing or sitting, whichever it is doing
    step_in_s: float  # until it takes a new footing, or 0
    sudden_s: float  # for this long nobody is watching, and it may be in its posture at once
    unoccupied_s: float
    room_legs: float  # as it last found it
    look_round_s: float
    presence: Spring  # 0 while the body is busy with something else
    blows: float  # hard words that it has yet to get over
    under_fire: Spring
    stepping_off: Glide
    peering: Spring
    support: Spring  # how far the hips go over the feet, wherever they are set
    over_feet: Annotated[list[Spring], 2]  # where that puts them, to the left and forward
    likings: Annotated[Floats, MAX_POSTURES]  # the actor's style


@kernel
def reconsider(rest: Rest, table: RestingPostures, seated: bool, hands_free: bool, ctx: TickContext) -> bool:
    """Returns whether it has taken a new posture."""
    qualities, current = ctx.qualities, table.each[rest.posture]
    rest.held_s += ctx.dt
    impatience = 1.0 + HOLD_BY_RESTLESSNESS * ctx.manner.restlessness + HOLD_BY_SPEAKING * qualities.speaking
    patience = mix(mix(WAITING_PATIENCE, TALKING_PATIENCE, qualities.talking), 1.0, qualities.stirred)
    rest.left_s -= ctx.dt * impatience * patience * ctx.gains.resting
    change = abs(_circumstances(ctx) - rest.circumstances)
    for i in range(MANNERS):
        change += abs(ctx.manner.values[i] - rest.manner.values[i])
    stirred = (rest.unsettled or change > NEW_MOOD) and rest.held_s > SHORTEST_HOLD_S
    forbidden = current.seated != seated or is_plain(ctx) != rest.plain
    forbidden |= current.at_table != (qualities.at_table > 0.0)
    is_due = stirred or (rest.left_s <= 0.0 and not is_fidgeting(rest.fidget))
    if not (forbidden or (is_due and not rest.in_touch)):
        return False

    rest.plain = is_plain(ctx)
    chosen = _draw(rest, table, seated, hands_free, False, ctx)
    # What it takes for want of a free hand is only a stopgap.
    rest.unsettled = not (hands_free or rest.plain) and _appeal(table.each[chosen], ctx) <= 0.0
    rest.circumstances, rest.example = _circumstances(ctx), NO_POSTURE
    for i in range(MANNERS):
        rest.manner.values[i] = ctx.manner.values[i]
    if chosen == rest.posture and (rest.left_s > 0.0 or not hands_free):
        return False
    rest.last_posture, rest.last_side, rest.held_s = rest.posture, rest.side, 0.0
    rest.posture, rest.side = chosen, int((ctx.lead > 0.0) != happens(rest.dice, OWN_SIDE_LEADS))
    if qualities.talking > 0.0:
        _free_the_better_hand(rest, table.each[chosen], int(ctx.lead < 0.0))
    rest.left_s = around(rest.dice, table.each[chosen].hold_s, HOLD_SPREAD)
    rest.fidget.seconds, rest.arms_moved = min(rest.fidget.seconds, rest.fidget.time_s), True
    return True


@kernel
def _free_the_better_hand(rest: Rest, posture: RestingPosture, better: int) -> None:
    """To talk with. It is not put away, and does not lie under the other."""
    if posture.stowed[0] != posture.stowed[1]:
        rest.side = better ^ int(posture.stowed[0] != 0)
    elif posture.paired:
        rest.side = better ^ posture.outer


@kernel
def fidget_now_and_then(rest: Rest, table: RestingPostures, at_leisure: bool, ctx: TickContext) -> None:
    current, fidget = table.each[rest.posture], rest.fidget
    was_fidgeting = is_fidgeting(fidget)
    if is_due(fidget, at_leisure and not is_plain(ctx), ctx) and rest.held_s > CHANGE_S:
        # Of two hands that lie together, the one on top is free to go.
        side = rest.side ^ current.outer if current.paired else int(happens(rest.dice, 0.5))
        begin_fidget(fidget, table, _draw(rest, table, current.seated, True, True, ctx), side, rest.dice)
        rest.arms_moved |= is_fidgeting(fidget)
    elif was_fidgeting and not is_fidgeting(fidget) and happens(rest.dice, FIDGET_ENDS_POSTURE):
        rest.left_s = 0.0


@kernel
def is_plain(ctx: TickContext) -> bool:
    return min(ctx.gains.hands, ctx.gains.resting) < RESTS_FROM


@kernel
def _circumstances(ctx: TickContext) -> float:
    """A sum that changes by more than NEW_MOOD with whatever else bears on the choice."""
    qualities = ctx.qualities
    total = qualities.talking + 2.0 * qualities.speaking + 1.3 * qualities.swell * qualities.stirred
    total += 2.2 * qualities.under_fire
    for i in range(CONDITION_COUNT):
        total += (3.0 + 0.4 * i) * qualities.values[FIRST_CONDITION + i]
    return total


@kernel
def _draw(
    rest: Rest, table: RestingPostures, seated: bool, hands_free: bool, fidget: bool, ctx: TickContext
) -> int:
    loyalty = LOYALTY if rest.left_s > 0.0 else AGAIN
    at_table = ctx.qualities.at_table > 0.0
    chosen, total = PLAIN_AT_TABLE if at_table else PLAIN_SEATED if seated else PLAIN_STANDING, 0.0
    if is_plain(ctx):
        return chosen
    for i in range(table.count):
        posture = table.each[i]
        of_hands_alone = fidget and posture.uses[0] != 0 and posture.hands[0].bone != HIPS
        suits = posture.seated == seated or (seated and of_hands_alone)
        if at_table or posture.at_table:
            suits &= at_table and (posture.at_table or (fidget and posture.hands[0].bone == HEAD))
        if (
            suits
            and posture.fidget == fidget
            and (hands_free or not (posture.stowed[0] or posture.stowed[1]))
        ):
            chance = max(_appeal(posture, ctx), 0.0) ** 2 * rest.likings[i]
            chance *= loyalty if i == rest.posture else EXAMPLE if i == rest.example else 1.0
            total += chance
            if chance > 0.0 and happens(rest.dice, chance / total):
                chosen = i
    return chosen


@kernel
def _appeal(posture: RestingPosture, ctx: TickContext) -> float:
    formula, appeal = posture.appeal, 0.0
    for term in range(formula.terms):
        source = formula.source[term]
        by_feeling = source < FIRST_ACTIVITY or source == STIRRED
        appeal += (
            formula.gain[term] * ctx.qualities.values[source] * (ctx.gains.posture if by_feeling else 1.0)
        )
    return appeal


@kernel
def keeps_footing(rest: Rest, table: RestingPostures) -> bool:
    """Whether the feet stay as they are for a new posture."""
    posture = table.each[rest.posture]
    for i in range(posture.footing_count):
        if posture.footings[i] == rest.footing:
            return happens(rest.dice, FEET_STAY)
    return False


@kernel
def draw_footing(rest: Rest, table: RestingPostures, may_be_fixed: bool) -> int:
    posture = table.each[rest.posture]
    footing = int(posture.footings[int(uniform(rest.dice, 0.0, posture.footing_count))])
    fits = has_room(rest, table, footing) and (may_be_fixed or not table.footings[footing].fixed)
    return footing if fits else PLAIN_FOOTING


@kernel
def has_room(rest: Rest, table: RestingPostures, footing: int) -> bool:
    return footing == PLAIN_FOOTING or table.footings[footing].reach <= rest.room_legs


@kernel
def hold_trunk(rest: Rest, table: RestingPostures, gain: float, held: Floats) -> None:
    """Write what the posture asks of each controller."""
    last, now = table.each[rest.last_posture].pulls[rest.last_side], table.each[rest.posture].pulls[rest.side]
    fidget = table.each[rest.fidget.posture].pulls[rest.fidget.side]
    share, fidgeting = ease(rest.held_s / CHANGE_S), share_of_trunk(rest.fidget)
    for i in range(MAX_CONTROLLERS):
        held[i] = gain * (
            mix(last[i], now[i], share) * (1.0 - FIDGET_SITS_UP * fidgeting) + fidget[i] * fidgeting
        )
