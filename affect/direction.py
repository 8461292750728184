"""Changing an actor's feelings from outside."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES, MOOD_POINTS
from affect.state import Affect
from affect.temperament import TRAITS, resting_mood

FRONT = 0.62  # the strength of a feeling that is put on


class About(NamedTuple):
    """What tells two instances of one emotion apart. An actor keeps one for each slot in use."""

    target: str = ""
    cause: str = ""


class Feeling(NamedTuple):
    emotion: str
    intensity: float
    held: bool = False
    about: About = About()


def feel(affect: Affect, abouts: dict[int, About], feeling: Feeling) -> None:
    """Set one instance. When all slots are taken, the weakest that is not held gives way."""
    kind = EMOTIONS.index(feeling.emotion)
    same = [slot for slot, about in abouts.items() if about == feeling.about and affect.emotion[slot] == kind]
    if not same and feeling.intensity == 0.0:
        return
    slot = same[0] if same else int(np.argmin(affect.intensity + affect.held))
    affect.emotion[slot], affect.intensity[slot] = kind, feeling.intensity
    affect.held[slot] = feeling.held and feeling.intensity > 0.0
    abouts[slot] = feeling.about


def feel_overall(affect: Affect, abouts: dict[int, About], feeling: Feeling) -> None:
    """Set what all instances of an emotion come to. Each keeps what it is about, and its share."""
    parts = [part for part in feelings(affect, abouts) if part.emotion == feeling.emotion]
    total = sum(part.intensity for part in parts)
    for part in parts:
        # As `step_affect` sums them, what each leaves unfelt is multiplied.
        intensity = 1.0 - (1.0 - feeling.intensity) ** (part.intensity / total)
        feel(affect, abouts, feeling._replace(intensity=intensity, about=part.about))
    if not parts:
        feel(affect, abouts, feeling)


def feelings(affect: Affect, abouts: Mapping[int, About]) -> list[Feeling]:
    return [
        Feeling(EMOTIONS[affect.emotion[slot]], float(affect.intensity[slot]), bool(affect.held[slot]), about)
        for slot, about in abouts.items()
        if affect.intensity[slot] > 0.0
    ]


def set_mood(affect: Affect, axes: Mapping[str, float], hold: bool) -> None:
    for name, value in axes.items():
        axis = MOOD_AXES.index(name)
        affect.mood[axis], affect.mood_held[axis] = value, hold


def set_temperament(affect: Affect, traits: Mapping[str, float]) -> None:
    for name, value in traits.items():
        affect.traits[TRAITS.index(name)] = value
    affect.resting_mood[:] = resting_mood(affect.traits)


def mask(affect: Affect, emotion: str | None, behind: str | None, effort: float) -> None:
    """Hide an emotion with all that are pleasant or unpleasant as it is. With None, hide every one."""
    pleasant = MOOD_POINTS[:, 0] > 0
    affect.hiding[:] = effort * (pleasant == pleasant[EMOTIONS.index(emotion)] if emotion else 1.0)
    affect.feigned[:] = 0.0
    if behind:
        affect.hiding[EMOTIONS.index(behind)] = 0.0
        affect.feigned[EMOTIONS.index(behind)] = FRONT * effort


def calm(affect: Affect) -> None:
    """Drop every emotion, hold and mask, and put the mood back at the temperament."""
    affect.intensity[:] = affect.hiding[:] = affect.feigned[:] = 0.0
    affect.held[:] = affect.mood_held[:] = False
    affect.mood[:] = affect.resting_mood
