"""Blinks: about 17 a minute at rest, closing twice as fast as they open, and drawn on by large looks."""

import math

from motion.core.chance import Dice, around, happens, uniform
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import DEGREE, ramp
from motion.humanoid.context import TickContext

MEDIAN_INTERVAL_S = 3.3
INTERVAL_SPREAD = 0.8
CLOSING_S, SHUT_S, OPENING_S = 0.08, 0.02, 0.17
PARTIAL_SHARE = 0.3
RATE_BY_RESTLESSNESS = 0.6
RATE_BY_STARING = -0.5
SLOWNESS_BY_ENERGY = -0.35
# The chance that a gaze shift brings a blink grows between these sizes.
EVOKED_FROM, EVOKED_BY, EVOKED_MOST = 10.0 * DEGREE, 55.0 * DEGREE, 0.55


class Blink(NumpyRecord):
    dice: Dice
    wait_s: float
    age_s: float
    depth: float
    slowness: float


@kernel
def close_lids(blink: Blink, gaze_shift: float, ctx: TickContext) -> float:
    """How far the lids are closed by blinking, from 0 to 1. The layer's gain sets how often."""
    qualities, gain = ctx.qualities, ctx.gains.blink
    staring = max(qualities.forceful, qualities.guarded)
    rate = 1.0 + RATE_BY_RESTLESSNESS * qualities.restless + RATE_BY_STARING * staring
    blink.wait_s -= ctx.dt * rate * gain
    blink.age_s += ctx.dt

    if blink.age_s > (CLOSING_S + SHUT_S + OPENING_S) * blink.slowness:
        chance = EVOKED_MOST * ramp(gaze_shift, EVOKED_FROM, EVOKED_BY) * gain
        if blink.wait_s <= 0.0 or (chance > 0.0 and happens(blink.dice, chance)):
            blink.wait_s = around(blink.dice, MEDIAN_INTERVAL_S, INTERVAL_SPREAD)
            blink.age_s = ctx.dt
            blink.depth = uniform(blink.dice, 0.65, 0.9) if happens(blink.dice, PARTIAL_SHARE) else 1.0
            blink.slowness = around(blink.dice, 1.0 + SLOWNESS_BY_ENERGY * ctx.manner.energy, 0.12)

    age_s = blink.age_s / blink.slowness
    opened = ramp(age_s, CLOSING_S + SHUT_S, CLOSING_S + SHUT_S + OPENING_S)
    # Lids fly open and then creep the last of the way.
    return blink.depth * ramp(age_s, 0.0, CLOSING_S) * math.pow(1.0 - opened, 1.3)
