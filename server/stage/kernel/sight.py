"""The geometry of a look round, compiled: who and what is in view, the nearest first."""

import math
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.api import stepping
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.vectors import FORWARD, ORIGIN, UP, Vec3, across, dot, length, vec
from motion.world.neighbours import MAX_OBSTACLES, ObstacleBox, Surroundings, rows_near, sort_into_cells
from motion.world.pieces import MAX_PIECES, Scenery
from server.stage.kernel.compiler import compiled
from server.stage.kernel.tick import Actor

MOST_PEOPLE, MOST_THINGS = 6, 10  # that are attended to at once
MOST_NEARBY = 24  # whose use of things is noticed
AT_HAND_M = 1.2  # what is this near is sensed without looking


class Sighted(NumpyRecord):
    row: int  # in the cast, or among the things
    x: float
    z: float
    distance_m: float
    closing_m_s: float
    rank_m: float  # 0 for what is seen from afar, which counts as nearest of all


class Shortlist(NumpyRecord):
    count: int
    each: Annotated[list[Sighted], MOST_NEARBY]


class Outlook(NumpyRecord):
    """All that can be seen, and what one actor has just made of it."""

    cast: Surroundings  # whose obstacles are the walls
    thing_count: int
    pieces: Annotated[Ints, MAX_PIECES]
    seen_from_m: Annotated[Floats, MAX_PIECES]
    is_wall: Annotated[Ints, MAX_OBSTACLES]  # by piece
    people: Shortlist
    things: Shortlist
    nearby: Shortlist  # people in range, whichever way it faces


class _Eyes(NamedTuple):
    position: Vec3
    ahead: Vec3
    least_cosine: float
    at_hand_m: float


def survey(outlooks: Any, actors: Any, slots: Ints, scenery: Any) -> None:
    """Note where everyone and the walls are. `outlooks` and `scenery` are arrays of one."""
    cast, solid = outlooks[0].cast, scenery[0].around
    for row in range(len(slots)):
        stepping.show_to_minds(actors[slots[row]].body, cast.actors[row])
    sort_into_cells(cast, len(slots))
    cast.obstacle_count = 0
    for i in range(solid.obstacle_count):
        if solid.obstacles[i].piece >= 0 and outlooks[0].is_wall[solid.obstacles[i].piece]:
            cast.obstacles[cast.obstacle_count] = solid.obstacles[i]
            cast.obstacle_count += 1


def look(outlooks: Any, scenery: Any, own_row: int, yaw: float, field_deg: float, range_m: float) -> None:
    """Fill the shortlists for one actor."""
    outlook, cast = outlooks[0], outlooks[0].cast
    here = vec(cast.actors[own_row].position)
    eyes = _eyes(here, yaw, field_deg, AT_HAND_M)
    outlook.people.count = outlook.things.count = outlook.nearby.count = 0
    for row in rows_near(cast, here, max(range_m, AT_HAND_M)):
        there, velocity = vec(cast.actors[row].position), vec(cast.actors[row].velocity)
        if row != own_row:
            apart_m = length(there - here)
            if apart_m <= range_m:
                _shortlist(outlook.nearby, MOST_NEARBY, row, here, there, velocity, apart_m)
            if _is_in_view(eyes, there, range_m, cast):
                _shortlist(outlook.people, MOST_PEOPLE, row, here, there, velocity, apart_m)
    for row in range(outlook.thing_count):
        there = across(vec(scenery[0].pieces[outlook.pieces[row]].on_stage.position), UP)
        far_m = outlook.seen_from_m[row]
        if _is_in_view(eyes, there, max(far_m, range_m) if range_m > 0.0 else 0.0, cast):
            rank_m = 0.0 if far_m > 0.0 else length(there - here)
            _shortlist(outlook.things, MOST_THINGS, row, here, there, ORIGIN, rank_m)


def witness(outlooks: Any, views: Floats, x: float, z: float, sees: NDArray[np.bool_]) -> None:
    """Fill in who sees an event there. `views` has each actor's yaw, field in degrees, and range."""
    cast = outlooks[0].cast
    for row in range(len(sees)):
        # A thing at hand is known to be there, but what happens behind one's back is missed.
        eyes = _eyes(vec(cast.actors[row].position), views[row, 0], views[row, 1], 0.0)
        sees[row] = _is_in_view(eyes, Vec3(x, 0.0, z), views[row, 2], cast)


@kernel
def _eyes(position: Vec3, yaw: float, field_deg: float, at_hand_m: float) -> _Eyes:
    return _Eyes(position, rotate(yawed(yaw), FORWARD), math.cos(math.radians(field_deg / 2)), at_hand_m)


@kernel
def _is_in_view(eyes: _Eyes, there: Vec3, range_m: float, cast: Surroundings) -> bool:
    offset = there - eyes.position
    apart_m = length(offset)
    faced = dot(offset, eyes.ahead) >= apart_m * eyes.least_cosine - 1e-9
    if apart_m > eyes.at_hand_m and not (faced and apart_m <= range_m):
        return False
    wall = 0
    while wall < cast.obstacle_count and not _hides(cast.obstacles[wall], eyes.position, there):
        wall += 1
    return wall == cast.obstacle_count


@kernel
def _hides(wall: ObstacleBox, here: Vec3, there: Vec3) -> bool:
    """Whether the line passes through it, by the separating axis test."""
    turn = yawed(wall.yaw)
    middle = unrotate(turn, (here + there) * 0.5 - vec(wall.position))
    half = unrotate(turn, (there - here) * 0.5)
    return (
        abs(middle.x) < wall.half_width + abs(half.x)
        and abs(middle.z) < wall.half_depth + abs(half.z)
        and abs(middle.x * half.z - middle.z * half.x)
        <= wall.half_width * abs(half.z) + wall.half_depth * abs(half.x)
    )


@kernel
def _shortlist(
    best: Shortlist, most: int, row: int, here: Vec3, there: Vec3, velocity: Vec3, rank_m: float
) -> None:
    """Keep the few of least rank, in order."""
    place = best.count
    while place > 0 and best.each[place - 1].rank_m > rank_m:
        if place < most:
            best.each[place] = best.each[place - 1]
        place -= 1
    if place < most:
        best.count = min(best.count + 1, most)
        entry = best.each[place]
        entry.row, entry.x, entry.z, entry.rank_m = row, there.x, there.z, rank_m
        entry.distance_m = length(there - here)
        entry.closing_m_s = dot(velocity, here - there) / max(entry.distance_m, AT_HAND_M)


class Sight(NamedTuple):
    survey: Callable[..., None]
    look: Callable[..., None]
    witness: Callable[..., None]


@cache
def compiled_sight() -> Sight:
    outlooks, scenery = np.zeros(0, Outlook.dtype), np.zeros(0, Scenery.dtype)
    return Sight(
        compiled(survey, outlooks, np.zeros(0, Actor.dtype), np.zeros(0, np.int64), scenery),
        compiled(look, outlooks, scenery, 0, 0.0, 0.0, 0.0),
        compiled(witness, outlooks, np.zeros((0, 3)), 0.0, 0.0, np.zeros(0, bool)),
    )
