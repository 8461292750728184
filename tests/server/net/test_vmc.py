import socket
from contextlib import closing

import numpy as np
import pytest
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder

from motion.face.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, BONES
from server.net.ports import AddressError
from server.net.vmc.faces import FACES
from server.net.vmc.sender import VmcSender
from server.net.vmc.targets import Target, parse_targets
from server.net.vmc.template import Template
from server.stage.frame import POSE
from server.stage.parsing import parse_cue
from server.stage.stage import Stage
from tests.server.net.serving import PATIENCE_S, eventually, osc_message, serving

UNITY_THUMBS = {"ThumbMetacarpal": "ThumbProximal", "ThumbProximal": "ThumbIntermediate"}


def capital(name):
    return name[0].upper() + name[1:]


def by_name(messages, address):
    return {m.params[0]: m.params[1:] for m in messages if m.address == f"/VMC/Ext/{address}"}


def sent(pose, face="arkit"):
    datagrams = Template(FACES[face]).fill(pose, np.zeros((55, 3)), 0.0)
    return [message for datagram in datagrams for message in OscBundle(bytes(datagram))]


def test_the_bytes_are_those_python_osc_would_build():
    chance = np.random.default_rng(1)
    pose = chance.random(POSE.itemsize // 4, np.float32).view(POSE)[0]
    offsets = chance.random((55, 3))
    expected = [osc_message("/VMC/Ext/Root/Pos", "root", *[0.0] * 6, 1.0)]
    positions = [pose["hips"].tolist(), *offsets[1:].tolist()]
    for bone, (x, y, z), (i, j, k, w) in zip(BONES, positions, pose["rotations"].tolist(), strict=True):
        part = bone.removeprefix("left").removeprefix("right")
        name = capital(bone.replace(part, UNITY_THUMBS.get(part, part)))
        expected.append(osc_message("/VMC/Ext/Bone/Pos", name, -x, y, z, i, -j, -k, w))
    for name, weight in zip(FACE_CHANNELS, pose["face"].tolist(), strict=True):
        expected.append(osc_message("/VMC/Ext/Blend/Val", capital(name), weight))
    expected += [osc_message(f"/VMC/Ext/{a}", *v) for a, *v in (["Blend/Apply"], ["OK", 1], ["T", 2.5])]

    for datagram in map(bytes, Template(FACES["arkit"]).fill(pose, offsets, 2.5)):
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


def test_targets_are_read():
    assert parse_targets(["Ada=localhost:1", "ada=localhost:1", "Guard #2=[::1]:2, face=VRM0,delay=.08"]) == [
        Target("ada", "localhost", 1, "arkit"),
        Target("guard_2", "[::1]", 2, "vrm0", 0.08),
    ]


@pytest.mark.parametrize(
    ("texts", "hint"),
    [
        (["127.0.0.1:39539"], "ACTOR=HOST:PORT"),
        (["ada=127.0.0.1"], "ACTOR=HOST:PORT"),
        (["ada=127.0.0.1:70000"], "1 to 65535"),
        (["ada=127.0.0.1:1,face=vrm2"], "face=vrm1"),
        (["ada=127.0.0.1:1,delay=80"], "in seconds, from 0 to 2"),
        (["ada=127.0.0.1:1,delay=nan"], "in seconds"),
        (["ada=127.0.0.1:1", "theo=127.0.0.1:1"], "one actor"),
    ],
)
def test_a_bad_target_is_explained(texts, hint):
    with pytest.raises(AddressError, match=hint):
        parse_targets(texts)


def receiver():
    opened = socket.socket(type=socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    opened.settimeout(PATIENCE_S)
    return opened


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


def test_a_delay_holds_the_stream_back_by_whole_ticks():
    stage = Stage(rate=50)
    stage.take([parse_cue({"cue": "enter", "actor": "ada"})])
    with receiver() as port:
        [target] = parse_targets([f"ada=127.0.0.1:{port.getsockname()[1]},delay=0.08"])
        with closing(VmcSender(target, stage.rate)) as sender:
            for _ in range(7):
                sender.send(stage.step())
        port.settimeout(0.1)
        times_s = []
        with pytest.raises(TimeoutError):
            while True:
                times_s += [m.params[0] for m in OscBundle(port.recv(2048)) if m.address == "/VMC/Ext/T"]
    assert times_s == pytest.approx([0, 0.02, 0.04])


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
