"""How large and how slow one performance of a gesture is, and when it lands, holds and ends."""

import math
import random
from typing import NamedTuple

from motion.core.scalars import DEGREE, clamp
from motion.humanoid.context import Manner
from motion.humanoid.gestures.definition import GestureDefinition
from motion.humanoid.gestures.drawing import draw_stroke, sink_towards
from motion.humanoid.gestures.hammering import hammer
from motion.humanoid.gestures.involvement import involve_body
from motion.humanoid.gestures.keys import GestureParams, land_at, lay_out
from motion.humanoid.gestures.space import GestureSpace, is_in_the_air
from motion.humanoid.gestures.timing import Key
from motion.world.props import HeldProp

FOR_EVER_S = 1e9
SIZE_BY_ENERGY, SIZE_BY_OPENNESS, SLOWNESS_BY_ENERGY = 0.2, 0.2, -0.25
MOST_SIZE, MOST_SIZE_IN_TALK, LEAST_SLOWNESS = 1.6, 1.05, 0.7
SIZE_SPREAD, TIME_SPREAD, HOLD_SPREAD = 0.08, 0.06, 0.2  # standard deviations between performances
RUNS_ON = 0.45  # the share of its last movement that a drawn stroke with no hold leaves to the retraction
FALLING_BELOW = -0.72  # arm lengths from the shoulder
MOST_AIM, HANDS_GO_ASIDE = 32.0 * DEGREE, 0.6  # the trunk makes the rest of the turn


class SpeechTiming(NamedTuple):
    """For a gesture that belongs to a line. Times are from now."""

    apex_s: float
    again_s: list[float]  # when it is struck again
    poised_s: float  # the hands wait in the air for the next stroke until then
    poise: GestureDefinition  # whose first key is where they wait
    line_size: float  # in a big line, a gesture may pass the usual bounds of talk
    space: GestureSpace


class GestureRequest(NamedTuple):
    gesture: GestureDefinition
    lead_side: int
    sides: list[int]  # the hands that may take part
    size: float = 1.0
    slowness: float = 1.0
    hold: bool = False  # until it is stopped
    timing: SpeechTiming | None = None
    prop: HeldProp | None = None  # that it is made with, or mimes


class GesturePlan(NamedTuple):
    pull_keys: list[Key]
    hand_keys: list[Key]
    hands_end_s: float
    seconds: float


def plan_gesture(
    request: GestureRequest, manner: Manner, focus_yaw: float, dice: random.Random
) -> GesturePlan:
    """`focus_yaw` is how far to the left of the chest the actor's attention is."""
    gesture, timing = request.gesture, request.timing
    size = request.size * (1.0 + SIZE_BY_ENERGY * manner.energy + SIZE_BY_OPENNESS * manner.openness)
    most = MOST_SIZE_IN_TALK * max(timing.line_size, 1.0) if timing else MOST_SIZE
    size = min(size * dice.lognormvariate(0, SIZE_SPREAD), most, MOST_SIZE)
    slowness = request.slowness * (1.0 + SLOWNESS_BY_ENERGY * manner.energy)
    slowness *= dice.lognormvariate(0, TIME_SPREAD)
    # A larger movement takes longer, or it would be flung.
    slowness = max(slowness, LEAST_SLOWNESS) * math.sqrt(max(size, 1.0))
    aim = gesture.aimed * clamp(focus_yaw, -MOST_AIM, MOST_AIM)
    roams = gesture.roams if timing else 0.0
    if timing and timing.space.aside:
        aim = HANDS_GO_ASIDE * timing.space.aside * roams
    params = GestureParams(request.lead_side, size, slowness, float(roams > 0), aim)

    keys = list(lay_out(gesture, params, dice))
    hold_s = FOR_EVER_S if request.hold else gesture.hold_s * dice.lognormvariate(0, HOLD_SPREAD)
    if timing and roams:
        keys = draw_stroke(keys, len(gesture.preparation), roams, timing.space, dice)
        keys = involve_body(keys, len(gesture.preparation), request.lead_side, roams, timing.space)
    if timing:
        keys = land_at(keys, len(gesture.preparation), timing.apex_s)
        keys = hammer(keys, len(gesture.preparation), timing.again_s)
    held_until_s = keys[-1].end_s + hold_s
    retraction = Key(held_until_s, held_until_s + gesture.retraction_s * slowness, False, {}, {})
    if timing and timing.poised_s > held_until_s and _is_worth_holding(keys[-1]):
        poise = next(lay_out(timing.poise, params._replace(size=1.0), dice))
        poise = sink_towards(poise, keys[-1], timing.space)
        poise = poise._replace(start_s=held_until_s, end_s=held_until_s + poise.end_s)
        # The trunk and the eyes let go more slowly while the hands are held.
        seconds = max(timing.poised_s, retraction.end_s)
        return GesturePlan([*keys, retraction._replace(end_s=seconds)], [*keys, poise], seconds, seconds)
    if roams and not hold_s:
        held_until_s -= RUNS_ON * (keys[-1].end_s - keys[-1].start_s) * (not keys[-1].stressed)
    seconds = keys[-1].end_s if request.hold else retraction.end_s
    return GesturePlan([*keys, retraction], keys, held_until_s, seconds)


def _is_worth_holding(key: Key) -> bool:
    """An arm that is already falling goes on down."""
    return any(not is_in_the_air(hand) or hand.at[1] > FALLING_BELOW for hand in key.hands.values())
