"""Have a child process import files, so that no tick waits for one, and no crash reaches the server."""

import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import psutil

from common.errors import UserError
from common.processes import ONE_THREAD, ChildEnded, ChildProcess
from server.clips.errors import ClipError
from server.clips.limits import IMPORT_LIMIT_S
from server.clips.orders import ClipParcel, ImportOrder, Stamps

# By name, since it reads takes too, which lie above this package.
MODULE = "server.importing.process"
MOST_KEPT_BYTES = 700_000_000  # of memory. ufbx frees nothing, so a process that holds more is replaced.
PIECE_BYTES = 256_000  # pickling holds the GIL, so a file goes in pieces


class ClipImporter:
    """The process starts with the first order, and is kept for the next."""

    def __init__(self, module: str = MODULE, limit_s: float = IMPORT_LIMIT_S) -> None:
        self._module, self._limit_s = module, limit_s
        self._child: ChildProcess | None = None
        self._busy = threading.Lock()

    def fulfil(self, order: ImportOrder, data: bytes = b"") -> tuple[list[ClipParcel], Stamps]:
        with self._busy:
            if self._child and self._child.poll() is not None:
                self.close()
            self._child = child = self._child or ChildProcess(self._module, ONE_THREAD)
            try:
                *parcels, last = self._answers(child, order, data)
            except BaseException:
                self.close()  # or the rest of these answers would be taken for the next order's
                raise
            if _is_bloated(child):
                self.close()
        if isinstance(last, UserError):
            raise last
        return parcels, last

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def _answers(self, child: ChildProcess, order: ImportOrder, data: bytes) -> Iterator[Any]:
        with child.deadline(self._limit_s):
            child.send(order)
            if order.path is None:
                for start in range(0, len(data), PIECE_BYTES):
                    child.send(data[start : start + PIECE_BYTES])
                child.send(b"")
        while isinstance(answer := self._receive(child, order), ClipParcel):
            yield answer
        yield answer

    def _receive(self, child: ChildProcess, order: ImportOrder) -> Any:
        due_s = time.monotonic() + self._limit_s
        try:
            with child.deadline(self._limit_s):
                return child.receive()
        except ChildEnded:
            late = time.monotonic() >= due_s
            cause = f"Reading it took more than {self._limit_s:g} s" if late else "It crashed the reader"
            raise UserError(ClipError(f"{cause}. Export it again.").naming(order.file_name)) from None


def _is_bloated(child: ChildProcess) -> bool:
    """On Windows the child is a launcher, and the interpreter is its child."""
    try:
        process = psutil.Process(child.pid)
        family = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(it.memory_info().rss for it in family) > MOST_KEPT_BYTES
    except psutil.Error:
        return True


IMPORTER = ClipImporter()
