import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from affect.emotions import EMOTIONS
from motion.rig.arkit import CHANNEL_INDEX
from server import cues
from server.saves import save_file
from server.saves.snapshot import load, restore, save
from server.screenplay.adjustments import Adjustment
from server.screenplay.play import Move, ScriptedMask
from tests.server.screenplay.directing.rehearsing import TALK, TWO_SCENES, Run, contents, performed, showcase


@pytest.fixture(scope="module")
def two_scenes():
    return Run(TWO_SCENES).until()


def felt(pose, emotion):
    return pose["emotions"][EMOTIONS.index(emotion)]


def facing(pose):
    return Rotation.from_quat(pose["rotations"][0]).apply([0, 0, 1])


def test_every_speech_is_heard_in_order_after_its_beat(two_scenes):
    assert sorted(two_scenes.heard()) == sorted(two_scenes.written())
    beats, starts = two_scenes.events("script.beat"), two_scenes.events("speech.started")
    assert [(b["number"], b["line"], b["speaker"]) for b in beats] == [
        (speech.number, speech.line, speech.speaker) for speech in two_scenes.play.speeches()
    ]
    started_s = {start["id"]: start["time"] for start in starts}
    assert all(0 < started_s[f"script.{beat['number']}"] - beat["time"] < 2.5 for beat in beats)
    assert not two_scenes.events("script.failed")


def test_dual_dialogue_starts_together(two_scenes):
    third, fourth = two_scenes.spans_s()[2:4, 0]
    assert third == pytest.approx(fourth, abs=0.01)


def test_a_voice_over_sounds_with_no_mouth(two_scenes):
    assert all(member.id != "narrator" for frame in two_scenes.frames for member in frame.cast.members)
    spans_s = two_scenes.spans_s()
    assert len(spans_s) == 7

    def widest_jaw(span_s):
        times_s = np.arange(span_s[0] + 0.4, span_s[1], 0.05)
        return max(two_scenes.poses_at(at_s)["ada"]["face"][CHANNEL_INDEX["jawOpen"]] for at_s in times_s)

    assert widest_jaw(spans_s[4]) < widest_jaw(spans_s[3]) / 3


def test_a_heading_is_a_cut_to_a_new_set_and_minds_go_with_it(two_scenes):
    cut_s = two_scenes.events("script.scene")[1]["time"]
    before, after = two_scenes.frames[(tick := round(cut_s * two_scenes.stage.rate)) - 1 : tick + 1]
    assert (before.cut, after.cut) == (False, True)
    shapes = [{thing.shape for thing in frame.cast.things} & {"table", "bench"} for frame in (before, after)]
    assert shapes == [{"table"}, {"bench"}]
    assert [member.id for member in after.cast.members] == ["theo", "kofi"]
    states = two_scenes.stage.world.actors
    assert states["theo"].liking["kofi"] < -0.1 and states["kofi"].liking["theo"] < -0.5
    assert "insult" in [episode.event for episode in states["theo"].mind.episodes]


def test_three_are_open_to_the_audience_and_none_masks_another(two_scenes):
    poses = two_scenes.poses_at(two_scenes.spans_s()[2, 0]).values()
    assert len(poses) == 3 and np.diff(sorted(pose["hips"][0] for pose in poses)).min() > 0.4
    assert all(facing(pose)[2] > 0 for pose in poses)


def test_ordinary_talk_has_gaps_of_about_a_fifth_of_a_second():
    gaps_s = Run(TALK).until().gaps_s()
    assert len(gaps_s) == 2 and gaps_s == pytest.approx(0.2, abs=0.17)


def test_a_line_is_appraised_once_and_before_the_answer_by_who_says_it():
    hurt = {}
    for bond in ("loves", "hates"):
        run = Run(f"[[Theo {bond} Ada.]]\n\n" + TALK.replace("stove.", "stove. [[insult]]"))
        run.until("script.beat", number=2)
        assert not run.events("speech.finished")
        run.until("speech.finished", actor="theo")
        stirs = [
            e for e in run.events("emotion.stirred") if (e["actor"], e["emotion"]) == ("theo", "distress")
        ]
        (hurt[bond],) = (stir["intensity"] for stir in stirs)
    assert hurt["loves"] > 2 * hurt["hates"]


def test_a_move_that_fails_is_reported_and_the_play_goes_on():
    run = Run(TALK.replace("THEO\nThe cups", "Theo sits on the chair.\n\nTHEO\nThe cups")).wait(1)
    run.cue("remove", name="chair").until()
    assert [(event["line"], event["reason"]) for event in run.events("script.failed")] == [(8, "refused")]
    assert run.heard() == run.written()


@pytest.mark.slow
def test_save_restore_and_run_on_is_the_same_as_never_stopping(two_scenes):
    run = Run(TWO_SCENES)
    while len(run.frames) < len(two_scenes.frames):
        run.stage = restore(save(run.stage))
        run.wait(1 / 3)
    assert contents(run.frames[: len(two_scenes.frames)]) == contents(two_scenes.frames)


@pytest.mark.slow
@pytest.mark.parametrize("number", [2, 5])
def test_another_build_takes_a_saved_play_up_at_the_speech_under_way(number, tmp_path, monkeypatch):
    run = Run(TWO_SCENES)
    run.until("speech.started", id=f"script.{number}")
    save_file.write_save(save_file.pack(run.stage), tmp_path / "play.save")
    monkeypatch.setattr("server.saves.snapshot.BUILD_ID", "another")
    opened = save_file.open_save(tmp_path / "play.save")
    load(run.stage, opened.snapshot)
    run.frames.clear()
    run.until()
    assert not opened.exact
    assert run.heard() == run.written()[number - 1 :]


@pytest.mark.slow
def test_the_backstory_alone_changes_distance_touch_eyelines_and_timing():
    lovers, enemies, betrayal = runs = [performed(name) for name in ("lovers", "enemies", "betrayal")]
    assert all(run.heard() == lovers.written() for run in runs)
    assert lovers.apart_m() < 0.8 < 1.2 < enemies.apart_m() < enemies.apart_m(5) - 0.5
    assert [{cue.actor for cue in run.given(cues.Reach)} for run in runs] == [{"ada", "theo"}, set(), {"ada"}]

    def towards_ada(run):
        poses = run.poses_at(1e6)
        return facing(poses["theo"]) @ (poses["ada"]["hips"] - poses["theo"]["hips"]) > 0

    assert [towards_ada(run) for run in runs] == [True, True, False]
    his_gaps_s = [run.gaps_s()[::2].mean() for run in runs]
    assert his_gaps_s[1] < his_gaps_s[0] < his_gaps_s[2] - 0.4
    end = betrayal.poses_at(1e6)
    assert felt(end["theo"], "remorse") > 0.5 and felt(end["ada"], "love") > 0.5


ADJUSTMENTS = {
    "size": {"theo": Adjustment(size=1.8)},
    "pace": {"theo": Adjustment(pace=0.6)},
    "wait": {"theo": Adjustment(wait_s=2)},
    "sooner": {"theo": Adjustment(wait_s=-1)},
    "gaze": {"theo": Adjustment(look_at="ada")},
    "feeling": {"theo": Adjustment(feeling="anger")},
    "mask": {"ada": Adjustment(mask=ScriptedMask())},
    "belief": {"ada": Adjustment(beliefs=(cues.Event("lie", "theo", "ada"),))},
    "move": {"theo": Adjustment(moves=(Move(22, "theo", "step_back"),), gestures=("shrug",))},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ADJUSTMENTS)
def test_an_adjustment_on_line_6_changes_nothing_before_its_beat(name):
    plain, noted = performed("betrayal"), showcase("betrayal", {6: ADJUSTMENTS[name]}).until()
    tick = round(plain.events("script.beat")[5]["time"] * plain.stage.rate)
    assert contents(noted.frames[:tick]) == contents(plain.frames[:tick])
    soon = slice(tick, tick + 4 * plain.stage.rate)
    assert [f.poses.tobytes() for f in noted.frames[soon]] != [f.poses.tobytes() for f in plain.frames[soon]]
    assert noted.heard() == plain.heard()
    if name == "pace":
        assert np.ptp(noted.spans_s()[5]) > 1.4 * np.ptp(plain.spans_s()[5])
    if name == "wait":
        assert noted.gaps_s()[4] == pytest.approx(plain.gaps_s()[4] + 2, abs=0.1)


def test_one_who_enters_is_not_seen_until_the_line_before_is_over():
    run = Run("ADA\nPut that down!\n\nTHEO bursts in.").until("script.move", verb="enter")
    assert run.events("script.move")[0]["time"] > run.spans_s()[0, 1]


def test_a_note_changes_who_is_addressed():
    text = "ADA, THEO and KOFI stand.\n\nADA\n(to Theo)\nGo.\n\nTHEO\nNo.\n\nKOFI\nNo."
    run = Run(text, adjustments={1: {"ada": Adjustment(to="kofi")}}).until("speech.started")
    assert run.events("speech.started")[0]["to"] == "kofi"
