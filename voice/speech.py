"""What a voice gives back: sound, and when each thing in it happens. Times are seconds from its start."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # mono, from -1 to 1
FULL_SCALE = 32767

# The columns of a lip curve, each from 0 to 1.
LIP_CHANNELS = (
    "presence",  # how far speech has taken the mouth over. It fades in and out, and the shapes do not.
    "jaw",  # 1 for a loud, stressed "ah"
    "seal",  # the lips shut, whatever the jaw does: p, b, m
    "bite",  # the lower lip on the teeth: f, v
    "pucker",  # "oo", w
    "funnel",  # "oh", "sh"
    "spread",  # "ee"
    "teeth",  # the lips drawn back from them: s, z, "sh"
    "tongue",  # "th"
)
LIP_RATE = 100  # rows a second
LIP_MARGIN_S = 0.2  # the curves start this long before the sound, and end this long after it


class Phoneme(Struct, frozen=True, array_like=True):
    """Silence is a gap between phonemes. A plosive starts when the mouth closes, not at its release."""

    symbol: str  # IPA, without stress marks
    start_s: float
    end_s: float
    stressed: bool = False  # the vowel of a stressed syllable


class Word(Struct, frozen=True, array_like=True):
    text: str
    start_s: float
    end_s: float


class Accent(Struct, frozen=True, array_like=True):
    """A syllable that stands out."""

    at_s: float  # the start of its vowel
    strength: float  # about 0.3 for a slight one, 0.7 for a phrase's main one, 1 for emphasis
    word: int = -1  # its index in `Speech.words`, if there is a transcript


class SpeechAudio(Struct, frozen=True):
    pcm: bytes  # 16-bit little-endian mono
    sample_rate: int
    words: tuple[Word, ...] = ()  # one for each word of the order, even a silent one
    phonemes: tuple[Phoneme, ...] = ()
    accents: tuple[Accent, ...] = ()
    lips: bytes = b""  # rows of LIP_CHANNELS, a byte each

    @property
    def seconds(self) -> float:
        return len(self.pcm) / 2 / self.sample_rate

    def samples(self) -> Samples:
        return np.array(np.frombuffer(self.pcm, "<i2") / FULL_SCALE, np.float32)


def to_pcm(samples: Samples) -> bytes:
    return np.array(np.rint(samples.clip(-1, 1) * FULL_SCALE), "<i2").tobytes()
