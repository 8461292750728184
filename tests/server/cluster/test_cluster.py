"""Real workers, a real gateway and a real NATS server. The tests share them and one stage, to the last."""

import asyncio
import hashlib
import json
import re
import shutil
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
import pytest
from pythonosc.osc_packet import OscPacket
from typer.testing import CliRunner

import offbook
from server.cli.app import app
from server.cluster.bus import LEASE_S, connected
from server.cluster.stages import register
from server.cluster.stages.hosting import GRACE_S
from server.library.catalogue import built_in_library
from server.pictures.browser import launch_browser
from tests.acting import cue, held
from tests.clients.browsing import visiting
from tests.programs import browser_or_skip
from tests.server.cluster.clustering import local_cluster
from tests.server.live.serving import OFFBOOK, Server, eventually, receiver
from tests.sounds import tone, wav_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
TOKEN = "open-sesame"
PATIENCE_S = 120
SHOW = """version = 1
library = ["../shared/my_library.toml"]

[cast.ada]
position = [-0.6, 0]

[cast.guest]
body = "../shared/My Guest.vrm"
position = [0.6, 0]
"""


class Gateway(Server):
    """Paths are those of the stage "main", unless they start with //."""

    def __init__(self, program):
        self.program, self.port = program, int(program.wait_for(r"http://127.0.0.1:(\d+)/")[1])
        self.url = f"http://127.0.0.1:{self.port}/stages/main/?token={TOKEN}"
        self.ws_url = f"ws://127.0.0.1:{self.port}/stages/main/ws?token={TOKEN}"

    def request(self, method, path, body=None, headers=None):
        path = path[1:] if path.startswith("//") else f"/stages/main{path}"
        return super().request(method, path, body, {"Authorization": f"Bearer {TOKEN}"} | (headers or {}))

    def where(self):
        return next(stage for stage in self.get("//api/stages") if stage["stage"] == "main")

    def live_on_another(self, worker):
        def look():
            return (
                (stage := self.where())["state"] == "live" and stage["worker"] != worker and stage["worker"]
            )

        return eventually(look, PATIENCE_S)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(folder := tmp_path_factory.mktemp("cluster")) as cluster:
        gateway = cluster.start_offbook("gateway", "--port", 0, "--token", TOKEN)
        for worker in [start_worker(cluster), start_worker(cluster)]:
            worker.wait_for("is ready")
        cluster.gateway = Gateway(gateway)
        show = write_show(folder / "author")
        opened = command(cluster, "stages", "open", "Main", show, "--rate", 30, "--save-every", 0.5)
        assert "/stages/main/" in opened.stdout, opened.output
        shutil.rmtree(folder / "author")  # so that the workers have only what has travelled
        yield cluster
        for worker in cluster.workers.values():
            assert "Traceback" not in worker.output, worker.output
        # aiohttp itself logs one, for the damaged body that a test sends.
        assert not re.search("A fault in Offbook|never retrieved", gateway.output), gateway.output


@pytest.fixture
def gateway(cluster):
    return cluster.gateway


def start_worker(cluster):
    return cluster.start_worker("--max-stages", 2, "--max-rows", 1)


def write_show(folder):
    for name in ("shared", "shows"):
        (folder / name).mkdir(parents=True)
    shutil.copy(ROOT / "examples/my_library.toml", folder / "shared")
    shutil.copy(ROOT / "server/cast/mei.vrm", folder / "shared/My Guest.vrm")
    (show := folder / "shows/evening.toml").write_text(SHOW, encoding="utf-8")
    return show


def command(cluster, *words):
    return CliRunner().invoke(app, [*map(str, words), "--nats", cluster.url])


def stage_processes(worker):
    return [child for child in worker.process.children() if "server.cli.hosted" in child.cmdline()]


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def after_a_save(cluster):
    """Returns once a save that was begun after this call has been kept."""

    async def wait():
        async with connected(cluster.url) as bus:
            seen = set()
            while len(seen) < 3:
                seen.add((await register.look_up(bus, "main")).revision)
                await asyncio.sleep(0.05)

    asyncio.run(asyncio.wait_for(wait(), PATIENCE_S))


@contextmanager
def vmc_from(gateway):
    with receiver() as port:
        output = {"kind": "vmc", "target": f"ada=127.0.0.1:{port.getsockname()[1]}"}
        assert gateway.request("POST", "/api/outputs", json.dumps(output)).status == 200
        yield port
        for output in gateway.get("/api/outputs"):
            gateway.request("DELETE", f"/api/outputs/{output['id']}")


def senders_to(port, packets=40):
    """Of packets that are sent from now on."""
    port.setblocking(False)
    with suppress(BlockingIOError):
        while port.recv(65536):
            pass
    port.settimeout(PATIENCE_S)
    heard = [port.recvfrom(65536) for _ in range(packets)]
    assert OscPacket(heard[0][0]).messages[0].message.address.startswith("/VMC/")
    return {sender for _, sender in heard}


def test_the_show_has_travelled_with_its_library_and_avatar(gateway):
    library = gateway.get("/api/library")
    assert "my_guest" in library["bodies"]
    assert len(library["gestures"]) > len(built_in_library().gesture)
    avatar = gateway.get("/api/actors")[1]["avatar"]
    vrm = gateway.request("GET", avatar)
    assert len(vrm.body) > 2**20  # which is more than NATS takes at once
    assert avatar == f"/avatars/{hashlib.sha256(vrm.body).hexdigest()}.vrm"
    assert "immutable" in vrm.headers["Cache-Control"]
    assert (
        gateway.request("POST", "/api/avatars?name=second%20guest", vrm.body).json["body"] == "second_guest"
    )


@pytest.mark.parametrize(
    ("path", "headers", "status", "words"),
    [
        ("/api/status", {"Authorization": ""}, 401, "token"),
        ("/", {"Authorization": ""}, 401, "token"),
        ("//api/stages", {"Authorization": ""}, 401, "token"),
        ("/api/status", {"Host": "elsewhere.example"}, 403, "name"),
        ("/ws", {"Origin": "https://elsewhere.example"}, 403, "other sites"),
        ("//api/status", {}, 404, "/stages/NAME/"),
        ("//stages/%2A.%3E/api/status", {}, 404, "no stage"),
        ("/api/actors/nobody", {}, 404, "nobody"),
        ("/ws?take=none", {"Upgrade": "websocket", "Connection": "Upgrade"}, 404, "no take"),
    ],
)
def test_refusals_come_with_their_reasons(gateway, path, headers, status, words):
    response = gateway.request("GET", path, headers=headers)
    assert (response.status, words in response.json["error"]) == (status, True)


def test_neither_the_list_of_stages_nor_a_desk_can_be_framed(gateway):
    framing = [
        gateway.request("GET", path).headers["X-Frame-Options"] for path in ("//", "/", "/?view=clean")
    ]
    assert framing == ["DENY", "DENY", None]


def test_an_address_without_its_last_slash_leads_to_the_page(gateway):
    assert gateway.request("GET", "?view=clean").headers["Location"] == "main/?view=clean"


def test_a_body_that_is_damaged_or_past_the_stage_s_limit_is_refused(gateway):
    assert gateway.request("POST", "/api/cues", b"not gzip", {"Content-Encoding": "gzip"}).status == 400
    response = gateway.request("POST", "/api/cues", b" " * 4_100_000)
    assert (response.status, "4 MB" in response.json["error"]) == (413, True)


def test_the_python_client_osc_sound_and_takes(cluster, gateway):
    where = gateway.where()
    with offbook.connect(gateway.url) as stage:
        clips, stops = stage.events("audio.clip"), stage.events("recording.stopped")
        stage.send({"cue": "record", "name": "first"})
        stage.send(cue("say", audio=wav_of(tone(0.3, 16_000), 16_000))).wait()
        stage.send({"cue": "record", "on": False})
        assert set(stage.frame().actors) == {"ada", "guest"}
        assert gateway.request("GET", next(iter(clips))["audio"]).body.startswith(b"RIFF")
        next(iter(stops))
    assert (cluster.folder / where["worker"] / "main/first.take").is_file()
    assert [take["take"] for take in gateway.get("/api/takes")] == ["first.take"]
    assert gateway.request("GET", "/api/takes/first.take/sound?start=0&seconds=1").body.startswith(b"RIFF")
    gateway.osc_port = where["osc_port"]
    gateway.osc("/offbook/guest/feel", "pride", 0.8)
    eventually(lambda: "pride" in gateway.get("/api/actors/guest")["emotions"])


async def test_a_subscription_reaches_the_stage(gateway):
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{gateway.ws_url}&actors=guest") as ws:
        assert [actor["id"] for actor in (await ws.receive_json())["actors"]] == ["guest"]
        assert gateway.get("/api/status")["clients"] == 1
    eventually(lambda: gateway.get("/api/status")["clients"] == 0)


def test_the_page_follows_the_stage_from_a_link_in_the_list(gateway, tmp_path):
    browser_or_skip()
    lobby = f"http://127.0.0.1:{gateway.port}/?token={TOKEN}"
    with launch_browser() as browser, visiting(browser, lobby) as (page, _):
        with page.expect_request("**/stages/main/avatars/*") as avatar:
            page.get_by_role("link", name="main").click()
        assert avatar.value.url.endswith(f".vrm?token={TOKEN}")
        gateway.cue(cue("enter", "Late Comer", position=[2, 0], body="my_guest"))
        page.get_by_text("Late Comer").first.wait_for()
    gateway.cue(cue("exit", "late_comer"))


def test_a_restart_of_nats_stops_no_stage_and_loses_no_event(cluster, gateway):
    run, where = gateway.get("/api/status")["run"], gateway.where()
    with vmc_from(gateway) as port, offbook.connect(gateway.url) as stage:
        senders, said = senders_to(port), stage.events("cue.done")
        frames = iter(stage.frames())
        before = next(frames).time
        gateway.cue(cue("calm", id="meanwhile", at=before + 2))
        cluster.nats.kill_all()
        eventually(lambda: "lost NATS" in gateway.request("GET", "/api/status").json.get("error", ""))
        back_s = time.monotonic() + LEASE_S  # by when the ticket has lapsed
        while time.monotonic() < back_s:
            assert senders_to(port, 5) == senders
        cluster.start_nats()
        assert next(iter(said))["id"] == "meanwhile"
        after_a_save(cluster)
        now = gateway.get("/api/status")["time"]
        assert next(frame for frame in frames if frame.time > now + GRACE_S)  # on the same socket
    assert (gateway.get("/api/status")["run"], gateway.where()) == (run, where)
    assert "outputs have stopped" not in cluster.workers[where["worker"]].output


def test_a_killed_worker_s_stage_and_rows_go_to_another(cluster, gateway, tmp_path):
    name = gateway.where()["worker"]
    worker = cluster.workers[name]
    shutil.copy(ROOT / "server/cast/kofi.vrm", tmp_path / "own.vrm")
    (show := tmp_path / "cast.toml").write_text('[cast.guard]\nbody = "own.vrm"', encoding="utf-8")
    (tmp_path / "hum.wav").write_bytes(wav_of(tone(0.3, 16_000), 16_000))
    rows = "id,actor,text,audio\nhalt,guard,Halt!,\nhum,ada,,hum.wav\nbad,ada,[pause],\n"
    (sheet := tmp_path / "lines.csv").write_text(rows, encoding="utf-8")
    words = ["bake", sheet, "--show", show, "--format", "bvh,csv", "--fps", 24, "-o"]
    gateway.cue(held("anger", "guest"))
    time_s = gateway.get("/api/status")["time"]

    spread = cluster.start_offbook(*words, tmp_path / "spread")
    worker.wait_for("Baking row")
    family = worker.family()
    worker.process.kill()
    start_worker(cluster)
    here = cluster.start(*OFFBOOK, *words, tmp_path / "here", "--workers", 1)

    gateway.live_on_another(name)
    guest = gateway.get("/api/actors/guest")
    assert (guest["body"], "anger" in guest["emotions"]) == ("my_guest", True)
    assert gateway.get("/api/status")["time"] > time_s
    eventually(lambda: have_ended(family), PATIENCE_S)

    assert (spread.process.wait(PATIENCE_S), here.process.wait(PATIENCE_S)) == (1, 1)
    assert "2 baked, 0 unchanged, 1 failed" in spread.output
    ours, theirs = (
        {p.name: p.read_bytes() for p in (tmp_path / d).glob("[!.]*")} for d in ("here", "spread")
    )
    assert len(ours) == 7
    assert ours == theirs


def test_a_worker_that_wakes_up_gives_no_second_copy(cluster, gateway):
    name = gateway.where()["worker"]
    worker = cluster.workers[name]
    with vmc_from(gateway) as port:
        gateway.cue(held("fear", "ada"), {"cue": "record"})
        after_a_save(cluster)
        old_senders, old_copy, family = senders_to(port), stage_processes(worker), worker.family()
        for process in family:
            process.suspend()
        try:
            taker = gateway.live_on_another(name)
            status = gateway.get("/api/status")
        finally:
            for process in family:
                process.resume()
        assert "fear" in gateway.get("/api/actors/ada")["emotions"]
        assert status["recording"]["on"]
        eventually(lambda: have_ended(old_copy))
        worker.wait_for("main has left")
        senders = senders_to(port)
        assert len(senders) == 1
        assert senders != old_senders
    assert (len(old_copy), stage_processes(worker)) == (1, [])
    assert (gateway.where()["worker"], gateway.get("/api/status")["run"]) == (taker, status["run"])


def test_a_name_in_use_and_a_stage_that_cannot_start_are_refused(cluster, gateway):
    assert "open already" in str(command(cluster, "stages", "open", "main").exception)
    with receiver() as taken:
        refused = command(cluster, "stages", "open", "other", "--osc-port", taken.getsockname()[1])
    assert "is in use" in str(refused.exception)
    assert [stage["stage"] for stage in json.loads(command(cluster, "stages", "list", "--json").stdout)] == [
        "main"
    ]


def test_a_screenplay_keeps_its_notes_and_place_when_its_worker_stops_and_is_gone_once_closed(
    cluster, gateway, tmp_path
):
    showcase = shutil.copytree(ROOT / "examples/showcase", tmp_path / "showcase")  # closing writes its notes
    script = [showcase / "last_train.fountain", "--show", showcase / "lovers.toml", "--hold", "--rate", 15]
    command(cluster, "stages", "close", "main", "--takes", tmp_path)
    assert command(cluster, "stages", "open", "main", *script).exit_code == 0
    name = gateway.where()["worker"]
    assert gateway.request("POST", "/api/script/notes", '{"number": 2, "text": "smaller"}').status == 200
    gateway.cue({"cue": "pause"})
    notes, before = gateway.get("/api/script/notes"), gateway.get("/api/status")
    assert cluster.workers[name].stop() == 0
    taker = cluster.workers[gateway.live_on_another(name)]
    after = gateway.get("/api/status")
    assert gateway.get("/api/script/notes") == notes
    assert (after["paused"], after["script"]) == (True, before["script"])
    assert after["tick"] == pytest.approx(before["tick"], abs=1)

    copy = stage_processes(taker)
    assert command(cluster, "stages", "close", "main", "--takes", tmp_path).exit_code == 0
    eventually(lambda: have_ended(copy))
    assert (gateway.get("//api/stages"), gateway.request("GET", "/api/status").status) == ([], 404)

    async def kept():
        async with connected(cluster.url) as bus:
            infos = [await store.status() for store in (bus.shows, bus.bakes)]
            return sum(info.size for info in infos)

    assert asyncio.run(kept()) < 20_000  # the marks that deletions leave
