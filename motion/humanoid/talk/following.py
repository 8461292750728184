"""A listener's head keeps time with the speaker's accents, a moment late, in spells."""

from motion.core.chance import whim
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import ramp
from motion.core.springs import Spring, follow
from motion.humanoid.context import TickContext

LATE_HALF_LIFE_S, SETTLED_HALF_LIFE_S, GAIN = 0.09, 0.25, 1.7
SPELL_NOISE, SPELL_HZ, IN_A_SPELL = 480, 0.22, (-0.7, 0.3)


class Following(NumpyRecord):
    heard_deg: float  # the nod of whoever is watched
    late: Spring
    settled: Spring


@kernel
def nod_along(following: Following, ctx: TickContext) -> float:
    """Degrees. Someone cold, or in the grip of a feeling, gives the speaker nothing."""
    qualities = ctx.qualities
    heard_deg = following.heard_deg * (qualities.talking - qualities.speaking)
    if heard_deg != 0.0:
        heard_deg *= ramp(whim(ctx.key, SPELL_NOISE, ctx.time * SPELL_HZ), *IN_A_SPELL)
        heard_deg *= GAIN * ctx.gains.talk * (1.0 - max(qualities.stirred, qualities.cold))
    late = follow(following.late, heard_deg, LATE_HALF_LIFE_S, ctx.dt)
    return late - follow(following.settled, late, SETTLED_HALF_LIFE_S, ctx.dt)
