"""The model's seat: a stage that opens in the background, and again if it goes, and the events unheard."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from offbook import AsyncStage, AsyncStream, Disconnected, Event
from server.mcp.narration import Narrator

OPENING_PATIENCE_S = 40  # hosts commonly give a tool a minute
STARTING = "The stage is still starting: its first start of all compiles for a few minutes. Try again."


class McpSession:
    def __init__(self, opener: Callable[[], AbstractAsyncContextManager[AsyncStage]]) -> None:
        self._opener = opener
        self._stack = AsyncExitStack()
        self._opening: asyncio.Task[AsyncStage]
        self._events: AsyncStream[Event]
        self._narrator = Narrator()

    def begin(self) -> None:
        self._opening = asyncio.create_task(self._open())

    async def close(self) -> None:
        self._opening.cancel()
        await asyncio.gather(self._opening, return_exceptions=True)
        await self._stack.aclose()

    async def stage(self) -> AsyncStage:
        opening = self._opening
        if opening.done() and (opening.exception() or not opening.result().connected):
            self.begin()
        done, _ = await asyncio.wait([self._opening], timeout=OPENING_PATIENCE_S)
        if not done:
            raise Disconnected(STARTING)
        return done.pop().result()

    def news(self, own_ids: Collection[str | int] = ()) -> list[str]:
        """What has happened since this was last asked."""
        return self._narrator.tell(self._events.drain(), own_ids)

    async def _open(self) -> AsyncStage:
        await self._stack.aclose()
        stage = await self._stack.enter_async_context(self._opener())
        self._events = stage.events()
        return stage
