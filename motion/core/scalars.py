"""Clamps, ramps and easing curves."""

import math

from motion.core.compiled import kernel

DEGREE = math.pi / 180


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def mix(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@kernel
def ease(progress: float) -> float:
    """The minimum-jerk curve from 0 to 1, with no speed or acceleration at either end."""
    t = clamp(progress, 0.0, 1.0)
    return t * t * t * (10.0 + t * (6.0 * t - 15.0))


@kernel
def ease_in(progress: float, part: float) -> float:
    """Only that first part of `ease`, so that it ends at speed. The first half ends at full speed."""
    return ease(min(progress, 1.0) * part) / ease(part)


@kernel
def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end`, and smooth between."""
    t = clamp((value - start) / (end - start), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


@kernel
def soft_min(a: float, b: float, width: float) -> float:
    """The smaller value, with the corner rounded off where the two are within `width`."""
    overlap = max(width - abs(a - b), 0.0)
    return min(a, b) - overlap * overlap / (4.0 * width)


@kernel
def soft_max(a: float, b: float, width: float) -> float:
    return -soft_min(-a, -b, width)


@kernel
def soft_clamp(value: float, low: float, high: float, width: float) -> float:
    return soft_min(soft_max(value, low, width), high, width)


@kernel
def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)
