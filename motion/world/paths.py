"""The shortest way round the obstacles, over a graph of their corners."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from common.arrays import Floats
from motion.world.neighbours import BODY_RADIUS_M

MAX_WAYPOINTS = 64


CLEAR_M = BODY_RADIUS_M + 0.01  # a path that passes nearer than this is blocked
# Corners are rounded at a comfortable distance, or squeezed past where that is all the room there is.
CORNER_GAPS_M = (0.42, CLEAR_M + 0.02)
SQUEEZE_COST_M = 0.6
BACKS_OUT_M = 0.6
MOST_IN_ONE_SEARCH = 48
CORNERS = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])


class NoPathError(Exception):
    pass


class Boxes(NamedTuple):
    """Obstacles on the floor. Points are (x, z)."""

    centres: Floats
    half_sizes: Floats
    yaws: Floats

    def only(self, chosen: NDArray[np.bool_]) -> "Boxes":
        return Boxes(self.centres[chosen], self.half_sizes[chosen], self.yaws[chosen])

    def near(self, point: Floats, within_m: float) -> "Boxes":
        """At least those that come this near."""
        apart_m = np.linalg.norm(self.centres - point, axis=1) - np.linalg.norm(self.half_sizes, axis=1)
        return self.only(apart_m < within_m)

    def local(self, points: Floats) -> Floats:
        """(..., 2) points as each box sees them: (..., boxes, 2)."""
        return _turned(points[..., None, :] - self.centres, -self.yaws)

    def gaps(self, points: Floats) -> Floats:
        """How far each box could grow before it touched each point. Negative inside."""
        gaps: Floats = (np.abs(self.local(points)) - self.half_sizes).max(axis=-1)
        return gaps

    def corners(self, gap_m: float) -> Floats:
        return (self.centres + _turned((self.half_sizes + gap_m) * CORNERS[:, None], self.yaws)).reshape(
            -1, 2
        )

    def overlap(self, others: "Boxes") -> NDArray[np.bool_]:
        """(boxes, others), by the separating axis test."""
        apart: NDArray[np.bool_] = self._apart_on_own_axes(others) | others._apart_on_own_axes(self).T
        return ~apart

    def _apart_on_own_axes(self, others: "Boxes") -> NDArray[np.bool_]:
        corners = self.local(others.corners(0.0).reshape(4, len(others.yaws), 2))
        beyond = (corners > self.half_sizes).all(axis=0) | (corners < -self.half_sizes).all(axis=0)
        return np.asarray(beyond.any(axis=-1).T)

    def grown(self, metres: Floats) -> "Boxes":
        return self._replace(half_sizes=self.half_sizes + metres[:, None])

    def crossed(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        """Whether each line passes through each box, by the separating axis test."""
        middle = self.local((starts + ends) / 2)
        half = _turned((ends - starts)[..., None, :] / 2, -self.yaws)
        overlap = (np.abs(middle) < self.half_sizes + np.abs(half)).all(axis=-1)
        sideways = np.abs(middle[..., 0] * half[..., 1] - middle[..., 1] * half[..., 0])
        crossed: NDArray[np.bool_] = overlap & (
            sideways <= (self.half_sizes * np.abs(half[..., ::-1])).sum(axis=-1)
        )
        return crossed


def _turned(vectors: Floats, yaws: Floats) -> Floats:
    x = vectors[..., 0]
    z = vectors[..., 1]
    sine = np.sin(yaws)
    cosine = np.cos(yaws)
    return np.stack([x * cosine + z * sine, z * cosine - x * sine], axis=-1)


def _in_the_way(boxes: Boxes, start: Floats, goal: Floats, clear_m: float) -> Boxes:
    """The boxes grown by a body's width, but never over either end, so that one can leave a tight spot."""
    gaps = boxes.gaps(np.array([start, goal])).min(axis=0)
    return boxes.grown(np.minimum(gaps - 0.001, clear_m))


def is_blocked(boxes: Boxes, path: Floats) -> bool:
    """Whether a path in use has been closed. A walker cuts corners, so touching is not enough."""
    return bool(_in_the_way(boxes, path[0], path[-1], 0.5 * CLEAR_M).crossed(path[:-1], path[1:]).any())


def find_path(boxes: Boxes, start: Floats, goal: Floats) -> Floats:
    """The waypoints after `start`. Only boxes that turn out to be in the way join the search."""
    boxes = boxes.only(boxes.gaps(start) > 0)
    solid = _in_the_way(boxes, start, goal, CLEAR_M)
    path = np.array([start, goal])
    known = np.zeros(len(boxes.yaws), bool)
    while (met := solid.crossed(path[:-1], path[1:]).any(axis=0) & ~known).any():
        if (spare := MOST_IN_ONE_SEARCH - (known | met).sum()) < 0:
            raise NoPathError(f"the way winds round more than {MOST_IN_ONE_SEARCH} obstacles")
        # A wall of many boxes would cost a search for each, so the ones that touch those met come too.
        known |= met
        for _ in range(spare):
            adjoining = (solid.gaps(solid.only(known).corners(0.0)) < CLEAR_M).any(axis=0) & ~known
            if not adjoining.any() or (known | adjoining).sum() > MOST_IN_ONE_SEARCH:
                break
            known |= adjoining
        path = _search(boxes.only(known), solid.only(known), start, goal)
    if len(path) > MAX_WAYPOINTS:
        raise NoPathError(f"the way has more than {MAX_WAYPOINTS} turns")
    return path[1:]


def _search(boxes: Boxes, solid: Boxes, start: Floats, goal: Floats) -> Floats:
    rings = [boxes.corners(gap) for gap in CORNER_GAPS_M]
    nodes = np.vstack([start, goal, *rings])
    tolls = np.concatenate([np.zeros(2 + len(rings[0])), np.full(len(rings[1]), SQUEEZE_COST_M)])
    usable = np.r_[True, True, (solid.gaps(nodes[2:]) > 0).all(axis=1)]
    nodes, tolls = nodes[usable], tolls[usable]

    first, second = np.triu_indices(len(nodes), 1)
    for box in np.eye(len(solid.yaws), dtype=bool):
        still_open = ~solid.only(box).crossed(nodes[first], nodes[second])[:, 0]
        first, second = first[still_open], second[still_open]
    costs = np.zeros((len(nodes), len(nodes)))
    costs[first, second] = (
        np.linalg.norm(nodes[first] - nodes[second], axis=1) + (tolls[first] + tolls[second]) / 2
    )
    towards_goal = dijkstra(costs, directed=False, indices=[1], return_predecessors=True)[1][0]
    if towards_goal[0] < 0:
        raise NoPathError("obstacles close every way")
    order = [0]
    while order[-1] != 1:
        order.append(towards_goal[order[-1]])
    path: Floats = nodes[order]
    return path


def length_m(way: Floats) -> float:
    return float(np.linalg.norm(np.diff(way, axis=0), axis=1).sum())


def path_by(boxes: Boxes, first_steps: list[Floats], by: Floats, goal: Floats) -> Floats:
    """The waypoints after the first of `first_steps`. It goes in to the goal from `by`, if that is clear."""
    onward = find_path(boxes, first_steps[-1], by if (boxes.gaps(by) > BODY_RADIUS_M).all() else goal)
    path = np.vstack([*first_steps[1:], onward])[:MAX_WAYPOINTS]
    return np.vstack([path[: MAX_WAYPOINTS - 1], goal]) if (path[-1] != goal).any() else path


def back_out(boxes: Boxes, way: Floats) -> list[Floats]:
    """Where to step back to, for someone who is wedged. From where they stand, the gap would look open."""
    if np.count_nonzero(boxes.gaps(way[0]) < CLEAR_M) < 2 or len(way) < 2:
        return []
    back = way[0] + (way[0] - way[1]) * BACKS_OUT_M / max(math.dist(way[0], way[1]), 0.01)
    return [back] if (boxes.gaps(back) > CLEAR_M).all() else []
