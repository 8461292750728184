"""Open a take's database, whatever state it was left in, or say why that cannot be done."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from server.base.overwriting import note_input
from server.cues import LATEST_S
from server.takes import rows
from server.takes.format import APPLICATION_ID, FORMAT_VERSION, SCHEMA, TakeError, journal_of

# What a damaged file can raise, from SQLite or from the code that decodes its rows.
DAMAGE = sqlite3.DatabaseError, zlib.error, RuntimeError, ValueError, LookupError, TypeError
LATEST_WALL_CLOCK_S = 3e10  # in the year 2920. Windows has no date for one much later
_RATES = msgspec.Meta(ge=1, le=rows.MAX_RATE)
UNWRITABLE = sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN


class NotesFrom(NamedTuple):
    """The text of the notes file by which a take was played, from the speech of this number on."""

    number: int
    text: str


class Overlap(NamedTuple):
    """A join between two spliced takes. At a cut, the two ticks are the same."""

    first_tick: rows.Tick
    end_tick: rows.Tick  # one past the last


class Screenplay(msgspec.Struct, frozen=True):
    """The file that a take was performed from, and the show that it was played in, if any."""

    name: str
    text: str
    show_name: str = ""
    show_text: str = ""
    notes: tuple[NotesFrom, ...] = ()
    voices: dict[str, str] = {}  # by character, under names whose meaning no installing changes


class Facts(msgspec.Struct, frozen=True):
    """The `meta` table."""

    offbook: str
    rate: Annotated[int, _RATES] | Annotated[float, _RATES]
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
    ticks: rows.Tick
    stage_time: float = 0.0  # at the take's time zero
    # Likewise, in Unix seconds, if it was recorded live.
    wall_clock: Annotated[float, msgspec.Meta(ge=0, le=LATEST_WALL_CLOCK_S)] | None = None
    screenplay: Screenplay | None = None
    orders: dict[str, list[str]] = {}  # by utterance, a digest of what the voice was asked for each clip
    joins: tuple[Overlap, ...] = ()

    def __post_init__(self) -> None:
        if self.ticks > LATEST_S * self.rate:
            raise ValueError(f"it lasts more than {LATEST_S:,.0f} s")


def connect(path: Path) -> sqlite3.Connection:
    """Any one thread at a time may use it."""
    if not path.is_file():
        raise TakeError(f"There is no take at {path}.")
    note_input(path)
    with explained(path):
        try:
            return _checked(path, "mode=rw")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in UNWRITABLE:
                raise
            # A crash left a journal that cannot be settled here. The file is whole without it.
            return _checked(path, "immutable=1")


def settle_journal(path: Path) -> None:
    """Apply a crash's journal, if there is one, so that the file is whole without it."""
    if journal_of(path).exists():
        with suppress(TakeError):
            connect(path).close()


def drop_journal(path: Path) -> None:
    """Before a take is replaced. A crash's journal would otherwise be applied to the new file."""
    settle_journal(path)
    journal_of(path).unlink(missing_ok=True)


def read_facts(db: sqlite3.Connection) -> Facts:
    cells = db.execute("SELECT key, value FROM meta")
    return msgspec.convert({key: rows.decoded(value, Any) for key, value in cells}, Facts)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except TakeError:
        raise
    except DAMAGE as error:
        causes = {
            sqlite3.SQLITE_NOTADB: "is not an Offbook take",
            sqlite3.SQLITE_BUSY: "is locked by another program. Close that one, and try again",
            sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you are allowed to read it",
        }
        damaged = f"is damaged or was cut short ({error!s:.200})"
        cause = causes.get(getattr(error, "sqlite_errorcode", 0), damaged)
        raise TakeError(f"{path} {cause}.") from None


def _checked(path: Path, mode: str) -> sqlite3.Connection:
    # An empty authority lets a Windows share, //server/folder, pass as part of the path.
    address = path.absolute().as_uri().removeprefix("file:")
    address = address if address.startswith("///") else f"//{address}"
    db = sqlite3.connect(f"file:{address}?{mode}", uri=True, check_same_thread=False)
    try:
        _check_format(db, path)
    except BaseException:
        db.close()
        raise
    return db


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    application, found, pages, page_bytes = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "page_count", "page_size")
    )
    if application != APPLICATION_ID:
        raise TakeError(f"{path} is not an Offbook take.")
    if found > FORMAT_VERSION:
        newest = f"this Offbook reads up to version {FORMAT_VERSION}"
        raise TakeError(f"{path} has format version {found}, and {newest}. Upgrade Offbook to open it.")
    # SQLite itself would fill out a last page with zeros.
    if path.stat().st_size < pages * page_bytes:
        raise TakeError(f"{path} was cut short. Copy it again from where it was made.")
    # A view or a computed column in a table's place could run for ever.
    if lacking := _own_columns() - _stored_columns(db):
        raise ValueError(f"it has no column {'.'.join(min(lacking))}")


def _stored_columns(db: sqlite3.Connection) -> set[tuple[str, str]]:
    query = (
        "SELECT owner.name, its.name FROM (SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage)"
        " AS owner, pragma_table_info(owner.name) AS its"
    )
    return set(db.execute(query))


@cache
def _own_columns() -> set[tuple[str, str]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        return _stored_columns(db)
