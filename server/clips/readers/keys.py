"""Keys at any times: the rate that they were made at, and their values in between."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import dot, slerp, unit
from server.clips.source import usual_rate

USUAL_RATE, UNEVEN_RATE = 30.0, 60.0
LEAST_KEPT_RATE, MOST_KEPT_RATE = 10, 2000  # slower keys are poses to pass through, and not frames
COMMON_RATES = (24.0, 25.0, 24 / 1.001, 30 / 1.001, 48.0, 50.0, 60.0, 60 / 1.001, 90.0, 100.0, 120.0)
OFF_FRAME, STRAY_SHARE = 0.02, 0.1  # how far a key may be from a frame, and how many may be further
TIME_ROUNDING = 2e-7  # of a 32-bit time, as a share of it


class KeyedCurve(NamedTuple):
    times_s: Floats
    values: Floats  # (keys, width). For a spline, each key has three rows: slope in, value and slope out.
    interpolation: str  # as glTF names them

    def at(self, times_s: Floats, is_rotation: bool = False) -> Floats:
        keys_s = self.times_s
        before = (np.searchsorted(keys_s, times_s * (1 + TIME_ROUNDING), "right") - 1).clip(0)
        after = (before + 1).clip(0, len(keys_s) - 1)
        gap_s = keys_s[after] - keys_s[before]
        share = ((times_s - keys_s[before]) / gap_s.clip(1e-9)).clip(0, 1)
        t = share[:, None]
        if self.interpolation == "CUBICSPLINE":
            start, leaving, arriving, end = (
                self.values[3 * key + row] for key, row in ((before, 1), (before, 2), (after, 0), (after, 1))
            )
            bow = gap_s[:, None] * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            return np.asarray(start + t * t * (3 - 2 * t) * (end - start) + bow)
        start, end = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return np.asarray(start)
        if is_rotation:
            return slerp(unit(start), unit(end) * np.copysign(1, dot(start, end))[:, None], share)
        return np.asarray(start + t * (end - start))


def rate_of(times_s: Floats, likely: float = USUAL_RATE) -> float:
    """The rate on whose frames the keys lie, counted from time 0. Keys may have been dropped."""
    times_s = np.unique(times_s.round(6))
    rates = [likely, *COMMON_RATES]
    if len(times_s) > 2:
        gaps_s = np.diff(times_s)
        span_s = times_s[-1] - times_s[0]
        own = float(np.round(gaps_s / np.median(gaps_s)).sum() / span_s)
        rates = [usual_rate(own), own, *rates] if LEAST_KEPT_RATE - 0.01 <= own <= MOST_KEPT_RATE else rates
    for rate in rates:
        frames = times_s * rate
        if (abs(frames - frames.round()) > OFF_FRAME + TIME_ROUNDING * frames).sum() <= STRAY_SHARE * len(
            frames
        ):
            return rate
    return max(likely, UNEVEN_RATE)
