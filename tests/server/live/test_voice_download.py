"""The natural voices, fetched by a running server from a hub of our own on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

import pytest

from tests.acting import cue
from tests.server.live.listening import next_event
from tests.server.live.serving import COMPILE_PATIENCE_S, eventually, serving
from tests.voice.speaking import natural_voices

pytestmark = pytest.mark.slow


class Hub(SimpleHTTPRequestHandler):
    def send_head(self):
        self.path = "/" + PurePosixPath(self.path).name
        if self.server.broken and self.command == "GET" and self.path.endswith(".onnx"):
            return self.send_error(403)
        return super().send_head()

    def end_headers(self):
        self.send_header("ETag", '"1"')
        self.send_header("X-Repo-Commit", "0" * 40)
        super().end_headers()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=natural_voices())) as hub:
        hub.broken = True
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


async def test_the_cast_uses_downloaded_voices_with_no_restart(hub, tmp_path, session):
    def download():
        (job,) = {server.request("POST", "/api/voices/install").json["job"] for _ in range(2)}
        address = f"/api/jobs/{job}"
        return eventually(
            lambda: (now := server.get(address))["state"] != "running" and now, COMPILE_PATIENCE_S
        )

    async def sound():
        server.cue(cue("say", text="You knew."))
        return server.request("GET", (await next_event(socket, "audio.clip"))["audio"]).body

    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hub"),
        "OFFBOOK_VOICES": str(tmp_path / "voices"),
        "no_proxy": "127.0.0.1",
    }
    (tmp_path / "show.toml").write_text("[cast.ada]", encoding="utf-8")
    with serving(tmp_path / "show.toml", **settings) as server:
        socket = await session.ws_connect(server.ws_url)
        error = download()["error"]
        assert "Could not download" in error and tmp_path.name not in error
        plain = await sound()
        assert await sound() == plain and not server.get("/api/voices")["natural"]

        hub.broken = False
        assert download() == {"state": "done", "progress": 1}
        voices = server.get("/api/voices")
        assert voices["natural"] and "piper:en_US-ljspeech-medium" in voices["voices"]
        server.run_for(1.1)  # a line that was said before is cached until the models are noticed
        assert await sound() != plain
    assert {path.suffix for path in (tmp_path / "voices").iterdir()} == {".onnx", ".json"}
