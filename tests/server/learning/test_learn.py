import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from common.errors import UserError
from motion.api import resting
from motion.fitting.measures import measure
from motion.fitting.portrait import portrait_of
from server.cli.app import app
from server.importing.reading import read_animation
from server.learning.audition import SPEECH, audition
from server.library.catalogue import built_in_library, extend
from server.library.styles import Style
from tests.acting import cue, run, stage_with, styled
from tests.clip_files import others_clips
from tests.taking import written

SUBJECTS = ("26", "27", "28", "30", "31")


def learned(folder, output, *options):
    result = CliRunner().invoke(
        app, ["learn", str(folder), "-o", str(output), *options], catch_exceptions=False
    )
    assert result.exit_code == 0
    return extend(built_in_library(), [output]).style


def test_a_style_is_found_again_from_its_take(tmp_path):
    stooped = Style(habits={"lean": 8}, stance_width=1.4, gesture_place=(0.0, 0.3, 0.0), handedness="left")
    cues = cue("enter"), cue("enter", "extra", position=[9, 9]), cue("say", text=SPEECH * 6)
    written(tmp_path / "talk.take", run(styled(stooped, *cues), 150))
    (tmp_path / "._talk.take").write_bytes(b"what macOS leaves on a memory stick")
    (tmp_path / "notes.txt").write_text("Monday", encoding="utf-8")
    found = learned(tmp_path, tmp_path / "Old Sam.toml", "--actor", "Ada")["old_sam"]
    assert found.habits["lean"] == pytest.approx(8, abs=4) and found.handedness == "left"
    assert found.stance_width == pytest.approx(1.4, abs=0.25)
    assert found.gesture_place[1] == pytest.approx(0.3, abs=0.15)


def test_someone_who_only_stands_gives_their_posture(tmp_path):
    likings = {name: float(name == "hands_behind") for name in resting.posture_names()}
    written(tmp_path / "wait.take", run(styled(Style(postures=likings), cue("enter")), 20))
    found = learned(tmp_path, tmp_path / "out.toml", "--name", "guard")["guard"]
    assert max(found.postures, key=found.postures.get) == "hands_behind" and found.gesture_rate == 1


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        ([], "holds no file of these kinds"),
        (
            [cue("enter"), cue("enter", "mei", position=[2, 0])],
            "several actors: ada, mei. Choose one with --actor",
        ),
        ([cue("enter"), cue("walk", to=[0, 40])], "needs at least 10 s"),
    ],
)
def test_what_cannot_be_learned_from_is_refused_and_nothing_is_written(tmp_path, cues, message):
    if cues:
        written(tmp_path / "scene.take", run(stage_with(*cues), 12))
    with pytest.raises(UserError, match=message):
        learned(tmp_path, tmp_path / "out.toml")
    assert not (tmp_path / "out.toml").exists()


def figures_of(recordings):
    portrait = portrait_of(recordings)
    strokes = portrait.strokes
    timing = strokes.per_s, strokes.seconds, strokes.length, strokes.both_hands
    return [
        *portrait.carriage.values(),
        portrait.spacing,
        portrait.stirring,
        portrait.swaying,
        *timing,
        *strokes.place,
    ]


@pytest.mark.slow
def test_each_subjects_style_is_nearer_their_other_takes_than_anothers(tmp_path):
    """It learns from each one's stories, and is judged on their recitals."""
    performed, recited, each_take = [], [], []
    for subject in SUBJECTS:
        (folder := tmp_path / subject).mkdir()
        for path in others_clips(f"capture/cmu/talk_story/{subject}_*.bvh"):
            shutil.copy(path, folder)
        style = learned(folder, tmp_path / "out.toml", "--overwrite")["out"]
        performed.append(figures_of([it for seed in range(99, 103) for it in audition(style, True, seed)]))
        recitals = others_clips(f"capture/cmu/talk_recite/{subject}_*.bvh")
        recordings = [measure(read_animation(path)) for path in recitals]
        recited.append(figures_of(recordings))
        each_take += [figures_of([it]) for it in recordings if portrait_of([it]).strokes]
    apart = np.linalg.norm((np.array(performed)[:, None] - recited) / np.std(each_take, axis=0), axis=2)
    nearer_own = apart.diagonal()[:, None] < apart
    pairs = {(SUBJECTS[a], SUBJECTS[b]) for a, b in np.argwhere(np.triu(nearer_own & nearer_own.T))}
    assert ("26", "28") in pairs and len(pairs) >= 7  # of 10
