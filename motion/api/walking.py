"""Walk along a path, and turn on the spot. Paths are rows of (x, z)."""

import math
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.api.hands import is_reaching
from motion.api.seats import is_down
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, between, heading_to, length, vec
from motion.humanoid.state import Body
from motion.humanoid.walking.saddle import OFF

SETS_OFF_S = 0.3  # how far the body is behind its shuffle
STOPPING_S, STOPPING_S_PER_M_S = 0.4, 0.15


class Pace(NamedTuple):
    flock: int  # walkers who share this key keep together; 0 for none
    speed_m_s: float = 0.0  # 0 leaves it to the mood
    running: bool = False
    endless: bool = False  # it waits at the end of the path for the end to move on


class Arrival(NamedTuple):
    facing: float | None
    stop_short_m: float
    meeting: int  # the slot of the actor at the end, whom the path follows, or -1
    seat: int  # the piece that it may come right up to, or -1
    event_within_m: float  # the body has an event when this much of the way is left


class WalkProgress(NamedTuple):
    walking: bool
    blocked: bool
    endless: bool
    has_path: bool
    stalled_s: float


def start(body: Body, pace: Pace) -> None:
    """Give it an arrival and a path in the same tick."""
    route, flock = body.route, body.relations.flock
    route.active = True
    route.blocked = route.has_berth = False
    route.count = 0
    route.stalled_s = flock.natural_m_s = 0.0
    flock.key, route.speed, route.hurried, route.endless = pace


def set_arrival(body: Body, arrival: Arrival) -> None:
    route = body.route
    route.has_facing = arrival.facing is not None
    route.facing = arrival.facing or 0.0
    route.stop_short, route.near_m = arrival.stop_short_m, arrival.event_within_m
    body.relations.meeting, body.relations.seat = arrival.meeting, arrival.seat
    if arrival.facing is not None:
        body.attention.may_turn = False


def set_path(body: Body, path: Floats) -> None:
    route = body.route
    route.points[: len(path), ::2] = path
    route.count = len(path)
    route.next = 0
    route.nearest_yet, route.stalled_s = math.inf, 0.0


def reserve(body: Body, spot: Vec3 | None) -> None:
    """It will stand there, so others choose elsewhere."""
    body.route.has_berth = spot is not None
    if spot:
        body.route.berth[:] = spot


def change_flock(body: Body, old: int, new: int) -> None:
    if body.relations.flock.key == old and not body.route.endless:
        body.relations.flock.key = new


def stop(body: Body) -> None:
    body.route.active = False
    body.relations.meeting = body.relations.seat = -1
    body.root.guide.wished_heading = body.root.guide.heading


def face_if_idle(body: Body, place: Vec3, share: float = 1.0) -> None:
    """Turn towards a place, if the legs have nothing else to do and no hand is held anywhere."""
    sitting, guide = body.sitting, body.root.guide
    if is_free_to_step(body) and not body.route.active and sitting.settled and sitting.saddle.phase == OFF:
        turn = wrap(heading_to(vec(guide.position), place) - guide.heading)
        guide.wished_heading = guide.heading + share * turn
        body.attention.may_turn = False


def shuffle(body: Body, end: Vec3, heading: float, seconds: float, corner: Vec3 | None = None) -> None:
    """A few steps in a set time, sideways or backwards if need be. The way must be clear.

    Nothing but a cut stops it, since a door or a chair is moving too.
    """
    steps, guide = body.shuffle, body.root.guide
    steps.active, steps.time_s, steps.seconds = True, 0.0, seconds
    steps.start[:], steps.end[:] = guide.position, end
    steps.corner[:] = corner or between(vec(guide.position), end, 0.5)
    steps.start_heading, steps.end_heading = guide.heading, guide.heading + wrap(heading - guide.heading)
    body.attention.may_turn = False


def is_shuffling(body: Body) -> bool:
    return body.shuffle.active or body.sitting.slides


def progress(body: Body) -> WalkProgress:
    route = body.route
    return WalkProgress(route.active, route.blocked, route.endless, route.count > 0, route.stalled_s)


def path_ahead(body: Body) -> Floats:
    """From where it is."""
    route = body.route
    return np.vstack([body.root.guide.position[::2], route.points[route.next : route.count, ::2]])


def stopping_place(body: Body) -> Vec3:
    velocity = vec(body.root.guide.velocity)
    return vec(body.root.guide.position) + velocity * (STOPPING_S + STOPPING_S_PER_M_S * length(velocity))


def own_place(body: Body) -> Vec3:
    """The mark that it has paced away from, or else where it will stop."""
    return vec(body.pacing.mark) if body.pacing.active else stopping_place(body)


def own_heading(body: Body) -> float:
    return float(body.pacing.mark_heading if body.pacing.active else body.root.guide.heading)


def is_stepping(body: Body) -> bool:
    return body.gait.stepping


def is_free_to_step(body: Body) -> bool:
    return not (is_down(body) or body.external.owns_root or is_reaching(body))
