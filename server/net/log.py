"""Warnings for the console, which must neither flood it nor wait for it."""

import logging
import queue
import time
from logging.handlers import QueueHandler, QueueListener

BURST_LINES, BURST_S = 5, 5.0


class Sparing(logging.Filter):
    """Passes a few records in each period. The next one that passes says how many were left out."""

    def __init__(self) -> None:
        super().__init__()
        self._period_end_s, self._passed, self._left_out = 0.0, 0, 0

    def filter(self, record: logging.LogRecord) -> bool:
        if (now_s := time.monotonic()) >= self._period_end_s:
            self._period_end_s, self._passed = now_s + BURST_S, 0
        if self._passed >= BURST_LINES:
            self._left_out += 1
            return False
        if self._left_out:
            record.msg = f"{record.msg} ({self._left_out:,} earlier warnings were left out.)"
        self._passed, self._left_out = self._passed + 1, 0
        return True


def sparing_logger(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(Sparing())
    return logger


def log_to_console() -> None:
    """Print from a thread of its own, since a full pipe or a paused terminal blocks whoever writes."""
    records: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    logging.basicConfig(format="Warning: %(message)s", handlers=[QueueHandler(records)])
    QueueListener(records, logging.StreamHandler()).start()
