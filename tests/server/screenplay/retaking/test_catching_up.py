"""Retakes of takes that were recorded live, which do not repeat."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.kinematics import world_pose
from motion.rig.skeleton import BONE_INDEX
from server.cues.parsing import parse_cues
from server.exports.tracks import describe_tracks
from server.live.live_stage import LiveStage
from server.screenplay.production import open_production
from server.takes.reader import TakeReader
from server.takes.recorder import Recorder
from tests.acting import cue, piece
from tests.server.screenplay.retaking.rehearsing import RATE, SCRIPT, Rehearsal, Seen

pytestmark = pytest.mark.slow
FIXTURES = Path(__file__).parents[3] / "fixtures"
FEET = [BONE_INDEX["leftToes"], BONE_INDEX["rightToes"]]


class PatientStage(LiveStage):
    waits_for_voice = True


@pytest.fixture(autouse=True)
def _faster_than_real_time(monkeypatch):
    monkeypatch.setattr("server.takes.recording.MAX_BACKLOG_S", 1000)


def recorded(rehearsal, from_s, *cues):
    """As on the desk: the play is under way when Record is pressed."""
    production, stage = open_production(rehearsal.script), PatientStage(rate=RATE)
    performance = production.put_on(stage)
    stage.recorder = Recorder(rehearsal.script.parent, RATE, 0)
    stage.recorder.screenplay = production.screenplay
    stage.take(parse_cues([{"cue": "record", "at": from_s}, *cues]))
    while performance.state == "running":
        stage.step()
    stage.recorder.close()
    return Seen(rehearsal.script.with_name("take-001.take"))


def skid_m(path, tick):
    """The furthest that anyone's stiller foot travels over the second about the join."""
    skids = [0.0]
    with TakeReader(path) as take:
        for track in (it for it in take.tracks if it.first_tick <= tick < it.end_tick - 1):
            poses = take.poses(track, max(tick - 2, track.first_tick), min(tick + RATE, track.end_tick))
            feet = world_pose(poses, take.offsets(track))[0][:, FEET][..., ::2]
            skids.append(np.linalg.norm(np.diff(feet, axis=0), axis=-1).min(axis=1).sum())
    return max(skids)


@pytest.mark.parametrize("from_s", [3, 7, 12])
@pytest.mark.parametrize("name", ["harbour", "call"])
def test_each_line_goes_on_from_where_the_actors_stood(name, from_s, tmp_path):
    rehearsal = Rehearsal(tmp_path, (FIXTURES / f"{name}.fountain").read_text("utf-8"))
    old = recorded(rehearsal, from_s)
    numbers = [event["number"] for event in old.events if event["event"] == "script.beat"]
    assert numbers
    for number in numbers:
        new, tick = rehearsal.retake(old, number), old.prepared(number)
        # Two walks that are out of step differ by up to half a stride.
        assert skid_m(new.path, tick) < skid_m(old.path, tick) + 0.35
        with TakeReader(new.path) as take:
            spans = [span for it in describe_tracks(take)["actors"] for span in it["tracks"]["actions"]]
        assert all(span["end"] - span["start"] < 9 for span in spans if span["label"].startswith("walk"))


def test_what_an_operator_changed_is_still_there(tmp_path):
    rehearsal = Rehearsal(tmp_path, SCRIPT)
    old = recorded(
        rehearsal,
        0.5,
        piece("seat", "crate", position=[-3, 1], at=0.2),
        piece("prop", "ball", position=[-3, 2], shape="ball", at=0.2),
        cue("enter", "extra", body="kofi", seat="crate", right_hand="ball", at=0.3),
        cue("cut", "theo", position=[3, 3], at=1),
        cue("wear", "ada", body="mei", at=1),
    )
    new, tick = rehearsal.retake(old, 5), old.prepared(5)
    assert [(t.id, t.avatar) for t in new.tracks] == [(t.id, t.avatar) for t in old.tracks]
    assert skid_m(new.path, tick) < skid_m(old.path, tick) + 0.15
    assert new.poses["extra"]["hips"][-1] == pytest.approx(old.poses["extra"]["hips"][-1], abs=0.05)
    with TakeReader(new.path) as take:
        (ball,) = (track for track in take.thing_tracks if track.thing.id == "ball")
        assert take.places(ball, take.ticks - 1, take.ticks)["position"][0, 1] > 0.3


def test_a_prop_that_was_written_since_is_there_to_be_taken(tmp_path):
    rehearsal = Rehearsal(tmp_path, SCRIPT)
    old = recorded(rehearsal, 2)
    rehearsal.script.write_text(
        SCRIPT.replace("THEO\nNo.", "Theo picks up a cup.\n\nTHEO\nNo."), encoding="utf-8"
    )
    new = rehearsal.retake(old, 6)
    assert "take" in [event["cue"] for event in new.events if event["event"] == "cue.done"]


def test_a_scene_that_was_cut_since_does_not_hurry_the_rest(tmp_path):
    scenes = [
        f"INT. ROOM {n} - DAY\n\nADA\nHere part {n} starts.\n\nTHEO\nAnd here part {n} ends.\n\n"
        for n in "ABCD"
    ]
    rehearsal = Rehearsal(tmp_path, "".join(scenes))
    old = rehearsal.perform()
    rehearsal.script.write_text("".join(scenes[1:]), encoding="utf-8")
    new = rehearsal.retake(old, 3)
    assert new.cuts == pytest.approx(old.cuts, abs=RATE)
    assert sum(event["event"] == "speech.finished" for event in new.events) == 8
