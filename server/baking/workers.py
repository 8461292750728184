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
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

MAX_WORKERS = 60  # Windows waits on no more pipes than about this
DIED = "Its process died, perhaps for lack of memory. Try again, with fewer --workers."

Key = TypeVar("Key")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Failure(NamedTuple):
    error: str


def run_all(
    function: Callable[[Task], Result], tasks: Iterable[tuple[Key, Task]], workers: int, scratch: Path
) -> Generator[tuple[Key, Result | Failure], None, None]:
    """Results as they come. A task is drawn only when a worker is free. Closing this ends the workers."""
    processes: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, Key] = {}

    def finished() -> Iterator[tuple[Key, Result | Failure]]:
        for pipe in cast(list[Connection], wait(list(busy))):
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                result = Failure(DIED)
                _end(pipe, processes.pop(pipe))
            yield busy.pop(pipe), result

    try:
        for key, task in tasks:
            if len(busy) == workers:
                yield from finished()
            if len(busy) == len(processes):
                processes.update([_start(scratch)])
            busy[pipe := next(pipe for pipe in processes if pipe not in busy)] = key
            with suppress(OSError):  # its death shows when the result is read
                pipe.send((function, task))
        while busy:
            yield from finished()
    finally:
        for pipe, process in processes.items():
            _end(pipe, process)


def _start(scratch: Path) -> tuple[Connection, BaseProcess]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, scratch), daemon=True)
    process.start()
    theirs.close()
    return ours, process


def _end(pipe: Connection, process: BaseProcess) -> None:
    process.kill()
    process.join()
    pipe.close()


def _serve(pipe: Connection, scratch: Path) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # every core has a worker already
    tempfile.tempdir = str(scratch)  # where the next run can sweep up after a kill
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _attempt(function: Callable[[Any], Any], task: object) -> Any:
    from server.stage.cues import CueError
    from server.takes.format import TakeError

    try:
        return function(task)
    except (CueError, TakeError, OSError) as error:
        return Failure(str(error))
    except Exception as fault:
        return Failure(f"A fault in Offbook cost this line: {fault!r}")
