"""How far contacts may move a limb from its clip. At a `mood` of 0 only a leg is moved, and not by much."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import Quat, blend, rotate
from motion.core.scalars import DEGREE, ramp
from motion.core.vectors import length, unit
from motion.humanoid.limbs.ik import Limb

EXACT_WITHIN = 2.0 * DEGREE
FREE_FROM_MOOD = 0.2
FREEDOM_HALF_LIFE_S = 0.1


@kernel
def freedom_of(mood: float) -> float:
    return ramp(mood, 0.0, FREE_FROM_MOOD)


@kernel
def allowed_turn(freedom: float) -> float:
    return EXACT_WITHIN + math.pi * freedom * freedom


@kernel
def within(limb: Limb, posed: tuple[Quat, Quat], solved: tuple[Quat, Quat], most: float) -> tuple[Quat, Quat]:
    """An upper bone and hinge, as near to `solved` as turns neither bone by over `most` from `posed`."""
    if most >= math.pi:
        return solved
    upper, lower = unit(limb.upper), unit(limb.lower)
    turned = max(
        length(rotate(solved[0], upper) - rotate(posed[0], upper)),
        length(rotate(solved[0] * solved[1], lower) - rotate(posed[0] * posed[1], lower)),
    )
    share = min(most / max(turned, 1e-9), 1.0)
    return blend(posed[0], solved[0], share), blend(posed[1], solved[1], share)
