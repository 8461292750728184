"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def drafted(path: Path, scratch: Path | None = None, durable: bool = True) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once the block has ended well.

    It lies under `scratch`, on the same disk, or else beside `path`. A `durable` one survives a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch or path.parent, prefix=".offbook-") as folder:
        yield (draft := Path(folder, f"draft{path.suffix.lower()}"))
        if durable:
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
