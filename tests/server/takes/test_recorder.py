import sqlite3
import threading
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.stage.frame import pose_values
from server.takes import recording, writer
from server.takes.reader import TakeReader
from server.takes.recorder import Recorder
from tests.acting import cue, run
from tests.server.live.serving import eventually
from tests.taking import events_of, frames_of, samples_of, speech_of, with_line

RECORD, STOP = {"cue": "record"}, {"cue": "record", "on": False}


def recorded_stage(folder, *cues):
    stage = LiveStage()
    stage.recorder = Recorder(folder, stage.rate, stage.seed)
    stage.take(parse_cues(list(cues)))
    return stage


def told(stage, name):
    return eventually(lambda: [event for event in stage.step().events if event["event"] == name])[0]


def test_a_take_begun_mid_show_has_its_own_time_zero(tmp_path):
    frames = frames_of(
        cue("enter"),
        cue("wait", seconds=1.5),
        RECORD | {"at": 1},
        cue("enter", "guard", body="ada", at=1.5),
        cue("exit", "guard", at=2),
        STOP | {"at": 2.5},
        seconds=3,
    )
    sounding, coming = speech_of("You knew all along.", 16000), speech_of("Yes.", 16000)
    with_line(frames, "over", "ada", 0.0, speech_of("Well."))
    with_line(frames, "a", "ada", 0.4, sounding, coming)
    recorder, before_s = Recorder(tmp_path, 60, 0), time.time()
    for frame in frames:
        recorder.add(frame)
    assert recorder.close() == [f"Wrote {tmp_path / 'take-001.take'}: 1.5 s."]
    with TakeReader(tmp_path / "take-001.take") as take:
        assert take.facts.stage_time == 1 and before_s <= take.facts.wall_clock <= time.time()
        assert [(t.id, t.first_tick, t.end_tick) for t in take.tracks] == [("ada", 0, 90), ("guard", 30, 60)]
        assert pose_values(take.poses(take.tracks[0], 0, 1)) == pytest.approx(
            pose_values(frames[60].poses), abs=4e-5
        )
        assert [(tick, c["cue"], c["at"]) for tick, c in take.timed_cues(0, 90)] == [
            (30, "enter", 0.5),
            (60, "exit", 1),
        ]
        assert [(e["time"], e["event"], e.get("cue")) for e in events_of(take, "")] == [
            (0, "cue.started", "wait"),
            (0, "speech.started", None),
            (0.5, "cue.done", "enter"),
            (0.5, "cue.done", "wait"),
            (0.65, "speech.finished", None),
            (1, "cue.done", "exit"),
        ]
        rest, whole = map(take.clip, take.clips())
    assert (rest.start_s, whole.start_s) == pytest.approx((0, 0.4)) and whole.speech == coming
    assert (samples_of(rest.speech)[160:] == samples_of(sounding)[9760:]).all()


def test_takes_are_numbered_and_none_is_overwritten(tmp_path):
    for name in ("scene_1.take", "take-007.take"):
        (tmp_path / name).write_bytes(b"mine")
    stage, names = recorded_stage(tmp_path), []
    for fields in ({}, {"name": "Scene 1"}, {"name": "con"}, {}):
        stage.take(parse_cues([RECORD | fields]))
        names.append(told(stage, "recording.started")["take"])
    stage.recorder.close()
    assert names == ["take-008.take", "scene_1-002.take", "con_.take", "take-009.take"]
    assert (tmp_path / "scene_1.take").read_bytes() == b"mine"
    assert len(list(tmp_path.iterdir())) == 6
    with TakeReader(tmp_path / names[0]) as first, TakeReader(tmp_path / names[1]) as second:
        assert first.seconds == second.facts.stage_time, "A take ends where the next begins."


def test_a_stalled_disk_stops_the_take_and_not_the_show(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MAX_BACKLOG_S", 2.0)
    stage = recorded_stage(tmp_path, cue("enter"), RECORD)
    run(stage, 0.5)
    eventually(lambda: stage.recorder.status()["seconds"] == 0.5)
    answering, save = threading.Event(), writer.TakeWriter.save
    monkeypatch.setattr(writer.TakeWriter, "save", lambda self: answering.wait() and save(self))
    asked = run(stage, 0.25)
    eventually(stage.recorder._latest._frames.empty)
    (failure,) = [
        e for frame in asked + run(stage, 4) for e in frame.events if e["event"] == "recording.failed"
    ]
    answering.set()
    assert "not keeping up" in failure["error"] and "take-001.take keeps the 0.5 s" in failure["error"]
    assert not stage.recorder.status()["on"]
    seconds = told(stage, "recording.stopped")["seconds"]
    with TakeReader(tmp_path / "take-001.take") as take:
        assert 2.5 <= take.seconds == seconds < 3, "What had queued is written once the disk answers."


def stage_that_fills_its_disk(folder, monkeypatch):
    """Ada fits, and Theo's avatar does not."""
    monkeypatch.setattr(writer, "SCHEMA", f"PRAGMA max_page_count = 600; {writer.SCHEMA}")
    stage = recorded_stage(folder, cue("enter"), RECORD, cue("enter", "theo", at=1))
    run(stage, 1)
    eventually(lambda: stage.recorder.status()["seconds"] == 1)
    error = told(stage, "recording.held")["error"]
    assert (
        "the disk is full" in error
        and stage.recorder.status().items() >= {"on": True, "error": error}.items()
    )
    return stage


@pytest.mark.parametrize("outgrows_memory", [False, True])
def test_a_disk_that_stays_full_keeps_what_was_written(tmp_path, monkeypatch, outgrows_memory):
    stage = stage_that_fills_its_disk(tmp_path, monkeypatch)
    monkeypatch.setattr(recording, "data_folder", lambda: tmp_path / "take-001.take")  # no use either
    if outgrows_memory:
        monkeypatch.setattr(recording, "MAX_BACKLOG_BYTES", 1_000_000)
        assert "the disk is full" in told(stage, "recording.failed")["error"]
    (line,) = stage.recorder.close()
    assert "the disk is full" in line and "take-001.take keeps the 1 s" in line
    assert [path.name for path in tmp_path.iterdir()] == ["take-001.take"]
    with TakeReader(tmp_path / "take-001.take") as take:
        assert len(take.poses(take.tracks[0], 0, take.ticks)) == 60


def test_what_is_still_held_when_the_server_stops_goes_to_the_user_s_own_disk(tmp_path, monkeypatch):
    stage = stage_that_fills_its_disk(tmp_path / "full", monkeypatch)
    monkeypatch.setattr(recording, "data_folder", lambda: tmp_path)
    (line,), (path,) = stage.recorder.close(), tmp_path.glob("rescued/*")
    with TakeReader(path) as take:
        assert (
            str(path) in line
            and take.ticks == stage.tick
            and [it.id for it in take.tracks] == ["ada", "theo"]
        )


@pytest.mark.parametrize("stopped_meanwhile", [False, True])
def test_a_take_is_whole_once_its_file_can_be_written_again(tmp_path, monkeypatch, stopped_meanwhile):
    monkeypatch.setattr(writer, "LOCK_PATIENCE_S", 0.0)
    monkeypatch.setattr(recording, "RETRY_S", 0.01)
    frames = frames_of(cue("enter"), RECORD, cue("enter", "theo", at=1), STOP | {"at": 2}, seconds=2.1)
    recorder, rest, heard = Recorder(tmp_path, 60, 0), iter(frames), []

    def play(count, until):
        for frame in islice(rest, count):
            recorder.add(frame)
        eventually(lambda: heard.extend(event["event"] for event in recorder.news()) or until())

    play(30, lambda: recorder.status()["seconds"] == 0.5)
    with closing(sqlite3.connect(tmp_path / "take-001.take")) as other:
        other.execute("BEGIN EXCLUSIVE")
        play(None if stopped_meanwhile else 60, lambda: "recording.held" in heard)
    play(None, lambda: "recording.stopped" in heard)
    assert heard == [f"recording.{step}" for step in ("started", "held", "resumed", "stopped")]
    with TakeReader(tmp_path / "take-001.take") as take:
        assert [(t.id, t.first_tick, t.end_tick) for t in take.tracks] == [("ada", 0, 120), ("theo", 60, 120)]
        ada = np.concatenate([pose_values(frame.poses)[:1] for frame in frames[:120]])
        assert pose_values(take.poses(take.tracks[0], 0, 120)) == pytest.approx(ada, abs=4e-5)


def test_a_folder_that_cannot_be_made_is_told(tmp_path):
    (tmp_path / "file").touch()
    stage = recorded_stage(tmp_path / "file" / "takes", RECORD)
    error = told(stage, "recording.failed")["error"]
    assert "cannot be made" in error and stage.recorder.status()["error"] == error
