"""The file and the parts of the body that a clip is given, by a cue or by a library."""

import re
from pathlib import Path

from msgspec.structs import asdict, replace

from common.errors import UserError
from common.suggest import suggest
from server.clips.finding import ClipReference, find_clips
from server.clips.registry import Excerpt, clip_with_id
from server.clips.uploads import uploaded_id
from server.cues.clips import CLIP_PARTS, PlayClip

SOURCE_FIELDS = ("file", "animation", "start", "end")


def with_clip_admitted(cue: PlayClip, folder: Path | None) -> PlayClip:
    """Its `file` becomes the id of what was read, so that the cue means the same wherever it is stored."""
    if (cue.name is None) == (cue.file is None):
        raise UserError('The "clip" cue needs either "name" (of a clip in the library) or "file".', "name")
    if cue.loop and cue.hold:
        raise UserError('A clip that loops has no last pose to hold. Leave out "loop" or "hold".', "hold")
    excerpt = Excerpt(cue.animation, cue.start, cue.end)
    cue = replace(cue, parts=None if cue.parts is None else parse_parts(cue.parts))
    if cue.file is not None:
        manner = {field: value for field, value in asdict(cue).items() if field not in SOURCE_FIELDS}
        return PlayClip(file=clip_id(cue.file, excerpt, folder), **manner)
    if excerpt != Excerpt():
        raise UserError(
            '"animation", "start" and "end" choose from a "file". Put them in the library.', "name"
        )
    return cue


def clip_id(file: str, excerpt: Excerpt, folder: Path | None) -> str:
    """With no folder, as for a cue from the network, it reads nothing and does not wait."""
    if excerpt == Excerpt() and clip_with_id(file):
        return file
    if clip_with_id(file) and not folder:
        raise UserError('An id names a whole clip, so it takes no "animation", "start" or "end".', "file")
    try:
        if not folder:
            return uploaded_id(file, excerpt)
        (clip,) = find_clips(folder, ClipReference(file.strip(), excerpt)).values()
        return clip.id
    except UserError as error:
        raise UserError(str(error), "file") from None


def parse_parts(parts: str | list[str]) -> list[str]:
    words = re.split(r"[+,]", parts) if isinstance(parts, str) else parts
    names = [re.sub(r"[\s-]+", "_", word.strip().lower()) for word in words]
    for name in names:
        if name not in CLIP_PARTS:
            raise UserError(f'There is no part of the body "{name}". {suggest(name, CLIP_PARTS)}', "parts")
    return names
