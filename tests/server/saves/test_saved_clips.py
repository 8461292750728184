"""A save carries the clips that its stage may yet play."""

import hashlib
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.library.catalogue import built_in_library, extend
from server.saves.save_file import open_save, pack, write_save
from server.stage.instant.library_change import change_library
from server.stage.stage import Stage
from tests.acting import Performance, cue, run
from tests.clip_files import saved
from tests.raised_arm import clip_file, raised_s

USES = ("named", "step", "plan", "waiting", "queued", "playing", "dropped")
LIBRARY = """
clip.named.file = "named.bvh"
style.restless.idle = "named"
routine.tidy.steps = [{cue = "clip", file = "step.bvh"}]
goal.tidy = { text = "tidy", plan = [{cue = "clip", file = "plan.bvh"}] }
"""
ELSEWHERE = """
import sys
from pathlib import Path
from server.clips.registry import admit
from tests.raised_arm import raising
from tests.server.saves.saving import opened
from tests.server.saves.test_saved_clips import outcome_of

admit("other.bvh", raising("left", 0.7).bvh().encode())
stage, is_exact = opened(Path(sys.argv[1]))
print(is_exact, *outcome_of(stage))
"""


def outcome_of(stage):
    """A hash of what follows, and who raises a hand in it."""
    frames = run(stage, 5)
    raised = [who for who in stage.world.actors if raised_s(Performance(frames, who)) > 0.3]
    return hashlib.sha256(b"".join(frame.poses.tobytes() for frame in frames)).hexdigest(), ",".join(raised)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A save, and what followed it."""
    folder = tmp_path_factory.mktemp("saved_clips")
    for number, name in enumerate((*USES, "unused")):
        clip_file(folder / f"{name}.bvh", seconds=1.6 + number / 10)
    library = extend(built_in_library(), [saved(folder / "own.toml", LIBRARY)])
    stage = Stage(library=extend(library, [saved(folder / "more.toml", 'clip.dropped.file = "dropped.bvh"')]))
    parse_cues([cue("clip", file="unused.bvh")], folder)
    cues = [
        *(cue("enter", who, position=[2 * x, 0]) for x, who in enumerate(("ada", "kofi", "mei", "theo"))),
        cue("enter", "idler", position=[-2, 0], style="restless"),
        cue("clip", file="playing.bvh"),
        cue("clip", file="queued.bvh", queue=True),
        cue("clip", "kofi", file="waiting.bvh", at=2),
        cue("routine", "mei", name="tidy", at=1),
        cue("clip", "theo", name="dropped"),
    ]
    stage.take(parse_cues(cues, folder))
    run(stage, 0.5)
    change_library(stage.scheduler, library)
    write_save(pack(stage), path := folder / "clips.save")
    for file in folder.glob("*.bvh"):
        file.unlink()
    return path, outcome_of(stage)


def edited(path, copy, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return copy


def elsewhere(path):
    command = [sys.executable, "-c", ELSEWHERE, path]
    return subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).split()


def test_it_holds_each_clip_in_use_and_no_other(made):
    with zipfile.ZipFile(made[0]) as archive:
        names = [
            Path(name).name.partition(".")[0] for name in archive.namelist() if name.startswith("clips/")
        ]
    assert sorted(names) == sorted(USES)


def test_a_damaged_clip_is_refused_by_name(made, tmp_path):
    copy = edited(
        made[0], tmp_path / "a.save", lambda name, data: data + b"!" * name.startswith("clips/step")
    )
    with pytest.raises(UserError, match=r'"step\..*" is damaged'):
        open_save(copy)


@pytest.mark.slow
def test_a_fresh_process_with_other_clips_runs_on_exactly(made):
    path, (frames, raised) = made
    assert raised == "ada,kofi,mei,theo,idler"
    assert elsewhere(path) == ["True", frames, raised]


@pytest.mark.slow
def test_a_rebuilt_stage_starts_its_clips_again(made, tmp_path):
    copy = edited(made[0], tmp_path / "a.save", lambda name, data: b"" if name == "exact.msgpack" else data)
    is_exact, _, raised = elsewhere(copy)
    assert (is_exact, raised) == ("False", "ada,kofi,mei,idler"), "Theo's has left the library."
