"""A short piece of a live stream. It is heard with the sound before it, and so brings its own lips."""

import numpy as np
from msgspec.structs import replace

from voice.hearing.accents import find_accents
from voice.hearing.decoding import decode
from voice.hearing.ear import likelihoods
from voice.hearing.paths import free_phonemes
from voice.lips import MARGIN, PRESENCE, ease, fade_at_edges, lip_curves, to_bytes
from voice.loudness import Curve, loudness_db
from voice.orders import Recording
from voice.speech import LIP_RATE, Phoneme, Samples, Speech, to_pcm

CONTEXT_S = 1.5  # enough to know the speaker's level from the room's
JOIN_ROWS = 5


def hear_piece(order: Recording) -> Speech:
    samples, rate = decode(order.audio, order.pcm_rate)
    before = np.zeros(0, np.float32)
    if order.before and order.pcm_rate:
        before, _ = decode(order.before[-2 * round(CONTEXT_S * order.pcm_rate) :], order.pcm_rate)
    past_rows = len(before) * LIP_RATE // rate
    before, past_s = before[len(before) - past_rows * rate // LIP_RATE :], past_rows / LIP_RATE

    whole = np.concatenate([before, samples])
    phonemes, level_db, curves = _heard(whole, rate)
    curves = curves[past_rows:]
    if past_rows:
        # The last piece had to guess what came next. Start from its guess, so that the mouth does not jump.
        guessed = _heard(before, rate)[2][past_rows:]
        share = ease((np.arange(len(guessed)) - MARGIN) / JOIN_ROWS)[:, None]
        curves[: len(guessed)] = guessed + share * (curves[: len(guessed)] - guessed)
    curves[:, PRESENCE] = fade_at_edges(len(curves))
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
    return Speech(to_pcm(samples), rate, (), tuple(own), tuple(accents), to_bytes(curves))


def _heard(samples: Samples, rate: int) -> tuple[list[Phoneme], Curve, Curve]:
    phonemes, level_db = free_phonemes(likelihoods(samples, rate)), loudness_db(samples, rate)
    return phonemes, level_db, lip_curves(phonemes, level_db)
