"""A foot with nothing to bear taps, jigs or swings, in spells."""

import math
from typing import Annotated

from motion.core.chance import noise
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import DEGREE, ramp
from motion.core.springs import Spring, follow
from motion.humanoid.context import TickContext
from motion.humanoid.limbs.foot import Feet
from motion.humanoid.resting.footwork import Footwork
from motion.rig.skeleton import sign_of

# The toes of someone standing, the heel of someone seated, and a foot that hangs from a crossed leg.
TOES, HEEL, HANGING = range(3)
PITCH = (-21.0 * DEGREE, 9.0 * DEGREE, -22.0 * DEGREE)
HZ = (2.3, 3.6, 0.8)
# A spell is on while its noise and the urge add up to more than these.
SPELL_FROM = (1.3, 0.55, -0.25)
SPELL_NOISE, SPELL_HZ, SPELL_ONSET, UNEVENNESS = 210, 0.16, 0.3, 1.5
URGE_BY_IMPATIENCE, URGE_BY_RESTLESSNESS, URGE_BY_FEELING = 2.0, 0.4, -1.5
UNLOADED, FLAT = 0.5, 3.0 * DEGREE
BEGINS_HALF_LIFE_S, ENDS_HALF_LIFE_S = 0.12, 0.06


class Tapping(NumpyRecord):
    sizes: Annotated[list[Spring], 6]  # of each way, for the left foot and then the right


@kernel
def tap_feet(
    tapping: Tapping, footwork: Footwork, feet: Feet, weight_on_left: float, free: bool, ctx: TickContext
) -> None:
    qualities = ctx.qualities
    urge = URGE_BY_IMPATIENCE * qualities.impatient + URGE_BY_RESTLESSNESS * ctx.manner.restlessness
    urge += URGE_BY_FEELING * max(qualities.stirred, qualities.speaking)
    gain = min(ctx.gains.sway, ctx.gains.resting, 1.0) * (free and footwork.at_rest)
    for side in range(2):
        foot, way = feet[side], _way_to_tap(footwork, side, weight_on_left, qualities.seated > 0.5)
        foot.tap = 0.0
        for each in range(3):
            spring, wanted = tapping.sizes[3 * side + each], 0.0
            if each == way and gain > 0.0:
                spell = noise(ctx.key, SPELL_NOISE, ctx.time * SPELL_HZ) + urge - SPELL_FROM[each]
                wanted = gain * ramp(spell, 0.0, SPELL_ONSET)
            if wanted > 0.0 or spring.value != 0.0:
                size = follow(spring, wanted, BEGINS_HALF_LIFE_S if wanted else ENDS_HALF_LIFE_S, ctx.dt)
                beats = ctx.time * HZ[each]
                phase = math.tau * beats + UNEVENNESS * noise(ctx.key, SPELL_NOISE + 1, beats / 4)
                foot.tap += size * PITCH[each] * (0.5 - 0.5 * math.cos(phase))


@kernel
def _way_to_tap(footwork: Footwork, side: int, weight_on_left: float, seated: bool) -> int:
    """Or -1. Only one foot has a way at a time."""
    own, other = footwork.wanted[side], footwork.wanted[1 - side]
    if not seated:
        return TOES if -sign_of(side) * weight_on_left > UNLOADED and abs(own.heel) < FLAT else -1
    if own.up > 0.0 or other.up > 0.0:
        return HANGING if own.up > 0.0 else -1
    drawn_in = own.forward < other.forward or (own.forward == other.forward and side == 0)
    return HEEL if drawn_in and own.heel > -FLAT else -1
