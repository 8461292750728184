"""A library's clips. Each is a gesture too, so it can go wherever one can."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from common.errors import UserError
from common.names import actor_id, file_stem
from motion.api import ClipOutline, GestureDefinition
from motion.clips.store import StoredClip
from server.base.files import beside
from server.clips.registry import CLIP_SUFFIXES, Excerpt, admit_all, clip_with_id
from server.cues import ClipPace, ClipParts, FileName, Label, Seconds, Share, StageTime
from server.cues.clip_parsing import clip_id, parse_parts

MAX_FILES_IN_FOLDER = 2000


class ClipDefinition(Struct, forbid_unknown_fields=True, omit_defaults=True):
    file: FileName  # once it is in a library, the id of what was read
    animation: Label = ""
    start: StageTime = 0.0
    end: StageTime | None = None
    # How it is played, unless its cue says otherwise.
    loop: bool = False
    mood: Share = 1.0
    pace: ClipPace = 1.0
    mirror: bool = False
    parts: ClipParts = "all"
    root_motion: bool = True
    # Its part in speech, as a gesture's.
    words: list[str] = []
    as_beat: dict[str, float] = {}
    as_answer: dict[str, float] = {}
    silence_s: Annotated[float, Meta(ge=0, le=10)] = 0.0
    apex_s: Seconds | None = None  # the moment that lands on a word

    @property
    def stored(self) -> StoredClip:
        if not (clip := clip_with_id(self.file)):
            raise UserError(f'The clip "{self.file}" is not on this server.', "file")
        return clip.stored


def admitted(clip: ClipDefinition, folder: Path) -> ClipDefinition:
    file = clip_id(clip.file, Excerpt(clip.animation, clip.start, clip.end), folder)
    return replace(clip, file=file, animation="", start=0.0, end=None, parts=parse_parts(clip.parts))


def as_gesture(clip: ClipDefinition) -> GestureDefinition:
    facts = clip.stored.facts
    apex_s = min(facts.apex_s if clip.apex_s is None else clip.apex_s, facts.seconds)
    return GestureDefinition(
        clip=ClipOutline(apex_s / clip.pace, facts.seconds / clip.pace, sum(facts.uses_arm)),
        words=clip.words,
        as_beat=clip.as_beat,
        as_answer=clip.as_answer,
        silence_s=clip.silence_s,
    )


def clips_in(path: Path) -> dict[str, ClipDefinition]:
    """Every animation of a file, or of each file in a folder, by its own name or else by its file's."""
    clips: dict[str, ClipDefinition] = {}
    homes: dict[str, Path] = {}
    for file in clip_files(path):
        for animation, clip in admit_all(file).items():
            name = actor_id(file_stem(animation.rpartition("|")[2] or file.stem))
            if name in clips and clips[name].file != clip.id:
                raise UserError(
                    f'{homes[name].name} and {file.name} both have a clip "{name}". Rename one, or move it '
                    "out of the folder and give it a [clip.NAME] of its own."
                )
            clips[name], homes[name] = ClipDefinition(clip.id), file
    return clips


def clip_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # macOS leaves a ._ file beside each on a foreign disk, and a take is no clip until an actor is chosen.
    suffixes = set(CLIP_SUFFIXES) - {".take"}
    files = sorted(
        it for it in path.iterdir() if it.suffix.lower() in suffixes and not it.name.startswith(".")
    )
    if not files:
        raise UserError(
            f"The folder {path} has no clips: no file there ends in {', '.join(sorted(suffixes))}."
        )
    if len(files) > MAX_FILES_IN_FOLDER:
        raise UserError(f"The folder {path} has over {MAX_FILES_IN_FOLDER:,} clips. Split it.")
    return files


def named_paths(names: object, folder: Path) -> list[Path]:
    """Those of a file's `clips`."""
    listed = [names] if isinstance(names, str) else names
    if not isinstance(listed, list) or not all(isinstance(name, str) and name for name in listed):
        raise UserError('"clips" is a list of folders and files, such as ["animations"].')
    return [beside(folder, name) for name in listed]


def steps_with_files(entry: object) -> Iterator[dict[str, Any]]:
    """The steps of a routine or a plan, at any depth, that play a clip from a file."""
    if (
        isinstance(entry, dict)
        and str(entry.get("cue")).lower() == "clip"
        and isinstance(entry.get("file"), str)
    ):
        yield entry
    for inner in entry.values() if isinstance(entry, dict) else entry if isinstance(entry, list) else ():
        yield from steps_with_files(inner)
