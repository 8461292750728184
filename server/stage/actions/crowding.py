"""Sharing the floor: finding room to stand, and asking someone to make way."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from motion.core.compiled import Floats, Ints
from motion.core.vectors import Vec3, vec
from motion.limbs.job import REACH
from motion.walking.avoidance import BODY_RADIUS_M, TOUCHING_M
from server.stage import cues
from server.stage.actions.action import LEGS, Doing, Player
from server.stage.set.paths import Boxes

ELBOW_ROOM_M, CLEAR_OF_SET_M = 0.72, BODY_RADIUS_M + 0.08
BEARINGS, RING_M = 24, 0.18
STILL_M_S, IN_THE_WAY_M, MOST_IN_THE_WAY = 0.3, 3.0, 6
ASIDE_M, FURTHEST_ASIDE_M, OUT_OF_LINE_M = 0.3, 2.5, 0.8
STAYS_CLEAR = 10.0  # metres of walking that are worth a metre more out of the way


class Others(NamedTuple):
    """Every actor but one. Points are (x, z)."""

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


def others_of(player: Player) -> Others:
    bodies, slots = player.company.records["body"], player.company.slots
    slots = slots[slots != player.part.slot]
    guide, route = bodies["root"]["guide"], bodies["route"]
    spots, staying = guide["position"][slots, ::2], ~route["active"][slots] | route["endless"][slots]
    berths = np.where(route["has_berth"][slots, None], route["berth"][slots, ::2], 1e9)
    speeds = np.linalg.norm(guide["velocity"][slots], axis=1)
    return Others(slots, spots, np.where(staying[:, None], spots, berths), staying, speeds)


def rings(centre: Floats, radii: Floats, first_bearing: float, count: int = BEARINGS) -> Floats:
    """(radii, bearings, 2) points round a centre."""
    bearings = first_bearing + np.linspace(0, math.tau, count, endpoint=False)
    points: Floats = centre + radii[:, None, None] * np.column_stack([np.sin(bearings), np.cos(bearings)])
    return points


def free_spot(
    player: Player, centre: Vec3, radii_m: tuple[float, float], cost: Callable[[Floats], Floats]
) -> Vec3 | None:
    """The cheapest place round a centre with room to stand, and no wall between."""
    layout, middle, here = player.company.set, np.array(centre[::2]), player.body.root.guide.position[::2]
    radii = np.arange(radii_m[0], radii_m[1] + RING_M, max(RING_M, (radii_m[1] - radii_m[0]) / 16))
    reach_m = radii[-1] + 2 * CLEAR_OF_SET_M
    spots = rings(middle, radii, math.atan2(*(here - middle))).reshape(-1, 2)
    spots = spots[
        layout.boxes().near(middle, reach_m).gaps(spots).min(axis=-1, initial=math.inf) > CLEAR_OF_SET_M
    ]
    spots = spots[~layout.walls_around(centre).near(middle, reach_m).crossed(spots, middle).any(axis=-1)]
    spots = spots[others_of(player).nearest_m(spots) > ELBOW_ROOM_M]
    if not len(spots):
        return None
    x, z = spots[cost(spots).argmin()]
    return Vec3(float(x), float(player.body.root.position[1]), float(z))


def distances(spots: Floats, point: Vec3 | Floats) -> Floats:
    """Over the floor, to a point in three dimensions."""
    apart: Floats = np.linalg.norm(spots - np.asarray(point)[::2], axis=-1)
    return apart


def ask_for_room(doing: Doing, others: Others, place: Vec3, within_m: float, way: Floats) -> None:
    """Those who stand idle near a place step off this way, which is a line of (x, z) points."""
    near = (distances(others.spots, place) < within_m) & (_from_way_m(others.spots, way) < ELBOW_ROOM_M)
    in_the_way = others.slots[near & (others.staying > 0)]
    for who, part in doing.company.parts.items() if len(in_the_way) else ():
        if part.slot in in_the_way and _is_free_to_move(other := Player(doing.agenda, who)):
            _step_aside(other, way)


def _is_free_to_move(player: Player) -> bool:
    body = player.body
    tied = body.sitting.wanted or body.outside.owns_root or any(job.kind == REACH for job in body.jobs)
    return not (tied or any(LEGS in a.parts or a.kind == "walk" for a in player.part.actions))


def _from_way_m(spots: Floats, way: Floats) -> Floats:
    along, from_starts = np.diff(way, axis=0), spots[:, None] - way[:-1]
    shares = np.clip((from_starts * along).sum(axis=-1) / ((along * along).sum(axis=-1) + 1e-9), 0.0, 1.0)
    nearest: Floats = np.linalg.norm(from_starts - shares[..., None] * along, axis=-1).min(axis=1)
    return nearest


def _step_aside(player: Player, way: Floats) -> None:
    here = vec(player.body.root.guide.position)

    def cost(spots: Floats) -> Floats:
        return distances(spots, here) + STAYS_CLEAR * np.maximum(OUT_OF_LINE_M - _from_way_m(spots, way), 0.0)

    if spot := free_spot(player, here, (ASIDE_M, FURTHEST_ASIDE_M), cost):
        facing = math.remainder(math.degrees(player.body.root.guide.heading), 360)
        player.agenda.add(
            cues.Walk(player.who, [spot.x, spot.z], facing=facing, priority="will"), reports=False
        )
        player.agenda.rouse(player.who)
