"""The goals that are open to an actor: how much it wishes each, and how feasible each is."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from affect.mind.desires import Stirrings, Terms, weigh
from affect.mind.rules import TARGETS_TERMS, Goal
from affect.mind.state import LONG_AGO_S, Sighting, goal_key
from affect.mind.thinker import Thinker

UNFINISHED = 0.15  # the head start of a goal that was put aside
WHIM = 0.04
HALF_AS_NEAR_M = 60.0
STILL_THERE_S, STILL_TAKEN_S, RETRY_S = 6.0, 20.0, 25.0
FAINTEST_OCCASION = 0.12
SUSPENDED_S = 300.0


class Desire(NamedTuple):
    wish: float
    goal: str
    target: str  # empty if there is none, or if any thing that offers it is wished alike


def desires_of(me: Thinker, situation: Terms, stirred: Stirrings) -> Iterator[Desire]:
    """Every goal that the actor knows a way to, with each target that makes a difference to the wish."""
    mind, kinds = me.mind, me.rules.kind
    known_kinds = {sighting.kind for sighting in mind.known.values()} & kinds.keys()
    offered = {name for kind in known_kinds for name in kinds[kind].offers}
    present = [id for id, it in mind.known.items() if me.now_s - it.seen_s < STILL_THERE_S]
    for name, goal in me.rules.goal.items():
        if mind.autonomy < goal.autonomy or (goal.when and stirred[""].keys().isdisjoint(goal.when)):
            continue
        if goal.target == "none":
            targets = [""]
        elif goal.when:
            targets = [id for id in stirred if id in mind.known and _is_of_sort(mind.known[id], goal)]
        elif goal.target != "thing":
            targets = [id for id in present if _is_of_sort(mind.known[id], goal)]
        elif name in offered:
            alike = goal.wish.keys().isdisjoint([*TARGETS_TERMS, *stirred[""]])
            targets = [""] if alike else _offering(me, name)
        else:
            continue
        for_itself = weigh(goal, situation)
        for target in targets:
            theirs = terms_of(me, target, stirred)
            if not goal.when or max(theirs.get(occasion, 0.0) for occasion in goal.when) >= FAINTEST_OCCASION:
                since_s = me.now_s - mind.done_s.get(sated_key(name, goal, target), LONG_AGO_S)
                appetite = min((since_s + 1.0) / (goal.again_s + 1.0), 1.0) ** 2
                yield Desire((for_itself + weigh(goal, theirs)) * appetite, name, target)


def _is_of_sort(sighting: Sighting, goal: Goal) -> bool:
    if goal.target in ("thing", "anything"):
        return goal.target == "anything" or not sighting.is_person
    # Someone who sits with room beside is joined, and not stood over.
    approachable = sighting.waiting if goal.target == "sitter" else not (sighting.busy or sighting.waiting)
    return sighting.is_person and (bool(goal.when) or approachable)


def _offering(me: Thinker, goal: str) -> list[str]:
    kinds = {name for name, kind in me.rules.kind.items() if goal in kind.offers}
    return [id for id, sighting in me.mind.known.items() if sighting.kind in kinds]


def options_for(me: Thinker, desire: Desire) -> Iterator[tuple[float, Desire]]:
    """The score of each way to a desire."""
    mind, name, goal = me.mind, desire.goal, me.rules.goal[desire.goal]
    unfinished = any(
        aside.goal == name and me.now_s - aside.since_s < SUSPENDED_S for aside in mind.suspended
    )
    keenness = desire.wish + (UNFINISHED if unfinished else 0.0) + WHIM * me.whim(name)
    for target in _offering(me, name) if goal.target == "thing" and not desire.target else [desire.target]:
        if me.now_s - mind.failed_s.get(goal_key(name, target), LONG_AGO_S) > RETRY_S:
            yield keenness * _feasibility(me, name, goal, target), desire._replace(target=target)


def is_still_free(me: Thinker, desire: Desire) -> bool:
    """People look across at a thing before they set out for it."""
    goal = me.rules.goal[desire.goal]
    if goal.target != "thing" or goal.when or not me.sees_it_taken(desire.target):
        return True
    sighting = me.mind.known[desire.target]
    sighting.busy, sighting.waiting, sighting.seen_s = True, False, me.now_s
    return False


def _feasibility(me: Thinker, name: str, goal: Goal, target: str) -> float:
    if goal.when or not target:
        return 1.0
    sighting = me.mind.known[target]
    nearness = 1.0 / (1.0 + math.dist(me.spot, sighting.spot) / HALF_AS_NEAR_M)
    if goal.target != "thing":
        return nearness
    if sighting.carried or (sighting.busy and me.now_s - sighting.seen_s < STILL_TAKEN_S):
        return 0.0
    return nearness * me.rules.kind[sighting.kind].offers[name] * min(1.0 + me.attitude(target), 1.0)


def terms_of(me: Thinker, target: str, stirred: Stirrings) -> Terms:
    if not target:
        return stirred[""]
    sighting = me.mind.known[target]
    waiting = sighting.waiting and me.now_s - sighting.seen_s < STILL_THERE_S
    return {"liking": me.attitude(target), "waiting": float(waiting), **stirred.get(target, {})}


def sated_key(name: str, goal: Goal, target: str) -> str:
    """One drink sates the wish for any, but greeting one person does not sate the wish to greet another."""
    return goal_key(name, target if goal.when else "")
