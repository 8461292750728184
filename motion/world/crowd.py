"""Where people stand, for choosing a place among them. Points are (x, z)."""

import math
from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.core.vectors import Vec3
from motion.world.neighbours import BODY_RADIUS_M, TOUCHING_M
from motion.world.paths import Boxes

BEARINGS = 24
STILL_M_S, IN_THE_WAY_M, MOST_IN_THE_WAY = 0.3, 3.0, 6


class Others(NamedTuple):
    """Every actor but one."""

    slots: Ints
    spots: Floats
    standing: Floats  # where each stands, or has chosen to; far away if it has not
    staying: Floats  # 1 if it is going nowhere
    speeds: Floats

    def nearest_m(self, points: Floats, but: int = -1) -> Floats:
        """From each point to the nearest place where someone stands, or will."""
        x, z = self.standing[self.slots != but].T
        squares = (points[..., :1] - x) ** 2 + (points[..., 1:] - z) ** 2
        nearest: Floats = np.sqrt(squares.min(axis=-1, initial=math.inf))
        return nearest

    def as_boxes(self, here: Floats) -> Boxes:
        """Those near by who are hardly moving, as obstacles."""
        apart_m = np.where(self.speeds < STILL_M_S, np.linalg.norm(self.spots - here, axis=1), math.inf)
        nearest = np.argsort(apart_m)[:MOST_IN_THE_WAY]
        near = self.spots[nearest[apart_m[nearest] < IN_THE_WAY_M]]
        return Boxes(near, np.full(near.shape, TOUCHING_M - BODY_RADIUS_M), np.zeros(len(near)))


def rings(centre: Floats, radii: Floats, first_bearing: float, count: int = BEARINGS) -> Floats:
    """(radii, bearings, 2) points round a centre."""
    bearings = first_bearing + np.linspace(0, math.tau, count, endpoint=False)
    points: Floats = centre + radii[:, None, None] * np.column_stack([np.sin(bearings), np.cos(bearings)])
    return points


def distances(spots: Floats, point: Vec3 | Floats) -> Floats:
    """Over the floor, to a point in three dimensions."""
    apart: Floats = np.linalg.norm(spots - np.asarray(point)[::2], axis=-1)
    return apart


def from_way_m(spots: Floats, way: Floats) -> Floats:
    along = np.diff(way, axis=0)
    from_starts = spots[:, None] - way[:-1]
    shares = np.clip((from_starts * along).sum(axis=-1) / ((along * along).sum(axis=-1) + 1e-9), 0.0, 1.0)
    nearest: Floats = np.linalg.norm(from_starts - shares[..., None] * along, axis=-1).min(axis=1)
    return nearest
