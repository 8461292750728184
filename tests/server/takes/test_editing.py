from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from server.stage.frame import pose_values
from server.takes.format import TakeError
from server.takes.lines import spoken_lines
from server.takes.reader import TakeReader
from server.takes.splicing import splice
from server.takes.trimming import trim
from tests.acting import cue, held, piece
from tests.taking import events_of, frames_of, silent, speech_of, with_line, written


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    glad = frames_of(
        piece("prop", "cup", position=[1, 1]),
        cue("enter"),
        cue("enter", "guard", body="ada"),
        held("joy", intensity=0.5),
        cue("wait", seconds=9, at=0.5),
        cue("calm", "guard", at=2),
        seconds=3,
    )
    with_line(glad, "a", "ada", 0.5, speech_of("one two three four"))
    with_line(glad, "b", "ada", 2.5, speech_of("five six seven eight"))
    # She faces the other way, so that neither way round is clearly the shorter.
    sad = frames_of(
        piece("prop", "cup", position=[2, 1]),
        cue("enter", position=[0.4, 0], facing=180),
        held("distress"),
        cue("wait", seconds=2),
        seconds=3,
        seed=5,
    )
    with_line(sad, "b", "ada", 1.0, speech_of("nine ten"))
    with (
        TakeReader(written(folder / "glad.take", glad)) as one,
        TakeReader(written(folder / "sad.take", sad)) as other,
    ):
        yield one, other


def poses_of(take):
    return take.poses(take.tracks[0], 0, take.ticks)


def test_a_trim_keeps_its_stretch_and_what_was_under_way(takes, tmp_path):
    trim(takes[0], 1.0, 2.5, tmp_path / "part.take", silent)
    with TakeReader(tmp_path / "part.take") as part:
        assert (pose_values(poses_of(part)) == pose_values(poses_of(takes[0])[60:150])).all()
        assert part.facts.stage_time == 1 and len(part.thing_tracks) == 1
        assert [(line.start_s, line.text) for line in spoken_lines(part)] == [(0, "three four")]
        assert list(part.timed_cues(0, 90)) == [(60, {"cue": "calm", "actor": "guard", "at": 1})]
        assert [e["time"] for e in events_of(part, "cue.started", "speech.")] == [0, 0, 0.5]
    for start_s, end_s in ((3, None), (2, 1), (-1, 1), (float("nan"), 1), (0, float("nan"))):
        with pytest.raises(TakeError, match="within the take's 3 s"):
            trim(takes[0], start_s, end_s, tmp_path / "none.take", silent)


def test_a_splice_blends_without_a_pop_and_carries_everything(takes, tmp_path):
    ticks, notes = splice(takes, 1.0, tmp_path / "both.take", silent)
    with TakeReader(tmp_path / "both.take") as both:
        assert ticks == both.ticks == 300 and not both.cuts()
        assert [(t.id, t.first_tick, t.end_tick) for t in both.tracks] == [("ada", 0, 300), ("guard", 0, 150)]
        poses, (cup,) = poses_of(both), both.thing_tracks
        assert (pose_values(poses[:120]) == pose_values(poses_of(takes[0])[:120])).all()
        assert (pose_values(poses[180:]) == pose_values(poses_of(takes[1])[60:])).all()
        assert both.places(cup, 0, 300)["position"][[119, 150, 180], 0] == pytest.approx(
            [1, 1.5, 2], abs=0.02
        )
        assert [(line.start_s, line.end_s, line.text, line.cut) for line in spoken_lines(both)] == [
            (0.5, 1.5, "one two three four", False),
            (2.5, 3.0, "five six", True),
            (3.0, 3.5, "nine ten", False),
        ]
        waits = [(e["time"], e["event"], e["action"]) for e in events_of(both, "cue.") if e["cue"] == "wait"]
        assert waits == [
            (0.5, "cue.started", 2),
            (2, "cue.started", 3),
            (3, "cue.failed", 2),
            (4, "cue.done", 3),
        ]
        assert both.count("cues") == takes[0].count("cues") + takes[1].count("cues")
    for bone in poses["rotations"].swapaxes(0, 1)[[0, 2, 13, 14, 15]]:
        turns = Rotation.from_quat(bone[110:190])
        steps_deg = (turns[:-1].inv() * turns[1:]).as_rotvec(degrees=True)
        assert np.abs(np.diff(steps_deg, axis=0)).max() < 1
    assert np.abs(np.diff(poses["hips"][110:190], 2, axis=0)).max() < 0.002
    assert '"guard" leaves' in notes[0] and '"ada" slides 0.' in notes[1]


def test_a_splice_with_no_blend_is_a_cut(takes, tmp_path):
    splice([*takes, takes[0]], 0, tmp_path / "three.take", silent)
    with TakeReader(tmp_path / "three.take") as three:
        assert (three.ticks, three.cuts()) == (540, [180, 360])
        assert [track.id for track in three.tracks] == ["ada", "guard", "guard"]
        assert len(spoken_lines(three)) == 5


def test_takes_that_cannot_be_spliced_are_explained(takes, tmp_path):
    slower = written(tmp_path / "30.take", frames_of(seconds=1, rate=30), rate=30)
    with TakeReader(slower) as other, pytest.raises(TakeError, match="has 30 frames a second"):
        splice([takes[0], other], 0.5, tmp_path / "out.take", silent)
    with pytest.raises(TakeError, match="Shorten --blend"):
        splice([*takes, takes[0]], 1.5, tmp_path / "out.take", silent)
    assert [path.name for path in tmp_path.iterdir()] == ["30.take"]


def test_unless_a_blend_is_asked_for_a_join_that_would_slide_is_a_cut(takes, tmp_path):
    glad, sad = takes
    ticks, notes = splice([glad, glad, sad], None, tmp_path / "all.take", silent)
    with TakeReader(tmp_path / "all.take") as whole:
        assert whole.facts.joins == ((150, 180), (330, 330)) and whole.cuts() == [330] and ticks == 510
    assert 'sad.take begins with a cut, since "ada" would slide 0.' in notes[0]


def test_a_take_with_an_older_file_of_a_built_in_body_blends_into_a_new_one(tmp_path):
    frames = frames_of(cue("enter"), seconds=2)
    [ada] = frames[0].cast.members
    older = frames[0].cast._replace(members=(ada._replace(avatar=replace(ada.avatar, sha256="0" * 64)),))
    written(tmp_path / "old.take", [frame._replace(cast=older) for frame in frames])
    with TakeReader(tmp_path / "old.take") as old, TakeReader(written(tmp_path / "new.take", frames)) as new:
        splice([old, new], 0.5, tmp_path / "both.take", silent)
    with TakeReader(tmp_path / "both.take") as both:
        assert len(both.tracks) == 1 and not both.cuts()
