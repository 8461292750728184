import socket
import sys
from pathlib import Path

import pytest

from tests.server.live.listening import next_frame
from tests.server.live.serving import PATIENCE_S, STOP_SIGNALS, eventually, launched, serving


def refusal(*options, cache):
    """With an empty cache, a refusal that came after the compile would mention it."""
    with launched(*options, NUMBA_CACHE_DIR=str(cache)) as server:
        assert server.process.wait(PATIENCE_S) == 1
        assert "Traceback" not in server.output and "Compiling" not in server.output
        return server.output


@pytest.mark.parametrize(
    ("flag", "kind"), [("--port", socket.SOCK_STREAM), ("--osc-port", socket.SOCK_DGRAM)]
)
def test_a_busy_port_is_explained(tmp_path, flag, kind):
    with socket.socket(type=kind) as holder:
        holder.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            holder.listen()
        port = holder.getsockname()[1]
        output = refusal(flag, port, cache=tmp_path)
    assert f"port {port} is in use" in output and f"with {flag}," in output


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (["--vmc", "ada"], "ACTOR=HOST:PORT"),
        (["--osc-allow", "desk"], "a network"),
        (["no.toml"], "Cannot read"),
    ],
)
def test_a_bad_option_is_explained(tmp_path, options, hint):
    assert hint in refusal(*options, cache=tmp_path)


async def test_it_stops_cleanly_with_clients_connected(session):
    with serving("--rate", 120) as server, socket.create_connection(("127.0.0.1", server.port)) as unfinished:
        assert [actor["id"] for actor in server.get("/api/actors")] == ["ada", "theo"]
        unfinished.sendall(b"POST /api/cues HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        stalled = await session.ws_connect(server.ws_url)
        frame = await next_frame(stalled)
        assert frame.time == frame.tick / 120
        server.cue(*({"cue": "enter", "actor": f"extra_{number}"} for number in range(200)))
        server.run_for(0.7)  # long enough to fill the buffers on the way to the stalled client
        assert server.stop(STOP_SIGNALS[-1]) == 0
        assert "Going off air" in server.output
        assert "Traceback" not in server.output and "ERROR" not in server.output


def test_it_stops_cleanly_while_compiling(tmp_path):
    with launched(NUMBA_CACHE_DIR=str(tmp_path)) as server:
        eventually(lambda: "Compiling" in server.output)
        assert server.stop(STOP_SIGNALS[0]) == 0
        assert len(server.output.splitlines()) == 1


def test_it_opens_the_page_and_stops_on_ctrl_c(tmp_path):
    script = tmp_path / "browser.py"
    script.write_text("import sys; print('Opened', sys.argv[1])", encoding="utf-8")
    with serving(
        browser=True, BROWSER=f'"{Path(sys.executable).as_posix()}" "{script.as_posix()}" %s'
    ) as server:
        assert eventually(lambda: f"Opened {server.url}" in server.output)
        assert server.stop(STOP_SIGNALS[0]) == 0 and "Traceback" not in server.output
