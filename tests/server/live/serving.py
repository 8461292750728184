"""A real `offbook serve` on free loopback ports, and plain ways to talk to it."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from pythonosc.osc_message_builder import OscMessageBuilder

OFFBOOK = [sys.executable, "-m", "server.cli"]
PATIENCE_S = 30
COMPILE_PATIENCE_S = 600
WINDOWS = sys.platform == "win32"
# Windows can aim only Ctrl-Break at one child, and cannot send SIGTERM.
STOP_SIGNALS = [signal.CTRL_BREAK_EVENT] if WINDOWS else [signal.SIGINT, signal.SIGTERM]


def eventually(look, patience_s=PATIENCE_S):
    """The first true thing that `look` returns."""
    deadline_s = time.monotonic() + patience_s
    while not (seen := look()):
        assert time.monotonic() < deadline_s, "It never happened."
        time.sleep(0.02)
    return seen


def osc_message(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def receiver(port=0):
    opened = socket.socket(type=socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", port))
    opened.settimeout(PATIENCE_S)
    return opened


class Server:
    def __init__(self, process, log_path):
        self.process, self.log_path = process, log_path

    @property
    def output(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def wait_until_live(self):
        eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, COMPILE_PATIENCE_S)
        found = re.search(r"(http://127.0.0.1:(\d+)/\S*)\s+OSC cues: UDP port (\d+)", self.output)
        assert found, self.output
        self.url, self.port, self.osc_port = found[1], int(found[2]), int(found[3])
        self.ws_url = f"ws://127.0.0.1:{self.port}/ws"

    def request(self, method, path, body=None, headers=None):
        """The response, with its bytes as `body`, and as `json` if that is their type."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
        if response.headers.get_content_type() == "application/json":
            response.json = json.loads(response.body)
        return response

    def get(self, path):
        response = self.request("GET", path)
        assert response.status == 200, response.body
        return response.json

    def cue(self, *cues):
        response = self.request("POST", "/api/cues", json.dumps(cues))
        assert response.status == 200, response.body

    def osc(self, address, *arguments):
        self.datagram(osc_message(address, *arguments).dgram)

    def datagram(self, data):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(data, ("127.0.0.1", self.osc_port))

    def run_for(self, stage_s):
        until_s = self.get("/api/status")["time"] + stage_s
        eventually(lambda: self.get("/api/status")["time"] >= until_s)

    def reset(self):
        """Ada and Theo alone, newly entered."""
        self.cue(
            *({"cue": "exit", "actor": actor["id"]} for actor in self.get("/api/actors")),
            {"cue": "enter", "actor": "ada", "position": [-0.6, 0]},
            {"cue": "enter", "actor": "theo", "position": [0.6, 0]},
        )

    def stop(self, how=STOP_SIGNALS[-1]):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)


@contextmanager
def launched(*options, program=OFFBOOK, browser=False, cwd=None, verb="serve", **settings):
    """Later options override the free ports. `settings` are environment variables."""
    quiet = [] if browser else ["--no-browser"]
    command = [*program, verb, "--port", "0", "--osc-port", "0", *quiet, *map(str, options)]
    inherited = {k: v for k, v in os.environ.items() if k not in ("OFFBOOK_TOKEN", "PYTHONUNBUFFERED")}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log_path = Path(folder, "serve.log")
        with (
            log_path.open("wb") as log,
            subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                cwd=cwd,
                env=inherited | settings,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP if WINDOWS else 0,
            ) as process,
        ):
            try:
                yield Server(process, log_path)
            finally:
                process.kill()


@contextmanager
def serving(*options, **settings):
    with launched(*options, **settings) as server:
        server.wait_until_live()
        yield server
