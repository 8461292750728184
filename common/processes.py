"""Child processes: a module's `main(parent)` runs in a fresh interpreter, and pickles pass both ways.

A child of `multiprocessing` would import the parent's main module again, and outlive a parent that is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any, cast

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class ChildEnded(Exception):
    """The process has ended, so no message can pass."""


class ChildProcess(subprocess.Popen[bytes]):
    """The parent's end. All that the child prints goes to `stderr`."""

    def __init__(
        self, module: str, env: Mapping[str, str] = {}, stderr: int | None = subprocess.DEVNULL
    ) -> None:
        super().__init__(
            # -P keeps the working folder, which may well hold a `voice` of the user's, off the path.
            [sys.executable, "-P", "-m", __name__, module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **env},
            start_new_session=True,  # out of the reach of Ctrl-C
        )
        self._orders = cast(IO[bytes], self.stdin)
        self._answers = cast(IO[bytes], self.stdout)

    def send(self, message: object) -> None:
        """If the child has ended, that shows when its answer is read."""
        # Pickled twice, so that the child's thread which reads it imports nothing.
        data = pickle.dumps(pickle.dumps(message))
        with suppress(OSError, ValueError):  # the second if another thread has closed the pipe
            self._orders.write(data)
            self._orders.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._answers)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildEnded from None

    def messages(self) -> Iterator[Any]:
        """Until the child ends."""
        with suppress(ChildEnded):
            while True:
                yield self.receive()

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Killing the child at the deadline breaks its pipes, and so ends any wait on them."""
        watchdog = threading.Timer(seconds, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()

    async def attend(self, talk: Callable[[], None], patience_s: float) -> None:
        """Run `talk` off the event loop. When it returns, or this is cancelled, stop the child."""
        import asyncio  # here, or every child would wait for it

        loop = asyncio.get_running_loop()
        threads = ThreadPoolExecutor()  # its own, since a few children would fill the loop's
        talking = loop.run_in_executor(threads, talk)
        try:
            await asyncio.shield(talking)
        finally:
            stopping = loop.run_in_executor(threads, self.close, patience_s)
            threads.shutdown(wait=False)
            await asyncio.gather(stopping, talking)

    def close(self, patience_s: float = 0.0) -> None:
        """Ask the child to stop, and kill it if it has not within `patience_s`."""
        with self.deadline(patience_s):
            with suppress(OSError):  # closing flushes, and perhaps nobody is reading
                self._orders.close()
            self.wait()
        self._answers.close()


class ParentProcess:
    """The child's end."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, Ctrl-C reaches all who share a console
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        self._orders: SimpleQueue[bytes] = SimpleQueue()
        self._answers = os.fdopen(os.dup(1), "wb", closefd=False)  # so that it closes only with the process
        os.dup2(2, 1)  # libraries print, from C too
        stop_with_parent(self._listen)

    def send(self, message: object) -> None:
        self._answers.write(pickle.dumps(message))
        self._answers.flush()

    def receive(self) -> Any:
        return pickle.loads(self._orders.get())

    def _listen(self, pipe: IO[bytes]) -> None:
        while True:
            self._orders.put(pickle.load(pipe))


def stop_with_parent(listen: Callable[[IO[bytes]], object]) -> None:
    """Hand standard input to `listen`, on a thread. When that returns or fails, this process gets SIGTERM.

    The input ends when the parent does, however it ends. A signal from the parent would not do: Windows
    sends one only through a shared console, and a killed parent sends none.
    """
    # On Windows, all other use of a pipe blocks while it is being read, and imports do touch standard input.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            listen(pipe)
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGTERM)
        else:
            os.kill(os.getpid(), signal.SIGTERM)  # which also wakes the main thread from a system call

    threading.Thread(target=watch, name="parent", daemon=True).start()


if __name__ == "__main__":
    parent = ParentProcess()  # before any slow import
    import_module(sys.argv[1]).main(parent)
