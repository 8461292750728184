"""What passes between a server and the process that imports for it."""

from pathlib import Path
from typing import NamedTuple

from motion.clips.frames import ClipFacts
from server.clips.excerpt import Excerpt
from server.clips.origin import ClipOrigin

Stamps = dict[Path, tuple[int, int] | None]  # of the files that were read, from before they were


class ImportOrder(NamedTuple):
    """If it has no path, the file's bytes follow in pieces, and then an empty one."""

    file_name: str
    path: Path | None
    excerpt: Excerpt | None  # None for every animation
    room_frames: int


class ClipParcel(NamedTuple):
    """One for each animation. Then come the `Stamps`, or at any point a `UserError`."""

    name: str  # empty if the file has no other
    data: bytes
    frames: bytes  # of ClipFrame
    facts: ClipFacts
    origin: ClipOrigin
