"""Looks over a running show once a second, and tells of trouble as it begins and as it ends."""

import asyncio
import logging
import time

from server.live.output_manager import OutputManager
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.timing import TickTiming

LOOK_S = 1.0
OVERLOAD_SHARE = 0.1  # of the ticks since the last look, skipped
CALM_LOOKS = 5  # in a row, to end an overload. So a stage on the edge is not told of every second

log = logging.getLogger(__name__)


class HealthMonitor:
    def __init__(self, timing: TickTiming, broadcaster: Broadcaster, outputs: OutputManager) -> None:
        self._timing, self._broadcaster, self._outputs = timing, broadcaster, outputs
        self._skipped = self._skipped_before_overload = self._calm_looks = 0
        self._problems: dict[int, str | None] = {}  # by the number of the output

    async def run(self) -> None:
        while True:
            began_s = time.perf_counter()
            await asyncio.sleep(LOOK_S)
            self.look(time.perf_counter() - began_s)

    def look(self, since_s: float) -> None:
        self._look_at_timing(since_s)
        self._look_at_outputs()

    def _look_at_timing(self, since_s: float) -> None:
        timing = self._timing
        before = self._skipped
        self._skipped = self._timing.skipped_ticks
        skipped = self._skipped - before
        is_heavy = skipped >= OVERLOAD_SHARE * since_s * self._broadcaster.rate
        self._calm_looks = 0 if is_heavy else self._calm_looks + 1
        if is_heavy and not timing.overloaded:
            timing.overloaded = True
            self._skipped_before_overload = before
            log.warning(
                "The stage is overloaded, or was held up: it has skipped %d ticks. "
                "If it goes on, use fewer actors or a lower --rate, or close other programs.",
                skipped,
            )
            self._tell("stage.overloaded", skipped)
        elif timing.overloaded and self._calm_looks >= CALM_LOOKS:
            timing.overloaded = False
            skipped = self._skipped - self._skipped_before_overload
            log.info("The stage is keeping time again. It skipped %d ticks in all.", skipped)
            self._tell("stage.recovered", skipped)

    def _tell(self, event: str, skipped: int) -> None:
        self._broadcaster.tell(
            [{"time": self._broadcaster.latest.frame.time, "event": event, "skipped": skipped}]
        )

    def _look_at_outputs(self) -> None:
        before = self._problems
        self._problems = {}
        for line in self._outputs.open:
            self._problems[line.number] = problem = line.output.status()["problem"]
            if problem and problem != before.get(line.number):
                log.warning("%s: %s", line.output.label, problem)
            elif before.get(line.number) and not problem:
                log.info("%s is working.", line.output.label)
