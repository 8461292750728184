"""The step that walks to a goal: round the set, round those who hold it up, and to a place of its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from motion.core.chance import channel_key
from motion.core.compiled import Floats
from motion.core.vectors import UP, Vec3, across, length, unit, vec
from motion.walking.avoidance import BODY_RADIUS_M, TOUCHING_M
from server.stage.actions.action import ActionError, Doing
from server.stage.actions.crowding import (
    ELBOW_ROOM_M,
    Others,
    ask_for_room,
    distances,
    free_spot,
    others_of,
)
from server.stage.places import heading_to
from server.stage.set.paths import CLEAR_M, Boxes, NoPathError, find_path, is_blocked

REPLAN_S = 0.4
BERTH_FROM_M, BESIDE_SEAT_M, THERE_M = 3.0, 0.8, 0.05
TAKEN_M = TOUCHING_M + 0.02
CROWD_M, SETTLING_M, NEAREST_BERTH_M = 8.0, 0.25, 0.3
STAYS_NEAR = 2.3  # a berth is worth this much more walking for each metre nearer to the goal
DETOUR_M = 8.0  # the most that it goes out of its way for people
HELD_UP_S, LOST_S, NEAR_M = 1.0, 2.0, 1.4
PROGRESS_M, TRIES_FOR_S, JOSTLES_FOR_S = 1.0, 12.0, 1.5
BACKS_OUT_M = 0.6


class Goal(NamedTuple):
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
    doing: Doing, name: str, find_goal: Callable[[], Goal], prepare: Callable[[], None] = lambda: None
) -> bool:
    """A step that walks to a goal. It plans again when the goal moves or the way is closed."""
    body = doing.body

    def start() -> None:
        if body.outside.owns_root:
            raise ActionError(
                "root_owned",
                f'An engine or a tracker decides where "{doing.who}" stands.'
                " Stop the actor first, or turn off the tracking of its root.",
            )
        doing.agenda.let_go_of_reaches(doing)
        route, flock = body.route, body.ties.flock
        route.active, route.count, route.speed, route.stalled_s = True, 0, 0.0, 0.0
        route.hurried = route.endless = route.blocked = route.has_berth = False
        flock.key, flock.natural_m_s = flock_key("group", doing.part.group), 0.0
        doing.action.numbers |= {"held up at": math.inf, "settled": 0}
        doing.action.points.pop("berth", None)
        prepare()

    def arrived() -> bool:
        if body.route.blocked:
            raise _blocked(doing)
        if body.route.active:
            _keep_to_route(doing, _clear_of_the_set(doing, find_goal()))
        return not body.route.active

    return doing.step(name, start, arrived)


def _clear_of_the_set(doing: Doing, goal: Goal) -> Goal:
    """Someone on a seesaw stands within its outline, where no path leads, and is met from beside it."""
    if not goal.meeting or (doing.company.set.boxes().gaps(np.array(goal.position[::2])) > 0).all():
        return goal
    doing.look_again_in(REPLAN_S)
    if doing.has_moved("rider", goal.position):
        del doing.action.points["rider"]
        doing.action.points.pop("by the rider", None)
    spot = doing.first("by the rider", lambda: _spot_near(doing, goal, goal.stop_short + BERTH_FROM_M))
    return Goal(
        spot, heading_to(spot, goal.position) if goal.facing is None else goal.facing, loose=goal.loose
    )


def _spot_near(doing: Doing, goal: Goal, furthest_m: float) -> Vec3:
    here = vec(doing.body.root.guide.position)

    def cost(spots: Floats) -> Floats:
        return distances(spots, here) + STAYS_NEAR * distances(spots, goal.position)

    return free_spot(doing, goal.position, (max(goal.stop_short, NEAREST_BERTH_M), furthest_m), cost) or here


def _keep_to_route(doing: Doing, asked: Goal) -> None:
    body, route, held_up = doing.body, doing.body.route, _is_held_up(doing)
    here = vec(body.root.guide.position)
    to_go_m = length(across(asked.position - here, UP)) - asked.stop_short
    if held_up:
        _lose_patience(doing, to_go_m)
    near = (to_go_m < BERTH_FROM_M or "berth" in doing.action.points) and not route.endless
    goal = (
        _with_berth(doing, asked, held_up)
        if near or (held_up and asked.loose and not route.endless)
        else asked
    )

    route.has_facing, route.facing = goal.facing is not None, goal.facing or 0.0
    route.stop_short = goal.stop_short
    body.ties.meeting = doing.company.parts[goal.meeting].slot if goal.meeting else -1
    body.ties.seat = goal.seat if to_go_m < BESIDE_SEAT_M else -1
    route.near_m = (BERTH_FROM_M if not near else BESIDE_SEAT_M * (goal.seat != body.ties.seat)) - THERE_M
    if goal.facing is not None:
        body.attention.may_turn = False
    if asked.meeting or goal is not asked:
        doing.look_again_in(REPLAN_S)

    boxes, ahead = doing.company.set.boxes(), _way_ahead(doing)
    on_course = route.count and np.allclose(ahead[-1], goal.position[::2], atol=1e-3)
    if on_course and not held_up and (route.stalled_s >= HELD_UP_S or not is_blocked(boxes, ahead)):
        return
    detoured = (held_up or goal is not asked) and _detour(doing, goal, boxes, held_up)
    if not (detoured or (on_course and held_up)):
        _plan(doing, goal, boxes)


def _way_ahead(doing: Doing) -> Floats:
    route = doing.body.route
    return np.vstack([doing.body.root.guide.position[::2], route.points[route.next : route.count, ::2]])


def _length_m(way: Floats) -> float:
    return float(np.linalg.norm(np.diff(way, axis=0), axis=1).sum())


def _is_held_up(doing: Doing) -> bool:
    guide, stalled_s = doing.body.root.guide, doing.body.route.stalled_s
    if stalled_s < HELD_UP_S:
        return False
    pressed = distances(others_of(doing).spots, guide.position).min(initial=math.inf) < NEAR_M
    return bool(stalled_s >= LOST_S or pressed)


def _lose_patience(doing: Doing, to_go_m: float) -> None:
    """Each new plan gives the body's own patience a fresh start, so this one goes by real progress."""
    numbers = doing.action.numbers
    if to_go_m < numbers["held up at"] - PROGRESS_M:
        numbers["held up at"], numbers["held up since"] = to_go_m, doing.now_s
    if doing.now_s > numbers["held up since"] + TRIES_FOR_S:
        raise _blocked(doing)


def _blocked(doing: Doing) -> ActionError:
    return ActionError("blocked", f'"{doing.who}" cannot get through: someone or something is in the way.')


def _detour(doing: Doing, goal: Goal, boxes: Boxes, held_up: bool) -> bool:
    """Go round those who stand about. If they close the way, an actor left to itself asks to get by."""
    others, here = others_of(doing), vec(doing.body.root.guide.position)
    people = others.as_boxes(np.array(here[::2]))
    try:
        _plan(doing, goal, boxes, people.only(people.gaps(np.array(goal.position[::2])) > 0))
    except ActionError:
        if held_up and doing.action.priority == 0:
            _plan(doing, goal, boxes)
            ask_for_room(doing, others, here, NEAR_M, _way_ahead(doing))
        return False
    return True


def _plan(doing: Doing, goal: Goal, boxes: Boxes, people: Boxes | None = None) -> None:
    route, here, there = doing.body.route, doing.body.root.guide.position[::2], np.array(goal.position[::2])
    near = boxes.gaps(there) < (0.0 if goal.meeting or goal.seat >= 0 else BODY_RADIUS_M)
    if near.any() and not goal.meeting and np.linalg.norm(there - here) > 0.01:
        raise ActionError(
            "no_path", f"There is no path to [{there[0]:g}, {there[1]:g}]: an obstacle stands there."
        )
    boxes = boxes.only(~near)
    if people:
        boxes = Boxes(*(np.concatenate(pair) for pair in zip(boxes, people, strict=True)))
    by = np.array(goal.way_in[::2]) if goal.way_in and math.dist(here, there) > BESIDE_SEAT_M / 2 else there
    back = _back_out(doing, boxes) if people else []
    try:
        onward = find_path(boxes, [here, *back][-1], by if (boxes.gaps(by) > BODY_RADIUS_M).all() else there)
        path = np.vstack([*back, onward])[: len(route.points)]
    except NoPathError as error:
        raise ActionError("no_path", f"There is no path to [{there[0]:g}, {there[1]:g}]: {error}.") from None
    if (path[-1] != there).any():
        path = np.vstack([path[: len(route.points) - 1], there])
    if (
        people
        and route.count
        and _length_m(np.vstack([here, path])) > _length_m(_way_ahead(doing)) + DETOUR_M
    ):
        raise ActionError("blocked", "The way round is too long.")
    route.points[: len(path), ::2], route.count, route.next = path, len(path), 0
    route.nearest_yet, route.stalled_s = math.inf, 0.0


def _back_out(doing: Doing, boxes: Boxes) -> list[Floats]:
    """Where to step back to, if the actor is wedged. From where it stands, the gap would look open."""
    way = _way_ahead(doing)
    wedged = doing.body.route.stalled_s >= HELD_UP_S and np.count_nonzero(boxes.gaps(way[0]) < CLEAR_M) > 1
    if not wedged or len(way) < 2:
        return []
    back = way[0] + (way[0] - way[1]) * BACKS_OUT_M / max(math.dist(way[0], way[1]), 0.01)
    return [back] if (boxes.gaps(back) > CLEAR_M).all() else []


def _with_berth(doing: Doing, goal: Goal, held_up: bool) -> Goal:
    """Choose where to stand. The first to come near has the place itself, and the others gather round."""
    route, here, others = doing.body.route, vec(doing.body.root.guide.position), others_of(doing)
    back = across(here - goal.position, UP)
    berth = goal.position + unit(back) * min(goal.stop_short, length(back))
    met = doing.company.parts[goal.meeting].slot if goal.meeting else -1
    taken = (
        math.dist(berth[::2], here[::2]) > THERE_M and others.nearest_m(np.array(berth[::2]), met) < TAKEN_M
    )
    if taken and goal.loose:
        berth = _berth_near(doing, goal, others, held_up)
        slack_m = SETTLING_M * doing.action.numbers["settled"]  # in a crush, nobody can be exact
        faces_it = goal.facing is None and (goal.stop_short or slack_m)
        goal = Goal(berth, heading_to(berth, goal.position) if faces_it else goal.facing, stop_short=slack_m)
    elif taken and not goal.meeting:
        ask_for_room(doing, others, berth, TAKEN_M, np.array([here[::2], berth[::2]]))
        doing.look_again_in(REPLAN_S)
    route.has_berth, route.berth[:] = True, berth
    return goal


def _berth_near(doing: Doing, goal: Goal, others: Others, held_up: bool) -> Vec3:
    points, numbers, here = doing.action.points, doing.action.numbers, vec(doing.body.root.guide.position)
    crowd = np.count_nonzero(distances(others.spots, goal.position) < goal.stop_short + CROWD_M)
    furthest_m = goal.stop_short + ELBOW_ROOM_M * (1.0 + math.sqrt(crowd))
    lost = "berth" in points and others.nearest_m(np.array(points["berth"][::2])) < TOUCHING_M
    if doing.has_moved("berth for", goal.position) or (lost and not numbers["settled"]):
        points.pop("berth", None)
        points.pop("berth for")
    hemmed_in = held_up and (
        (distances(others.spots, here)[others.staying > 0] < ELBOW_ROOM_M).any()
        or doing.now_s > numbers["held up since"] + JOSTLES_FOR_S
    )
    if hemmed_in and math.dist(here[::2], goal.position[::2]) < furthest_m:  # the crowd lets it no nearer
        points["berth"], numbers["settled"] = (float(here.x), float(here.y), float(here.z)), 1
    return doing.first("berth", lambda: _spot_near(doing, goal, furthest_m))
