"""An actor's taste: weights on the gestures that it chooses for itself, by the situation that it is in."""

import math
import random
from typing import NamedTuple

from affect.emotions import EMOTIONS, MOOD_POINTS
from affect.state import Affect

# By an aspect of a situation, then by gesture. Each multiplies the gesture's appeal, and is 1 unless listed.
Taste = dict[str, dict[str, float]]

ALWAYS, NEUTRAL = "always", "neutral"
FAINTEST = 0.15  # of a shown emotion that makes a situation
LEAST_APPEAL_LEFT = 0.3  # when taste leaves less than this share, the actor would often rather do nothing


class Situation(NamedTuple):
    act: str  # of the line that is spoken or heard, if it has one
    feeling: str  # the strongest emotion that is shown, or NEUTRAL

    def aspects(self) -> tuple[str, str, str]:
        """Feelings are alike if they lie the same way in pleasure and dominance."""
        family = NEUTRAL
        if self.feeling != NEUTRAL:
            pleasure, _, dominance = MOOD_POINTS[EMOTIONS.index(self.feeling)]
            family = "glad" if pleasure > 0 else "hostile" if dominance > 0 else "low"
        return ALWAYS, f"act {self.act}", f"feeling {family}"


def situation_of(affect: Affect, act: str | None) -> Situation:
    strongest = int(affect.shown.argmax())
    return Situation(act or "", EMOTIONS[strongest] if affect.shown[strongest] >= FAINTEST else NEUTRAL)


def liking_for(gesture: str, taste: Taste, situation: Situation) -> float:
    return math.prod(taste.get(aspect, {}).get(gesture, 1.0) for aspect in situation.aspects())


def choose(appeals: list[tuple[str, float]], taste: Taste, situation: Situation, dice: random.Random) -> str:
    """One of the gestures, or none."""
    if not (whole := sum(appeal for _, appeal in appeals)):
        return ""
    weights = [appeal and appeal * liking_for(name, taste, situation) for name, appeal in appeals]
    nothing = max(LEAST_APPEAL_LEFT * whole - sum(weights), 0.0)
    return dice.choices([*(name for name, _ in appeals), ""], [*weights, nothing])[0]
