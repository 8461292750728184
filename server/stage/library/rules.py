"""Checks that a library's kinds, events and goals name only what exists."""

import re
from collections.abc import Iterable

from affect.emotions import EMOTIONS
from affect.mind.rules import MOTIVES, NEEDS, STORY, TARGETS_TERMS, EventRule, Goal, Kind, Rules
from motion.core.tables import TableError, look_up
from server.stage import cues
from server.stage.library.routines import TARGET, Routine, every_cue, options

SPOT, SEAT = "$spot", "$seat"
OWN_TERMS = ("always", "tiredness", *NEEDS, *MOTIVES)


def check_kind(kind: Kind, rules: Rules) -> None:
    _require(kind.offers, rules.goal, "goal")
    _require(filter(None, (kind.noticed, kind.carried)), rules.event, "event")


def check_event(event: EventRule, rules: Rules) -> None:
    _require(event.motives, MOTIVES, "motive")
    _require(event.stirs, EMOTIONS, "emotion")
    _require(event.needs, NEEDS, "need")
    _require((*event.confirms, *event.rules_out), rules.event, "event")
    _require(re.findall(r"\{(.*?)\}", event.text), ("by", "to", "topic"), "role")
    _require(event.ends, rules.goal, "goal")


def check_goal(goal: Goal, rules: Rules) -> list[cues.ActorCue]:
    """Returns every cue that its plan could give."""
    occasions = [*EMOTIONS, *rules.event]
    _require(goal.when, occasions, "emotion or event")
    outside_the_story = (term for term in goal.wish if term.partition("_")[0] not in STORY)
    _require(outside_the_story, [*OWN_TERMS, *TARGETS_TERMS, *occasions], "term of a wish")
    _require(goal.effects, NEEDS, "need")
    _require(goal.until, goal.effects, "need among the effects")
    _require(re.findall(r"\{(.*?)\}", goal.text), ("target",), "role")
    values = (value for step in goal.plan for option in options(step) for value in option.values())
    blanks = (value for value in values if isinstance(value, str) and re.fullmatch(r"\$\w+|\{\w+\}", value))
    _require(blanks, (TARGET, SEAT, SPOT), "blank")
    steps = [
        {field: "place" if value in (SPOT, SEAT) else value for field, value in option.items()}
        for step in goal.plan
        for option in options(step)
    ]
    if goal.target == "none" and any(TARGET in step.values() for step in steps):
        raise TableError('The plan uses $target, so the goal needs a "target", such as "thing" or "person".')
    planned = list(every_cue(Routine(steps)))
    if goal.effects or goal.during:
        _require([goal.during], [cues.cue_name(cue) for cue in planned], 'cue in the plan for "during" named')
    _require((cue.act for cue in planned if isinstance(cue, cues.Say) and cue.act), rules.event, "event")
    return planned


def standards_of(rules: Rules) -> set[str]:
    return {name for event in rules.event.values() for name in event.standards}


def _require(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    index = dict.fromkeys(known)
    for name in names:
        look_up(name, index, kind)
