"""Lip curves from timed phonemes and the sound's own loudness.

Each channel is the mean of the nearby sounds' shapes, weighted by their dominance (Cohen and Massaro,
"Modeling Coarticulation in Synthetic Visual Speech"). A mean never quite shuts the lips, so contacts are laid
over it afterwards, as in Edwards and others' "JALI: An Animator-Centric Viseme Model for Expressive Lip
Synchronization".
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.ndimage import correlate1d, gaussian_filter1d, maximum_filter1d

from voice.loudness import Curve, loudness_db
from voice.sounds import SILENCE, SOUNDS, VOWELS, parts_of
from voice.speech import LIP_CHANNELS, LIP_MARGIN_S, LIP_RATE, Phoneme, SpeechAudio

PRESENCE, JAW, SEAL = (LIP_CHANNELS.index(name) for name in ("presence", "jaw", "seal"))
MARGIN = round(LIP_MARGIN_S * LIP_RATE)

LEAD_S = 0.03  # late lips are noticed far sooner than early ones
# How long before and after a sound its pull is felt, as a bell's width. Rounding spreads furthest.
REACH_S = {
    "jaw": (0.030, 0.028),
    "pucker": (0.050, 0.035),
    "funnel": (0.048, 0.035),
    "spread": (0.042, 0.038),
    "teeth": (0.032, 0.028),
}
CONTACTS = ("seal", "bite", "tongue")
HOLD_ROWS = 5  # the shortest contact: 40 ms from first row to last, so a 30 Hz frame catches it
CLOSE_ROWS, PART_ROWS = 7, 6
MEETS_ROWS = 3  # a contact is not made ahead of its sound, which would swallow a short vowel before it
PAUSE_DOMINANCE = 0.12

UNSTRESSED_JAW = 0.72
LOUD_DB = -14.0  # a firm speaking voice's vowels
# The jaw's opening by the level against the line's own loud vowels, and by those against LOUD_DB.
# The second counts for less, because it may be only the microphone's gain.
JAW_BY_LEVEL = ((-45.0, -25.0, -12.0, 0.0, 6.0), (0.0, 0.4, 0.68, 1.0, 1.15))
JAW_BY_VOICE = ((-60.0, -45.0, -16.0, 0.0, 6.0), (0.0, 0.65, 0.75, 1.0, 1.15))
LOUDNESS_SPAN_ROWS = 9

FADE_ROWS = 13  # of presence, which is all but full before the sound so that a first p can close
LONG_PAUSE_ROWS = 40  # further than this from any sound, the expression has the mouth back

SHAPES = np.array([[sound.shape.get(name, 0.0) for name in LIP_CHANNELS] for sound in SOUNDS])
SHAPES = np.vstack([SHAPES, np.zeros(len(LIP_CHANNELS))])
DOMINANCE = np.array(
    [[sound.jaw if name == "jaw" else sound.lips for name in LIP_CHANNELS] for sound in SOUNDS]
)
DOMINANCE = np.vstack([DOMINANCE, np.full(len(LIP_CHANNELS), PAUSE_DOMINANCE)])

Span = tuple[int, int, int, bool]  # first row, the row after the last, sound, stressed


def with_lips(speech: SpeechAudio) -> SpeechAudio:
    """A piece of a stream comes with its lips, which were made with the sound before it, and keeps them."""
    if speech.lips:
        return speech
    curves = lip_curves(speech.phonemes, loudness_db(speech.samples(), speech.sample_rate))
    return replace(speech, lips=to_bytes(curves))


def to_bytes(curves: Curve) -> bytes:
    return bytes(np.rint(curves.clip(0, 1) * 255).astype(np.uint8, order="C"))


def lip_curves(phonemes: Sequence[Phoneme], level_db: Curve) -> Curve:
    """A row for each of `level_db`, and the margins."""
    rows = len(level_db) + 2 * MARGIN + 1
    spans = list(_spans(phonemes, len(level_db)))
    sound = np.full(rows, SILENCE)
    effort = np.ones(rows)
    for first, after, index, stressed in spans:
        sound[first:after] = index
        effort[first:after] = UNSTRESSED_JAW if index < VOWELS and not stressed else 1.0
    sounding = sound != SILENCE
    # The margins hold the nearest shape. Row MARGIN - lead is the sound's first instant.
    nearest = np.arange(rows).clip(_row(0.0), _row(0.0) + len(level_db) - 1)
    sound, effort = sound[nearest], effort[nearest]

    wanted, dominance = SHAPES[sound], DOMINANCE[sound]
    wanted[:, JAW] *= effort * _jaw_gain(level_db)[nearest - _row(0.0)]
    curves = np.zeros((rows, len(LIP_CHANNELS)))
    for name, (before_s, after_s) in REACH_S.items():
        channel = LIP_CHANNELS.index(name)
        bell = _bell(before_s, after_s)
        pulls = np.stack([wanted[:, channel] * dominance[:, channel], dominance[:, channel]])
        pull, weight = correlate1d(pulls, bell, mode="nearest")
        curves[:, channel] = pull / weight
    for name in CONTACTS:
        channel = LIP_CHANNELS.index(name)
        curves[:, channel] = _contact(spans, SHAPES[:, channel], rows)
    for name in ("bite", "tongue"):
        curves[:, LIP_CHANNELS.index(name)] *= 1 - curves[:, SEAL]
    curves[:, PRESENCE] = _fade_at_edges(rows) * _near_speech(sounding)
    return curves


def _row(time_s: float) -> int:
    return MARGIN + round((time_s - LEAD_S) * LIP_RATE)


def _spans(phonemes: Sequence[Phoneme], sound_rows: int) -> Iterator[Span]:
    for phoneme in phonemes:
        for index, start_s, end_s in parts_of(phoneme):
            first, after = _row(max(start_s, 0.0)), _row(min(end_s, sound_rows / LIP_RATE))
            if first <= after:
                yield first, after, index, phoneme.stressed


def _jaw_gain(level_db: Curve) -> Curve:
    """Follows each syllable's peak, not every flutter of the sound."""
    peaks = maximum_filter1d(level_db, LOUDNESS_SPAN_ROWS)
    spoken = peaks[peaks > peaks.max() - 30]
    loud_db = np.percentile(spoken, 85)
    gain: Curve = np.interp(peaks - loud_db, *JAW_BY_LEVEL) * np.interp(loud_db - LOUD_DB, *JAW_BY_VOICE)
    return gain


def _bell(before_s: float, after_s: float) -> Curve:
    """How much a sound counts, by how far it lies ahead of now."""
    ahead_s = np.arange(-MARGIN, MARGIN + 1) / LIP_RATE
    return np.exp(-0.5 * (ahead_s / np.where(ahead_s > 0, before_s, after_s)) ** 2)


def ease(share: Curve) -> Curve:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def _contact(spans: Sequence[Span], depths: Curve, rows: int) -> Curve:
    """Each contact is made in full. A short one starts early, because its release is what the ear times."""
    curve = np.zeros(rows)
    for first, after, index, _ in spans:
        if depths[index]:
            last = max(after - 1, FADE_ROWS + HOLD_ROWS - 1)
            held = min(first + MEETS_ROWS, last - HOLD_ROWS + 1)
            near = np.arange(held - CLOSE_ROWS, min(last + PART_ROWS, rows))
            made = np.minimum(1 + (near - held) / CLOSE_ROWS, 1 - (near - last) / PART_ROWS)
            curve[near] = np.maximum(curve[near], depths[index] * ease(made))
    return curve


def _fade_at_edges(rows: int) -> Curve:
    """Full only during the sound itself, so that a clip never outbids its neighbour from a margin."""
    from_edge = np.minimum(np.arange(rows), np.arange(rows)[::-1])
    return np.minimum(ease(from_edge / FADE_ROWS), np.where(from_edge < MARGIN, 254 / 255, 1.0))


def _near_speech(sounding: NDArray[np.bool_]) -> Curve:
    near = maximum_filter1d(sounding.astype(float), 2 * LONG_PAUSE_ROWS + 1)
    return gaussian_filter1d(near, LONG_PAUSE_ROWS / 4, mode="nearest")
