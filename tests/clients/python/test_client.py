"""The Python client, `offbook send` and `offbook why`, against real servers."""

import asyncio
import inspect
import json
import socket
import subprocess
import sys
import threading
import wave
from itertools import islice

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

import offbook
from offbook import _cues, _streams
from server.cli.app import app
from server.cli.commands.send import cue_from_words
from server.cues import CUES
from server.reference.schema import cue_schema
from server.takes.reader import TakeReader
from tests.clients.prefixing import under_a_prefix
from tests.server.live.serving import PATIENCE_S, eventually, serving

TOKEN = "open sesame"


@pytest.fixture(scope="module")
def server():
    with serving("--token", TOKEN) as server:
        yield server


@pytest.fixture
def stage(server):
    with offbook.connect(server.url) as stage:
        stage.send([{"cue": "exit", "actor": actor.name} for actor in stage.actors()])
        stage["ada"].enter([-0.6, 0])
        stage["theo"].enter([0.6, 0])
        yield stage


@pytest.fixture
def nowhere():
    """An address that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def run_command(server, *words, **options):
    return CliRunner().invoke(app, [*words, "--url", server.url], **options)


def children():
    return [child for child in psutil.Process().children() if "server.cli.child" in child.cmdline()]


def test_importing_it_loads_nothing_heavy():
    code = "import offbook, sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "offbook" in loaded
    assert not loaded & {"affect", "motion", "voice", "server", "numpy", "aiohttp"}


def test_every_cue_is_a_method_and_both_clients_have_the_same_ones():
    generated = {**vars(_cues.ActorCues), **vars(_cues.StageCues)}
    pairs = [(offbook.Actor, offbook.AsyncActor), (offbook.Stage, offbook.AsyncStage)]
    for name in CUES:
        methods = [getattr(kind, name) for pair in pairs for kind in pair if hasattr(kind, name)]
        assert [it for it in methods if it is not offbook.Stage.close] == [generated[name]] * 2
    for pair in pairs:
        blocking, awaited = (
            {name: inspect.signature(f).parameters for name, f in vars(kind).items() if _is_public(name, f)}
            for kind in pair
        )
        blocking.pop("close", None)
        assert blocking == awaited


def _is_public(name, member):
    return inspect.isfunction(member) and not name.startswith("_")


def test_waiting_for_a_walk_finds_the_actor_there(stage):
    ada = stage["ada"]
    walk = ada.walk(to=np.array([-0.6, 0.5], np.float32))
    assert not walk.done
    with pytest.raises(TimeoutError, match='"walk" has not ended'):
        walk.wait(0)
    assert walk.wait(PATIENCE_S).items() >= {"event": "cue.done", "actor": "ada", "id": walk.id}.items()
    assert walk.done and walk.wait(0)
    assert ada.state()["position"] == pytest.approx([-0.6, 0, 0.5], abs=0.15)


def test_a_refusal_raises_at_once_and_a_failure_when_waited_for(stage):
    ada = stage["ada"]
    with pytest.raises(offbook.Refused, match="angry"):
        ada.feel("angre")
    with pytest.raises(offbook.Refused, match="no actor"):
        stage["a/b ?#"].state()
    for wrong in ([], "stop", {"cue": "stop", "id": []}, {"cue": "speed", "value": float("nan")}):
        with pytest.raises(offbook.Refused):
            stage.send(wrong)
    with pytest.raises(offbook.Refused, match="Cue 2 of 2"):
        stage.send([{"cue": "enter", "actor": "mei"}, {"cue": "fly"}])
    assert [actor.name for actor in stage.actors()] == ["ada", "theo"]

    waiting = ada.wait(60, id=7)
    ada.stop()
    with pytest.raises(offbook.CueFailed, match=r'"wait" for ada failed.*"stop"') as failure:
        waiting.wait(PATIENCE_S)
    assert (failure.value.reason, failure.value.event["id"]) == ("interrupted", 7)


def test_events_are_kept_from_the_call_and_filtered(stage):
    speech, failures = stage.events("speech", timeout=PATIENCE_S), stage.events("cue.failed", timeout=0.01)
    stage["ada"].say("Hi <b>.").wait(PATIENCE_S)
    assert next(speech)["text"] == "Hi <b>."
    assert {event["event"] for event in speech.drain()} == {"speech.word", "speech.finished"}
    with pytest.raises(TimeoutError):
        next(failures)


def test_a_recording_too_long_for_json_is_uploaded(stage, tmp_path):
    with wave.open(str(tmp_path / "line.wav"), "wb") as file:
        file.setparams((2, 4, 192_000, 0, "NONE", ""))
        file.writeframes(bytes(4_000_000))
    clips = stage.events("audio.clip", timeout=PATIENCE_S)
    stage["ada"].say(audio=tmp_path / "line.wav", to="theo")
    assert next(clips)["seconds"] == pytest.approx(4_000_000 / 8 / 192_000, abs=0.01)


def test_frames_agree_with_the_state_and_the_set(stage):
    target = [-0.75, 1.1, 0.3]
    stage.prop("cup", [2, 1.5, 3])
    stage["theo"].feel("anger", 0.6, hold=True)
    stage["ada"].reach(target, "right").wait(PATIENCE_S)
    frames = list(islice(stage.frames(timeout=PATIENCE_S), 8))
    assert all(np.diff([frame.tick for frame in frames]) > 0)
    frame, names = frames[-1], stage.channels
    assert (frame.rotations.shape, frame["ada"].face.shape) == ((2, 55, 4), (52,))
    assert np.linalg.norm(frame.rotations, axis=2) == pytest.approx(1, abs=1e-3)
    assert frame["theo"].emotions[names.emotions.index("anger")] == pytest.approx(0.6, abs=0.05)
    assert frame.joints()[0, names.bones.index("rightHand")] == pytest.approx(target, abs=0.02)
    assert frame.things["cup"].position == pytest.approx([2, 1.5, 3])
    stage.remove("cup").wait(PATIENCE_S)
    assert not stage.frame().things


def test_a_slow_reader_loses_the_oldest_and_is_told(stage, monkeypatch):
    monkeypatch.setattr(_streams, "MAX_EVENTS", 3)
    events, newest, every = stage.events("cue.done"), stage.frames(backlog=1), stage.frames()
    stage["ada"].cut([3, 3])
    stage.send([{"cue": "calm", "actor": "ada", "id": n} for n in range(5)]).wait(PATIENCE_S)
    cut = next(frame for frame in every if frame.cut)
    assert next(every).cut is False
    dropped, *kept = events.drain()
    assert dropped["event"] == "events.dropped" and dropped["count"] >= 3
    assert [event["id"] for event in kept] == [2, 3, 4]
    assert (frame := next(newest)).cut and frame.tick > cut.tick


def test_closing_ends_a_loop_on_another_thread(stage):
    events, heard = stage.events("cue.done"), []
    reader = threading.Thread(target=lambda: heard.extend(events))
    reader.start()
    stage["ada"].calm().wait(PATIENCE_S)
    stage.close()
    reader.join(PATIENCE_S)
    assert not reader.is_alive() and heard[-1]["cue"] == "calm"
    with pytest.raises(offbook.Disconnected, match="closed"):
        stage.status()


async def test_the_asyncio_client_keeps_cues_in_order(server, stage):
    async with offbook.connect_async(f"127.0.0.1:{server.port}", token=TOKEN) as awaited:
        mei = awaited["mei"]
        mei.enter(spot := np.array([3.0, 3.0]))
        spot[:] = 9
        mei.feel("fear", 0.5, hold=True)
        assert [feeling["emotion"] for feeling in (await mei.state())["feelings"]] == ["fear"]
        assert (await mei.state())["position"] == pytest.approx([3, 0, 3], abs=0.1)
        with pytest.raises(offbook.Refused):
            await mei.sit("nothing")
        ends = await asyncio.gather(mei.wait(0.2).wait(), awaited["ada"].wait(0.05).wait())
        assert [end["actor"] for end in ends] == ["mei", "ada"] and ends[0]["time"] > ends[1]["time"]
        assert (await awaited.frame()).actors == ["ada", "theo", "mei"]
        mei.exit()
    assert len(stage.actors()) == 2


def test_a_server_that_cannot_be_reached_is_explained(server, nowhere, monkeypatch):
    monkeypatch.delenv("OFFBOOK_TOKEN", raising=False)
    problems = {nowhere: "offbook serve", f"127.0.0.1:{server.port}": "token", "127.0.0.1:x": "looks like"}
    for address, advice in problems.items():
        with pytest.raises(offbook.Disconnected, match=advice):
            offbook.connect(address)
    assert not [thread for thread in threading.enumerate() if thread.name == "offbook"]


@pytest.mark.parametrize(
    ("line", "cue"),
    [
        ("feel ada anger .8 hold=True", {"emotion": "anger", "intensity": 0.8, "hold": True}),
        ("mood ada -0.4 dominance=1", {"pleasure": -0.4, "dominance": 1}),
        ("walk ada -1,3 facing=theo at=2", {"to": [-1, 3], "facing": "theo", "at": 2}),
        ("turn ada to=90 id=7", {"to": 90, "id": 7}),
        ("say ada 42 to=theo", {"text": "42", "to": "theo"}),
        ("say ada text=1,2=true", {"text": "1,2=true"}),
        ('enter ada temperament={"openness":1}', {"temperament": {"openness": 1}}),
    ],
)
def test_words_become_a_cue(line, cue):
    words = line.split()
    assert cue_from_words(words, cue_schema()["$defs"]) == {"cue": words[0], "actor": "ada", **cue}


def test_send_has_honest_exit_codes(server, stage, nowhere):
    calm = json.dumps({"cue": "calm", "actor": "ada"})
    for words, code, told in [
        (["mood", "ada", "-0.4", "hold=true", "--wait"], 0, ""),
        ([calm.replace("ada", "theo")], 0, ""),
        (["feel", "ada", "angre"], 1, "angry"),
        (["fell", "ada"], 1, "feel"),
        (["put", "ada", "--wait"], 1, "empty_handed"),
        (["say", "ada", "audio=missing.wav"], 1, "missing.wav"),
        (["say", "ada", "You", "knew"], 2, "quotes"),
        (["say", "ada", "--wiat"], 2, "--wiat"),
        (["{cue: calm}"], 2, "JSON"),
        (["wait", "ada", "60", "--timeout", "0.01"], 4, "has not ended"),
    ]:
        result = run_command(server, "send", *words)
        assert (result.exit_code, result.stdout) == (code, "") and told in result.stderr, words
    assert stage["ada"].state()["mood"]["pleasure"] == pytest.approx(-0.4, abs=0.2)
    assert run_command(server, "send", "-", input=calm.encode("utf-16")).exit_code == 0
    assert stage["ada"].state()["mood_held"] == []
    assert CliRunner().invoke(app, ["send", "calm", "ada", "--url", nowhere]).exit_code == 3


def test_why_leads_to_the_cause(server, stage):
    stage["ada"].feel("anger", target="theo", cause="he sold the [piano]")
    because = stage["ada"].why("anger")
    assert "he sold the [piano]" in " ".join(because)
    assert "he sold the [piano]" in run_command(server, "why", "ada", "anger").stdout
    assert run_command(server, "why", "nobody").exit_code == 1


def test_the_server_and_the_command_give_one_schema(stage):
    assert stage.get("schema") == json.loads(CliRunner().invoke(app, ["schema"]).stdout)


@pytest.mark.slow
def test_a_launched_server_stops_cleanly_with_its_take_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "server.py").write_text("raise SystemExit('The wrong server')", encoding="utf-8")
    (tmp_path / "show.toml").write_text("[cast.mei]", encoding="utf-8")
    with offbook.launch("show.toml", options=["--record", "it.take"]) as stage:
        [child] = children()
        stage["mei"].wait(0.3).wait(PATIENCE_S)
        last_tick = stage.frame().tick
    assert not child.is_running()
    assert [path.name for path in tmp_path.glob("it.take*")] == ["it.take"]
    with TakeReader(tmp_path / "it.take") as take:
        assert take.ticks > last_tick


@pytest.mark.slow
def test_a_launch_that_fails_says_why(tmp_path):
    with pytest.raises(offbook.Disconnected, match=r"did not start.*missing\.toml"):
        offbook.launch(tmp_path / "missing.toml")
    assert not children()


@pytest.mark.slow
def test_all_who_wait_hear_that_the_server_has_gone():
    with offbook.launch() as stage:
        waiting, events, frames = stage["ada"].wait(600), stage.events(), stage.frames()
        children()[0].kill()
        for attempt in (waiting.wait, lambda: list(events), lambda: list(frames), stage["ada"].stop):
            with pytest.raises(offbook.Disconnected, match="has gone"):
                attempt()
        assert not stage.connected


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_a_launched_server_does_not_outlive_its_script(ending):
    code = f"import offbook, os; offbook.launch(); print(flush=True); input(); {ending}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as script:
        script.stdout.readline()
        family = psutil.Process(script.pid).children(recursive=True)
        assert script.communicate(b"\n", PATIENCE_S) == (b"", b"")
    assert family
    eventually(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in family))


@pytest.mark.parametrize("ending", ["", "/", "/index.html"])
def test_it_works_under_a_path(stage, server, ending):
    with under_a_prefix(server) as url, offbook.connect(url.replace("/?", f"{ending}?")) as behind:
        assert behind.url == url.partition("?")[0]
        behind["ada"].feel("joy", 0.5).wait(PATIENCE_S)
        assert "joy" in behind["ada"].state()["emotions"] and "theo" in behind.frame().actors


def test_a_subscription_narrows_the_frames_and_brings_the_others(stage):
    assert stage.subscribe(["Theo", "Guard #2"], others="places") == ["guard_2"]
    frame = stage.frame()
    assert (frame.actors, frame.others.actors, frame.others.rotations.shape) == (["theo"], ["ada"], (1, 1, 4))
    assert (frame.hips[0, 0], frame.others["ada"].hips[0]) == pytest.approx((0.6, -0.6), abs=0.2)
    with pytest.raises(ValueError, match="only places"):
        frame.others.joints()
    with pytest.raises(offbook.Refused, match='"rate" is frames a second'):
        stage.subscribe(rate=0)
    stage.subscribe("theo", others="poses")
    assert stage.frame().others.joints()[0, stage.channels.bones.index("head"), 1] > 1.2
    stage.subscribe()
    frame = stage.frame()
    assert (frame.actors, frame.others) == (["ada", "theo"], None)
