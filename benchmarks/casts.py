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


def talking(count: int, lines: int) -> Cues:
    """Every fifth actor of a cast says so many lines, one after another, to its neighbour."""
    text = "I told you about the letter on Monday, and you said that you would never open it."
    return [
        {"cue": "say", "actor": f"a{n}", "text": text, "to": f"a{n + 1}", "interrupt": False}
        for n in range(0, count - 1, 5)
        for _ in range(lines)
    ]


def autonomous(count: int) -> Cues:
    """An open square, where all are left to themselves."""
    return [*standing(count, 4.0, 4.0), *({"cue": "autonomy", "actor": f"a{n}"} for n in range(count))]
