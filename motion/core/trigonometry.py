"""The trigonometry that the tick does most, as Taylor series: right to 1e-9, and quicker than the library."""

import math

from motion.core.compiled import kernel

SERIES_WITHIN = 1.6  # radians
HALF_DIAGONAL_SLOPE = math.tan(math.pi / 8)


@kernel
def sine_and_cosine(angle: float) -> tuple[float, float]:
    if abs(angle) > SERIES_WITHIN:
        return math.sin(angle), math.cos(angle)
    a2 = angle * angle
    a4 = a2 * a2
    sine_tail = (1 / 362880 - a2 * (1 / 39916800)) + a4 * (1 / 6227020800)
    cosine_tail = (1 / 40320 - a2 * (1 / 3628800)) + a4 * (1 / 479001600 - a2 * (1 / 87178291200))
    sine = (1.0 - a2 * (1 / 6)) + a4 * ((1 / 120 - a2 * (1 / 5040)) + a4 * sine_tail)
    cosine = (1.0 - a2 * 0.5) + a4 * ((1 / 24 - a2 * (1 / 720)) + a4 * cosine_tail)
    return angle * sine, cosine


@kernel
def atan2(y: float, x: float) -> float:
    less = min(abs(x), abs(y))
    more = max(abs(x), abs(y), 1e-300)
    # A steep slope is measured from the diagonal, where the series soon converges.
    steep = less > HALF_DIAGONAL_SLOPE * more
    slope = (less - more if steep else less) / (less + more if steep else more)
    s2 = slope * slope
    s4 = s2 * s2
    head = (1.0 - s2 * (1 / 3)) + s4 * (1 / 5 - s2 * (1 / 7))
    tail = (1 / 9 - s2 * (1 / 11)) + s4 * ((1 / 13 - s2 * (1 / 15)) + s4 * (1 / 17 - s2 * (1 / 19)))
    angle = slope * (head + s4 * s4 * tail) + (math.pi / 4 if steep else 0.0)
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0.0 else angle, y)


@kernel
def hypot(a: float, b: float) -> float:
    """Without the library's guard against overflow, which no stage needs."""
    return math.sqrt(a * a + b * b)
