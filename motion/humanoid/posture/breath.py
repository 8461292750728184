"""Breathing: quicker in than out, and never two breaths alike."""

import math

from motion.core.chance import Dice, around
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import clamp, mix
from motion.humanoid.context import TickContext
from motion.humanoid.talk.curves import Talk

RESTING_PER_MINUTE = 14.0
INHALE_SHARE = 0.4
RATE_BY_ENERGY = 0.35
RATE_BY_TENSION = 0.45
DEPTH_BY_FORCE = 0.9
DEPTH_BY_GUARD = 0.5
DEPTH_BY_WEIGHT = 0.4


class Breath(NumpyRecord):
    dice: Dice
    phase: float  # 0 to 1, from empty lungs to empty lungs
    pace: float  # of this breath, against the usual
    depth: float


@kernel
def breathe(breath: Breath, talk: Talk, ctx: TickContext) -> float:
    """How full the lungs are: -1 when empty, and about 1 at the top of a resting breath."""
    manner, qualities, hidden = ctx.manner, ctx.qualities, ctx.leaks.manner
    # The breath hides nothing.
    tension = max(qualities.tense, hidden.tension)
    urgency = (
        1.0 + RATE_BY_ENERGY * clamp(manner.energy + hidden.energy, -1.0, 1.0) + RATE_BY_TENSION * tension
    )
    breath.phase += ctx.dt * breath.pace * urgency * RESTING_PER_MINUTE / 60.0
    if breath.phase >= 1.0:
        breath.phase -= 1.0
        breath.pace, breath.depth = around(breath.dice, 1.0, 0.12), around(breath.dice, 1.0, 0.2)

    if breath.phase < INHALE_SHARE:
        filling = breath.phase / INHALE_SHARE
    else:
        filling = (1.0 - breath.phase) / (1.0 - INHALE_SHARE)
    effort = DEPTH_BY_FORCE * max(qualities.forceful, hidden.force)
    effort += DEPTH_BY_GUARD * max(qualities.guarded, hidden.guard)
    depth = breath.depth * (1.0 + effort + DEPTH_BY_WEIGHT * max(qualities.heavy, hidden.weight))
    resting = mix(-1.0, 2.0 * depth - 1.0, 0.5 - 0.5 * math.cos(math.pi * filling))
    return (resting * (1.0 - talk.on_breath) + talk.lungs) * ctx.gains.breath
