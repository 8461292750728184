"""How a mood changes the way that a clip moves, beyond the posture that the controllers add."""

from typing import Annotated

from motion.core.compiled import Channels, NumpyRecord, kernel
from motion.core.formulas import Formula, evaluate, load_formulas
from motion.core.springs import Spring, follow
from motion.humanoid.context import Qualities, TickContext

CHANGE_HALF_LIFE_S = 0.3


class Colour(Channels):
    """Each is explained in clips.toml."""

    tempo: float
    vigour: float
    droop: float
    sway: float
    weight_on_one_leg: float
    step_forward: float
    step_out: float
    gait_tempo: float
    stride: float
    bounce: float
    arm_swing: float
    lift: float


COLOURS = Colour.length
ColourTable = Annotated[list[Formula], COLOURS]  # of Qualities


class Colouring(NumpyRecord):
    now: Colour
    springs: Annotated[list[Spring], COLOURS]


@kernel
def find_colour(colouring: Colouring, table: ColourTable, ctx: TickContext, at_once: bool) -> None:
    for i in range(COLOURS):
        wanted, spring = evaluate(table[i], ctx.qualities.values), colouring.springs[i]
        if at_once:
            spring.value, spring.velocity = wanted, 0.0
        colouring.now.values[i] = follow(spring, wanted, CHANGE_HALF_LIFE_S, ctx.dt)


def load_colours(table: ColourTable) -> None:
    load_formulas(table, "clips.toml", Colour.index, Qualities.index, "quality")
