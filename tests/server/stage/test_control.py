"""Panic, pause and speed, on a live stage with no sockets."""

from itertools import pairwise

import numpy as np
import pytest

from affect.emotions import EMOTIONS
from motion.api import placement
from motion.core.vectors import length
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.takes.reader import TakeReader
from server.takes.recorder import Recorder
from tests.acting import RATE, Performance, cue, held, piece, run, stage_with
from tests.speaking import PAIR, clips, end_s, events
from tests.taking import events_of

LINE = "My mother made bread on Monday. By Tuesday it was gone."


class PatientStage(LiveStage):
    waits_for_voice = True


def live(*cues):
    stage = PatientStage()
    tell(stage, *cues)
    return stage


def tell(stage, *cues):
    stage.take(parse_cues([{"cue": each} if isinstance(each, str) else each for each in cues]))


def speed(value, **fields):
    return {"cue": "speed", "value": value, **fields}


def pictures(frames):
    return [(frame.tick, frame.poses.tobytes()) for frame in frames]


def bodies(frames):
    return [(f.tick, *(f.poses[part].tobytes() for part in ("hips", "rotations", "face"))) for f in frames]


@pytest.mark.parametrize("state", [[], ["pause"], [speed(0.1)]], ids=["running", "paused", "slow"])
def test_panic_ends_everything_on_the_next_tick_with_no_pop(state):
    stage = live(
        *PAIR,
        held("anger"),
        cue("mood", pleasure=-0.8, hold=True),
        cue("say", text=LINE, to="theo", id="line"),
        cue("walk", to=[0, -8], id="walk"),
        cue("gesture", name="wave", queue=True, id="queued"),
        cue("gesture", "theo", name="cross_arms", hold=True),
        cue("pose", "theo", bones={"head": [0, 0.3, 0, 0.95]}),
        cue("say", "theo", text="Nearly due.", at=2.5, id="begun"),
        cue("feel", "theo", emotion="fear", at=4, id="scheduled"),
    )
    before = run(stage, 2)
    tell(stage, *state)
    before += [frame for frame in run(stage, 0.05) if not stage.paused]
    tell(stage, "panic")
    first, *_ = after = run(stage, 3)

    ended = {event["id"] for event in events([first], "cue.failed") if "id" in event}
    assert ended == {"line", "walk", "queued", "begun", "scheduled"}
    assert set(first.silenced) == {clip.utterance for clip in clips(before)} and len(first.silenced) == 2
    assert not clips(after) and not events(after, "cue.started") and not first.poses["emotions"].any()
    assert (stage.paused, stage.speed, stage.is_busy()) == (False, 1, False)
    for who in ("ada", "theo"):
        now, shown = stage.describe(who), Performance(after, who)
        assert (now["actions"], now["mood_held"], now["emotions"]) == ([], [], {})
        assert shown.face("jawOpen")[-1] < 0.05 and length(placement.velocity(stage.world[who].body)) < 0.001
        steps_m = np.linalg.norm(np.diff(Performance(before[-1:] + after, who).places, axis=0), axis=2)
        assert steps_m.max() < 0.09, "No faster than a swinging foot."
    assert not stage.world["theo"].body.external.active
    assert not any(frame.cut for frame in after)


def test_a_scheduled_panic_spares_what_is_given_after_it():
    stage = stage_with(cue("enter"), {"cue": "panic", "at": 0.1}, held("joy", at=0.1), held("fear", at=0.2))
    run(stage, 0.3)
    assert list(stage.describe("ada")["emotions"]) == ["joy"]


def test_a_pause_holds_the_picture_and_the_line_and_leaves_no_trace_in_the_take(tmp_path):
    scene = *PAIR, cue("say", text=LINE), cue("walk", "theo", to=[3, 3])
    unbroken = live(*scene)
    expected = run(unbroken, 1)
    tell(unbroken, held("joy", "theo"))
    expected += run(unbroken, 4)

    stage = live(*scene)
    stage.recorder = Recorder(tmp_path, RATE, 0, tmp_path / "a.take")
    before = run(stage, 1)
    tell(stage, "pause", held("joy", "theo", id="meanwhile"))
    paused = run(stage, 0.5)
    tell(stage, "resume")
    after = run(stage, 4)
    stage.recorder.close()

    assert bodies(paused) == bodies(before[-1:]) * 30 and pictures(before + after) == pictures(expected)
    assert [event.get("id") for event in events(paused + after[:1], "cue.done")] == [None, "meanwhile", None]
    whole, rest = clips(expected)[0], after[0].clips[0]
    assert [list(frame.silenced) for frame in paused] == [[whole.utterance]] + [[]] * 29
    assert (rest.start_s, end_s(rest)) == pytest.approx((1, end_s(whole)), abs=1e-4)
    assert whole.speech.pcm.endswith(rest.speech.pcm[1000:])
    with TakeReader(tmp_path / "a.take") as take:
        assert take.ticks == len(expected) and not take.silences()
        assert [take.clip(clip) for clip in take.clips()] == clips(expected)
        assert [e["cue"] for e in events_of(take, "cue.")] == [
            e["cue"] for frame in expected for e in frame.events if e["event"].startswith("cue.")
        ]


def test_what_is_sent_in_a_pause_shows_at_once_and_changes_no_later_frame():
    stage, unbroken = (live(*PAIR, cue("walk", "theo", to=[3, 3])) for _ in range(2))
    run(stage, 1), run(unbroken, 1)
    tell(stage, "pause")

    def shown_after(*cues):
        tell(stage, *cues), tell(unbroken, *cues)
        first, second = stage.step(), stage.step()
        assert pictures([first]) == pictures([second]) and not second.cut
        return first

    frame = shown_after(piece("obstacle", "table", position=[-3, 2]), held("joy"), cue("mood", arousal=-0.5))
    assert frame.cast.things[0].id == "table" and frame.places["position"].tolist() == [[-3, 0, 2]]
    assert frame.poses["emotions"][0, EMOTIONS.index("joy")] == pytest.approx(0.9)
    assert frame.poses["mood"][0, 1] == pytest.approx(-0.5, abs=0.01) and not frame.cut
    assert stage.describe("ada")["emotions"] == stage.describe("ada")["shown"] == {"joy": 0.9}
    frame = shown_after(cue("enter", "mei", position=[5, 0]), cue("cut", position=[-5, 0]))
    assert frame.cut and frame.poses["hips"][[0, 2], 0] == pytest.approx([-5, 5], abs=0.15)
    frame = shown_after(cue("exit"), piece("remove", "table"))
    assert [member.id for member in frame.cast.members] == ["theo", "mei"] and len(frame.poses) == 2
    assert len(frame.places) == 0

    tell(stage, "resume")
    assert pictures(run(stage, 2)) == pictures(run(unbroken, 2))


def test_a_take_can_be_stopped_and_started_in_a_pause(tmp_path):
    stage = live(cue("enter"), "record")
    stage.recorder = Recorder(tmp_path, RATE, 0)
    run(stage, 0.5)
    tell(stage, "pause", {"cue": "record", "on": False})
    stage.step()
    assert not stage.status()["recording"]["on"]
    tell(stage, "record")
    stage.step()
    assert stage.status()["recording"]["on"]
    tell(stage, "resume")
    run(stage, 0.25)
    stage.recorder.close()
    lengths_s = set()
    for path in tmp_path.glob("*.take"):
        with TakeReader(path) as take:
            lengths_s.add(take.seconds)
    assert lengths_s == {0.5, 0.25}


@pytest.mark.parametrize("value", [0.1, 4])
def test_speed_scales_actions_and_the_cues_that_wait(value):
    def ends_s(value):
        scene = cue("walk", to=[0, 1]), cue("gesture", name="wave"), cue("wait", seconds=1), cue("calm", at=2)
        frames = run(stage_with(cue("enter"), *scene, speed(value)), 4 / value)
        return {e["cue"]: e["time"] * value for e in events(frames, "cue.done")}

    assert ends_s(value) == pytest.approx(ends_s(1), abs=0.1) and len(ends_s(1)) == 6


def test_a_change_of_speed_stretches_what_is_left_of_a_wait():
    frames = run(stage_with(cue("enter"), cue("wait", seconds=1), speed(0.25, at=0.5)), 3)
    assert events(frames, "cue.done")[-1].items() >= {"cue": "wait", "time": 2.5}.items()


def test_slow_motion_moves_in_every_frame():
    stage = stage_with(cue("enter"), cue("walk", to=[0, 8], speed=1.2))
    run(stage, 2.5)
    tell(stage, speed(0.1))
    steps_m = np.diff(Performance(run(stage, 3), "ada").place("hips")[:, 2])
    assert steps_m == pytest.approx(0.12 / RATE, rel=0.25)
    assert max(abs(b / a - 1) for a, b in pairwise(steps_m)) < 0.02


@pytest.mark.parametrize("value", [0.1, 3])
def test_speed_leaves_a_line_and_its_lips_alone(value):
    usual, changed = (
        Performance(run(stage_with(cue("enter"), cue("say", text=LINE), speed(v, at=0.7)), 4), "ada")
        for v in (1, value)
    )
    assert clips(changed.frames) == clips(usual.frames)
    assert usual.face("jawOpen").max() > 0.2
    assert changed.face("jawOpen") == pytest.approx(usual.face("jawOpen"), abs=0.03)


def test_a_pose_is_answered_only_if_it_has_an_id():
    frame = stage_with(cue("enter"), cue("pose", position=[0, 0]), cue("pose", facing=9, id=0)).step()
    assert [(event["cue"], event.get("id")) for event in frame.events] == [("enter", None), ("pose", 0)]


def test_an_entrance_cannot_have_what_another_has():
    things = piece("seat", "stool", position=[0, 0]), piece("prop", "cup", position=[1, 1])
    others = cue("enter", "theo", seat="stool"), cue("enter", "mei", right_hand="cup")
    frame = stage_with(*things, cue("enter", seat="stool", left_hand="cup"), *others).step()
    assert [event["reason"] for event in events([frame], "cue.failed")] == ["seat_taken", "prop_taken"]
    assert [member.id for member in frame.cast.members] == ["ada"]
