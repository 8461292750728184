"""Poses and places part of the way from some to others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from motion.rig.quaternions import dot, slerp

Records = NDArray[np.void]


def aligned(records: Records, like: Records) -> Records:
    """A copy whose quaternions have the signs that put them nearest to those of `like`."""
    copy = records.copy()
    turns_of(copy)[:] *= np.copysign(1, dot(turns_of(copy), turns_of(like)))[..., None]
    return copy


def blended(start: Records, end: Records, share: float) -> Records:
    """Rotations turn evenly, along the arc that their signs give. Use `aligned` for the short one."""
    mixed = start.copy()
    for field in start.dtype.names or ():
        mixed[field] += share * (end[field] - start[field])
    turns_of(mixed)[:] = slerp(turns_of(start), turns_of(end), share)
    return mixed


def turns_of(records: Records) -> NDArray[Any]:
    """A view of the quaternions of poses or of places."""
    return records["rotations" if "rotations" in (records.dtype.names or ()) else "rotation"]
