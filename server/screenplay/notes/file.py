"""The notes file beside a script. People edit it too, so a change keeps all else as they wrote it."""

import hashlib
import re
import secrets
from collections import Counter
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tomlkit
from tomlkit.items import AoT

from common.errors import Keys, UserError
from common.suggest import suggest
from server.base.drafts import drafted
from server.base.files import read_text
from server.base.toml_file import TomlFile

NOTES_VERSION = 1
SUFFIX = ".notes.toml"
MAX_ENTRIES = 5000
ID_LENGTH = 8
KEYS = ("version", "note", "verdict")
OPENING = f"""# Notes on the script of the same name. Edit freely: what you write here is kept.
# A note of your own needs `words`, which quotes its line, and `text`, such as "smaller, look away".
version = {NOTES_VERSION}
"""

Kind = Literal["note", "verdict"]


class NoteEntry(NamedTuple):
    id: str  # from what it holds, so that a stale one cannot name another entry
    place: int  # among those of its kind
    fields: dict[str, Any]


def notes_path(script: Path) -> Path:
    return script.with_suffix(SUFFIX)


class NotesFile:
    """As it was when opened. One that is not there is empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._toml = TomlFile(path) if path.exists() else None
        self._tables = self._toml.tables if self._toml else {}
        version = self._tables.get("version", NOTES_VERSION)
        if version != NOTES_VERSION:
            raise self.blame(
                ("version",), f"This Offbook reads notes of version {NOTES_VERSION}, not {version!r}."
            )
        for key, value in self._tables.items():
            if key not in KEYS:
                raise self.blame((key,), f'There is no "{key}" in a notes file. {suggest(key, KEYS)}')
            if key != "version" and not (isinstance(value, list) and all(isinstance(v, dict) for v in value)):
                raise self.blame((key,), f"Begin each {key} with [[{key}]], in double brackets.")
            if key != "version" and len(value) > MAX_ENTRIES:
                raise self.blame((key,), f"A file holds at most {MAX_ENTRIES:,} of these.")

    def blame(self, keys: Keys, mistake: UserError | str) -> UserError:
        assert self._toml
        return self._toml.blame(keys, mistake)

    def entries(self, kind: Kind) -> list[NoteEntry]:
        entries = []
        seen = Counter[str]()
        for index, written in enumerate(self._tables.get(kind, [])):
            fields = {key.lower(): value for key, value in written.items()}
            seen[content := repr(sorted(fields.items()))] += 1
            digest = hashlib.sha256(f"{content}{seen[content]}".encode()).hexdigest()
            entries.append(NoteEntry(digest[:ID_LENGTH], index, fields))
        return entries

    def put(self, kind: Kind, changes: list[tuple[NoteEntry | None, dict[str, Any]]]) -> None:
        """Set some fields of each entry, or with none, add one."""
        if len(self._tables.get(kind, [])) + sum(not entry for entry, _ in changes) > MAX_ENTRIES:
            raise UserError(f"{self.path} holds {MAX_ENTRIES:,} {kind}s, which is the most. Remove some.")
        document, key = self._document(kind)
        tables = document.setdefault(key, tomlkit.aot())
        for entry, fields in changes:
            if entry:
                spelt = {name.lower(): name for name in tables[entry.place]}
                tables[entry.place].update({spelt.get(name, name): value for name, value in fields.items()})
            else:
                tables.append(fields)
        self._write(document.as_string())

    def remove(self, kind: Kind, entry: NoteEntry) -> None:
        document, key = self._document(kind)
        tables = document[key]
        mark = f"removed_{secrets.token_hex()}"
        if isinstance(tables, AoT):
            # The comments above the next entry count as part of this one, so its table is emptied instead.
            tables[entry.place].clear()
            tables[entry.place][mark] = 0
        else:
            del tables[entry.place]
        emptied = rf"(?m)^[ \t]*\[\[.*?\]\][ \t]*\n?((?:[ \t]*(?:#.*)?\n)*)[ \t]*{mark} = 0\n"
        self._write(re.sub(emptied, r"\1", document.as_string()))

    def _document(self, kind: Kind) -> tuple[Any, str]:
        """And the kind as the file spells it."""
        document = tomlkit.parse(f"{read_text(self.path).rstrip()}\n" if self._toml else OPENING)
        return document, next((key for key in document if key.lower() == kind), kind)

    def _write(self, text: str) -> None:
        with drafted(self.path.resolve()) as draft:
            draft.write_text(text, encoding="utf-8")
