"""Which of an actor's postural controllers are getting their way."""

from functools import cache
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.humanoid.posture.angles import Angles, Signals
from motion.humanoid.posture.controllers import Posture
from motion.humanoid.posture.table import load_controllers

LEAST_SHARE = 0.005


class _Table(NamedTuple):
    """A row for each controller."""

    rest: Floats
    measure: Floats  # of the angles
    follows: Floats  # of the signals


@cache
def _table() -> _Table:
    controllers = load_controllers()[0]
    count = controllers.count
    table = _Table(np.zeros(count), np.zeros((count, Angles.length)), np.zeros((count, Signals.length)))
    for row in range(count):
        each = controllers.each[row]
        table.rest[row] = each.rest
        for matrix, formula in ((table.measure, each.measure), (table.follows, each.follows)):
            matrix[row, formula.source[: formula.terms]] = formula.gain[: formula.terms]
    return table


def shares_won(posture: Posture, pulls: Floats) -> dict[str, float]:
    """The strongest first. A controller wins its weight times as much of its way from rest as it gets."""
    table = _table()
    rows = slice(len(table.rest))
    wanted = np.asarray(posture.wanted)["value"][rows] + table.follows @ posture.signals.values
    asked = wanted + pulls[rows] - table.rest
    got = table.measure @ posture.angles.values - table.rest
    won = np.asarray(posture.weight)["value"][rows].clip(0) * (got * np.sign(asked)).clip(0, abs(asked))
    shares = won / (won.sum() or 1.0)
    names = load_controllers()[1]
    return {names[row]: float(shares[row]) for row in np.argsort(-shares) if shares[row] >= LEAST_SHARE}
