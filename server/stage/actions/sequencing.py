"""Stepping through a routine, and waiting between its steps."""

import math

from msgspec.structs import replace

from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD
from server.stage import cues, places
from server.stage.actions.action import ActionError, Doing
from server.stage.cues import CueError
from server.stage.library.routines import TARGET, pick, step_cue
from server.stage.names import actor_id

AHEAD_M = 4.0  # where an actor who is alone imagines a routine's target


def wait(doing: Doing, cue: cues.Wait) -> bool:
    return doing.pause("wait", cue.seconds)


def routine(doing: Doing, cue: cues.Routine) -> bool:
    steps, numbers = doing.company.library.routine[actor_id(cue.name)].steps, doing.action.numbers
    while not doing.agenda.has_step(doing, int(numbers.get("waiting for", -1))):
        taken = int(numbers.get("taken", 0))
        if taken >= len(steps) * cue.times:  # a reload may have shortened it
            return not doing.agenda.has_step(doing, None)
        if taken and taken % len(steps) == 0 and numbers.get("round began") == doing.agenda.stage.tick:
            doing.look_again_in(0.0)  # rounds that take no time must not all run in one tick
            return False
        if taken % len(steps) == 0:
            numbers["round began"] = doing.agenda.stage.tick
        step = pick(steps[taken % len(steps)], doing.dice(taken))
        numbers["taken"] = taken + 1
        if cue.target is None and TARGET in step.values():
            cue = replace(cue, target=_likeliest_target(doing))
        try:
            serial = doing.agenda.take_step(
                doing, replace(step_cue(step, doing.who, cue.target), priority=cue.priority)
            )
        except CueError as error:
            raise ActionError("bad_step", f'Step {taken % len(steps) + 1} of "{cue.name}": {error}') from None
        numbers["waiting for"] = -1 if step["meanwhile"] else serial
    return False


def _likeliest_target(doing: Doing) -> cues.Place:
    """What the actor attends to, or else the nearest other actor, or else a point ahead."""
    company, here = doing.company, places.spot(doing.company, doing.who)
    if (heeded := doing.part.heeding.target) in company.parts or heeded in company.set.things:
        return heeded
    if isinstance(point := doing.part.look.target, list):
        return point
    if others := [who for who in company.parts if who != doing.who]:
        return min(others, key=lambda who: math.dist(here, places.spot(company, who)))
    ahead = here + rotate(yawed(doing.body.root.heading), FORWARD) * AHEAD_M
    return [float(ahead.x), float(ahead.z)]
