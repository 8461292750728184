import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.stage.frame import pose_values
from server.takes.reader import TakeReader
from server.takes.replay import Replay
from tests.acting import cue, held, piece, run, stage_with
from tests.taking import frames_of, samples_of, speech_of, with_line, written

LINE = speech_of("You knew all along.", 48000)  # sounds from 1 to 2 s


@pytest.fixture(scope="module")
def live():
    frames = frames_of(
        piece("prop", "cup", position=[1, 1]),
        cue("enter", position=[2, 0], facing=40),
        held("joy"),
        cue("walk", to=[4, 2]),
        cue("enter", "guard", body="ada", at=0.7),
        cue("exit", "guard", at=2.1),
        cue("cut", position=[-20, 0], at=3),
        seconds=4,
    )
    with_line(frames, "a", "ada", 1.0, LINE)
    return with_line(frames, "b", "ada", 2.5, speech_of("No, no, no, no."), cut_s=3.0)


@pytest.fixture(scope="module")
def take(live, tmp_path_factory):
    with TakeReader(written(tmp_path_factory.mktemp("replay") / "scene.take", live)) as take:
        yield take


def told(replay, name, **fields):
    replay.take(parse_cues([{"cue": name, **fields}]))
    return replay


def test_a_replay_gives_the_frames_that_the_stage_gave(take, live):
    replay = Replay(take)
    for ours, theirs in zip(run(replay, 4), live, strict=True):
        assert (ours.tick, ours.time, ours.events) == (theirs.tick, theirs.time, theirs.events)
        assert (list(ours.clips), list(ours.silenced)) == (list(theirs.clips), list(theirs.silenced))
        assert ours.cut == (theirs.cut or ours.tick == 0)
        assert np.abs(pose_values(ours.poses) - pose_values(theirs.poses)).max() < 4e-5
        assert ours.places["position"] == pytest.approx(theirs.places["position"], abs=1e-5)
        for member, original in zip(ours.cast.members, theirs.cast.members, strict=True):
            assert (member.id, member.avatar.sha256) == (original.id, original.avatar.sha256)
            assert (member.avatar.rig.offset == original.avatar.rig.offset).all()
    ended, held_on = run(replay, 2 / 60)
    assert [event["event"] for event in ended.events] == ["replay.ended"] and replay.status()["paused"]
    assert (held_on.tick, held_on.events) == (239, [])
    assert told(replay, "resume").step().tick == 0


def test_a_pause_holds_the_line_and_a_resume_gives_the_rest(take):
    replay = told(Replay(take), "pause", at=1.25)
    frames = run(replay, 2)
    assert [frame.tick for frame in frames[75:]] == [75] * 45
    assert [frame.silenced for frame in frames if frame.silenced] == [["a"]]
    resumed = told(replay, "resume").step()
    (rest,) = resumed.clips
    assert not resumed.cut and rest.start_s == pytest.approx(resumed.time) and resumed.tick == 76
    assert (samples_of(rest.speech)[480:] == samples_of(LINE)[16 * 800 + 480 :]).all()


def test_a_seek_is_a_cut_that_ends_what_was_under_way(take):
    replay = Replay(take)
    run(replay, 1.2)
    jumped, after = run(told(replay, "seek", to=2.75), 2 / 60)
    assert (jumped.tick, jumped.cut, after.cut, jumped.silenced) == (165, True, False, ["a"])
    assert {event["event"] for event in jumped.events} == {"cue.failed", "speech.cancelled", "cue.done"}
    assert [(clip.utterance, clip.start_s) for clip in jumped.clips] == [("b", pytest.approx(2.75, abs=1e-4))]

    jumped, after = run(told(replay, "seek", to=2.6), 2 / 60)
    assert (jumped.silenced, jumped.clips, [clip.utterance for clip in after.clips]) == (["b"], [], ["b"])
    assert not [clip for frame in run(told(replay, "seek", to=3.1), 0.5) for clip in frame.clips]


def test_a_loop_goes_round_its_range(take):
    frames = run(told(Replay(take), "loop", start=0.5, end=1.5), 2.5)
    assert [frame.tick for frame in frames] == [*range(30, 90)] * 2 + [*range(30, 60)]
    assert [frame.tick for frame in frames if frame.cut] == [30, 30, 30]
    assert sum(event["event"] == "replay.looped" for frame in frames for event in frame.events) == 2
    assert [clip.speech for frame in frames for clip in frame.clips] == [LINE] * 3


def test_other_speeds_are_smooth_and_silent_and_lose_no_event(take, live):
    slow = run(told(Replay(take), "speed", value=0.25), 16)
    x = np.array([frame.poses["hips"][0, 0] for frame in slow])
    assert x[401:404] == pytest.approx(np.linspace(x[400], x[404], 5)[1:4]) and x[404] > x[400] + 0.005
    assert ((x > 1) | (x < -19)).all(), "A cut is not blended."
    fast = run(told(Replay(take), "speed", value=7), 0.6)
    for frames in (slow, fast):
        events = [
            e
            for frame in frames
            for e in frame.events
            if e.get("cue") != "speed" and e["event"] != "replay.ended"
        ]
        assert events == [event for frame in live for event in frame.events]
        assert not any(frame.clips for frame in frames) and sum(frame.cut for frame in frames) == 2


def test_a_replay_describes_its_actors(take):
    replay = Replay(take)
    replay.step()
    ada = replay.describe("Ada")
    assert ada["position"] == pytest.approx([2, 0, 0], abs=0.1) and ada["facing"] == pytest.approx(40, abs=8)
    assert ada["emotions"] == {"joy": pytest.approx(0.9, abs=1e-3)}
    with pytest.raises(UserError, match='no actor "guard" on stage at 0 s'):
        replay.describe("guard")


def test_each_side_refuses_the_others_cues(take):
    replay = Replay(take)
    for wrong, message in [
        (cue("calm"), "Cue 2 of 2: This is a replay"),
        ({"cue": "record"}, "This is a replay"),
        ({"cue": "seek", "to": 5}, "lasts 4 s"),
        ({"cue": "loop", "start": 2, "end": 1}, "before the end"),
    ]:
        with pytest.raises(UserError, match=message):
            replay.take(parse_cues([{"cue": "pause"}, wrong]))
    assert not replay.status()["paused"]
    with pytest.raises(UserError, match='cannot take "seek"'):
        stage_with({"cue": "seek", "to": 1})


def test_damage_pauses_a_replay_which_can_seek_past_it(take, tmp_path):
    path = shutil.copy(take.path, tmp_path / "hurt.take")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE blocks SET data = x'00' WHERE track = 0 AND first_tick BETWEEN 70 AND 85")
    with TakeReader(path) as hurt:
        frames = run(replay := Replay(hurt), 2)
        (failure,) = [
            event for frame in frames for event in frame.events if event["event"] == "replay.failed"
        ]
        assert failure["error"].startswith("hurt.take is damaged") and frames[-1].tick == 59
        assert run(told(told(replay, "seek", to=3), "resume"), 0.5)[-1].tick == 209
