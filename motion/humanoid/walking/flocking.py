"""Travelling in company, after Reynolds's "Flocks, Herds, and Schools".

Each companion matches the others' velocity, keeps to their centre, and holds a cruising distance from its
neighbours, which is both its separation and its place in the line.
"""

import math

from motion.core.compiled import kernel
from motion.core.scalars import clamp, mix, ramp
from motion.core.vectors import ORIGIN, UP, Vec3, across, cross, dot, length, put_vec, unit, vec
from motion.humanoid.root import Guide
from motion.humanoid.walking.avoidance import Flock, Relations
from motion.humanoid.walking.steering import Route
from motion.world.neighbours import Neighbour, Surroundings, rows_near

SAME_GOAL_M, RUNNING_SAME_GOAL_M, IN_SIGHT_M = 4.0, 8.0, 15.0
TOWARDS_SLOWEST = 0.6  # the common pace lies this far from the mean to the slowest
PACE_PER_M, LEAST_PACE, MOST_PACE = 0.35, 0.55, 1.25  # for each metre behind the others
WAITS_FROM_M, WAITS_BY_M, LEAST_RUNNING_PACE = 1.5, 3.5, 0.8
CRUISING_M, RUNNING_CRUISING_M, ABREAST_M = 0.8, 1.05, 1.8
# Turns from the way to go, in radians: for each metre amiss, and for each radian of the others' course.
SEPARATION, CENTRING, MATCHING, MOST_TURN = 1.1, 0.3, 0.3, 0.55
NO_ROOM_M, ROOM_M = 0.5, 2.0  # from a corner or the end, where each takes its own line


@kernel
def show_flock(shown: Neighbour, relations: Relations, guide: Guide, route: Route) -> None:
    """Tell the others what they need in order to keep company."""
    shown.flock = relations.flock.key if route.active and relations.flock.natural_m_s > 0.0 else 0
    if shown.flock:
        shown.natural_m_s, shown.hurried = relations.flock.natural_m_s, route.hurried
        shown.remaining = guide.remaining
        put_vec(shown.goal, vec(route.points[route.count - 1]))


@kernel
def keep_company(
    guide: Guide, route: Route, natural_m_s: float, relations: Relations, around: Surroundings
) -> None:
    """Set the flock's pace, and its turn from the route."""
    flock = relations.flock
    position = vec(guide.position)
    to_next = across(vec(route.points[route.next]) - position, UP)
    left = cross(UP, unit(to_next))
    cruising_m = RUNNING_CRUISING_M if route.hurried else CRUISING_M
    count = 1
    slowest = natural_m_s
    speeds = natural_m_s
    lead_m = 0.0
    most_lead_m = 0.0
    centre = ORIGIN
    course = ORIGIN
    crowding_m = 0.0
    nearest_m = math.inf
    for row in rows_near(around, position, IN_SIGHT_M):
        other = around.actors[row]
        if other.flock != flock.key or other.slot == relations.slot or not _goes_along(other, route):
            continue
        offset = vec(other.position) - position
        count += 1
        slowest = min(slowest, other.natural_m_s)
        speeds += other.natural_m_s
        lead_m += other.remaining - guide.remaining
        most_lead_m = max(most_lead_m, other.remaining - guide.remaining)
        centre, course = centre + offset, course + vec(other.velocity)
        crowding_m += _crowding_m(offset, left, cruising_m, other.slot > relations.slot)
        nearest_m = min(nearest_m, abs(dot(offset, left)))

    flock.natural_m_s = flock.pace_m_s = natural_m_s
    flock.turn = 0.0
    if count > 1:
        _match_pace(flock, mix(speeds / count, slowest, TOWARDS_SLOWEST), lead_m / count, most_lead_m, route)
        flock.pace_m_s = mix(natural_m_s, flock.pace_m_s, ramp(guide.remaining, NO_ROOM_M, ROOM_M))
        astray_m = math.copysign(max(nearest_m - cruising_m, 0.0), dot(centre, left))
        matching = dot(course, left) / max(length(course), count * 0.5)
        turn = CENTRING * astray_m - SEPARATION * crowding_m + MATCHING * matching
        room = ramp(min(length(to_next), guide.remaining), NO_ROOM_M, ROOM_M)
        flock.turn = clamp(turn, -MOST_TURN, MOST_TURN) * room


@kernel
def _goes_along(other: Neighbour, route: Route) -> bool:
    same_goal_m = RUNNING_SAME_GOAL_M if route.hurried else SAME_GOAL_M
    return (
        other.hurried == route.hurried
        and length(vec(other.goal) - vec(route.points[route.count - 1])) < same_goal_m
    )


@kernel
def _crowding_m(offset: Vec3, left: Vec3, cruising_m: float, takes_left: bool) -> float:
    """How far a companion is too near, positive on the left. Two who are in line agree their sides."""
    aside_m = dot(offset, left) + (0.01 if takes_left else -0.01)
    abreast = ramp(length(across(offset, left)), ABREAST_M, ABREAST_M / 2)
    return math.copysign(max(cruising_m - abs(aside_m), 0.0), aside_m) * abreast


@kernel
def _match_pace(flock: Flock, common_m_s: float, lead_m: float, most_lead_m: float, route: Route) -> None:
    """Those ahead slow down, and wait for a straggler unless they are running."""
    share = clamp(1.0 - PACE_PER_M * lead_m, LEAST_PACE, MOST_PACE)
    if route.hurried:
        flock.pace_m_s = common_m_s * max(share, LEAST_RUNNING_PACE)
    else:
        flock.pace_m_s = common_m_s * share * ramp(most_lead_m, WAITS_BY_M, WAITS_FROM_M)
