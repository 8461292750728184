"""A prop that falls or is thrown: arcs from one bounce to the next, all planned as it leaves the hand."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.vectors import UP, Vec3, across, between, vec
from motion.world.paths import Boxes

GRAVITY_M_S2, MAX_ARCS, STEP_S = 9.81, 7, 1 / 240
SETTLES_BELOW_M_S, KEEPS_SPEED, OFF_A_WALL = 0.55, 0.45, -0.2


class Flight(NumpyRecord):
    arcs: int  # or 0
    points: Annotated[Floats, MAX_ARCS + 2, 3]  # of the prop's middle
    seconds: Annotated[Floats, MAX_ARCS + 1]  # one may come before those that are planned
    spin: Vector  # the whole turns that it makes in its first arc


class Solids(NamedTuple):
    boxes: Boxes
    bottoms_m: Floats
    tops_m: Floats


class Arc(NamedTuple):
    end: Vec3
    seconds: float


@kernel
def place_in_flight(flight: Flight, time_s: float) -> Vec3:
    for arc in range(flight.arcs):
        left_s = float(flight.seconds[arc]) - time_s
        if left_s > 0.0:
            line = between(vec(flight.points[arc]), vec(flight.points[arc + 1]), time_s / flight.seconds[arc])
            return line + UP * (GRAVITY_M_S2 * time_s * left_s / 2)
        time_s = -left_s
    return vec(flight.points[flight.arcs])


def velocity_to(start: Vec3, end: Vec3, seconds: float) -> Vec3:
    return (end - start) * (1.0 / seconds) + UP * (GRAVITY_M_S2 * seconds / 2)


def plan_arcs(start: Vec3, velocity: Vec3, radius_m: float, bounce: float, solids: Solids) -> list[Arc]:
    """It ends `radius_m` above the floor or a top. `bounce` is the share of its fall that comes back."""
    arcs: list[Arc] = []
    while True:
        if len(arcs) == MAX_ARCS - 1:  # straight down, so that it cannot end against a wall
            velocity = UP * velocity.y
        arc, landed = _first_arc(start, velocity, radius_m, solids)
        arcs.append(arc)
        start, rise_m_s = arc.end, velocity.y - GRAVITY_M_S2 * arc.seconds
        if landed and (-bounce * rise_m_s < SETTLES_BELOW_M_S or len(arcs) == MAX_ARCS):
            return arcs
        level = across(velocity, UP) * (KEEPS_SPEED if landed else OFF_A_WALL)
        velocity = level + UP * (-bounce * rise_m_s if landed else min(rise_m_s, 0.0))


def _first_arc(start: Vec3, velocity: Vec3, radius_m: float, solids: Solids) -> tuple[Arc, bool]:
    """As far as the first thing that it meets, and whether it has come down on that."""
    landing_m_s = math.sqrt(velocity.y**2 + 2.0 * GRAVITY_M_S2 * max(start.y - radius_m, 0.0))
    floor_s = max((velocity.y + landing_m_s) / GRAVITY_M_S2, STEP_S)
    times_s = np.linspace(0.0, floor_s, 2 + int(floor_s / STEP_S))
    points = np.array(start) + np.outer(times_s, velocity) - np.outer(times_s**2, UP) * GRAVITY_M_S2 / 2
    undersides_m, within = points[:, 1:2] - radius_m, solids.boxes.gaps(points[:, ::2]) < 0.0
    inside = within & (undersides_m < solids.tops_m - 1e-6) & (points[:, 1:2] > solids.bottoms_m)
    inside &= ~inside[0]  # it may start in a cupboard, or under a table's edge
    if not inside.any():
        return Arc(Vec3(float(points[-1, 0]), radius_m, float(points[-1, 2])), floor_s), True
    row, box = (int(it) for it in np.argwhere(inside)[0])
    landed = bool(undersides_m[row - 1, 0] >= solids.tops_m[box] - 1e-6)
    x, y, z = points[row if landed else row - 1].tolist()
    return Arc(Vec3(x, float(solids.tops_m[box]) + radius_m if landed else y, z), float(times_s[row])), landed
