"""The phonemes that a transcript should have, by eSpeak."""

from collections.abc import Sequence

from voice.casting import DEFAULT_ESPEAK
from voice.engines import espeak
from voice.engines.text import language_for, readable
from voice.orders import VoiceError
from voice.speech import Phoneme

PHRASE_WORDS = 24
LONGEST_WORD = 200


def spell(texts: Sequence[str], wanted: str) -> list[list[Phoneme]]:
    """Words are read in phrases, because "a" and "the" are long and stressed when said alone."""
    spellings: list[list[Phoneme]] = [[] for _ in texts]
    try:
        language = language_for("".join(texts), wanted.lower().replace("_", "-") or DEFAULT_ESPEAK)
    except VoiceError:  # a script that eSpeak cannot read, but the sound is still there to follow
        return spellings
    if language not in espeak.languages():
        language = language.partition("-")[0]
    words = tuple(readable(text[:LONGEST_WORD], language) for text in texts)
    for first in range(0, len(words), PHRASE_WORDS):
        for sound in espeak.read(words[first : first + PHRASE_WORDS], language, 1.0).sounds:
            spellings[first + sound.word].append(Phoneme(sound.symbol, 0.0, 0.0, sound.stress > 0))
    return spellings
