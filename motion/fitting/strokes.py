"""Find the strokes in recordings of talk, and fit their places, sizes and times."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from common.arrays import Floats
from motion.fitting.figures import FittedStrokes
from motion.fitting.measures import RATE, Measured, standing_s

PAUSE_ARMS_S = 0.15  # a wrist that slows by this much has ended a stroke
MOVING_SHARE = 0.2  # of its top speed
SHORTEST_ARMS, RAISED_ARMS = 0.1, -0.72
FEWEST = 12


class FoundStroke(NamedTuple):
    side: int
    path: Floats
    other_is_raised: bool


def fit_strokes(recordings: Sequence[Measured]) -> FittedStrokes | None:
    """None if there are too few to tell."""
    strokes = [stroke for recording in recordings for stroke in _strokes_in(recording)]
    if len(strokes) < FEWEST:
        return None
    ends = np.array([stroke.path[-1] for stroke in strokes])
    lengths = np.log([np.linalg.norm(stroke.path[-1] - stroke.path[0]) for stroke in strokes])
    times = np.log([len(stroke.path) / RATE for stroke in strokes])
    by_left = np.array([stroke.side == 0 for stroke in strokes])
    # The hand that leads makes the longer strokes, though the other may make as many.
    left_hand = float(np.average(by_left, weights=np.exp(2 * lengths)))
    return FittedStrokes(
        per_s=float(max(by_left.sum(), (~by_left).sum()) / standing_s(recordings)),
        seconds=float(np.exp(times.mean())),
        length=float(np.exp(lengths.mean())),
        length_spread=float(lengths.std()),
        both_hands=float(np.mean([stroke.other_is_raised for stroke in strokes])),
        left_hand=left_hand,
        place=tuple(ends.mean(axis=0).tolist()),
        place_spread=np.linalg.cholesky(np.cov(ends.T) + 1e-6 * np.eye(3)).tolist(),
    )


def _strokes_in(recording: Measured) -> Iterator[FoundStroke]:
    for side in range(2):
        wrist = recording.wrists[:, side]
        speed = np.linalg.norm(np.diff(wrist, axis=0), axis=1) * RATE
        for start, end in pairwise(find_peaks(-speed, prominence=PAUSE_ARMS_S)[0]):
            moving = start + np.flatnonzero(speed[start:end] > MOVING_SHARE * speed[start:end].max())
            path, last = wrist[moving[0] : moving[-1] + 2], moving[-1]
            long_enough = np.linalg.norm(path[-1] - path[0]) > SHORTEST_ARMS
            if long_enough and path[-1, 1] > RAISED_ARMS and recording.standing[last]:
                yield FoundStroke(side, path, recording.wrists[last, 1 - side, 1] > RAISED_ARMS)
