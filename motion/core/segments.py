"""Where two line segments come nearest."""

from motion.core.compiled import kernel
from motion.core.scalars import clamp
from motion.core.vectors import Vec3, dot


@kernel
def nearest_shares(a: Vec3, b: Vec3, gap: Vec3) -> tuple[float, float]:
    """How far along each of two segments they are nearest. `gap` is from the start of `b` to that of `a`."""
    aa, ab, bb = dot(a, a) + 1e-4, dot(a, b), dot(b, b) + 1e-4
    # Two that lie side by side have no one nearest point, so their middles are favoured a little.
    pull = 0.02 * (aa + bb)
    aa, bb = aa + pull, bb + pull
    towards_a, towards_b = 0.5 * pull - dot(a, gap), 0.5 * pull + dot(b, gap)
    s = clamp((towards_a * bb + ab * towards_b) / (aa * bb - ab * ab), 0.0, 1.0)
    t = clamp((towards_b + ab * s) / bb, 0.0, 1.0)
    return clamp((towards_a + ab * t) / aa, 0.0, 1.0), t
