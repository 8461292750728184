"""One screenplay's stage, from its opening to its close, between two workers that share no folder or key."""

import asyncio
import json
import os
import select
import shutil
import time
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import aiohttp
import pytest
from msgspec.structs import replace

import offbook
from server.avatars.registry import avatar_named
from server.cluster.bus import OUT_OF_TOUCH_S, connected
from server.cluster.stages import register
from server.cluster.stages.checkpoints import encode_checkpoint, fetch_checkpoint
from server.cues import Enter
from server.shows.show import read_show
from server.takes.reader import TakeReader
from tests.acting import cue, held
from tests.server.cluster.clustering import Cable, local_cluster
from tests.server.cluster.test_cluster import PATIENCE_S, ROOT, TOKEN, Gateway, command, stage_processes
from tests.server.live.serving import OFFBOOK, eventually, receiver, serving

pytestmark = pytest.mark.slow

SCRIPT = "INT. HALL - DAY\n\nADA\nYou came back.\n\nTHEO\nI never left.\n\nADA\nThen sit down.\n"
NOTES = '[[note]]\nwords = "You came back."\ntext = "bigger"\n'
OWN_NOTE = '\n# From the train.\n[[note]]\nwords = "Then sit down."\ntext = "look away"\n'
REBUILT = "start again from rest"
KINDS = {"vmc": "ada=", "livelink": "ada=", "osc": "", "echo": ""}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moving")
    with local_cluster(folder) as cluster, mock.patch.dict(os.environ, XDG_DATA_HOME=str(folder / "data")):
        cluster.cable = cluster.enter_context(closing(Cable(int(cluster.url.rpartition(":")[2]))))
        gateway = cluster.start_offbook("gateway", "--port", 0, "--token", TOKEN)
        start_worker(cluster, "far")
        cluster.gateway, cluster.script = Gateway(gateway), folder / "hall.fountain"
        cluster.script.write_text(SCRIPT, encoding="utf-8")
        cluster.script.with_suffix(".notes.toml").write_text(NOTES, encoding="utf-8")
        open_stage(cluster)
        yield cluster
        for log in folder.glob("*.log"):
            assert "Traceback" not in (output := log.read_text(encoding="utf-8")), output


@pytest.fixture
def gateway(cluster):
    return cluster.gateway


def start_worker(cluster, name):
    """The far one reaches NATS by the cable."""
    options = ["--name", name, "--takes", cluster.folder / name, "--max-stages", 1, "--max-rows", 0]
    with mock.patch.dict(os.environ, XDG_DATA_HOME=str(cluster.folder / f"{name}_data")):
        nats = cluster.cable.url if name == "far" else cluster.url
        cluster.workers[name] = cluster.start(*OFFBOOK, "worker", *options, "--nats", nats)
    cluster.workers[name].wait_for("is ready")


def open_stage(cluster, save_every_s=3600):
    """By default, no periodic save comes to the rescue."""
    options = ["--hold", "--rate", 15, "--save-every", save_every_s]
    opened = command(cluster, "stages", "open", "main", cluster.script, *options)
    assert opened.exit_code == 0, opened.exception


def ask(gateway, method, path, **body):
    response = gateway.request(method, path, json.dumps(body) if body else None)
    assert response.status in (200, 202), response.body
    return response.json


def job_done(gateway, path, **body):
    address = f"/api/jobs/{ask(gateway, 'POST', path, **body)['job']}"
    eventually(lambda: gateway.get(address)["state"] in ("done", "failed"), PATIENCE_S)
    return gateway.get(address)


def record(gateway, name=None, stop=True):
    gateway.cue({"cue": "record", "name": name})
    eventually(lambda: (status := gateway.get("/api/status")["recording"])["on"] and status["seconds"] > 0.4)
    if stop:
        with offbook.connect(gateway.url) as stage:
            stops = stage.events("recording.stopped")
            stage.send({"cue": "record", "on": False})
            next(iter(stops))


def takes(gateway):
    return [take["take"] for take in gateway.get("/api/takes")]


async def cast_in_replay(gateway, take):
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{gateway.ws_url}&take={take}") as ws:
        return {actor["id"] for actor in (await ws.receive_json())["actors"]}


def note_texts(path):
    return [note["text"] for note in tomllib.loads(path.read_text(encoding="utf-8"))["note"]]


def listen(ports, seconds):
    """The port and the sender of each packet, in order."""
    heard, end_s = [], time.monotonic() + seconds
    while time.monotonic() < end_s:
        heard += [(port, port.recvfrom(65536)[1]) for port in select.select(ports, [], [], 0.05)[0]]
    return heard


def open_outputs(gateway, stack):
    ports = [stack.enter_context(receiver()) for _ in KINDS]
    for (kind, actor), port in zip(KINDS.items(), ports, strict=True):
        output = ask(
            gateway, "POST", "/api/outputs", kind=kind, target=f"{actor}127.0.0.1:{port.getsockname()[1]}"
        )
        stack.callback(gateway.request, "DELETE", f"/api/outputs/{output['id']}")
    return ports


def test_a_cut_off_stage_stops_every_output_and_goes_on_if_nobody_took_it(cluster, gateway):
    gateway.osc_port, run = gateway.where()["osc_port"], gateway.get("/api/status")["run"]
    with ExitStack() as stack:
        ports = open_outputs(gateway, stack)
        before = set(listen(ports, 1))
        assert {port for port, _ in before} == set(ports)
        with cluster.cable.cut():
            listen(ports, OUT_OF_TOUCH_S + 0.5)
            gateway.osc("/offbook/ada/feel", "pride", 0.8)  # which an echo would tell of
            assert listen(ports, 1) == []
        assert set(listen(ports, 3)) == before
    assert gateway.get("/api/status")["run"] == run


def test_takes_and_saves_follow_a_worker_that_stops_and_replace_nothing(cluster, gateway):
    for name in ("first", "second", "third"):
        record(gateway, name)
    gateway.cue(held("fear", "ada"))
    ask(gateway, "POST", "/api/saves", name="Act 1")
    described, order = gateway.get("/api/takes/first"), takes(gateway)
    record(gateway, stop=False)
    (near := cluster.folder / "near/main").mkdir(parents=True)
    (near / "third.take").write_bytes(b"another's")
    os.utime(near / "third.take", (0, 0))
    start_worker(cluster, "near")
    assert cluster.workers["far"].stop() == 0
    gateway.live_on_another("far")

    eventually(lambda: gateway.get("/api/status")["recording"]["take"] == "take-002.take")
    gateway.cue({"cue": "record", "on": False})
    assert order == ["third.take", "second.take", "first.take"]
    assert takes(gateway) == ["take-002.take", "take-001.take", "third-2.take", *order[1:], "third.take"]
    assert (near / "third.take").read_bytes() == b"another's"
    for here, there in [("third-2.take", "third.take"), ("take-001.take", "take-001.take")]:
        assert (near / here).read_bytes() == (cluster.folder / "far/main" / there).read_bytes()
    assert gateway.get("/api/takes/first") == described
    assert asyncio.run(cast_in_replay(gateway, "first")) == {"ada", "theo"}
    assert job_done(gateway, "/api/takes/first/exports", formats=["bvh"])["download"]
    assert ask(gateway, "POST", "/api/saves/Act%201/restore")["exact"]
    assert REBUILT not in cluster.workers["near"].output  # so the checkpoint was exact too


def test_what_was_acknowledged_outlasts_a_killed_machine(cluster, gateway):
    start_worker(cluster, "far")  # which still has the takes under their old names
    ask(gateway, "PATCH", "/api/takes/first", name="Keeper")
    ask(gateway, "DELETE", "/api/takes/second")
    ask(gateway, "DELETE", f"/api/script/notes/{gateway.get('/api/script/notes')['notes'][0]['id']}")
    listed = takes(gateway)
    ask(gateway, "POST", "/api/saves", name="Act 2")
    ask(gateway, "POST", "/api/script/notes", number=2, text="smaller")
    cluster.workers["near"].kill_all()
    gateway.live_on_another("near")

    assert [note["text"] for note in gateway.get("/api/script/notes")["notes"]] == ["smaller"]
    assert {"Keeper.take", "first.take", "second.take"} & set(listed) == {"Keeper.take"}
    assert set(takes(gateway)) - {"take-003.take"} == set(listed)  # its last save was made while recording
    assert gateway.get("/api/saves") == [{"save": "act_1"}, {"save": "act_2"}]


def test_a_cut_off_stage_is_silent_before_its_next_copy_sends(cluster, gateway):
    with ExitStack() as stack:
        ports = open_outputs(gateway, stack)[:1]
        assert cluster.workers["far"].stop() == 0  # for a save that has the outputs
        listen(ports, 0.2)
        start_worker(cluster, "far")
        gateway.live_on_another(None)
        start_worker(cluster, "near")
        [old] = {sender for _, sender in listen(ports, 1)}
        senders = [old]
        with cluster.cable.cut():
            eventually(
                lambda: senders.extend(it for _, it in listen(ports, 0.5)) or senders[-1] != old, PATIENCE_S
            )
            senders += [sender for _, sender in listen(ports, 1)]
            assert stage_processes(cluster.workers["far"])
        cluster.workers["far"].wait_for("main has left")
        senders += [sender for _, sender in listen(ports, 0.5)]
    assert old not in senders[senders.index(senders[-1]) :]


def test_notes_and_a_saved_show_s_avatar_are_fetched_while_the_stage_is_open(cluster, gateway, tmp_path):
    notes = cluster.script.with_suffix(".notes.toml")
    notes.write_text(NOTES + OWN_NOTE, encoding="utf-8")
    vrm = (ROOT / "server/cast/mei.vrm").read_bytes()
    gateway.cue(
        cue("enter", "guest", body=gateway.request("POST", "/api/avatars?name=own", vrm).json["body"])
    )
    (show := tmp_path / "show.toml").write_bytes(gateway.request("GET", "/api/show").body)
    for _ in range(2):
        assert command(cluster, "stages", "fetch", "main", "--takes", tmp_path).exit_code == 0
        assert note_texts(notes) == ["look away", "smaller"]
    assert "# From the train." in notes.read_text(encoding="utf-8")
    [body] = [it.body for it in read_show(show).cues if isinstance(it, Enter) and it.actor == "guest"]
    assert avatar_named(body).sha256 in gateway.get("/api/actors")[-1]["avatar"]


def test_closing_brings_the_notes_the_takes_and_a_last_save(cluster, gateway, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("takes").mkdir()
    Path("takes/main.save").write_bytes(b"another's")
    ask(gateway, "POST", "/api/script/notes", number=1, text="slower")
    gateway.cue(held("anger", "theo"))
    record(gateway, "last", stop=False)
    listed = takes(gateway)
    assert "nothing of it was deleted" in str(
        command(cluster, "stages", "close", "main", "--takes", cluster.script).exception
    )
    assert gateway.where()["state"] == "live"

    closed = command(cluster, "stages", "close", "main")
    assert all(str(Path(name)) in closed.stdout for name in ("takes/main-2.save", "takes/main.")), (
        closed.output
    )
    assert gateway.get("//api/stages") == []
    assert note_texts(cluster.script.with_suffix(".notes.toml")) == ["look away", "smaller", "slower"]
    assert {path.name for path in Path("takes/main").iterdir()} == {*listed, "act_1.save", "act_2.save"}
    with TakeReader(Path("takes/main/last.take")) as take:
        assert take.seconds > 0.4
    assert Path("takes/main.save").read_bytes() == b"another's"
    with serving(cluster.script, "--restore", "takes/main-2.save") as server:
        assert "anger" in server.get("/api/actors/theo")["emotions"]
        assert REBUILT in server.output  # this machine does not have the cluster's key


def alter_checkpoint(cluster, alter):
    """While its process is held still, which is then killed."""

    async def write():
        async with connected(cluster.url) as bus:
            kept = (await register.look_up(bus, "main")).record
            await bus.shows.put(kept.checkpoint, alter((await fetch_checkpoint(bus, kept)).checkpoint))

    [process], run = stage_processes(cluster.workers["near"]), cluster.gateway.get("/api/status")["run"]
    process.suspend()
    asyncio.run(write())
    process.kill()
    eventually(lambda: cluster.gateway.request("GET", "/api/status").json.get("run", run) != run, PATIENCE_S)


def test_an_altered_checkpoint_is_rebuilt_and_a_ruined_one_costs_no_note(cluster, gateway):
    cluster.workers["far"].stop()
    open_stage(cluster, 0.3)
    ask(gateway, "POST", "/api/script/notes", number=3, text="faster")
    gateway.cue(held("fear", "ada"))
    gateway.run_for(1.5)
    before = cluster.workers["near"].output.count(REBUILT)
    alter_checkpoint(cluster, lambda it: encode_checkpoint(replace(it, exact=it.exact[::-1])))
    assert "fear" in gateway.get("/api/actors/ada")["emotions"]
    assert cluster.workers["near"].output.count(REBUILT) == before + 1
    alter_checkpoint(cluster, lambda it: encode_checkpoint(replace(it, contents=b"{}")))
    assert "starts again from its show" in cluster.workers["near"].output
    assert gateway.get("/api/script/notes")["notes"][-1]["text"] == "faster"


def test_a_dead_worker_s_stage_is_closed_from_its_last_checkpoint(cluster, gateway, tmp_path):
    gateway.run_for(1.5)
    cluster.workers["near"].kill_all()
    shutil.move(cluster.script, tmp_path)
    closed = command(cluster, "stages", "close", "main", "--takes", tmp_path)
    assert f"{cluster.script} is no longer there" in closed.stdout, closed.exception
    assert note_texts(tmp_path / "main.notes.toml")[-1] == "faster"
    assert (tmp_path / "main.save").stat().st_size > 1000
    assert gateway.get("//api/stages") == []
