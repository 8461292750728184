"""The prosody pass: a plain reading and its direction become speech."""

from collections.abc import Sequence

import numpy as np

from voice.engines.reading import DraftPhoneme
from voice.loudness import Curve
from voice.orders import Directed
from voice.prosody.melody import by_word, new_periods, swell, tremor
from voice.prosody.phrasing import EMPHATIC, Stress, phrases, stresses
from voice.prosody.plain import Plain
from voice.prosody.psola import resynthesise
from voice.prosody.rules import ACCENTS, EMPHASIS, RULES
from voice.prosody.timing import Timeline, timeline
from voice.speech import Accent, Phoneme, SpeechAudio, Word, to_pcm

STEP_S = 0.002  # of the curves that shape loudness
FADE_S = 0.012
BRIGHT_ABOVE_HZ = 1200
TREMOR_DB_PER_ST = 3.0
HIGHEST_PEAK = 0.95
LIMITER_STEPS = 8


def act(words: Sequence[Directed], plain: Plain) -> SpeechAudio:
    sounds, rate = plain.reading.sounds, plain.reading.sample_rate
    times = timeline(words, sounds)
    accents = [stress for phrase, _ in phrases(words, sounds) for stress in stresses(words, phrase)]
    new_s = np.arange(round(times.new_s[-1] * rate)) / rate
    source = times.source_s(new_s) * rate
    samples = resynthesise(plain.reading.samples, rate, plain.pulses, new_periods(words, plain), source)

    steps_s = np.arange(0, times.new_s[-1] + STEP_S, STEP_S)
    old_s = times.source_s(steps_s)
    brightness = 10 ** (by_word(RULES.brightness_db, words, sounds, old_s) / 20)
    samples += np.interp(new_s, steps_s, brightness - 1) * _treble(samples, rate)
    gain = 10 ** (_loudness_db(words, sounds, accents, old_s) / 20) * _gate(times, steps_s)
    samples *= np.interp(new_s, steps_s, gain)

    phonemes = tuple(
        Phoneme(sound.symbol, start_s, end_s, sound.stress > 0 and sound.is_vowel)
        for sound, (start_s, end_s) in zip(sounds, times.spans_s, strict=True)
    )
    return SpeechAudio(
        to_pcm(_limited(samples, rate).astype(np.float32)),
        rate,
        _timed(words, sounds, phonemes),
        phonemes,
        tuple(Accent(phonemes[sounds.index(a.vowel)].start_s, a.strength, a.vowel.word) for a in accents),
    )


def _loudness_db(
    words: Sequence[Directed], sounds: list[DraftPhoneme], accents: list[Stress], at_s: Curve
) -> Curve:
    level = by_word(RULES.loudness_db, words, sounds, at_s) + words[0].gain_db
    level += TREMOR_DB_PER_ST * by_word(RULES.tremor_st, words, sounds, at_s) * tremor(at_s)
    for stress in accents:
        slight_db = ACCENTS.loudness_db * stress.strength * RULES.prominence(words[stress.vowel.word].tone)
        level += swell(stress.vowel, at_s) * (
            EMPHASIS.loudness_db if stress.strength == EMPHATIC else slight_db
        )
    return level


def _gate(times: Timeline, at_s: Curve) -> Curve:
    """0 in the added pauses and at both ends, with fades."""
    gate: Curve = np.minimum(at_s, times.new_s[-1] - at_s)
    for start_s, end_s in times.silences_s:
        gate = np.minimum(gate, np.maximum(start_s - at_s, at_s - end_s))
    return np.clip(gate / FADE_S, 0, 1, out=gate)


def _treble(samples: Curve, rate: int) -> Curve:
    window = np.hanning(2 * round(rate / BRIGHT_ABOVE_HZ / 2) + 1)
    bass: Curve = np.convolve(samples, window / window.sum(), "same")
    return samples - bass


def _limited(samples: Curve, rate: int) -> Curve:
    """Duck smoothly around any peak that would clip."""
    starts = np.arange(0, len(samples), round(STEP_S * rate))
    room = HIGHEST_PEAK / np.maximum(np.maximum.reduceat(np.abs(samples), starts), HIGHEST_PEAK)
    around = np.lib.stride_tricks.sliding_window_view
    held = around(np.pad(room, 2 * LIMITER_STEPS + 1, "edge"), 2 * LIMITER_STEPS + 3).min(axis=1)
    gain = around(held, 2 * LIMITER_STEPS + 1).mean(axis=1)
    ducking: Curve = np.interp(np.arange(len(samples)), starts, gain)
    return samples * ducking


def _timed(
    words: Sequence[Directed], sounds: list[DraftPhoneme], phonemes: Sequence[Phoneme]
) -> tuple[Word, ...]:
    """A word with no sound takes no time, at the end of the one before."""
    timed: list[Word] = []
    for index, word in enumerate(words):
        own = [phoneme for phoneme, sound in zip(phonemes, sounds, strict=True) if sound.word == index]
        at_s = timed[-1].end_s if timed else 0.0
        timed.append(Word(word.text, own[0].start_s, own[-1].end_s) if own else Word(word.text, at_s, at_s))
    return tuple(timed)
