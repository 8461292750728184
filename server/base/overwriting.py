"""The one guard on what a command may replace.

An input is never an output. A file that Offbook did not write, or that was edited since, needs --overwrite.
So does a take, since a performance may not come again.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from common.errors import UserError
from server.base.drafts import draft_folder, drafted, put_in_place
from server.base.locks import FileBusy, locked
from server.base.written_hashes import file_sha256, is_own, remember, remember_sources

MOST_NAMED = 5

_watching: ContextVar["OutputGuard | None"] = ContextVar("watching", default=None)


class OutputError(UserError):
    """A file may not be written. The message says why."""


def note_input(path: Path) -> None:
    """Every reader of users' files calls this, so that no command has to list its inputs."""
    if guard := _watching.get():
        guard.protect(path)


class OutputGuard:
    def __init__(self, overwrite: bool = False) -> None:
        self.overwrite = overwrite
        self._inputs: dict[object, Path] = {}

    @contextmanager
    def watching(self) -> Iterator["OutputGuard"]:
        """Whatever is read within the block, on this thread, is an input."""
        before = _watching.set(self)
        try:
            yield self
        finally:
            _watching.reset(before)
            self.remember_inputs()

    def remember_inputs(self) -> None:
        """So that later commands leave them alone too."""
        remember_sources(self._inputs.values())

    def protect(self, path: Path) -> None:
        with suppress(OSError, ValueError):
            self._inputs[_identity(path)] = path

    def is_input(self, path: Path) -> bool:
        return path.exists() and _identity(path) in self._inputs

    def check_not_input(self, path: Path) -> None:
        if self.is_input(path):
            raise OutputError(f"{path} is being read, so it cannot be written too. Choose another name.")

    def check(self, paths: Collection[Path], own_hashes: Collection[str] = ()) -> None:
        """That all may be written. `own_hashes` are of files that the caller knows to be Offbook's."""
        for path in paths:
            self._check_place(path)
        if not self.overwrite and (others := [path for path in paths if _is_others(path, own_hashes)]):
            names = ", ".join(map(str, others[:MOST_NAMED]))
            more = f" and {len(others) - MOST_NAMED:,} more" if len(others) > MOST_NAMED else ""
            raise OutputError(
                f"It would replace {names}{more}, which Offbook did not write, or which changed afterwards."
                " Write somewhere else, or add --overwrite."
            )

    @contextmanager
    def claiming_take(self, path: Path) -> Iterator[None]:
        """No other Offbook writes a take of that name during the block."""
        self._check_place(path)
        with _explained(path), locked(path):
            if path.exists() and not self.overwrite:
                raise OutputError(f"{path} already exists. Choose another name, or add --overwrite.")
            yield

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """A draft that becomes `path`. That is checked before the work, and again after it."""
        self.check([path])
        with _explained(path), locked(path), drafted(path) as draft:
            yield draft
            self.check([path])
            remember({path: file_sha256(draft)})

    @contextmanager
    def writing_into(self, folder: Path) -> Iterator[Path]:
        """A draft folder. When the block ends well, all of its files move into `folder`, or none does."""
        if folder.is_file():
            raise OutputError(f"{folder} is a file. Give a folder to write into.")
        with _explained(folder), draft_folder(folder) as drafts:
            yield drafts
            files = sorted(path for path in drafts.rglob("*") if path.is_file())
            places = {draft: folder / draft.relative_to(drafts) for draft in files}
            self.check(places.values())
            hashes = {path: file_sha256(draft) for draft, path in places.items()}
            put_in_place(places, drafts)
            remember(hashes)

    def _check_place(self, path: Path) -> None:
        if path.is_dir():
            raise OutputError(f"{path} is a folder, so no file can have that name. Choose another.")
        self.check_not_input(path)
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise OutputError(f"{path} is read-only, or is not a plain file. Choose another name.")


def _identity(path: Path) -> object:
    """The same by any name or link. Some network drives do not number their files."""
    stat = path.stat()
    return (stat.st_dev, stat.st_ino) if stat.st_ino else path.resolve()


def _is_others(path: Path, own_hashes: Collection[str]) -> bool:
    return path.exists() and not ((sha256 := file_sha256(path)) in own_hashes or is_own(path, sha256))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """The system's own message would name a hidden draft."""
    try:
        yield
    except FileBusy:
        raise
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror}. Close any program that has it open, or write elsewhere."
        ) from None
