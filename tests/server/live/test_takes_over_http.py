"""A take's tracks, its private replay and its exports, from a real server."""

import io
import json
import shutil
import wave
import zipfile
from contextlib import AsyncExitStack
from socket import create_connection
from urllib.parse import quote

import aiohttp
import pytest

from server.live.http.replay_sessions import MAX_REPLAYS
from server.live.jobs.runner import MAX_FINISHED_JOBS, MAX_RUNNING_EXPORTS
from server.takes.format import journal_of
from tests.acting import cue, held
from tests.server.live.listening import messages_until, named, next_event, next_frame, receive
from tests.server.live.serving import STOP_SIGNALS, eventually, serving
from tests.taking import frames_of, speech_of, with_line, written

pytestmark = pytest.mark.slow

SPEECH = speech_of("You knew")
PATHS = [
    "..%2Foutside.take",
    "..%5Coutside.take",
    "%2E%2E%2Foutside",
    "%252E%252E%252Foutside.take",
    "C:%5Coutside.take",
    "C:outside.take",
    ".%2Fscene.take",
    "scene.take%00",
    "*",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "takes").mkdir()
    (folder / "temporary").mkdir()
    scene = cue("enter", "mei"), cue("wait", "mei", seconds=1, at=0.25), held("fear", "mei", at=1)
    frames = with_line(frames_of(*scene, seconds=2), "mei-1-1", "mei", 1.0, SPEECH)
    written(folder / "takes/scene.take", frames)
    written(folder / "outside.take", frames)
    (folder / "takes/broken.take").write_text("This is no database, though it is long enough to be.")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    temporary = dict.fromkeys(("TMPDIR", "TEMP"), str(folder / "temporary"))
    with serving("--takes", folder / "takes", **temporary) as server:
        yield server
        assert server.stop(STOP_SIGNALS[0]) == 0 and "Traceback" not in server.output
    assert not list((folder / "temporary").glob("offbook-export-*"))


def export(server, take="scene.take", **wanted):
    return server.request("POST", f"/api/takes/{take}/exports", json.dumps(wanted))


def finished(server, started):
    assert started.status == 202, started.body
    address = f"/api/jobs/{started.json['job']}"
    return eventually(lambda: (job := server.get(address))["state"] != "running" and job)


def test_a_take_gives_each_actors_tracks(server):
    tracks = {
        "speech": [{"start": 1, "end": 1.5, "label": "You knew"}],
        "actions": [{"start": 0.25, "end": 1.25, "label": "wait"}],
        "feelings": [{"start": 1, "end": 2, "label": "fear"}],
    }
    actors = [{"id": "mei", "name": "Mei", "tracks": tracks}]
    expected = {"name": "scene.take", "seconds": 2, "rate": 60, "actors": actors}
    assert server.get("/api/takes/scene.take") == expected


def test_a_span_of_a_takes_sound_starts_where_it_is_asked_to(server):
    with wave.open(
        io.BytesIO(server.request("GET", "/api/takes/scene.take/sound?start=0.5&seconds=2").body)
    ) as wav:
        rate, pcm = wav.getframerate(), wav.readframes(wav.getnframes())
    half_a_second = bytes(rate // 2 * 2)
    assert rate == SPEECH.sample_rate and pcm == (half_a_second + SPEECH.pcm).ljust(4 * rate, b"\0")
    for query in (
        "",
        "start=nan&seconds=1",
        "start=-1&seconds=1",
        "start=0&seconds=21",
        "start=inf&seconds=1",
    ):
        assert server.request("GET", f"/api/takes/scene.take/sound?{query}").status == 400


async def test_a_replay_is_private_and_has_its_own_sound_and_avatars(server, session):
    live = await session.ws_connect(server.ws_url)
    replay, other = [await session.ws_connect(f"{server.ws_url}?take=scene.take") for _ in range(2)]
    (mei,) = (await receive(replay))["actors"]
    assert server.request("GET", mei["avatar"]).body.startswith(b"glTF")
    assert [(await next_frame(replay)).time for _ in range(3)] == [0, 0, 0]

    await replay.send_json([{"cue": "seek", "to": 0.9}, {"cue": "resume"}])
    (clip,) = named(await messages_until(replay, "speech.started"), "audio.clip")
    with wave.open(io.BytesIO(server.request("GET", clip["audio"]).body)) as sound:
        assert (clip["start"], sound.readframes(10**6)) == (1, SPEECH.pcm)
    await replay.send_json(cue("exit"))
    assert "This is a replay" in (await next_event(replay, "cue.failed"))["error"]

    await other.send_json({"cue": "loop"})
    assert (await next_event(other, "cue.done"))["time"] == 0
    server.cue(cue("say", text="Still here."))
    (own,) = named(heard := await messages_until(live, "audio.clip"), "audio.clip")
    assert own["clip"] != clip["clip"] and not [e for e in named(heard, "cue.done") if e["cue"] == "seek"]
    assert server.get("/api/status").items() >= {"paused": False, "actors": 2, "clients": 1}.items()


async def test_replays_are_bounded_and_give_their_places_back(server, session):
    address = f"{server.ws_url}?take=scene"
    for _ in range(2):
        eventually(lambda: server.request("GET", "/ws?take=nothing").status == 404)
        async with AsyncExitStack() as stack:
            for _ in range(MAX_REPLAYS):
                socket = await stack.enter_async_context(session.ws_connect(address))
                assert (await next_frame(socket)).count == 1
            with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
                await session.ws_connect(address)
            server.run_for(0.05)


async def test_clients_that_never_read_hold_up_neither_the_stage_nor_a_replay(server, session):
    avatar = server.get("/api/actors")[0]["avatar"]
    addresses = [f"{server.ws_url}?audio=1", f"{server.ws_url}?audio=1&take=scene"]
    with create_connection(("127.0.0.1", server.port)) as fetcher:
        # Far more than the buffers on the way hold.
        fetcher.sendall(f"GET {avatar} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 10)
        stalled = [await session.ws_connect(address) for address in addresses]
        readers = [await session.ws_connect(address) for address in addresses]
        for socket in (stalled[1], readers[1]):
            await socket.send_json([{"cue": "loop"}, {"cue": "resume"}])
        for socket in readers:
            first = await next_frame(socket)
            await next_frame(socket, lambda frame, first=first: frame.tick >= first.tick + 20)


def test_an_export_is_downloaded_as_a_zip(server):
    assert {"name": "bvh", "available": True}.items() <= server.get("/api/formats")[3].items()
    job = finished(server, export(server, formats=["BVH", "srt"], fps=24))
    assert (job["state"], job["progress"]) == ("done", 1)
    response = server.request("GET", job["download"])
    assert response.headers.get_filename() == "scene.zip"
    with zipfile.ZipFile(io.BytesIO(response.body)) as archive:
        assert archive.namelist() == ["mei.bvh", "take.srt"]
        assert b"Frames: 48" in archive.read("mei.bvh") and b"You knew" in archive.read("take.srt")


def test_exports_are_bounded_and_old_ones_are_deleted(server, folder):
    jobs = []
    while len(jobs) <= MAX_FINISHED_JOBS:
        *started, refused = (export(server, formats=["srt"]) for _ in range(MAX_RUNNING_EXPORTS + 1))
        assert refused.status == 429 and "Wait for one" in refused.json["error"]
        jobs += [finished(server, each) for each in started]
    assert server.request("GET", jobs[0]["download"]).status == 404
    eventually(lambda: len(list((folder / "temporary").glob("offbook-export-*/*"))) == MAX_FINISHED_JOBS)
    failed = finished(server, export(server, "broken.take", formats=["srt"]))
    assert failed == {"state": "failed", "progress": 0, "error": "broken.take is not an Offbook take."}
    assert export(server, formats=["all"]).status == 202, "The server must clear this one up as it stops."


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ('{"formats": ["fxb"]}', 'Did you mean "fbx"'),
        ('{"formats": []}', "such as"),
        ('{"formats": ["bvh"], "fps": 0}', '"fps" must be'),
        ('{"formats": ["bvh"], "fps": NaN}', "such as"),
        ('{"formats": ["bvh"], "fps": 1e999}', "such as"),
        ('{"formats": ["bvh"], "folder": "/"}', "unknown field"),
        ('{"formats": ["../bvh"]}', "no export format"),
        ("[" * 20_000, "such as"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_export_is_refused_at_once(server, body, hint):
    response = server.request("POST", "/api/takes/scene.take/exports", body)
    assert response.status == 400 and hint in response.json["error"]


def test_a_damaged_take_is_explained_without_its_folder(server):
    for address in ("/api/takes/broken.take", "/ws?take=broken.take"):
        response = server.request("GET", address)
        assert (response.status, response.json["error"]) == (422, "broken.take is not an Offbook take.")


def rename(server, take, name):
    return server.request("PATCH", f"/api/takes/{quote(take)}", json.dumps({"name": name}))


def test_a_take_is_renamed_without_replacing_another_and_deleted(server, folder):
    takes = folder / "takes"
    before = {path: path.read_bytes() for path in takes.iterdir()}
    shutil.copy(takes / "scene.take", takes / "copy.take")
    for name in ("", "../up", "a\\b", ".hidden", "what?", "NUL", "x" * 65, "\0"):
        assert rename(server, "copy", name).status == 400
    for name in ("broken", "Broken.take"):
        assert rename(server, "copy", name).status == 409
    assert rename(server, "copy", " zoë, act 1 ").json == {"take": "zoë, act 1.take"}
    for _ in range(2):
        assert rename(server, "zoë, act 1.take", "zoë, act 1").status == 200
    assert rename(server, "zoë, act 1", "Zoë, Act 1").json == {"take": "Zoë, Act 1.take"}
    assert server.get(address := quote("/api/takes/Zoë, Act 1"))["seconds"] == 2
    assert server.request("DELETE", address).json == {"removed": "Zoë, Act 1.take"}
    assert server.request("DELETE", address).status == 404
    assert {path: path.read_bytes() for path in takes.iterdir()} == before


async def test_a_take_that_is_in_use_is_neither_renamed_nor_deleted(server, session, folder):
    def is_refused_as(use):
        answers = rename(server, "busy", "idle"), server.request("DELETE", "/api/takes/busy")
        return all(answer.status == 409 and f"busy is {use}." in answer.json["error"] for answer in answers)

    server.cue({"cue": "record", "name": "busy"})
    eventually(lambda: server.get("/api/status")["recording"]["seconds"])
    assert is_refused_as("being recorded")
    server.cue({"cue": "record", "on": False})
    eventually(lambda: not journal_of(folder / "takes/busy.take").exists())  # its last frames are on disk
    assert export(server, "busy", formats=["srt"]).status == 202
    assert is_refused_as("being exported")
    async with session.ws_connect(f"{server.ws_url}?take=busy") as replay:
        await next_frame(replay)
        assert is_refused_as("being played")
    eventually(lambda: server.request("DELETE", "/api/takes/busy").status == 200)


def test_no_route_takes_a_path(server, folder):
    whole = str(folder / "outside.take").replace("/", "%2F").replace("\\", "%5C")
    for path in (*PATHS, whole):
        assert export(server, path, formats=["srt"]).status == 404
        for method in ("PATCH", "DELETE"):
            assert server.request(method, f"/api/takes/{path}", '{"name": "mine"}').status == 404
        for route in (
            "api/takes/{}",
            "api/takes/{}/sound?start=0&seconds=1",
            "ws?take={}",
            "api/jobs/{}/download",
            "api/actors/{}",
            "avatars/{}.vrm",
        ):
            assert server.request("GET", f"/{route.format(path)}").status == 404, (route, path)
        assert server.request("GET", f"/audio/{path}.wav").status == 404
        assert server.request("GET", f"/{path}").status == 404
