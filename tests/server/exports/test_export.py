import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONES
from server.exports.export import export
from server.exports.options import Options
from server.exports.plan import file_stem
from server.takes.perform import perform
from server.takes.reader import Take
from tests.acting import Performance, cue, held, run, stage_with

SCENE = (
    cue("enter", position=[300, -2], facing=170),
    cue("enter", "Guard #2", body="ada", at=1),
    held("joy", at=0.2, id="ünï"),
    cue("exit", "guard_2", at=2),
    cue("enter", "guard_2", body="ada", position=[5, 5], at=2.5),
    cue("cut", position=[0, 0], at=3.01),
    held("fear", at=3.1),
)
SECONDS = 12


def silent(share):
    pass


def offbook(*arguments):
    command = [sys.executable, "-m", "server.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("takes") / "scene.take"
    perform(stage_with(*SCENE), SECONDS, path, silent)
    return path


@pytest.fixture(scope="module")
def ada():
    return Performance(run(stage_with(*SCENE), SECONDS), "ada")


def read_bvh(path):
    """Joint positions in metres, and the raw channels, by the format's own rules."""
    header, motion = path.read_text(encoding="ascii").split("MOTION\n")
    rows = np.loadtxt(motion.splitlines()[2:], ndmin=2)
    assert motion.splitlines()[0] == f"Frames: {len(rows)}"
    columns, places, stack = iter(rows.T), {}, [(np.zeros(3), Rotation.identity())]
    for words in map(str.split, header.splitlines()):
        if words[0] in ("ROOT", "JOINT", "End"):
            name = words[1]
        elif words[0] == "OFFSET":
            place, turn = stack[-1]
            stack.append((place + turn.apply(np.array(words[1:], float)), turn))
        elif words[0] == "CHANNELS":
            place, turn = stack.pop()
            for channel in words[2:]:
                values = np.outer(next(columns), np.eye(3)["XYZ".index(channel[0])])
                if channel.endswith("position"):
                    place = place + values
                else:
                    turn = turn * Rotation.from_rotvec(values, degrees=True)
            stack.append((place, turn))
            places[name] = place / 100
        elif words[0] == "}":
            stack.pop()
    return places, rows


@pytest.mark.parametrize("fps", [60, 30, 24])
def test_bvh_puts_every_joint_where_the_stage_did(path, ada, tmp_path, fps):
    with Take(path) as take:
        export(take, tmp_path, ["bvh"], Options(str(fps)), silent)
    places, rows = read_bvh(tmp_path / "ada.bvh")
    assert len(rows) == SECONDS * fps == len(read_bvh(tmp_path / "guard_2.bvh")[1])
    for bone in BONES:
        assert np.abs(places[bone][:: fps // 6] - ada.place(bone)[::10]).max() < 0.0005
    assert np.abs(np.diff(rows[:, 3:], axis=0)).max() < 175


def test_resampling_does_not_blend_across_a_cut(path, tmp_path):
    with Take(path) as take:
        export(take, tmp_path, ["bvh"], Options("240"), silent)
    x = read_bvh(tmp_path / "ada.bvh")[0]["hips"][:, 0]
    assert ((x > 299) | (x < 1)).all()


def test_file_names_are_safe():
    assert [file_stem(name) for name in ("ada", "con", "../../etc/x")] == ["ada", "con_", "etc_x"]


def test_the_command_exports(path, tmp_path):
    assert offbook("export", path, "-o", tmp_path, "--format", "BVH, events", "--end", 3).returncode == 0
    assert len(read_bvh(tmp_path / "ada.bvh")[1]) == 180
    assert '"ünï"' in (tmp_path / "events.jsonl").read_text(encoding="utf-8")
