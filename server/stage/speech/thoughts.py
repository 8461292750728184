"""How a speaker acts out one phrase: how fully, with which hands, and where in the room."""

import math
import random
from typing import NamedTuple

from motion.api import HABITS, eyes, manner, resting, weigh
from motion.core.scalars import DEGREE, clamp, mix
from motion.rig.skeleton import sign_of
from server.stage.scheduler import ActorContext
from server.stage.state.line import Line, Stroke

# The chance that a phrase after the first is only said, however strongly it is felt. Before long the
# hands come up again, with at least this spirit.
RESTS, LONGEST_REST_S, MOST_PASSED, AFTER_A_REST = 0.08, 1.2, 2, 0.7
ACROSS_THE_BODY, HOLDS_IF_PLACED = 0.25, 0.25  # chances
SPIRIT_SPREAD, OTHER_HAND_LEADS = 0.45, 0.15
SWINGS_BY_SIZE = 1.3  # the power of the style's and the line's
ECHO_BY_STYLE, ECHO = 0.7, (0.7, 1.0)
ASIDE_DEG, SEATED_ASIDE = (28.0, 70.0), 0.55
STAYS_TURNED_S, TURNS_BACK_FOR_S = 0.4, 1.2  # after the phrase, and before the end of the line
EYES_GO_THERE, EYES_SHARE, EYES_DOWN_DEG = 0.6, 0.95, (-12.0, 18.0)
EYES_BACK_BEFORE_S, EYES_STAY_S = 0.3, (0.8, 2.0)  # the end of the phrase, to see that it has gone home
FEET_FOLLOW, FEET_FOLLOW_FROM_DEG, FEET_FOLLOW_FROM_SPIRIT = 0.6, 30.0, 1.25


class Thought(NamedTuple):
    """People keep to one hand, one form and one place for a phrase."""

    key: int
    spirit: float  # about 1. Some phrases are acted out in full, and some are only said.
    side: int  # of the leading hand
    echo: float  # how much of a one-handed stroke the other hand makes too
    aside_deg: float  # to the left of the listener: where what is spoken of is put
    swings: bool  # each stroke is of the whole arm, which then drops
    holds: bool  # the hands stay where its stroke has put them
    hammers: bool  # its beat is struck on every stressed syllable
    driven: float  # by anger or excitement
    room: float  # 0 with someone right in front, and 1 with nothing in reach
    qualities: dict[str, float]


def thought_of(ctx: ActorContext, line: Line, stroke: Stroke) -> Thought:
    dice, phrase = ctx.chance(line.number, "thought", stroke.habit), line.phrase_at(stroke.apex_s)
    key, spirit = dice.getrandbits(32), dice.lognormvariate(0, SPIRIT_SPREAD)
    qualities, room = manner.qualities(ctx.body), resting.room(ctx.body)
    spirit *= weigh(HABITS.spirit, qualities) * max(line.cue.size, 1.0)
    # A stroke may begin before its phrase does.
    qualities["swell"] = clamp(phrase.swell + math.log(spirit), -1.0, 1.0)
    side = ctx.lead_side ^ (dice.random() < OTHER_HAND_LEADS)
    style = ctx.world.library.style[ctx.state.style]
    by_style = ECHO_BY_STYLE * style.gesture_both_hands
    echo = dice.uniform(*ECHO) * (dice.random() < weigh(HABITS.echoing, qualities) + by_style)
    aside_deg = _place(ctx, line, side ^ (dice.random() < ACROSS_THE_BODY), qualities["seated"])
    aside_deg *= dice.random() < weigh(HABITS.placing, qualities) * room
    holds = dice.random() < weigh(HABITS.holding, qualities) + HOLDS_IF_PLACED * bool(aside_deg)
    hammers = dice.random() < weigh(HABITS.hammering, qualities) / style.gesture_size**2 and not holds
    breadth = (style.gesture_size * line.cue.size) ** SWINGS_BY_SIZE * room
    swings = dice.random() < weigh(HABITS.swinging, qualities) * breadth and not hammers
    holds &= not swings
    driven = max(qualities["excited"], qualities["forceful"])
    rests = dice.random() < RESTS * (1.0 - driven) and line.thought not in (0, key)
    if stroke.apex_s > phrase.start_s + LONGEST_REST_S or line.strokes_passed >= MOST_PASSED:
        spirit = max(spirit, AFTER_A_REST)
    elif rests:
        spirit = 0.0
    return Thought(key, spirit, side, echo, aside_deg, swings, holds, hammers, driven, room, qualities)


def _place(ctx: ActorContext, line: Line, side: int, seated: float) -> float:
    """A speech has one place on each side, and comes back to them."""
    degrees = ctx.chance(line.number, "place", side).uniform(*ASIDE_DEG)
    return sign_of(side) * degrees * mix(1.0, SEATED_ASIDE, seated)


def turn_to(ctx: ActorContext, line: Line, thought: Thought, apex_s: float, glances: bool) -> None:
    """As its first stroke begins, the eyes, the trunk and sometimes the feet go to a thought's place."""
    if thought.key == line.thought:
        return
    line.thought, line.beats, dice = thought.key, 0, random.Random(~thought.key)
    left_s = line.phrase_at(apex_s).end_s - ctx.now_s
    resting.stir_trunk(ctx.body)
    turned_s = min(left_s + STAYS_TURNED_S, line.turn_ends_s - TURNS_BACK_FOR_S - ctx.now_s)
    resting.turn_aside(ctx.body, thought.aside_deg * glances, turned_s)
    if thought.aside_deg and glances and dice.random() < EYES_GO_THERE:
        yaw, pitch = EYES_SHARE * thought.aside_deg * DEGREE, dice.uniform(*EYES_DOWN_DEG) * DEGREE
        eyes.look_aside(ctx.body, yaw, pitch, clamp(left_s - EYES_BACK_BEFORE_S, *EYES_STAY_S))
    moves = abs(thought.aside_deg) > FEET_FOLLOW_FROM_DEG or thought.spirit > FEET_FOLLOW_FROM_SPIRIT
    if moves and dice.random() < FEET_FOLLOW:
        resting.step_soon(ctx.body)
