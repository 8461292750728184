"""Stops the process cleanly on Ctrl-C or SIGTERM, whatever it is doing, with only what Windows has too."""

import asyncio
import contextvars
import os
import signal
from collections.abc import Callable
from concurrent import futures
from contextlib import AbstractAsyncContextManager
from typing import TypeVar

from rich.console import Console

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
SIGNAL_POLL_S = 0.1

Answer = TypeVar("Answer")


def leave_at_once_on_signal() -> None:
    """For when there is nothing to put away. The compiler would swallow an exception, or print it."""

    def leave() -> None:
        Console(stderr=True).show_cursor()  # a progress bar hides it
        os._exit(0)

    _on_signal(leave)


def run_interruptibly(work: Callable[[], Answer]) -> Answer:
    """Signals are handled on the main thread only, so long native calls must run on another."""
    with futures.ThreadPoolExecutor() as pool:
        working = pool.submit(contextvars.copy_context().run, work)
        while not working.done():
            futures.wait([working], SIGNAL_POLL_S)
        return working.result()


def serve_until_signal(serving: AbstractAsyncContextManager[object], when_ready: Callable[[], None]) -> None:
    """The first signal winds `serving` down, and a second does not wait for that."""

    async def run() -> None:
        loop = asyncio.get_running_loop()
        stop = asyncio.Event()
        async with serving:
            _on_signal(lambda: loop.call_soon_threadsafe(stop.set))
            try:
                when_ready()
                await stop.wait()
            finally:
                leave_at_once_on_signal()

    asyncio.run(run())


def _on_signal(action: Callable[[], object]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: action())
