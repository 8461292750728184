"""Poses and places part of the way from some to others."""

import numpy as np
from numpy.typing import NDArray

Records = NDArray[np.void]


def aligned(records: Records, like: Records) -> Records:
    """A copy whose quaternions have the signs that put them nearest to those of `like`."""
    turns, copy = _turns(records), records.copy()
    copy[turns] *= np.copysign(1, np.sum(copy[turns] * like[turns], axis=-1, keepdims=True))
    return copy


def blended(start: Records, end: Records, share: float) -> Records:
    """Rotations turn evenly, along the arc that their signs give. Use `aligned` for the short one."""
    turns, mixed = _turns(start), start.copy()
    for field in start.dtype.names or ():
        mixed[field] += share * (end[field] - start[field])
    arc = np.arccos(np.sum(start[turns] * end[turns], axis=-1, keepdims=True).clip(-1, 1)) / np.pi
    # Slerp's weights, by way of sinc so that no angle is too small.
    between = sum(
        part * np.sinc(part * arc) * side[turns] for part, side in ((1 - share, start), (share, end))
    )
    mixed[turns] = between / np.linalg.norm(between, axis=-1, keepdims=True)
    return mixed


def _turns(records: Records) -> str:
    return "rotations" if "rotations" in (records.dtype.names or ()) else "rotation"
