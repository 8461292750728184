"""Choosing one goal by wish and feasibility, keeping to it, and coming back to it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from affect.mind import judging
from affect.mind.desires import Terms, explain_wish, stirrings, weigh
from affect.mind.rules import Goal
from affect.mind.state import LONG_AGO_S, Happening, Intention, Percept, Sighting, goal_key
from affect.mind.thinker import Thinker, Turn, spaced

WORTH_DOING = (0.55, 0.25)  # the least score, with next to no autonomy and with all
UNFINISHED = 0.15  # the head start of a goal that was put aside
RESOLVE_HALF_LIFE_S = 60.0  # the present goal counts for at least what it did when it was chosen, fading
SETTLING_S, REFLEX_SETTLING_S = 8.0, 1.5  # before another goal, or a reaction, can displace it
WHIM = 0.04
HALF_AS_NEAR_M = 60.0
STILL_THERE_S, STILL_TAKEN_S, RETRY_S = 6.0, 20.0, 25.0
FAINTEST_OCCASION = 0.12
MAX_SUSPENDED, MAX_PAST, MAX_OUTCOMES = 3, 12, 64
SUSPENDED_S = 300.0
CHANGE_EASES = 0.35  # the share of anxiety that is left on turning to something else
CHANCE_OF_SUCCESS = 0.7


class Option(NamedTuple):
    score: float
    goal: str
    target: str
    wish: float


def review(me: Thinker, percepts: Sequence[Percept]) -> None:
    """End the present intention if it has been reached, has failed, or must give way to direction."""
    mind, intention = me.mind, me.mind.intention
    if not intention:
        return
    goal = me.rules.goal.get(intention.goal)
    if not goal or mind.autonomy < goal.autonomy or not mind.autonomy:
        intention.outcome = "dropped"
    elif any(_thwarts(me, percept.happening, intention) for percept in percepts):
        intention.outcome = "thwarted"
    elif me.activity == intention.goal and goal.until and _is_met(me, goal):
        intention.outcome = "done"
    if intention.outcome == "interrupted" or (me.directed and not intention.outcome):
        _put_aside(me, intention)
    elif intention.outcome:
        _conclude(me, intention)


def choose(me: Thinker, situation: Terms) -> Intention | None:
    """The present intention, unless another has come to beat it."""
    mind, present = me.mind, me.mind.intention
    if not mind.autonomy:
        mind.wishes = {}
        return None
    stirred = stirrings(me)
    options = list(_options(me, situation, stirred))
    if me.directed:
        return None
    bar = WORTH_DOING[0] + (WORTH_DOING[1] - WORTH_DOING[0]) * mind.autonomy
    if present:
        kept_s = me.now_s - present.since_s
        resolve = present.wish * math.exp2(-kept_s / RESOLVE_HALF_LIFE_S)
        bar = max(bar, resolve, mind.wishes.get(present.goal, 0.0)) + me.rules.goal[present.goal].persistence
        options = [option for option in options if _may_displace(me, option, present, kept_s)]
    best = max(options, default=None)
    if best is None or best.score <= bar:
        return present
    return _intend(me, best, {**situation, **_terms_of(me, best.target, stirred)})


def commit(me: Thinker, choice: Intention | None) -> None:
    mind = me.mind
    if choice is None or choice is mind.intention:
        return
    if mind.intention:
        _put_aside(me, mind.intention)
    mind.suspended = [aside for aside in mind.suspended if aside.goal != choice.goal]
    if not me.rules.goal[choice.goal].when and not (mind.past and mind.past[-1].goal == choice.goal):
        mind.needs["anxiety"] *= CHANGE_EASES
    mind.intention = choice
    me.turns.append(Turn("started", choice))
    _anticipate(me, choice, CHANCE_OF_SUCCESS)


def _options(me: Thinker, situation: Terms, stirred: dict[str, dict[str, float]]) -> Iterator[Option]:
    """Every goal with each target that it could have. Also notes the wish for each goal."""
    mind, wishes = me.mind, dict[str, float]()
    unfinished = {aside.goal for aside in mind.suspended if me.now_s - aside.since_s < SUSPENDED_S}
    for name, goal in me.rules.goal.items():
        if mind.autonomy < goal.autonomy or (goal.when and stirred[""].keys().isdisjoint(goal.when)):
            continue
        for_itself = weigh(goal, situation)
        for target, feasibility in _targets(me, name, goal, stirred):
            theirs = _terms_of(me, target, stirred)
            if goal.when and max(theirs.get(occasion, 0.0) for occasion in goal.when) < FAINTEST_OCCASION:
                continue
            key = _key(name, goal, target)
            appetite = (
                min((me.now_s - mind.done_s.get(key, LONG_AGO_S) + 1.0) / (goal.again_s + 1.0), 1.0) ** 2
            )
            wish = (for_itself + weigh(goal, theirs)) * appetite
            wishes[name] = max(wishes.get(name, 0.0), min(wish, 1.0))
            failed = me.now_s - mind.failed_s.get(goal_key(name, target), LONG_AGO_S) < RETRY_S
            if wish > WHIM and feasibility and not failed:
                score = (wish + UNFINISHED * (name in unfinished) + WHIM * me.whim(name)) * feasibility
                yield Option(score, name, target, wish)
    mind.wishes = wishes


def _targets(
    me: Thinker, name: str, goal: Goal, stirred: dict[str, dict[str, float]]
) -> Iterator[tuple[str, float]]:
    """With the feasibility of each, from 0 to 1."""
    known = me.mind.known
    if goal.target == "none":
        yield "", 1.0
        return
    for target in [id for id in stirred if id in known] if goal.when else known:
        sighting = known[target]
        if goal.target == "thing" and goal.when:
            yield target, float(not sighting.is_person)
        elif goal.target == "thing":
            kind = me.rules.kind.get(sighting.kind)
            if kind and name in kind.offers:
                taken = sighting.carried or (sighting.busy and me.now_s - sighting.seen_s < STILL_TAKEN_S)
                worth = kind.offers[name] * min(1.0 + me.attitude(target), 1.0)
                yield target, 0.0 if taken else worth * _nearness(me, sighting)
        elif goal.target == "anything" or (sighting.is_person and goal.when):
            yield target, 1.0
        elif sighting.is_person and me.now_s - sighting.seen_s < STILL_THERE_S:
            approachable = (
                sighting.waiting if goal.target == "sitter" else not (sighting.busy or sighting.waiting)
            )
            yield target, approachable * _nearness(me, sighting)


def _nearness(me: Thinker, sighting: Sighting) -> float:
    return 1.0 / (1.0 + math.dist(me.spot, sighting.spot) / HALF_AS_NEAR_M)


def _terms_of(me: Thinker, target: str, stirred: dict[str, dict[str, float]]) -> Terms:
    if not target:
        return stirred[""]
    sighting = me.mind.known[target]
    waiting = sighting.waiting and me.now_s - sighting.seen_s < STILL_THERE_S
    return {"liking": me.attitude(target), "waiting": float(waiting), **stirred.get(target, {})}


def _key(name: str, goal: Goal, target: str) -> str:
    """One drink sates the wish for any, but greeting one person does not sate the wish to greet another."""
    return goal_key(name, target if goal.when else "")


def _may_displace(me: Thinker, option: Option, present: Intention, kept_s: float) -> bool:
    if option.goal == present.goal:
        return False
    if me.rules.goal[option.goal].when:
        return kept_s > REFLEX_SETTLING_S or not me.rules.goal[present.goal].when
    # What was put aside waits its turn, or two goals would take it from each other for ever.
    return kept_s > SETTLING_S and all(aside.goal != option.goal for aside in me.mind.suspended[-1:])


def _intend(me: Thinker, option: Option, terms: Terms) -> Intention:
    goal, target = me.rules.goal[option.goal], me.name_of(option.target)
    text = (goal.text or spaced(option.goal)).replace("{target}", target)
    resumed = any(aside.goal == option.goal for aside in me.mind.suspended)
    why = [f"At {me.now_s:.0f} s, {me.name} {'went back to the wish' if resumed else 'chose'} to {text}."]
    if goal.target == "thing":
        why.append(me.mind.known[option.target].source)
    why += explain_wish(me, goal, option.target, terms)
    return Intention(option.goal, option.target, option.wish, text, tuple(why), me.now_s, resumed)


def _thwarts(me: Thinker, happening: Happening, intention: Intention) -> bool:
    ends = me.rules.event.get(happening.name, judging.NO_RULE).ends
    return intention.goal in ends and happening.to in ("", me.id) and happening.by != me.id


def _is_met(me: Thinker, goal: Goal) -> bool:
    """Whether each need has gone as far as `until`, the way that the goal moves it."""
    return all((me.mind.needs[need] - level) * goal.effects[need] >= 0 for need, level in goal.until.items())


def _put_aside(me: Thinker, intention: Intention) -> None:
    if (goal := me.rules.goal[intention.goal]).resumes:
        me.mind.suspended = [*me.mind.suspended, intention][-MAX_SUSPENDED:]
    else:
        _note(me.mind.done_s, _key(intention.goal, goal, intention.target), me.now_s)
    judging.abandon(me, _prospect(me, intention, 0.0))
    _leave(me, Turn("suspended", intention))


def _conclude(me: Thinker, intention: Intention) -> None:
    mind, goal, done = me.mind, me.rules.goal.get(intention.goal), intention.outcome == "done"
    if not goal or intention.outcome == "dropped":
        judging.abandon(me, _prospect(me, intention, 0.0))
    else:
        _anticipate(me, intention, float(done))
        if done or intention.outcome == "thwarted":
            _note(mind.done_s, _key(intention.goal, goal, intention.target), me.now_s)
        if not done:
            _note(mind.failed_s, goal_key(intention.goal, intention.target), me.now_s)
    if intention.outcome == "gone":
        mind.known.pop(intention.target, None)
    _leave(me, Turn("finished" if done else "failed", intention))


def _leave(me: Thinker, turn: Turn) -> None:
    me.mind.intention, me.mind.past = None, [*me.mind.past, turn.intention][-MAX_PAST:]
    me.turns.append(turn)


def _note(times_s: dict[str, float], key: str, now_s: float) -> None:
    times_s.pop(key, None)
    times_s[key] = now_s
    if len(times_s) > MAX_OUTCOMES:
        del times_s[next(iter(times_s))]


def _prospect(me: Thinker, intention: Intention, likelihood: float) -> Happening:
    stake = me.rules.goal[intention.goal].stake if intention.goal in me.rules.goal else 0.0
    text = f"{me.name} gets to {intention.text}"
    return Happening(f"goal {intention.goal}", to=me.id, text=text, likelihood=likelihood, good=stake)


def _anticipate(me: Thinker, intention: Intention, likelihood: float) -> None:
    """A goal that matters is hoped for like any prospect, and so ends in satisfaction or disappointment."""
    if me.rules.goal[intention.goal].stake:
        judging.reappraise(me, Percept(_prospect(me, intention, likelihood), "found"), None)
