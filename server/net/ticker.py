"""The tick's own thread, which alone touches the stage, and the queue by which requests reach it."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from server.net.log import sparing_logger
from server.stage.cues import Cue, CueError
from server.stage.frame import Frame

MAX_QUEUED_CUES = 20_000
REQUEST_SHARE = 0.5  # of a tick. Requests that do not fit wait for the next one.

Answer = TypeVar("Answer")
log = sparing_logger(__name__)


class Busy(CueError):
    """Cues are arriving faster than the stage can take them."""


class Source(Protocol):
    """Where frames come from: a live stage, or a replay."""

    rate: float

    def take(self, batch: Sequence[Cue]) -> None: ...
    def step(self) -> Frame: ...
    def describe(self, name: str) -> dict[str, Any]: ...
    def status(self) -> dict[str, Any]: ...


class _Request(NamedTuple):
    work: Callable[[Source], Any]
    cue_count: int
    future: asyncio.Future[Any]


class Ticker:
    """Its methods are for the event loop's thread, and so is `publish`. `outputs` run on the tick's."""

    def __init__(
        self,
        stage: Source,
        publish: Callable[[Frame, float], None],
        outputs: Sequence[Callable[[Frame], None]] = (),
    ) -> None:
        self.late_ticks = 0
        self.status = stage.status()  # as of the last frame published
        self._stage, self._publish, self._outputs = stage, publish, outputs
        self._loop = asyncio.get_running_loop()
        self._requests: deque[_Request] = deque()
        self._queued_cues = 0

    def take(self, cues: Sequence[Cue]) -> asyncio.Future[None]:
        return self.ask(lambda stage: stage.take(cues), max(1, len(cues)))

    def ask(self, work: Callable[[Source], Answer], cue_count: int = 1) -> asyncio.Future[Answer]:
        """Run `work` between two ticks. The answer comes after the frame that shows it is published."""
        future: asyncio.Future[Answer] = self._loop.create_future()
        if self._queued_cues + cue_count > MAX_QUEUED_CUES:
            future.set_exception(Busy(f"At most {MAX_QUEUED_CUES:,} cues can queue. Send them more slowly."))
        else:
            self._queued_cues += cue_count
            self._requests.append(_Request(work, cue_count, future))
        return future

    async def run(self) -> None:
        """Tick until cancelled."""
        stopping = threading.Event()
        try:
            await asyncio.to_thread(self._keep_time, stopping)
        finally:
            stopping.set()

    def _keep_time(self, stopping: threading.Event) -> None:
        dt = 1 / self._stage.rate
        deadline_s = time.perf_counter()
        while not stopping.is_set():
            self._tick(dt)
            deadline_s, missed = next_deadline(deadline_s, time.perf_counter(), dt)
            self.late_ticks += missed
            # On Windows, only `sleep` and `perf_counter` are finer than 15 ms.
            time.sleep(max(0.0, deadline_s - time.perf_counter()))

    def _tick(self, dt: float) -> None:
        wall_clock_s = time.time()
        outcomes = self._run_requests(until_s=time.perf_counter() + REQUEST_SHARE * dt)
        frame = self._stage.step()
        for output in self._outputs:
            output(frame)
        # One hand-over a tick, because each may give up the GIL.
        self._loop.call_soon_threadsafe(self._deliver, frame, wall_clock_s, self._stage.status(), outcomes)

    def _run_requests(self, until_s: float) -> list[tuple[_Request, Any]]:
        outcomes = []
        while self._requests and time.perf_counter() < until_s:
            request = self._requests.popleft()
            try:
                outcome = request.work(self._stage)
            except CueError as error:
                outcome = error
            except Exception as error:
                log.exception("A fault in Offbook cost a request.")
                outcome = error
            outcomes.append((request, outcome))
        return outcomes

    def _deliver(
        self, frame: Frame, wall_clock_s: float, status: dict[str, Any], outcomes: list[tuple[_Request, Any]]
    ) -> None:
        self.status = status
        self._publish(frame, wall_clock_s)
        for request, outcome in outcomes:
            self._queued_cues -= request.cue_count
            if request.future.cancelled():
                continue
            if isinstance(outcome, Exception):
                request.future.set_exception(outcome)
            else:
                request.future.set_result(outcome)


def next_deadline(deadline_s: float, now_s: float, dt: float) -> tuple[float, int]:
    """The next deadline, and how many have been missed. Catching up on them would never end under load."""
    missed = max(0, int((now_s - deadline_s) / dt))
    return deadline_s + max(1, missed) * dt, missed
