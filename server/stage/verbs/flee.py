"""Running away."""

import math

import numpy as np

from common.arrays import Floats
from common.names import actor_id
from motion.api import crowd, placement, walking
from motion.core.vectors import Vec3, heading_to
from motion.world.crowd import Others, distances, rings
from motion.world.paths import Boxes, NoPathError, find_path
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import ActionError
from server.stage.verbs.crowding import CLEAR_OF_SET_M, others_of
from server.stage.verbs.routing import REPLAN_S, Destination, flock_key, go
from server.stage.verbs.walk import get_up

BEYOND_M, ROOM_M, THREAT_MOVED_M = 0.6, 1.15, 1.0
LATER_S_PER_M, LATEST_NOTICE_S = 0.08, 1.5  # before it takes its course from the others
TOGETHER_M, SAME_SIDE = 4.0, -0.1  # the second is the cosine between two ways out
BEARINGS = 90
MOST_SEARCHES, MOST_DASHES, WORTH_RUNNING_M = 4, 6, 0.5
KEEPS_COURSE = 0.6  # metres of further running, rather than go a metre wide of the way out


def flee(ctx: ActionContext, cue: cues.Flee) -> bool:
    world, action = ctx.world, ctx.action
    threat = places.spot(world, cue.target)
    key = flock_key("flee", actor_id(cue.target) if isinstance(cue.target, str) else str(threat[::2]))

    def goal() -> Destination:
        # The hindmost choose first, and so the nearest places. Nobody then has to push through to theirs.
        later_s = min(LATER_S_PER_M * math.dist(places.spot(world, ctx.who), threat), LATEST_NOTICE_S)
        noticed = "noticed" not in action.steps and ctx.pause("notice", later_s)
        if noticed or math.dist(ctx.first("threat", lambda: threat), threat) > THREAT_MOVED_M:
            action.steps["noticed"], action.points = True, {}
        if isinstance(cue.target, str):
            ctx.look_again_in(REPLAN_S)
        refuge = ctx.first("refuge", lambda: _refuge(ctx, threat, cue.distance, key))
        walking.reserve(ctx.body, refuge if "noticed" in action.steps else None)
        return Destination(refuge, heading_to(refuge, threat), loose=True)

    for dash in range(MOST_DASHES):
        safe = math.dist(places.spot(world, ctx.who)[::2], threat[::2]) >= cue.distance
        if f"dash {dash}" not in action.steps:
            if safe:
                return True
            action.points.pop("refuge", None)
        if not (get_up(ctx) and go(ctx, f"dash {dash}", goal, walking.Pace(key, running=True))):
            return False
    raise _cornered(ctx, cue.distance)


def _cornered(ctx: ActionContext, distance_m: float) -> ActionError:
    return ActionError("no_path", f'"{ctx.who}" is cornered, and cannot get {distance_m:g} m away.')


def _way_out(ctx: ActionContext, others: Others, threat: Vec3, flock: int) -> Floats:
    """Straight away from it, for the knot of people that this actor runs with."""
    here = placement.steered_position(ctx.body)
    ahead = placement.steered_ahead(ctx.body)
    own = np.array((here - threat + ahead * 0.01)[::2])
    own /= np.linalg.norm(own)
    fleeing = (crowd.flocks(ctx.world.bodies, others.slots) == flock) & (others.staying == 0)
    spots = others.spots[fleeing & (distances(others.spots, here) < TOGETHER_M)]
    ways = (spots - threat[::2]) / np.maximum(distances(spots, threat), 0.01)[:, None]
    shared: Floats = own + ways[ways @ own > SAME_SIDE].sum(axis=0)
    return shared / float(np.linalg.norm(shared))


def _candidates(here: Vec3, way: Floats, least_m: float, most_m: float) -> Floats:
    """Places to run to, the handiest first."""
    radii = np.r_[np.linspace(0.1, 0.9, 5) * least_m, np.linspace(least_m, most_m, 12)]
    turns = np.linspace(0, math.tau, BEARINGS, endpoint=False)
    cost = radii[:, None] * (1.0 + KEEPS_COURSE * np.minimum(turns, math.tau - turns))
    spots = rings(np.array(here[::2]), radii, math.atan2(*way), BEARINGS).reshape(-1, 2)
    return spots[np.argsort(cost, axis=None, kind="stable")]


def _refuge(ctx: ActionContext, threat: Vec3, distance_m: float, flock: int) -> Vec3:
    """The handiest free place that is far enough off. Failing that, the furthest in plain sight."""
    position = placement.steered_position(ctx.body)
    others = others_of(ctx)
    boxes = ctx.world.set.boxes()
    here = np.array(position[::2])
    apart_m = math.dist(position[::2], threat[::2])
    least_m = max(distance_m - apart_m, 0.0) + BEYOND_M
    spots = _candidates(position, _way_out(ctx, others, threat, flock), least_m, least_m + 2 * apart_m + 2.0)
    near = boxes.near(here, least_m + 2 * apart_m + 2.0 + 2 * CLEAR_OF_SET_M)
    off_m = distances(spots, threat)
    walls = near.only(near.gaps(here) > 0)
    searches = 0
    for spot in spots[off_m > distance_m + BEYOND_M / 2]:
        if (near.gaps(spot) < CLEAR_OF_SET_M).any() or others.nearest_m(spot) < ROOM_M:
            continue
        if not walls.crossed(spot, here).any() or _has_path(boxes, here, spot):
            return Vec3(float(spot[0]), position.y, float(spot[1]))
        if (searches := searches + 1) == MOST_SEARCHES:
            break
    clear = (near.gaps(spots) > CLEAR_OF_SET_M).all(axis=-1) & ~walls.crossed(spots, here).any(axis=-1)
    if (off_m * clear).max() < apart_m + WORTH_RUNNING_M:
        raise _cornered(ctx, distance_m)
    x, z = map(float, spots[np.argmax(off_m * clear)])
    return Vec3(x, position.y, z)


def _has_path(boxes: Boxes, start: Floats, end: Floats) -> bool:
    try:
        find_path(boxes, start, end)
    except NoPathError:
        return False
    return True
