"""What the Blender and Maya clients share."""

import socket
import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from clients.core.address import parse_address
from clients.core.bones import find_bones
from clients.core.errors import Trouble
from clients.core.face import FaceMap
from clients.core.retarget import Anatomy, Joint, Retarget
from clients.core.stream import Stream
from clients.core.websocket import PATIENCE_S, PING_AFTER_S, TEXT, WebSocket
from clients.core.wire import Build, Pose, chain_offsets, stage_time_s
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from tests.acting import cue
from tests.avatars import rig_name
from tests.clients.following import now_s, offsets_of, stage_of
from tests.server.live.serving import eventually, serving

UPGRADED = b"HTTP/1.1 101 Switching Protocols\r\n\r\n"


def build_of(body):
    places = chain_offsets(offsets_of(body), PARENTS)
    return Build(dict(zip(BONES, places, strict=True)), list(FACE_CHANNELS))


def vroid_name(bone):
    side = {"l": "L", "r": "R"}.get(bone[0], "C")
    return f"J_Bip_{side}_{bone.removeprefix('left').removeprefix('right')}"


@pytest.mark.parametrize(
    "name",
    [
        lambda bone: bone,
        lambda bone: "one:two:Character1_" + rig_name(bone, "ready player me"),
        lambda bone: rig_name(bone, "mixamo").replace(":", "7"),
        lambda bone: f"{rig_name(bone, 'mixamo')}_0{BONES.index(bone)}",
        lambda bone: rig_name(bone, "unreal"),
        lambda bone: rig_name(bone, "character creator"),
        vroid_name,
    ],
)
def test_bones_are_found_by_each_family_of_names(name):
    helpers = (
        ["ik_foot_l_9", "LeftHandIndex4_9"] if name("hips")[-1].isdigit() else ["ik_foot_l", "ik_hand_r"]
    )
    found = find_bones([*map(name, BONES), *helpers], [*PARENTS, -1, -1])
    assert found == {bone: index for index, bone in enumerate(BONES)}


def test_a_rig_that_is_no_humanoid_is_refused_with_what_it_lacks():
    with pytest.raises(Trouble, match=r"It has no head, rightFoot\."):
        find_bones(["other" if bone in ("head", "rightFoot") else bone for bone in BONES], PARENTS)
    with pytest.raises(Trouble, match="leftHand does not hang from its leftLowerArm"):
        find_bones(BONES, [0 if bone == "leftHand" else p for bone, p in zip(BONES, PARENTS, strict=True)])


def posed(anatomy, rig_pose):
    """Each joint's place, and its turn from rest, by SciPy."""
    places, turns = {}, {}
    for index, joint in enumerate(anatomy.joints):
        rest = Rotation.from_quat(joint.facing)
        own = rest * Rotation.from_quat(rig_pose.turns[index]) * rest.inv()
        if joint.parent < 0:
            places[joint.name], turns[joint.name] = np.array(rig_pose.hips), own
        else:
            above = anatomy.joints[joint.parent]
            offset = turns[above.name].apply(np.subtract(joint.place, above.place))
            places[joint.name], turns[joint.name] = places[above.name] + offset, turns[above.name] * own
    return places, turns


def test_a_smaller_plainer_rig_stands_on_its_soles_and_points_as_the_actor_does():
    """It is in inches, faces backwards, has high heels, and lacks several bones."""
    actor, own = build_of("theo"), build_of("mei").places
    kept = [b for b in BONES if not any(w in b for w in ("hest", "neck", "Shoulder", "Toes", "Intermediate"))]
    joints = []
    for bone, facing in zip(kept, Rotation.random(len(kept), rng=2).as_quat(), strict=True):
        parent = PARENTS[BONES.index(bone)]
        while parent >= 0 and BONES[parent] not in kept:
            parent = PARENTS[parent]
        place = np.add(own[bone], (0, 0.06, 0)) * (-39, 39, -39)
        joints.append(
            Joint(bone, kept.index(BONES[parent]) if parent >= 0 else -1, tuple(place), tuple(facing))
        )
    anatomy = Anatomy(joints, [], z_up=False)
    retarget, face = Retarget(anatomy, actor), [0] * 52

    standing, _ = posed(anatomy, retarget.apply(Pose(actor.places["hips"], [(0, 0, 0, 1)] * 55, face)))
    assert standing["leftFoot"][1] == pytest.approx(39 * (own["leftFoot"][1] + 0.06), abs=0.05)
    assert standing["leftHand"][0] > 0

    facings = dict(zip(BONES, Rotation.random(55, rng=3), strict=True))
    places, turns = posed(
        anatomy, retarget.apply(Pose((10, 1, 0), [f.as_quat() for f in facings.values()], face))
    )
    legs = [np.linalg.norm(np.subtract(p["leftUpperLeg"], p["leftFoot"])) for p in (own, actor.places)]
    travel = (places["leftUpperLeg"] + places["rightUpperLeg"])[0] / 2
    assert travel == pytest.approx(390 * legs[0] / legs[1], rel=0.02)
    for bone, child in (("leftUpperArm", "leftLowerArm"), ("rightLowerLeg", "rightFoot")):
        wanted = facings[bone].apply(np.subtract(actor.places[child], actor.places[bone]))
        found = places[child] - places[bone]
        assert found / np.linalg.norm(found) == pytest.approx(wanted / np.linalg.norm(wanted), abs=1e-6)
    about_face = Rotation.from_rotvec((0, np.pi, 0))
    assert (turns["head"].inv() * facings["head"] * about_face).magnitude() < 1e-3


@pytest.mark.parametrize(
    "wanted",
    [
        {
            "Basis": None,
            "JAWOPEN": 0.4,
            "head.jaw_open": 0.4,
            "viseme_aa": None,
            "eyeBlink_L": 1,
            "blink": None,
        },
        {"viseme_aa": 0.6, "viseme_sil": None, "viseme_O": 0, "eyesClosed": 0.5},
        {"Fcl_MTH_A": 0.6, "Fcl_EYE_Close_L": 1, "Fcl_EYE_Close_R": 0, "Fcl_EYE_Close": None},
        {"A": 0.6, "Hair_A": None, "Blink": 0.5},
    ],
)
def test_a_face_takes_arkit_names_or_else_what_stands_in(wanted):
    face = [{"jawOpen": 0.4, "eyeBlinkLeft": 1}.get(name, 0) for name in FACE_CHANNELS]
    weights = FaceMap(list(wanted), FACE_CHANNELS).weights(face)
    assert {name: weights.get(index) for index, name in enumerate(wanted)} == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("shapes", "sealed"),
    [(["viseme_aa"], [0]), (["Fcl_MTH_A"], [0]), (["jawOpen"], [0]), (["jawOpen", "mouthClose"], [0.3, 0.3])],
)
def test_the_lips_close_over_an_open_jaw_on_any_face(shapes, sealed):
    face = [0.3 * (name in ("jawOpen", "mouthClose")) for name in FACE_CHANNELS]
    assert list(FaceMap(shapes, FACE_CHANNELS).weights(face).values()) == pytest.approx(sealed)


def test_addresses():
    assert parse_address(" localhost ") == ("localhost", 8760, "", "")
    assert parse_address("http://[::1]:99/?token=a%20b") == ("::1", 99, "a b", "")
    for ending in ("", "/", "/ws", "/index.html"):
        assert parse_address(f"host/stages/a{ending}?token=t").target("/ws") == "/stages/a/ws?token=t"
    for text in ("", "a:b", "a b", "https://localhost", "a..b", "localhost:99999"):
        with pytest.raises(Trouble, match="not an address"):
            parse_address(text)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def address_of(listener):
    return parse_address(f"127.0.0.1:{listener.getsockname()[1]}")


def test_messages_arrive_whole_however_they_are_cut(listener):
    client = WebSocket(address_of(listener), "/ws", socket.AF_INET, listener.getsockname(), 0)
    long, longer = b"a" * 300, b"b" * 70_000
    data = UPGRADED + b"\x01\x02he" + b"\x89\x00" + b"\x80\x03llo" + b"\x81\x7e\x01\x2c" + long
    data += b"\x81\x7f" + len(longer).to_bytes(8) + longer
    messages = []
    with listener.accept()[0] as peer:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in (*(data[at : at + 1] for at in range(400)), data[400:]):
            peer.sendall(piece)
            messages += client.receive(0)
        eventually(lambda: messages.extend(client.receive(0)) or len(messages) == 3)
        client.close()
        assert peer.makefile("rb").read().partition(b"\r\n\r\n")[2][::6] == b"\x8a\x88"  # a pong, a close
    assert messages == [(TEXT, b"hello"), (TEXT, long), (TEXT, longer)]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (b"HTTP/1.1 404 Not Found\r\n\r\n", "is not an Offbook server"),
        (UPGRADED + b"\x81\x02[]", "is not an Offbook server"),
        (UPGRADED + b"\x82\x7f" + b"\x7f" * 8, "sent more than"),
        (UPGRADED + b'\x81\x1a{"event":"hello","wire":2}', "another version"),
    ],
)
def test_a_strange_server_is_named_as_one(listener, answer, words):
    stream = Stream(address_of(listener))
    stream.poll(0)
    with listener.accept()[0] as peer:
        peer.sendall(answer)
        eventually(lambda: stream.poll(0) or words in stream.status)


def test_a_server_that_falls_silent_is_given_up(listener):
    stream = Stream(address_of(listener))
    stream.poll(0)
    with listener.accept()[0]:
        stream.poll(PATIENCE_S - 1)
        assert "Connecting" in stream.status
        stream.poll(PATIENCE_S + PING_AFTER_S)
        assert "does not answer" in stream.status


def until(stream, wanted):
    eventually(lambda: stream.poll(time.monotonic()) or wanted())


@pytest.mark.slow
def test_a_stream_outlasts_stalls_changes_of_cast_and_restarts(tmp_path):
    with stage_of(tmp_path, ada="ada") as server:
        stream = Stream(parse_address(f"localhost:{server.port}"))
        until(stream, lambda: stream.frame)
        server.run_for(1)
        woke_s = now_s(server)
        stream.poll(time.monotonic())
        assert stage_time_s(stream.frame) < woke_s - 0.5  # the server has held back
        held = stream.frame
        until(stream, lambda: stream.frame is not held)
        assert stage_time_s(stream.frame) >= woke_s  # and does not send what was missed

        server.cue(cue("enter", "kofi", position=[40, 0]), cue("exit"))
        until(stream, lambda: stream.frame and list(stream.cast.actors) == ["kofi"])
        assert stream.cast.pose(stream.frame, stream.cast.actors["kofi"]).hips[0] == pytest.approx(
            40, abs=0.2
        )
        server.cue(cue("enter", "mei"))
        stream.want(["mei", "", "x" * 65, *(f"absent_{number}" for number in range(30))])
        until(stream, lambda: stream.frame and list(stream.cast.actors) == ["mei"])
        assert sorted(stream.cast.avatars) == ["kofi", "mei"]
        server.cue(cue("exit", "kofi"), cue("exit", "mei"))
        until(stream, lambda: "nobody is on stage" in stream.status)
    until(stream, lambda: "No server is running" in stream.status)

    with serving("--port", server.port, "--token", "a+b") as server:
        until(stream, lambda: "wants its token" in stream.status)
        stream = Stream(parse_address(server.url))
        until(stream, lambda: stream.frame)
        assert stream.address.download(stream.cast.avatars["ada"]).startswith(b"glTF")
        with pytest.raises(Trouble, match="404"):
            stream.address.download("/avatars/none.vrm")
        stream.close()
