"""How far contacts may move a limb from its clip. At a `mood` of 0, that is too little to see."""

import math

from motion.core.compiled import kernel
from motion.core.scalars import DEGREE, ramp

EXACT_WITHIN = 2.0 * DEGREE
FREE_FROM_MOOD = 0.2
FREEDOM_HALF_LIFE_S = 0.1


@kernel
def freedom_of(mood: float) -> float:
    return ramp(mood, 0.0, FREE_FROM_MOOD)


@kernel
def allowed_turn(freedom: float) -> float:
    return EXACT_WITHIN + math.pi * freedom * freedom
