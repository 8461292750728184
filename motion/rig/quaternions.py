"""Arrays of unit quaternions, (x, y, z, w) on the last axis. SciPy's take three times as long."""

import math

import numpy as np

from common.arrays import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
UP = np.array([0.0, 1.0, 0.0])


def product(outer: Floats, inner: Floats) -> Floats:
    (x, y, z, w), (i, j, k, r) = np.moveaxis(outer, -1, 0), np.moveaxis(inner, -1, 0)
    parts = (
        w * i + x * r + y * k - z * j,
        w * j + y * r + z * i - x * k,
        w * k + z * r + x * j - y * i,
        w * r - x * i - y * j - z * k,
    )
    return np.stack(parts, axis=-1)


def inverse(turns: Floats) -> Floats:
    return np.concatenate([-turns[..., :3], turns[..., 3:]], axis=-1)


def rotate(turns: Floats, vectors: Floats) -> Floats:
    (x, y, z, w), (a, b, c) = np.moveaxis(turns, -1, 0), np.moveaxis(vectors, -1, 0)
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.stack(
        (a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i), axis=-1
    )


def about(axes: Floats, angles: Floats) -> Floats:
    """Turns about unit axes, by angles in radians."""
    half = angles[..., None] / 2
    return np.concatenate([axes * np.sin(half), np.cos(half)], axis=-1)


def dot(a: Floats, b: Floats) -> Floats:
    sums: Floats = np.einsum("...i,...i->...", a, b)
    return sums


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(dot(vectors, vectors)).clip(1e-20)
    return vectors / lengths[..., None]


def slerp(start: Floats, end: Floats, share: Floats | float) -> Floats:
    """Along the arc that their signs give. The weights go by way of sinc, so that no angle is too small."""
    arc = np.arccos(dot(start, end).clip(-1, 1)) / np.pi
    near, far = ((part * np.sinc(part * arc))[..., None] for part in (1 - share, share))
    return unit(near * start + far * end)


def heading(turn: Floats) -> float:
    """In radians, of where it points +Z. 0 is ahead, and it grows to the left."""
    x, y, z, w = turn.tolist()
    return math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))


def without_flips(turns: Floats, previous: Floats) -> Floats:
    """The same rotations, each signed to lie near the frame before: not every reader takes the short way."""
    before = np.concatenate([np.broadcast_to(previous, turns[:1].shape), turns[:-1]])
    signs = np.cumprod(np.copysign(1.0, dot(turns, before)), axis=0)
    return turns * signs[..., None]
