"""Cues, events, the status, masks and the root, through the component and a real server."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.acting import cue
from tests.avatars import Remade
from tests.clients.unity.playing import imported, placed
from tests.server.live.serving import eventually, serving
from tests.taking import frames_of, written

pytestmark = pytest.mark.slow

LEFT_ARM = 32


@pytest.fixture
def rig():
    return imported(Remade().with_any_axes())


def warnings(player):
    return [line["warning"] for line in player.told if "warning" in line]


def test_cues_go_out_and_each_actor_hears_its_own_events(server, player, rig):
    player.add("ada", rig, server.port, stage=placed((10, 0, 0)))
    player.add("theo", rig, server.port)
    player.next("theo", "live", bool)
    assert player.outcome("ada", player.call("ada", "Feel", "anger", 0.9, True))["event"] == "cue.done"
    assert server.get("/api/actors/ada")["emotions"]["anger"] > 0
    assert player.outcome("ada", player.call("ada", "WalkTo", [11, 0, 0.6]))["event"] == "cue.done"
    assert server.get("/api/actors/ada")["position"] == pytest.approx([-1, 0, 0.6], abs=0.1)
    for call in (("Gesture", "nod"), ("LookAt", [10, 1.5, 3]), ("Cue", "mood", {"arousal": 0.5})):
        assert player.outcome("ada", player.call("ada", *call))["event"] == "cue.done"
    player.call("ada", "Say", text := 'Élise said "no".')
    assert player.next("ada", "text", since=0)["text"] == text

    refusal = player.outcome("ada", player.call("ada", "Feel", "angre"))
    assert 'Did you mean "angry"' in refusal["error"]
    assert warnings(player) == [f"Offbook: {refusal['error']}"]
    assert {event["actor"] for event in player.all("theo", "event")} <= {"theo"}


def test_the_status_says_why_nothing_moves(server, player, rig):
    player.add("zoe", rig, server.port)
    player.add("generic", rig | {"humanoid": {}}, server.port, actor="ada")
    player.add("lost", rig, server.port, server="not an address")
    player.next("zoe", "status", lambda status: '"zoe" is not on stage, which has ada, theo' in status)
    player.next("generic", "status", lambda status: "set Animation Type to Humanoid" in status)
    player.next("lost", "status", lambda status: "is not an address" in status)
    assert len(warnings(player)) == 3, "Each is logged once."

    player.call("zoe", "Cue", "enter")
    assert "Playing Zoe" in player.next("zoe", "live", bool)["status"]
    player.order("lost", set={"server": server.url, "actor": "Theo"})
    assert "Playing Theo" in player.next("lost", "live", bool)["status"]
    player.order("lost", set={"actor": "The Stranger"})
    server.cue(cue("enter", "extra", name="The Stranger"))
    player.next("lost", "status", lambda status: "Playing The Stranger" in status)


def test_it_needs_the_token_and_follows_a_restarted_server(player, rig):
    with serving("--token", "a&b c") as first:
        player.add("ada", rig, first.port)
        player.next("ada", "status", lambda status: "token" in status)
        assert player.call("ada", "Hush") is None
        player.order("ada", set={"token": "a&b c"})
        old_s = player.next("ada", "time", lambda time_s: time_s > 1)["time"]
    player.next("ada", "status", lambda status: "offbook serve" in status)
    with serving("--port", first.port):
        first_s = player.next("ada", "time")["time"]
        assert first_s != old_s
        player.next("ada", "time", lambda time_s: time_s > first_s + 0.2)
        assert player.outcome("ada", player.call("ada", "Feel", "joy"))["event"] == "cue.done"


def test_a_mask_leaves_the_rest_to_the_engine_and_rides_on_it(server, player, rig):
    player.add("whole", rig, server.port, actor="ada")
    player.add("arm", rig, server.port, ["jawOpen"], actor="ada", parts=LEFT_ARM, root=placed((5, 0, 5)))
    player.order(
        "arm", bone={"name": rig["nodes"][rig["humanoid"]["Spine"]]["name"], **placed(turn_deg=(30, 0, 0))}
    )
    first = player.next("arm", "bones")
    server.cue({"cue": "gesture", "actor": "ada", "name": "wave", "hand": "left"})
    arm = player.next("arm", "time", lambda time_s: time_s > first["time"] + 1)
    whole = player.next("whole", "time", lambda time_s: time_s == arm["time"], since=0)

    def hand_from_chest(seen):
        chest, hand = np.array(seen["bones"]["UpperChest"]), np.array(seen["bones"]["LeftHand"])
        return Rotation.from_quat(chest[3:]).inv().apply(hand[:3] - chest[:3])

    assert hand_from_chest(arm) == pytest.approx(hand_from_chest(whole), abs=1e-4)
    assert arm["bones"]["LeftHand"] != first["bones"]["LeftHand"]
    assert all(
        arm["bones"][bone] == first["bones"][bone] for bone in ("Hips", "Head", "RightHand", "LeftFoot")
    )
    assert (arm["root"][:3], arm["shapes"]) == ([5, 0, 5], {})


def test_the_engine_can_own_the_root_and_hand_it_back(server, player, rig):
    root = placed((1, 0.5, 1), (0, 90, 0))
    player.add("ada", rig, server.port, root=root, engineOwnsRoot=True)
    eventually(lambda: server.get("/api/actors/ada")["position"] == pytest.approx([-1, 0, 1], abs=0.02))
    eventually(lambda: (server.get("/api/actors/ada")["facing"] + 90 + 2) % 360 < 4)
    seen = player.next("ada", "bones", lambda bones: bones["LeftFoot"][2] > 1 > bones["RightFoot"][2])
    assert seen["root"] == pytest.approx(root["position"] + root["rotation"])
    assert seen["bones"]["Hips"][:3] == pytest.approx([1, 1.4, 1], abs=0.2)
    assert player.outcome("ada", player.call("ada", "WalkTo", [0, 0, 0]))["reason"] == "root_owned"

    player.order("ada", set={"actor": "theo"})
    eventually(lambda: server.get("/api/actors/theo")["position"][0] < 0)
    player.order("ada", enabled=False)
    eventually(lambda: server.get("/api/status")["clients"] == 0)
    server.cue(cue("walk", to=[-1, 4]), cue("walk", "theo", to=[-1, -3]))
    eventually(lambda: server.get("/api/actors/ada")["position"][2] > 1.3)
    eventually(lambda: server.get("/api/actors/theo")["position"][2] < -0.3)


def test_it_holds_and_goes_back_with_a_replay(player, rig, tmp_path):
    take = written(tmp_path / "walk.take", frames_of(cue("enter"), cue("walk", to=[0, 9]), seconds=4))
    with serving(take, verb="play") as replay:
        player.add("ada", rig, replay.port)
        player.next("ada", "live", bool)
        hips = []
        for to_s in (3, 1):
            replay.cue({"cue": "pause"}, {"cue": "seek", "to": to_s})
            hips.append(player.next("ada", "time", pytest.approx(to_s, abs=0.02).__eq__)["bones"]["Hips"])
        assert hips[0][2] > hips[1][2] + 1
        replay.cue({"cue": "resume"})
        player.next("ada", "time", lambda time_s: 1.1 < time_s < 2.9)
