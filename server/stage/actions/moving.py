"""Walking, running, turning, sitting and standing."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, length, vec
from motion.limbs.job import REACH
from motion.rig.skeleton import LOWER_LEG, UPPER_LEG
from motion.walking.avoidance import BODY_RADIUS_M, by_liking
from server.stage import cues, places
from server.stage.actions.action import LEGS, ActionError, Doing
from server.stage.company import Company
from server.stage.names import actor_id
from server.stage.places import heading_to
from server.stage.set.paths import NoPathError, find_path, is_blocked

TALKING_M = (2.2, 1.1, 0.62)  # from someone hated, a stranger, someone loved
BESIDE_M = 0.6  # from a thing that is walked to
UPRIGHT_ENOUGH = 0.12
STOPPING_S, STOPPING_S_PER_M_S = 0.4, 0.15
ROOM_BEFORE_SEAT_M = 0.7
REPLAN_S = 0.4
HIP_JOINT_ABOVE_SEAT_LEGS, FEET_AHEAD_THIGHS = 0.105, 0.95


class Goal(NamedTuple):
    position: Vec3
    facing: float | None = None
    meeting: str = ""  # the actor who is at `position`, and may move
    stop_short: float = 0.0


def walk(doing: Doing, cue: cues.Walk | cues.Run) -> bool:
    def set_pace() -> None:
        route = doing.body.route
        route.speed, route.hurried, route.endless = cue.speed or 0.0, isinstance(cue, cues.Run), cue.follow

    return get_up(doing) and go(doing, "walk", lambda: _goal_of(doing, cue), set_pace)


def _goal_of(doing: Doing, cue: cues.Walk | cues.Run) -> Goal:
    company, name = doing.company, actor_id(cue.to) if isinstance(cue.to, str) else ""
    goal = Goal(places.spot(company, cue.to), stop_short=cue.distance or 0.0)
    if name in company.parts:
        distance = cue.distance or by_liking(TALKING_M, doing.part.liking.get(name, 0.0))
        goal = goal._replace(meeting=name, stop_short=distance)
    elif name and company.set.things[name].kind == "mark":
        goal = goal._replace(
            facing=company.set.yaw(name) if company.set.things[name].shape == "arrow" else None
        )
    elif name and not cue.distance:
        if doing.has_moved("thing", goal.position):
            doing.action.points.clear()
        widest, middle = max(company.set.things[name].size[::2]), goal.position
        spot = doing.first("beside", lambda: spot_beside(doing, middle, BESIDE_M, widest + 2 * BESIDE_M))
        goal = Goal(spot, heading_to(spot, middle))
    if cue.facing is not None:
        goal = goal._replace(facing=places.heading(company, cue.facing, goal.position))
    return goal


def turn(doing: Doing, cue: cues.Turn) -> bool:
    def goal() -> Goal:
        guide = doing.body.root.guide
        here = doing.first(
            "here",
            lambda: (
                vec(guide.position)
                + vec(guide.velocity) * (STOPPING_S + STOPPING_S_PER_M_S * length(vec(guide.velocity)))
            ),
        )
        if cue.by is None:
            return Goal(here, places.heading(doing.company, cue.to or 0.0, here))
        return Goal(
            here, doing.action.numbers.setdefault("facing", float(guide.heading) + math.radians(cue.by))
        )

    return get_up(doing) and go(doing, "turn", goal)


def face_if_idle(company: Company, who: str, place: Vec3, share: float = 1.0) -> None:
    """Turn towards a place, if the legs have nothing else to do and no hand is held anywhere."""
    body = company[who].body
    held = any(job.kind == REACH for job in body.jobs)
    if (
        not (body.route.active or body.sitting.wanted or body.outside.owns_root or held)
        and body.sitting.settled
    ):
        guide = body.root.guide
        guide.wished_heading = guide.heading + share * wrap(
            heading_to(vec(guide.position), place) - guide.heading
        )
        body.attention.may_turn = False


def sit(doing: Doing, cue: cues.Sit) -> bool:
    seat, part, sitting = actor_id(cue.on), doing.part, doing.body.sitting
    places.require(doing.company, seat)
    for other, theirs in doing.company.parts.items():
        if other != doing.who and seat in (theirs.seat, theirs.heading_for):
            raise ActionError("seat_taken", f'The seat "{seat}" is taken by "{other}".')
    part.heading_for = seat

    def lower() -> None:
        part.seat, sitting.wanted, sitting.settled = seat, True, False
        sitting.hips[:] = seated_hips(doing.company, doing.who, seat)

    def go_right_up() -> None:
        doing.body.ties.seat = doing.company.set.slots[seat]

    try:
        there = part.seat == seat or (
            get_up(doing)
            and go(doing, "to the seat", lambda: before_seat(doing.company, doing.who, seat), go_right_up)
        )
    except ActionError as error:
        if error.reason != "no_path":
            raise
        advice = (
            f"A seat needs {ROOM_BEFORE_SEAT_M:g} m clear in front of its middle, and a way to get there."
        )
        raise ActionError("no_path", f'"{doing.who}" cannot get to the seat "{seat}". {advice}') from None
    return there and doing.step("sit", lower, lambda: sitting.settled)


def before_seat(company: Company, who: str, seat: str) -> Goal:
    position, yaw = company.set.position(seat), company.set.yaw(seat)
    thigh_m = -company[who].body.figure.rig.offset[LOWER_LEG, 1]
    return Goal(position + rotate(yawed(yaw), Vec3(0.0, 0.0, FEET_AHEAD_THIGHS * thigh_m)), yaw)


def seated_hips(company: Company, who: str, seat: str) -> Vec3:
    rig, height = company[who].body.figure.rig, company.set.things[seat].size[1]
    above = HIP_JOINT_ABOVE_SEAT_LEGS * rig.leg_length - rig.offset[UPPER_LEG, 1]
    return company.set.position(seat) + Vec3(0.0, height + above, 0.0)


def legs_if_seated(doing: Doing, cue: cues.Stand) -> list[str]:
    return [LEGS] if doing.part.seat or doing.part.heading_for else []


def stand(doing: Doing, cue: cues.Stand) -> bool:
    return LEGS not in doing.action.parts or get_up(doing)


def get_up(doing: Doing, name: str = "get up") -> bool:
    sitting = doing.body.sitting

    def rise() -> None:
        if sitting.wanted:
            doing.agenda.let_go_of_reaches(doing)
            doing.part.seat, sitting.wanted, sitting.settled = "", False, False

    def is_up() -> bool:
        if doing.body.moment.qualities.crouched > UPRIGHT_ENOUGH:
            doing.agenda.let_go_of_reaches(doing)
            doing.look_again_in(0.05)
            return False
        return sitting.settled

    return doing.step(name, rise, is_up)


def go(
    doing: Doing, name: str, find_goal: Callable[[], Goal], prepare: Callable[[], None] = lambda: None
) -> bool:
    """A step that walks to a goal. It plans again when the goal moves or the way is closed."""
    body = doing.body

    def start() -> None:
        if body.outside.owns_root:
            raise ActionError(
                "root_owned",
                f'The root of "{doing.who}" is owned from outside. Send "stop" first,'
                ' or for a tracker, "track" with the region "root" and the weight 0.',
            )
        doing.agenda.let_go_of_reaches(doing)
        route = body.route
        route.active, route.count, route.speed = True, 0, 0.0
        route.hurried = route.endless = route.blocked = False
        prepare()

    def arrived() -> bool:
        if body.route.blocked:
            raise ActionError(
                "blocked", f'"{doing.who}" cannot get through: someone or something is in the way.'
            )
        if body.route.active:
            _keep_to_route(doing, find_goal())
        return not body.route.active

    return doing.step(name, start, arrived)


def _keep_to_route(doing: Doing, goal: Goal) -> None:
    route, company = doing.body.route, doing.company
    boxes = company.set.boxes()
    here, there = doing.body.root.guide.position[::2], np.array(goal.position[::2])
    route.has_facing, route.facing = goal.facing is not None, goal.facing or 0.0
    route.stop_short = goal.stop_short
    doing.body.ties.meeting = company.parts[goal.meeting].slot if goal.meeting else -1
    if goal.facing is not None:
        doing.body.attention.may_turn = False
    if goal.meeting:
        doing.look_again_in(REPLAN_S)

    ahead = np.vstack([here, route.points[route.next : route.count, ::2]])
    if route.count and np.allclose(ahead[-1], there, atol=1e-3) and not is_blocked(boxes, ahead):
        return
    near = boxes.gaps(there) < (0.0 if goal.meeting or doing.body.ties.seat >= 0 else BODY_RADIUS_M)
    if near.any() and not goal.meeting and np.linalg.norm(there - here) > 0.01:
        raise ActionError(
            "no_path", f"There is no path to [{there[0]:g}, {there[1]:g}]: an obstacle stands there."
        )
    try:
        path = find_path(boxes.only(~near), here, there)
    except NoPathError as error:
        raise ActionError("no_path", f"There is no path to [{there[0]:g}, {there[1]:g}]: {error}.") from None
    route.points[: len(path), ::2], route.count, route.next = path, len(path), 0
    route.nearest_yet, route.stalled_s = math.inf, 0.0


def spot_beside(doing: Doing, target: Vec3, best_m: float, furthest_m: float) -> Vec3:
    """The handiest free place to stand: near the actor, and as near as may be to `best_m` from the target."""
    here, centre = doing.body.root.guide.position[::2], np.array(target[::2])
    bearings = math.atan2(*(here - centre)) + np.linspace(0, math.tau, 24, endpoint=False)
    radii = np.linspace(best_m, furthest_m, 24)[:, None]
    spots = centre + radii[..., None] * np.column_stack([np.sin(bearings), np.cos(bearings)])
    gaps = doing.company.set.boxes().gaps(spots).min(axis=-1, initial=math.inf)
    others = places.others_spots(doing.company, doing.who)
    crowded = np.linalg.norm(spots[..., None, :] - others, axis=-1).min(axis=-1, initial=math.inf) < 0.6
    cost = np.linalg.norm(spots - here, axis=-1) + 8.0 * (radii - best_m) + 3.0 * crowded
    walled_off = doing.company.set.walls_around(target).crossed(spots, centre).any(axis=-1)
    cost[(gaps < BODY_RADIUS_M + 0.02) | walled_off] = math.inf
    if not np.isfinite(cost).any():
        raise ActionError("out_of_reach", "It is out of reach: obstacles leave nowhere to stand near enough.")
    x, z = spots[np.unravel_index(cost.argmin(), cost.shape)]
    return Vec3(float(x), float(doing.body.root.position[1]), float(z))
