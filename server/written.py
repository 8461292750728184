"""The hashes of the files that Offbook has written for this user, by which it knows its own unedited work.

They are kept in the user's cache, and not beside the files, which often go into a game's project.
Losing them costs only an --overwrite.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

MOST_REMEMBERED = 200_000


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remember(hashes: Iterable[str]) -> None:
    with suppress(sqlite3.Error, OSError), _opened() as db:
        db.executemany("REPLACE INTO written VALUES (?)", zip(hashes))
        db.execute("DELETE FROM written WHERE rowid <= last_insert_rowid() - ?", [MOST_REMEMBERED])


def is_remembered(sha256: str) -> bool:
    with suppress(sqlite3.Error, OSError), _opened() as db:
        return bool(db.execute("SELECT 1 FROM written WHERE sha256 = ?", [sha256]).fetchone())
    return False


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = platformdirs.user_cache_path("offbook", ensure_exists=True) / "written.sqlite"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS written (sha256 TEXT PRIMARY KEY)")
        yield db
