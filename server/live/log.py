"""The server's log. Nothing can flood it, nobody waits for it, and it never holds a token."""

import logging
import queue
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path

# What one place in the code may log. Clients come in crowds, so there is more room for plain news.
BURST_LINES, BURST_S = 5, 5.0
NEWS_BURST_LINES, NEWS_BURST_S = 50, 60.0
MAX_WAITING_LINES = 1000
LAST_LINES_S = 1.0  # how long a server that is stopping waits for them to be written
FILE_BYTES, OLD_FILES = 10_000_000, 5
FIRST_LINE_BYTES = 100
OWN_PACKAGES = "server", "voice"

# A library that refuses a request may quote it, and may cut it short.
_OFFERED_TOKEN = r"(?i:(?<=token=)|(?<=bearer ))[^\s&'\"]+"
_OWN_LINE = re.compile(rb"[-\d]+ [:.\d]+ (INFO|WARNING|ERROR) ")


@dataclass
class _Burst:
    end_s: float = 0.0
    passed: int = 0
    left_out: int = 0


class _RateLimitFilter(logging.Filter):
    """Passes a few records from each place in a period. The next to pass says how many were left out."""

    def __init__(self) -> None:
        super().__init__()
        self._bursts: dict[tuple[str, int], _Burst] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        is_news = record.levelno < logging.WARNING
        lines, period_s = (NEWS_BURST_LINES, NEWS_BURST_S) if is_news else (BURST_LINES, BURST_S)
        burst = self._bursts.setdefault((record.pathname, record.lineno), _Burst())
        if (now_s := time.monotonic()) >= burst.end_s:
            burst.end_s = now_s + period_s
            burst.passed = 0
        if burst.passed >= lines:
            burst.left_out += 1
            return False
        if burst.left_out:
            record.msg = f"{record.msg} ({burst.left_out:,} earlier lines like this were left out.)"
        burst.passed += 1
        burst.left_out = 0
        return True


class _SafeLines(logging.Formatter):
    default_msec_format = "%s.%03d"

    def __init__(self, token: str | None) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        own = [rf"(?<!\w){re.escape(token)}(?!\w)"] if token else []
        self._secret = re.compile("|".join([*own, _OFFERED_TOKEN]))

    def format(self, record: logging.LogRecord) -> str:
        """Text from the network can neither steer the terminal nor pass for a line of the log."""
        lines = self._secret.sub("[hidden]", super().format(record)).split("\n")
        return "\n  ".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


class _Relay:
    """Writes from a thread of its own, since a full pipe, a paused terminal or a slow disk blocks the writer.

    The standard library's listener formats on the caller's thread, and waits for ever to stop.
    """

    def __init__(self, writer: logging.Handler) -> None:
        self._records: queue.Queue[logging.LogRecord | None] = queue.Queue(MAX_WAITING_LINES)
        self._thread = threading.Thread(target=self._write, args=[writer], name="log", daemon=True)
        self._thread.start()

    def put(self, record: logging.LogRecord | None) -> None:
        with suppress(queue.Full):
            self._records.put_nowait(record)

    def close(self) -> None:
        self.put(None)
        self._thread.join(LAST_LINES_S)

    def _write(self, writer: logging.Handler) -> None:
        with suppress(OSError), closing(writer):
            for record in iter(self._records.get, None):
                writer.emit(record)


class _Relaying(logging.Handler):
    def __init__(self, level: str, relays: list[_Relay]) -> None:
        super().__init__(level)
        self._relays = relays
        self.addFilter(_RateLimitFilter())

    def emit(self, record: logging.LogRecord) -> None:
        for relay in self._relays:
            relay.put(record)


def can_be_added_to(path: Path) -> bool:
    """Lines would spoil any other kind of file, and a full log is renamed and in the end deleted."""
    if path.suffix.lower() == ".log" or not path.is_file():
        return True
    with path.open("rb") as file:
        return not (first := file.readline(FIRST_LINE_BYTES)) or bool(_OWN_LINE.match(first))


@contextmanager
def keeping_log(level: str, path: Path | None, token: str | None) -> Iterator[None]:
    """On standard error, and in any file too. Libraries add only their warnings and errors."""
    writers: list[logging.Handler] = [logging.StreamHandler()]
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        writers.append(RotatingFileHandler(path, "a", FILE_BYTES, OLD_FILES, "utf-8"))
    for writer in writers:
        writer.setFormatter(_SafeLines(token))
    logging.raiseExceptions = False  # or a full disk would print a traceback for each line
    with ExitStack() as stack:
        for logger in map(logging.getLogger, OWN_PACKAGES):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(level.upper())
        relaying = _Relaying(level.upper(), [stack.enter_context(closing(_Relay(w))) for w in writers])
        stack.callback(logging.root.removeHandler, relaying)
        logging.root.addHandler(relaying)
        yield
