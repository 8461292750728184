"""What every engine gives back: a plain reading, in which each phoneme knows its word."""

import numpy as np
from msgspec import Struct

from voice.speech import Samples

VOWELS = frozenset("aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻäε")
PLOSIVES = frozenset("pbtdkɡgcɟqʈɖ")
SONORANTS = frozenset("mnŋɲɳɴɱlɫɭʎrɹɻɾwjɥʋ")
PRIMARY, SECONDARY = "ˈ", "ˌ"


class DraftPhoneme(Struct):
    """A phoneme, while it is being worked on."""

    symbol: str
    start_s: float
    end_s: float
    stress: int = 0  # 2 for primary, 1 for secondary
    word: int = 0

    @property
    def is_vowel(self) -> bool:
        return self.symbol[0] in VOWELS


class Reading(Struct):
    samples: Samples
    sample_rate: int
    sounds: list[DraftPhoneme]  # in order, and never overlapping


def marked_sound(ipa: str, start_s: float, end_s: float) -> DraftPhoneme:
    """From IPA that may have a stress mark, and eSpeak's own marks for tones and the like."""
    stress = 2 if PRIMARY in ipa else 1 if SECONDARY in ipa else 0
    symbol = "".join(c for c in ipa if c not in (PRIMARY, SECONDARY) and (c.isalpha() or not c.isascii()))
    return DraftPhoneme(symbol, start_s, end_s, stress)


def with_words(sounds: list[DraftPhoneme], alone: list[str]) -> list[DraftPhoneme]:
    """Give each sound its word, by matching them against the IPA of each word said alone.

    The engines' own word boundaries cannot be used: they fuse "on the", and split "$42" in three.
    """
    expected = [(c, word) for word, ipa in enumerate(alone) for c in marked_sound(ipa, 0, 0).symbol]
    heard = [(c, index) for index, sound in enumerate(sounds) for c in sound.symbol]
    if not expected or not heard:
        return []
    matches = _matches([c for c, _ in heard], [c for c, _ in expected])
    for (_, index), match in reversed(list(zip(heard, matches, strict=True))):  # the first letter decides
        sounds[index].word = expected[match][1]
    return sounds


def _matches(heard: list[str], expected: list[str]) -> list[int]:
    """For each letter heard, its place among those expected, along the path of least edit distance."""
    codes = np.array([ord(c) for c in expected])
    vowels = np.array([c in VOWELS for c in expected])
    steps = 2 * np.arange(len(expected) + 1)  # a gap costs 2, and a change within vowels or consonants 1

    def changes(letter: str) -> np.ndarray:
        return np.where(codes == ord(letter), 0, np.where(vowels == (letter in VOWELS), 1, 3))

    costs = [steps]
    for letter in heard:
        row = costs[-1] + 2
        row[1:] = np.minimum(row[1:], costs[-1][:-1] + changes(letter))
        costs.append(np.minimum.accumulate(row - steps) + steps)

    matches = []
    column = len(expected)
    for line in range(len(heard), 0, -1):
        while column and costs[line][column] == costs[line][column - 1] + 2:
            column -= 1
        matches.append(max(column - 1, 0))
        if column and costs[line][column] != costs[line - 1][column] + 2:
            column -= 1
    return matches[::-1]
