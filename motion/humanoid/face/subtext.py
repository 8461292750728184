"""A face that shows one feeling over another."""

from common.arrays import Floats
from motion.core.compiled import kernel
from motion.humanoid.context import TickContext
from motion.humanoid.face.expression import FAINTEST, Face, sound_chord
from motion.humanoid.face.muscles import Muscles

MASK_SLIPS, FLASH_STRENGTH = 0.85, 0.85
COVERING_S = 0.5  # the mask is back on more quickly than a face would move by itself
FULL_FRONT = 0.6


@kernel
def play_subtext(face: Face, muscles: Muscles, hidden: Floats, feigned: float, ctx: TickContext) -> None:
    """The honest muscles stay out of the front and keep a trace of the truth. In a flash, all tell it."""
    flashing = ctx.leaks.flash_s > 0.0
    face.haste = 1.0 if flashing else max(face.haste - ctx.dt / COVERING_S, 0.0)
    if feigned == 0.0 and ctx.leaks.strain == 0.0:
        return
    for m in range(muscles.count):
        kept = 1.0 - muscles.each[m].honesty * min(feigned / FULL_FRONT, 1.0)
        for role in range(2):
            face.wanted[role, m] *= kept * (1.0 - MASK_SLIPS if flashing else 1.0)
    for i in range(len(hidden)):
        if hidden[i] > FAINTEST and flashing:
            sound_chord(face, muscles.emotions[i], FLASH_STRENGTH * hidden[i] * (1.4 - 0.4 * hidden[i]))
        elif hidden[i] > FAINTEST:
            for m in range(muscles.count):
                for role in range(2):
                    trace = hidden[i] * muscles.emotions[i].pull[role, m] * muscles.each[m].honesty
                    face.wanted[role, m] = max(face.wanted[role, m], trace)
