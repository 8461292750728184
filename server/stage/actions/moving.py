"""Walking, running, turning, and getting up to do so."""

import math

import numpy as np

from motion.core.scalars import wrap
from motion.core.vectors import Vec3, length, vec
from motion.limbs.job import REACH
from motion.walking.avoidance import BODY_RADIUS_M, by_liking
from motion.walking.saddle import OFF
from server.stage import cues, places
from server.stage.actions.action import ActionError, Doing
from server.stage.actions.crowding import rings
from server.stage.actions.routing import Goal, flock_key, go
from server.stage.company import Company
from server.stage.names import actor_id
from server.stage.places import heading_to

TALKING_M = (2.2, 1.1, 0.62)  # from someone hated, a stranger, someone loved
BESIDE_M = 0.6  # from a thing that is walked to
UPRIGHT_ENOUGH = 0.12
STOPPING_S, STOPPING_S_PER_M_S = 0.4, 0.15


def walk(doing: Doing, cue: cues.Walk | cues.Run) -> bool:
    def set_pace() -> None:
        route = doing.body.route
        route.speed, route.hurried, route.endless = cue.speed or 0.0, isinstance(cue, cues.Run), cue.follow
        doing.body.ties.flock.key *= not cue.follow

    return get_up(doing) and go(doing, "walk", lambda: _goal_of(doing, cue), set_pace)


def _goal_of(doing: Doing, cue: cues.Walk | cues.Run) -> Goal:
    company, name = doing.company, actor_id(cue.to) if isinstance(cue.to, str) else ""
    goal = Goal(places.spot(company, cue.to), stop_short=cue.distance or 0.0, loose=True)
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
        goal = Goal(spot, heading_to(spot, middle), loose=True)
    if cue.facing is not None:
        goal = goal._replace(facing=places.heading(company, cue.facing, goal.position))
    return goal


def join(doing: Doing, cue: cues.Join) -> bool:
    flock, before = doing.body.ties.flock, flock_key("group", doing.part.group)
    doing.part.group = actor_id(cue.group) if cue.group else ""
    if flock.key == before and not doing.body.route.endless:
        flock.key = flock_key("group", doing.part.group)
    return True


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
        and body.sitting.saddle.phase == OFF
    ):
        guide = body.root.guide
        guide.wished_heading = guide.heading + share * wrap(
            heading_to(vec(guide.position), place) - guide.heading
        )
        body.attention.may_turn = False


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


def spot_beside(doing: Doing, target: Vec3, best_m: float, furthest_m: float) -> Vec3:
    """The handiest free place to stand: near the actor, and as near as may be to `best_m` from the target."""
    here, centre = doing.body.root.guide.position[::2], np.array(target[::2])
    radii = np.linspace(best_m, furthest_m, 24)[:, None]
    spots = rings(centre, radii[:, 0], math.atan2(*(here - centre)))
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
