import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from common.errors import UserError
from motion.rig.glb import Glb
from motion.rig.skeleton import BONE_INDEX, BONES
from motion.rig.skin import read_rest_skin
from server.avatars.errors import AvatarError
from server.avatars.normalise import normalise
from server.avatars.registry import admit, admit_file, built_in_avatar
from server.cli.app import app
from server.cues.parsing import parse_cue
from server.shows.show import read_show
from tests.acting import RATE, Performance, act, cue, held, piece, run, stage_with
from tests.avatars import Remade, others_avatar

ENDS = ("leftHand", "rightHand", "leftFoot", "rightFoot", "head")
Z_UP_CENTIMETRES = {"rotation": [0.5**0.5, 0, 0, 0.5**0.5], "scale": [100] * 3}
FACING_AWAY = {"rotation": [0, 1, 0, 0], "translation": [3, 1, -2]}


def own_places(data, origin, pose):
    """Pose the user's own file as its origin says to, and give each bone's place in the file's space."""
    nodes = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["nodes"]
    parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
    bones = {bone.node: bone for bone in origin.bones}

    def matrix(index):
        node, local = nodes[index], np.eye(4)
        turn, local[:3, 3] = (
            Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))),
            node.get("translation", 0),
        )
        if bone := bones.get(node.get("name")):
            turn = Rotation.from_quat(bone.before)
            for name in bone.turned_by:
                turn *= Rotation.from_quat(pose["rotations"][BONE_INDEX[name]])
            turn *= Rotation.from_quat(bone.after)
            if bone.name == "hips":
                local[:, 3] = np.array(origin.stage_to_hips) @ (*pose["hips"], 1)
        local[:3, :3] = turn.as_matrix() * node.get("scale", 1)
        return matrix(parents[index]) @ local if index in parents else local

    index = {node.get("name"): index for index, node in enumerate(nodes)}
    return {bone.name: matrix(index[bone.node])[:3, 3] for bone in origin.bones}


@pytest.mark.parametrize(
    ("family", "transform"),
    [
        ("mixamo", {}),
        ("ready player me", FACING_AWAY),
        ("unreal", Z_UP_CENTIMETRES),
        ("character creator", {}),
    ],
)
def test_any_names_axes_units_and_an_a_pose_give_the_same_body(family, transform):
    data = bytes(Remade().in_an_a_pose().with_any_axes().as_gltf(family).under(**transform))
    avatar, ada = admit(f"{family}.glb", data), built_in_avatar("ada")
    assert [bone.name for bone in avatar.origin.bones] == list(BONES)
    assert {"left arm", "right arm", "left leg", "right leg"} <= set(avatar.origin.straightened)
    assert abs(avatar.rig.rest - ada.rig.rest - (avatar.rig.rest - ada.rig.rest)[0]).max() < 0.03
    assert abs(avatar.rig.girth.radius - ada.rig.girth.radius).mean() < 0.01
    assert avatar.rig.sole.ankle_height == pytest.approx(ada.rig.sole.ankle_height, abs=0.003)
    assert np.ptp(read_rest_skin(avatar.vrm).skin, axis=0) == pytest.approx(
        np.ptp(read_rest_skin(ada.vrm).skin, axis=0), abs=0.03
    )


def test_palms_that_face_forward_are_turned_down():
    data = bytes(Remade().posed(leftLowerArm=(-80, 0, 0), rightLowerArm=(-80, 0, 0)).as_gltf("mixamo"))
    rest = admit("palms.glb", data).rig.rest
    for side in ("left", "right"):
        across = rest[BONE_INDEX[side + "IndexProximal"]] - rest[BONE_INDEX[side + "LittleProximal"]]
        assert across[2] > 5 * abs(across[1])


def remade_or_others(source):
    remade = {
        "few bones": lambda: (
            Remade().without("hest", "neck", "Shoulder", "Toes", "Eye", "Index").with_any_axes()
        ),
        "a-pose": lambda: (
            Remade("kofi").in_an_a_pose().with_any_axes().as_gltf("unreal").under(**FACING_AWAY)
        ),
    }
    return bytes(remade[source]()) if source in remade else others_avatar(source).read_bytes()


@pytest.mark.parametrize(
    "source",
    ["few bones", "a-pose", "vrm0_full.vrm", "vrm1_full.vrm", "mixamo_names.glb", "cryptovoxels.vrm"],
)
def test_the_users_own_rig_lands_where_the_actor_does(source):
    data = remade_or_others(source)
    avatar, target = admit(source, data), [0.3, 1.1, 0.45]
    performance = act(
        cue("enter", body=avatar.name), held("shame"), cue("reach", target=target, hand="left"), seconds=4
    )
    assert np.linalg.norm(performance.place("leftHand")[-1] - target) < 0.002
    assert np.ptp(performance.place("rightFoot"), axis=0).max() < 0.001

    own = own_places(data, avatar.origin, performance.poses[-1])
    theirs, ours = (
        np.array([own[end] for end in ENDS]),
        np.array([performance.place(end)[-1] for end in ENDS]),
    )
    # The file's space may be turned, but not mirrored.
    turn, _ = Rotation.align_vectors(ours - ours[0], theirs - theirs[0])
    assert abs(turn.apply(theirs - theirs[0]) - (ours - ours[0])).max() < 1e-4


@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_small_and_large_bodies_walk_and_fetch(scale):
    avatar = admit("sized.vrm", bytes(Remade().under(scale=[scale] * 3)))
    cues = piece("prop", "ball", position=[1, 2]), cue("enter", body=avatar.name), cue("take", prop="ball")
    performance = act(*cues, seconds=10)
    assert performance.outcomes("take") == ["done"]
    assert performance.place("leftToes")[:, 1].min() > 0 and performance.acceleration().max() < 80


def face_shifts(avatar, channel):
    """Where each point of the face is, and how a channel moves it."""
    glb = Glb(avatar.vrm)
    mesh = glb.json["meshes"][0]
    target = mesh["extras"]["targetNames"].index(channel)
    points = [glb.array(primitive["attributes"]["POSITION"]) for primitive in mesh["primitives"]]
    shifts = [glb.array(primitive["targets"][target]["POSITION"]) for primitive in mesh["primitives"]]
    return np.concatenate(points), np.concatenate(shifts)


@pytest.mark.parametrize(
    ("kind", "remake"),
    [
        ("ARKit", lambda file: file),
        ("visemes", lambda file: file.with_face(presets=True, viseme_aa={"jawOpen": 0.5})),
        ("VRM presets", lambda file: file.with_face(presets=True)),
        ("jaw bone", lambda file: file.with_face().with_a_jaw_bone(below_m=1.475)),
    ],
)
def test_the_jaw_falls_back_and_the_lips_can_still_shut(kind, remake):
    avatar = admit("face.vrm", bytes(remake(Remade())))
    assert avatar.origin.face["jawOpen"] == kind
    _, opened = face_shifts(avatar, "jawOpen")
    assert -0.06 < opened[:, 1].min() < -0.015
    if kind != "ARKit":
        assert abs(opened + face_shifts(avatar, "mouthClose")[1]).max() < 1e-6


def test_presets_are_cut_into_their_halves_of_the_face():
    avatar = admit("presets.vrm", bytes(Remade().with_face(presets=True)))
    eyes_m = avatar.rig.rest[BONE_INDEX["leftEye"], 1]

    def middle(channel):
        points, shifts = face_shifts(avatar, channel)
        return np.average(points, axis=0, weights=np.linalg.norm(shifts, axis=1))

    assert middle("mouthSmileLeft")[0] > 0.01 > -0.01 > middle("mouthSmileRight")[0]
    assert middle("eyeBlinkLeft")[0] > 0.02
    assert middle("browInnerUp")[1] > eyes_m > eyes_m - 0.04 > middle("mouthFrownLeft")[1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "neither a VRM nor"),
        (lambda: b"Kaydara FBX Binary  \0" + bytes(99), "Blender can export an FBX"),
        (lambda: bytes(Remade())[:900_000], "cut short"),
        (lambda: bytes(Remade().without("leftHand", "Foot")), "has no leftFoot, leftHand, rightFoot"),
        (lambda: bytes(Remade().without("rightLowerArm").as_gltf("unreal")), "has no rightLowerArm\\."),
        (lambda: bytes(Remade().posed(leftUpperLeg=(-120, 0, 0))), "standing up"),
    ],
)
def test_what_cannot_be_worn_is_refused_with_the_cause(make, message):
    with pytest.raises(UserError, match=f"hero.vrm cannot be worn.*{message}"):
        admit("hero.vrm", make())


def test_a_texture_outside_the_file_is_never_fetched():
    file = Remade()
    file.json["images"][0] = {"uri": "skin.png"}
    with pytest.raises(AvatarError, match=r"skin\.png.*embedded"):
        normalise(bytes(file))


def test_a_show_names_an_avatar_and_the_network_cannot(tmp_path):
    (tmp_path / "My Hero.VRM").write_bytes(bytes(Remade("kofi").under(scale=[0.9] * 3)))
    (tmp_path / "show.toml").write_text('[cast.hero]\nbody = "My Hero.VRM"', encoding="utf-8")
    stage = stage_with()
    stage.take(read_show(tmp_path / "show.toml").cues)
    assert stage.step().cast.members[0].avatar.rig.leg_length == pytest.approx(
        0.9 * built_in_avatar("kofi").rig.leg_length
    )
    with pytest.raises(UserError, match="POST /api/avatars"):
        parse_cue(cue("enter", body=str(tmp_path / "My Hero.VRM")))


def test_an_actor_changes_body_where_it_stands_and_keeps_its_mind_and_its_line():
    cues = cue("enter", position=[2, 1], facing=90), held("anger"), cue("say", text="Who on earth am I now?")
    stage = stage_with(*cues, cue("wear", body="kofi", at=0.5))
    frames = run(stage, 3)
    assert frames[RATE // 2].cut and frames[-1].cast.members[0].avatar.name == "kofi"
    state = stage.describe("ada")
    assert (state["position"], state["facing"]) == (pytest.approx([2, 0, 1]), pytest.approx(90))
    assert (state["voice"], state["emotions"]) == ("ada", {"anger": pytest.approx(0.9)})
    assert Performance(frames, "ada").outcomes("say") == ["done"]


@pytest.mark.parametrize("side", [-1, 1])
def test_a_new_body_keeps_its_place_on_a_bench_and_what_it_holds(side):
    things = piece("seat", "bench", position=[0, 0], shape="bench"), piece("prop", "cup", position=[3, 3])
    entrance = cue("enter", position=[side, 1], seat="bench", left_hand="cup")
    stage = stage_with(*things, entrance, cue("wear", body="kofi", at=1))
    ada = Performance(run(stage, 3), "ada")
    assert (stage.describe("ada")["seat"], stage.describe("ada")["holding"]) == ("bench", {"left": "cup"})
    for places in (ada.poses["hips"], ada.thing("cup")["position"]):
        assert np.linalg.norm(places - places[RATE - 1], axis=1).max() < 0.15


def test_inspect_says_what_is_missing_and_what_it_costs(tmp_path):
    (path := tmp_path / "plain.vrm").write_bytes(
        bytes(Remade().without("Toes").with_face(viseme_aa={"jawOpen": 1}))
    )
    words = CliRunner().invoke(app, ["inspect", str(path)]).output
    assert "Bones: 53 of 55. Missing: leftToes, rightToes." in words
    assert "2 from visemes" in words and "It does not blink." in words and "does not open" not in words
    report = json.loads(CliRunner().invoke(app, ["inspect", str(path), "--json"]).output)
    assert report["bones"]["leftHand"] == "leftHand" and "eyeBlinkLeft" in report["missing_face"]


def test_a_skeleton_with_no_body_on_it():
    assert (
        "leftHand"
        in admit_file(others_avatar("VRMC_vrm_expressions_isBinary_Overrides.vrm")).origin.bare_limbs
    )
    with pytest.raises(UserError, match="may be an animation"):
        admit_file(others_avatar("test.vrma"))
