"""Joins: when a value gets a new source, the difference between the two dies away. Speed is never broken.

This is inertialisation (Bollo, "Inertialization: High-Performance Animation Transitions in Gears of War").
The old source is not needed again. For two ticks the value goes straight on: the first measures how far it is
from the new source, and the second how fast they are parting.
"""

import math

from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import Quat, about, blend, from_turn, inverse, nearest, put_quat, quat, to_turn
from motion.core.scalars import ease
from motion.core.vectors import Vec3, between, length, put_vec, unit, vec

SHORTEST_S, S_PER_ROOT_RADIAN = 0.22, 0.36
COAST_S = 0.09  # how long the difference in speed takes to die away
FASTEST_PARTING = 14.0  # radians a second. Any more is a glitch in a source, and is not carried on.
FURTHEST_COAST = 0.6  # radians. A joint that was flung stops short of its limit.
DITHER_DRAG = 0.8  # a source that changes on every tick must not leave the value going straight on for ever


class JoinClock(NumpyRecord):
    """The clock that values which change source together share."""

    source: int
    active: bool
    ticks: int
    time_s: float
    distance: float  # the furthest that any value has to go, in radians or the like
    kept: float  # the share of the difference that is left
    coasted_s: float
    last_dt: float
    onward: float  # how much of its last step a value takes again


class Joined(NumpyRecord):
    """A rotation or a point."""

    last: Rotation
    before: Rotation
    offset: Vector
    drift: Vector


@kernel
def join_length_s(distance: float) -> float:
    return SHORTEST_S + S_PER_ROOT_RADIAN * math.sqrt(distance)


@kernel
def coasted(time_s: float) -> float:
    """How far a unit of speed has carried by now."""
    return COAST_S * (1.0 - math.exp(-time_s / COAST_S))


@kernel
def advance_join(join: JoinClock, source: int, dt: float) -> None:
    join.onward = dt / join.last_dt if join.last_dt > 0.0 else 0.0
    join.last_dt = dt
    if source != join.source:
        join.onward *= DITHER_DRAG if join.active and join.ticks < 2 else 1.0
        join.source, join.active, join.ticks = source, True, 0
        join.time_s, join.distance, join.kept = 0.0, 0.0, 1.0
    elif join.active:
        join.ticks += 1
        join.time_s += dt
        join.kept = 1.0 - ease(join.time_s / join_length_s(join.distance))
        join.coasted_s = coasted(join.time_s)
        join.active = join.kept > 0.0


@kernel
def join_rotation(join: JoinClock, value: Joined, wanted: Quat, importance: float) -> Quat:
    """`importance` is how much its angle counts towards the length of the join."""
    last, shown = quat(value.last), wanted
    if join.active and join.ticks < 2:
        shown = blend(quat(value.before), last, 1.0 + join.onward)
        if join.ticks == 0:
            put_vec(value.offset, to_turn(shown * inverse(wanted)))
            join.distance = max(join.distance, importance * length(vec(value.offset)))
        else:
            parted = to_turn(shown * inverse(from_turn(vec(value.offset)) * wanted))
            speed = min(length(parted) / join.coasted_s, FASTEST_PARTING)
            put_vec(value.drift, unit(parted) * speed)
    elif join.active:
        carried = FURTHEST_COAST * math.tanh(length(vec(value.drift)) * join.coasted_s / FURTHEST_COAST)
        drifted = about(unit(vec(value.drift)), carried * join.kept)
        shown = nearest(drifted * from_turn(vec(value.offset) * join.kept) * wanted, last)
    put_quat(value.before, last)
    put_quat(value.last, shown)
    return shown


@kernel
def join_point(join: JoinClock, value: Joined, wanted: Vec3, importance: float) -> Vec3:
    last, shown = vec(value.last), wanted
    if join.active and join.ticks < 2:
        shown = between(vec(value.before), last, 1.0 + join.onward)
        if join.ticks == 0:
            put_vec(value.offset, shown - wanted)
            join.distance = max(join.distance, importance * length(shown - wanted))
        else:
            put_vec(value.drift, (shown - wanted - vec(value.offset)) * (1.0 / join.coasted_s))
    elif join.active:
        shown = wanted + (vec(value.offset) + vec(value.drift) * join.coasted_s) * join.kept
    put_vec(value.before, last)
    put_vec(value.last, shown)
    return shown
