"""Euler angles that run on smoothly, through gimbal lock and any number of turns.

An order names its axes from the outermost: YZX is Ry·Rz·Rx, which BVH lists as Y Z X and FBX calls XZY.
"""

from collections.abc import Sequence

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import about, dot, product, rotate

# Nearer to lock than this, in radians, the outer angle is mostly rounding noise. Holding it costs no more.
LOCK = 4e-4
TURN = 2 * np.pi


class Eulers:
    """Follows several bones' rotations from one stretch of frames to the next."""

    def __init__(self, orders: Sequence[str]) -> None:
        axes = np.eye(3)[[["XYZ".index(axis) for axis in order] for order in orders]]
        self._outer, self._middle, self._inner = np.moveaxis(axes, 1, 0)
        self._handedness = np.linalg.det(axes)
        self._previous = np.zeros((len(orders), 3))

    def follow(self, turns: Floats) -> Floats:
        """Degrees, as (frames, bones, 3), with each bone's outermost angle first."""
        angles: Floats = np.concatenate([self._previous[None], self._split(turns)])
        # Every rotation has a twin set of angles. Change to it whenever it is the nearer to the frame before.
        twins = angles * (1, -1, 1) + np.pi
        changes = _distance(twins[1:], angles[:-1]) < _distance(angles[1:], angles[:-1])
        angles[1:] = np.where((changes.cumsum(axis=0) % 2 == 1)[..., None], twins[1:], angles[1:])
        angles[1:] -= TURN * np.round(np.diff(angles, axis=0) / TURN).cumsum(axis=0)
        self._previous = angles[-1]
        return np.degrees(angles[1:])

    def turns(self, degrees: Floats) -> Floats:
        outer, middle, inner = np.moveaxis(np.radians(degrees), -1, 0)
        swing = product(about(self._outer, outer), about(self._middle, middle))
        return product(swing, about(self._inner, inner))

    def _split(self, turns: Floats) -> Floats:
        """Each angle is found from those before it, so the inner one makes up for a held outer one."""
        aim, side = rotate(turns, self._inner), rotate(turns, self._middle)
        across = -self._handedness * dot(aim, self._middle)
        along = dot(aim, self._inner)
        outer = np.concatenate([self._previous[None, :, 0], np.arctan2(across, along)])
        rows = np.arange(1, len(outer))[:, None]
        last_free = np.maximum.accumulate(np.where(np.hypot(across, along) > LOCK, rows, 0), axis=0)
        outer = np.take_along_axis(outer, last_free, axis=0)
        sine, cosine = np.sin(outer), np.cos(outer)
        middle = np.arctan2(self._handedness * dot(aim, self._outer), across * sine + along * cosine)
        hinge = cosine[..., None] * self._middle + (self._handedness * sine)[..., None] * self._inner
        inner = np.arctan2(dot(np.cross(hinge, side), aim), dot(hinge, side))
        return np.stack([outer, middle, inner], axis=-1)


def _distance(a: Floats, b: Floats) -> Floats:
    gaps = a - b
    gaps -= TURN * np.round(gaps / TURN)
    return dot(gaps, gaps)
