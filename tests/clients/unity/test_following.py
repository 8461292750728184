"""The component follows a real server. The truth is a second client's frames, posed by SciPy."""

import asyncio

import aiohttp
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.avatars import Remade
from tests.clients.unity.playing import FLIP_POINT, FLIP_TURN, imported, placed, playing, unity_name
from tests.server.live.listening import receive
from tests.server.live.serving import serving

pytestmark = pytest.mark.slow

Z_UP_CENTIMETRES = {"rotation": [0.5**0.5, 0, 0, 0.5**0.5], "scale": [100] * 3}
STAGE = placed((3, 1, -2), (0, 70, 0))
LAP_S, MOST_LAPS = 4, 12
VISEMES = ["Head.viseme_aa", "Head.viseme_O", "eyesClosed", "Extra", "cheek_a"]
VROID = ["Face.M_F00_000_Fcl_MTH_A", "Fcl_EYE_Close", "Fcl_EYE_Close_L", "Fcl_EYE_Close_R", "Fcl_MTH_Angry"]


def avatars():
    palms_forward = {"leftLowerArm": (-80, 0, 0), "rightLowerArm": (-80, 0, 0)}
    return {
        "t_pose": Remade().as_gltf("mixamo"),
        "a_pose": Remade("kofi").in_an_a_pose().with_any_axes().as_gltf("mixamo"),
        "palms": Remade("mei")
        .posed(**palms_forward)
        .with_any_axes()
        .as_gltf("mixamo")
        .under(rotation=[0, 1, 0, 0]),
        "few_bones": Remade()
        .without("upperChest", "neck", "Shoulder", "Toes", "Eye", "Index")
        .with_any_axes(),
    }


class Performance:
    def __init__(self, hello, frames, player):
        self.hello, self.frames, self.player = hello, frames, player

    def shown(self, character):
        return [s for s in self.player.all(character, "ticks") if set(s["ticks"]) <= self.frames.keys()]

    def pairs(self, character, actor):
        """The character's bones and shapes, beside its actor's joints and face at the same times."""
        index = [member["id"] for member in self.hello["actors"]].index(actor)
        offsets, names = self.hello["actors"][index]["offsets"], map(unity_name, self.hello["bones"])
        shown = self.shown(character)
        assert len(shown) > 30
        before, after = ([self.frames[s["ticks"][end]] for s in shown] for end in (0, 1))
        share = np.array(
            [
                [(s["time"] - a.time) / (b.time - a.time or 1)]
                for s, a, b in zip(shown, before, after, strict=True)
            ]
        )
        assert ((share > 0.1) & (share < 0.9)).any(), "It never blended two frames."

        def ends(field):
            return [np.array([getattr(frame.actors[index], field) for frame in f]) for f in (before, after)]

        def blended(field):
            first, last = ends(field)
            return first + share * (last - first)

        joints, turns, rotations = [], [], ends("rotations")
        for bone, parent in enumerate(self.hello["parents"]):
            first, last = (Rotation.from_quat(FLIP_TURN * quats[:, bone]) for quats in rotations)
            own = first * Rotation.from_rotvec(share * (first.inv() * last).as_rotvec())
            if parent < 0:
                joints.append(FLIP_POINT * blended("hips"))
            else:
                joints.append(joints[parent] + turns[parent].apply(FLIP_POINT * offsets[bone]))
            turns.append(turns[parent] * own if parent >= 0 else own)
        bones = {bone: np.array([s["bones"][bone] for s in shown]) for bone in shown[0]["bones"]}
        face = dict(zip(self.hello["face"], blended("face").T, strict=True))
        shapes = {shape: np.array([s["shapes"][shape] for s in shown]) / 100 for shape in shown[0]["shapes"]}
        return bones, dict(zip(names, joints, strict=True)), shapes, face


async def perform(server, player):
    async with aiohttp.ClientSession() as session, session.ws_connect(server.ws_url) as socket:
        hello, frames = await receive(socket), {}
        rigs = {name: imported(file) for name, file in avatars().items()}
        arkit = [
            f"blendShape1.CC_{n.upper().replace('LEFT', '_L').replace('RIGHT', '_R')}" for n in hello["face"]
        ]
        shapes = {"t_pose": [*arkit, "viseme_aa"], "a_pose": VISEMES, "palms": VROID}
        for name, rig in rigs.items():
            player.add(name, rig, server.port, shapes.get(name, ()), delay=0.3)
        giant = imported(Remade().with_any_axes().under(**Z_UP_CENTIMETRES))
        player.add(
            "giant", giant, server.port, actor="T Pose", root=placed(scale=0.02), stage=STAGE, delay=0.3
        )
        player.add("stranger", imported(Remade("theo").in_an_a_pose()), server.port, actor="palms", delay=0.3)
        await asyncio.to_thread(player.next, "stranger", "live", bool)
        performed = Performance(hello, frames, player)
        for lap in range(MOST_LAPS):  # a busy machine draws few frames in each
            for lane, name in enumerate(rigs):
                server.cue(
                    {"cue": "walk", "actor": name, "to": [2 * lane + 0.5, 2 + 2 * lap]},
                    {"cue": "gesture", "actor": name, "name": "wave", "hand": "left"},
                    {"cue": "say", "actor": name, "text": "Oh, how far apart we are.", "gestures": False},
                )
            until_s = server.get("/api/status")["time"] + LAP_S
            while not frames or frames[max(frames)].time < until_s:
                if not isinstance(message := await receive(socket), dict):
                    frames[message.tick] = message
            if len(performed.shown("stranger")) > 60:
                break
        assert server.get("/api/status")["clients"] == 2, "The six characters share one connection."
        return performed


@pytest.fixture(scope="module")
def performance(built, tmp_path_factory):
    folder, show = tmp_path_factory.mktemp("show"), ""
    for lane, (name, file) in enumerate(avatars().items()):
        (folder / f"{name}.glb").write_bytes(bytes(file))
        show += f'[cast.{name}]\nbody = "{name}.glb"\nposition = [{2 * lane}, 0]\nfacing = 40\n'
    (folder / "show.toml").write_text(show, encoding="utf-8")
    with playing(built) as player:
        with serving(folder / "show.toml", "--rate", 30) as server:
            performed = asyncio.run(perform(server, player))
        yield performed


def furthest_m(bones, joints):
    return max(np.linalg.norm(bones[bone][:, :3] - joints[bone], axis=1).max() for bone in bones)


@pytest.mark.parametrize("name", ["t_pose", "a_pose", "palms", "few_bones"])
def test_every_joint_of_the_same_avatar_is_within_a_millimetre(performance, name):
    bones, joints, _, _ = performance.pairs(name, name)
    if name == "few_bones":
        joints["Chest"] = joints["UpperChest"]  # the top of its spine
    print(f"{name}: {len(bones)} joints, at most {furthest_m(bones, joints) * 1000:.3f} mm off")
    assert np.ptp(joints["Hips"][:, 2]) > 1
    assert furthest_m(bones, joints) < 0.001


def test_left_is_on_the_left(performance):
    bones, *_ = performance.pairs("a_pose", "a_pose")
    assert bones["LeftHand"][:, 1].max() > bones["RightHand"][:, 1].max() + 0.1, "The left hand waved."
    assert bones["LeftUpperLeg"][-1, 0] < bones["RightUpperLeg"][-1, 0], "Facing +Z in Unity, left is -X."


def test_travel_is_scaled_to_a_rig_twice_the_size_on_a_moved_stage(performance):
    bones, joints, _, _ = performance.pairs("giant", "t_pose")
    turn = Rotation.from_quat(STAGE["rotation"])
    assert furthest_m(bones, {b: STAGE["position"] + turn.apply(2 * j) for b, j in joints.items()}) < 0.001
    last = performance.player.all("giant", "root")[-1]
    assert last["root"][:3] == pytest.approx(
        [last["bones"]["Hips"][0], 1, last["bones"]["Hips"][2]], abs=1e-4
    )


def test_another_body_points_its_limbs_the_same_way_and_stands_on_the_floor(performance):
    bones, joints, _, _ = performance.pairs("stranger", "palms")
    for start, end in [
        ("UpperArm", "LowerArm"),
        ("LowerArm", "Hand"),
        ("Hand", "MiddleProximal"),
        ("LowerLeg", "Foot"),
    ]:
        ours, theirs = (b["Left" + end][:, :3] - b["Left" + start][:, :3] for b in (bones, joints))
        ours, theirs = (way / np.linalg.norm(way, axis=1, keepdims=True) for way in (ours, theirs))
        assert abs(ours - theirs).max() < 0.001
    theo = Remade("theo")
    ankle_m = sum(
        theo.nodes[theo.bones[b]]["translation"][1]
        for b in ("hips", "leftUpperLeg", "leftLowerLeg", "leftFoot")
    )
    lower_m = np.minimum(bones["LeftFoot"][:, 1], bones["RightFoot"][:, 1])
    assert np.median(lower_m) == pytest.approx(ankle_m, abs=0.025)


def test_arkit_shapes_are_found_under_any_prefix_and_leave_the_visemes_alone(performance):
    _, _, shapes, face = performance.pairs("t_pose", "t_pose")
    assert face["jawOpen"].max() > 0.1
    assert np.array(list(shapes.values())) == pytest.approx(np.array(list(face.values())), abs=1e-4)
    assert [name.split("CC_")[1].replace("_L", "LEFT").replace("_R", "RIGHT") for name in shapes] == [
        n.upper() for n in face
    ]
    assert "52 of 52" in performance.player.all("t_pose", "ticks")[-1]["status"]


@pytest.mark.parametrize(
    ("name", "driven"),
    [("a_pose", VISEMES[:3]), ("palms", [VROID[0], "Fcl_EYE_Close_L", "Fcl_EYE_Close_R"])],
)
def test_visemes_and_vrm_shapes_stand_in(performance, name, driven):
    _, _, shapes, face = performance.pairs(name, name)
    assert list(shapes) == driven
    assert np.corrcoef(shapes[driven[0]], face["jawOpen"])[0, 1] > 0.6
    assert shapes[driven[2]] == pytest.approx(face["eyeBlinkRight"], abs=0.1)


def test_a_face_with_no_known_shape_says_so(performance):
    assert "The face stays still" in performance.player.all("few_bones", "ticks")[-1]["status"]
