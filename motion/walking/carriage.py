"""What mood and style do to a walk."""

import math
from typing import Annotated

from motion.core.compiled import Channels, Record, kernel
from motion.core.springs import Spring, follow
from motion.core.tables import DATA, Formula, evaluate, look_up, read_table, write_formula
from motion.moment import Moment, Qualities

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


class CarriageTable(Record):
    doublings: Annotated[list[Formula], CARRIAGES]  # of Qualities


class Bearing(Record):
    style: Carriage
    doublings: Annotated[list[Spring], CARRIAGES]


@kernel
def find_carriage(carriage: Carriage, bearing: Bearing, table: CarriageTable, moment: Moment) -> None:
    for i in range(CARRIAGES):
        wanted = evaluate(table.doublings[i], moment.qualities.values)
        doublings = follow(bearing.doublings[i], wanted, CHANGE_HALF_LIFE_S, moment.dt)
        carriage.values[i] = bearing.style.values[i] * math.exp2(doublings)


def load_carriage(table: CarriageTable) -> None:
    file = read_table(DATA / "gait.toml", dict[str, dict[str, float]])
    for name, index in Carriage.index.items():
        write_formula(table.doublings[index], look_up(name, file, "line for"), Qualities.index, "quality")
