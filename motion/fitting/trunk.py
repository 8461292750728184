"""Fit how a trunk follows the hands, and how it moves by itself."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks, peak_widths

from common.arrays import Floats
from motion.fitting.figures import (
    COMPONENTS,
    LATE_HALF_LIFE_S,
    SIDEWAYS,
    SYMMETRIC,
    TRUNK,
    FittedWander,
)
from motion.fitting.measures import RATE, Measured, changes, followed, standing_s, while_standing

RIDGE = 0.02  # of the hands' mean square, so that two nearly equal terms are not played against each other
MOVE_STANDS_OUT = 0.7  # in mean speeds
MOVES_OUTLAST_S = 0.15  # anything quicker is the noise of the capture
IS_SIDEWAYS = np.isin(TRUNK, SIDEWAYS)
MIRROR = np.where(IS_SIDEWAYS, -1.0, 1.0)
BELOW_THE_NECK = [index for index, name in enumerate(TRUNK) if not name.startswith("head")]


def fit_couplings(recordings: Sequence[Measured]) -> dict[str, list[float]]:
    trunk = while_standing(recordings, [changes(it.trunk) for it in recordings])
    couplings: dict[str, list[float]] = {}
    for sideways, names in ((False, SYMMETRIC), (True, SIDEWAYS)):
        hands = while_standing(recordings, [_hands(it, sideways) for it in recordings])
        squares = hands.T @ hands
        squares += RIDGE * np.eye(len(squares)) * squares.diagonal().mean()
        gains = np.linalg.solve(squares, hands.T @ trunk[:, sideways == IS_SIDEWAYS])
        couplings |= dict(zip(names, gains.T.tolist(), strict=True))
    return couplings


def fit_wander(recordings: Sequence[Measured], couplings: dict[str, list[float]]) -> FittedWander:
    gains = np.array([couplings[name] for name in TRUNK]).T
    left_over = [
        changes(it.trunk) - np.where(IS_SIDEWAYS, _hands(it, True) @ gains, _hands(it, False) @ gains)
        for it in recordings
    ]
    rows = while_standing(recordings, left_over)
    rows = np.concatenate([rows, rows * MIRROR])
    # Each controller counts alike, or the head's wide turns would take every component.
    sizes = rows.std(axis=0) + 1e-6
    variances, ways = np.linalg.eigh(np.cov((rows / sizes).T))
    components = (ways * np.sqrt(variances.clip(0))).T[::-1][:COMPONENTS] * sizes

    moves_s = []
    for recording, values in zip(recordings, left_over, strict=True):
        velocity = gaussian_filter1d(values / sizes, MOVES_OUTLAST_S * RATE, axis=0, order=1)
        speed = np.linalg.norm(velocity[:, BELOW_THE_NECK], axis=1)
        peaks = find_peaks(speed, prominence=MOVE_STANDS_OUT * speed.mean())[0]
        moves_s += list(2 * peak_widths(speed, peaks[recording.standing[peaks] > 0])[0] / RATE)
    return FittedWander(
        standing_s(recordings) / max(len(moves_s), 1), float(np.median(moves_s or [1.0])), components.tolist()
    )


def _hands(recording: Measured, sideways: bool) -> Floats:
    """Both wrists as one, now and late. What turns the trunk one way is what the left does more."""
    left, right = recording.wrists[:, 0], recording.wrists[:, 1]
    now = changes(left - right if sideways else left + right)
    return np.hstack([now, followed(now, LATE_HALF_LIFE_S)])
