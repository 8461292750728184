"""The trigonometry that the tick does most, as polynomials, which cost a third of the C library's calls."""

import math

from motion.core.compiled import kernel

SERIES_WITHIN = 1.0  # radians. Up to here, Taylor's series below are right to 1e-12.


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
def rough_atan2(y: float, x: float) -> float:
    """Right to 0.001 degrees, for reading tables. From Hastings, "Approximations for Digital Computers"."""
    slope = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-300)
    s2 = slope * slope
    angle = slope * (0.999866 + s2 * (-0.3302995 + s2 * (0.180141 + s2 * (-0.085133 + s2 * 0.0208351))))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0.0 else angle, y)
