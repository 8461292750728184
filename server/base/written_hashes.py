"""The hashes of the files that Offbook has written for this user, by which it knows its own unedited work.

They are kept in the user's cache, and not beside the files, which often go into a game's project.
Losing them costs only an --overwrite.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

MOST_REMEMBERED = 200_000


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remember(hashes: Mapping[Path, str]) -> None:
    with suppress(sqlite3.Error, OSError), _opened() as db:
        db.executemany("DELETE FROM sources WHERE path = ?", zip(map(_key, hashes)))
        _add(db, "written", hashes.values())


def remember_sources(paths: Iterable[Path]) -> None:
    """An export that has since been used as an avatar, a recording or a cue sheet is the user's own."""
    with suppress(sqlite3.Error, OSError), _opened() as db:
        _add(db, "sources", map(_key, paths))


def is_own(path: Path, sha256: str) -> bool:
    query = "SELECT 1 FROM written WHERE sha256 = ? AND NOT EXISTS (SELECT 1 FROM sources WHERE path = ?)"
    with suppress(sqlite3.Error, OSError), _opened() as db:
        return bool(db.execute(query, [sha256, _key(path)]).fetchone())
    return False


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.normcase(path.resolve()))


def _add(db: sqlite3.Connection, table: str, values: Iterable[str | bytes]) -> None:
    db.executemany(f"REPLACE INTO {table} VALUES (?)", zip(values))
    db.execute(f"DELETE FROM {table} WHERE rowid <= last_insert_rowid() - ?", [MOST_REMEMBERED])


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = platformdirs.user_cache_path("offbook", ensure_exists=True) / "written.sqlite"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS written (sha256 TEXT PRIMARY KEY)")
        db.execute("CREATE TABLE IF NOT EXISTS sources (path BLOB PRIMARY KEY)")
        yield db
