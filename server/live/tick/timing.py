"""How well the tick keeps time. The tick's thread writes here, and the event loop reads."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

TIMED_S = 5.0  # the ticks whose lengths and lateness are reported


class TickTiming:
    def __init__(self, rate: float) -> None:
        self.late_ticks = 0  # deadlines that were missed
        self.skipped_ticks = 0  # those of them whose tick never ran
        self.overloaded = False  # as the watch judges it
        self.on_tick: Callable[[float, float], None] | None = None
        self._timings_s: deque[tuple[float, float]] = deque(maxlen=round(TIMED_S * rate))

    def note(self, length_s: float, lateness_s: float, missed: int) -> None:
        self._timings_s.append((length_s, lateness_s))
        self.late_ticks += missed
        self.skipped_ticks += max(0, missed - 1)
        if self.on_tick:
            self.on_tick(length_s, lateness_s)

    def status(self) -> dict[str, Any]:
        lengths_ms, lateness_ms = 1000 * np.array(list(self._timings_s) or [(0.0, 0.0)]).T
        return {
            "late_ticks": self.late_ticks,
            "skipped_ticks": self.skipped_ticks,
            "overloaded": self.overloaded,
            "tick_ms": _percentiles(lengths_ms, median=50, worst=100),
            "lateness_ms": _percentiles(lateness_ms, median=50, p99=99, worst=100),
        }


def next_deadline(deadline_s: float, now_s: float, dt: float) -> tuple[float, int]:
    """The next deadline, and how many have been missed. Catching up on them would never end under load."""
    missed = max(0, int((now_s - deadline_s) / dt))
    return deadline_s + max(1, missed) * dt, missed


def _percentiles(values: np.ndarray[Any, Any], **wanted: int) -> dict[str, float]:
    return dict(zip(wanted, np.percentile(values, list(wanted.values())).round(3).tolist(), strict=True))
