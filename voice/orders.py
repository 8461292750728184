"""What can be asked of a voice. Orders are frozen plain data, to be cache keys and to cross processes."""

from msgspec import Struct

from common.errors import UserError


class VoiceError(UserError):
    """An order cannot be carried out. The message says why, and how to mend it."""


class Tone(Struct, frozen=True):
    """The three dimensions of Schröder's rules, each from -1 to 1."""

    activation: float = 0.0
    evaluation: float = 0.0
    power: float = 0.0


class Directed(Struct, frozen=True):
    """One written word, and how to say it."""

    text: str  # with its punctuation, and without markup
    emphasis: bool = False
    pause_s: float = 0.0  # of silence before it
    tone: Tone = Tone()
    pace: float = 1.0  # beyond what the tone gives
    gain_db: float = 0.0  # the first word's holds for its sentence


class Sentence(Struct, frozen=True, tag="sentence"):
    """Words for an engine to speak."""

    words: tuple[Directed, ...]
    voice: str
    language: str = ""  # such as "fr"; else the voice's own, or that of the words' script


class Timing(Struct, frozen=True, omit_defaults=True):
    """When a word or a phoneme sounds, in seconds. The other keys that recognisers add are passed over."""

    start: float
    end: float
    word: str = ""
    phoneme: str = ""  # IPA or ARPAbet


class Recording(Struct, frozen=True, tag="recording"):
    """The user's own audio, and whatever is known of it."""

    audio: bytes  # a whole file, or with `pcm_rate` bare 16-bit little-endian mono samples
    pcm_rate: int = 0
    words: tuple[Directed, ...] = ()  # its transcript
    timings: tuple[Timing, ...] = ()
    language: str = ""
    streamed: bool = False  # a short piece of a live stream, which may begin and end within a word
    before: bytes = b""  # the samples of that stream just before it


Order = Sentence | Recording
