"""The acted pitch of each pulse. Pitch is in semitones from the speaker's middle, at the plain times."""

from collections.abc import Callable, Sequence

import numpy as np

from voice.engines.reading import DraftPhoneme
from voice.loudness import Curve
from voice.orders import Directed, Tone
from voice.prosody.phrasing import ASKING, EMPHATIC, Stress, bare, phrases, stresses
from voice.prosody.pitch import HIGHEST_HZ, LOWEST_HZ
from voice.prosody.plain import Plain
from voice.prosody.rules import ACCENTS, EMPHASIS, ENDINGS, RULES

GLIDE_S = 0.03  # either side of a change of tone
CRACK_S = (0.02, 0.035, 0.075, 0.11)  # into the vowel: it rises, holds and falls
TREND_PULSES = 7  # only the trend is widened, since wider jitter would be hoarse
CEILING_ST, FLOOR_ST = 12.0, 7.0  # from the acted middle, approached softly
LARGEST_SHIFT_ST = 12.0
FADING_SHARE = 0.2  # of an ending is too faint to carry it, so the turn is done by then
TREMOR_HZ = 6.5


def by_word(
    rule: Callable[[Tone], float], words: Sequence[Directed], sounds: list[DraftPhoneme], at_s: Curve
) -> Curve:
    """A rule's value at each time, gliding where the tone changes."""
    knots = []
    for sound in sounds:
        inset_s = min(GLIDE_S, (sound.end_s - sound.start_s) / 2)
        value = rule(words[sound.word].tone)
        knots += [(sound.start_s + inset_s, value), (sound.end_s - inset_s, value)]
    knots_s, values = np.array(knots).T
    return np.interp(at_s, knots_s, values)


def swell(vowel: DraftPhoneme, at_s: Curve, peak: float = 0.5) -> Curve:
    """From 0 up to 1 and back, around a syllable. `peak` is how far through its vowel the top comes."""
    top_s = vowel.start_s + peak * (vowel.end_s - vowel.start_s)
    rise = np.interp(at_s, [vowel.start_s - 0.1, top_s, vowel.end_s + 0.1], [0, np.pi / 2, np.pi])
    return np.sin(rise) ** 2


def new_periods(words: Sequence[Directed], plain: Plain) -> Curve:
    pulses, voice, sounds, rate = plain.pulses, plain.voice, plain.reading.sounds, plain.reading.sample_rate
    if not len(pulses.at):
        return pulses.period
    at_s = pulses.at / rate
    middle = np.median(np.repeat(pulses.period, pulses.period.astype(int) // 8))  # by time, not by pulse
    old = 12 * np.log2(middle / pulses.period)
    window = np.hanning(TREND_PULSES + 2)[1:-1]
    trend = np.convolve(np.pad(old, TREND_PULSES // 2, "edge"), window / window.sum(), "valid")

    tune = trend * voice.range * (1 + by_word(RULES.range, words, sounds, at_s))
    for phrase, mark in phrases(words, sounds):
        _accent(tune, at_s, words, phrase)
        _end(tune, at_s, pulses.period / rate, words, phrase, mark)
    tune = np.where(tune > 0, CEILING_ST * np.tanh(tune / CEILING_ST), FLOOR_ST * np.tanh(tune / FLOOR_ST))
    tune += 12 * np.log2((1 + by_word(RULES.pitch, words, sounds, at_s)) / voice.formants) + voice.pitch_st
    tune += by_word(RULES.tremor_st, words, sounds, at_s) * tremor(at_s)
    for phrase, _ in phrases(words, sounds):
        tune += _crack(at_s, words, phrase)
    shift = (tune - trend).clip(-LARGEST_SHIFT_ST, LARGEST_SHIFT_ST)
    periods: Curve = (pulses.period * 2 ** (-shift / 12)).clip(rate / HIGHEST_HZ, rate / (LOWEST_HZ + 10))
    return periods


def tremor(at_s: Curve) -> Curve:
    """A shake that wanders, unlike a singer's vibrato."""
    return np.sin(2 * np.pi * TREMOR_HZ * at_s + 1.5 * np.sin(2 * np.pi * 1.1 * at_s))


def _crack(at_s: Curve, words: Sequence[Directed], phrase: list[DraftPhoneme]) -> Curve:
    """The voice slips upward for an instant, and is caught."""
    crack = np.zeros(len(at_s))
    for stress in stresses(words, phrase)[-1:]:
        times_s = stress.vowel.start_s + np.array(CRACK_S)
        crack = np.interp(at_s, times_s, [0, 1, 1, 0]) * RULES.crack_st(words[stress.vowel.word].tone)
    return crack


def _accent(tune: Curve, at_s: Curve, words: Sequence[Directed], phrase: list[DraftPhoneme]) -> None:
    accents = stresses(words, phrase)
    if emphatic := [stress.vowel for stress in accents if stress.strength == EMPHATIC]:
        after = (at_s > emphatic[-1].end_s) & (at_s < phrase[-1].end_s) & (tune > 0)
        tune[after] *= np.interp(at_s[after] - emphatic[-1].end_s, [0, 0.1], [1, EMPHASIS.range_after])
    for count, stress in enumerate(accents):
        tone = words[stress.vowel.word].tone
        falls = tone.evaluation < ACCENTS.fall_below or (
            tone.evaluation > ACCENTS.alternate_above and count % 2
        )
        shape = swell(stress.vowel, at_s, 0.25 if falls else 0.7)
        tune += shape * _height_st(stress, tone, tune[shape.argmax()])


def _height_st(stress: Stress, tone: Tone, present_st: float) -> float:
    if stress.strength == EMPHATIC:
        return max(EMPHASIS.pitch_st, EMPHASIS.peak_st - present_st)
    return ACCENTS.pitch_st * stress.strength * RULES.prominence(tone)


def _end(
    tune: Curve,
    at_s: Curve,
    lengths_s: Curve,
    words: Sequence[Directed],
    phrase: list[DraftPhoneme],
    mark: str,
) -> None:
    own = np.flatnonzero((at_s >= phrase[0].start_s) & (at_s <= phrase[-1].end_s + GLIDE_S))
    if not len(own) or mark not in (".", "!", "?"):
        return
    voiced_s = np.cumsum(lengths_s[own])
    turning_s = min(ENDINGS.seconds, 0.7 * voiced_s[-1])
    turn = np.interp((voiced_s[-1] - voiced_s) / turning_s, [FADING_SHARE, 1], [1, 0])
    if mark == "?":  # whatever the tone, and whether or not the engine made it rise
        is_open = bare(words[phrase[0].word].text) in ASKING
        start_st = float(tune[own][turn == 0][-1]) if turn[0] == 0 else 0.0
        rise_st = ENDINGS.open_question_st if is_open else ENDINGS.question_st
        line = start_st + turn * (max(start_st, 0.0) + rise_st - start_st)
        tune[own] += np.minimum(3 * turn, 1) * (line - tune[own])
    else:
        tone = words[phrase[-1].word].tone
        # A listless voice has not the energy to lift, however meek.
        tune[own] += turn * min(
            RULES.ending_st(tone), RULES.ending_st.within[1] * max(0.0, 0.6 + tone.activation)
        )
