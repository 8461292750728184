"""Joins: when a value gets a new source, the difference between the two dies away. Speed is never broken.

The old source is not needed again. For two ticks the value goes straight on: the first measures how far it is
from the new source, and the second how fast they are parting. Then it fades from a stand-in for the old one.

If the sources are alike, as at the seam of a loop, the stand-in moves with the new one (Bollo,
"Inertialization: High-Performance Animation Transitions in Gears of War"). If not, that would add a run's
swing to a standing arm and fling it, so the stand-in coasts to a stop (Holden, "Dead Blending").
"""

import math

from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    about,
    blend,
    from_turn,
    inverse,
    nearest,
    put_quat,
    quat,
    to_turn,
)
from motion.core.scalars import ease, mix, ramp
from motion.core.trigonometry import hypot
from motion.core.vectors import Vec3, between, length, put_vec, unit, vec

SHORTEST_S, S_PER_ROOT_RADIAN = 0.22, 0.36
COAST_S = 0.09  # how long the difference in speed takes to die away
FASTEST_PARTING = 14.0  # radians a second. Any more is a glitch in a source, and is not carried on.
FURTHEST_COAST = 0.6  # radians. A joint that was flung stops short of its limit.
UNLIKE_FROM = (0.5, 1.2)  # radians
PARTING_COUNTS_S = 0.12  # sources that are parting count as being as far apart as they would be by then
DRAGGED_FROM = (1.8, 2.8)  # radians. A stand-in that is left so far behind, as by a somersault, follows.
TOO_SMALL_TO_FLING = 0.2  # in importance. Fingers are over half of the bones, and take a cheaper join.
DITHER_DRAG = 0.8  # a source that changes on every tick must not leave the value going straight on for ever


class JoinClock(NumpyRecord):
    """The clock that values which change source together share."""

    source: int
    active: bool
    ticks: int
    time_s: float
    distance: float  # the furthest that any value has to go, in radians or the like
    unlike: float  # 1 if the stand-in only coasts
    kept: float  # the share of the difference that is left
    coasted_s: float
    last_dt: float
    onward: float  # how much of its last step a value takes again


class Joined(NumpyRecord):
    """A rotation or a point, as it was shown in the last two ticks."""

    last: Rotation
    before: Rotation


class Gap(NumpyRecord):
    """What a join knows of it. This is kept apart so that it stays out of the cache between joins."""

    source: Rotation  # as it was in the tick before
    offset: Vector  # of the stand-in from it
    speed: Vector  # when the source changed
    drift: Vector  # the same, less the new source's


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
        join.coasted_s, join.unlike = coasted(join.time_s), ramp(join.distance, *UNLIKE_FROM)
        join.active = join.kept > 0.0


@kernel
def keep_together(one: JoinClock, other: JoinClock) -> None:
    """Two that began together, and have just been measured, take the same time and go the same way."""
    if one.active and other.active and one.ticks == other.ticks == 1:
        one.distance = other.distance = max(one.distance, other.distance)


@kernel
def join_rotation(join: JoinClock, value: Joined, gap: Gap, wanted: Quat, importance: float) -> Quat:
    """`importance` is how much its angle counts towards the length of the join."""
    last, shown = quat(value.last), wanted
    if join.active and join.ticks < 2:
        shown = blend(quat(value.before), last, 1.0 + join.onward)
        if join.ticks == 0:
            put_quat(gap.source, wanted)
            put_vec(gap.offset, to_turn(shown * inverse(wanted)))
        else:
            put_vec(gap.speed, _turn_speed(join, last, shown))
            put_vec(gap.drift, _turn_speed(join, from_turn(vec(gap.offset)) * wanted, shown))
            _measure(join, gap, importance)
    elif join.active and importance < TOO_SMALL_TO_FLING:
        shown = from_turn((vec(gap.offset) + vec(gap.drift) * join.coasted_s) * join.kept) * wanted
    elif join.active:
        stays = join.unlike * (1.0 - ramp(length(vec(gap.offset)), *DRAGGED_FROM))
        if stays > 0.0:
            behind = blend(IDENTITY, quat(gap.source) * inverse(wanted), stays)
            put_vec(gap.offset, to_turn(from_turn(vec(gap.offset)) * behind))
        put_quat(gap.source, wanted)
        speed = between(vec(gap.drift), vec(gap.speed), stays)
        carried = length(speed) * join.coasted_s
        carried /= hypot(1.0, carried / FURTHEST_COAST)
        drifted = about(unit(speed), carried * join.kept)
        shown = nearest(drifted * from_turn(vec(gap.offset) * join.kept) * wanted, last)
    put_quat(value.before, last)
    put_quat(value.last, shown)
    return shown


@kernel
def _turn_speed(join: JoinClock, start: Quat, end: Quat) -> Vec3:
    turn = to_turn(end * inverse(start))
    return unit(turn) * min(length(turn) / join.coasted_s, FASTEST_PARTING)


@kernel
def _measure(join: JoinClock, gap: Gap, importance: float) -> None:
    apart = length(vec(gap.offset)) + PARTING_COUNTS_S * length(vec(gap.drift))
    join.distance = max(join.distance, importance * apart)


@kernel
def join_point(join: JoinClock, value: Joined, gap: Gap, wanted: Vec3, importance: float) -> Vec3:
    """Only its height can coast to a stop, since it must keep up with whatever carries it along."""
    last, shown = vec(value.last), wanted
    if join.active and join.ticks < 2:
        shown = between(vec(value.before), last, 1.0 + join.onward)
        if join.ticks == 0:
            put_vec(gap.source, wanted)
            put_vec(gap.offset, shown - wanted)
        else:
            put_vec(gap.speed, (shown - last) * (1.0 / join.coasted_s))
            put_vec(gap.drift, (shown - wanted - vec(gap.offset)) * (1.0 / join.coasted_s))
            _measure(join, gap, importance)
    elif join.active:
        gap.offset[1] += (gap.source[1] - wanted.y) * join.unlike
        put_vec(gap.source, wanted)
        speed = Vec3(gap.drift[0], mix(gap.drift[1], gap.speed[1], join.unlike), gap.drift[2])
        shown = wanted + (vec(gap.offset) + speed * join.coasted_s) * join.kept
    put_vec(value.before, last)
    put_vec(value.last, shown)
    return shown
