"""`offbook voices`, against a hub of our own on loopback."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytestmark = pytest.mark.slow

FOLDER = "/rhasspy/piper-voices/resolve/main/en/en_US/ljspeech/medium/en_US-ljspeech-medium"
FILES = {f"{FOLDER}.onnx": bytes(range(256)) * 999, f"{FOLDER}.onnx.json": b"{}"}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        known = self.path in FILES
        self.send_response(200 if known else 404)
        self.send_header(*(("ETag", '"1"') if known else ("X-Error-Code", "EntryNotFound")))
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(len(FILES.get(self.path, b""))))
        self.end_headers()

    def do_GET(self):
        if self.server.broken and self.path.endswith(".onnx"):
            self.send_error(403)
        else:
            self.do_HEAD()
            self.wfile.write(FILES.get(self.path, b""))


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.broken = False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def voices(hub, tmp_path):
    def run(*arguments, **settings):
        settings |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "OFFBOOK_VOICES": str(tmp_path / "voices"),
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-m", "server.cli", "voices", *arguments]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)

    return run


def test_a_broken_download_leaves_nothing_and_a_whole_one_is_used(hub, voices, tmp_path):
    hub.broken = True
    assert "Could not download" in voices("install", "ada").stderr
    assert not list((tmp_path / "voices").glob("*.onnx"))
    assert "offbook voices install" in voices().stdout

    hub.broken = False
    assert "Downloading" in voices("install", "ada").stderr
    assert {file.read_bytes() for file in (tmp_path / "voices").iterdir()} == set(FILES.values())
    assert "woman   piper:en_US-ljspeech-medium" in voices().stdout


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("en_US-nobody-low", {}, "There is no model"),
        ("../x", {}, "not a voice that can be installed"),
        ("ada", {"HF_HUB_OFFLINE": "1"}, "Check the connection"),
    ],
)
def test_failures_are_explained(voices, name, settings, cause):
    result = voices("install", name, **settings)
    assert result.returncode == 1
    assert cause in result.stderr and "Traceback" not in result.stderr
