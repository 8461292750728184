"""One line to bake, and what comes of it. Both are plain data that name no file, so they can travel."""

import msgspec

from common.names import actor_id
from server import cues
from server.exports.options import Options
from server.library.catalogue import Library


class Settings(msgspec.Struct, frozen=True):
    formats: tuple[str, ...]
    options: Options
    lead_s: float  # from the first frame to the voice


class BakeActor(msgspec.Struct, frozen=True):
    """All that makes an actor itself."""

    entrance: cues.Enter
    avatar: bytes  # empty for a built-in body
    library: Library

    @property
    def id(self) -> str:
        return actor_id(self.entrance.actor)


class BakeJob(msgspec.Struct, frozen=True):
    stem: str  # of its files, and the name of its clip
    player: BakeActor
    feelings: tuple[cues.Feel, ...]
    line: cues.Say | None
    seed: int
    settings: Settings
    clip: cues.PlayClip | None = None  # which starts with the line
    clips: dict[str, bytes] = {}  # the stored form of each that it may play, by id


class BakedWord(msgspec.Struct, frozen=True):
    word: str
    start: float
    end: float


class BakedTiming(msgspec.Struct, frozen=True):
    """In seconds from the clip's first frame."""

    seconds: float
    speech_start: float
    speech_end: float
    words: list[BakedWord]


class Baked(msgspec.Struct, frozen=True):
    files: dict[str, bytes]  # by name
    text: str  # without its markup
    timing: BakedTiming
    warnings: list[str]
