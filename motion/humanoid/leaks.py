"""What a body gives away of a feeling that its owner hides.

The face is the best liar and the hands the worst (Ekman and Friesen, "Nonverbal Leakage and Clues to
Deception"). So the face only flashes, while the hands, the breath and the eyes show it all the time.
"""

from motion.core.chance import around, noise, uniform
from motion.core.compiled import kernel
from motion.core.scalars import mix, ramp
from motion.humanoid.context import TickContext

FAINTEST = 0.15  # a weaker feeling is hidden without a trace
FLASH_S = (0.22, 0.36)
BETWEEN_FLASHES_S = (9.0, 3.2)  # for a faint feeling, and a full one
FLASH_SPREAD = 0.3
PANG, PANG_FLASH_S = 0.2, 0.15  # a rise of this much shows at once
CLENCH_HZ, CLENCH_NOISE, CLENCH_AT_REST = 0.35, 620, 0.6
CLENCH_BY_FORCE, CLENCH_BY_TENSION = 0.8, 0.45


@kernel
def time_leaks(ctx: TickContext, strain: float) -> None:
    """`strain` is the strength of the strongest hidden feeling."""
    leaks = ctx.leaks
    if strain - leaks.strain > PANG:
        leaks.wait_s = PANG_FLASH_S
    was_flashing = leaks.flash_s > 0.0
    leaks.strain = strain
    leaks.flash_s = max(leaks.flash_s - ctx.dt, 0.0)
    leaks.recovering = was_flashing and leaks.flash_s == 0.0
    if strain < FAINTEST:
        return
    leaks.wait_s -= ctx.dt
    if leaks.wait_s <= 0.0:
        leaks.flash_s = uniform(leaks.dice, FLASH_S[0], FLASH_S[1])
        usual_s = mix(BETWEEN_FLASHES_S[0], BETWEEN_FLASHES_S[1], strain)
        leaks.wait_s = around(leaks.dice, usual_s, FLASH_SPREAD)


@kernel
def clench(ctx: TickContext, side: int) -> float:
    """How far a hand closes. It tightens and eases slowly."""
    hidden = ctx.leaks.manner
    grip = CLENCH_BY_FORCE * max(hidden.force, 0.0) + CLENCH_BY_TENSION * max(hidden.tension, 0.0)
    if grip <= 0.0:
        return 0.0
    working = ramp(noise(ctx.key, CLENCH_NOISE + side, ctx.time * CLENCH_HZ), -0.4, 0.3)
    return min(grip * mix(CLENCH_AT_REST, 1.0, working), 1.0)
