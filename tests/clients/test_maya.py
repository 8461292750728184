"""The packed module, on a model of Maya, beside a real server and a real export."""

import ast
import copy
import runpy
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from clients.maya.joints import to_angles
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from server.cli.commands.plugins import plugins
from server.shows.perform import perform
from tests.acting import cue, held, stage_with
from tests.avatars import rig_name
from tests.clients.following import now_s, offsets_of, stage_of, truth_of, worst_mm
from tests.clients.model_of_maya import ORDERS, Maya, turning
from tests.server.exports.scene import errors, exported, silent
from tests.server.live.serving import eventually

A_POSE_DEG = {"leftUpperArm": -45, "rightUpperArm": 45, "leftUpperLeg": 8, "leftFoot": -8}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    plugins(folder := tmp_path_factory.mktemp("maya"))
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with stage_of(folder, ada="ada") as server:
        yield server


@pytest.fixture(scope="module")
def take(folder):
    scene = cue("enter", position=[1, -2], facing=170), held("joy"), cue("walk", to=[3, -1])
    perform(stage_with(*scene), 1, path := folder / "1st scene.take", silent)
    exported(path, folder / "export", "glb wav", reduce_mm=0.5)
    return path


def add_ada(maya, bound):
    """With HumanIK's names, A-posed, and with every attribute of a joint's matrix at random."""
    rng, paths, turns = np.random.default_rng(1), {}, []
    group = maya.add("|group", "transform", scale=2.5, rotate=(0.3, 1, 0.2), translate=(50, 7, 20))
    for bone, parent, offset in zip(BONES, PARENTS, offsets_of("ada"), strict=True):
        above = paths[BONES[parent]] if parent >= 0 else maya.add(f"{group}|a:Character1_Reference", "joint")
        if bone == "leftHand":
            above = maya.add(f"{above}|a:Character1_LeftForeArmRoll", "joint", rotate=(1, 0, 0))
        path = paths[bone] = maya.add(
            f"{above}|a:Character1_{rig_name(bone, 'ready player me')}",
            "joint",
            rotateOrder=int(rng.integers(6)),
            offsetParentMatrix=turning(rng.normal(size=3)),
            **{name: rng.normal(size=3) for name in ("rotate", "rotateAxis", "jointOrient")},
        )
        turn = turns[parent] if parent >= 0 else turning((np.pi / 2 * (maya.up == "z"), 0, 0))
        turns.append(turning((0, 0, np.radians(A_POSE_DEG.get(bone, 0)))) @ turn)
        start = maya.world(paths[BONES[parent]] if parent >= 0 else "")[3]
        place = start + np.append(offset, 0) @ turn * 100
        local = place @ np.linalg.inv(maya.nodes[path]["offsetParentMatrix"] @ maya.world(above))
        maya.nodes[path] |= {f"translate{axis}": value for axis, value in zip("XYZ", local, strict=False)}
    maya.rests = {b: maya.world(paths[b])[:3, :3] @ t[:3, :3].T for b, t in zip(BONES, turns, strict=True)}
    if bound:  # and then left in some other pose
        for path in paths.values():
            maya.nodes[path]["bindPose"] = maya.getAttr(f"{path}.worldMatrix[0]")
        for path in paths.values():
            maya.nodes[path]["rotateY"] += rng.normal()
        maya.nodes[paths["hips"]]["translateX"] += 30
    aliases = {name[0].upper() + name[1:]: f"weight[{2 * index}]" for index, name in enumerate(FACE_CHANNELS)}
    maya.nodes["skin"] = {"type": "skinCluster", "joint": paths["head"], "mesh": "head"}
    maya.nodes["face"] = {"type": "blendShape", "mesh": "head", "aliases": aliases}
    maya.nodes["face"] |= dict.fromkeys(aliases.values(), 0.125)
    maya.paths = paths


@pytest.fixture
def start(folder, monkeypatch):
    """Load the plug-in as the .mod file says, open its window, and give it Ada's skeleton."""

    def start(bound=True, **scene):
        add_ada(maya := Maya(**scene), bound)
        module = folder / "maya" / (folder / "maya/offbook.mod").read_text(encoding="utf-8").split()[-1]
        monkeypatch.syspath_prepend(module / "scripts")
        for name, stand_in in maya.modules().items():
            monkeypatch.setitem(sys.modules, name, stand_in)
        maya.plug_in = runpy.run_path(str(module / "plug-ins/offbook_menu.py"))
        maya.plug_in["initializePlugin"](None)
        maya.press("Live Preview and Takes...")
        maya.selection = [maya.paths["leftFoot"]]
        maya.press("Use Selected")
        return maya

    yield start
    if "offbook_maya.plugin" in sys.modules:
        sys.modules["offbook_maya.plugin"].window.close()
    for name in [name for name in sys.modules if name.startswith("offbook_maya")]:
        del sys.modules[name]


def connect(maya, server):
    next(c for c in maya.controls.values() if c.get("label") == "Address")["text"] = server.url
    maya.press("Connect")
    until(maya, "Following with 56 bones and 52 shapes.")
    return sys.modules["offbook_maya.plugin"].window.live.preview.stream


def until(maya, words):
    eventually(lambda: maya.fire("timer") or words in maya.words())


def look(maya):
    to_stage = turning((-np.pi / 2 * (maya.up == "z"), 0, 0))
    worlds = {bone: maya.world(path) @ to_stage for bone, path in maya.paths.items()}
    return {
        "joints": {bone: world[3, :3] / 100 for bone, world in worlds.items()},
        "turns": {
            b: Rotation.from_matrix((np.linalg.inv(maya.rests[b]) @ w[:3, :3]).T) for b, w in worlds.items()
        },
        "face": {
            name: maya.nodes["face"][f"weight[{2 * index}]"] for index, name in enumerate(FACE_CHANNELS)
        },
    }


def values(maya):
    return {
        (path, k): v for path, node in maya.nodes.items() for k, v in node.items() if isinstance(v, float)
    }


@pytest.mark.slow
@pytest.mark.parametrize(("up", "bound"), [("y", True), ("z", False)])
def test_a_skeleton_follows_to_a_millimetre_and_is_put_back(start, server, up, bound):
    before = values(maya := start(bound, up=up))
    stream, asked_s = connect(maya, server), now_s(server)
    eventually(lambda: maya.fire("timer") or np.frombuffer(stream.frame, "<f8", 1, 16) > asked_s)
    seen, truth = look(maya), truth_of(server, stream.frame, stream.cast.actors, "ada")
    assert worst_mm(seen["joints"], truth.places) < 1
    assert max((seen["turns"][bone].inv() * truth.turns[bone]).magnitude() for bone in BONES) < np.radians(1)
    assert seen["face"] == pytest.approx(truth.face)
    maya.fire("kBeforeSave")
    assert values(maya) == before
    maya.fire("timer")
    assert values(maya) != before
    maya.press("Disconnect")
    assert values(maya) == before and not maya.undo_steps and not maya.callbacks


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["kBeforeNew", "kBeforeOpen", "closing", "unloading"])
def test_no_callback_outlives_the_scene_window_or_plug_in(start, server, ending):
    before = values(maya := start())
    connect(maya, server)
    if ending == "closing":
        maya.controls["offbookWindow"]["closeCommand"]()
    elif ending == "unloading":
        maya.plug_in["uninitializePlugin"](None)
        assert not {"offbookMenu", "offbookWindow"} & set(maya.controls)
    else:
        maya.fire(ending)
    assert not maya.callbacks and values(maya) == before


@pytest.mark.slow
def test_the_window_says_why_a_joint_does_not_move(start, server):
    connect(maya := start(), server)
    maya.locked.add(f"{maya.paths['head']}.rotateY")
    until(maya, "a:Character1_Head.rotateY is locked")
    maya.sources[f"{maya.paths['hips']}.rotate"] = maya.createNode("HIKState2SK") + ".out"
    until(maya, "HIKState2SK drives a:Character1_Hips.rotateX")
    maya.nodes = {path: node for path, node in maya.nodes.items() if "LeftHand" not in path}
    until(maya, "It has no leftHand.")


@pytest.mark.parametrize(("trax", "starts"), [(False, (5, 100)), (True, (5,))])
def test_a_take_becomes_clips_with_sound_in_one_undo_step(start, take, folder, trax, starts):
    maya = start(fps=30)
    maya.folder = folder / "export"
    next(c for c in maya.controls.values() if "Trax" in c.get("label", ""))["value"] = trax
    for maya.time in starts:
        maya.press("Import Take...")
    assert not maya.dialogs and not maya.open_chunks and len(maya.undo_steps) == len(starts)
    assert maya.end == starts[-1] + 29
    wav = (maya.folder / "ada.wav").as_posix()
    sounds = [(node["file"], node["offset"]) for node in maya.nodes.values() if node["type"] == "audio"]
    assert sounds == [(wav, first) for first in starts]
    assert [clip.get("audio") for clip in maya.clips] == ([None] if trax else [None, wav] * 2)
    assert maya.clips[0]["name"] == "_1st_scene_ada"
    for first in starts:
        moments = [maya.go_to(first + frame) or look(maya) for frame in (0, 11, 29)]
        joint_mm, weight = errors(moments, take, np.divide((0, 11, 29), 30))
        assert joint_mm < 1 and weight < 0.006
    turns = [keys for plug, (_, keys) in maya.clips[0]["curves"].items() if ".rotate" in plug]
    assert np.abs(np.diff(turns)).max() < np.pi


def test_a_retake_mutes_the_take_that_it_overlaps_and_no_other(start, take, folder):
    maya = start(fps=30)
    maya.folder = folder / "export"
    for maya.time in 5, 35, 45:
        maya.press("Import Take...")
    assert [clip["startTime"] for clip in maya.clips if clip.get("mute")] == [35, 35]  # motion and voice
    moments = [maya.go_to(first + 11) or look(maya) for first in (5, 45)]
    assert errors(moments, take, [11 / 30] * 2)[0] < 1


def test_an_import_that_fails_leaves_the_scene_as_it_was(start, take, folder):
    before = values(maya := start())
    maya.folder, nodes = folder / "export", copy.copy(maya.nodes)
    maya.locked.add(f"{maya.paths['head']}.rotateY")
    maya.press("Import Take...")
    assert "cannot play ada. a:Character1_Head.rotateY is locked" in maya.dialogs.pop()
    maya.locked.clear()
    maya.sound = lambda **_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        maya.press("Import Take...")
    assert values(maya) == before and maya.nodes.keys() <= nodes.keys()
    assert not (maya.clips or maya.sources or maya.undo_steps or maya.open_chunks)


@pytest.mark.parametrize("order", range(6))
def test_angles_make_the_turn_in_every_order_and_run_on(order):
    rng, middle = np.random.default_rng(order), "xyz".index(ORDERS[order][1])
    for case in range(100):
        angles = rng.uniform(-20, 20, 3)
        angles[middle] = (angles[middle], np.pi / 2, -np.pi / 2)[case % 3]  # which locks the gimbal
        matrix = turning(angles, ORDERS[order])
        turn = tuple(Rotation.from_matrix(matrix[:3, :3].T).as_quat())
        assert turning(to_angles(turn, order, (0, 0, 0)), ORDERS[order]) == pytest.approx(matrix, abs=1e-6)
        assert to_angles(turn, order, tuple(angles + 0.01)) == pytest.approx(angles, abs=0.03)


def test_the_module_needs_only_maya_and_python_3_7(folder):
    imported = set()
    for path in folder.glob("maya/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 7))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"maya", "offbook_maya"} and "threading" not in imported
