"""An actor's taste: weights on the gestures that it chooses for itself, by the situation that it is in."""

from typing import Literal

from affect.emotions import MOOD_POINTS
from affect.state import Affect

Situation = Literal["neutral", "glad", "hostile", "low"]
# A weight multiplies the gesture's chance of being chosen. It is 1 unless listed.
Taste = dict[Situation, dict[str, float]]

FAINTEST = 0.15  # of a shown emotion that makes a situation


def situation_of(affect: Affect) -> Situation:
    """By the strongest emotion that is shown."""
    if affect.shown[strongest := affect.shown.argmax()] < FAINTEST:
        return "neutral"
    pleasure, _, dominance = MOOD_POINTS[strongest]
    return "glad" if pleasure > 0 else "hostile" if dominance > 0 else "low"
