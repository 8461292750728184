"""The step that walks to a goal: round the set, round those who hold it up, and to a place of its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.api import external, placement, walking
from motion.core.chance import channel_key
from motion.core.vectors import UP, Vec3, across, heading_to, length, unit
from motion.world.crowd import Others, distances
from motion.world.neighbours import BODY_RADIUS_M, TOUCHING_M
from motion.world.paths import Boxes, NoPathError, back_out, is_blocked, length_m, path_by
from server.stage.scheduler import ActionContext
from server.stage.state.action import ActionError
from server.stage.verbs.crowding import ELBOW_ROOM_M, ask_for_room, free_spot, others_of

REPLAN_S = 0.4
BERTH_FROM_M, BESIDE_SEAT_M, THERE_M = 3.0, 0.8, 0.05
TAKEN_M = TOUCHING_M + 0.02
CROWD_M, SETTLING_M, NEAREST_BERTH_M = 8.0, 0.25, 0.3
STAYS_NEAR = 2.3  # a berth is worth this much more walking for each metre nearer to the goal
DETOUR_M = 8.0  # the most that it goes out of its way for people
HELD_UP_S, LOST_S, NEAR_M = 1.0, 2.0, 1.4
PROGRESS_M, TRIES_FOR_S, JOSTLES_FOR_S = 1.0, 12.0, 1.5
RING_OF, GIVES_UP_M_S = 3, 0.08  # people, and how fast a walker who is held up settles for further off


class Destination(NamedTuple):
    position: Vec3
    facing: float | None = None
    meeting: str = ""  # the actor who is at `position`, and may move
    stop_short: float = 0.0
    loose: bool = False  # if someone else has the place, near it will do
    seat: int = -1  # the piece that the last steps come right up to
    way_in: Vec3 | None = None  # where those steps begin


def flock_key(*names: object) -> int:
    return channel_key(*names) + 1 if all(names) else 0


def go(
    ctx: ActionContext, name: str, find_goal: Callable[[], Destination], pace: walking.Pace | None = None
) -> bool:
    """A step that walks to a goal. It plans again when the goal moves or the way is closed."""

    def start() -> None:
        if external.owns_root(ctx.body):
            raise ActionError(
                "root_owned",
                f'An engine or a tracker decides where "{ctx.who}" stands.'
                " Stop the actor first, or turn off the tracking of its root.",
            )
        ctx.scheduler.let_go_of_reaches(ctx)
        walking.start(ctx.body, pace or walking.Pace(flock_key("group", ctx.state.group)))
        ctx.action.numbers |= {"held up at": math.inf, "settled": 0}
        ctx.action.points.pop("berth", None)

    def arrived() -> bool:
        progress = walking.progress(ctx.body)
        if progress.blocked:
            raise _blocked(ctx)
        if progress.walking:
            _keep_to_route(ctx, _clear_of_the_set(ctx, find_goal()), progress)
        return not progress.walking

    return ctx.step(name, start, arrived)


def _clear_of_the_set(ctx: ActionContext, goal: Destination) -> Destination:
    """Someone on a seesaw stands within its outline, where no path leads, and is met from beside it."""
    if not goal.meeting or (ctx.world.set.boxes().gaps(np.array(goal.position[::2])) > 0).all():
        return goal
    ctx.look_again_in(REPLAN_S)
    if ctx.has_moved("rider", goal.position):
        del ctx.action.points["rider"]
        ctx.action.points.pop("by the rider", None)
    spot = ctx.first("by the rider", lambda: _spot_near(ctx, goal, goal.stop_short + BERTH_FROM_M))
    return Destination(
        spot, heading_to(spot, goal.position) if goal.facing is None else goal.facing, loose=goal.loose
    )


def _spot_near(ctx: ActionContext, goal: Destination, furthest_m: float) -> Vec3:
    here = placement.steered_position(ctx.body)

    def cost(spots: Floats) -> Floats:
        return distances(spots, here) + STAYS_NEAR * distances(spots, goal.position)

    return free_spot(ctx, goal.position, (max(goal.stop_short, NEAREST_BERTH_M), furthest_m), cost) or here


def _keep_to_route(ctx: ActionContext, asked: Destination, progress: walking.WalkProgress) -> None:
    here = placement.steered_position(ctx.body)
    held_up = _is_held_up(ctx, progress.stalled_s)
    to_go_m = length(across(asked.position - here, UP)) - asked.stop_short
    if held_up:
        _lose_patience(ctx, to_go_m)
    near = (to_go_m < BERTH_FROM_M or "berth" in ctx.action.points) and not progress.endless
    needs_berth = near or (held_up and asked.loose and not progress.endless)
    goal = _with_berth(ctx, asked, held_up) if needs_berth else asked

    meeting = ctx.world.actors[goal.meeting].slot if goal.meeting else -1
    seat = goal.seat if to_go_m < BESIDE_SEAT_M else -1
    next_stage_m = BERTH_FROM_M if not near else BESIDE_SEAT_M if goal.seat != seat else 0.0
    walking.set_arrival(
        ctx.body, walking.Arrival(goal.facing, goal.stop_short, meeting, seat, next_stage_m - THERE_M)
    )
    if asked.meeting or goal is not asked:
        ctx.look_again_in(REPLAN_S)

    boxes = ctx.world.set.boxes()
    ahead = walking.path_ahead(ctx.body)
    on_course = progress.has_path and np.allclose(ahead[-1], goal.position[::2], atol=1e-3)
    if on_course and not held_up and (progress.stalled_s >= HELD_UP_S or not is_blocked(boxes, ahead)):
        return
    detoured = (held_up or goal is not asked) and _detour(ctx, goal, boxes, held_up)
    if not (detoured or (on_course and held_up)):
        _plan(ctx, goal, boxes)


def _is_held_up(ctx: ActionContext, stalled_s: float) -> bool:
    if stalled_s < HELD_UP_S:
        return False
    apart_m = distances(others_of(ctx).spots, placement.steered_position(ctx.body))
    return bool(stalled_s >= LOST_S or apart_m.min(initial=math.inf) < NEAR_M)


def _lose_patience(ctx: ActionContext, to_go_m: float) -> None:
    """Each new plan gives the body's own patience a fresh start, so this one goes by real progress."""
    numbers = ctx.action.numbers
    if to_go_m < numbers["held up at"] - PROGRESS_M:
        numbers["held up at"], numbers["held up since"] = to_go_m, ctx.now_s
    if ctx.now_s > numbers["held up since"] + TRIES_FOR_S:
        raise _blocked(ctx)


def _blocked(ctx: ActionContext) -> ActionError:
    return ActionError("blocked", f'"{ctx.who}" cannot get through: someone or something is in the way.')


def _detour(ctx: ActionContext, goal: Destination, boxes: Boxes, held_up: bool) -> bool:
    """Go round those who stand about. If they close the way, an actor left to itself asks to get by."""
    others = others_of(ctx)
    here = placement.steered_position(ctx.body)
    people = others.as_boxes(np.array(here[::2]))
    try:
        _plan(ctx, goal, boxes, people.only(people.gaps(np.array(goal.position[::2])) > 0))
    except ActionError:
        if held_up and ctx.action.priority == 0:
            _plan(ctx, goal, boxes)
            ask_for_room(ctx, others, here, NEAR_M, walking.path_ahead(ctx.body))
        return False
    return True


def _plan(ctx: ActionContext, goal: Destination, boxes: Boxes, people: Boxes | None = None) -> None:
    progress = walking.progress(ctx.body)
    ahead = walking.path_ahead(ctx.body)
    here = ahead[0]
    there = np.array(goal.position[::2])
    no_path = f"There is no path to [{there[0]:g}, {there[1]:g}]"
    near = boxes.gaps(there) < (0.0 if goal.meeting or goal.seat >= 0 else BODY_RADIUS_M)
    if near.any() and not goal.meeting and np.linalg.norm(there - here) > 0.01:
        raise ActionError("no_path", f"{no_path}: an obstacle stands there.")
    boxes = boxes.only(~near)
    if people:
        boxes = Boxes(*(np.concatenate(pair) for pair in zip(boxes, people, strict=True)))
    by = np.array(goal.way_in[::2]) if goal.way_in and math.dist(here, there) > BESIDE_SEAT_M / 2 else there
    back = back_out(boxes, ahead) if people and progress.stalled_s >= HELD_UP_S else []
    try:
        path = path_by(boxes, [here, *back], by, there)
    except NoPathError as error:
        raise ActionError("no_path", f"{no_path}: {error}.") from None
    if people and progress.has_path and length_m(np.vstack([here, path])) > length_m(ahead) + DETOUR_M:
        raise ActionError("blocked", "The way round is too long.")
    walking.set_path(ctx.body, path)


def _with_berth(ctx: ActionContext, goal: Destination, held_up: bool) -> Destination:
    """Choose where to stand. The first to come near has the place itself, and the others gather round."""
    here = placement.steered_position(ctx.body)
    others = others_of(ctx)
    back = across(here - goal.position, UP)
    berth = goal.position + unit(back) * min(goal.stop_short, length(back))
    met = ctx.world.actors[goal.meeting].slot if goal.meeting else -1
    taken = (
        math.dist(berth[::2], here[::2]) > THERE_M and others.nearest_m(np.array(berth[::2]), met) < TAKEN_M
    )
    if goal.loose and (taken or ctx.action.numbers["settled"] or (held_up and _is_ringed(ctx, goal, others))):
        berth = _berth_near(ctx, goal, others, held_up)
        slack_m = SETTLING_M * ctx.action.numbers["settled"]  # in a crush, nobody can be exact
        faces_it = goal.facing is None and (goal.stop_short or slack_m)
        goal = Destination(
            berth, heading_to(berth, goal.position) if faces_it else goal.facing, stop_short=slack_m
        )
    elif taken and not goal.meeting:
        ask_for_room(ctx, others, berth, TAKEN_M, np.array([here[::2], berth[::2]]))
        ctx.look_again_in(REPLAN_S)
    walking.reserve(ctx.body, berth)
    return goal


def _is_ringed(ctx: ActionContext, goal: Destination, others: Others) -> bool:
    """A crowd can close round a place and leave the place itself empty."""
    to_go_m = math.dist(placement.steered_position(ctx.body)[::2], goal.position[::2])
    nearer = (distances(others.spots, goal.position) < min(to_go_m, BERTH_FROM_M)) & (others.staying > 0)
    return bool(np.count_nonzero(nearer) >= RING_OF)


def _berth_near(ctx: ActionContext, goal: Destination, others: Others, held_up: bool) -> Vec3:
    points = ctx.action.points
    numbers = ctx.action.numbers
    here = placement.steered_position(ctx.body)
    crowd = np.count_nonzero(distances(others.spots, goal.position) < goal.stop_short + CROWD_M)
    furthest_m = goal.stop_short + ELBOW_ROOM_M * (1.0 + math.sqrt(crowd))
    lost = "berth" in points and others.nearest_m(np.array(points["berth"][::2])) < TOUCHING_M
    if ctx.has_moved("berth for", goal.position) or (lost and not numbers["settled"]):
        points.pop("berth", None)
        points.pop("berth for")
    held_up_s = ctx.now_s - numbers["held up since"] if held_up else 0.0
    hemmed_in = held_up and (
        (distances(others.spots, here)[others.staying > 0] < ELBOW_ROOM_M).any() or held_up_s > JOSTLES_FOR_S
    )
    near_enough_m = furthest_m + GIVES_UP_M_S * held_up_s
    if hemmed_in and math.dist(here[::2], goal.position[::2]) < near_enough_m:  # the crowd lets it no nearer
        points["berth"] = (float(here.x), float(here.y), float(here.z))
        numbers["settled"] = 1
    return ctx.first("berth", lambda: _spot_near(ctx, goal, furthest_m))
