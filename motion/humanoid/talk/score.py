"""Draw the next second of an actor's lines as curves for its lips, brows, head and breath."""

import math
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from common.arrays import Floats
from motion.humanoid.talk.curves import FIRST_ACCENT, ROWS, ROWS_PER_S, Talk
from motion.humanoid.talk.habits import HABITS, weigh
from motion.humanoid.talk.plan import HeadAccent, Phrase, TalkPlan

REACH_S = 1.2  # nothing shows further than this from its own time

# An accent winds up, strikes with the vowel, and recovers more slowly. Each is a time and a width.
WIND_UP_S, WIND_UP_WIDTH_S, WIND_UP_SHARE = -0.2, 0.13, 0.45
STRIKE_S, STRIKE_WIDTH_S, RECOVERY_WIDTH_S = 0.02, 0.11, 0.22
BROWS_S, BROWS_RISE_S, BROWS_FALL_S = -0.02, 0.13, 0.36
ACCENT_DEG = 5.0
ACCENT_SWELL, SWELL_RISE_S, SWELL_FALL_S = 0.3, 0.25, 0.4
# The head starts a phrase high and sinks with the pitch, unless it ends in a question.
PHRASE_TURN_DEG, PHRASE_TILT_DEG, PHRASE_SINKS_DEG = 7.0, 4.0, 4.5
POSE_ONSET_S, POSE_RELEASE_S = 0.55, 0.9
ASKING_S, ASKING_LIFT_DEG, ASKING_TILT_DEG, ASKING_BROWS = 0.5, 3.0, 3.0, 0.6
# The lungs, as Signals.breath.
SPENT, FILLED, FILLED_PER_S, FULLEST, FILLING_PER_S = -0.8, 0.9, 0.35, 2.2, 5.5
GASP_PRESENCE, GASP_JAW = 0.6, 0.16

_PRESENCE = Talk.index["presence"]
_HEAD = [Talk.index[name] for name in ("nod", "turn", "tilt")]


def draw_curves(
    plans: Sequence[TalkPlan], shown_s: float, qualities: dict[str, float], gain: float
) -> Floats:
    """`shown_s` is the time of the frame last made."""
    times = shown_s + np.arange(ROWS) / ROWS_PER_S
    rows = Talk.array(ROWS)
    for plan in plans:
        plan.forget(shown_s - REACH_S)
        _draw_lips(rows.values, plan, times)

    until_s = times[-1] + REACH_S
    phrases = [p for plan in plans for p in takewhile(lambda p: p.breath_s < until_s, plan.phrases)]
    brows = np.zeros(ROWS)
    slowness = weigh(HABITS.slowness, qualities)
    for plan in plans:
        for accent in takewhile(lambda accent: accent.at_s < until_s, plan.accents):
            brows = np.maximum(brows, _draw_accent(rows, accent, (times - accent.at_s) / slowness))
    for phrase in phrases:
        brows = np.maximum(brows, _draw_pose(rows, phrase, times))
    if phrases:
        _draw_breath(rows, phrases, times)

    scowl = min(weigh(HABITS.scowl, qualities), 1.0)
    rows.values[:, _HEAD] *= gain * weigh(HABITS.head, qualities)
    brows = (brows * gain * weigh(HABITS.brows, qualities)).clip(0, 1)
    rows.brows_up, rows.brows_down = brows * (1 - scowl), brows * scowl
    rows.swell = np.tanh(rows.swell) * min(gain, 1.0)
    rows.jaw *= weigh(HABITS.jaw, qualities)
    curves: Floats = rows.values
    return curves


def _draw_lips(values: Floats, plan: TalkPlan, times: Floats) -> None:
    """Where two clips overlap, the one that is more present has the mouth."""
    for lips in plan.lips:
        curves = np.frombuffer(lips.rows, np.uint8).reshape(-1, FIRST_ACCENT)
        places = (times - lips.start_s) * lips.rate
        inside = np.flatnonzero((places >= 0) & (places < len(curves) - 1))
        row = places[inside].astype(int)
        share = places[inside, None] % 1
        shapes = (curves[row] * (1 - share) + curves[row + 1] * share) / 255
        presence = shapes[:, _PRESENCE].copy()
        shapes *= presence[:, None]
        shapes[:, _PRESENCE] = presence
        wins = presence >= values[inside, _PRESENCE]
        values[inside[wins], :FIRST_ACCENT] = shapes[wins]


def _draw_accent(rows: np.recarray, accent: HeadAccent, since_s: Floats) -> Floats:
    """Adds the head's part, and returns the brows'."""
    wind_up = _bump(since_s - WIND_UP_S, WIND_UP_WIDTH_S, WIND_UP_WIDTH_S)
    strike = ACCENT_DEG * (
        _bump(since_s - STRIKE_S, STRIKE_WIDTH_S, RECOVERY_WIDTH_S) - WIND_UP_SHARE * wind_up
    )
    rows.nod += accent.nod * strike
    rows.turn += accent.turn * strike
    rows.tilt += accent.tilt * strike
    rows.swell += ACCENT_SWELL * abs(accent.nod) * _bump(since_s, SWELL_RISE_S, SWELL_FALL_S)
    return accent.brows * _bump(since_s - BROWS_S, BROWS_RISE_S, BROWS_FALL_S)


def _draw_pose(rows: np.recarray, phrase: Phrase, times: Floats) -> Floats:
    """Adds the head's part, and returns the brows'."""
    leaving = 1 - _ramp(times, phrase.end_s, POSE_RELEASE_S)
    held = _ramp(times, phrase.breath_s, POSE_ONSET_S) * leaving
    asking = _ramp(times, phrase.end_s - ASKING_S, ASKING_S) * leaving if phrase.asks else np.zeros(ROWS)
    sunk = _ramp(times, phrase.start_s, max(phrase.end_s - phrase.start_s, POSE_ONSET_S))
    rows.nod += held * PHRASE_SINKS_DEG * (sunk - 0.6) - asking * ASKING_LIFT_DEG
    rows.swell += held * phrase.swell
    rows.turn += held * PHRASE_TURN_DEG * phrase.turn
    rows.tilt += held * PHRASE_TILT_DEG * phrase.tilt + asking * math.copysign(ASKING_TILT_DEG, phrase.tilt)
    return asking * ASKING_BROWS


def _draw_breath(rows: np.recarray, phrases: list[Phrase], times: Floats) -> None:
    """A longer phrase takes a deeper breath, as far as the pause before it allows."""
    lungs = np.full(ROWS, SPENT)
    silent = 1 - rows.presence
    for phrase in phrases:
        inhale_s, spoken_s = phrase.start_s - phrase.breath_s, phrase.end_s - phrase.start_s
        depth = min(min(FILLED + FILLED_PER_S * spoken_s, FULLEST) - SPENT, FILLING_PER_S * inhale_s)
        filling = _ramp(times, phrase.breath_s, inhale_s)
        lungs += depth * (filling - _ramp(times, phrase.start_s, spoken_s))
        held = filling * (1 - _ramp(times, phrase.end_s, POSE_RELEASE_S))
        rows.on_breath = np.maximum(rows.on_breath, held)
        gasp = filling * (times < phrase.start_s) * silent
        rows.jaw += GASP_JAW * gasp
        rows.presence = np.maximum(rows.presence, GASP_PRESENCE * gasp)
    rows.lungs = lungs * rows.on_breath


def _bump(since_s: Floats, rise_s: float, fall_s: float) -> Floats:
    widths: Floats = since_s / np.where(since_s < 0, rise_s, fall_s)
    return np.exp(-widths * widths)


def _ramp(times: Floats, start_s: float, seconds: float) -> Floats:
    share: Floats = ((times - start_s) / max(seconds, 1 / ROWS_PER_S)).clip(0, 1)
    return share * share * (3 - 2 * share)
