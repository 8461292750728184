"""Who and what is around, sorted into cells, so that looking round costs the same in any size of cast."""

import math
from collections.abc import Iterator
from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.vectors import Vec3

BODY_RADIUS_M = 0.22  # against the set
TOUCHING_M, SQUEEZED_M = 0.52, 0.49  # between two actors, and the least when one is wedged

MAX_ACTORS, MAX_OBSTACLES = 2000, 500
# The grid repeats over the floor, so a cell also holds any who are a whole grid away.
CELL_M, CELLS = 3.0, 64
NO_ROW = -1
FIRST_BODY = -2  # less an actor's slot, the `piece` of the box round a body on the floor


class Neighbour(NumpyRecord):
    """An actor as the others saw it at the end of the last tick."""

    slot: int
    next_in_cell: int  # a row
    position: Vector
    velocity: Vector
    flock: int  # while it travels in company, else 0. The rest is known only then.
    natural_m_s: float
    hurried: bool
    goal: Vector
    remaining: float


class ObstacleBox(NumpyRecord):
    """A box on the floor."""

    piece: int
    position: Vector
    half_width: float
    half_depth: float
    yaw: float
    top_m: float  # in stage space, or 0 if nothing can rest on it
    solid_m: Annotated[Floats, 2]  # the heights between which an arm cannot pass through it, or zeros
    is_seat: bool  # then only hands keep out of it


class Surroundings(NumpyRecord):
    first_in_cell: Annotated[Ints, CELLS, CELLS]
    actors: Annotated[list[Neighbour], MAX_ACTORS]
    obstacle_count: int
    obstacles: Annotated[list[ObstacleBox], MAX_OBSTACLES]


@kernel
def sort_into_cells(around: Surroundings, count: int) -> None:
    for x in range(CELLS):
        for z in range(CELLS):
            around.first_in_cell[x, z] = NO_ROW
    for row in range(count):
        actor = around.actors[row]
        x, z = _cell(actor.position[0]) % CELLS, _cell(actor.position[2]) % CELLS
        actor.next_in_cell = around.first_in_cell[x, z]
        around.first_in_cell[x, z] = row


@kernel
def rows_near(around: Surroundings, position: Vec3, radius_m: float) -> Iterator[int]:
    """Of everyone within the radius on the floor, in an order that nobody beyond it can change."""
    # A compiled generator would keep a copy of any record that it held, so it is given slices.
    return _rows_near(around.first_in_cell[:], around.actors[:], position, radius_m)


@kernel
def _rows_near(
    first_in_cell: Ints, actors: list[Neighbour], position: Vec3, radius_m: float
) -> Iterator[int]:
    (first_x, end_x), (first_z, end_z) = _span(position.x, radius_m), _span(position.z, radius_m)
    for x in range(first_x, end_x):
        for z in range(first_z, end_z):
            row = first_in_cell[x % CELLS, z % CELLS]
            while row != NO_ROW:
                dx, dz = actors[row].position[0] - position.x, actors[row].position[2] - position.z
                if dx * dx + dz * dz < radius_m * radius_m:
                    yield row
                row = actors[row].next_in_cell


@kernel
def _span(centre_m: float, radius_m: float) -> tuple[int, int]:
    first = _cell(centre_m - radius_m)
    return first, min(_cell(centre_m + radius_m) + 1, first + CELLS)


@kernel
def _cell(coordinate_m: float) -> int:
    return math.floor(coordinate_m * (1.0 / CELL_M))
