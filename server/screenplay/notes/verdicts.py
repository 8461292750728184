"""Likes and dislikes, and the taste that they add up to."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from server.cues import Name
from server.screenplay.adjustments import Tastes
from server.stage.state.taste import NEUTRAL, Situation

# What one like multiplies a gesture's appeal by: always, in a line of the same act, and with a like feeling.
STEPS = (1.06, 1.18, 1.18)
MOST_LIKED, LEAST_LIKED = 4.0, 0.01  # in each of those

Opinion = Literal["like", "dislike"]


class Verdict(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    actor: Name
    gesture: Name
    verdict: Opinion
    act: Annotated[str, Meta(max_length=64)] = ""
    feeling: Name = NEUTRAL
    times: Annotated[int, Meta(ge=0, le=1_000_000)] = 1


def tastes_from(verdicts: Iterable[Verdict]) -> Tastes:
    """A like undoes a dislike exactly, in whatever order they were given."""
    logarithms = defaultdict[tuple[str, str, str], float](float)
    for given in verdicts:
        times = given.times if given.verdict == "like" else -given.times
        for aspect, step in zip(Situation(given.act, given.feeling).aspects(), STEPS, strict=True):
            logarithms[given.actor, aspect, given.gesture] += times * math.log(step)
    tastes: Tastes = {}
    for (who, aspect, gesture), logarithm in logarithms.items():
        weight = math.exp(min(max(logarithm, math.log(LEAST_LIKED)), math.log(MOST_LIKED)))
        tastes.setdefault(who, {}).setdefault(aspect, {})[gesture] = round(weight, 6)
    return tastes
