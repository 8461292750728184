"""From any IPA to the few groups of sounds in data/lips.toml."""

import unicodedata
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from voice.speech import Phoneme

DATA = Path(__file__).parent / "data"
ROUNDED = "ʷ"
GLIDE_SHARE = 0.4  # of a diphthong, for its second vowel


class Sound(Struct, frozen=True, forbid_unknown_fields=True):
    symbols: str
    shape: dict[str, float]
    jaw: float = 1.0  # dominance
    lips: float = 1.0


_table = msgspec.toml.decode((DATA / "lips.toml").read_bytes(), type=dict[str, list[Sound]])
SOUNDS = (*_table["vowel"], *_table["consonant"])
VOWELS = len(_table["vowel"])  # they come first
SILENCE = len(SOUNDS)  # the index that stands for no sound
INDEX = {symbol: index for index, sound in enumerate(SOUNDS) for symbol in sound.symbols}


@lru_cache(maxsize=1024)
def sounds_of(symbol: str) -> tuple[int, ...]:
    """The groups that a phoneme passes through, such as two for a diphthong. Most diacritics do not show."""
    letters = unicodedata.normalize("NFD", symbol.replace(ROUNDED, "w").lower())
    return tuple(dict.fromkeys(INDEX[letter] for letter in letters if letter in INDEX)) or (INDEX["h"],)


def is_vowel(symbol: str) -> bool:
    return min(sounds_of(symbol)) < VOWELS


def parts_of(phoneme: Phoneme) -> list[tuple[int, float, float]]:
    """Each of its sounds, with its start and end."""
    sounds = sounds_of(phoneme.symbol)
    gliding = len(sounds) == 2 and sounds[0] < VOWELS
    shares = [0.0, 1 - GLIDE_SHARE, 1.0] if gliding else [n / len(sounds) for n in range(len(sounds) + 1)]
    edges_s = [phoneme.start_s + share * (phoneme.end_s - phoneme.start_s) for share in shares]
    return list(zip(sounds, edges_s, edges_s[1:], strict=False))
