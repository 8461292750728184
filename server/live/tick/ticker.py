"""The tick's own thread, which alone touches the stage, and the queue by which requests reach it."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor
from itertools import count
from typing import Any, NamedTuple, Protocol, TypeVar

from common.errors import UserError
from server.cues import Cue, Panic
from server.live.tick import counters
from server.live.tick.frame_queue import FrameQueue, TickResult
from server.live.tick.rate_limits import CUES_PER_S, RateLimits
from server.live.tick.timing import TickTiming, next_deadline
from server.stage.frame import Frame

MAX_QUEUED_CUES, MAX_QUEUED_PANICS = 20_000, 8
REQUEST_SHARE = 0.5  # of a tick. Requests that do not fit wait for the next one.
CLOCK_JUMP_S = 0.1  # a system clock that is further than this from ours has been set, or the machine slept
TOO_MANY = f"At most {MAX_QUEUED_CUES:,} cues can queue. Send them more slowly."
TOO_FAST = f"One sender can keep up {CUES_PER_S:,} cues a second. Send them more slowly."

Answer = TypeVar("Answer")
log = logging.getLogger(__name__)


class Busy(UserError):
    """Cues are arriving faster than the stage can take them."""


class Overtaken(UserError):
    """A panic has cancelled cues that had yet to reach the stage."""


class Source(Protocol):
    """Where frames come from: a live stage, or a replay."""

    rate: float

    def take(self, batch: Sequence[Cue]) -> None: ...
    def step(self) -> Frame: ...
    def describe(self, name: str) -> dict[str, Any]: ...
    def why(self, name: str, about: str = "") -> list[str]: ...
    def status(self) -> dict[str, Any]: ...


class _Request(NamedTuple):
    work: Callable[[Source], Any]
    cue_count: int
    future: asyncio.Future[Any]
    number: int  # in the order of arrival
    is_cues: bool  # and not a question


class WallClock:
    """Unix time, as fine as `perf_counter`. On Windows before Python 3.13, `time.time` steps by 15.6 ms."""

    def __init__(self) -> None:
        self._offset_s = time.time() - time.perf_counter()

    def now_s(self) -> float:
        counter_s = time.perf_counter()
        if abs((offset_s := time.time() - counter_s) - self._offset_s) > CLOCK_JUMP_S:
            self._offset_s = offset_s
        return counter_s + self._offset_s


class Ticker:
    """Its methods are for the event loop's thread, and so is `publish`. `outputs` run on the tick's."""

    def __init__(
        self,
        stage: Source,
        publish: Callable[[Frame, float], None],
        outputs: Sequence[Callable[[Frame], None]] = (),
    ) -> None:
        self.timing = TickTiming(stage.rate)
        self.panics = 0  # taken so far, for a receiver that keeps a queue of its own
        self.status = stage.status()  # as of the last frame published
        self._stage, self._publish, self._outputs = stage, publish, outputs
        self._loop = asyncio.get_running_loop()
        self._requests: deque[_Request] = deque()
        self._panics: deque[_Request] = deque()
        self._numbers = count()
        self._last_panic = -1
        self._queued_cues = 0
        self._rate_limits = RateLimits()
        self._frame_queue = FrameQueue(self._deliver)
        self._wall_clock = WallClock()

    def take(self, cues: Sequence[Cue], sender: Hashable = None) -> asyncio.Future[None]:
        """Cues that start with a panic pass every limit, go ahead of the queue, and cancel those in it."""
        request = self._request(lambda stage: stage.take(cues), max(1, len(cues)), is_cues=True)
        urgent = cues and isinstance(cues[0], Panic) and cues[0].at is None
        if urgent and len(self._panics) < MAX_QUEUED_PANICS:
            self._queued_cues += request.cue_count
            self._panics.append(request)
            self.panics += 1
        elif self._rate_limits.spend(sender, request.cue_count):
            self._queue(request)
        else:
            request.future.set_exception(Busy(TOO_FAST))
        return request.future

    def ask(self, work: Callable[[Source], Answer], cue_count: int = 1) -> asyncio.Future[Answer]:
        """Run `work` between two ticks. The answer comes after the frame that shows it is published."""
        self._queue(request := self._request(work, cue_count, is_cues=False))
        return request.future

    def _request(self, work: Callable[[Source], Any], cue_count: int, is_cues: bool) -> _Request:
        return _Request(work, cue_count, self._loop.create_future(), next(self._numbers), is_cues)

    def _queue(self, request: _Request) -> None:
        if request.cue_count and self._queued_cues + request.cue_count > MAX_QUEUED_CUES:
            request.future.set_exception(Busy(TOO_MANY))
        else:
            self._queued_cues += request.cue_count
            self._requests.append(request)

    async def run(self, thread: Executor | None = None) -> None:
        """Tick until cancelled."""
        stopping = threading.Event()
        try:
            await self._loop.run_in_executor(thread, self._keep_time, stopping)
        finally:
            stopping.set()

    def _keep_time(self, stopping: threading.Event) -> None:
        dt = 1 / self._stage.rate
        deadline_s = time.perf_counter()
        while not stopping.is_set():
            began_s = time.perf_counter()
            self._tick(dt)
            ended_s = time.perf_counter()
            lateness_s = max(0.0, began_s - deadline_s)
            deadline_s, missed = next_deadline(deadline_s, ended_s, dt)
            self.timing.note(ended_s - began_s, lateness_s, missed)
            # On Windows, only `sleep` and `perf_counter` are finer than 15 ms.
            time.sleep(max(0.0, deadline_s - time.perf_counter()))

    def _tick(self, dt: float) -> None:
        wall_clock_s = self._wall_clock.now_s()
        outcomes = self._run_requests(until_s=time.perf_counter() + REQUEST_SHARE * dt)
        frame = self._stage.step()
        for output in self._outputs:
            output(frame)
        # One hand-over a tick, because each may give up the GIL.
        self._frame_queue.put(TickResult(frame, wall_clock_s, self._stage.status(), outcomes))

    def _run_requests(self, until_s: float) -> list[tuple[_Request, Any]]:
        outcomes = []
        for _ in range(len(self._panics)):
            outcomes.append((request := self._panics.popleft(), outcome := self._outcome(request)))
            if not isinstance(outcome, Exception):
                self._last_panic = request.number
        # A panic that comes meanwhile keeps its place before what follows it.
        while self._requests and not self._panics and time.perf_counter() < until_s:
            request = self._requests.popleft()
            outcomes.append((request, self._outcome(request)))
        return outcomes

    def _outcome(self, request: _Request) -> Any:
        if request.is_cues and request.number < self._last_panic:
            return Overtaken('It was interrupted by "panic".')
        try:
            return request.work(self._stage)
        except UserError as error:
            return error
        except Exception as error:
            log.exception("A fault in Offbook cost a request.")
            return error

    def _deliver(self, result: TickResult) -> None:
        self.status = result.status
        self._publish(result.frame, result.wall_clock_s)
        for request, outcome in result.outcomes:
            self._queued_cues -= request.cue_count
            if request.is_cues and not isinstance(outcome, Exception):
                counters.taken_cues.inc(request.cue_count)
            if request.future.cancelled():
                continue
            if isinstance(outcome, Exception):
                request.future.set_exception(outcome)
            else:
                request.future.set_result(outcome)
