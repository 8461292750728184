"""Makes in a user's notes file the changes that a stage made to its copy, and keeps the user's own."""

import shutil
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from server.base.drafts import draft_folder, drafted
from server.screenplay.notes.file import NoteEntry, NotesFile
from server.screenplay.notes.verdicts import Verdict


def merge_notes(path: Path, sent: bytes | None, changed: bytes) -> None:
    """All of the changes or none. The caller holds the file's lock."""
    NotesFile(path)  # so that a mistake is told by the file's name, and not by a draft's
    with draft_folder(path.parent) as folder:
        before, after = _opened(folder / "sent.toml", sent), _opened(folder / "changed.toml", changed)
        ours = _opened(folder / path.name, path.read_bytes() if path.exists() else None).path
        _merge_notes(ours, before, after)
        _merge_verdicts(ours, before, after)
        if ours.exists():
            with drafted(path.resolve()) as draft:
                shutil.copyfile(ours, draft)


def _opened(path: Path, content: bytes | None) -> NotesFile:
    if content is not None:
        path.write_bytes(content)
    return NotesFile(path)


def _merge_notes(path: Path, before: NotesFile, after: NotesFile) -> None:
    """An id is from a note's content, so one that the user has edited meanwhile counts as their own."""
    old, new, ours = ({it.id: it for it in file.entries("note")} for file in (before, after, NotesFile(path)))
    for id, entry in reversed(ours.items()):  # so that the places of the rest hold
        if id in old and id not in new:
            NotesFile(path).remove("note", entry)
    if added := [entry for id, entry in new.items() if id not in old and id not in ours]:
        NotesFile(path).put("note", [(None, entry.fields) for entry in added])


def _merge_verdicts(path: Path, before: NotesFile, after: NotesFile) -> None:
    """They are counts, so both sides' add up."""
    for verdict, more in (_counts(after) - _counts(before)).items():
        file = NotesFile(path)
        if entry := next(
            (it for it in file.entries("verdict") if replace(_read(it), times=1) == verdict), None
        ):
            file.put("verdict", [(entry, {"times": _read(entry).times + more})])
        else:
            file.put("verdict", [(None, msgspec.to_builtins(replace(verdict, times=more)))])


def _counts(file: NotesFile) -> Counter[Verdict]:
    counts = Counter[Verdict]()
    for verdict in map(_read, file.entries("verdict")):
        counts[replace(verdict, times=1)] += verdict.times
    return counts


def _read(entry: NoteEntry) -> Verdict:
    return msgspec.convert(entry.fields, Verdict, strict=False)
