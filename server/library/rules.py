"""Checks that a library's kinds, events and goals name only what exists."""

import difflib
import re
from collections.abc import Collection, Iterable

from affect.emotions import EMOTIONS
from affect.mind.rules import MOTIVES, NEEDS, STORY, TARGETS_TERMS, EventRule, Goal, Rules, ThingKind
from common.errors import UserError
from common.names import actor_id
from common.tables import look_up
from server import cues
from server.library.routines import TARGET, every_cue, options

SPOT, SEAT = "$spot", "$seat"
OWN_TERMS = ("always", "tiredness", *NEEDS, *MOTIVES)
# Authors may invent others of these, so only what is nearly one of them is taken for a slip.
STANDARDS = ("kindness", "honesty", "fairness", "loyalty", "courtesy", "courage", "modesty", "skill", "care")
STORY_WORDS = {
    "theme": ("conversation", "action"),
    "time": ("day", "night", "morning", "evening"),
    "place": ("indoors", "outdoors"),
}
SLIP_LIKENESS = 0.8


def check_kind(kind: ThingKind, rules: Rules) -> None:
    _require(kind.offers, rules.goal, "goal")
    _require(filter(None, (kind.noticed, kind.carried)), rules.event, "event")


def check_event(event: EventRule, rules: Rules) -> None:
    _require(event.motives, MOTIVES, "motive")
    for standard in event.standards:
        _refuse_slip(standard, STANDARDS, "standard")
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
    for aspect, _, value in (term.partition("_") for term in goal.wish):
        if aspect in STORY and not value:
            raise UserError(f'The term "{aspect}" needs what it is to be, as in time_night.', "wish", aspect)
        if aspect in STORY:
            _refuse_slip(value, STORY_WORDS[aspect], aspect)
    _require(goal.effects, NEEDS, "need")
    _require(goal.until, goal.effects, "need among the effects")
    _require(re.findall(r"\{(.*?)\}", goal.text), ("target",), "role")
    values = [value for step in goal.plan for option in options(step) for value in option.values()]
    blanks = (value for value in values if isinstance(value, str) and re.fullmatch(r"\$\w+|\{\w+\}", value))
    _require(blanks, (TARGET, SEAT, SPOT), "blank")
    if goal.target == "none" and TARGET in values:
        raise UserError(
            'The plan uses $target, so the goal needs a "target", such as "thing" or "person".', "target"
        )
    planned = list(every_cue(goal.plan, "plan", (SPOT, SEAT)))
    if goal.effects or goal.during:
        _require([goal.during], [cues.cue_name(cue) for cue in planned], 'cue in the plan for "during" named')
    _require((cue.act for cue in planned if isinstance(cue, cues.Say) and cue.act), rules.event, "event")
    return planned


def standards_of(rules: Rules) -> set[str]:
    return {name for event in rules.event.values() for name in event.standards}


def _refuse_slip(name: str, usual: Collection[str], kind: str) -> None:
    if name != (id := actor_id(name)):
        raise UserError(f'The {kind} "{name}" would never be matched. Write it as "{id}".', name)
    as_long = [word for word in usual if abs(len(word) - len(name)) <= 1]  # "dishonesty" is no slip
    if name not in usual and (close := difflib.get_close_matches(name, as_long, 1, SLIP_LIKENESS)):
        advice = f'Did you mean "{close[0]}"? One of your own must look less like it.'
        raise UserError(f'There is no {kind} "{name}". {advice}', name)


def _require(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    index = dict.fromkeys(known)
    for name in names:
        look_up(name, index, kind)
