"""Choosing one goal by wish and feasibility, keeping to it, and coming back to it."""

import math
from collections.abc import Sequence

from affect.mind import judging
from affect.mind.desires import Terms, explain_wish, stirrings
from affect.mind.options import (
    FAINTEST_OCCASION,
    UNFINISHED,
    WHIM,
    Desire,
    desires_of,
    is_still_free,
    options_for,
    sated_key,
    terms_of,
)
from affect.mind.rules import Goal
from affect.mind.state import Happening, Intention, Percept, goal_key
from affect.mind.thinker import IntentionChange, Thinker, spaced

WORTH_DOING = (0.55, 0.25)  # the least score, with next to no autonomy and with all
RESOLVE_HALF_LIFE_S = 60.0  # the present goal counts for at least what it did when it was chosen, fading
SETTLING_S, REFLEX_SETTLING_S = 8.0, 1.5  # before another goal, or a reaction, can displace it
RECONSIDER_S = 4.0
MAX_SUSPENDED, MAX_PAST, MAX_OUTCOMES = 3, 12, 64
CHANGE_EASES = 0.35  # the share of anxiety that is left on turning to something else
CHANCE_OF_SUCCESS = 0.7


def review(me: Thinker, percepts: Sequence[Percept]) -> None:
    """End the present intention if it has been reached, has failed, or must give way to direction."""
    mind, intention = me.mind, me.mind.intention
    thwarted = [name for percept in percepts for name in _ended_by(me, percept.happening)]
    for name in thwarted:
        _note(mind.done_s, goal_key(name, ""), me.now_s)  # nor does it try another way at once
    if not intention:
        return
    goal = me.rules.goal.get(intention.goal)
    if not goal or mind.autonomy < goal.autonomy or not mind.autonomy:
        intention.outcome = "dropped"
    elif intention.goal in thwarted:
        intention.outcome = "thwarted"
    elif me.activity == intention.goal and goal.until and _is_met(me, goal):
        intention.outcome = "done"
    if intention.outcome == "interrupted" or (me.directed and not intention.outcome):
        _put_aside(me, intention)
    elif intention.outcome:
        _conclude(me, intention)


def choose(me: Thinker, situation: Terms, has_news: bool) -> Intention | None:
    """The present intention, unless another has come to beat it."""
    mind, present = me.mind, me.mind.intention
    if not mind.autonomy:
        mind.wishes = {}
        return None
    stirred = stirrings(me)
    if present and not has_news and _is_content(me, present, stirred[""]):
        return present
    desires = list(desires_of(me, situation, stirred))
    mind.wishes = {desire.goal: max(0.0, min(desire.wish, 1.0)) for desire in sorted(desires)}
    if me.directed:
        return None
    bar = WORTH_DOING[0] + (WORTH_DOING[1] - WORTH_DOING[0]) * mind.autonomy
    if present:
        kept_s = me.now_s - present.since_s
        resolve = present.wish * math.exp2(-kept_s / RESOLVE_HALF_LIFE_S)
        bar = max(bar, resolve, mind.wishes.get(present.goal, 0.0)) + me.rules.goal[present.goal].persistence
        desires = [desire for desire in desires if _may_displace(me, desire.goal, present, kept_s)]
    # Feasibility can only lower a score, so it is looked into only for wishes that could win.
    strong = (desire for desire in desires if desire.wish + UNFINISHED + WHIM > bar)
    options = sorted((option for desire in strong for option in options_for(me, desire)), reverse=True)
    best = next((desire for score, desire in options if score > bar and is_still_free(me, desire)), None)
    return _intend(me, best, {**situation, **terms_of(me, best.target, stirred)}) if best else present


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
    me.turns.append(IntentionChange("started", choice))
    _anticipate(me, choice, CHANCE_OF_SUCCESS)


def _is_content(me: Thinker, present: Intention, stirred: Terms) -> bool:
    """Whether it can go on without weighing its wishes, which change slowly unless it has cause to react."""
    before, now = ((at_s - present.since_s) // RECONSIDER_S for at_s in (me.mind.thought_s, me.now_s))
    occasions = {name for name, strength in stirred.items() if strength >= FAINTEST_OCCASION}
    return before == now and not (
        occasions and any(not occasions.isdisjoint(goal.when) for goal in me.rules.goal.values())
    )


def _may_displace(me: Thinker, goal: str, present: Intention, kept_s: float) -> bool:
    if goal == present.goal:
        return False
    if me.rules.goal[goal].when:
        return kept_s > REFLEX_SETTLING_S or not me.rules.goal[present.goal].when
    # What was put aside waits its turn, or two goals would take it from each other for ever.
    return kept_s > SETTLING_S and all(aside.goal != goal for aside in me.mind.suspended[-1:])


def _intend(me: Thinker, desire: Desire, terms: Terms) -> Intention:
    goal = me.rules.goal[desire.goal]
    target = me.name_of(desire.target)
    text = (goal.text or spaced(desire.goal)).replace("{target}", target)
    resumed = any(aside.goal == desire.goal for aside in me.mind.suspended)
    why = [f"At {me.now_s:.0f} s, {me.name} {'went back to the wish' if resumed else 'chose'} to {text}."]
    if goal.target == "thing":
        why.append(me.mind.known[desire.target].source)
    why += explain_wish(me, goal, desire.target, terms)
    return Intention(desire.goal, desire.target, desire.wish, text, tuple(why), me.now_s, resumed)


def _ended_by(me: Thinker, happening: Happening) -> tuple[str, ...]:
    concerned = happening.to in ("", me.id) and happening.by != me.id
    return me.rules.event.get(happening.name, judging.NO_RULE).ends if concerned else ()


def _is_met(me: Thinker, goal: Goal) -> bool:
    """Whether each need has gone as far as `until`, the way that the goal moves it."""
    return all((me.mind.needs[need] - level) * goal.effects[need] >= 0 for need, level in goal.until.items())


def _put_aside(me: Thinker, intention: Intention) -> None:
    if (goal := me.rules.goal[intention.goal]).resumes:
        me.mind.suspended = [*me.mind.suspended, intention][-MAX_SUSPENDED:]
    else:
        _note(me.mind.done_s, sated_key(intention.goal, goal, intention.target), me.now_s)
    judging.abandon(me, _prospect(me, intention, 0.0))
    _leave(me, IntentionChange("suspended", intention))


def _conclude(me: Thinker, intention: Intention) -> None:
    mind = me.mind
    goal = me.rules.goal.get(intention.goal)
    done = intention.outcome == "done"
    if not goal or intention.outcome == "dropped":
        judging.abandon(me, _prospect(me, intention, 0.0))
    else:
        _anticipate(me, intention, float(done))
        if done:
            _note(mind.done_s, sated_key(intention.goal, goal, intention.target), me.now_s)
        else:
            _note(mind.failed_s, goal_key(intention.goal, intention.target), me.now_s)
    if intention.outcome == "gone":
        mind.known.pop(intention.target, None)
    _leave(me, IntentionChange("finished" if done else "failed", intention))


def _leave(me: Thinker, turn: IntentionChange) -> None:
    me.mind.intention = None
    me.mind.past = [*me.mind.past, turn.intention][-MAX_PAST:]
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
