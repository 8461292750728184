"""Carrying out a goal's plan, one ordinary cue after another."""

import math

import numpy as np
from msgspec.structs import replace

from motion.core.compiled import Floats
from motion.core.vectors import Vec3
from server.stage import cues, places
from server.stage.actions.action import Action, ActionError, Doing
from server.stage.actions.using import USING
from server.stage.company import Company, Part
from server.stage.cues import CueError
from server.stage.library.routines import TARGET, Step, pick, step_cue
from server.stage.library.rules import SEAT, SPOT
from server.stage.looking import look
from server.stage.names import actor_id

# A plan goes on without these if they fail, as a wave does with both hands full.
FLOURISHES = ("gesture", "point", "say", "listen", "think")
USES_A_THING = ("drink", "eat", "operate", "ride")
LONGEST_CHASE_S, TURN_TO_SPEAK_S = 20.0, 0.3
STROLL_M, SPOTS_TRIED = (2.5, 7.0), 24
CLEAR_OF_THINGS_M, CLEAR_OF_PEOPLE_M = 1.1, 1.5
CROWDED_COST, HEMMED_COST = 10.0, 100.0  # in metres of walking
HOME_M, HOMEWARD = 4.0, 1.5  # beyond this far from anything that it knows, an actor is drawn back


def pursue(doing: Doing, cue: cues.Pursue) -> bool:
    numbers, agenda = doing.action.numbers, doing.agenda
    if not (goal := doing.company.library.goal.get(actor_id(cue.goal))):
        raise CueError(f'The goal "{cue.goal}" is no longer in the library.')
    doing.action.look_before = doing.action.look_before or doing.part.look
    while not agenda.has_step(doing, int(numbers.get("waiting for", -1))):
        if (taken := int(numbers.get("taken", 0))) >= len(goal.plan):
            return not agenda.has_step(doing, None)
        step = pick(goal.plan[taken], doing.dice(taken))
        if step.get("cue") == "say" and _is_speaking(doing.company, cue.target):
            doing.look_again_in(TURN_TO_SPEAK_S)
            return False
        next_cue = replace(step_cue(_filled(doing, cue, step), doing.who, cue.target), priority=cue.priority)
        serial = agenda.take_step(doing, next_cue)
        doing.part.actions[-1].optional = cues.cue_name(next_cue) in FLOURISHES
        numbers |= {"taken": taken + 1, "waiting for": -1 if step["meanwhile"] else serial}
        approaches = isinstance(next_cue, cues.Walk | cues.Run) and TARGET in step.values()
        doing.action.steps["chasing"] = approaches and _is_person(doing.company, cue.target)
    if doing.action.steps.get("chasing") and doing.pause(f"chase {numbers['taken']}", LONGEST_CHASE_S):
        raise ActionError("outpaced", f'"{doing.who}" could not catch up.')
    return False


def end_pursuit(doing: Doing, error: ActionError | None) -> None:
    """Let go of what the plan held, and tell the mind how its own plan came out."""
    action, part, tick = doing.action, doing.part, doing.agenda.stage.tick
    doing.agenda.stop(doing.who, action.priority, "the end of a plan", lambda a: a.parent == action.serial)
    if action.look_before and part.look != action.look_before and part.look.priority == "will":
        look(doing.company, action.look_before, tick)
    if (intention := part.mind.intention) and intention.plan == action.serial:
        intention.outcome = intention.outcome or (error.reason if error else "done")


def own_pursuit(part: Part) -> Action | None:
    """The plan that the actor gave itself."""
    return next((a for a in part.actions if a.kind == "pursue" and not (a.reports or a.parent)), None)


def is_absorbed(part: Part) -> bool:
    return any(USING in action.steps for action in part.actions)


def activity_of(company: Company, part: Part) -> str:
    """The goal whose effects the body is earning. A drink quenches thirst even when it was ordered."""
    goals = company.library.goal
    plans = {a.serial: actor_id(a.cue.goal) for a in part.actions if isinstance(a.cue, cues.Pursue)}
    for action in part.actions:
        if action.kind in USES_A_THING and USING not in action.steps:
            continue
        if (name := plans.get(action.parent)) in goals and goals[name].during == action.kind:
            return name
        if action.kind in USES_A_THING:
            return next((name for name, goal in goals.items() if goal.during == action.kind), "")
    return ""


def _is_person(company: Company, target: cues.Place | None) -> bool:
    return isinstance(target, str) and actor_id(target) in company.parts


def _is_speaking(company: Company, target: cues.Place | None) -> bool:
    return _is_person(company, target) and any(
        line.started for line in company.parts[actor_id(str(target))].lines
    )


def _filled(doing: Doing, cue: cues.Pursue, step: Step) -> Step:
    filled = dict(step)
    for field, value in step.items():
        if value == SPOT:
            filled[field] = list(doing.first("spot", lambda: _free_spot(doing, cue.target))[::2])
        elif value == SEAT:
            seat = (
                _is_person(doing.company, cue.target) and doing.company.parts[actor_id(str(cue.target))].seat
            )
            if not seat:
                raise ActionError("seat_taken", "There is no seat beside the target.")
            filled[field] = seat
    return filled


def _free_spot(doing: Doing, shunned: cues.Place | None) -> Vec3:
    """Somewhere clear to go, near what the actor knows, and away from what it shuns."""
    company, dice, here = doing.company, doing.dice("spot"), doing.body.root.guide.position[::2]
    tries = np.array([(dice.uniform(0, math.tau), dice.uniform(*STROLL_M)) for _ in range(SPOTS_TRIED)])
    spots = here + tries[:, 1:] * np.column_stack([np.sin(tries[:, 0]), np.cos(tries[:, 0])])
    known = doing.part.mind.known
    landmarks = [
        s.spot
        for s in known.values()
        if not s.is_person and math.dist(s.spot, here) < doing.part.mind.sight_m
    ]
    home = np.array([*landmarks, doing.part.mind.home or here])
    people = np.array([s.spot for s in known.values() if s.is_person]).reshape(-1, 2)

    def nearest_m(points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(spots[:, None] - points, axis=-1).min(axis=-1, initial=math.inf))

    boxes = company.set.boxes().near(here, STROLL_M[1] + 2 * CLEAR_OF_THINGS_M)
    cost = HOMEWARD * np.maximum(nearest_m(home) - HOME_M, 0.0)
    cost += CROWDED_COST * (nearest_m(people) < CLEAR_OF_PEOPLE_M)
    cost += HEMMED_COST * np.maximum(
        CLEAR_OF_THINGS_M - boxes.gaps(spots).min(axis=-1, initial=math.inf), 0.0
    )
    if shunned:
        cost -= nearest_m(np.array([places.spot(company, shunned)[::2]]))
    x, z = spots[cost.argmin()]
    return Vec3(x, 0.0, z)
