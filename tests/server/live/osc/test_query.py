import json
import re
import socket

import aiohttp
import pytest
from pythonosc.osc_message import OscMessage
from pythonoscquery.osc_query_client import OSCQueryClient
from zeroconf import ServiceInfo

from server.cues import CUES, cue_name
from server.live.osc.addresses import cues_of
from server.live.osc.packets import read_message
from tests.acting import cue, held, piece
from tests.server.live.serving import PATIENCE_S, osc_message, serving

FEAR = "/offbook/ada/feel/fear"


def query_port(server):
    return int(re.search(r"OSCQuery: TCP port (\d+)", server.output)[1])


def url_of(server):
    return f"http://127.0.0.1:{query_port(server)}"


def methods(node):
    if "CONTENTS" not in node:
        return [node]
    return [method for child in node["CONTENTS"].values() for method in methods(child)]


def test_another_client_reads_the_tree(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # Made by hand, so that nothing is announced or sought on the network.
    kind, loopback = "_oscjson._tcp.local.", [socket.inet_aton("127.0.0.1")]
    client = OSCQueryClient(ServiceInfo(kind, f"Offbook.{kind}", query_port(server), addresses=loopback))
    server.cue(held("fear", intensity=0.4))
    host, fear = client.get_host_info(), client.query_node("/").find_subnode(FEAR)
    assert (host.osc_ip, host.osc_port, host.osc_transport) == ("127.0.0.1", server.osc_port, "UDP")
    assert (fear.value, fear.type, fear.access.value) == ([0.4], [float], 3) and fear.description
    assert client.query_node("/offbook/nobody") is None


async def test_every_method_takes_the_ends_of_its_range_and_every_cue_has_one(server, session):
    kinds = ("mark", "obstacle", "seat", "prop")
    server.cue(*(piece(kind, f"a_{kind}", position=[3 * n, 9]) for n, kind in enumerate(kinds)))
    tree = await (await session.get(url_of(server))).json()
    server.cue(*(piece("remove", f"a_{kind}") for kind in kinds))
    made = set()
    for node in methods(tree):
        if node["ACCESS"] == 1 or node["FULL_PATH"] == "/offbook/cue":
            continue
        ranges = node.get("RANGE", [{}] * (node["TYPE"] == "s"))
        ends = [r.get("VALS") or [r.get("MIN", "ada"), r.get("MAX", "ada")] for r in ranges]
        for arguments in zip(*ends, strict=False) if ends else [[None]]:
            [given] = cues_of(read_message(osc_message(node["FULL_PATH"], *arguments).dgram))
            made.add(cue_name(given))
    assert made == CUES.keys() - {"enter"}


@pytest.mark.parametrize(
    ("path", "status", "body"),
    [
        ("/offbook/ada/gain/noise?RANGE", 200, {"RANGE": [{"MIN": 0, "MAX": 2}]}),
        ("/offbook/ada/gain/noise?VALUE", 200, {"VALUE": [1]}),
        ("/offbook/ada/give?RANGE", 200, {"RANGE": [{"VALS": ["theo"]}]}),
        ("/offbook/ada/calm?VALUE", 204, None),
        ("/offbook/ada?COLOUR", 400, None),
        ("/offbook/ada/calm/down", 404, None),
    ],
)
async def test_one_attribute_can_be_asked_for(server, session, path, status, body):
    response = await session.get(url_of(server) + path)
    assert response.status == status and (not body or await response.json() == body)


async def test_a_listener_hears_its_addresses_and_can_send(server, session):
    listener = await session.ws_connect(url_of(server))

    async def heard():
        message = OscMessage(await listener.receive_bytes(timeout=PATIENCE_S))
        return message.address, round(message.params[0], 3)

    await listener.send_str("not JSON")
    await listener.send_json({"COMMAND": "LISTEN", "DATA": FEAR})
    assert await heard() == (FEAR, 0)
    await listener.send_bytes(osc_message("/offbook/ada/feel", "fear", 0.5, 1).dgram)
    assert await heard() == (FEAR, 0.5)
    server.cue(cue("enter", "mei"))
    assert json.loads(await listener.receive_str(timeout=PATIENCE_S))["COMMAND"] == "PATH_CHANGED"


async def test_a_foreign_page_or_name_is_refused(server, session):
    for headers in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
        assert (await session.get(url_of(server), headers=headers)).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await session.ws_connect(url_of(server), origin="https://other.example")


@pytest.mark.slow
async def test_it_needs_the_servers_token_and_does_not_hold_up_its_stopping(session):
    with serving("--oscquery-port", 0, "--token", "open") as server:
        assert (await session.get(f"{url_of(server)}/?HOST_INFO")).status == 401
        assert "OSC_PORT" in await (await session.get(f"{url_of(server)}/?token=open&HOST_INFO")).json()
        await session.ws_connect(f"{url_of(server)}/?token=open")
        assert server.stop() == 0 and "Traceback" not in server.output
