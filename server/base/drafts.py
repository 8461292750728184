"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from server.base.locks import locked, sweep


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder for the block. If the program is killed, the next to write in `parent` deletes it."""
    sweep(parent)
    with locked(parent / secrets.token_hex()) as folder:
        folder.mkdir()  # not `mkdtemp`: on Windows, only their maker could read the files that came out of it
        yield folder


@contextmanager
def drafted(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once the block has ended well.

    It lies under `scratch`, on the same disk, or else beside `path`.
    """
    with draft_folder(scratch or path.parent) as folder:
        yield (draft := folder / f"draft{path.suffix.lower()}")
        _make_ready(draft, path)
        draft.replace(path)


def put_in_place(places: Mapping[Path, Path], aside: Path) -> None:
    """Move each draft to its place, or none. `aside` is a draft folder, in which the old files wait."""
    for draft, path in places.items():
        _make_ready(draft, path)
    with ExitStack() as undoing:
        for draft, path in places.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file():
                old = path.rename(aside / secrets.token_hex())  # Windows refuses while it is held open
                undoing.callback(old.replace, path)
            draft.replace(path)
            undoing.callback(path.unlink)
        undoing.pop_all()


def _make_ready(draft: Path, path: Path) -> None:
    """On the disk, so that a power cut cannot cost both it and the old file, and with the old one's mode."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    if path.is_file():
        shutil.copymode(path, draft)
