"""Reading the files that people write."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from stat import S_ISCHR

import platformdirs
import webencodings

from common.errors import UserError
from server.base.drafts import drafted
from server.base.overwriting import note_input

MAX_FILE_BYTES, MAX_FILE_LINES = 50_000_000, 1_100_000  # a spreadsheet has up to 1,048,576 rows
UPLOADED = "uploaded"
SEAL = ".offbook-sealed"
LONGEST_FILE_NAME = 200

_noted: ContextVar[set[str]] = ContextVar("noted")


def beside(folder: Path, name: str) -> Path:
    """A file that another names. Either slash is taken, so that a show moves between Windows and the rest."""
    _noted.get(set()).add(name)
    if (folder / SEAL).exists():
        return folder / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16] / plain_file_name(name)
    path = folder / name.replace("\\", "/")
    is_kept = (
        path.parent == folder / UPLOADED and not stamp_of(path) and stamp_of(uploads_folder() / path.name)
    )
    return uploads_folder() / path.name if is_kept else path


def data_folder() -> Path:
    return platformdirs.user_data_path("offbook")


def uploads_folder() -> Path:
    """A saved show goes wherever the browser puts it, so the uploads that it names wait in one place."""
    return data_folder() / UPLOADED


def keep_upload(path: Path, data: bytes) -> str:
    """`path` is in the folder of uploads. Gives the name by which any show finds it there."""
    if not path.exists():
        try:
            with drafted(path) as draft:
                draft.write_bytes(data)
        except OSError as error:
            raise UserError(f"{path.name} cannot be kept: {error.strerror}.") from None
    return f"{UPLOADED}/{path.name}"


def seal(folder: Path) -> None:
    """For a show that came over the network. Any name that it has for a file then stays inside the folder."""
    (folder / SEAL).touch()


def plain_file_name(name: str) -> str:
    """The last part of a path, without what some system would refuse."""
    last = re.split(r"[/\\]", name)[-1][-LONGEST_FILE_NAME:]
    return re.sub(r'[<>:"|?*\0-\x1f]', "_", last).strip(". ") or "_"


@contextmanager
def noting_names() -> Iterator[set[str]]:
    """All that are given to `beside` within the block."""
    before = _noted.set(names := set[str]())
    try:
        yield names
    finally:
        _noted.reset(before)


def decode_text(data: bytes, name: object, advice: str = "Save it again with the encoding UTF-8.") -> str:
    """UTF-8, unless a byte order mark says UTF-16, as Excel's "Unicode Text" and PowerShell write."""
    try:
        return webencodings.decode(data, webencodings.UTF8, errors="strict")[0]
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        cause = "this is not UTF-8, and perhaps a legacy code page"
        raise UserError(f"{name}, line {line}: {cause}. {advice}") from None


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, most_bytes), path).replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, most_bytes: int) -> bytes:
    if "\0" in str(path):
        raise UserError(f"{str(path)[:300]!r} is not the name of a file.")
    try:
        if S_ISCHR((stat := path.stat()).st_mode):  # a device has no size, and may have no end
            raise UserError(f"{path} is a device, and not a file.")
        if stat.st_size > most_bytes:
            raise UserError(
                f"{path} is larger than {most_bytes // 10**6} MB, which is the most that is read."
            )
        note_input(path)
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {str(path)[:300]}: {error.strerror}.") from None


def check_line_count(path: Path, text: str) -> None:
    if max(map(text.count, "\r\n")) > MAX_FILE_LINES:
        raise UserError(f"{path} has more than {MAX_FILE_LINES:,} lines, counting blank ones. Split it.")


def stamp_of(path: Path) -> tuple[int, int] | None:
    """Its size and time of change, by which an edit is noticed. None if it cannot be read."""
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_size, stat.st_mtime_ns
