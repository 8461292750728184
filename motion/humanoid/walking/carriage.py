"""What mood and style do to a walk."""

import math
from typing import Annotated

from motion.core.compiled import Channels, NumpyRecord, kernel
from motion.core.formulas import Formula, evaluate, load_formulas
from motion.core.springs import Spring, follow
from motion.humanoid.context import Qualities, TickContext

CHANGE_HALF_LIFE_S = 0.3


class Carriage(Channels):
    """Multiples of the ordinary."""

    speed: float
    stride: float
    bounce: float
    arm_swing: float
    sway: float
    twist: float
    width: float
    lift: float


CARRIAGES = Carriage.length


class CarriageTable(NumpyRecord):
    doublings: Annotated[list[Formula], CARRIAGES]  # of Qualities


class Bearing(NumpyRecord):
    style: Carriage
    doublings: Annotated[list[Spring], CARRIAGES]


@kernel
def find_carriage(carriage: Carriage, bearing: Bearing, table: CarriageTable, ctx: TickContext) -> None:
    for i in range(CARRIAGES):
        wanted = evaluate(table.doublings[i], ctx.qualities.values)
        doublings = follow(bearing.doublings[i], wanted, CHANGE_HALF_LIFE_S, ctx.dt)
        carriage.values[i] = bearing.style.values[i] * math.exp2(doublings)


def load_carriage(table: CarriageTable) -> None:
    load_formulas(table.doublings, "gait.toml", Carriage.index, Qualities.index, "quality")
