"""Run jobs in spawned processes. A process that dies costs only its own job.

`concurrent.futures` would fail every job that was waiting, and its workers outlive a parent that is killed.
This module imports little, since a worker loads it before it can ignore Ctrl-C.
"""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

MAX_WORKERS = 60  # Windows waits on no more pipes than about this
DIED = "Its process died, perhaps for lack of memory. Try again, with fewer --workers."

Key = TypeVar("Key")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Failure(NamedTuple):
    error: str


class Process:
    """It runs one task at a time."""

    def __init__(self, scratch: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, scratch), daemon=True)
        self._process.start()
        theirs.close()

    def begin(self, function: Callable[[Task], object], task: Task) -> None:
        with suppress(OSError):  # its death shows when the result is read
            self.pipe.send((function, task))

    def result(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.end()
            return Failure(DIED)

    def run(self, function: Callable[[Task], Result], task: Task) -> Result | Failure:
        self.begin(function, task)
        return cast(Result | Failure, self.result())

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def run_all(
    function: Callable[[Task], Result], tasks: Iterable[tuple[Key, Task]], workers: int, scratch: Path
) -> Generator[tuple[Key, Result | Failure], None, None]:
    """Results as they come. A task is drawn only when a worker is free. Closing this ends the workers."""
    processes: list[Process] = []
    busy: dict[Process, Key] = {}

    def finished() -> Iterator[tuple[Key, Result | Failure]]:
        ready = wait([process.pipe for process in busy])
        for process in [process for process in busy if process.pipe in ready]:
            result = process.result()
            if not process.is_alive():
                processes.remove(process)
            yield busy.pop(process), result

    try:
        for key, task in tasks:
            if len(busy) == workers:
                yield from finished()
            if len(busy) == len(processes):
                processes.append(Process(scratch))
            busy[free := next(process for process in processes if process not in busy)] = key
            free.begin(function, task)
        while busy:
            yield from finished()
    finally:
        for process in processes:
            process.end()


def _serve(pipe: Connection, scratch: Path) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # every core has a worker already
    tempfile.tempdir = str(scratch)  # where the next run can sweep up after a kill
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _attempt(function: Callable[[Any], Any], task: object) -> Any:
    from common.errors import UserError
    from server.takes.format import TakeError

    try:
        return function(task)
    except (UserError, TakeError, OSError) as error:
        return Failure(str(error))
    except Exception as fault:
        return Failure(f"A fault in Offbook cost this line: {fault!r}")
