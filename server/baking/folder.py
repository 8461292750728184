"""The folder that is baked into. A file in it is trusted only if it has the hash that was noted for it."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from common.errors import UserError
from server.baking.file_names import folded
from server.baking.manifest import MANIFEST_NAME, Manifest, ManifestFile, ManifestLine, read_manifest
from server.base.drafts import drafted
from server.base.overwriting import OutputGuard
from server.base.written_hashes import file_sha256

WORK_FOLDER = ".offbook-bake"  # Unity and Godot do not import what starts with a dot


class Folder:
    def __init__(self, path: Path, guard: OutputGuard) -> None:
        self.path = path
        self.scratch = path / WORK_FOLDER / "scratch"
        self.guard = guard
        # Lines are noted here one by one, as writing the whole manifest for each would take too long.
        self._journal = path / WORK_FOLDER / "journal.jsonl"
        manifest, is_as_written = read_manifest(path / MANIFEST_NAME)
        guard.check_not_input(path / MANIFEST_NAME)
        if not is_as_written:
            guard.check([path / MANIFEST_NAME])
        lines = (*manifest.earlier, *manifest.lines, *self._journalled())
        self._known = {line.fingerprint: line for line in lines}
        self._own_hashes = {file.sha256 for line in lines for file in line.files}

    def ready(self, fingerprint: str) -> ManifestLine | None:
        line = self._known.get(fingerprint)
        return line if line and all(map(self._is_intact, line.files)) else None

    def add(self, line: ManifestLine, files: dict[str, bytes]) -> None:
        """What is the same is left alone, so that an engine does not import it again."""
        changed = [file.name for file in line.files if not self._is_intact(file)]
        self.guard.check([self.path / name for name in changed], self._own_hashes)
        self._own_hashes.update(file.sha256 for file in line.files)
        self._known[line.fingerprint] = line
        with self._journal.open("ab") as journal:
            journal.write(b"\n" + msgspec.json.encode(line))  # clear of whatever a kill left unfinished
        for name in changed:
            self._put(name, files[name])

    def left_over(self, lines: Iterable[ManifestLine]) -> list[ManifestFile]:
        """Files that were baked here and are as they were, but are neither these lines' nor inputs."""
        wanted = {folded(file.name) for line in lines for file in line.files}
        files = dict.fromkeys(file for line in self._known.values() for file in line.files)
        unwanted = (file for file in files if folded(file.name) not in wanted and self._is_intact(file))
        return [file for file in unwanted if not self.guard.is_input(self.path / file.name)]

    def publish(self, manifest: Manifest, left_over: Iterable[ManifestFile]) -> None:
        kept = set(left_over)
        manifest.earlier = [line for line in self._known.values() if kept.intersection(line.files)]
        data = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
        if not self._is_intact(file_of(MANIFEST_NAME, data)):
            self._put(MANIFEST_NAME, data)
        self._journal.unlink(missing_ok=True)

    def _journalled(self) -> Iterator[ManifestLine]:
        for entry in self._journal.read_bytes().splitlines() if self._journal.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                yield msgspec.json.decode(entry, type=ManifestLine)

    def _is_intact(self, file: ManifestFile) -> bool:
        path = self.path / file.name
        return path.is_file() and file_sha256(path) == file.sha256

    def _put(self, name: str, data: bytes) -> None:
        with drafted(self.path / name, self.scratch) as draft:
            draft.write_bytes(data)


def file_of(name: str, data: bytes) -> ManifestFile:
    return ManifestFile(name, hashlib.sha256(data).hexdigest())


@contextmanager
def claimed(path: Path, guard: OutputGuard) -> Iterator[Folder]:
    if path.is_file():
        raise UserError(f"{path} is a file. Give a folder to bake into.")
    (path / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / WORK_FOLDER / "lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another bake is writing into {path}. Wait for it, or stop it.") from None
    with lock:
        folder = Folder(path, guard)
        folder.scratch.mkdir(exist_ok=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder.scratch, ignore_errors=True)
