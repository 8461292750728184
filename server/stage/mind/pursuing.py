"""Carrying out a goal's plan, one ordinary cue after another."""

import math

import numpy as np
from msgspec.structs import replace

from common.arrays import Floats
from common.errors import UserError
from common.names import actor_id
from motion.api import placement
from motion.core.vectors import Vec3
from server import cues
from server.library.routines import TARGET, Step, pick, step_cue
from server.library.rules import SEAT, SPOT
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import Action, ActionError
from server.stage.state.actor import ActorState
from server.stage.state.looking import look
from server.stage.state.world import World
from server.stage.verbs.using import USING

# A plan goes on without these if they fail, as a wave does with both hands full.
FLOURISHES = ("gesture", "point", "say", "listen", "think")
USES_A_THING = ("drink", "eat", "operate", "ride")
LONGEST_CHASE_S, TURN_TO_SPEAK_S = 20.0, 0.3
STROLL_M, SPOTS_TRIED = (2.5, 7.0), 24
CLEAR_OF_THINGS_M, CLEAR_OF_PEOPLE_M = 1.1, 1.5
CROWDED_COST, HEMMED_COST = 10.0, 100.0  # in metres of walking
HOME_M, HOMEWARD = 4.0, 1.5  # beyond this far from anything that it knows, an actor is drawn back


def pursue(ctx: ActionContext, cue: cues.Pursue) -> bool:
    numbers, scheduler = ctx.action.numbers, ctx.scheduler
    if not (goal := ctx.world.library.goal.get(actor_id(cue.goal))):
        raise UserError(f'The goal "{cue.goal}" is no longer in the library.')
    ctx.action.look_before = ctx.action.look_before or ctx.state.look
    while not scheduler.has_step(ctx, int(numbers.get("waiting for", -1))):
        if (taken := int(numbers.get("taken", 0))) >= len(goal.plan):
            return not scheduler.has_step(ctx, None)
        step = pick(goal.plan[taken], ctx.dice(taken))
        if step.get("cue") == "say" and _is_speaking(ctx.world, cue.target):
            ctx.look_again_in(TURN_TO_SPEAK_S)
            return False
        next_cue = replace(step_cue(_filled(ctx, cue, step), ctx.who, cue.target), priority=cue.priority)
        serial = scheduler.take_step(ctx, next_cue)
        ctx.state.actions[-1].optional = cues.cue_name(next_cue) in FLOURISHES
        numbers |= {"taken": taken + 1, "waiting for": -1 if step["meanwhile"] else serial}
        approaches = isinstance(next_cue, cues.Walk | cues.Run) and TARGET in step.values()
        ctx.action.steps["chasing"] = approaches and _is_person(ctx.world, cue.target)
    if ctx.action.steps.get("chasing") and ctx.pause(f"chase {numbers['taken']}", LONGEST_CHASE_S):
        raise ActionError("outpaced", f'"{ctx.who}" could not catch up.')
    return False


def end_pursuit(ctx: ActionContext, error: ActionError | None) -> None:
    """Let go of what the plan held, and tell the mind how its own plan came out."""
    action, state, tick = ctx.action, ctx.state, ctx.stage.tick
    ctx.scheduler.stop(ctx.who, action.priority, "the end of a plan", lambda a: a.parent == action.serial)
    if action.look_before and state.look != action.look_before and state.look.priority == "will":
        look(ctx.world, action.look_before, tick)
    if (intention := state.mind.intention) and intention.plan == action.serial:
        intention.outcome = intention.outcome or (error.reason if error else "done")


def own_pursuit(state: ActorState) -> Action | None:
    """The plan that the actor gave itself."""
    return next((a for a in state.actions if a.kind == "pursue" and not (a.reports or a.parent)), None)


def is_absorbed(state: ActorState) -> bool:
    return any(USING in action.steps for action in state.actions)


def activity_of(world: World, state: ActorState) -> str:
    """The goal whose effects the body is earning. A drink quenches thirst even when it was ordered."""
    goals = world.library.goal
    plans = {a.serial: actor_id(a.cue.goal) for a in state.actions if isinstance(a.cue, cues.Pursue)}
    for action in state.actions:
        if action.kind in USES_A_THING and USING not in action.steps:
            continue
        if (name := plans.get(action.parent)) in goals and goals[name].during == action.kind:
            return name
        if action.kind in USES_A_THING:
            return next((name for name, goal in goals.items() if goal.during == action.kind), "")
    return ""


def _is_person(world: World, target: cues.Place | None) -> bool:
    return isinstance(target, str) and actor_id(target) in world.actors


def _is_speaking(world: World, target: cues.Place | None) -> bool:
    return _is_person(world, target) and any(
        line.started for line in world.actors[actor_id(str(target))].lines
    )


def _filled(ctx: ActionContext, cue: cues.Pursue, step: Step) -> Step:
    filled = dict(step)
    for field, value in step.items():
        if value == SPOT:
            filled[field] = list(ctx.first("spot", lambda: _free_spot(ctx, cue.target))[::2])
        elif value == SEAT:
            seat = _is_person(ctx.world, cue.target) and ctx.world.actors[actor_id(str(cue.target))].seat
            if not seat:
                raise ActionError("seat_taken", "There is no seat beside the target.")
            filled[field] = seat
    return filled


def _free_spot(ctx: ActionContext, shunned: cues.Place | None) -> Vec3:
    """Somewhere clear to go, near what the actor knows, and away from what it shuns."""
    world = ctx.world
    dice = ctx.dice("spot")
    here = np.array(placement.steered_position(ctx.body)[::2])
    tries = np.array([(dice.uniform(0, math.tau), dice.uniform(*STROLL_M)) for _ in range(SPOTS_TRIED)])
    spots = here + tries[:, 1:] * np.column_stack([np.sin(tries[:, 0]), np.cos(tries[:, 0])])
    known = ctx.state.mind.known
    landmarks = [
        s.spot for s in known.values() if not s.is_person and math.dist(s.spot, here) < ctx.state.mind.sight_m
    ]
    home = np.array([*landmarks, ctx.state.mind.home or here])
    people = np.array([s.spot for s in known.values() if s.is_person]).reshape(-1, 2)

    def nearest_m(points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(spots[:, None] - points, axis=-1).min(axis=-1, initial=math.inf))

    boxes = world.set.boxes().near(here, STROLL_M[1] + 2 * CLEAR_OF_THINGS_M)
    cost = HOMEWARD * np.maximum(nearest_m(home) - HOME_M, 0.0)
    cost += CROWDED_COST * (nearest_m(people) < CLEAR_OF_PEOPLE_M)
    cost += HEMMED_COST * np.maximum(
        CLEAR_OF_THINGS_M - boxes.gaps(spots).min(axis=-1, initial=math.inf), 0.0
    )
    if shunned:
        cost -= nearest_m(np.array([places.spot(world, shunned)[::2]]))
    x, z = spots[cost.argmin()]
    return Vec3(x, 0.0, z)
