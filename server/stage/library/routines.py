"""Routines: sequences of cues for one actor, with weighted choices."""

import random
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from motion.core.tables import TableError
from server.stage import cues
from server.stage.cues import ActorCue, CueError
from server.stage.parsing import parse_cue

TARGET = "$target"
Step = dict[str, Any]


class Routine(Struct, forbid_unknown_fields=True):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=200)]


def options(step: Step) -> list[Step]:
    choices = step.get("choose", [step])
    if not isinstance(choices, list) or not choices or not all(isinstance(c, dict) for c in choices):
        raise TableError('"choose" takes a list of steps, each with an optional "chance".')
    for choice in choices:
        if not isinstance(chance := choice.get("chance", 1), int | float) or not 0 < chance <= 1e6:
            raise TableError(f'"chance" must be a number above 0, not {chance!r}.')
    return choices


def pick(step: Step, dice: random.Random) -> Step:
    choices = options(step)
    chosen = dice.choices(choices, [choice.get("chance", 1) for choice in choices])[0]
    return {"meanwhile": step.get("meanwhile", False), **chosen}


def step_cue(step: Step, actor: str, target: object) -> ActorCue:
    if target is None and TARGET in step.values():
        raise CueError(f'This routine uses {TARGET}, so its cue needs a "target".')
    fields = {k: target if v == TARGET else v for k, v in step.items() if k not in ("chance", "meanwhile")}
    if refused := sorted({"actor", "at", "id", "queue", "priority"} & set(fields)):
        raise CueError(f'A step takes no "{refused[0]}": the routine\'s own cue gives it.')
    if not issubclass(cues.CUES.get(str(step.get("cue")).lower(), ActorCue), ActorCue):
        raise CueError(f'A step is something that an actor does, which "{step["cue"]}" is not.')
    cue = parse_cue({**fields, "actor": actor})
    if not isinstance(cue, ActorCue) or isinstance(
        cue, cues.Enter | cues.Exit | cues.Stop | cues.Cut | cues.Wear | cues.Append | cues.Pursue
    ):
        raise CueError(f'A routine cannot use the "{cues.cue_name(cue)}" cue.')
    return cue


def every_cue(routine: Routine) -> Iterator[ActorCue]:
    for number, step in enumerate(routine.steps, 1):
        try:
            yield from (step_cue(option, "self", "target") for option in options(step))
        except (CueError, TableError) as error:
            raise TableError(f"Step {number}: {error}") from None
