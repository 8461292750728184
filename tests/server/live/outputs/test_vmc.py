import json

import numpy as np
import pytest
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from scipy.spatial.transform import Rotation

from motion.rig.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, BONES
from server.avatars.registry import admit, built_in_avatar
from server.live.outputs.targets import VmcTarget
from server.live.outputs.vmc import VmcEncoder
from server.stage.frame import POSE
from tests.acting import act, cue, held
from tests.avatars import Remade, others_avatar
from tests.server.live.serving import eventually, osc_message, receiver, serving

UNITY_THUMBS = {"ThumbMetacarpal": "ThumbProximal", "ThumbProximal": "ThumbIntermediate"}


def capital(name):
    return name[0].upper() + name[1:]


def by_name(messages, address):
    return {m.params[0]: m.params[1:] for m in messages if m.address == f"/VMC/Ext/{address}"}


def encoder(worn=None, **settings):
    return VmcEncoder(VmcTarget(("ada",), "", 0, **settings), worn or built_in_avatar("ada"))


def sent(pose, face="arkit"):
    datagrams = encoder(face=face).encode(np.array([pose]), 0, 0.0)
    return [message for datagram in datagrams for message in OscBundle(bytes(datagram))]


def test_the_bytes_are_those_python_osc_would_build():
    chance = np.random.default_rng(1)
    pose = chance.random(POSE.itemsize // 4, np.float32).view(POSE)[0]
    offsets = built_in_avatar("ada").rig.offset
    expected = [osc_message("/VMC/Ext/Root/Pos", "root", *[0.0] * 6, 1.0)]
    positions = [pose["hips"].tolist(), *offsets[1:].tolist()]
    for bone, (x, y, z), (i, j, k, w) in zip(BONES, positions, pose["rotations"].tolist(), strict=True):
        part = bone.removeprefix("left").removeprefix("right")
        name = capital(bone.replace(part, UNITY_THUMBS.get(part, part)))
        expected.append(osc_message("/VMC/Ext/Bone/Pos", name, -x, y, z, i, -j, -k, w))
    for name, weight in zip(FACE_CHANNELS, pose["face"].tolist(), strict=True):
        expected.append(osc_message("/VMC/Ext/Blend/Val", capital(name), weight))
    expected += [osc_message(f"/VMC/Ext/{a}", *v) for a, *v in (["Blend/Apply"], ["OK", 1], ["T", 2.5])]

    for datagram in encoder().encode(np.array([pose]), 0, 2.5):
        bundle = OscBundleBuilder(IMMEDIATELY)
        for _ in OscBundle(datagram):
            bundle.add_content(expected.pop(0))
        assert datagram == bundle.build().dgram and len(datagram) <= 1400
    assert not expected


@pytest.mark.parametrize(
    ("bone", "ours", "unitys"),
    [
        ("head", (0, 0.2588, 0, 0.9659), (0, -0.2588, 0, 0.9659)),
        ("leftUpperArm", (0, 0, -0.5, 0.8660), (0, 0, 0.5, 0.8660)),
        ("head", (0.2588, 0, 0, 0.9659), (0.2588, 0, 0, 0.9659)),
    ],
    ids=["turn left", "lower the left arm", "nod"],
)
def test_handedness(bone, ours, unitys):
    pose = np.zeros(1, POSE)[0]
    pose["hips"], pose["rotations"][BONE_INDEX[bone]] = (0.7, 1.4, 0.2), ours
    bones = by_name(sent(pose), "Bone/Pos")
    assert bones[capital(bone)][3:] == pytest.approx(unitys)
    assert bones["Hips"][:3] == pytest.approx((-0.7, 1.4, 0.2))


@pytest.mark.parametrize(
    ("channels", "vrm0", "vrm1"),
    [
        ("mouthSmileLeft mouthSmileRight cheekSquintLeft cheekSquintRight", "Joy", "happy"),
        ("browDownLeft browDownRight", "Angry", "angry"),
        ("browInnerUp mouthFrownLeft mouthFrownRight", "Sorrow", "sad"),
        ("jawOpen", "A", "aa"),
        ("eyeBlinkLeft", "Blink_L", "blinkLeft"),
        ("eyeLookOutLeft eyeLookInRight", "LookLeft", "lookLeft"),
    ],
)
def test_presets_come_from_the_arkit_channels(channels, vrm0, vrm1):
    pose = np.zeros(1, POSE)[0]
    pose["face"][[CHANNEL_INDEX[name] for name in channels.split()]] = 1
    for face, preset, count in (("vrm0", vrm0, 17), ("vrm1", vrm1, 18)):
        weights = {name: value for name, [value] in by_name(sent(pose, face), "Blend/Val").items()}
        assert len(weights) == count and 0.7 < weights.pop(preset) <= 1 and not any(weights.values())


def rebuilt(vrm, bones, applies_positions):
    """Each humanoid bone's place in Unity, as a receiver that has imported this file would pose it.

    EVMC4U overwrites every bone's local position and rotation. VRM4U takes only the hips' position.
    """
    file = json.loads(vrm[20 : 20 + int.from_bytes(vrm[12:16], "little")])
    if old := file["extensions"].get("VRM"):
        names = {bone["node"]: capital(bone["bone"]) for bone in old["humanoid"]["humanBones"]}
    else:
        names = {
            b["node"]: capital(n) for n, b in file["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].items()
        }
    mirror, places = np.array([1, 1, -1] if old else [-1, 1, 1]), {}

    def visit(index, parent):
        node, name, local = file["nodes"][index], names.get(index), np.eye(4)
        at, turn = (
            mirror * node.get("translation", 0),
            (*-mirror, 1) * np.array(node.get("rotation", (0, 0, 0, 1))),
        )
        if name in bones:
            at, turn = bones[name][:3] if applies_positions or name == "Hips" else at, bones[name][3:]
        local[:3, :3], local[:3, 3] = Rotation.from_quat(turn).as_matrix() * node.get("scale", 1), at
        places[name] = (parent @ local)[:3, 3]
        for child in node.get("children", ()):
            visit(child, parent @ local)

    for root in file["scenes"][0]["nodes"]:
        visit(root, np.eye(4))
    return places


def vrm_file(source):
    remade = {
        "any axes": lambda: Remade("kofi").with_any_axes().under(rotation=[0, 0, 0, 1], scale=[0.8] * 3),
        "few bones": lambda: Remade().without("hest", "neck", "Shoulder", "Toes").with_any_axes(),
    }
    return bytes(remade[source]()) if source in remade else others_avatar(source).read_bytes()


def bones_sent(encoder, pose):
    return by_name(
        [m for datagram in encoder.encode(np.array([pose]), 0, 0.0) for m in OscBundle(datagram)], "Bone/Pos"
    )


@pytest.mark.parametrize(
    "source", ["any axes", "few bones", "vrm0_full.vrm", "vrm1_full.vrm", "cryptovoxels.vrm"]
)
def test_receivers_rebuild_the_hands_and_feet_with_left_on_the_left(source):
    avatar = admit(source, vrm := vrm_file(source))
    cues = cue("enter", body=avatar.name, position=[2, -1], facing=25), held("shame"), cue("test_pattern")
    performance = act(*cues, seconds=3)
    bones = bones_sent(encoder(avatar), performance.poses[-1])
    for applies_positions in (True, False):
        places = rebuilt(vrm, bones, applies_positions)
        for end in ("leftHand", "rightHand", "leftFoot", "rightFoot", "head"):
            assert places[capital(end)] * (-1, 1, 1) == pytest.approx(performance.place(end)[-1], abs=1e-4)
        assert places["LeftHand"][1] > places["Head"][1] > places["RightHand"][1]
        assert places["LeftFoot"][0] < places["RightFoot"][0]


def test_another_avatar_than_the_one_worn_keeps_its_bones_and_its_feet_on_the_floor():
    small = admit("small.vrm", vrm := bytes(Remade().with_any_axes().under(scale=[0.6] * 3)))
    performance = act(cue("test_pattern"), seconds=3)
    places = rebuilt(
        vrm, bones_sent(encoder(avatar=small.name), performance.poses[-1]), applies_positions=True
    )
    for end in ("leftHand", "rightFoot"):
        assert places[capital(end)] * (-1, 1, 1) == pytest.approx(0.6 * performance.place(end)[-1], abs=0.002)


def test_the_face_and_the_thumbs_suit_the_avatar():
    def names(encoder, address):
        pose = act(seconds=0.1).poses[0]
        return by_name(
            [m for datagram in encoder.encode(np.array([pose]), 0, 0.0) for m in OscBundle(datagram)], address
        )

    presets = admit("presets.vrm", bytes(Remade().with_face(presets=True)))
    assert "Joy" in names(encoder(presets), "Blend/Val") and "JawOpen" in names(encoder(), "Blend/Val")
    assert "LeftThumbMetacarpal" in names(encoder(thumbs="vrm1"), "Bone/Pos").keys() - names(
        encoder(), "Bone/Pos"
    )

    jawed = admit("jawed.vrm", bytes(Remade().with_face().with_a_jaw_bone(below_m=1.475)))
    pose = act(seconds=0.1).poses[0]
    pose["face"][CHANNEL_INDEX["jawOpen"]] = 0.5
    assert Rotation.from_quat(bones_sent(encoder(jawed), pose)["Jaw"][3:]).as_rotvec(True) == pytest.approx(
        [13, 0, 0]
    )


def receive_frame(port, after_s=0.0):
    """The bones and weights of the next whole frame from that stage time on."""
    messages = []
    while True:
        bundle = list(OscBundle(port.recv(2048)))
        messages = bundle if bundle[0].address == "/VMC/Ext/Root/Pos" else messages + bundle
        bones, weights = by_name(messages, "Bone/Pos"), by_name(messages, "Blend/Val")
        last = messages[-1]
        if last.address == "/VMC/Ext/T" and last.params[0] >= after_s and len(bones) == 55:
            return bones, {name: value for name, [value] in weights.items()}


def turned_deg(one, other):
    """The most that a bone of the trunk or arms differs between two frames."""
    names = ("Spine", "Chest", "Neck", "LeftShoulder", "LeftUpperArm", "LeftLowerArm", "RightLowerArm")
    return max(np.degrees(2 * np.arccos(min(1, abs(np.dot(one[n][3:], other[n][3:]))))) for n in names)


def test_an_osc_feel_changes_the_stream(tmp_path):
    with receiver() as adas, receiver() as meis:
        show = tmp_path / "show.toml"
        outputs = f'[outputs]\nvmc = ["ada=127.0.0.1:{adas.getsockname()[1]}"]'
        show.write_text(f"[cast.ada]\n{outputs}", encoding="utf-8")
        with serving(show, "--vmc", f"mei=127.0.0.1:{meis.getsockname()[1]},face=vrm1") as server:
            start, _ = receive_frame(adas)
            idle, idle_face = receive_frame(adas, after_s=1.5)
            server.osc("/offbook/ada/feel", "anger", 1.0)
            eventually(lambda: server.get("/api/actors/ada")["emotions"])
            angry, angry_face = receive_frame(adas, after_s=server.get("/api/status")["time"] + 1.5)
            assert turned_deg(idle, angry) > max(10, 2 * turned_deg(start, idle))
            assert angry_face["BrowDownLeft"] > idle_face["BrowDownLeft"] + 0.4
            assert angry["LeftLowerArm"][0] < -0.15, "Bones have their real lengths, and left is -X."

            # A receiver that goes away, and an actor who comes late.
            adas.close()
            server.osc("/offbook/mei/enter", 3, 0)
            bones, presets = receive_frame(meis, after_s=server.get("/api/status")["time"] + 0.2)
            assert bones["Hips"][0] == pytest.approx(-3, abs=0.2) and "happy" in presets
            assert server.output.count('"mei" is not on stage') == server.output.count("proportions") == 1
