"""Real files, read by us and by programs that we did not write."""

import shutil

import numpy as np
import pytest

from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.glb import Glb
from motion.rig.skeleton import BONE_INDEX, EYE, FOOT, HEAD, on_side
from server.clips.limits import MAX_HELD_FRAMES
from server.clips.orders import ImportOrder
from server.clips.registry import CLIP_SUFFIXES
from server.importing.reading import ClipFile, read_animation, read_animations
from tests.clip_files import (
    LIMBS,
    Acted,
    angles_deg,
    frame_time_s,
    limb_error_deg,
    others_clips,
    played,
    saved,
)
from tests.server.exports.outsiders import through_autodesk

BLENDER_READS = (
    "mocap/walk/12_01.bvh",
    "mocap/walk/02_01.bvh",
    "mocap/style/rushed.bvh",
    "capture/cmu/floor/140_08.bvh",
    "capture/rocketbox/walk/f_walk_drunk.bvh",
    "capture/fbx/rocketbox_m_wave_02.fbx",
    "capture/fbx/rocketbox_m_walk_neutral.fbx",
)


def worst_limb_deg(path, ask):
    """Of a file's first animation. `ask` gives another program's moments, from their times and the rate."""
    _, (animation, origin) = next(
        ClipFile(ImportOrder(str(path), path, None, MAX_HELD_FRAMES), b"").animations()
    )
    frames = np.linspace(0, len(animation.hips) - 1, 12).astype(int)
    moments = ask(((frames + origin.dropped_t_pose) / animation.rate).tolist(), animation.rate)
    theirs = {
        bone: np.array([moment["joints"][origin.bones[bone]] for moment in moments])
        for limb in LIMBS
        for bone in limb
    }
    return limb_error_deg(played(animation).places[frames], theirs)


def test_a_vrma_from_elsewhere():
    animation = read_animation(*others_clips("avatars/test.vrma"))
    assert animation.seconds == 3 and animation.face[:, CHANNEL_INDEX["mouthSmileLeft"]].max() > 0.5
    assert abs(animation.rotations[:, [EYE, BONE_INDEX["rightUpperArm"]], :3]).max(axis=(0, 2)).min() > 0.3


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["capture", "mocap"])
def test_every_clip_imports_with_a_sound_t_pose(folder):
    for path in (it for it in others_clips(f"{folder}/**/*") if it.suffix in CLIP_SUFFIXES):
        for name, animation in read_animations(path).items():
            rest = animation.rest
            assert 1.0 < rest[HEAD, 1] - rest[FOOT, 1] < 1.8, (path, name)
            for start, end in LIMBS:
                way = (0, -1, 0) if "Leg" in start else (1 if "left" in start else -1, 0, 0)
                assert angles_deg(rest[BONE_INDEX[end]] - rest[BONE_INDEX[start]], np.array(way)) < 12, path
            for foot in (FOOT, on_side(FOOT, 1)):
                assert angles_deg((rest[foot + 1] - rest[foot]) * (1, 0, 1), np.array([0, 0, 1])) < 7, path


@pytest.mark.slow
@pytest.mark.parametrize("name", BLENDER_READS)
def test_limbs_point_as_in_blender(name, python):
    (path,) = others_clips(name)

    def ask(times, fps):
        stretch = frame_time_s(path, fps) * fps
        return python("blender", path, times=[time * stretch for time in times], fps=fps)

    worst = worst_limb_deg(path, ask)
    assert worst < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["base", "addon"])
def test_limbs_point_as_in_three_js(name, node):
    (path,) = others_clips(f"capture/mesh2motion/human-{name}-animations.glb")
    file = Glb(path.read_bytes())
    start_s = min(float(file.array(it["input"]).min()) for it in file.json["animations"][0]["samplers"])
    worst = worst_limb_deg(path, lambda times, _: node("gltf", path, times=[start_s + it for it in times]))
    assert worst < 0.1


@pytest.mark.slow
def test_limbs_point_as_in_autodesks_sdk(node, tmp_path):
    """This file is of a version that Blender does not read."""
    path = shutil.copyfile(*others_clips("capture/fbx/cmu_18_08.fbx"), tmp_path / "old.fbx")
    worst = worst_limb_deg(
        path, lambda times, fps: node("gltf", through_autodesk(path, round(fps)), times=times)
    )
    assert worst < 0.1


@pytest.mark.slow
def test_the_files_that_these_tests_make_mean_the_same_to_others(python, node, tmp_path):
    acted = Acted("unreal", "A")
    bvh, glb = saved(tmp_path / "a.bvh", acted.bvh("YXZ", "all")), saved(tmp_path / "a.glb", acted.gltf())
    assert worst_limb_deg(bvh, lambda times, fps: python("blender", bvh, times=times, fps=fps)) < 0.1
    assert worst_limb_deg(glb, lambda times, _: node("gltf", glb, times=times)) < 0.1
