"""A stage's right to send its outputs. A worker that seizes a stage waits for the old holder's to lapse."""

import asyncio
import logging
import math
import time

from server.cluster.bus import ANSWER_S, OUT_OF_TOUCH_S, Bus, patiently
from server.cluster.stages import register

NEVER = (-math.inf, -math.inf)

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, name: str, holder: str) -> None:
        self._name, self._holder = name, holder
        self._renewed_s = NEVER
        self._had_lapsed = False

    async def renew(self, bus: Bus) -> bool:
        """Waits for as long as NATS is away. False if the stage was closed, or has passed to another."""

        async def ask() -> bool:
            asked_s = _clocks_s()  # the answer may be stale by the time that it comes
            async with asyncio.timeout(ANSWER_S):
                is_ours = not await register.is_relieved(bus, self._name, self._holder)
            self._renewed_s = asked_s if is_ours else NEVER
            return is_ours

        return await patiently(ask)

    def has_lapsed(self) -> bool:
        """For the tick, so that a process that wakes up sends not even one frame."""
        ages_s = (now - then for now, then in zip(_clocks_s(), self._renewed_s, strict=True))
        if (has_lapsed := max(ages_s) > OUT_OF_TOUCH_S) and not self._had_lapsed:
            log.warning("The outputs have stopped, since this stage may no longer be this worker's.")
        elif self._had_lapsed and not has_lapsed:
            log.info("This stage is still this worker's, so its outputs go on.")
        self._had_lapsed = has_lapsed
        return has_lapsed


def _clocks_s() -> tuple[float, float]:
    """One stands still while the machine sleeps, and the other can be set back."""
    return time.monotonic(), time.time()
