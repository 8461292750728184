"""Fit a style to a performer: audition it, compare the two portraits, correct it, and go round again.

No setting acts alone, or in proportion, so none can be read straight from the recordings.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
import tomlkit

from common.arrays import Floats
from motion.api import STEPS_FROM
from motion.core.scalars import clamp
from motion.fitting.figures import FittedStrokes
from motion.fitting.portrait import CARRIAGE, Portrait, portrait_of
from server.learning.audition import audition, wrists_at_rest
from server.library.catalogue import LIBRARY_VERSION
from server.library.styles import Style

ROUNDS, CORRECTION = 7, 0.8  # the share of a miss that each round makes up
LAST_AUDITIONS = 3  # nothing corrects the last round, so less is left to luck in it
MULTIPLES, GAINS, MOST_SHIFT = (0.5, 2.0), (0.25, 2.0), 0.5
SWAYS = (STEPS_FROM, 2.0)  # with less the feet stay square, which changes every other measure at a stroke
# The controllers of the back give only about half of what is asked. A head that is held further looks stuck.
MOST_HABIT_DEG = dict.fromkeys(CARRIAGE, 24.0) | {"head_to_focus_pitch": 14.0}
LEFT_HANDED_FROM = 0.55
POSTURE_WITHIN_ARMS, FEWEST_RESTING_FRAMES = 0.3, 90
UNSEEN_POSTURE, MOST_LIKED = 0.2, 20.0  # multiples of the chance


def fit_style(wanted: Portrait, report: Callable[[float], None]) -> Style:
    left_handed = wanted.strokes and wanted.strokes.left_hand > LEFT_HANDED_FROM
    style = Style("left" if left_handed else "right", postures=_likings(wanted.resting_wrists))
    for done in range(ROUNDS):
        report(done / ROUNDS)
        seeds = range(done, done + (LAST_AUDITIONS if done == ROUNDS - 1 else 1))
        got = portrait_of([it for seed in seeds for it in audition(style, bool(wanted.strokes), seed)])
        style = _with_standing(style, wanted, got)
        if wanted.strokes and got.strokes:
            style = _with_talking(style, wanted.strokes, got.strokes)
    return style


def _likings(resting_wrists: Floats) -> dict[str, float]:
    """Each still frame votes for the posture that is nearest to it, with either side leading."""
    postures = wrists_at_rest()
    posed = np.stack([(wrists, wrists[::-1]) for wrists in postures.values()])
    misses = np.linalg.norm(resting_wrists[:, None, None] - posed, axis=-1).max(axis=-1).min(axis=-1)
    votes = misses.argmin(axis=1)[misses.min(axis=1) < POSTURE_WITHIN_ARMS]
    if len(votes) < FEWEST_RESTING_FRAMES:
        return {}
    multiples = np.bincount(votes, minlength=len(postures)) / len(votes) * len(postures)
    return dict(zip(postures, multiples.clip(UNSEEN_POSTURE, MOST_LIKED).tolist(), strict=True))


def _with_standing(style: Style, wanted: Portrait, got: Portrait) -> Style:
    return msgspec.structs.replace(
        style,
        stance_width=_scaled(style.stance_width, wanted.spacing, got.spacing, MULTIPLES),
        layers={
            "noise": _scaled(style.layers.get("noise", 1.0), wanted.stirring, got.stirring, GAINS),
            "sway": _scaled(style.layers.get("sway", 1.0), wanted.swaying, got.swaying, SWAYS),
        },
        habits={
            name: _shifted(style.habits.get(name, 0.0), angle, got.carriage[name], MOST_HABIT_DEG[name])
            for name, angle in wanted.carriage.items()
        },
    )


def _with_talking(style: Style, wanted: FittedStrokes, got: FittedStrokes) -> Style:
    places = zip(style.gesture_place, wanted.place, got.place, strict=True)
    spreads = (float(np.linalg.norm(it.place_spread)) for it in (wanted, got))
    return msgspec.structs.replace(
        style,
        gesture_rate=_scaled(style.gesture_rate, wanted.per_s, got.per_s, GAINS),
        gesture_time=_scaled(style.gesture_time, wanted.seconds, got.seconds, MULTIPLES),
        gesture_size=_scaled(style.gesture_size, wanted.length, got.length, MULTIPLES),
        gesture_spread=_scaled(style.gesture_spread, next(spreads), next(spreads), GAINS),
        gesture_both_hands=_shifted(style.gesture_both_hands, 3 * wanted.both_hands, 3 * got.both_hands, 1.0),
        gesture_place=tuple(_shifted(*each, MOST_SHIFT) for each in places),
    )


def _scaled(setting: float, wanted: float, got: float, bounds: tuple[float, float]) -> float:
    return clamp(setting * (wanted / max(got, 1e-6)) ** CORRECTION, *bounds)


def _shifted(setting: float, wanted: float, got: float, most: float) -> float:
    return clamp(setting + CORRECTION * (wanted - got), -most, most)


def library_text(name: str, style: Style) -> str:
    """A library that holds only this style, with only the fields that were fitted."""
    plain = msgspec.to_builtins(Style())
    fitted = {key: value for key, value in msgspec.to_builtins(style).items() if value != plain[key]}
    return tomlkit.dumps({"version": LIBRARY_VERSION, "style": {name: _rounded(fitted)}})


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    return round(value, 2) + 0.0 if isinstance(value, float) else value
