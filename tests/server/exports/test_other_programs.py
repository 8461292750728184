"""Programs that we did not write find in each export what the take holds."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from motion.rig.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, BONES
from server.avatars.registry import CAST_FOLDER, built_in_avatar
from server.exports.animation.skeleton import bone_name
from server.exports.options import Bones, RootMotion, VrmaFace
from server.takes.reader import TakeReader
from tests.server.exports.outsiders import read_usd, require_usd, through_autodesk
from tests.server.exports.scene import CUT_TICK, SECONDS, errors, exported, truth

pytestmark = pytest.mark.slow

ADA = str(CAST_FOLDER / "ada.vrm")
SUFFIXES = {"usd": "usdc"}
READINGS = ("blender glb", "blender fbx", "blender bvh", "autodesk fbx", "ufbx fbx", "three glb", "usd usd")
LAST_S = SECONDS - 1 / 30


@pytest.fixture
def read(request, tmp_path):
    """Exports Ada, and gives what a program finds at times counted from the export's first frame."""

    def read(take, reading, times, skin=False, start_at_s=0, **options):
        (program, kind), fps = reading.split(), float(Fraction(options.get("fps", 60)))
        if kind == "usd":
            require_usd()
        exported(take, tmp_path, kind, **options)
        path, node, python = tmp_path / f"ada.{SUFFIXES.get(kind, kind)}", "node", "python"
        ask = request.getfixturevalue(python if program in ("blender", "ufbx") else node)
        timed = [float(time + start_at_s * (kind in ("fbx", "usd"))) for time in times]
        times = list(map(float, times))
        match program:
            case "blender":
                return ask("blender", path, times=timed, fps=fps, skin=skin)
            case "ufbx":
                return ask("ufbx", path, times=timed)
            case "autodesk":
                return ask("gltf", through_autodesk(path, round(fps)), times=times, skin=skin)
            case "three":
                return ask("gltf", path, times=times, skin=skin)
            case "three-vrm":
                return ask("vrma", path, times=times, skin=skin, avatar=ADA)
        return read_usd(path, timed, skin)

    return read


@pytest.fixture(scope="module")
def avatars_own_skin(take, node, tmp_path_factory):
    """Ada's own file, posed by three-vrm."""
    [path], _ = exported(take, tmp_path_factory.mktemp("skin"), "vrma", vrma_face=VrmaFace.ARKIT)
    return np.array(node("vrma", path, times=[LAST_S], skin=True, avatar=ADA)[-1]["skin"])


@pytest.mark.parametrize("reading", [*READINGS, "three-vrm vrma"])
def test_joints_face_and_skin_are_the_takes(take, read, reading, avatars_own_skin, record_property):
    times = [*np.arange(0, SECONDS, 0.2), LAST_S]
    moments = read(take, reading, times, skin=True, fps="30", vrma_face=VrmaFace.ARKIT)
    joints_mm, face = errors(moments, take, times)
    record_property("errors", f"{joints_mm} mm, {face}")
    assert joints_mm < 0.1 and face < 0.001
    left, right = (np.array(moments[-1]["joints"][hand]) for hand in ("leftHand", "rightHand"))
    assert np.linalg.norm(left - right * (-1, 1, 1)) > 0.15, "The pose must tell left from right."
    if "bvh" not in reading:
        assert set(moments[-1]["face"]) == set(FACE_CHANNELS)
    if reading not in ("blender bvh", "ufbx fbx"):
        skin = np.array(moments[-1]["skin"])
        gaps_mm = 1000 * KDTree(skin).query(avatars_own_skin)[0]
        record_property("skin", np.percentile(gaps_mm, [50, 90, 99, 100]).tolist())
        # Binding anew in the T-pose moves only skin that several bones pull, such as the shoulders'.
        assert np.percentile(gaps_mm, 75) < 0.1 and gaps_mm.max() < 20
        assert KDTree(avatars_own_skin).query(skin)[0].max() < 0.02


@pytest.mark.parametrize("reading", READINGS)
def test_every_option_at_once(take, read, reading):
    """FBX2glTF bakes only at whole rates."""
    fps = Fraction(24) if "autodesk" in reading else Fraction(24000, 1001)
    naming = Bones.UNREAL if "fbx" in reading else Bones.HUMANIK
    options = {"fps": str(fps), "start_s": 1.01, "end_s": 7.5, "timecode": "00:01:00:12", "reduce_mm": 0.8}
    times = [frame / fps for frame in range(0, 155, 2)]
    start_at_s = (60 * 24 + 12) / fps
    moments = read(
        take, reading, times, False, start_at_s, bones=naming, root_motion=RootMotion.ROOT, **options
    )
    names = [bone_name(bone, naming) for bone in BONES]
    joints_mm, face = errors(moments, take, [1.01 + time for time in times], names)
    assert joints_mm < 0.9 and face < 0.006
    root = np.array([moment["joints"][bone_name("root", naming)] for moment in moments])
    hips = np.array([moment["joints"][names[0]] for moment in moments])
    assert abs(root[:, 1]).max() < 1e-4 and abs(root - hips)[:, ::2].max() < 0.25
    if reading == "ufbx fbx":
        rate, *span = moments[0]["timing"]
        assert rate == pytest.approx(23.976)  # as ufbx rounds it
        assert span == pytest.approx([float(start_at_s), float(start_at_s + 155 / fps)], abs=1e-9)


@pytest.mark.parametrize("reading", ["ufbx fbx", "blender fbx", "three glb", "blender glb", "three-vrm vrma"])
def test_reduction_keeps_its_bound_at_every_frame(take, read, reading):
    times = np.arange(4 * 30) / 30
    moments = read(take, reading, times, fps="30", end_s=4, reduce_mm=5, vrma_face=VrmaFace.ARKIT)
    assert 1 < errors(moments, take, times)[0] < 5.05


@pytest.mark.parametrize("reading", [r for r in [*READINGS, "three-vrm vrma"] if "bvh" not in r])
def test_no_moment_lies_between_the_sides_of_a_cut(take, read, reading):
    times = CUT_TICK / 60 - 5 + np.arange(-16, 16) / (60 * 8)
    if "autodesk" in reading:
        times = times[::8]  # it bakes whole frames
    x = np.array([m["joints"]["hips"][0] for m in read(take, reading, times, start_s=5, end_s=7)])
    assert (x > 30).any() and (x < 1).any() and ((x > 30) | (x < 1)).all()


@pytest.mark.parametrize("kind", ["glb", "fbx", "bvh"])
def test_blender_rests_in_the_t_pose(take, read, kind):
    [moment] = read(take, f"blender {kind}", [0], end_s=0.1, bones=Bones.MIXAMO)
    rest = np.array([moment["rest"][bone_name(bone, Bones.MIXAMO)] for bone in BONES])
    expected = built_in_avatar("ada").rig.rest
    assert rest - rest[0] == pytest.approx(expected - expected[0], abs=1e-4)


def test_vrma_drives_the_presets_and_the_gaze(take, read):
    times = np.arange(0, SECONDS, 1 / 30)
    moments = read(take, "three-vrm vrma", times, fps="30")
    poses, _ = truth(take, times)
    weights = {
        name: np.array([m["expressions"][name] for m in moments]) for name in moments[0]["expressions"]
    }
    lid = poses["face"][:, CHANNEL_INDEX["eyeBlinkLeft"]]
    assert weights["blink"].max() > 0.8 and weights["aa"].max() > 0.1 and weights["happy"].max() > 0.4
    assert weights["blink"] + weights["blinkLeft"] == pytest.approx(lid, abs=0.001)
    assert not any(weights[name].any() for name in FACE_CHANNELS), "They would add to the presets."
    eyes = poses["rotations"][:, [BONE_INDEX["leftEye"], BONE_INDEX["rightEye"]]].sum(axis=1)
    gaze = Rotation.from_quat(eyes).as_euler("YXZ", degrees=True)[:, :2]
    assert abs(gaze).max() > 10
    assert np.array([moment["gaze"] for moment in moments]) == pytest.approx(gaze, abs=0.1)


def test_a_vrma_can_hold_both_sets_of_expressions(take, read):
    [moment] = read(take, "three-vrm vrma", [LAST_S], fps="30", vrma_face=VrmaFace.BOTH)
    assert moment["expressions"]["happy"] > 0 and moment["expressions"]["mouthSmileLeft"] > 0


def test_the_scene_has_everyone_and_everything_only_while_on_stage(take, node, tmp_path):
    exported(take, tmp_path, "glb", actors=(), root_motion=RootMotion.IN_PLACE)
    times = [0.5, 59 / 60, 1, 2, 2.5, 3, 4, 7.5]
    moments = node("gltf", tmp_path / "whole-scene.glb", times=times, scene=True)
    seen = {name: [moment["scales"][name] for moment in moments] for name in moments[0]["scales"]}
    assert seen["guard_2"] == [0, 0, 1, 0, 1, 0, 0, 0]
    assert seen["guard_2-2"] == [0, 0, 0, 0, 0, 0, 1, 1]
    assert seen["door"] == [0, 0, 1, 1, 1, 0, 0, 0]
    assert seen["ada"] == seen["desk"] == [1] * len(times)
    for stem, actor, stay in (("ada", "ada", 0), ("theo", "theo", 0), ("guard_2-2", "guard_2", 2)):
        names = [f"{stem}/{bone}" for bone in BONES]
        assert errors(moments[-2:], take, times[-2:], names, actor=actor, stay=stay)[0] < 0.1
    with TakeReader(take) as opened:
        carried = opened.places(opened.thing_tracks[1], 0, opened.ticks)["position"]
    assert carried[0, 0] - carried[-1, 0] > 1
    found = np.array([moment["joints"]["flask"] for moment in moments])
    assert found == pytest.approx(carried[[round(60 * time) for time in times]], abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"fps": "59.94", "reduce_mm": 2, "root_motion": RootMotion.ROOT}])
def test_the_khronos_validator_finds_no_errors_or_warnings(take, node, tmp_path, options):
    paths, _ = exported(take, tmp_path, "glb vrma", actors=("ada", "guard_2"), **options)
    assert len(paths) == 7
    assert {path.name: node("validate", path) for path in paths} == {path.name: [] for path in paths}


def test_openusds_validators_find_nothing(take, tmp_path):
    require_usd()
    from pxr import Usd, UsdValidation

    exported(take, tmp_path, "usd", end_s=1, bones=Bones.MIXAMO)
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    found = context.Validate(Usd.Stage.Open(str(tmp_path / "ada.usdc")))
    assert [error.GetErrorAsString() for error in found] == []
