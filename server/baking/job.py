"""One line to bake, and what comes of it. Both are plain data that name no file, so they can travel."""

import msgspec

from server.exports.options import Options
from server.stage import cues
from server.stage.library.catalogue import Library


class Settings(msgspec.Struct, frozen=True):
    formats: tuple[str, ...]
    options: Options
    lead_s: float  # from the first frame to the voice


class Player(msgspec.Struct, frozen=True):
    """All that makes an actor itself."""

    entrance: cues.Enter
    avatar: bytes  # empty for a built-in body
    library: Library


class Job(msgspec.Struct, frozen=True):
    stem: str  # of its files, and the name of its clip
    player: Player
    feelings: tuple[cues.Feel, ...]
    line: cues.Say
    seed: int
    settings: Settings


class Word(msgspec.Struct, frozen=True):
    word: str
    start: float
    end: float


class Timing(msgspec.Struct, frozen=True):
    """In seconds from the clip's first frame."""

    seconds: float
    speech_start: float
    speech_end: float
    words: list[Word]


class Baked(msgspec.Struct, frozen=True):
    files: dict[str, bytes]  # by name
    text: str  # without its markup
    timing: Timing
    warnings: list[str]
