"""Stepping through a routine, and waiting between its steps."""

import math

from msgspec.structs import replace

from common.errors import UserError
from common.names import actor_id
from motion.api import placement
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD
from server import cues
from server.library.routines import TARGET, pick, step_cue
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import ActionError

AHEAD_M = 4.0  # where an actor who is alone imagines a routine's target


def wait(ctx: ActionContext, cue: cues.Wait) -> bool:
    return ctx.pause("wait", cue.seconds)


def routine(ctx: ActionContext, cue: cues.Routine) -> bool:
    steps, numbers = ctx.world.library.routine[actor_id(cue.name)].steps, ctx.action.numbers
    while not ctx.scheduler.has_step(ctx, int(numbers.get("waiting for", -1))):
        taken = int(numbers.get("taken", 0))
        if taken >= len(steps) * cue.times:  # a reload may have shortened it
            return not ctx.scheduler.has_step(ctx, None)
        if taken and taken % len(steps) == 0 and numbers.get("round began") == ctx.stage.tick:
            ctx.look_again_in(0.0)  # rounds that take no time must not all run in one tick
            return False
        if taken % len(steps) == 0:
            numbers["round began"] = ctx.stage.tick
        step = pick(steps[taken % len(steps)], ctx.dice(taken))
        numbers["taken"] = taken + 1
        if cue.target is None and TARGET in step.values():
            cue = replace(cue, target=_likeliest_target(ctx))
        try:
            serial = ctx.scheduler.take_step(
                ctx, replace(step_cue(step, ctx.who, cue.target), priority=cue.priority)
            )
        except UserError as error:
            raise ActionError("bad_step", f'Step {taken % len(steps) + 1} of "{cue.name}": {error}') from None
        numbers["waiting for"] = -1 if step["meanwhile"] else serial
    return False


def _likeliest_target(ctx: ActionContext) -> cues.Place:
    """What the actor attends to, or else the nearest other actor, or else a point ahead."""
    world = ctx.world
    here = places.spot(ctx.world, ctx.who)
    if (heeded := ctx.state.focus.target) in world.actors or heeded in world.set.things:
        return heeded
    if isinstance(point := ctx.state.look.target, list):
        return point
    if others := [who for who in world.actors if who != ctx.who]:
        return min(others, key=lambda who: math.dist(here, places.spot(world, who)))
    ahead = here + rotate(yawed(placement.heading(ctx.body)), FORWARD) * AHEAD_M
    return [float(ahead.x), float(ahead.z)]
