"""Carries each tick's work from the tick's thread to the event loop, with a bound on what can wait."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from server.stage.frame import Frame
from server.takes.clips import end_of

MAX_WAITING_TICKS = 16
MAX_FOLDED_EVENTS = 20_000


class TickResult(NamedTuple):
    frame: Frame
    wall_clock_s: float
    status: dict[str, Any]
    outcomes: list[Any]  # of the requests that were run before the frame
    dropped_events: int = 0


class FrameQueue:
    """While the loop is behind, the newest result stands for all the ticks that do not fit."""

    def __init__(self, deliver: Callable[[TickResult], None]) -> None:
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[TickResult] = deque()
        self._lock = threading.Lock()

    def put(self, result: TickResult) -> None:
        with self._lock:
            if len(self._waiting) == MAX_WAITING_TICKS:
                self._waiting[-1] = _folded(self._waiting[-1], result)
                return
            self._waiting.append(result)
        self._loop.call_soon_threadsafe(self._take)

    def _take(self) -> None:
        with self._lock:
            result = self._waiting.popleft()
        if result.dropped_events:
            notice = {"event": "events.dropped", "count": result.dropped_events}
            result = result._replace(frame=result.frame._replace(events=[notice, *result.frame.events]))
        self._deliver(result)


def _folded(old: TickResult, new: TickResult) -> TickResult:
    """The new picture, with the news of both."""
    before, after = old.frame, new.frame
    events = before.events + after.events
    frame = after._replace(
        cut=before.cut or after.cut,
        events=events[-MAX_FOLDED_EVENTS:],
        clips=[*(clip for clip in before.clips if end_of(clip) > after.time), *after.clips],
        silenced=[*before.silenced, *after.silenced][-MAX_FOLDED_EVENTS:],
    )
    dropped = old.dropped_events + len(events) - len(frame.events)
    return new._replace(frame=frame, outcomes=old.outcomes + new.outcomes, dropped_events=dropped)
