"""Keeping clear of other actors and of the set."""

import math
from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import clamp, mix, ramp
from motion.core.vectors import ORIGIN, UP, Vec3, across, cross, dot, length, put_vec, unit, vec
from motion.rig.figure import FurnitureBox
from motion.world.neighbours import (
    BODY_RADIUS_M,
    SQUEEZED_M,
    TOUCHING_M,
    Neighbour,
    ObstacleBox,
    Surroundings,
    rows_near,
)

MAX_LIKINGS = 8
NOWHERE = Vec3(1e9, 0.0, 1e9)

PASSING_M = (1.5, 0.85, 0.62)  # someone hated, a stranger, someone loved
LOOK_AHEAD_S, SOONEST_S, NOTICE_M = 3.0, 0.5, 6.0
MERGED_M, PARTED_M, PARTING_M_S = 0.38, 0.56, 0.4
SLIDES_WITHIN_M, GAPS_A_SECOND = 2.0, 5.0  # nobody closes a gap faster than this
KEEP_RIGHT_M = 0.08  # settles which way two people pass when they meet head on
# Only slow steps come right up to the seat that it is making for, or a jostle could send it through that.
EDGES_UP_M_S, PASSES_OWN_SEAT_M = 0.5, 0.14


class Flock(NumpyRecord):
    key: int  # shared by those who keep together; 0 for none
    natural_m_s: float  # the speed that it would go alone
    pace_m_s: float
    turn: float  # radians to the left of its route


class Relations(NumpyRecord):
    """How an actor stands with those around it."""

    slot: int  # its own
    meeting: int  # the slot of the actor it is going to, or -1
    beside: int  # the slot of the one whose hand it holds, or -1
    seat: int  # the piece that it may come right up to, or -1
    liked_count: int
    liked: Annotated[Ints, MAX_LIKINGS]
    liking: Annotated[Floats, MAX_LIKINGS]  # -1 to 1
    flock: Flock
    merged: bool  # it stands in someone, and is stepping out


@kernel
def by_liking(distances: tuple[float, float, float], liking: float) -> float:
    return mix(distances[1], distances[2] if liking > 0.0 else distances[0], abs(liking))


@kernel
def _passing_distance(relations: Relations, other: Neighbour) -> float:
    if other.flock != 0 and other.flock == relations.flock.key:
        return PASSING_M[2]
    for i in range(relations.liked_count):
        if relations.liked[i] == other.slot:
            return by_liking(PASSING_M, relations.liking[i])
    return PASSING_M[1]


@kernel
def dodge(position: Vec3, wish: Vec3, remaining_m: float, relations: Relations, around: Surroundings) -> Vec3:
    """Bend the wished velocity, early and gently, so as to pass everyone at a comfortable distance."""
    speed = length(wish)
    sidestep = ORIGIN
    right = cross(unit(wish), UP)
    for row in rows_near(around, position, NOTICE_M):
        other = around.actors[row]
        if other.slot in (relations.slot, relations.meeting, relations.beside):
            continue
        apart = across(position - vec(other.position), UP)
        closing = wish - vec(other.velocity)
        nearest_s = -dot(apart, closing) / max(dot(closing, closing), 1e-6)
        if nearest_s <= 0.0:
            continue
        # Someone who stands beyond the mark is not in the way, and on the mark comfort gives way to arriving.
        nearest_s = min(nearest_s, remaining_m / max(speed, 0.01))
        comfort = mix(TOUCHING_M, _passing_distance(relations, other), ramp(remaining_m, 0.4, 1.6))
        miss = apart + closing * nearest_s
        if dot(miss, miss) >= comfort * comfort:
            continue
        shortfall = (comfort - length(miss)) * ramp(nearest_s, LOOK_AHEAD_S, 0.6 * LOOK_AHEAD_S)
        away = unit(across(miss, unit(closing)) + right * KEEP_RIGHT_M)
        sidestep += away * (1.5 * shortfall / max(nearest_s, SOONEST_S))
    bent = wish + sidestep
    return bent * min(speed / max(length(bent), 1e-9), 1.0)


@kernel
def step_out(position: Vec3, whim: Vec3, relations: Relations, around: Surroundings) -> Vec3:
    """The velocity that parts an actor from any that it stands in. On one point, each follows its `whim`."""
    away = ORIGIN
    within_m = PARTED_M if relations.merged else MERGED_M
    relations.merged = False
    for row in rows_near(around, position, within_m):
        other = around.actors[row]
        if other.slot != relations.slot:
            apart = across(position - vec(other.position), UP)
            away = away + unit(apart + whim * 0.02) + whim * 0.2
            relations.merged = True
    return unit(away) * PARTING_M_S


@kernel
def room_to_shift(
    position: Vec3, most_m: float, seat: Vec3, relations: Relations, around: Surroundings
) -> float:
    """How far someone who stays where they are may put a foot. Two neighbours share what is between them.

    Whatever is under `seat` is not in the way.
    """
    room_m = most_m
    for row in rows_near(around, position, TOUCHING_M + 2.0 * most_m):
        if around.actors[row].slot != relations.slot:
            apart_m = length(across(position - vec(around.actors[row].position), UP))
            room_m = min(room_m, (apart_m - TOUCHING_M) / 2)
    for i in range(around.obstacle_count):
        box = around.obstacles[i]
        apart = across(position - vec(box.position), UP)
        if dot(apart, apart) < (box.half_width + box.half_depth + BODY_RADIUS_M + most_m) ** 2:
            sat_on = _from_box(box, across(seat - vec(box.position), UP))[1] == 0.0
            room_m = room_m if sat_on else min(room_m, _from_box(box, apart)[1] - BODY_RADIUS_M)
    return room_m


@kernel
def find_furniture(
    furniture: FurnitureBox, position: Vec3, within_m: float, is_seat: bool, around: Surroundings
) -> bool:
    """Write the nearest seat, or the nearest other thing that an arm could meet, if there is one."""
    found = False
    for i in range(around.obstacle_count):
        box = around.obstacles[i]
        apart = across(position - vec(box.position), UP)
        is_far = dot(apart, apart) >= (box.half_width + box.half_depth + within_m) ** 2
        if is_far or box.solid_m[1] <= 0.0 or box.is_seat != is_seat:
            continue
        gap_m = _from_box(box, apart)[1]
        if 0.0 < gap_m < within_m:
            found, within_m = True, gap_m
            half_m = (box.solid_m[1] - box.solid_m[0]) / 2
            put_vec(furniture.centre, vec(box.position) + UP * (box.solid_m[0] + half_m))
            put_vec(furniture.half_size, Vec3(box.half_width, half_m, box.half_depth))
            furniture.sine, furniture.cosine = math.sin(box.yaw), math.cos(box.yaw)
    return found


@kernel
def keep_out(position: Vec3, velocity: Vec3, relations: Relations, around: Surroundings) -> Vec3:
    """Drop the part of the velocity that would carry the actor into anything, so that it slides by."""
    for row in rows_near(around, position, SLIDES_WITHIN_M):
        other = around.actors[row]
        if other.slot != relations.slot and other.slot != relations.beside:
            apart = across(position - vec(other.position), UP)
            velocity = _slide(velocity, unit(apart), length(apart) - TOUCHING_M)
    for i in range(around.obstacle_count):
        box = around.obstacles[i]
        apart = across(position - vec(box.position), UP)
        within_m = box.half_width + box.half_depth + SLIDES_WITHIN_M
        is_own = box.piece == relations.seat
        if dot(apart, apart) < within_m * within_m and not (is_own and length(velocity) < EDGES_UP_M_S):
            outward, gap = _from_box(box, apart)
            velocity = _slide(velocity, outward, gap - (PASSES_OWN_SEAT_M if is_own else BODY_RADIUS_M))
    return velocity if relations.merged else _stop_if_wedged(position, velocity, relations, around)


@kernel
def _stop_if_wedged(position: Vec3, velocity: Vec3, relations: Relations, around: Surroundings) -> Vec3:
    """Sliding along one side of too narrow a gap would press the actor into whoever is the other."""
    for row in rows_near(around, position, SQUEEZED_M + length(velocity) / GAPS_A_SECOND):
        apart = across(position - vec(around.actors[row].position), UP)
        inward = -dot(velocity, unit(apart))
        fastest = GAPS_A_SECOND * max(length(apart) - SQUEEZED_M, 0.0)
        if inward > fastest + 1e-6 and around.actors[row].slot != relations.slot:
            velocity = velocity * (fastest / inward)
    return velocity


@kernel
def _slide(velocity: Vec3, outward: Vec3, gap_m: float) -> Vec3:
    fastest_inward = GAPS_A_SECOND * max(gap_m, 0.0)
    return velocity + outward * max(-dot(velocity, outward) - fastest_inward, 0.0)


@kernel
def _from_box(box: ObstacleBox, apart: Vec3) -> tuple[Vec3, float]:
    """The way out from a box, and the distance to it."""
    turn = yawed(box.yaw)
    p = unrotate(turn, apart)
    gap = p - Vec3(
        clamp(p.x, -box.half_width, box.half_width), 0.0, clamp(p.z, -box.half_depth, box.half_depth)
    )
    if dot(gap, gap) > 0.0:
        return rotate(turn, unit(gap)), length(gap)
    if box.half_width - abs(p.x) < box.half_depth - abs(p.z):
        return rotate(turn, Vec3(math.copysign(1.0, p.x), 0.0, 0.0)), 0.0
    return rotate(turn, Vec3(0.0, 0.0, math.copysign(1.0, p.z))), 0.0
