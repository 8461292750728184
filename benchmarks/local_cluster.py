"""A NATS server, workers and a gateway as real processes on loopback, for a benchmark and the tests."""

import os
import re
import shutil
import signal
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import psutil

OFFBOOK = [sys.executable, "-m", "server.cli"]
PATIENCE_S = 600  # the first start of all has to compile


class Program:
    def __init__(self, command: list[str], log_path: Path) -> None:
        self._log_path = log_path
        settings = {name: value for name, value in os.environ.items() if name != "OFFBOOK_TOKEN"}
        with log_path.open("wb") as log:
            self.process = psutil.Popen(command, stdout=log, stderr=log, env=settings)

    @property
    def output(self) -> str:
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def wait_for(self, pattern: str) -> re.Match[str]:
        deadline_s = time.monotonic() + PATIENCE_S
        while not (found := re.search(pattern, self.output)):
            if self.process.poll() is not None or time.monotonic() > deadline_s:
                raise RuntimeError(f"It never printed {pattern!r}, but:\n{self.output}")
            time.sleep(0.02)
        return found

    def family(self) -> list[psutil.Process]:
        """It, and all that it has started."""
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def kill_all(self) -> None:
        """As when its machine dies: none of them has time to do anything."""
        family = self.family()
        for process in reversed(family):
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def stop(self) -> int | None:
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE_S)


def find_nats_server() -> str | None:
    return shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")  # Debian's place


class LocalCluster(ExitStack):
    def __init__(self, folder: Path, nats_server: str) -> None:
        super().__init__()
        self.folder, self._nats_server, self._numbers = folder, nats_server, count(1)
        self._nats_port = "-1"  # any
        self.workers: dict[str, Program] = {}
        self.start_nats()

    def start(self, *command: object) -> Program:
        program = Program([*map(str, command)], self.folder / f"{next(self._numbers)}.log")
        self.callback(program.kill_all)
        return program

    def start_nats(self) -> None:
        """Again on the same port, with the same store."""
        store = self.folder / "nats"
        self.nats = self.start(
            self._nats_server, "-a", "127.0.0.1", "-p", self._nats_port, "-js", "-sd", store
        )
        self._nats_port = self.nats.wait_for(r"(?s)connections on 127.0.0.1:(\d+).*Server is ready")[1]
        self.url = f"nats://127.0.0.1:{self._nats_port}"

    def start_offbook(self, *words: object) -> Program:
        return self.start(*OFFBOOK, *words, "--nats", self.url)

    def start_worker(self, *options: object) -> Program:
        """It takes a moment to be ready."""
        name = f"worker_{next(self._numbers)}"
        takes = self.folder / name
        self.workers[name] = self.start_offbook("worker", "--name", name, "--takes", takes, *options)
        return self.workers[name]
