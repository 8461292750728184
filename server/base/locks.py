"""One writer at a time for a file, across processes. The system frees the lock of one that is killed."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

PREFIX, SUFFIX = ".offbook-", ".lock"  # Unity and Godot do not import what starts with a dot
BRIEF_S = 0.2  # a sweep, or a look at whether a file is finished, holds its lock for less


class FileBusy(OSError):
    """Another Offbook is writing the file."""


@contextmanager
def locked(path: Path, patience_s: float = BRIEF_S) -> Iterator[Path]:
    """Gives the name of a folder that the holder may make and work in, and which goes with the lock."""
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    # Most disks take names that differ only in case for one.
    name = hashlib.sha256(real.name.casefold().encode(errors="replace")).hexdigest()[:16]
    busy = FileBusy(f"Another Offbook is writing {path}. Wait for it, or choose another name.")
    with _holding(real.with_name(f"{PREFIX}{name}{SUFFIX}"), patience_s, busy) as work_folder:
        yield work_folder


def sweep(folder: Path) -> None:
    """Delete the locks and the work folders of writers that were killed."""
    for lock_path in folder.glob(f"{PREFIX}*{SUFFIX}"):
        with suppress(OSError), _holding(lock_path, 0.0, FileBusy()):
            pass


@contextmanager
def _holding(lock_path: Path, patience_s: float, busy: FileBusy) -> Iterator[Path]:
    try:
        lock = FileLock(lock_path, thread_local=False).acquire(patience_s)
    except Timeout:
        raise busy from None
    with lock:
        try:
            yield lock_path.with_suffix("")
        finally:
            shutil.rmtree(lock_path.with_suffix(""), ignore_errors=True)
            with suppress(OSError):  # on Windows it goes as it is released
                lock_path.unlink()
