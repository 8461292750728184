"""Guards for use beyond loopback are built directly, so that no test opens a port to the network."""

from ipaddress import ip_network

import aiohttp
import pytest

from server.live.network.guard import Guard, guard_for
from server.live.osc.receiver import OscReceiver
from tests.server.live.listening import next_frame
from tests.server.live.serving import osc_message, serving

LOCAL = guard_for("127.0.0.1", "127.0.0.1", None, [])
EXPOSED = guard_for("Stage.example", "0.0.0.0", None, [ip_network("192.0.2.0/28")])

ROUTES = [
    *(("GET", f"/api/{path}") for path in ("show", "library", "formats", "voices", "takes", "takes/a.take")),
    *(("GET", path) for path in ("/api/jobs/1", "/api/jobs/1/download", "/audio/1.wav", "/ws?take=a.take")),
    *(("POST", f"/api/{path}") for path in ("cues", "takes/a.take/exports", "outputs", "avatars")),
    ("POST", "/api/actors/ada/say"),
    ("DELETE", "/api/outputs/1"),
    *((method, "/api/takes/a.take") for method in ("PATCH", "DELETE")),
    ("GET", "/metrics"),
    ("GET", "/api/voices/install"),  # which shows the guard, and could start no download without it
]


@pytest.mark.parametrize(
    ("host", "local", "exposed"),
    [
        ("127.0.0.1:8760", True, True),
        ("LOCALHOST", True, True),
        ("[::1]:8760", True, True),
        ("192.0.2.1:8760", False, True),
        ("stage.example:8760", False, True),
        ("other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_hosts(host, local, exposed):
    assert (LOCAL.allows_host(host), EXPOSED.allows_host(host)) == (local, exposed)


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        (None, True),
        ("http://192.0.2.1:8760", True),
        ("http://localhost:5173", True),
        ("http://192.0.2.2:8760", False),
        ("https://localhost.other.example", False),
        ("null", False),
        ("file://localhost", False),
        ("", False),
    ],
)
def test_origins(origin, allowed):
    assert EXPOSED.allows_origin(origin, "192.0.2.1:8760") == allowed


def test_beyond_loopback_there_is_always_a_token():
    assert LOCAL.allows_token("") and EXPOSED.allows_token(EXPOSED.token)
    assert not any(map(EXPOSED.allows_token, ["", "é", EXPOSED.token[:-1]]))
    assert guard_for("::", "::", "", []).token not in ("", None, EXPOSED.token)
    assert guard_for("::", "::", "chosen", []).token == "chosen"


def test_osc_senders():
    assert all(map(EXPOSED.allows_osc, ["127.0.0.1", "::1", "192.0.2.7", "::ffff:192.0.2.7"]))
    assert not EXPOSED.allows_osc("192.0.2.16") and not LOCAL.allows_osc("192.0.2.7")


def test_osc_from_a_stranger_never_reaches_the_stage(caplog):
    door = OscReceiver(ticker=None, broadcaster=None, guard=Guard(exposed=True), echo=None)
    door.datagram_received(osc_message("/offbook/ada/exit").dgram, ("192.0.2.7", 9000))
    assert caplog.messages == ["OSC from 192.0.2.7 is ignored. To admit it, add --osc-allow 192.0.2.7"]


@pytest.mark.parametrize(
    "headers", [{"Host": "other.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}], ids=str
)
async def test_another_sites_page_cannot_direct_the_stage(server, session, headers):
    response = server.request("POST", "/api/cues", '{"cue": "exit", "actor": "ada"}', headers)
    assert response.status == 403 and response.json["error"]
    assert {server.request(method, path, "[]", headers).status for method, path in ROUTES} == {403}
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await session.ws_connect(server.ws_url, headers=headers)
    assert server.get("/api/status")["actors"] == 2


async def test_a_token_guards_all_but_the_pages_own_files(session):
    with serving("--token", "open sesame") as server:
        assert server.url.endswith("/?token=open+sesame")
        avatar = server.get("/api/actors?token=open+sesame")[0]["avatar"]
        for path in ("/", "/api/status", avatar):
            assert server.request("GET", path).status == 401
            assert server.request("GET", f"{path}?token=open").status == 401
            assert server.request("GET", path, headers={"Authorization": "Bearer open sesame"}).status == 200
        for method, path in ROUTES:
            assert server.request(method, path, "[]").status == 401
        assert server.request("GET", "/stage.js").status == 200
        with pytest.raises(aiohttp.WSServerHandshakeError, match="401"):
            await session.ws_connect(server.ws_url)
        async with session.ws_connect(f"{server.ws_url}?token=open+sesame") as socket:
            assert (await next_frame(socket)).count == 2
