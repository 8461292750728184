"""Walking, running, turning, and getting up to do so."""

import math

import numpy as np

from common.names import actor_id
from motion.api import by_liking, clips, placement, seats, supports, walking
from motion.core.vectors import Vec3, heading_to
from motion.world.crowd import rings
from motion.world.neighbours import BODY_RADIUS_M
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import ActionError
from server.stage.verbs.chairs import push_back
from server.stage.verbs.routing import Destination, flock_key, go

TALKING_M = (2.2, 1.1, 0.62)  # from someone hated, a stranger, someone loved
ASKEW_COSTS_M = 6.0
BESIDE_M = 0.6  # from a thing that is walked to


def walk(ctx: ActionContext, cue: cues.Walk | cues.Run) -> bool:
    flock = 0 if cue.follow else flock_key("group", ctx.state.group)
    pace = walking.Pace(flock, cue.speed or 0.0, isinstance(cue, cues.Run), cue.follow)
    return get_up(ctx) and go(ctx, "walk", lambda: _goal_of(ctx, cue), pace)


def _goal_of(ctx: ActionContext, cue: cues.Walk | cues.Run) -> Destination:
    world = ctx.world
    name = actor_id(cue.to) if isinstance(cue.to, str) else ""
    goal = Destination(places.spot(world, cue.to), stop_short=cue.distance or 0.0, loose=True)
    if name in world.actors:
        distance = cue.distance or by_liking(TALKING_M, ctx.state.liking.get(name, 0.0))
        goal = goal._replace(meeting=name, stop_short=distance)
    elif name and world.set.things[name].kind == "mark":
        goal = goal._replace(facing=world.set.yaw(name) if world.set.things[name].shape == "arrow" else None)
    elif name and not cue.distance:
        if ctx.has_moved("thing", goal.position):
            ctx.action.points.clear()
        widest = max(world.set.things[name].size[::2])
        middle = goal.position
        spot = ctx.first("beside", lambda: spot_beside(ctx, middle, BESIDE_M, widest + 2 * BESIDE_M))
        goal = Destination(spot, heading_to(spot, middle), loose=True)
    if cue.facing is not None:
        goal = goal._replace(facing=places.heading(world, cue.facing, goal.position))
    return goal


def join(ctx: ActionContext, cue: cues.Join) -> bool:
    before = flock_key("group", ctx.state.group)
    ctx.state.group = actor_id(cue.group) if cue.group else ""
    walking.change_flock(ctx.body, before, flock_key("group", ctx.state.group))
    return True


def turn(ctx: ActionContext, cue: cues.Turn) -> bool:
    def goal() -> Destination:
        here = ctx.first("here", lambda: walking.own_place(ctx.body))
        if cue.by is None:
            return Destination(here, places.heading(ctx.world, cue.to or 0.0, here))
        facing = walking.own_heading(ctx.body) + math.radians(cue.by)
        return Destination(here, ctx.action.numbers.setdefault("facing", facing))

    return get_up(ctx) and go(ctx, "turn", goal)


def get_up(ctx: ActionContext, name: str = "get up") -> bool:
    def rise() -> None:
        if ctx.state.posture or seats.is_sitting(ctx.body):
            ctx.scheduler.let_go_of_reaches(ctx)
            ctx.world.leave_posture(ctx.who)
        if seats.is_sitting(ctx.body):
            ctx.state.seat = ""
            seats.rise(ctx.body)

    def is_up() -> bool:
        if seats.is_crouching(ctx.body):
            ctx.scheduler.let_go_of_reaches(ctx)
            ctx.look_again_in(0.05)
            return False
        if not clips.is_back_on_its_feet(ctx.body):
            ctx.look_again_in(0.05)
            return False
        return seats.is_settled(ctx.body) and not supports.is_off_its_feet(ctx.body)

    return push_back(ctx, name) and ctx.step(name, rise, is_up)


def spot_beside(
    ctx: ActionContext, target: Vec3, best_m: float, furthest_m: float, square_to: float | None = None
) -> Vec3:
    """The handiest free place to stand: near the actor, and as near as may be to `best_m` from the target."""
    here, centre = np.array(placement.steered_position(ctx.body)[::2]), np.array(target[::2])
    radii = np.linspace(best_m, furthest_m, 24)[:, None]
    spots = rings(centre, radii[:, 0], math.atan2(*(here - centre)) if square_to is None else square_to)
    gaps = ctx.world.set.boxes().gaps(spots).min(axis=-1, initial=math.inf)
    others = places.others_spots(ctx.world, ctx.who)
    crowded = np.linalg.norm(spots[..., None, :] - others, axis=-1).min(axis=-1, initial=math.inf) < 0.6
    cost = np.linalg.norm(spots - here, axis=-1) + 8.0 * (radii - best_m) + 3.0 * crowded
    if square_to is not None:
        cost += ASKEW_COSTS_M * np.abs(np.sin(np.arctan2(*np.moveaxis(spots - centre, -1, 0)) - square_to))
    walled_off = ctx.world.set.walls_around(target).crossed(spots, centre).any(axis=-1)
    cost[(gaps < BODY_RADIUS_M + 0.02) | walled_off] = math.inf
    if not np.isfinite(cost).any():
        raise ActionError("out_of_reach", "It is out of reach: obstacles leave nowhere to stand near enough.")
    x, z = spots[np.unravel_index(cost.argmin(), cost.shape)]
    return Vec3(float(x), placement.position(ctx.body).y, float(z))
