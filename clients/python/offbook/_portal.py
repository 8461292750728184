"""An event loop on its own thread, for blocking code to call into."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent import futures
from typing import TypeVar

from offbook._errors import CLOSED, Disconnected

SIGNAL_POLL_S = 0.1  # on Windows, Ctrl-C does not break into a wait

Result = TypeVar("Result")


class Portal:
    def __init__(self) -> None:
        self.closed = False
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="offbook", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[], Awaitable[Result]]) -> Result:
        async def do() -> Result:
            return await work()

        with self._closing:
            if self.closed:
                raise Disconnected(CLOSED)
            doing = asyncio.run_coroutine_threadsafe(do(), self._loop)
        try:
            while not doing.done():
                futures.wait([doing], SIGNAL_POLL_S)
            return doing.result()
        finally:
            doing.cancel()

    def call(self, work: Callable[[], Result]) -> Result:
        async def do() -> Result:
            return work()

        return self.run(do)

    def close(self, last_work: Callable[[], Awaitable[None]]) -> None:
        async def finish() -> None:
            try:
                await last_work()
            finally:
                # Other threads' calls, or a launch that Ctrl-C cut short.
                await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

        with self._closing:
            if self.closed:
                return
            self.closed = True
        try:
            asyncio.run_coroutine_threadsafe(finish(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
