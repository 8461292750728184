import json
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from pylivelinkface import FaceBlendShape, PyLiveLinkFace
from pythonosc.osc_packet import OscPacket

from server.live.network.ports import AddressError
from server.live.output_manager import OutputManager
from server.live.outputs.targets import VmcTarget, parse_target
from tests.acting import Performance, act, cue, held, piece, run, stage_with
from tests.avatars import Remade
from tests.programs import require_program
from tests.server.live.serving import OFFBOOK, PATIENCE_S, WINDOWS, eventually, receiver
from tests.speaking import PAIR


@pytest.fixture(scope="module")
def pattern():
    """Ada holds the test pattern and looks up to her left, at Theo's side."""
    cues = (
        cue("test_pattern"),
        cue("look", target=[3, 2.5, 4], steady=True),
        cue("gain", layer="blink", value=0),
    )
    return run(stage_with(*PAIR[:1], cue("enter", "theo", position=[3, 0]), *cues), 3)


def port_of(socket):
    return socket.getsockname()[1]


def sent(kind, *targets, frames):
    """The datagrams that come over a real socket. Each target has {} for its address."""
    with receiver() as port, closing(OutputManager(rate=60)) as outputs:
        for target in targets:
            outputs.add(kind, target.format(f"127.0.0.1:{port_of(port)}"), Path())
        port.setblocking(False)
        datagrams = []
        for frame in frames:
            outputs.send(frame)
            with suppress(BlockingIOError):
                while True:
                    datagrams.append(port.recv(65536))
        return datagrams


def messages(datagrams):
    return [
        (timed.message.address, timed.message.params) for d in datagrams for timed in OscPacket(d).messages
    ]


def test_the_pattern_is_left_arm_up_right_eye_shut_and_one_step_forward_until_released():
    performance = act(
        cue("gain", layer="blink", value=0), cue("test_pattern"), cue("release", at=4), seconds=6
    )
    held, hands = 230, (performance.place("leftHand"), performance.place("rightHand"))
    assert performance.outcomes("test_pattern") == ["done"]
    assert hands[0][held, 1] > performance.place("head")[held, 1] + 0.2 and hands[0][held, 0] > 0.1
    assert hands[1][held, 1] < 1.0 and hands[0][-1, 1] < 1.0
    assert performance.face("eyeBlinkRight")[[held, -1]] == pytest.approx([1, 0], abs=0.02)
    assert performance.face("eyeBlinkLeft").max() < 0.1
    assert 0.4 < performance.place("hips")[held, 2] < 0.8


def test_targets_are_read_as_people_type_them(tmp_path):
    (tmp_path / "Hero, final.vrm").write_bytes(bytes(Remade("mei").under(scale=[1.1] * 3)))
    typed = "Guard #2 = [::1]:2, Face=VRM0,delay=.08, avatar=Hero, final.vrm,"
    expected = VmcTarget(("guard_2",), "[::1]", 2, delay=0.08, avatar="hero_final", face="vrm0")
    assert parse_target(VmcTarget, typed, tmp_path) == expected


@pytest.mark.parametrize(
    ("kind", "targets", "hint"),
    [
        ("vmc", ["127.0.0.1:39539"], "ACTOR=HOST:PORT"),
        ("vmc", ["ada=127.0.0.1"], "ACTOR=HOST:PORT"),
        ("vmc", ["ada=127.0.0.1:70000"], "1 to 65535"),
        ("vmc", ["ada=127.0.0.1:1,face=vrm2"], '"vrm1"'),
        ("vmc", ["ada=127.0.0.1:1,fase=vrm0"], 'Did you mean "face"'),
        ("vmc", ["ada=127.0.0.1:1,vrm0"], 'no setting "vrm0"'),
        ("vmc", ["ada=127.0.0.1:1,delay=80"], "0 to 2, in seconds"),
        ("vmc", ["ada=127.0.0.1:1,delay=nan"], "in seconds"),
        ("vmc", ["ada=127.0.0.1:1,avatar=hero.vrm"], "Nothing from the network can name a file"),
        ("vmc", ["ada=127.0.0.1:1", "theo=localhost:1"], "one actor"),
        ("vmc", ["ada+theo=127.0.0.1:1"], "one actor"),
        ("livelink", ["ada=127.0.0.1:1", "theo=127.0.0.1:1,subject=ada"], "another subject"),
        ("osc", ["127.0.0.1:1,parts=face+moods"], 'Did you mean "mood"'),
        ("vcm", ["ada=127.0.0.1:1"], 'Did you mean "vmc"'),
    ],
)
def test_a_bad_target_is_explained(kind, targets, hint):
    with closing(OutputManager(rate=60)) as outputs, pytest.raises(AddressError, match=hint):
        for target in targets:
            outputs.add(kind, target, None)


@pytest.mark.parametrize(
    ("settings", "ticks"),
    [("delay=0.1", [0, 1, 2, 3]), ("rate=30", [0, 2, 4, 6, 8]), ("rate=24", [0, 2, 5, 7])],
)
def test_a_delay_holds_a_stream_back_and_a_rate_thins_it(pattern, settings, ticks):
    heard = messages(sent("vmc", "ada={}," + settings, frames=pattern[:10]))
    assert [round(60 * values[0]) for address, values in heard if address == "/VMC/Ext/T"] == ticks


def test_pylivelinkface_reads_each_actor_under_an_id_of_its_own(pattern):
    packets = sent("livelink", "ada={}", "theo={},subject=Théo,rate=30", frames=pattern[-2:])
    ada, theo, later = (PyLiveLinkFace.decode(packet)[1] for packet in packets)
    assert (ada.name, theo.name, theo.fps, later._frames - ada._frames) == ("ada", "Théo", 30, 1)
    assert ada.uuid == later.uuid != theo.uuid and len(packets[0]) == 270 + 36 + 3
    assert ada.uuid == PyLiveLinkFace.decode(sent("livelink", "ada={}", frames=pattern[:1])[0])[1].uuid
    assert later._blend_shapes[:52] == pytest.approx(pattern[-1].poses[0]["face"])
    assert (
        later.get_blendshape(FaceBlendShape.EyeBlinkRight)
        > 0.99
        > 0.1
        > later.get_blendshape(FaceBlendShape.EyeBlinkLeft)
    )
    # The app's head yaws to the left and pitches up, and its eyes yaw to the right.
    assert (
        later.get_blendshape(FaceBlendShape.HeadYaw) > 0.1
        and later.get_blendshape(FaceBlendShape.HeadPitch) > 0
    )
    assert later.get_blendshape(FaceBlendShape.LeftEyeYaw) < 0


def test_live_links_settings(pattern):
    def values(settings):
        return np.array(
            PyLiveLinkFace.decode(sent("livelink", "ada={}," + settings, frames=pattern[-1:])[0])[
                1
            ]._blend_shapes
        )

    plain, mirrored, headless = values(""), values("mirror=on"), values("head=off,gain=0.5,eyes=-2")
    assert mirrored[:14] == pytest.approx([*plain[7:14], *plain[:7]])
    assert mirrored[52:58] == pytest.approx([*plain[52:55], *plain[58:]] * np.array([-1, 1, -1] * 2))
    assert headless == pytest.approx([*plain[:52] / 2, 0, 0, 0, *-2 * plain[55:]])


def test_plain_osc_carries_many_actors_their_moods_props_and_speech():
    cues = (
        piece("prop", "cup", position=[1, 0.5, 2]),
        held("anger", "theo"),
        cue("say", text="Ça va?", to="theo"),
    )
    frames = run(stage_with(*PAIR, *cues), 1.5)
    datagrams = sent("osc", "{},rate=5,parts=body+joints+face+mood+things+speech", frames=frames[:85])
    heard, theo = messages(datagrams), Performance(frames[:85], "theo")
    last = dict(heard)
    assert max(map(len, datagrams)) <= 1400 and heard[-1] == ("/stage/frame", pytest.approx([1.4, 0]))
    assert last["/stage/theo/joint/leftIndexDistal"] == pytest.approx(
        theo.place("leftIndexDistal")[-1], abs=1e-5
    )
    assert last["/stage/theo/bone/head"] == pytest.approx(theo.local("head")[-1].as_quat(), abs=1e-6)
    assert last["/stage/theo/face/browDownLeft"] == pytest.approx([theo.face("browDownLeft")[-1]])
    assert last["/stage/theo/emotion/anger"] + last["/stage/ada/emotion/anger"] == pytest.approx([0.9, 0])
    assert last["/stage/cup/place"] == [1, 0.5, 2, 0, 0, 0, 1]
    speech = [
        (address.rpartition("/")[2], values[1]) for address, values in heard if "/ada/speech/" in address
    ]
    assert speech == [("started", "Ça va?"), ("word", "Ça"), ("word", "va?"), ("finished", "Ça va?")]

    chosen = dict(messages(sent("osc", "theo+nobody={},parts=mood+speech", frames=frames)))
    assert {address.split("/")[2] for address in chosen} == {"theo", "frame"} and len(chosen) == 27


def free_port():
    with receiver() as probe:
        return port_of(probe)


def test_vmcp_reads_vmc(pattern):
    from vmcp.events import BlendShapeEvent, BoneTransformEvent
    from vmcp.facades import on_receive
    from vmcp.osc import OSC
    from vmcp.osc.backend.osc4py3 import as_comthreads

    port, bones, weights, osc = free_port(), {}, {}, OSC(as_comthreads)
    with osc.open(), closing(OutputManager(rate=60)) as outputs:
        inlet = osc.create_receiver("127.0.0.1", port, "inlet").open()
        on_receive(inlet, BoneTransformEvent, lambda event: bones.update({event.joint.value: event}))
        on_receive(inlet, BlendShapeEvent, lambda event: weights.update({event.key: event.value}))
        outputs.add("vmc", f"ada=127.0.0.1:{port}", None)
        outputs.send(pattern[-1])
        eventually(lambda: (osc.run(), len(weights))[1] == 52)
    assert len(bones) == 55 and weights["EyeBlinkRight"] > 0.99
    assert bones["Hips"].position.z == pytest.approx(pattern[-1].poses[0]["hips"][2])


def test_oscdump_reads_both_osc_streams(pattern, tmp_path):
    command, log = (
        [require_program("oscdump", "liblo (liblo-tools)"), "-L", str(port := free_port())],
        tmp_path / "log",
    )
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stdout=file) as dump,
        closing(OutputManager(60)) as outputs,
    ):
        try:
            outputs.add("vmc", f"ada=127.0.0.1:{port}", None)
            outputs.add("osc", f"127.0.0.1:{port}", None)
            wanted = (
                '/VMC/Ext/Blend/Val sf "EyeBlinkRight" 1.0',
                "/stage/ada/face/eyeBlinkRight f 1.0",
                "/stage/frame ff",
            )
            eventually(
                lambda: outputs.send(pattern[-1]) or all(line in log.read_text("utf-8") for line in wanted)
            )
        finally:
            dump.kill()


@pytest.mark.slow
def test_outputs_come_and_go_on_a_running_server_and_the_doctor_finds_the_deaf_one(server):
    def doctor():
        command = [*OFFBOOK, "doctor", "--port", str(server.port)]
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=4 * PATIENCE_S, check=False
        )

    port = free_port()
    added = server.request(
        "POST", "/api/outputs", json.dumps({"kind": "livelink", "target": f"ada=127.0.0.1:{port}"})
    )
    try:
        if eventually(lambda: server.get("/api/outputs")[0]["packets"] > 5) and not WINDOWS:
            found = doctor()
            assert (
                found.returncode == 1 and f"FAULT Live Link Face of ada to 127.0.0.1:{port}" in found.stdout
            )
            assert 'The voice "kofi" speaks' in found.stdout
        for _ in range(2):  # it starts late, and restarts
            with receiver(port) as unreal:
                assert PyLiveLinkFace.decode(unreal.recv(2048))[1].name == "ada"
                eventually(lambda: server.get("/api/outputs")[0]["problem"] is None)
    finally:
        assert server.request("DELETE", f"/api/outputs/{added.json['id']}").status == 200
    assert server.get("/api/outputs") == []
    assert server.request("DELETE", f"/api/outputs/{added.json['id']}").status == 404
    assert "Send an object" in server.request("POST", "/api/outputs", "vmc").json["error"]


def test_an_avatar_is_uploaded_and_worn(server):
    answer = server.request(
        "POST", "/api/avatars?name=../My%20Hero.glb", bytes(Remade("mei").as_gltf("mixamo"))
    ).json
    assert (answer["body"], answer["bones"]["leftHand"]) == ("my_hero", "mixamorig:LeftHand")
    server.cue({"cue": "wear", "actor": "ada", "body": "my_hero"})
    assert server.request("GET", server.get("/api/actors")[0]["avatar"]).body.startswith(b"glTF")
    refused = server.request("POST", "/api/avatars?name=x.vrm", bytes(Remade().without("leftFoot")))
    assert refused.status == 400 and "no leftFoot" in refused.json["error"]


def test_the_pattern_stands_when_its_step_is_blocked():
    wall = piece("obstacle", "wall", position=[0, 0.6], size=[4, 2, 0.4])
    performance = act(wall, cue("enter", position=[0, 0]), cue("test_pattern"), seconds=7)
    assert performance.outcomes("test_pattern") == ["done"] and performance.face("eyeBlinkRight")[-1] > 0.99
