"""A play's notes: the writer's and the file's, each on its line, and what they add up to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from common.tables import keys_of
from server.base.locks import locked
from server.library.catalogue import Library, built_in_library
from server.screenplay.adjustments import Adjustment, Adjustments, Tastes
from server.screenplay.notes.anchors import Anchor, anchor_of, find
from server.screenplay.notes.change import FEELINGS, Change, Setting, adjusted, known, settings_of, settled
from server.screenplay.notes.file import NoteEntry, NotesFile, notes_path
from server.screenplay.notes.shorthand import EXAMPLES, read_note
from server.screenplay.notes.verdicts import Verdict, tastes_from
from server.screenplay.play import Play

LOCK_PATIENCE_S = 30.0

Shape = TypeVar("Shape", bound=msgspec.Struct)


class Note(msgspec.Struct, frozen=True, kw_only=True):
    id: str | None  # one of the writer's has none, and is changed in the script
    text: str
    number: int | None = None  # of its line as the script now is, if that is there
    line: int | None = None
    changes: tuple[Change, ...] = ()
    problem: str | None = None  # why it is kept but not played


class _Wording(Change, frozen=True, kw_only=True):
    text: str = ""


class Notebook:
    """As the file was when this was opened."""

    def __init__(self, play: Play, script: Path, library: Library | None = None) -> None:
        self._play = play
        self._library = library or built_in_library()
        self._settings = settings_of(play, self._library)
        self._speeches = list(play.speeches())
        self._file = NotesFile(notes_path(script))

    def setting(self, number: int) -> Setting:
        if not 1 <= number <= len(self._settings):
            raise UserError(f"The script has {len(self._settings):,} lines of dialogue, so no line {number}.")
        return self._settings[number - 1]

    def notes(self) -> list[Note]:
        """The writer's come first, so that the file's win."""
        return [*self._writers_notes(), *map(self._placed, self._file.entries("note"))]

    def verdicts(self) -> list[Verdict]:
        return [self._verdict(entry) for entry in self._file.entries("verdict")]

    def add(self, number: int, fields: dict[str, Any]) -> Note:
        """`fields` has `text`, or those of a Change, or both."""
        _changes(fields, self.setting(number))
        anchor = msgspec.to_builtins(anchor_of(number - 1, self._speeches))
        with self._editing() as file:
            file.put("note", [(None, {key: it for key, it in fields.items() if it is not None} | anchor)])
        return self._placed(self._file.entries("note")[-1])

    def remove(self, id: str) -> bool:
        """Whether there was such a note."""
        with self._editing() as file:
            if entry := next((entry for entry in file.entries("note") if entry.id == id), None):
                file.remove("note", entry)
        return entry is not None

    def judge(self, verdicts: list[Verdict]) -> list[Verdict]:
        """Each is counted with its like in the file. Returns them as they now stand."""
        counted = []
        changes = list[tuple[NoteEntry | None, dict[str, Any]]]()
        with self._editing() as file:
            standing = {replace(self._verdict(entry), times=1): entry for entry in file.entries("verdict")}
            for verdict in dict.fromkeys(verdicts):
                entry = standing.get(verdict)
                counted.append(replace(verdict, times=1 + (self._verdict(entry).times if entry else 0)))
                fields = {"times": counted[-1].times} if entry else msgspec.to_builtins(verdict)
                changes.append((entry, fields))
            file.put("verdict", changes)
        return counted

    @contextmanager
    def _editing(self) -> Iterator[NotesFile]:
        """The file as it now is, which no other program changes during the block."""
        path = self._file.path
        try:
            with locked(path, LOCK_PATIENCE_S):
                self._file = NotesFile(path)
                yield self._file
                self._file = NotesFile(path)
        except OSError as error:
            cause = error.strerror or "another Offbook keeps it locked"
            raise UserError(f"Cannot write {path}: {cause}. It is as it was.") from None

    def _writers_notes(self) -> Iterator[Note]:
        for setting in self._settings:
            for text in setting.speech.notes:
                yield _on_line(Note(id=None, text=text), {"text": text}, setting)

    def _placed(self, entry: NoteEntry) -> Note:
        own = {key: value for key, value in entry.fields.items() if key not in Anchor.__struct_fields__}
        note = Note(id=entry.id, text=str(own.get("text") or ", ".join(f"{k} {v}" for k, v in own.items())))
        try:
            if "words" not in entry.fields:
                raise UserError('Quote its line as "words", by which it is found after the script is edited.')
            anchor = _convert({key: value for key, value in entry.fields.items() if key not in own}, Anchor)
            return _on_line(note, own, self._settings[find(anchor, self._speeches)])
        except UserError as error:
            return replace(note, problem=str(error))

    def _verdict(self, entry: NoteEntry) -> Verdict:
        """One for a character or a gesture that is no longer there does no harm."""
        try:
            verdict = _convert(entry.fields, Verdict)
            return replace(
                verdict,
                actor=actor_id(verdict.actor),
                gesture=actor_id(verdict.gesture),
                act=verdict.act and actor_id(verdict.act),
                feeling=known(verdict.feeling, FEELINGS, "feeling"),
            )
        except UserError as error:
            raise self._file.blame(("verdict", entry.place), error) from None


def notes_for(
    play: Play, script: Path, library: Library | None = None
) -> tuple[Adjustments, Tastes, list[str]]:
    """What to perform the script at that path with, and a sentence on each note that cannot be played."""
    notebook = Notebook(play, script, library)
    notes = notebook.notes()
    adjustments = Adjustments()
    for note in notes:
        for change in note.changes:
            speech = notebook.setting(note.number or 0).speech
            actors = adjustments.setdefault(speech.number, {})
            who = change.actor or speech.speaker
            actors[who] = adjusted(actors.get(who, Adjustment()), change, speech)
    unplayed = [f'The note "{note.text}" is not played. {note.problem}' for note in notes if note.problem]
    return adjustments, tastes_from(notebook.verdicts()), unplayed


def _on_line(note: Note, fields: dict[str, Any], setting: Setting) -> Note:
    note = replace(note, number=setting.speech.number, line=setting.speech.line)
    try:
        return replace(note, changes=_changes(fields, setting))
    except UserError as error:
        return replace(note, problem=str(error))


def _changes(fields: dict[str, Any], setting: Setting) -> tuple[Change, ...]:
    wording = _convert(fields, _Wording)
    change = Change(**{name: getattr(wording, name) for name in Change.__struct_fields__})
    changes = read_note(wording.text, setting, change.actor) if wording.text else []
    if change != Change(actor=change.actor):
        changes.append(settled(change, setting))
    if not changes:
        raise UserError(f'The note asks for nothing. Give it "text", such as {EXAMPLES}.')
    return tuple(changes)


def _convert(fields: dict[str, Any], shape: type[Shape]) -> Shape:
    for name in fields.keys() - set(shape.__struct_fields__):
        raise UserError(f'There is no field "{name:.64}". {suggest(name, shape.__struct_fields__)}', name)
    try:
        return msgspec.convert(fields, shape, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{error}.", *keys_of(error)) from None
