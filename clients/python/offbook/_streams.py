"""Bounded queues between the socket and whoever iterates events or frames."""

import asyncio
from collections import deque
from collections.abc import Collection
from typing import Generic, Self, TypeVar

from offbook._errors import Disconnected
from offbook._frames import Channels, Frame, Received, decode_frame, is_cut
from offbook._types import Event

MAX_EVENTS = 10_000
FRAME_BACKLOG = 120

Item = TypeVar("Item")


class AsyncStream(Generic[Item]):
    """What has come since it was made. It ends when the stage is closed, and raises if the server goes."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._news = asyncio.Event()
        self._ended = False
        self._trouble = ""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        try:
            async with asyncio.timeout(self._timeout):
                while (item := self._take()) is None and not self._ended:
                    self._news.clear()
                    await self._news.wait()
        except TimeoutError:
            raise TimeoutError(f"Nothing came from the stage for {self._timeout:g} s.") from None
        if item is None:
            raise Disconnected(self._trouble) if self._trouble else StopAsyncIteration
        return item

    def drain(self) -> list[Item]:
        """All that has come and not been read, without waiting."""
        return list(iter(self._take, None))

    def _end(self, trouble: str) -> None:
        self._ended, self._trouble = True, trouble
        self._news.set()

    def _take(self) -> Item | None:
        raise NotImplementedError


class EventStream(AsyncStream[Event]):
    def __init__(self, names: Collection[str], timeout: float | None) -> None:
        super().__init__(timeout)
        self._names = names
        self._events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self._dropped = 0

    def put(self, event: Event) -> None:
        name = event["event"]
        if not self._names or name in self._names or name.partition(".")[0] in self._names:
            self._dropped += len(self._events) == MAX_EVENTS
            self._events.append(event)
            self._news.set()

    def _take(self) -> Event | None:
        count, self._dropped = self._dropped, 0
        if count:
            return {"event": "events.dropped", "count": count}
        return self._events.popleft() if self._events else None


class FrameStream(AsyncStream[Frame]):
    """It decodes only the frames that are read."""

    def __init__(self, channels: Channels, backlog: int, timeout: float | None) -> None:
        if backlog < 1:
            raise ValueError(f"backlog is how many frames to keep: 1 or more, not {backlog}.")
        super().__init__(timeout)
        self._channels = channels
        self._frames: deque[Received] = deque(maxlen=backlog)
        self._dropped_a_cut = False

    def put(self, received: Received) -> None:
        if len(self._frames) == self._frames.maxlen:
            self._dropped_a_cut |= is_cut(self._frames[0].data)
        self._frames.append(received)
        self._news.set()

    def _take(self) -> Frame | None:
        if not self._frames:
            return None
        received = self._frames.popleft()
        cut, self._dropped_a_cut = self._dropped_a_cut or is_cut(received.data), False
        return decode_frame(received, cut, self._channels)
