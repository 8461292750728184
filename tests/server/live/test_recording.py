"""Recording and replay by a real server."""

import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from pythonosc.osc_packet import OscPacket

from server.takes.reader import TakeReader
from tests.acting import cue
from tests.server.live.listening import next_event, next_frame
from tests.server.live.serving import PATIENCE_S, STOP_SIGNALS, WINDOWS, eventually, launched, serving
from tests.taking import frames_of, written

posix_only = pytest.mark.skipif(WINDOWS, reason="It needs POSIX limits and permissions.")


def whole_seconds(path):
    with TakeReader(path) as take:
        assert all(len(take.poses(track, track.first_tick, track.end_tick)) for track in take.tracks)
        return take.seconds


async def test_cues_record_by_every_door_and_a_kill_costs_under_half_a_second(tmp_path, session):
    with serving("--takes", tmp_path) as server:
        client = await session.ws_connect(server.ws_url)
        assert server.get("/api/takes") == [] and not server.get("/api/status")["recording"]["on"]
        server.osc("/offbook/stage/record", "first")
        assert (await next_event(client, "recording.started"))["take"] == "first.take"
        await client.send_json({"cue": "record", "on": False})
        stopped = await next_event(client, "recording.stopped")
        (listed,) = server.get("/api/takes")
        assert (
            listed.items()
            >= {"take": "first.take", "seconds": stopped["seconds"], "actors": ["ada", "theo"]}.items()
        )
        assert server.request("POST", "/api/cues", '{"cue": "record", "name": "../x"}').status == 400

        server.cue({"cue": "record"})
        started = await next_event(client, "recording.started")
        eventually(lambda: server.get("/api/status")["recording"]["seconds"] > 0.5)
        assert server.get("/api/takes")[0]["seconds"] > 0.5, "A take can be read while it grows."
        server.run_for(0.2)
        status = server.get("/api/status")
        server.process.kill()
        server.process.wait()
    assert status["recording"]["on"] and status["recording"]["take"] == "take-001.take"
    alone = shutil.copy(tmp_path / "take-001.take", tmp_path / "alone.take")
    for path in (alone, tmp_path / "take-001.take"):
        assert whole_seconds(path) >= status["time"] - started["start"] - 0.5


@pytest.mark.slow
def test_record_runs_from_the_first_tick_to_ctrl_c_and_never_overwrites(tmp_path):
    path = tmp_path / "new" / "show.take"
    for asked in ([], ["--overwrite"]):
        with serving("--record", path, *asked) as server:
            server.run_for(0.4)
            seen_s = server.get("/api/status")["time"]
            assert server.stop(STOP_SIGNALS[0]) == 0 and f"Wrote {path}" in server.output
        assert list(path.parent.iterdir()) == [path] and whole_seconds(path) > seen_s
        with TakeReader(path) as take:
            assert take.facts.stage_time == 0 and next(take.timed_cues(0, 1))[1]["cue"] == "enter"
    before = path.read_bytes()
    with launched("--record", path) as server:
        assert server.process.wait(PATIENCE_S) == 1 and "--overwrite" in server.output
    assert path.read_bytes() == before


@pytest.mark.slow
@posix_only
def test_a_file_size_limit_holds_up_the_take_and_the_show_goes_on(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000,) * 2)"
    program = [sys.executable, "-c", f"{limit}; from server.cli.app import main; main()"]
    with serving("--record", tmp_path / "full.take", program=program) as server:
        eventually(lambda: server.get("/api/status")["recording"]["seconds"] > 0.5)
        server.cue(cue("enter", "mei"))  # whose avatar does not fit
        error = eventually(lambda: server.get("/api/status")["recording"]["error"])
        server.run_for(0.3)
        assert "may be full" in error and eventually(lambda: error in server.output)
        assert server.stop() == 0
        kept = server.output
    assert [path.name for path in tmp_path.iterdir()] == ["full.take"]
    assert f"keeps the {whole_seconds(tmp_path / 'full.take'):g} s" in kept


@pytest.mark.slow
@posix_only
def test_a_take_with_a_crashs_journal_opens_from_a_read_only_folder(tmp_path):
    path = written(tmp_path / "crash.take", frames_of(cue("enter"), seconds=1))
    with tempfile.TemporaryDirectory() as folder, closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM blocks")
        for file in tmp_path.iterdir():
            Path(shutil.copy(file, folder)).chmod(0o444)
        Path(folder).chmod(0o555)
        script = (
            "import os, sys, pathlib; from server.takes.reader import TakeReader\n"
            "if os.getuid() == 0: os.setuid(65534)\n"  # root may write anywhere
            "take = TakeReader(pathlib.Path(sys.argv[1]))\n"
            "print(len(take.poses(take.tracks[0], 0, take.ticks)))"
        )
        command = [sys.executable, "-c", script, str(Path(folder, path.name))]
        assert subprocess.check_output(command, text=True) == "60\n"
        assert len(list(Path(folder).iterdir())) == 2


async def test_play_streams_a_take_on_the_same_ports_without_compiling_the_actors(tmp_path, session):
    frames = frames_of(
        cue("enter"), cue("cut", position=[7, 0], at=1), cue("calm", id="x", at=1.2), seconds=1.5
    )
    path, cache = written(tmp_path / "scene.take", frames), tmp_path / "cache"
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE_S)
        options = path, "--paused", "--start", 0.5, "--vmc", f"ada=127.0.0.1:{receiver.getsockname()[1]}"
        with serving(*options, verb="play", NUMBA_CACHE_DIR=str(cache)) as server:
            client = await session.ws_connect(server.ws_url)
            (ada,) = (await next_event(client, "hello"))["actors"]
            assert server.request("GET", ada["avatar"]).body == frames[0].cast.members[0].avatar.vrm
            assert (await next_frame(client)).tick == 30 and server.get("/api/status")["paused"]
            hips = OscPacket(receiver.recv(2000)).messages[1].message.params
            assert hips[0] == "Hips" and hips[2] == pytest.approx(frames[30].poses["hips"][0, 1], abs=1e-4)

            server.osc("/offbook/stage/seek", 1.1)
            jumped = await next_frame(client, lambda frame: frame.tick == 66)
            assert jumped.flags == 1 and jumped.actors[0].hips == pytest.approx(
                frames[66].poses["hips"][0], abs=1e-4
            )
            assert server.get("/api/actors/ada")["position"][0] == pytest.approx(7, abs=0.1)
            refusal = server.request("POST", "/api/cues", json.dumps(cue("calm")))
            assert refusal.status == 400 and "This is a replay" in refusal.json["error"]
            await client.send_json({"cue": "resume"})
            assert [(await next_event(client, "cue.done"))["cue"] for _ in range(2)] == ["resume", "calm"]
            await next_event(client, "replay.ended")
            assert server.stop() == 0 and "Compiling" not in server.output
    assert [path.name.split(".")[1].split("-")[0] for path in cache.rglob("*.nbi")] == ["fill"], "only VMC's"
