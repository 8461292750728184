"""Move the guide along a route: speed up, round corners, brake, and end on the mark facing the right way."""

import math
from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, wrap
from motion.core.vectors import ORIGIN, UP, Vec3, across, between, length, put_vec, unit, vec
from motion.humanoid.limbs.foot import Feet
from motion.humanoid.root import Guide
from motion.humanoid.walking.avoidance import Relations, dodge, keep_out
from motion.world.neighbours import Surroundings
from motion.world.paths import MAX_WAYPOINTS

CORNER_M = 0.3  # the next leg begins this far before a waypoint
ARRIVED_M = 0.004
SHUFFLE_M = 0.55  # a mark nearer than this is reached without turning towards it
SHUFFLE_M_S = 0.42

ORDINARY_M_S = 1.3  # a faster actor also speeds up and brakes harder
ACCELERATION_M_S2 = 1.8
BRAKING_M_S2 = 0.9  # an unhurried stop takes about a metre
CREEP_M_S = 0.15  # rounds off the end of the braking curve
TURN_RATE = 190.0 * DEGREE
AHEAD_OF_FEET = 46.0 * DEGREE
SLOWS_FROM, STOPS_BY = 24.0 * DEGREE, 138.0 * DEGREE  # between the way to go and the heading
TOLERATED_TWIST, FEET_HOLD_BACK = (
    15.0 * DEGREE,
    0.8,
)  # the share of any further twist that slows a walk
WAITING_M_S = 0.15  # anyone slower is waiting for a companion, and is not held up
PATIENCE_S, HEADWAY_M, OVERSHOOT_M = 5.0, 0.05, 0.6


class Route(NumpyRecord):
    active: bool
    count: int
    next: int
    points: Annotated[Floats, MAX_WAYPOINTS, 3]
    speed: float  # 0 leaves it to the mood
    hurried: bool  # at a run
    stop_short: float  # of the last point, which is then someone to face
    endless: bool  # following: it waits at the end for the point to move on
    has_facing: bool
    facing: float
    nearest_yet: float
    stalled_s: float
    blocked: bool
    near_m: float  # the body has an event when this much of the way is left
    has_berth: bool  # it has chosen where to stand at the end, and others choose elsewhere
    berth: Vector


@kernel
def steer(
    guide: Guide,
    route: Route,
    cruise_m_s: float,
    aside: Vec3,
    relations: Relations,
    around: Surroundings,
    dt: float,
) -> None:
    """`aside` is a velocity that is wanted whatever the route."""
    position = vec(guide.position)
    speed_now = length(vec(guide.velocity))
    briskness = max(cruise_m_s, speed_now, ORDINARY_M_S) / ORDINARY_M_S
    wish = unhindered = ORIGIN
    if route.active:
        way = _find_way(guide, route)
        if relations.flock.key:
            way = rotate(yawed(relations.flock.turn), way)
        braking = BRAKING_M_S2 * briskness
        speed = min(cruise_m_s, math.sqrt(2.0 * braking * guide.remaining + CREEP_M_S**2) - CREEP_M_S)
        wish = dodge(
            position, way * min(speed, 0.7 * guide.remaining / dt), guide.remaining, relations, around
        )
        _choose_heading(guide, route, wish if guide.remaining > SHUFFLE_M else way)
        unhindered = wish
        wish = _as_fast_as_facing_allows(guide, wish)
        _mind_the_headway(route, guide.remaining, speed_now, dt)
        if cruise_m_s < WAITING_M_S:
            route.stalled_s = 0.0
    else:
        guide.remaining = length(vec(guide.velocity)) ** 2 / (2.0 * ACCELERATION_M_S2 * briskness)

    wish, unhindered = wish + aside, unhindered + aside
    change = wish - vec(guide.velocity)
    velocity = vec(guide.velocity) + unit(change) * min(length(change), ACCELERATION_M_S2 * briskness * dt)
    if length(velocity) > 0.0:
        velocity = keep_out(position, velocity, relations, around)
    put_vec(guide.wish, between(wish, unhindered, 0.5))  # by the next footfall, it will be further round
    put_vec(guide.velocity, velocity)
    put_vec(guide.position, position + velocity * dt)


@kernel
def turn_guide(guide: Guide, feet: Feet, dt: float) -> None:
    """Turn towards the wished heading, but never so far from a planted foot that the hip would be wrung."""
    allowed = guide.wished_heading
    guide.ahead_of_feet = 0.0
    for foot in feet:
        square = foot.footprint_yaw - foot.home_yaw
        guide.ahead_of_feet = max(guide.ahead_of_feet, abs(guide.heading - square) - TOLERATED_TWIST)
        if foot.planted:
            allowed = clamp(
                allowed,
                min(square - AHEAD_OF_FEET, guide.heading),
                max(square + AHEAD_OF_FEET, guide.heading),
            )
    guide.heading += clamp(allowed - guide.heading, -TURN_RATE * dt, TURN_RATE * dt)


@kernel
def has_arrived(guide: Guide, route: Route) -> bool:
    return (
        guide.remaining < ARRIVED_M and abs(guide.wished_heading - guide.heading) < 0.01 and not route.endless
    )


@kernel
def _find_way(guide: Guide, route: Route) -> Vec3:
    """The direction of the next waypoint. Also measures how far there is to go."""
    to_next = across(vec(route.points[route.next]) - vec(guide.position), UP)
    if route.next < route.count - 1 and length(to_next) < CORNER_M:
        route.next += 1
        to_next = across(vec(route.points[route.next]) - vec(guide.position), UP)
    remaining = length(to_next) - route.stop_short
    for i in range(route.next + 1, route.count):
        remaining += length(across(vec(route.points[i]) - vec(route.points[i - 1]), UP))
    guide.remaining = max(remaining, 0.0)
    return unit(to_next)


@kernel
def _choose_heading(guide: Guide, route: Route, way: Vec3) -> None:
    if guide.remaining > SHUFFLE_M or (route.stop_short > 0.0 and not route.has_facing):
        if length(way) > 0.01:
            _wish_heading(guide, math.atan2(way.x, way.z))
    elif route.has_facing:
        _wish_heading(guide, route.facing)


@kernel
def _wish_heading(guide: Guide, heading: float) -> None:
    # Near a half turn, keep to the side already chosen.
    continued = guide.wished_heading + wrap(heading - guide.wished_heading)
    far_round = abs(continued - guide.heading) > 200.0 * DEGREE
    guide.wished_heading = guide.heading + wrap(heading - guide.heading) if far_round else continued


@kernel
def _as_fast_as_facing_allows(guide: Guide, wish: Vec3) -> Vec3:
    """People slow to about two thirds for a right angle, and turn round before they set off."""
    speed = length(wish)
    askew = abs(wrap(math.atan2(wish.x, wish.z) - guide.heading)) + FEET_HOLD_BACK * guide.ahead_of_feet
    sideways = min(speed, SHUFFLE_M_S) if guide.remaining <= SHUFFLE_M else 0.0
    return unit(wish) * mix(speed, sideways, ramp(askew, SLOWS_FROM, STOPS_BY))


@kernel
def _mind_the_headway(route: Route, remaining_m: float, speed_m_s: float, dt: float) -> None:
    route.stalled_s += dt
    if speed_m_s > SHUFFLE_M_S and remaining_m > route.nearest_yet + OVERSHOOT_M:
        route.nearest_yet = remaining_m  # carried on by its speed, not held up
    if remaining_m < route.nearest_yet - HEADWAY_M or remaining_m < ARRIVED_M or route.endless:
        route.nearest_yet, route.stalled_s = remaining_m, 0.0
    route.blocked = route.stalled_s > PATIENCE_S
