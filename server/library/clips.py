"""A library's clips. Each is a gesture too, so it can go wherever one can."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from common.errors import UserError
from motion.api import ClipOutline, GestureDefinition
from motion.clips.store import LoadedClip
from server.clips.finding import ClipReference
from server.clips.registry import Excerpt, clip_with_id
from server.cues import ClipPace, ClipParts, FileName, Label, Seconds, Share, StageTime
from server.cues.clip_parsing import SOURCE_FIELDS, clip_id, parse_parts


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
    def stored(self) -> LoadedClip:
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


def listed_references(tables: Mapping[str, Any]) -> list[ClipReference]:
    """The `clips` of a show or a library."""
    names = tables.get("clips", [])
    listed = [names] if isinstance(names, str) else names
    if not isinstance(listed, list) or not all(isinstance(name, str) and name.strip() for name in listed):
        raise UserError('"clips" is a list of folders and files, such as ["animations"].')
    return [ClipReference(name.strip()) for name in listed]


def references_in(tables: Mapping[str, Any]) -> list[ClipReference]:
    """To every clip that a show or a library names by its file. It reads none, and skips mistakes."""
    found = []
    with suppress(UserError):
        found += listed_references(tables)
    entries = tables["clip"].values() if isinstance(tables.get("clip"), dict) else ()
    for entry in (*entries, *cues_with_files(list(tables.values()))):
        with suppress(msgspec.ValidationError):
            found += [reference_of(entry)] if isinstance(entry, dict) else []
    return list(dict.fromkeys(found))


def reference_of(entry: Mapping[str, Any]) -> ClipReference:
    """Of a clip's entry or cue, as it is written."""
    clip = msgspec.convert(source_fields(entry), ClipDefinition)
    return ClipReference(clip.file.strip(), Excerpt(clip.animation, clip.start, clip.end))


def source_fields(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in _lower_keys(entry).items() if key in SOURCE_FIELDS}


def admit_steps(entry: object, folder: Path) -> None:
    """Each step of a routine or a plan that names a file is given that clip's id instead."""
    for step in cues_with_files(entry):
        id = admitted(msgspec.convert(source_fields(step), ClipDefinition), folder).file
        for key in [key for key in step if key.strip().lower() in SOURCE_FIELDS]:
            del step[key]
        step["file"] = id


def cues_with_files(data: object) -> Iterator[dict[str, Any]]:
    """The tables, at any depth, that are cues to play a clip from a file."""
    waiting = [data]  # TOML can nest deeper than calls can
    while waiting:
        if isinstance(part := waiting.pop(), list):
            waiting += reversed(part)
        elif isinstance(part, dict):
            fields = _lower_keys(part)
            if str(fields.get("cue")).strip().lower() == "clip" and isinstance(fields.get("file"), str):
                yield part
            else:
                waiting += reversed(part.values())


def _lower_keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in entry.items()}
