"""Runs the steps of an example, with every address in it changed to one of this test's own."""

import gc
import re
import socket
import subprocess
import sys
import threading
import tomllib
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

import offbook
from server.cli.app import app
from server.library.catalogue import KINDS
from server.live import stopping
from server.reference.schema import cue_schema
from tests.docs.examples import ROOT
from tests.programs import require_program
from tests.server.live.serving import PATIENCE_S

LOOPBACK = "127.0.0.1"
USUAL_PORTS = 8760, 8761
ON_AIR_S = 0.1
PORT = r"\d{4,5}\b(?!\.)"


def readdress(text, port, osc_port, sink_port):
    """Any host becomes loopback. A port is the server's, a free one to listen on, or else the sink."""

    def destination(found):
        return str(dict(zip(USUAL_PORTS, (port, osc_port), strict=True)).get(int(found[0]), sink_port))

    text = re.sub(rf"\b\d+\.\d+\.\d+\.\d+(/\d\d?\b)?|\[[0-9a-f:]+\](?=:)|[\w.-]+(?=:{PORT})", LOOPBACK, text)
    text = re.sub(rf"(?<=:){PORT}|^{PORT}$", destination, text)
    return re.sub(rf"(?<==)(?<!rate=){PORT}", lambda _: str(free_port()), text)


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def options_of(words):
    """Of the command that these words name, which must exist."""
    command = typer.main.get_command(app).commands[words[1]]
    command = getattr(command, "commands", {}).get(words[2] if words[2:] else "", command)
    return {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}


def check_synopsis(words):
    written = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words)))
    assert written <= options_of(words)


def check_event(event):
    assert f'"{event["event"]}"' in _server_source()


def is_failure(event):
    return event["event"] == "cue.failed" and event.get("reason") != "interrupted"


@cache
def _server_source():
    return "".join(path.read_text(encoding="utf-8") for path in (ROOT / "server").rglob("*.py"))


class Rehearsal:
    """It has a method for each kind of step, and works in the current folder."""

    def __init__(self, server, stage, sink_port):
        self._server, self._stage, self._sink_port = server, stage, sink_port

    def cue(self, written):
        Draft202012Validator(cue_schema()).validate(written)
        cues = written if isinstance(written, list) else [written]
        for cue in cues:
            if cue["cue"] == "enter" and cue["actor"] in [actor.name for actor in self._stage.actors()]:
                self._stage[cue["actor"]].exit()
        # A cue sheet names a sound file, where the network carries it.
        self._stage.send([cue | {"audio": Path(cue["audio"])} if "audio" in cue else cue for cue in cues])

    def python(self, source):
        launch = offbook.launch
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(offbook, "launch", lambda *show, **how: launch(*show, **how | {"browser": False}))
            exec(self._readdress(source), {"__name__": "__main__"})

    def toml(self, source):
        """A library is opened by a show. A show that has no cast is a part of one."""
        tables = tomllib.loads(source)
        if tables.keys() & KINDS.keys():
            Path("example_library.toml").write_text(source, encoding="utf-8")
            source = 'library = ["example_library.toml"]'
        source += "" if "cast" in tables else "\n[cast.ada]\n[cast.theo]\n"
        Path("example.toml").write_text(self._readdress(source), encoding="utf-8")
        self.offbook(["offbook", "serve", "example.toml"])

    def offbook(self, words):
        options, words = options_of(words), [self._readdress(re.sub(r"^C:/", "", word)) for word in words]
        if "--no-browser" in options and "--port" in options:
            words += ["--no-browser", "--port", "0", "--osc-port", "0"]
        elif "--port" in options:
            words += ["--port", str(self._server.port), "--osc-port", str(self._server.osc_port)]
        with _in_this_process():
            result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output

    def curl(self, words):
        words = [self._readdress(word) for word in words[1:]]
        assert any(f"{LOOPBACK}:{self._server.port}/" in word for word in words)
        answer = _run(
            require_program("curl", "curl"), "-q", "-sS", "--fail-with-body", "--noproxy", "*", *words
        )
        assert b'"error":' not in answer, answer

    def http(self, source):
        """Requests with blank lines between them, each a method and a path, and then any body."""
        for request in source.strip().split("\n\n"):
            first, _, body = request.partition("\n")
            response = self._server.request(*first.split(), self._readdress(body).encode() or None)
            assert response.status == 200, response.body

    def oscsend(self, words):
        assert words[2] == str(USUAL_PORTS[1])
        answers = self._stage.events("cue", timeout=PATIENCE_S)
        _run(require_program("oscsend", "liblo"), LOOPBACK, str(self._server.osc_port), *words[3:])
        assert not is_failure(answer := next(answers)), answer

    def _readdress(self, text):
        return readdress(text, self._server.port, self._server.osc_port, self._sink_port)


def _run(*command):
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE_S, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def _in_this_process():
    """A process for each command would take seconds. A server gets its Ctrl-C soon after it is on air."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stopping, "_on_signal", lambda stop: threading.Timer(ON_AIR_S, stop).start())
        patch.setattr(stopping, "leave_at_once_on_signal", lambda: None)
        for name in ("disable", "collect", "freeze"):
            patch.setattr(gc, name, lambda: None)
        patch.setattr(sys, "setswitchinterval", lambda seconds: None)
        patch.setitem(sys.modules, "sounddevice", _silent_sound_devices())
        yield


def _silent_sound_devices():
    """In place of the machine's own, which may be none, or loudspeakers."""
    common = {"max_output_channels": 2, "default_samplerate": 48_000, "hostapi": 0}
    devices = [{"name": name, "index": n, **common} for n, name in enumerate(["Speakers", "CABLE Input"])]
    stream = SimpleNamespace(latency=0.0, start=lambda: None, close=lambda: None)
    return SimpleNamespace(
        query_devices=lambda: devices,
        default=SimpleNamespace(device=(0, 0)),
        OutputStream=lambda *_, **__: stream,
    )
