import asyncio
import json
import math
import time
from contextlib import suppress

import pytest

from tests.server.live.listening import next_event, next_frame, receive
from tests.server.live.serving import PATIENCE_S, eventually


async def test_the_hello_describes_the_frames(server, session):
    server.cue(
        {"cue": "feel", "actor": "theo", "emotion": "joy", "intensity": 0.8, "hold": True},
        {"cue": "mood", "actor": "theo", "dominance": -0.5, "hold": True},
    )
    socket = await session.ws_connect(server.ws_url, compress=15)
    assert not socket.compress
    hello = await receive(socket)
    assert (hello["event"], hello["wire"], hello["rate"]) == ("hello", 1, 60)
    assert [len(hello[key]) for key in ("bones", "parents", "face", "mood", "emotions")] == [
        55,
        55,
        52,
        3,
        25,
    ]
    assert hello["bones"][hello["parents"][hello["bones"].index("leftHand")]] == "leftLowerArm"
    assert [(actor["id"], actor["name"]) for actor in hello["actors"]] == [("ada", "Ada"), ("theo", "Theo")]
    assert "noise" in hello["layers"]

    joy, smile = hello["emotions"].index("joy"), hello["face"].index("mouthSmileLeft")
    frame = await next_frame(socket, lambda f: f.actors[1].face[smile] > 0.3 and f.actors[1].mood[2] < -0.4)
    assert (frame.magic, frame.wire, frame.flags, frame.stride) == (b"OB", 1, 0, 612)
    assert (frame.revision, frame.time) == (hello["revision"], frame.tick / 60)
    assert frame.wall_clock == pytest.approx(time.time(), abs=3600)
    ada, theo = frame.actors
    assert ada.emotions[joy] == 0 and theo.emotions[joy] > 0.5
    assert theo.hips == pytest.approx((0.6, hello["actors"][1]["offsets"][0][1], 0), abs=0.2)
    assert [math.hypot(*rotation) for rotation in theo.rotations] == pytest.approx([1] * 55, abs=1e-3)


async def test_a_cast_comes_before_its_first_frame(server, session):
    socket = await session.ws_connect(server.ws_url)
    cast = await receive(socket)
    for name in ("kofi", "mei", "guard"):
        await socket.send_json({"cue": "enter", "actor": name})
        await socket.send_json({"cue": "exit", "actor": cast["actors"][0]["id"]})
        async with asyncio.timeout(PATIENCE_S):
            while True:
                if isinstance(message := await receive(socket), dict):
                    cast = message if message["event"] == "cast" else cast
                    continue
                assert (message.revision, message.count) == (cast["revision"], len(cast["actors"]))
                if message.count == 2 and cast["actors"][-1]["id"] == name:
                    break


async def test_a_carried_prop_travels_in_the_frames(server, session):
    socket = await session.ws_connect(server.ws_url)
    assert (await receive(socket))["things"] == []
    server.cue(
        {"cue": "obstacle", "name": "desk", "shape": "table", "position": [-0.6, 1], "facing": 180},
        {"cue": "prop", "name": "cup", "position": [-0.6, 0.8], "size": [0.07, 0.11, 0.06]},
    )
    try:
        things = (await next_event(socket, "cast"))["things"]
        assert things[1] == {"id": "cup", "kind": "prop", "shape": "cup", "size": [0.07, 0.11, 0.06]}
        assert (await receive(await session.ws_connect(server.ws_url)))["things"] == things
        desk, cup = (await next_frame(socket)).things
        assert desk.position == pytest.approx((-0.6, 0, 1)) and desk.rotation == [0, 1, 0, 0]
        assert cup.position == pytest.approx((-0.6, things[0]["size"][1], 0.8))

        server.osc("/offbook/ada/take", "cup")
        eventually(lambda: server.get("/api/actors/ada")["holding"])
        server.osc("/offbook/ada/walk", -4, 0)
        frame = await next_frame(socket, lambda frame: frame.actors[0].hips[0] < -3)
        assert math.dist(frame.things[1].position, frame.actors[0].hips) < 0.8
        assert frame.things[0] == desk

        server.osc("/offbook/desk/obstacle", 1.5, 2)
        await next_frame(socket, lambda moved: moved.things[0].position == (1.5, 0, 2))
    finally:
        server.cue({"cue": "remove", "name": "cup"}, {"cue": "remove", "name": "desk"})
    assert (await next_event(socket, "cast"))["things"] == []


async def test_a_cue_is_reported_to_all_and_a_refusal_to_its_sender(server, session):
    sender, other = [await session.ws_connect(server.ws_url) for _ in range(2)]
    for bad, hint, label in [
        ("{", "not valid JSON", None),
        ('{"cue": "stpo", "id": 7}', 'Did you mean "stop"', 7),
        ('{"cue": "stop", "actor": "nobody", "id": "b"}', "no actor", "b"),
    ]:
        await sender.send_str(bad)
        refusal = await next_event(sender, "cue.failed")
        assert hint in refusal["error"] and refusal.get("id") == label
    await sender.send_json([{"cue": "calm", "actor": "ada", "id": "last"}])
    done = await next_event(sender, "cue.done")
    assert (await next_frame(sender)).time >= done["time"]
    await receive(other)
    while not isinstance(heard := await receive(other), dict):
        pass
    assert heard == done and done["id"] == "last"


async def test_frames_wait_for_acks_and_a_cut_among_them_is_kept(server, session):
    socket = await session.ws_connect(f"{server.ws_url}?acks=1")
    first = [await next_frame(socket) for _ in range(4)]
    server.cue({"cue": "cut", "actor": "ada", "position": [5, 5]})
    server.run_for(0.1)
    # With no limit, a fifth frame would have come before this event.
    assert (await receive(socket))["event"] == "cue.done"
    newest = server.get("/api/status")["tick"]
    await socket.send_str("ack")
    resumed = await receive(socket)
    await socket.send_str("ack")
    assert resumed.tick >= newest
    assert [frame.flags for frame in (first[-1], resumed, await receive(socket))] == [0, 1, 0]


@pytest.mark.slow
async def test_a_client_that_never_reads_holds_up_nobody(server, session):
    server.cue(*({"cue": "enter", "actor": f"extra_{number}"} for number in range(200)))
    stalled = await session.ws_connect(server.ws_url)
    reader = await session.ws_connect(server.ws_url)
    # About 15 MB, which is more than the buffers on the way hold.
    ticks = [(await next_frame(reader)).tick for _ in range(120)]
    assert ticks == sorted(set(ticks))
    await reader.close()

    backlog = []
    await next_frame(stalled, lambda frame: backlog.append(frame.tick) or frame.tick >= ticks[-1])
    assert len(backlog) < backlog[-1] - backlog[0], "The stalled client was sent every frame."


async def test_a_large_message_closes_only_its_own_socket(server, session):
    socket = await session.ws_connect(server.ws_url)
    with suppress(ConnectionError):
        await socket.send_str(json.dumps("x" * 4_000_000))
        async with asyncio.timeout(PATIENCE_S):
            async for _ in socket:
                pass
    eventually(lambda: server.get("/api/status")["clients"] == 0)
    assert (await next_frame(await session.ws_connect(server.ws_url))).count == 2
