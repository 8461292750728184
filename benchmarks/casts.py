"""Casts of any size, all equally dense, as cues."""

import math
from typing import Any

from affect.emotions import EMOTIONS

Cues = list[dict[str, Any]]


def standing(count: int, across_m: float, deep_m: float) -> Cues:
    columns = round(math.sqrt(count))
    places = ([n % columns * across_m, n // columns * deep_m] for n in range(count))
    return [{"cue": "enter", "actor": f"a{n}", "position": place} for n, place in enumerate(places)]


def directed(count: int) -> Cues:
    """Every actor holds a strong emotion and watches another. Half of them walk, through the other half."""
    cues = standing(count, 1.5, 2.5)
    for n in range(count):
        emotion = EMOTIONS[n % len(EMOTIONS)]
        cues.append({"cue": "feel", "actor": f"a{n}", "emotion": emotion, "intensity": 0.9, "hold": True})
        cues.append({"cue": "look", "actor": f"a{n}", "target": f"a{(n + 1) % count}"})
        if n % 2:
            cues.append({"cue": "walk", "actor": f"a{n}", "to": [n % 100 - 50, -200]})
    return cues


def autonomous(count: int) -> Cues:
    """An open square, where all are left to themselves."""
    return [*standing(count, 4.0, 4.0), *({"cue": "autonomy", "actor": f"a{n}"} for n in range(count))]
