"""The options, the command and its refusals, seen through BVH."""

import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from motion.rig.skeleton import BONES
from server.exports import export as exporting
from server.exports.animation.skeleton import bone_name
from server.exports.errors import ExportError
from server.exports.fbx import fbx
from server.exports.gltf import document
from server.exports.options import Bones, Options, RootMotion
from server.exports.plan import file_stem, make_plan
from server.exports.timing import parse_fps, start_clock
from server.shows.perform import perform
from server.takes.reader import TakeReader
from tests.acting import cue, held, piece, stage_with
from tests.server.exports.scene import SECONDS, exported, read_bvh, silent, truth


def bvh(take, folder, stem="ada", **options):
    exported(take, folder, "bvh", **options)
    return read_bvh(folder / f"{stem}.bvh")


def joints(places):
    return np.stack([places[bone] for bone in BONES], axis=1)


@pytest.mark.parametrize(
    ("fps", "frames", "root_motion"),
    [("60", 480, RootMotion.HIPS), ("25", 200, RootMotion.ROOT), ("30000/1001", 240, RootMotion.HIPS)],
)
def test_every_joint_is_where_the_take_has_it(take, tmp_path, fps, frames, root_motion):
    places, rows = bvh(take, tmp_path, fps=fps, root_motion=root_motion)
    assert len(rows) == frames
    assert abs(joints(places) - truth(take, np.arange(frames) / float(Fraction(fps)))[1]).max() < 1e-4


def test_no_angle_leaps_as_an_actor_turns_bends_and_sits(tmp_path):
    take, stool = tmp_path / "sit.take", piece("seat", "stool", position=[0, 1.5], facing=170)
    reach = cue("reach", target=[0.2, 1.3, 0.5], hand="left")
    cues = stool, cue("enter"), reach, cue("stop", at=1.5), cue("sit", on="stool", at=2)
    perform(stage_with(*cues), 9, take, silent)
    places, rows = bvh(take, tmp_path)
    assert places["hips"][-1, 1] < 0.65 and abs(np.diff(rows[:, 3:], axis=0)).max() < 20


def test_resampling_does_not_blend_across_a_cut(take, tmp_path):
    places, _ = bvh(take, tmp_path, fps="240", start_s=5.5, end_s=6.5, root_motion=RootMotion.ROOT)
    for x in (places["hips"][:, 0], places["root"][:, 0]):
        assert (x[:124] > 31).all() and (x[124:] < 0.1).all()


def test_rates_are_exact_after_an_hour(take, tmp_path):
    typed = ("23.976", "23.98", "24", "29.97", "59.94", "12.5", "48000/1001")
    exact = ("24000/1001", "24000/1001", "24", "30000/1001", "60000/1001", "25/2", "48000/1001")
    assert list(map(parse_fps, typed)) == list(map(Fraction, exact))
    with TakeReader(take) as opened:
        opened.ticks = 60 * 3600
        plan = make_plan(opened, Options("29.97"), [], tmp_path, silent)
        assert plan.frames == 107_893 and plan.clock.timecode(107_892) == "01:00:00;00"
        assert plan.ticks_at(np.array([107_000])) == pytest.approx(107_000 * 2.002, abs=1e-9)


def test_timecode_drops_frames_only_where_it_should():
    def after(fps, start, may_drop=True):
        return start_clock(parse_fps(fps), start, may_drop).timecode(1)

    assert after("29.97", "00:00:59:29") == "00:01:00;02"
    assert after("29.97", "00:09:59;29") == "00:10:00;00"
    assert after("59.94", "00:00:59;59") == "00:01:00;04"
    assert after("29.97", "00:00:59:29", may_drop=False) == after("23.976", "00:00:59:23") == "00:01:00:00"


def test_a_root_bone_travels_evenly_and_in_place_leaves_the_rest(tmp_path):
    take = tmp_path / "walk.take"
    cues = cue("enter", facing=90), held("distress", at=0.5), cue("walk", to=[30, 0], speed=1.2, at=3)
    perform(stage_with(*cues, cue("gain", layer="resting", value=0)), 13, take, silent)
    moving, rows = bvh(take, tmp_path, fps="30", root_motion=RootMotion.ROOT)
    still, rows_in_place = bvh(take, tmp_path, fps="30", root_motion=RootMotion.IN_PLACE)
    assert not rows_in_place[:, :6].any() and (rows_in_place[:, 6:] == rows[:, 6:]).all()

    walk = slice(8 * 30, 11 * 30)
    assert np.diff(moving["root"][walk, 0]) * 30 == pytest.approx(1.2, rel=0.03)
    assert np.ptp(moving["root"][walk, 2]) < 0.01 < np.ptp(moving["hips"][walk, 2])
    assert rows[walk, 3] == pytest.approx(90, abs=1) and not rows[:, [1, 4, 5]].any()
    assert np.ptp(still["leftFoot"][walk], axis=0)[2] > 0.4, "It walks along +Z."
    # Before the walk, a foot slides in place no more than it does on stage.
    slides = [np.ptp(places["leftFoot"][:60], axis=0).max() for places in (still, moving)]
    assert slides[0] < slides[1] + 0.001

    part, _ = bvh(take, tmp_path, fps="30", start_s=8, end_s=11, root_motion=RootMotion.ROOT)
    assert part["root"] == pytest.approx(moving["root"][walk], abs=1e-5)


def test_bone_names():
    some = ("hips", "upperChest", "leftLowerArm", "rightToes", "leftThumbMetacarpal", "rightLittleDistal")
    named = {naming: " ".join(bone_name(bone, naming) for bone in some) for naming in Bones}
    assert named[Bones.HUMANIK] == "Hips Spine2 LeftForeArm RightToeBase LeftHandThumb1 RightHandPinky3"
    assert named[Bones.UNREAL] == "pelvis spine_05 lowerarm_l ball_r thumb_01_l pinky_03_r"
    assert named[Bones.MIXAMO].startswith("mixamorig:Hips mixamorig:Spine2 mixamorig:LeftForeArm")
    assert all(len({bone_name(bone, naming) for bone in BONES}) == len(BONES) for naming in Bones)


def test_an_actor_who_returns_in_another_body_gets_a_file_for_each(take, tmp_path):
    paths, [note] = exported(take, tmp_path, "bvh", actors=(), fps="10")
    assert {path.stem for path in paths} == {"ada", "theo", "guard_2", "guard_2-2"} and "guard_2-2" in note
    first, second = (joints(read_bvh(tmp_path / f"{stem}.bvh")[0]) for stem in ("guard_2", "guard_2-2"))
    assert len(first) == len(second) == 10 * SECONDS
    for found, times, stay in ((first, [0, 1.5, 2.4], 0), (first, [2.5, 7], 1), (second, [0, 7], 2)):
        expected = truth(take, times, "guard_2", stay)[1]
        assert found[[round(10 * time) for time in times]] == pytest.approx(expected, abs=1e-4)


def test_file_names_are_safe():
    assert [file_stem(name) for name in ("ada", "con", "../../etc/x")] == ["ada", "con_", "etc_x"]
    assert file_stem("whole-scene") == "whole_scene"


@pytest.mark.parametrize(
    ("formats", "options", "message"),
    [
        ("fxb", {}, 'Did you mean "fbx"'),
        *(("bvh", {"fps": fps}, "--fps must be") for fps in ("0", "nan", "1/0", "1e9", "-24", "1001")),
        *(("bvh", {"start_s": start}, "--start must lie") for start in (-1, 8, float("nan"))),
        ("bvh", {"start_s": 2, "end_s": 2}, "--end must be later"),
        ("bvh", {"timecode": "1:00"}, "HH:MM:SS:FF"),
        ("bvh", {"timecode": "00:00:00:24", "fps": "24"}, "no timecode"),
        ("bvh", {"timecode": "00:01:00;00", "fps": "29.97"}, "no timecode .* drop-frame"),
        ("bvh", {"actors": ("adda",)}, 'Did you mean "ada"'),
        ("bvh", {"actors": ("Guard #2",), "end_s": 1}, "off stage"),
        ("bvh", {"reduce_mm": 0}, "--reduce takes"),
    ],
)
def test_bad_options_are_explained(take, tmp_path, formats, options, message):
    with pytest.raises(ExportError, match=message):
        exported(take, tmp_path, formats, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("kind", "module"), [("fbx", fbx), ("glb", document)])
@pytest.mark.parametrize("reduce_mm", [None, 1])
def test_a_file_too_large_for_its_format_is_refused_and_nothing_changes(
    take, tmp_path, monkeypatch, kind, module, reduce_mm
):
    monkeypatch.setattr(module, "MOST_BYTES", 1_000_000)
    (tmp_path / "ada.bvh").write_text("before", encoding="ascii")
    with pytest.raises(ExportError, match="that its format can hold"):
        exported(take, tmp_path, f"bvh {kind}", end_s=0.5, reduce_mm=reduce_mm)
    assert [path.read_text(encoding="ascii") for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("kind", ["fbx", "glb", "vrma"])
def test_a_day_long_export_is_refused_before_it_starts(take, tmp_path, kind):
    with TakeReader(take) as opened, pytest.raises(ExportError, match="--start and --end"):
        opened.ticks = 60 * 3600 * 24
        exporting.export(opened, tmp_path, [kind], Options(), silent)


def test_a_missing_extra_stops_only_those_who_name_its_format(take, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    monkeypatch.setattr(exporting, "FORMATS", {name: exporting.FORMATS[name] for name in ("usd", "bvh")})
    with pytest.raises(ExportError, match=r'pip install "\.\[usd\]"'):
        exported(take, tmp_path, "usd")
    assert [len(listed) for listed in exported(take, tmp_path, "all", end_s=0.1)] == [1, 1]


def test_progress_rises_to_the_end(take, tmp_path):
    shares = []
    with TakeReader(take) as opened:
        exporting.export(opened, tmp_path, ["bvh", "vrma", "events"], Options("5"), shares.append)
    assert shares[0] == 0 and shares[-1] == pytest.approx(1) and len(set(shares)) > 15
    assert np.diff(shares).min() > -1e-9


def test_the_command_passes_its_options_on(take, tmp_path):
    options = (
        "--format BVH,events --fps 23.976 --start 0 --end 2 --actor Ada --bones unreal --root-motion root"
    )
    command = [sys.executable, "-m", "server.cli", "export", take, "-o", tmp_path, *options.split()]
    subprocess.run(command, check=True, capture_output=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ada.bvh", "events.jsonl"]
    places, rows = read_bvh(tmp_path / "ada.bvh")
    assert len(rows) == 48 and list(places)[:2] == ["root", "pelvis"]
    assert "Frame Time: 0.041708333333\n" in (tmp_path / "ada.bvh").read_text(encoding="ascii")
    text = (tmp_path / "events.jsonl").read_text(encoding="utf-8")
    events = [json.loads(line) for line in text.splitlines()]
    assert '"ünï"' in text and all(e["time"] <= 2 and e.get("actor", "ada") == "ada" for e in events)
