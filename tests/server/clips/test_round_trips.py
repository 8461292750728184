"""A take, and each export of it, comes back as it was."""

import numpy as np
import pytest

from common.errors import UserError
from motion.rig.arkit import CHANNEL_INDEX, JAW_OPEN
from motion.rig.skeleton import BONE_COUNT, EYE, on_side
from server.clips.excerpt import Excerpt
from server.clips.registry import admit_file
from server.exports.options import Bones, RootMotion, VrmaFace
from server.importing.reading import read_animation, read_animations
from tests.acting import RATE, act, cue, held
from tests.clip_files import angles_deg, played
from tests.own_clips import playing
from tests.server.exports.scene import exported, truth
from tests.taking import written

EYES = [EYE, on_side(EYE, 1)]
START_S, END_S = 5.5, 7  # with a cut in it


def errors(animation, take, start_s, bones=slice(None), **who):
    """The worst distance of a joint in mm, and the worst error of a face weight."""
    poses, places = truth(take, start_s + np.arange(len(animation.hips)) / animation.rate, **who)
    distances = np.linalg.norm(played(animation).places - places, axis=2)[:, bones]
    return 1000 * distances.max(), abs(animation.face - poses["face"])[:, animation.has_channel].max(
        initial=0
    )


def round_trip(take, folder, kind, **options):
    exported(take, folder, kind, **{"start_s": START_S, "end_s": END_S, "vrma_face": VrmaFace.BOTH} | options)
    animation = read_animation(folder / f"ada.{kind}")
    bones = np.setdiff1d(range(BONE_COUNT), EYES if kind == "vrma" else [])  # which has no eyes
    return animation, *errors(animation, take, options.get("start_s", START_S), bones)


def test_a_stretch_of_one_actor_of_a_take(take):
    animation = read_animation(take, Excerpt("Theo", 1, 3))
    assert animation.seconds == 2 and max(errors(animation, take, 1, actor="theo")) < 0.01
    uploaded = read_animation(take, Excerpt("theo", 1, 3), take.read_bytes())
    assert np.array_equal(uploaded.rotations, animation.rotations)


def test_a_clip_of_a_take_lasts_while_its_actor_stays(take):
    assert read_animation(take, Excerpt("Guard #2")).seconds == pytest.approx(1, abs=0.02)
    assert errors(read_animation(take, Excerpt("guard_2", 4.5)), take, 4.5, actor="guard_2", stay=2)[0] < 0.01
    with pytest.raises(UserError, match="Choose one of: ada, theo, guard_2"):
        read_animation(take)
    with pytest.raises(UserError, match=r"It starts at 1\.0"):
        read_animation(take, Excerpt("guard_2", 0, 0.5))


@pytest.mark.parametrize("kind", ["bvh", "fbx", "glb", "vrma"])
def test_each_export(take, tmp_path, kind):
    animation, joints_mm, face = round_trip(take, tmp_path, kind)
    assert joints_mm < 0.1 and face < 0.001
    assert (animation.rate, len(animation.hips)) == (60, 90) and animation.has_bone.all()
    assert animation.has_channel[JAW_OPEN] == (kind != "bvh")
    own = read_animation(take, Excerpt("ada", START_S, START_S + animation.seconds))
    eyes_deg = angles_deg(*(played(it).turns[..., 2][:, EYES].sum(axis=1) for it in (animation, own)))
    bones = np.setdiff1d(range(BONE_COUNT), EYES)
    assert eyes_deg.max() < 0.1 and abs(played(animation).turns - played(own).turns)[:, bones].max() < 0.001


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bvh", "fbx", "glb", "vrma"])
@pytest.mark.parametrize(
    "options",
    [
        {"bones": Bones.MIXAMO, "fps": "24", "root_motion": RootMotion.ROOT},
        {"bones": Bones.UNREAL, "fps": "30000/1001", "timecode": "01:00:00:00"},
        {"bones": Bones.HUMANIK, "fps": "120", "start_s": 0},
        {"reduce_mm": 2, "start_s": 0},
        {"reduce_mm": 5, "fps": "25", "start_s": 1},
    ],
    ids=str,
)
def test_each_option_of_an_export(take, tmp_path, kind, options):
    _, joints_mm, _ = round_trip(take, tmp_path, kind, **options)
    assert joints_mm < options.get("reduce_mm", 0) + 0.1


def test_a_vrma_of_expressions_alone_still_smiles(take, tmp_path):
    animation, _, _ = round_trip(take, tmp_path, "vrma", vrma_face=VrmaFace.PRESETS)
    smile = CHANNEL_INDEX["mouthSmileLeft"]
    assert animation.face[0, smile] == pytest.approx(truth(take, [START_S])[0]["face"][0, smile], abs=0.15)
    assert animation.face[0, smile] > 0.2


@pytest.mark.slow
def test_each_figure_of_a_scene_is_an_animation(take, tmp_path):
    exported(take, tmp_path, "glb", actors=())
    every = read_animations(tmp_path / "whole-scene.glb")
    assert {"ada", "theo"} < set(every)
    for actor in ("ada", "theo"):
        joints_mm, face = errors(every[actor], take, 0, actor=actor)
        assert joints_mm < 0.1 and face < 0.001 and every[actor].has_channel.any()


@pytest.mark.parametrize("kind", ["bvh", "fbx", "glb", "vrma"])
def test_an_export_is_played_back_to_a_centimetre(tmp_path, kind):
    scene = (
        held("joy"),
        cue("walk", to=[1, 2], at=0.5),
        cue("reach", target=[1.3, 0.4, 2.4], queue=True),
    )
    first = act(*scene, seconds=6, square=True)
    exported(written(tmp_path / "scene.take", first.frames), tmp_path, kind)
    again = act(playing(admit_file(tmp_path / f"ada.{kind}", Excerpt()), "ada", mood=0), seconds=6, seed=3)
    assert np.linalg.norm(again.places - first.places, axis=2)[RATE:-1].max() < 0.01
