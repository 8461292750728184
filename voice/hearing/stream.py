"""A short piece of a live stream. It is heard with the sound before it, and so brings its own lips."""

import numpy as np
from msgspec.structs import replace

from voice.hearing.accents import find_accents
from voice.hearing.decoding import decode
from voice.hearing.ear import likelihoods
from voice.hearing.viterbi import free_phonemes
from voice.lips import MARGIN, PRESENCE, ease, lip_curves, to_bytes
from voice.loudness import Curve, loudness_db
from voice.orders import Recording
from voice.speech import LIP_RATE, Phoneme, Samples, SpeechAudio, to_pcm

# A piece is heard in a window that ends with it. The next piece has that same window as its `before`, and so
# can work out exactly what this one showed.
WINDOW_S, LEAST_PAST_ROWS = 1.0, 40
TAKE_OVER_ROW, JOIN_ROWS = 7, 6


def hear_piece(order: Recording) -> SpeechAudio:
    samples, rate = decode(order.audio, order.pcm_rate)
    before = np.zeros(0, np.float32)
    if order.before and order.pcm_rate:
        before, _ = decode(order.before[-2 * round(WINDOW_S * order.pcm_rate) :], order.pcm_rate)
    past_rows = max(round((WINDOW_S - len(samples) / rate) * LIP_RATE), LEAST_PAST_ROWS)
    past_rows = min(past_rows, len(before) * LIP_RATE // rate)
    past_s = past_rows / LIP_RATE

    whole = np.concatenate([before[len(before) - past_rows * rate // LIP_RATE :], samples])
    phonemes, level_db, curves = _heard(whole, rate)
    curves = curves[past_rows:]
    if past_rows:
        # The last piece had to guess at its end. This one knows better, so it takes the mouth over within its
        # margin, starting from that guess so that nothing jumps.
        guessed = _heard(before, rate)[2][-2 * MARGIN - 1 :]
        rows = np.arange(len(guessed))
        share = ease((rows - TAKE_OVER_ROW) / JOIN_ROWS)[:, None]
        curves[rows] = guessed + share * (curves[rows] - guessed)
        curves[rows, PRESENCE] *= ease(rows / TAKE_OVER_ROW)
    own = [
        replace(phoneme, start_s=max(phoneme.start_s - past_s, 0.0), end_s=phoneme.end_s - past_s)
        for phoneme in phonemes
        if phoneme.end_s > past_s
    ]
    accents = [
        replace(accent, at_s=accent.at_s - past_s)
        for accent in find_accents(whole, rate, level_db, phonemes)
        if accent.at_s >= past_s
    ]
    return SpeechAudio(to_pcm(samples), rate, (), tuple(own), tuple(accents), to_bytes(curves))


def _heard(samples: Samples, rate: int) -> tuple[list[Phoneme], Curve, Curve]:
    phonemes = free_phonemes(likelihoods(samples, rate))
    level_db = loudness_db(samples, rate)
    return phonemes, level_db, lip_curves(phonemes, level_db)
