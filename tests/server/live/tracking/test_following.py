"""Round trips: one performance goes out by our own streams, and an actor follows it."""

import math
import random
from contextlib import closing
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONES
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.live.network.guard import Guard
from server.live.tracking.feed import TrackerFeed
from server.live.tracking.reading import NotTracking
from server.live.tracking.trackers import Trackers
from tests.acting import RATE, act, cue, held, piece
from tests.server.live.serving import osc_message
from tests.server.live.tracking.tracked import as_live_link, as_vmc, dropped, tracked
from tests.skin import deepest_arm_joint, worst_slide_m

SECONDS = 7
PERFORMANCE = held("joy"), cue("gesture", name="wave"), cue("walk", to=[1.5, 1], at=1)
NOTHING = [[]] * (SECONDS * RATE)


@cache
def performer():
    """It waves, walks off and turns."""
    return act(*PERFORMANCE, seconds=SECONDS, square=True)


@cache
def alone():
    return tracked({"vmc": NOTHING[: 2 * RATE]})


def apart_deg(one, other, bone, tick=-1):
    return math.degrees((one.local(bone)[tick] * other.local(bone)[tick].inv()).magnitude())


def steady(*messages, seconds=2):
    return [[osc_message(f"/VMC/Ext/{a}", *rest).dgram for a, *rest in messages]] * (seconds * RATE)


def test_a_whole_body_and_face_come_round_as_they_left():
    follower, source = tracked({"vmc": as_vmc(performer())}), performer()
    assert max(apart_deg(follower, source, bone) for bone in BONES if "Eye" not in bone) < 2
    assert apart_deg(follower, source, "leftEye") < 3
    assert follower.poses["face"][-1] == pytest.approx(source.poses["face"][-1], abs=0.1)
    # Two ticks behind all through the walk, from where the follower stood.
    aside = (follower.place("hips")[-1] - source.place("hips")[-1]) * (1, 0, 1)
    for bone in ("hips", "leftToes", "rightHand"):
        behind = follower.place(bone)[2 * RATE :] - aside - source.place(bone)[2 * RATE - 2 : -2]
        assert np.abs(behind).max() < 0.05
    assert follower.face("eyeBlinkLeft")[RATE:].max() > 0.9 * source.face("eyeBlinkLeft")[RATE:].max() > 0.5


@pytest.mark.slow
def test_a_smaller_actor_goes_from_where_it_stands_with_its_feet_on_the_floor():
    entrance = cue("enter", "mei", position=[5, 5], facing=90)
    follower = tracked({"vmc": as_vmc(performer())}, entrance, actor="mei")
    legs = follower.avatar.rig.leg_length / performer().avatar.rig.leg_length
    x, _, z = (performer().place("hips")[-1] - performer().place("hips")[0]) * legs
    assert follower.place("hips")[-1, [0, 2]] == pytest.approx([5 + z, 5 - x], abs=0.15)
    lowest = np.minimum(follower.place("leftToes")[:, 1], follower.place("rightToes")[:, 1])
    assert lowest == pytest.approx(lowest[0], abs=0.03)


@pytest.mark.parametrize("actor", ["mei", "kofi"])
def test_the_feet_of_another_build_do_not_slide(actor):
    entrance = cue("enter", actor)
    assert worst_slide_m(tracked({"vmc": as_vmc(performer())}, entrance, actor=actor)) < 0.003


def test_a_tracked_hand_is_kept_out_of_the_body():
    across = Rotation.from_euler("zy", [-75, -80], degrees=True).as_quat() * (
        1,
        -1,
        -1,
        1,
    )  # in Unity's space
    fold = Rotation.from_euler("y", -100, degrees=True).as_quat() * (1, -1, -1, 1)
    arm = [
        ("Bone/Pos", bone, 0.0, 0.0, 0.0, *map(float, q))
        for bone, q in (("LeftUpperArm", across), ("LeftLowerArm", fold))
    ]
    follower = tracked({"vmc": steady(*arm)})
    assert follower.place("leftHand")[-1, 0] < 0.1 and deepest_arm_joint(follower)[0] < 0.005


def test_nothing_pops_at_a_take_over_a_gap_a_hand_back_or_a_dropped_stream():
    stream = dropped(dropped(dropped(as_vmc(performer()), 0, 0.8), 2, 2.3), 5, SECONDS)
    follower = tracked({"vmc": stream}, cue("track", weight=0, at=2.9), cue("track", at=3.4))
    assert follower.acceleration().max() < 80
    assert np.abs(np.diff(follower.face("mouthSmileLeft"))).max() < 0.06
    assert follower.face("mouthSmileLeft")[[round(0.7 * RATE), 5 * RATE, -1]] == pytest.approx(
        [0, 1, 0], abs=0.15
    )
    told = [(e["event"], round(e["time"], 1)) for e in follower.events if e["event"] != "cue.done"]
    assert told == [("tracking.started", 0.8), ("tracking.stopped", 5.5)]
    assert sum(len(frame.cues) for frame in follower.frames) == 3, "A take holds no cue for a packet."


@pytest.mark.parametrize(
    ("wish", "cues"),
    [("vmc,regions=left_arm", []), ("vmc", [cue("track", region="Left Arm", only=True), cue("stop", at=3)])],
)
def test_a_region_is_taken_and_the_rest_left_alone(wish, cues):
    cues = [cue("gain", layer="resting", value=0), *cues]  # a posture may rest one arm on the other
    follower, free = (tracked({wish: stream}, *cues) for stream in (as_vmc(performer()), NOTHING))
    for bone in ("leftUpperArm", "leftIndexProximal"):
        assert apart_deg(follower, performer(), bone) < 2 < apart_deg(free, performer(), bone)
    assert follower.place("rightHand") == pytest.approx(free.place("rightHand"), abs=1e-4)
    assert follower.face("mouthSmileLeft") == pytest.approx(free.face("mouthSmileLeft"))


def test_live_link_brings_the_head_and_face_and_wins_them_from_vmc():
    looker = act(held("anger"), cue("look", target=[2, 1, 2], steady=True), seconds=SECONDS)
    follower = tracked({"livelink": as_live_link(looker), "vmc": as_vmc(performer())})
    heads = [p.local("neck")[-1] * p.local("head")[-1] for p in (follower, looker)]
    assert math.degrees((heads[0] * heads[1].inv()).magnitude()) < 2 < 10 < math.degrees(heads[1].magnitude())
    assert follower.face("browDownLeft")[-1] == pytest.approx(looker.face("browDownLeft")[-1], abs=0.02)
    assert apart_deg(follower, performer(), "leftUpperArm") < 2


@pytest.mark.slow
def test_a_mirror_swaps_the_sides():
    # The way that its hips first face is taken as ahead, so they start square.
    source = act(cue("gain", layer="movement", value=0), *PERFORMANCE, seconds=SECONDS)
    follower = tracked({"vmc,mirror=on": as_vmc(source)})
    assert follower.place("leftHand")[-1] == pytest.approx(
        source.place("rightHand")[-1] * (-1, 1, 1), abs=0.06
    )


@pytest.mark.slow
def test_the_root_is_the_trackers_until_it_is_handed_back_and_a_seat_keeps_it():
    stream = steady(("Bone/Pos", "Hips", 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0), seconds=5)
    walks = cue("walk", to=[0, 1], at=0.2), cue("track", region="root", weight=0, at=0.4)
    follower = tracked({"vmc": stream}, *walks, cue("walk", to=[0, 1], at=0.4))
    assert follower.outcomes("walk") == ["root_owned", "done"]

    stool = piece("seat", "stool", position=[0, -0.5]), cue("sit", on="stool")
    seated = tracked({"vmc": NOTHING + as_vmc(performer())[: 3 * RATE]}, *stool)
    assert seated.place("hips")[-1] == pytest.approx(seated.place("hips")[SECONDS * RATE], abs=0.03)
    assert seated.place("hips")[-1, 1] < 0.7 and seated.face("mouthSmileLeft")[-1] > 0.7


@pytest.mark.parametrize(
    ("name", "channel"),
    [
        ("A", "jawOpen"),
        ("oh", "mouthFunnel"),
        ("Blink_R", "eyeBlinkRight"),
        ("Sorrow", "browInnerUp"),
        ("happy", "mouthSmileRight"),
        ("CheekPuff", "cheekPuff"),
        ("noseSneer_L", "noseSneerLeft"),
    ],
)
def test_each_vocabulary_moves_the_face_and_leaves_what_it_does_not_name(name, channel):
    follower = tracked({"vmc": steady(("Blend/Val", name, 1.0), ("Blend/Val", "Hat", 1.0), ("Blend/Apply",))})
    assert follower.face(channel)[-1] > 0.55
    assert follower.face("eyeBlinkLeft") == pytest.approx(alone().face("eyeBlinkLeft"))


def test_the_eyes_bones_and_shapes_agree_whichever_is_sent():
    by_shape = tracked({"vmc": steady(("Blend/Val", "LookLeft", 0.5), ("Blend/Apply",))})
    left = 0.0, 0.0, 0.0, 0.0, -math.sin(math.radians(8.5)), 0.0, math.cos(math.radians(8.5))
    by_bone = tracked({"vmc": steady(("Bone/Pos", "LeftEye", *left), ("Bone/Pos", "RightEye", *left))})
    for follower in (by_shape, by_bone):
        assert follower.local("rightEye")[-1].as_rotvec(True) == pytest.approx([0, 17, 0], abs=0.1)
        assert follower.face("eyeLookOutLeft")[-1] == pytest.approx(0.5, abs=0.01)


def test_what_the_performer_walks_during_a_pause_does_not_move_the_actor():
    stage, trackers = LiveStage(), Trackers("127.0.0.1", Guard())
    stage.take(parse_cues([cue("enter"), {"cue": "pause", "at": 0.5}]))
    with closing(trackers):
        feed = trackers.add("vmc", "ada=0")
    for tick in range(3 * RATE):
        z = min(max(tick / RATE - 1, 0.0), 0.8)
        feed.hear(steady(("Bone/Pos", "Hips", 0.0, 1.0, z, 0.0, 0.0, 0.0, 1.0))[0][0], "", tick / RATE)
        stage.take(parse_cues([{"cue": "resume"}] * (tick == 2 * RATE)))
        trackers.drive(stage, tick / RATE)
        stage.step()
    assert stage.describe("ada")["position"] == pytest.approx([0, 0, 0], abs=0.01) and stage.time > 1


def test_a_second_sender_waits_until_the_first_has_stopped():
    feed = TrackerFeed("vmc", "ada=0")
    smile, jaw, apply = steady(("Blend/Val", "Fun", 1.0), ("Blend/Val", "A", 1.0), ("Blend/Apply",))[0]
    for packet, sender in ((smile, "one"), (apply, "one"), (jaw, "two"), (apply, "two")):
        feed.hear(packet, sender, 0.0)
    assert feed.read().carried.sum() == 2
    for packet in (jaw, apply):
        feed.hear(packet, "two", 1.0)
    assert feed.read().carried.sum() == 1


@pytest.mark.parametrize("kind", ["vmc", "livelink"])
@pytest.mark.slow
def test_damaged_packets_never_spoil_the_actor(kind):
    chance, stream, checker = random.Random(3), [], TrackerFeed(kind, "ada=0")
    for datagrams in {"vmc": as_vmc, "livelink": as_live_link}[kind](performer())[: 3 * RATE]:
        stream.append([])
        for datagram in map(bytearray, datagrams):
            for _ in range(3):
                at = chance.randrange(len(datagram) - 4)
                datagram[at : at + 4] = chance.choice(
                    [b"\x7f\x80\0\0", b"\xff" * 4, bytes(4), chance.randbytes(4)]
                )
            try:
                checker.hear(bytes(datagram), "", 0.0)
            except NotTracking:
                continue
            stream[-1].append(bytes(datagram))
    poses = tracked({kind: stream}).poses
    assert sum(map(len, stream)) > RATE and np.abs(poses["hips"]).max() < 20
    assert np.linalg.norm(poses["rotations"], axis=2) == pytest.approx(1, abs=1e-3)
    assert 0 <= poses["face"].min() <= poses["face"].max() <= 1
