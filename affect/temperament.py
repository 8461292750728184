"""The mood that a personality returns to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")

# Mehrabian's regression, as used in Gebhard's "ALMA: A Layered Model of Affect". His fifth trait is
# emotional stability, so that column is negated here.
_MOOD_BY_TRAIT = np.array(
    [
        [0.0, 0.0, 0.21, 0.59, -0.19],
        [0.15, 0.0, 0.0, 0.30, 0.57],
        [0.25, 0.17, 0.60, -0.32, 0.0],
    ]
)


def resting_mood(traits: Sequence[float]) -> NDArray[np.float64]:
    """Pleasure, arousal and dominance for Big Five traits that run from -1 to 1."""
    mood: NDArray[np.float64] = _MOOD_BY_TRAIT @ traits
    return mood.clip(-1.0, 1.0)
