"""Run tasks in child processes. A process that dies costs only its own task.

A `ProcessPoolExecutor` would fail every task that was waiting.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from common.errors import UserError
from common.processes import ONE_THREAD, ChildEnded, ChildProcess, ParentProcess

MAX_WORKERS = 60
CTRL_C_POLL_S = 0.1  # on Windows, it does not interrupt a wait for a thread
DIED = "Its process died, perhaps for lack of memory. Try again, with fewer --workers."

Key = TypeVar("Key")
Task = TypeVar("Task")
Result = TypeVar("Result")


class Failure(NamedTuple):
    error: str


class TaskProcess(ChildProcess):
    """It runs one task at a time, on one thread, since every core has a worker already."""

    def __init__(self, scratch: Path) -> None:
        """Its temporary files go in `scratch`, where the next run can sweep up after a kill."""
        super().__init__(__name__, ONE_THREAD | {"TMPDIR": str(scratch.absolute())}, stderr=None)

    def run(self, function: Callable[[Task], Result], task: Task) -> Result | Failure:
        self.send((function, task))
        try:
            return cast(Result | Failure, self.receive())
        except ChildEnded:
            return Failure(DIED)


def run_all(
    function: Callable[[Task], Result], tasks: Iterable[tuple[Key, Task]], workers: int, scratch: Path
) -> Generator[tuple[Key, Result | Failure], None, None]:
    """Results as they come. A task is drawn only when a worker is free. Closing this ends the workers."""
    idle: list[TaskProcess] = []
    busy: dict[Future[Result | Failure], tuple[Key, TaskProcess]] = {}

    def finished() -> Iterator[tuple[Key, Result | Failure]]:
        for future in wait(busy, CTRL_C_POLL_S, FIRST_COMPLETED).done:
            key, process = busy.pop(future)
            if process.poll() is None:
                idle.append(process)
            yield key, future.result()

    with ThreadPoolExecutor(workers) as threads, ExitStack() as processes:
        for key, task in tasks:
            while len(busy) == workers:
                yield from finished()
            process = idle.pop() if idle else processes.enter_context(closing(TaskProcess(scratch)))
            busy[threads.submit(process.run, function, task)] = key, process
        while busy:
            yield from finished()


def main(parent: ParentProcess) -> None:
    while True:
        parent.send(_attempt(*parent.receive()))


def _attempt(function: Callable[[Task], Result], task: Task) -> Result | Failure:
    from server.takes.format import TakeError

    try:
        return function(task)
    except (UserError, TakeError, OSError) as error:
        return Failure(str(error))
    except Exception as fault:
        return Failure(f"A fault in Offbook cost this line: {fault!r}")
