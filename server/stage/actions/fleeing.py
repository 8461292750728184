"""Running away."""

import math

import numpy as np

from motion.core.compiled import Floats
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server.stage import cues, places
from server.stage.actions.action import ActionError, Doing
from server.stage.actions.crowding import CLEAR_OF_SET_M, distances, others_of, rings
from server.stage.actions.moving import get_up
from server.stage.actions.routing import REPLAN_S, Goal, flock_key, go
from server.stage.names import actor_id
from server.stage.set.paths import NoPathError, find_path

BEYOND_M, ROOM_M, THREAT_MOVED_M, NOTICES_OTHERS_S = 0.6, 0.9, 1.0, 0.2
TOGETHER_M, SAME_SIDE = 4.0, -0.1  # the second is the cosine between two ways out
BEARINGS = 90
MOST_SEARCHES, MOST_DASHES, WORTH_RUNNING_M = 4, 6, 0.5
KEEPS_COURSE = 0.6  # metres of further running, rather than go a metre wide of the way out


def flee(doing: Doing, cue: cues.Flee) -> bool:
    company, action = doing.company, doing.action
    threat = places.spot(company, cue.target)
    key = flock_key("flee", actor_id(cue.target) if isinstance(cue.target, str) else str(threat[::2]))

    def set_pace() -> None:
        doing.body.route.hurried, doing.body.ties.flock.key = True, key
        action.points.pop("refuge", None)

    def goal() -> Goal:
        noticed = "noticed" not in action.steps and doing.pause("notice", NOTICES_OTHERS_S)
        if noticed or math.dist(doing.first("threat", lambda: threat), threat) > THREAT_MOVED_M:
            action.steps["noticed"], action.points = True, {}
        if isinstance(cue.target, str):
            doing.look_again_in(REPLAN_S)
        refuge = doing.first("refuge", lambda: _refuge(doing, threat, cue.distance, key))
        doing.body.route.has_berth, doing.body.route.berth[:] = "noticed" in action.steps, refuge
        return Goal(refuge, places.heading_to(refuge, threat), loose=True)

    for dash in range(MOST_DASHES):
        safe = math.dist(places.spot(company, doing.who)[::2], threat[::2]) >= cue.distance
        if safe and f"dash {dash}" not in action.steps:
            return True
        if not (get_up(doing) and go(doing, f"dash {dash}", goal, set_pace)):
            return False
    raise _cornered(doing, cue.distance)


def _cornered(doing: Doing, distance_m: float) -> ActionError:
    return ActionError("no_path", f'"{doing.who}" is cornered, and cannot get {distance_m:g} m away.')


def _way_out(doing: Doing, threat: Vec3, key: int) -> Floats:
    """Straight away from it, for the knot of people that this actor runs with."""
    guide, others = doing.body.root.guide, others_of(doing)
    own = (guide.position - threat + np.array(rotate(yawed(guide.heading), FORWARD)) * 0.01)[::2]
    own /= np.linalg.norm(own)
    fleeing = (doing.company.records["body"]["ties"]["flock"]["key"][others.slots] == key) & (
        others.staying == 0
    )
    spots = others.spots[fleeing & (distances(others.spots, guide.position) < TOGETHER_M)]
    ways = (spots - threat[::2]) / np.maximum(distances(spots, threat), 0.01)[:, None]
    shared: Floats = own + ways[ways @ own > SAME_SIDE].sum(axis=0)
    return shared / float(np.linalg.norm(shared))


def _refuge(doing: Doing, threat: Vec3, distance_m: float, key: int) -> Vec3:
    """The handiest place that is far enough off. Failing that, the furthest in plain sight."""
    position, way, boxes = (
        doing.body.root.guide.position,
        _way_out(doing, threat, key),
        doing.company.set.boxes(),
    )
    here, apart_m = position[::2], math.dist(position[::2], threat[::2])
    least_m = max(distance_m - apart_m, 0.0) + BEYOND_M
    radii = np.r_[np.linspace(0.1, 0.9, 5) * least_m, least_m + np.linspace(0.0, 2 * apart_m + 2.0, 12)]
    spots = rings(here, radii, math.atan2(*way), BEARINGS).reshape(-1, 2)
    spots = spots[boxes.gaps(spots).min(axis=-1, initial=math.inf) > CLEAR_OF_SET_M]
    spots = spots[others_of(doing).nearest_m(spots) > ROOM_M]
    off_m, run_m = distances(spots, threat), distances(spots, position)
    in_sight = boxes.only(boxes.gaps(here) > 0).crossed(spots, here).sum(axis=-1) == 0
    cost = run_m + KEEPS_COURSE * run_m * np.arccos(np.clip((spots - here) @ way / run_m, -1.0, 1.0))
    searches = 0
    for row in np.argsort(cost):
        if off_m[row] < distance_m + BEYOND_M / 2 or (searches == MOST_SEARCHES and not in_sight[row]):
            continue
        try:
            searches += not in_sight[row]
            find_path(boxes, here, spots[row])
        except NoPathError:
            continue
        return Vec3(spots[row, 0], position[1], spots[row, 1])
    if not (in_sight & (off_m > apart_m + WORTH_RUNNING_M)).any():
        raise _cornered(doing, distance_m)
    x, z = spots[np.argmax(off_m * in_sight)]
    return Vec3(x, position[1], z)
