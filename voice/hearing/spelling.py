"""The phonemes that a transcript should have, by eSpeak."""

from collections.abc import Sequence

from voice.engines import espeak
from voice.speech import Phoneme

PHRASE_WORDS = 24


def spell(texts: Sequence[str], language: str) -> list[list[Phoneme]]:
    """Words are read in phrases, because "a" and "the" are long and stressed when said alone."""
    spellings: list[list[Phoneme]] = [[] for _ in texts]
    for first in range(0, len(texts), PHRASE_WORDS):
        for sound in espeak.read(tuple(texts[first : first + PHRASE_WORDS]), language or "en-us", 1.0).sounds:
            spellings[first + sound.word].append(Phoneme(sound.symbol, 0.0, 0.0, sound.stress > 0))
    return spellings
