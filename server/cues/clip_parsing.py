"""The file and the parts of the body that a clip is given, by a cue or by a library."""

import re
from pathlib import Path

from msgspec.structs import replace

from common.errors import UserError
from common.suggest import suggest
from server.base.files import beside
from server.clips.registry import Excerpt, admit_file, clip_with_id
from server.cues.clips import CLIP_PARTS, PlayClip


def with_clip_admitted(cue: PlayClip, folder: Path | None) -> PlayClip:
    """Its `file` becomes the id of what was read, so that the cue means the same wherever it is stored."""
    if (cue.name is None) == (cue.file is None):
        raise UserError('The "clip" cue needs either "name" (of a clip in the library) or "file".', "name")
    if cue.loop and cue.hold:
        raise UserError('A clip that loops has no last pose to hold. Leave out "loop" or "hold".', "hold")
    excerpt = Excerpt(cue.animation, cue.start, cue.end)
    cue = replace(cue, parts=None if cue.parts is None else parse_parts(cue.parts))
    if cue.file is not None:
        return replace(cue, file=clip_id(cue.file, excerpt, folder), animation="", start=0.0, end=None)
    if excerpt != Excerpt():
        raise UserError(
            '"animation", "start" and "end" choose from a "file". Put them in the library.', "name"
        )
    return cue


def clip_id(file: str, excerpt: Excerpt, folder: Path | None) -> str:
    if excerpt == Excerpt() and clip_with_id(file):
        return file
    if not folder:
        raise UserError("Nothing from the network can name a file. Send it to POST /api/clips first.", "file")
    try:
        return admit_file(beside(folder, file.strip()), excerpt).id
    except UserError as error:
        raise UserError(str(error), "file") from None


def parse_parts(parts: str | list[str]) -> list[str]:
    words = re.split(r"[+,]", parts) if isinstance(parts, str) else parts
    names = [re.sub(r"[\s-]+", "_", word.strip().lower()) for word in words]
    for name in names:
        if name not in CLIP_PARTS:
            raise UserError(f'There is no part of the body "{name}". {suggest(name, CLIP_PARTS)}', "parts")
    return names
