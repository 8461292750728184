"""Pause, panic, reloading and saving, on a real server."""

import json
import tomllib

import pytest

from tests.acting import cue, held
from tests.server.live.listening import messages_until, named, next_event, next_frame
from tests.server.live.serving import eventually, receiver, serving

SHOW = 'library = ["own.toml"]\n[cast.ada]\n'
LIBRARY = '[routine.salute]\nsteps = [\n    { cue = "gesture", name = "wave" },\n]\n'


def test_status_and_actors_tell_how_the_stage_is_doing(server):
    server.cue(cue("gain", layer="noise", value=0), held("distress", intensity=1))
    eventually(lambda: "chest_lift" in list(server.get("/api/actors/ada")["controllers"])[:5])
    shares = list(server.get("/api/actors/ada")["controllers"].values())
    assert shares == sorted(shares, reverse=True) and 0.9 < sum(shares) <= 1 + 1e-9
    status = server.get("/api/status")
    assert 0 < status["tick_ms"]["median"] <= status["tick_ms"]["worst"]
    assert (status["paused"], status["speed"], status["run"]) == (False, 1, server.get("/api/status")["run"])
    library = server.get("/api/library")
    assert "wave" in library["gestures"] and "plain" in library["styles"] and "mei" in library["bodies"]
    assert server.get("/api/voices") == {
        "natural": False,
        "megabytes": 190,
        "voices": ["ada", "kofi", "mei", "theo"],
    }


async def test_frames_flow_in_a_pause_and_the_line_goes_on_after_it(server, session):
    socket = await session.ws_connect(server.ws_url)
    server.cue(cue("say", text="One, two, three, four, five, six, seven, eight, nine, ten"))
    whole = await next_event(socket, "audio.clip")
    server.cue({"cue": "pause", "at": whole["start"] + 1})
    assert (await next_event(socket, "audio.silenced"))["utterance"] == whole["utterance"]
    assert len({(await next_frame(socket)).time for _ in range(5)}) == 1
    server.cue(held("joy"), {"cue": "speed", "value": 0.5})
    assert server.get("/api/status").items() >= {"paused": True, "speed": 0.5}.items()
    server.osc("/offbook/stage/resume")
    rest = await next_event(socket, "audio.clip")
    assert rest["seconds"] == pytest.approx(whole["seconds"] - 1, abs=0.02)
    assert server.request("GET", rest["audio"]).status == 200
    assert server.get("/api/actors/ada")["emotions"]["joy"] > 0
    server.osc("/offbook/stage/panic")
    await next_event(socket, "speech.cancelled")
    assert server.get("/api/status")["speed"] == 1


@pytest.mark.slow
async def test_edits_are_reloaded_and_a_broken_one_is_not(tmp_path, session):
    def save(name, text):
        """As careful editors do."""
        (tmp_path / "draft").write_text(text, encoding="utf-8")
        (tmp_path / "draft").replace(tmp_path / name)

    def targets():
        return [output["target"] for output in server.get("/api/outputs")]

    save("show.toml", SHOW)
    save("own.toml", LIBRARY)
    with serving(tmp_path / "show.toml") as server, receiver() as listener:
        socket, target = await session.ws_connect(server.ws_url), f"127.0.0.1:{listener.getsockname()[1]}"
        server.cue(held("joy"))
        save("own.toml", LIBRARY.replace("salute", "hail"))
        await next_event(socket, "library.reloaded")
        assert {"salute", "hail"} & set(server.get("/api/library")["routines"]) == {"hail"}

        save("own.toml", LIBRARY.replace("wave", "waev"))
        error = (await next_event(socket, "reload.failed"))["error"]
        assert error.startswith("own.toml, line 3, routine.salute: ") and 'Did you mean "wave"' in error
        eventually(lambda: error in server.output)
        server.cue({"cue": "reload", "id": 1})
        assert (await next_event(socket, "cue.failed")).items() >= {"id": 1, "error": error}.items()
        assert "hail" in server.get("/api/library")["routines"]

        grown = f'[cast.ada]\n[cast.mei]\n[outputs]\nosc = ["{target}"]\n'
        save("show.toml", grown)
        (cast,) = named(await messages_until(socket, "library.reloaded"), "cast")
        assert [actor["id"] for actor in cast["actors"]] == ["ada", "mei"] and listener.recv(65536)
        save("show.toml", grown.replace(f'"{target}"', '\n"nowhere"'))
        assert "show.toml, line 5" in (await next_event(socket, "reload.failed"))["error"]
        assert targets() == [target] and server.get("/api/actors/ada")["emotions"] == {"joy": 0.9}

        response = server.request("GET", "/api/show")
        saved = tomllib.loads(response.body.decode())
        assert response.headers.get_filename() == "show.toml" and saved["outputs"] == {"osc": [target]}
        assert list(saved["cast"]) == ["ada", "mei"] and saved["cues"] == [held("joy")]
        assert "Traceback" not in server.output


@pytest.mark.slow
async def test_panic_goes_ahead_of_a_backlog(server, session):
    socket = await session.ws_connect(server.ws_url)
    for number in range(100):
        await socket.send_str(json.dumps([held("anger")] * 149 + [held("anger", id=number)]))
    await socket.send_json({"cue": "panic", "id": "now"})
    await socket.send_json(cue("wait", seconds=0.1, id="after"))
    heard = await messages_until(socket, "cue.started")
    done = [event["id"] for event in named(heard, "cue.done") if "id" in event]
    assert done[-1] == "now" and len(done) < 100
    assert server.get("/api/actors/ada")["emotions"] == {}
