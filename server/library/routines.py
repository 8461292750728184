"""Routines: sequences of cues for one actor, with weighted choices."""

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct

from common.errors import Keys, UserError
from common.names import actor_id
from server import cues
from server.cues import ActorCue
from server.cues.parsing import parse_cue

MAX_DEPTH, MAX_STEPS_IN_ALL = 16, 1000  # steps that take no time all run in one tick
TARGET = "$target"
Step = dict[str, Any]


class RoutineDefinition(Struct, forbid_unknown_fields=True):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=200)]


def options(step: Step) -> list[Step]:
    choices = step.get("choose", [step])
    if not isinstance(choices, list) or not choices or not all(isinstance(c, dict) for c in choices):
        raise UserError('"choose" takes a list of steps, each with an optional "chance".', "choose")
    for choice in choices:
        if not isinstance(chance := choice.get("chance", 1), int | float) or not 0 < chance <= 1e6:
            raise UserError(f'"chance" must be a number above 0, not {chance!r}.', "chance")
    return choices


def pick(step: Step, dice: random.Random) -> Step:
    choices = options(step)
    chosen = dice.choices(choices, [choice.get("chance", 1) for choice in choices])[0]
    return {"meanwhile": step.get("meanwhile", False), **chosen}


def step_cue(step: Step, actor: str, target: object) -> ActorCue:
    if target is None and TARGET in step.values():
        raise UserError(f'This routine uses {TARGET}, so its cue needs a "target".')
    fields = {k: target if v == TARGET else v for k, v in step.items() if k not in ("chance", "meanwhile")}
    if refused := sorted({"actor", "at", "id", "queue", "priority"} & set(fields)):
        raise UserError(f'A step takes no "{refused[0]}": the routine\'s own cue gives it.', refused[0])
    if not issubclass(cues.CUES.get(str(step.get("cue")).lower(), ActorCue), ActorCue):
        raise UserError(f'A step is something that an actor does, which "{step["cue"]}" is not.')
    cue = parse_cue({**fields, "actor": actor})
    if not isinstance(cue, ActorCue) or isinstance(
        cue, cues.Enter | cues.Exit | cues.Stop | cues.Cut | cues.Wear | cues.Append | cues.Pursue
    ):
        raise UserError(f'A routine cannot use the "{cues.cue_name(cue)}" cue.')
    return cue


def every_cue(steps: list[Step], field: str = "steps", places: tuple[str, ...] = ()) -> Iterator[ActorCue]:
    """`field` is the key of the steps, and `places` are the blanks that stand for a place."""
    for index, step in enumerate(steps):
        keys: Keys = ()
        try:
            for choice, option in enumerate(options(step)):
                keys = ("choose", choice) if "choose" in step else ()
                filled = {name: "place" if value in places else value for name, value in option.items()}
                yield step_cue(filled, "self", "target")
        except UserError as error:
            raise UserError(f"Step {index + 1}: {error}", field, index, *keys, *error.keys) from None


class Lengths:
    """Counts steps with those of the routines that they call, and every choice as taken."""

    def __init__(self, routines: Mapping[str, RoutineDefinition]) -> None:
        self._routines = routines
        self._known: dict[tuple[str, int], int] = {}  # by name and depth

    def check(self, steps: Iterable[ActorCue], callers: tuple[str, ...]) -> int:
        length = 0
        for cue in steps:
            length += 1 + (self._of(actor_id(cue.name), callers) if isinstance(cue, cues.Routine) else 0)
            if length > MAX_STEPS_IN_ALL:
                raise UserError(f"With the routines that it calls, it has over {MAX_STEPS_IN_ALL:,} steps.")
        return length

    def _of(self, name: str, callers: tuple[str, ...]) -> int:
        if name in callers:
            circle = (*callers[callers.index(name) :], name)
            raise UserError(f"Routines call each other in a circle: {', '.join(circle)}.")
        if len(callers) == MAX_DEPTH:
            raise UserError(f"Routines call each other more than {MAX_DEPTH} deep.")
        if (key := (name, len(callers))) not in self._known:
            self._known[key] = self.check(every_cue(self._routines[name].steps), (*callers, name))
        return self._known[key]
