"""What no door lets in: paths, numbers that are not finite, deep nesting, and floods."""

import asyncio
import json
import math
from urllib.parse import urlencode

import pytest
from msgspec import structs

from server.avatars.registry import CAST_FOLDER
from server.cues import CUES
from server.live.tick.rate_limits import BURST_CUES, CUES_PER_S, RateLimits
from tests.acting import cue
from tests.clip_files import Acted, saved
from tests.server.live.listening import next_event
from tests.server.live.serving import PATIENCE_S
from tests.sounds import tone, wav_of


@pytest.fixture
def paths(tmp_path):
    """The first three are files that would be taken, if a path ever were."""
    (sound := tmp_path / "line.wav").write_bytes(wav_of(tone(0.1, 16_000), 16_000))
    (avatar := tmp_path / "mei.vrm").write_bytes((CAST_FOLDER / "mei.vrm").read_bytes())
    forms = "../x.vrm", "..\\x.vrm", "C:\\x.vrm", "C:x.vrm", "~/x.wav"
    return str(sound), str(avatar), str(saved(tmp_path / "wave.bvh", Acted().bvh())), sound.as_uri(), *forms


def test_the_fields_that_could_name_a_file_are_known():
    """A new one belongs in the test below."""
    fields = {field.name for kind in CUES.values() for field in structs.fields(kind)}
    assert {"audio", "body", "voice", "file"} <= fields
    assert not fields & {"path", "folder", "avatar", "take", "show", "library", "url"}


async def test_a_path_in_a_cue_is_refused_at_every_door(server, session, paths):
    socket = await session.ws_connect(server.ws_url)
    for path in paths:
        named = [cue("enter", "new", body=path), cue("wear", body=path), cue("enter", "new", style=path)]
        named += [cue("say", audio=path), cue("append", audio=path), cue("gesture", name=path)]
        named += [cue("say", text="Oh.", voice=f"{engine}{path}") for engine in ("", "piper:", "espeak:")]
        named += [cue("clip", file=path), cue("clip", file=path, end=0.5), cue("clip", name=path)]
        for bad in (*named, {"cue": "record", "name": path}):
            assert server.request("POST", "/api/cues", json.dumps(bad)).status == 400, bad
        await socket.send_json(named[0])
        server.osc("/offbook/cue", json.dumps(named[3]))
        server.osc("/offbook/ada/wear", path)
        await socket.send_json(cue("clip", file=path))
        for _ in range(4):
            assert "reason" not in await next_event(socket, "cue.failed"), "It reached the stage."
        output = {"kind": "vmc", "target": f"ada=127.0.0.1:{server.osc_port},avatar={path}"}
        assert server.request("POST", "/api/outputs", json.dumps(output)).status == 400
    server.osc("/offbook/ada/clip/file", paths[2])  # only one, since OSC's refusals are rationed
    assert "has not been uploaded" in (await next_event(socket, "cue.failed"))["error"]
    assert [actor["id"] for actor in server.get("/api/actors")] == ["ada", "theo"]
    assert server.get("/api/actors/ada")["body"] == "ada" and not server.get("/api/status")["recording"]["on"]


def test_a_name_that_looks_like_a_path_is_only_text(server):
    server.cue(cue("enter", "..\\../C:x"))
    assert server.get("/api/actors")[-1].items() >= {"id": "c_x", "name": "..\\../C:x"}.items()


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999", '"nan"'])
async def test_numbers_that_are_not_finite_are_refused(server, session, number):
    socket = await session.ws_connect(server.ws_url)
    for bad in (
        cue("walk", to=[0, "?"]),
        cue("calm", at="?"),
        cue("pose", bones={"head": [0, 0, 0, "?"]}),
        {"cue": "speed", "value": "?"},
    ):
        text = json.dumps(bad).replace('"?"', number)
        assert server.request("POST", "/api/cues", text).status == 400
        await socket.send_str(text)
        assert (await next_event(socket, "cue.failed"))["error"]
    upload = f"/api/actors/ada/say?{urlencode({'at': number})}"
    assert server.request("POST", upload, wav_of(tone(0.1, 16_000), 16_000)).status == 400
    assert all(map(math.isfinite, server.get("/api/actors/ada")["position"]))


@pytest.mark.parametrize("depth", [50, 900, 20_000])
async def test_deep_nesting_costs_only_its_message(server, session, depth):
    socket = await session.ws_connect(server.ws_url)
    deep = "[" * depth + "]" * depth
    for text in (deep, f'{{"cue": "look", "actor": "ada", "target": {deep}}}', f'{{"id": {deep}}}'):
        for route in ("/api/cues", "/api/outputs"):
            assert server.request("POST", route, text).status == 400
        await socket.send_str(text)
        assert (await next_event(socket, "cue.failed"))["error"]


def test_a_sender_has_a_burst_and_then_a_rate_and_costs_others_nothing():
    now_s = 0.0
    rate_limits = RateLimits(lambda: now_s)
    assert rate_limits.spend("flood", BURST_CUES) and not rate_limits.spend("flood", 1)
    assert rate_limits.spend("other", 1)
    now_s = 1.0
    assert not rate_limits.spend("flood", CUES_PER_S + 1) and rate_limits.spend("flood", CUES_PER_S)
    now_s = 1000.0
    assert not rate_limits.spend("flood", BURST_CUES + 1) and rate_limits.spend("flood", BURST_CUES)


@pytest.mark.slow
async def test_a_flood_is_refused_in_words_and_others_are_still_served(server, session):
    socket = await session.ws_connect(server.ws_url)
    # The stage turns each list down at its first cue, so only the rate can stop them.
    flood, error = json.dumps([cue("calm", "nobody")] * 10_000), ""
    async with asyncio.timeout(PATIENCE_S):
        while "cues a second" not in error:
            await socket.send_str(flood)
            error = (await next_event(socket, "cue.failed"))["error"]
    assert "more slowly" in error
    server.cue(cue("calm", id="other"))
    assert (await next_event(socket, "cue.done"))["id"] == "other"
