"""The packed add-on, installed in real Blender, beside a real server and real exports."""

import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from motion.rig.skeleton import BONES
from server.cli.commands.plugins import plugins
from server.exports.options import Bones, RootMotion
from server.shows.perform import perform
from tests.acting import cue, held, stage_with
from tests.avatars import Remade, others_avatar, rig_name
from tests.clients.following import now_s, stage_of, truth_of, worst_mm
from tests.server.exports import outsiders
from tests.server.exports.scene import errors, exported, silent

pytestmark = pytest.mark.slow

MIXAMO = [rig_name(bone, "mixamo") for bone in BONES]
SECONDS = 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("blender")


@pytest.fixture(scope="module")
def blender(folder):
    python = outsiders.installed(".venv/*/python" + ".exe" * (sys.platform == "win32"))
    plugins(folder)
    (folder / "user").mkdir()
    with outsiders.serving(python, Path(__file__).with_name("in_blender.py"), folder / "user") as ask:
        assert ask("install", folder / "offbook-blender.zip") == "bl_ext.user_default.offbook.live"
        yield ask


@pytest.fixture(scope="module")
def server(folder):
    """The hero is A-posed and faces sideways, off the origin, with bones that point anywhere."""
    body = Remade().in_an_a_pose().with_any_axes().as_gltf("mixamo")
    body.under(rotation=[0, 0.5**0.5, 0, 0.5**0.5], translation=[3, 1, 0])
    with stage_of(folder, hero=body, theo="theo") as server:
        yield server


@pytest.fixture(scope="module")
def take(folder):
    scene = (
        cue("enter", position=[1, -2], facing=170),
        held("joy"),
        cue("walk", to=[3, -1]),
        cue("say", text="You knew.", at=0.4),
        cue("cut", position=[0, 0], facing=0, at=1.51),
    )
    perform(stage_with(*scene), SECONDS, folder / "scene.take", silent)
    return folder / "scene.take"


def following(blender, server, actor, names):
    """The worst joint in mm, and the worst face weight."""
    assert "Following" in blender("panel", "Following", stage_s=now_s(server))
    seen = blender("look", actor)
    truth = truth_of(server, bytes.fromhex(seen["frame"]), seen["subscribed"], actor)
    weights = np.array(
        [(weight, truth.face[name]) for name, weight in seen["face"].items() if name in truth.face]
    )
    assert weights.max() > 0.1
    joint_mm = worst_mm({bone: seen["joints"][name] for bone, name in names.items()}, truth.places, names)
    return joint_mm, np.ptp(weights, axis=1).max()


def test_a_mixamo_named_rig_follows_to_a_millimetre_and_is_put_back(blender, server, folder):
    blender("start", folder / "hero.glb", actor="hero")
    blender(
        "run",
        "rig.rotation_mode = 'XYZ'; rig.rotation_euler.z += 0.4; rig.location.x += 2\n"
        "for bone, mode in zip(rig.pose.bones, ['QUATERNION', 'ZXY', 'AXIS_ANGLE'] * 20):\n"
        "    bone.rotation_mode = mode\n"
        "rig.pose.bones['mixamorig:Spine'].matrix_basis @= rig.matrix_basis.Rotation(0.3, 4, 'X')\n"
        "bpy.data.shape_keys[0].key_blocks['jawOpen'].value = 0.25",
    )
    before = blender("look", "hero")
    blender("connect", server.url)
    for _ in range(3):
        joint_mm, weight = following(blender, server, "hero", dict(zip(BONES, MIXAMO, strict=True)))
        assert joint_mm < 1 and weight < 1e-4
        server.run_for(0.3)

    blender("run", "bpy.ops.wm.save_as_mainfile(filepath=file, copy=True)", file=str(folder / "saved.blend"))
    blender("run", "rig.name = 'Renamed'; bpy.ops.ed.undo_push()")
    assert following(blender, server, "hero", {"leftHand": "mixamorig:LeftHand"})[0] < 1
    blender("run", "bpy.ops.ed.undo_push(); rig.name = 'Again'; bpy.ops.ed.undo_push(); bpy.ops.ed.undo()")
    assert following(blender, server, "hero", {"leftHand": "mixamorig:LeftHand"})[0] < 1
    blender("run", "bpy.ops.offbook.disconnect()")
    assert blender("look", "hero") == before

    blender("connect", server.url)
    blender("run", "bpy.ops.wm.open_mainfile(filepath=file)", file=str(folder / "saved.blend"))
    assert "[Connect] Not connected." in blender("panel", "")
    assert blender("look", "hero") == before
    assert server.url.encode() not in (folder / "saved.blend").read_bytes()


def test_someone_elses_mixamo_rig_follows_too(blender, tmp_path):
    path = others_avatar("mixamo_names.glb")
    with stage_of(tmp_path, hero=path.read_bytes()) as server:
        blender("start", path, actor="hero")
        joints = {name.rpartition(":")[2]: name for name in blender("look", "hero")["joints"]}
        names = {
            bone: joints[name] for bone in BONES if (name := rig_name(bone, "ready player me")) in joints
        }
        blender("connect", server.address)
        assert len(names) >= 52 and following(blender, server, "hero", names)[0] < 1


def test_one_click_brings_in_an_actors_own_avatar(blender, server):
    blender("start", "")
    assert "on stage first" in blender(
        "run", "bpy.ops.offbook.add_role(); bpy.ops.offbook.bring_avatar(row=0)"
    )
    blender("run", "bpy.ops.offbook.remove_role(row=0)")
    blender("connect", server.address)
    assert blender("panel", "Its Avatar").count("Choose an armature, or: [Bring In Its Avatar]") == 2
    assert blender("run", "bpy.ops.offbook.bring_avatar(row=1); answer = roles[1].armature.name") == "theo"
    assert following(blender, server, "theo", {bone: bone for bone in BONES})[0] < 1


def test_the_panel_says_why_nothing_moves(blender, server, folder):
    blender("start", folder / "hero.glb", actor="hero")
    address = "part('settings').preferences(bpy.context).address"
    assert "not an address" in blender("run", f"{address} = 'a:b'; bpy.ops.offbook.connect()")
    blender("connect", server.address)
    hand, mode = "rig.pose.bones['mixamorig:LeftHand']", "bpy.ops.object.mode_set"
    for harm, words, cure in (
        ("roles[0].actor = 'eve'", '"eve" is not on stage. There: hero, theo.', "roles[0].actor = 'hero'"),
        ("rig.data.pose_position = 'REST'", "Rest Position", "rig.data.pose_position = 'POSE'"),
        (
            f"{hand}.constraints.new('LIMIT_ROTATION')",
            "Constraints",
            f"{hand}.constraints[0].enabled = False",
        ),
        (f"{hand}.name = 'Paw'", "It has no leftHand.", "rig.pose.bones['Paw'].name = 'mixamorig:LeftHand'"),
        (f"bpy.context.view_layer.objects.active = rig; {mode}(mode='EDIT')", "Edit Mode", f"{mode}()"),
        (
            "rig.users_collection[0].objects.unlink(rig)",
            "Choose an",
            "bpy.context.scene.collection.objects.link(rig)",
        ),
        ("bpy.data.objects.remove(rig)", "<Armature> Choose an armature", ""),
    ):
        assert "Following with 55 bones and 52 shapes." in blender("panel", "Following")
        assert blender("run", harm) is None
        assert words in blender("panel", words)
        assert blender("run", cure) is None


def import_take(blender, folder, **options):
    return blender(
        "run", "bpy.ops.offbook.import_take(**options)", options={"directory": str(folder), **options}
    )


def test_a_take_comes_as_strips_on_its_own_character_at_its_own_rate(blender, take, tmp_path):
    fps = Fraction(30000, 1001)
    exported(take, tmp_path, "glb wav", fps="29.97", root_motion=RootMotion.ROOT)
    blender("start", "")
    assert import_take(blender, tmp_path, use_its_rate=True) is None
    frames = [0, 20, 45, 46, 59]  # the cut is between 45 and 46
    joint_mm, weight = errors(
        [blender("look", "ada", frame=1 + f) for f in frames], take, np.divide(frames, float(fps))
    )
    assert joint_mm < 1 and weight < 1e-3
    rate, body, face, sounds = blender(
        "run",
        "scene = bpy.context.scene\n"
        "answer = [scene.render.fps / scene.render.fps_base]\n"
        "for owner in (rig, bpy.data.shape_keys[0]):\n"
        "    [track] = owner.animation_data.nla_tracks\n"
        "    answer.append([(s.action.name, s.frame_start, s.frame_end) for s in track.strips])\n"
        "editor = scene.sequence_editor\n"
        "sounds = editor.strips if hasattr(editor, 'strips') else editor.sequences\n"
        "answer.append([(s.sound.filepath, s.frame_start, s.frame_duration) for s in sounds])",
    )
    assert rate == pytest.approx(float(fps))
    assert (body, face) == ([["scene ada", 1, 60]], [["scene ada face", 1, 60]])
    assert sounds == [[str(tmp_path / "ada.wav"), 1, 60]]


def test_takes_line_up_on_the_users_rig_at_the_scenes_rate(blender, server, take, folder, tmp_path):
    exported(take, tmp_path, "glb wav", bones=Bones.UNREAL)
    blender("start", folder / "hero.glb", actor="ada")
    blender(
        "run",
        "rig.pose.bones[1].rotation_mode = 'YZX'; rig.pose.bones[0].keyframe_insert('location', frame=0)",
    )
    for start in (10, 240):
        blender("run", f"bpy.context.scene.frame_set({start})")
        assert import_take(blender, tmp_path) is None
    frames = [0, 13, 47]
    moments = [blender("look", "ada", frame=start + frame) for start in (10, 240) for frame in frames]
    joint_mm, weight = errors(moments, take, np.divide(frames * 2, 24), MIXAMO)
    assert joint_mm < 1 and weight < 1e-3
    counts = "len(rig.animation_data.nla_tracks), len(bpy.data.armatures), bpy.context.scene.frame_end"
    assert blender("run", f"answer = {counts}") == [3, 1, 287]

    blender("run", "roles[0].actor = 'hero'")
    blender("connect", server.address)
    joint_mm, weight = following(blender, server, "hero", dict(zip(BONES, MIXAMO, strict=True)))
    assert joint_mm < 1 and weight < 1e-4


def test_a_retake_mutes_the_voice_that_it_overlaps_and_no_other(blender, take, folder, tmp_path):
    exported(take, tmp_path, "glb wav")
    blender("start", folder / "hero.glb", actor="ada")
    for start in (10, 240, 250):
        blender("run", f"bpy.context.scene.frame_set({start})")
        assert import_take(blender, tmp_path) is None
    strips = "bpy.context.scene.sequence_editor.strips"
    assert blender("run", f"answer = [s.frame_start for s in {strips} if s.mute]") == [240]


def test_a_rig_from_an_fbx_in_centimetres_follows(blender, server, take, tmp_path):
    exported(take, tmp_path, "fbx", bones=Bones.MIXAMO, end_s=0.1)
    blender("start", tmp_path / "ada.fbx", actor="hero")
    assert blender("run", "answer = rig.scale.x") == pytest.approx(0.01)
    blender("connect", server.address)
    assert following(blender, server, "hero", dict(zip(BONES, MIXAMO, strict=True)))[0] < 1


def test_a_folder_or_rig_that_will_not_do_changes_nothing(blender, server, take, folder, tmp_path):
    blender("start", folder / "hero.glb", actor="ada")
    assert "--format glb,wav" in import_take(blender, tmp_path)
    exported(take, tmp_path, "glb")
    (tmp_path / "zed.glb").write_bytes((tmp_path / "ada.glb").read_bytes()[:-100])
    assert "zed.glb is damaged" in import_take(blender, tmp_path)
    (tmp_path / "zed.glb").unlink()
    blender("run", "rig.scale.x *= -1")
    assert "Apply > Scale" in import_take(blender, tmp_path, use_its_rate=True)
    assert blender("run", "answer = len(bpy.data.actions), bpy.context.scene.render.fps") == [0, 24]


def test_it_also_works_as_a_classic_add_on(blender, server, folder):
    assert blender("install", folder / "offbook-blender.zip", classic=True) == "offbook_blender.live"
    blender("start", folder / "hero.glb", actor="hero")
    blender("connect", server.address)
    assert "Following" in blender("panel", "Following")
