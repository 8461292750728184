"""Work in a child process, watched for a crash, a hang and its memory. The tick has no bounds checks."""

import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

LOOK_EVERY_S = 0.005


class Stopped(Exception):
    """The child crashed, hung or grew too large, and is gone."""


class Watched:
    """Calls a function in a child, which is kept from call to call."""

    def __init__(self, most_mb: float) -> None:
        self._most_mb, self.peak_mb = most_mb, 0.0
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._child = context.Process(target=_serve, args=(theirs,))
        self._child.start()
        theirs.close()
        self._process = psutil.Process(self._child.pid)

    def call(self, function: Callable[..., Any], *arguments: object, within_s: float) -> Any:
        self._pipe.send((function, arguments))
        deadline_s, self.peak_mb = time.monotonic() + within_s, self.memory_mb()
        while not self._pipe.poll(LOOK_EVERY_S):
            self.peak_mb = max(self.peak_mb, self.memory_mb())
            if self.peak_mb > self._most_mb:
                raise self._stopped(f"It took more than {self._most_mb:,} MB.")
            if time.monotonic() > deadline_s:
                raise self._stopped(f"It took more than {within_s:g} s.")
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            self._child.join()
            raise self._stopped(f"It crashed, with the exit code {self._child.exitcode}.") from None

    def memory_mb(self) -> float:
        with suppress(psutil.Error):
            return float(self._process.memory_info().rss / 1e6)
        return 0.0

    def close(self) -> None:
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                process.kill()
        self._child.join()

    def _stopped(self, why: str) -> Stopped:
        self.close()
        return Stopped(why)


def _serve(pipe: Any) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            function, arguments = pipe.recv()
            pipe.send(function(*arguments))
