"""Which stressed syllables of a recording stand out: those louder, higher and longer than those nearby."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import median_filter

from voice.loudness import Curve
from voice.sounds import is_vowel
from voice.speech import LIP_RATE, Accent, Phoneme, Samples, Word

# Each of these is worth one point of prominence, and so is being twice as long.
POINT_DB, POINT_SEMITONES = 4.0, 2.5
MOST_POINTS = 2.0  # from any one of them, since a pitch may be an octave out
NEIGHBOURS = 9  # syllables, which set what is usual
APART_S = 0.45  # an accent is the most prominent syllable this near
STRENGTH_BY_POINTS = ((0.3, 4.0), (0.3, 0.8))  # below the first there is no accent
LOWEST_HZ, HIGHEST_HZ = 60, 500
PITCH_WINDOW_S = 0.05


def find_accents(
    samples: Samples,
    sample_rate: int,
    level_db: Curve,
    phonemes: Sequence[Phoneme],
    words: Sequence[Word] = (),
    emphasised: Collection[int] = (),
) -> list[Accent]:
    vowels = [phoneme for phoneme in phonemes if is_vowel(phoneme.symbol)]
    if not vowels:
        return []
    points = _prominence(samples, sample_rate, level_db, vowels)
    word_starts = [word.start_s for word in words]
    owners = [bisect_right(word_starts, (vowel.start_s + vowel.end_s) / 2) - 1 for vowel in vowels]
    starts = np.array([vowel.start_s for vowel in vowels])

    ranked = sorted(
        range(len(vowels)), key=lambda n: (owners[n] in emphasised, vowels[n].stressed, points[n])
    )
    accents = []
    crowded = np.zeros(len(vowels), bool)
    owed = set(emphasised)
    for n in reversed(ranked):
        if owners[n] in owed:
            owed.remove(owners[n])
            accents.append(Accent(vowels[n].start_s, 1.0, owners[n]))
        elif not vowels[n].stressed:
            continue
        elif not crowded[n] and points[n] >= STRENGTH_BY_POINTS[0][0]:
            accents.append(
                Accent(vowels[n].start_s, float(np.interp(points[n], *STRENGTH_BY_POINTS)), owners[n])
            )
        else:
            continue
        crowded[slice(*np.searchsorted(starts, [starts[n] - APART_S, starts[n] + APART_S]))] = True
    return sorted(accents, key=lambda accent: accent.at_s)


def _prominence(samples: Samples, sample_rate: int, level_db: Curve, vowels: Sequence[Phoneme]) -> Curve:
    measures = []
    for vowel in vowels:
        first = min(int(vowel.start_s * LIP_RATE), len(level_db) - 1)
        peak_db = level_db[first : int(vowel.end_s * LIP_RATE) + 1].max()
        semitones = 12 * np.log2(_pitch_hz(samples, sample_rate, (vowel.start_s + vowel.end_s) / 2))
        doublings = np.log2(vowel.end_s - vowel.start_s + 1 / LIP_RATE)
        measures.append((peak_db / POINT_DB, semitones / POINT_SEMITONES, doublings))
    usual = median_filter(np.array(measures), (NEIGHBOURS, 1), mode="reflect")
    points: Curve = (measures - usual).clip(-MOST_POINTS, MOST_POINTS).sum(axis=1)
    return points


def _pitch_hz(samples: Samples, sample_rate: int, at_s: float) -> float:
    size = round(PITCH_WINDOW_S * sample_rate)
    first = max(0, round(at_s * sample_rate) - size // 2)
    likeness = irfft(np.abs(rfft(samples[first : first + size], 2 * size)) ** 2)
    shortest = sample_rate // HIGHEST_HZ
    return sample_rate / (shortest + int(likeness[shortest : sample_rate // LOWEST_HZ].argmax()))
