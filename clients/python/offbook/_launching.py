"""A server as a child process. It stops at a word on its standard input, or when this process dies."""

import asyncio
import logging
import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO

from offbook._errors import Disconnected

Show = str | os.PathLike[str] | None

POLL_S = 0.02
STOPPING_S = 30  # time to finish a take, before it is killed
KEPT_LINES = 30

log = logging.getLogger("offbook")


@asynccontextmanager
async def child_server(show: Show, browser: bool, options: Sequence[str]) -> AsyncIterator[str]:
    """Gives its address. The first start of all has to compile, so there is no limit to the wait."""
    # -P keeps a server.py in the working folder from being taken for Offbook's.
    command = [sys.executable, "-P", "-m", "server.cli.child", "serve", "--port", "0", "--osc-port", "0"]
    command += ["--log-level", "warning", *([] if browser else ["--no-browser"]), *map(str, options)]
    command += ["--", os.fspath(show)] if show else []
    # In a group of its own, the child outlives a Ctrl-C at an interactive prompt.
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdout and process.stderr
    try:
        notices, complaints = _Reader(process.stdout, logging.INFO), _Reader(process.stderr, logging.WARNING)
        while not notices.address:
            if not complaints.is_alive():
                raise Disconnected("The server did not start. " + "\n".join(complaints.lines))
            await asyncio.sleep(POLL_S)
        yield notices.address
    finally:
        await _stop(process)


class _Reader(threading.Thread):
    """Passes one of the child's pipes to the log, so that it never fills."""

    def __init__(self, pipe: IO[bytes], level: int) -> None:
        super().__init__(name="offbook server", daemon=True)
        self.address = ""
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._pipe, self._level = pipe, level
        self.start()

    def run(self) -> None:
        with self._pipe:
            for raw in self._pipe:
                line = raw.decode(errors="replace").rstrip()
                self.lines.append(line.removeprefix("Error: "))
                if found := re.fullmatch(r"Offbook is live at (\S+)", line):
                    self.address = found[1]
                elif not line.startswith("Error: "):  # which is raised instead
                    log.log(self._level, "%s", line)


async def _stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    # Closing alone would go unnoticed while a forked process held the pipe too.
    with suppress(OSError), process.stdin:
        process.stdin.write(b"\n")
    deadline_s = time.monotonic() + STOPPING_S
    while process.poll() is None:
        if time.monotonic() > deadline_s:
            process.kill()
        await asyncio.sleep(POLL_S)
