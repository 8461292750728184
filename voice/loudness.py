"""How loud a sound is, a hundred times a second."""

import numpy as np
from numpy.typing import NDArray

from voice.speech import LIP_RATE, Samples

Curve = NDArray[np.float64]
QUIETEST_DB = -100.0


def rows_in(seconds: float) -> int:
    return max(1, round(seconds * LIP_RATE))


def loudness_db(samples: Samples, sample_rate: int) -> Curve:
    """The level of each 10 ms, against full scale."""
    rows = rows_in(len(samples) / sample_rate)
    if not len(samples):
        return np.full(rows, QUIETEST_DB)
    starts = np.arange(rows) * sample_rate // LIP_RATE
    counts = np.diff(starts, append=len(samples))
    offset = np.add.reduceat(samples, starts).sum() / len(samples)
    power = np.add.reduceat(np.square(samples - offset), starts) / counts
    level: Curve = 10 * np.log10(power + 10 ** (QUIETEST_DB / 10))
    return level
