"""Needs, and how much each goal is wished for."""

import math
from collections.abc import Iterator, Mapping

from affect.mind.beliefs import RECENT_S
from affect.mind.rules import MOTIVES, STORY, Goal
from affect.mind.state import Why
from affect.mind.thinker import Thinker, spaced

# What a second does to each need when nothing else does. Anxiety is the unease of having done one thing,
# or nothing, for a long time.
DRIFT = {"energy": -1 / 1800, "hunger": 1 / 1200, "thirst": 1 / 700, "anxiety": 1 / 160}
USUAL_SHYNESS, SHYNESS_BY_EXTRAVERSION, SHYNESS_HALF_LIFE_S = 0.3, -0.3, 120.0
LONGEST_GAP_S = 5.0  # needs do not run while autonomy is off
LEAST_TERM = 0.08  # of a wish, that is worth a mention
STATES = {
    "energy": "has energy to spend",
    "tiredness": "is tired",
    "hunger": "is hungry",
    "thirst": "is thirsty",
    "anxiety": "is restless",
    "shyness": "is shy",
}

Terms = Mapping[str, float]
Stirrings = dict[str, dict[str, float]]


def feel_needs(me: Thinker) -> dict[str, float]:
    """Let the needs run on to the present. Returns all that a wish can depend on, whatever its target."""
    mind, needs = me.mind, me.mind.needs
    if mind.autonomy:
        seconds = min(me.now_s - mind.thought_s, LONGEST_GAP_S)
        effects = me.rules.goal[me.activity].effects if me.activity in me.rules.goal else {}
        usual = USUAL_SHYNESS + SHYNESS_BY_EXTRAVERSION * me.traits["extraversion"]
        needs["shyness"] = usual + (needs["shyness"] - usual) * math.exp2(-seconds / SHYNESS_HALF_LIFE_S)
        for need, rate in (DRIFT | effects).items():
            needs[need] = max(0.0, min(needs[need] + rate * seconds, 1.0))
    return {"always": 1.0, "tiredness": 1.0 - needs["energy"], **needs, **mind.motives}


def stirrings(me: Thinker) -> Stirrings:
    """For each target, the feelings towards it and what it has just done. Under "", the most of each."""
    found: Stirrings = {"": {}}
    felt = ((f.target, f.emotion, f.intensity) for f in me.feelings.values())
    done = (
        (who, event, 1.0 - ((me.now_s - recent.at_s) / RECENT_S) ** 2)
        for who, deeds in me.mind.recent.items()
        for event, recent in deeds.items()
    )
    for target, name, value in (*felt, *done):
        for terms in (found[""], found.setdefault(target, {})):
            terms[name] = max(terms.get(name, 0.0), value)
    return found


def weigh(goal: Goal, terms: Terms) -> float:
    total = 0.0
    for name, weight in goal.wish.items():
        total += weight * terms.get(name, 0.0)
    return total


def explain_wish(me: Thinker, goal: Goal, target: str, terms: Terms) -> Why:
    """Its two strongest grounds, with the one that has a history last."""
    shares = {name: weight * terms.get(name, 0.0) for name, weight in goal.wish.items() if name != "always"}
    strongest = [
        name for name in sorted(shares, key=lambda name: -shares[name])[:2] if shares[name] >= LEAST_TERM
    ]
    if occasion := max(goal.when, key=lambda name: terms.get(name, 0.0), default=None):
        strongest = [*(name for name in strongest if name not in goal.when), occasion]
    grounds = [line for name in strongest for line in _ground(me, name, target, terms.get(name, 0.0))]
    return tuple(grounds) or (f"{me.name} had nothing better to do.",)


def _ground(me: Thinker, name: str, target: str, value: float) -> Iterator[str]:
    feelings = [f for f in me.feelings.values() if f.emotion == name and target in ("", f.target)]
    deeds = [deeds[name] for who, deeds in me.mind.recent.items() if name in deeds and target in ("", who)]
    if feelings:
        yield from me.explain(max(feelings, key=lambda feeling: feeling.intensity))
    elif deeds:
        yield from deeds[-1].why
    elif name in STATES:
        yield f"{me.name} {STATES[name]} ({value:.2f})."
    elif name in MOTIVES:
        yield f"{me.name} cares {'little ' if value < 0 else ''}for {spaced(name)}."
    elif name == "liking":
        yield f"{me.name} {'likes' if value > 0 else 'dislikes'} {me.name_of(target)}."
    elif name == "waiting":
        yield "There is room beside someone."
    elif (aspect := name.partition("_")[0]) in STORY:
        yield f"In the story, the {aspect} is {spaced(name.partition('_')[2])}."
