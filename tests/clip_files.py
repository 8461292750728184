"""One known motion, written as the files and rigs of other programs. SciPy does all of the turning."""

import base64
import io
import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.glb import glb_header
from motion.rig.skeleton import BONE_INDEX, BONES, PARENTS
from server.avatars.gltf_builder import GltfBuilder
from server.avatars.registry import built_in_avatar
from tests.avatars import OTHERS, rig_name

FRAMES, RATE = 21, 30
LIMBS = [
    (side + start, side + end)
    for side in ("left", "right")
    for start, end in (
        ("UpperArm", "LowerArm"),
        ("LowerArm", "Hand"),
        ("UpperLeg", "LowerLeg"),
        ("LowerLeg", "Foot"),
    )
]
_PARTS = "hips spine chest upperChest neck head UpperLeg LowerLeg Foot Toes Shoulder UpperArm LowerArm Hand"
# S, s and C stand for Left, l and L. A dash is a bone that the rig lacks.
_NAMES = {
    "cmu": "Hips LowerBack Spine Spine1 Neck Head {S}UpLeg {S}Leg {S}Foot {S}ToeBase {S}Shoulder {S}Arm"
    " {S}ForeArm {S}Hand",
    "asf": "root lowerback upperback thorax lowerneck head {s}femur {s}tibia {s}foot {s}toes {s}clavicle"
    " {s}humerus {s}radius {s}hand",
    "biped": "Bip01~Pelvis Bip01~Spine Bip01~Spine1 Bip01~Spine2 Bip01~Neck Bip01~Head Bip01~{C}~Thigh"
    " Bip01~{C}~Calf Bip01~{C}~Foot Bip01~{C}~Toe0 Bip01~{C}~Clavicle Bip01~{C}~UpperArm Bip01~{C}~Forearm"
    " Bip01~{C}~Hand",
    "daz": "hip abdomen - chest neck head {s}Thigh {s}Shin {s}Foot {s}Toe {s}Collar {s}Shldr"
    " {s}ForeArm {s}Hand",
    "genesis": "hip abdomenLower chestLower chestUpper neckLower head {s}ThighBend {s}Shin {s}Foot {s}Toe"
    " {s}Collar {s}ShldrBend {s}ForearmBend {s}Hand",
    "rigify": "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006 DEF-thigh.{C}"
    " DEF-shin.{C} DEF-foot.{C} DEF-toe.{C} DEF-shoulder.{C} DEF-upper_arm.{C} DEF-forearm.{C} DEF-hand.{C}",
    "100style": "Hips Chest Chest2 Chest3 Neck Head {S}Hip {S}Knee {S}Ankle {S}Toe {S}Collar {S}Shoulder"
    " {S}Elbow {S}Wrist",
    "smpl": "pelvis spine1 spine2 spine3 neck head {S}_hip {S}_knee {S}_ankle {S}_foot {S}_collar"
    " {S}_shoulder {S}_elbow {S}_wrist",
    "biovision": "Hips - - Chest - Head {S}UpLeg {S}LowLeg {S}Foot - - {S}UpArm {S}LowArm {S}Hand",
}
FAMILIES = (*_NAMES, "vrm", "mixamo", "ready player me", "unreal", "character creator")
_ODD_PARENTS = {
    "biped": {"UpperLeg": "spine", "Shoulder": "neck"},
    "rigify": {"UpperLeg": None, "Shoulder": None, "UpperArm": None},
}
# In degrees, on the left, where the motion is at its fullest.
_TURNS = {
    **{"hips": (8, 50, 4), "spine": (10, 5, 3), "chest": (6, -8, 0), "upperChest": (4, 6, -3)},
    **{"neck": (8, 10, 0), "head": (-10, 25, 5), "jaw": (12, 0, 0), "Eye": (5, 10, 0)},
    **{"UpperLeg": (-40, 10, 8), "LowerLeg": (65, 0, 0), "Foot": (-15, 5, 0), "Toes": (-20, 0, 0)},
    **{"Shoulder": (0, -5, 10), "UpperArm": (20, -30, 40), "LowerArm": (0, -80, 0), "Hand": (30, 10, -20)},
    **{"IndexProximal": (0, 0, -40), "MiddleIntermediate": (0, 0, -60), "ThumbProximal": (0, 25, 0)},
}
STANDING = {"UpperArm": (0, 0, -78)}
REST_POSES = {
    "T": {},
    "A": {"UpperArm": (0, 0, -45), "LowerArm": (0, -25, 0), "UpperLeg": (0, 0, 9), "Foot": (0, 0, -9)},
    "arms down": {"UpperArm": (0, 0, -90)},
    "splayed, soles too": {"UpperLeg": (0, 0, 20)},
}
Y_UP = np.eye(3)
Z_UP = Rotation.from_euler("x", 90, degrees=True).as_matrix()


def others_clips(pattern):
    if not (found := sorted(OTHERS.parent.glob(pattern))):
        pytest.skip("Other people's clips are not part of the project.")
    return found


def frame_time_s(path, rate):
    """Blender takes a rounded one at its word."""
    written = re.search(rb"Frame Time:\s*(\S+)", path.read_bytes())
    return float(written[1]) if written else 1 / rate


def _split(bone):
    return re.fullmatch("(left|right)?(.*)", bone).groups("")


def name_in(family, bone):
    side, part = _split(bone)
    if family not in _NAMES:
        return bone if family == "vrm" else rig_name(bone, family)
    names = dict(zip(_PARTS.split(), _NAMES[family].split(), strict=True))
    if (
        family == "biped"
        and (finger := BONE_INDEX["left" * bool(side) + part] - BONE_INDEX["leftHand"] - 1) >= 0
    ):
        names[part] = f"Bip01~{{C}}~Finger{finger // 3}{finger % 3 or ''}"
    name = names.get(part, "-").format(S=side.title(), s=side[:1], C=side[:1].upper())
    return None if name == "-" else name.replace("~", " ")


def _turns(table, shares):
    """As matrices, (frames, bones, 3, 3). The right side mirrors the left."""
    vectors = np.array(
        [
            np.multiply(table.get(p, (0, 0, 0)), (1, -1, -1) if s == "right" else 1)
            for s, p in map(_split, BONES)
        ]
    )
    turns = Rotation.from_rotvec((np.reshape(shares, (-1, 1, 1)) * vectors).reshape(-1, 3), degrees=True)
    return turns.as_matrix().reshape(-1, len(BONES), 3, 3)


class Posed(NamedTuple):
    places: np.ndarray  # (frames, bones, 3)
    turns: np.ndarray  # (frames, bones, 3, 3), in the scene


def _posed(rest, hips, local):
    places, turns = np.zeros(local.shape[:3]), local.copy()
    places[:, 0] = hips
    for bone, parent in enumerate(PARENTS[1:], 1):
        places[:, bone] = places[:, parent] + turns[:, parent] @ (rest[bone] - rest[parent])
        turns[:, bone] = turns[:, parent] @ local[:, bone]
    return Posed(places, turns)


def played(animation):
    local = Rotation.from_quat(animation.rotations.reshape(-1, 4)).as_matrix()
    return _posed(animation.rest, animation.hips, local.reshape(len(animation.hips), -1, 3, 3))


def angles_deg(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def limb_error_deg(places, others):
    """`others` has places by bone."""
    return max(
        angles_deg(
            places[:, BONE_INDEX[end]] - places[:, BONE_INDEX[start]], others[end] - others[start]
        ).max()
        for start, end in LIMBS
    )


@cache
def _rest():
    return built_in_avatar("ada").rig.rest.astype(float)


class Acted:
    """It stands with its arms down, and then turns, steps and lifts its arms."""

    def __init__(self, family="mixamo", rest="T", up=Y_UP, unit_m=0.01, frames=FRAMES, lead=None):
        self.names = {bone: name for bone in BONES if (name := name_in(family, bone))}
        shares = np.linspace(0, 1, frames) ** 2
        local = _turns(STANDING, np.ones(frames)) @ _turns(_TURNS, shares)
        local[:, [bone not in self.names for bone in BONES]] = np.eye(3)
        hips = _rest()[0] + np.outer(shares, (0.5, 0.15, 1.0)) + (0.3, 0, -0.2)
        if lead is not None:
            local, hips = np.concatenate([_turns(lead, 1), local]), np.vstack([hips[:1], hips])
        self.truth = _posed(_rest(), hips, local)
        self.parents = {bone: self._parent(bone, _ODD_PARENTS.get(family, {})) for bone in self.names}
        # How each bone has turned from the T-pose when its own axes are the file's.
        if rest == "along X":
            self.zero = np.array([self._along_x(bone) for bone in range(len(BONES))])
        else:
            self.zero = up @ _posed(_rest(), 0, _turns(REST_POSES[rest], 1)).turns[0]
        self.up, self.unit_m = up, unit_m

    def _parent(self, bone, odd):
        if (part := _split(bone)[1]) in odd:
            return odd[part]
        while (index := PARENTS[BONE_INDEX[bone]]) >= 0 and (bone := BONES[index]) not in self.names:
            pass
        return bone if index >= 0 else None

    def _along_x(self, bone):
        side, part = _split(BONES[bone])
        if not side or part in ("Eye", "UpperLeg", "LowerLeg"):
            return Rotation.from_euler("z", 90 if "Leg" in part else -90, degrees=True).as_matrix()
        turn = 90 if part in ("Foot", "Toes") else 180 * (side == "right")
        return Rotation.from_euler("y", turn, degrees=True).as_matrix()

    def offset(self, bone):
        index, parent = BONE_INDEX[bone], BONE_INDEX.get(self.parents[bone])
        if parent is None:
            return self.zero[0] @ _rest()[index] / self.unit_m
        return self.zero[parent] @ (_rest()[index] - _rest()[parent]) / self.unit_m

    def _world(self, bone):
        if bone is None:
            return np.zeros(3), Rotation.identity()
        places, turns = (it[:, BONE_INDEX[bone]] for it in self.truth)
        return places @ self.up.T / self.unit_m, Rotation.from_matrix(
            self.up @ turns @ self.zero[BONE_INDEX[bone]].T
        )

    def local(self, bone):
        (place, turn), (from_place, from_turn) = self._world(bone), self._world(self.parents[bone])
        return from_turn.inv().apply(place - from_place), from_turn.inv() * turn

    def children(self, bone):
        return [child for child, parent in self.parents.items() if parent == bone]

    def bvh(self, order="ZXY", positions="needed", rate=RATE):
        """`positions` may also be on "all" joints, or be "added" to their offsets."""
        lines, columns = ["HIERARCHY", "ROOT Reference", "{", "OFFSET 0 0 0", "CHANNELS 0"], []

        def add(bone):
            (shifts, turns), offset = self.local(bone), self.offset(bone)
            channels = [f"{axis}rotation" for axis in order]
            if positions != "needed" or not np.allclose(shifts, offset):
                channels = [f"{axis}position" for axis in "XYZ"] + channels
                columns.append(shifts - offset * (positions == "added"))
            columns.append(turns.as_euler(order, degrees=True, suppress_warnings=True))
            lines.extend([f"JOINT {self.names[bone]}", "{", "OFFSET {:.6f} {:.6f} {:.6f}".format(*offset)])
            lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
            for child in self.children(bone):
                add(child)
            lines.extend(["End Site", "{", "OFFSET 0 0 0", "}"] * (not self.children(bone)) + ["}"])

        for root in self.children(None):
            add(root)
        rows = [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
        return "\n".join(
            [*lines, "}", "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / rate:.7f}", *rows, ""]
        )

    def gltf(self, *animations, times_s=None, morphs=None):
        """Each animation after the first starts one frame further in. `morphs` has weights by name."""
        file = Built(io.BytesIO())
        nodes = {None: file.node(None, name="Armature", scale=[self.unit_m] * 3)}
        for bone, name in self.names.items():
            nodes[bone] = file.node(
                nodes[self.parents[bone]], name=name, translation=self.offset(bone).tolist()
            )
        curves = {}
        for bone in self.names:
            shifts, turns = self.local(bone)
            curves |= {(nodes[bone], "translation"): shifts, (nodes[bone], "rotation"): turns.as_quat()}
        if morphs:
            mesh = file.add("meshes", {"primitives": [], "extras": {"targetNames": list(morphs)}})
            curves[file.node(None, name="Mesh", mesh=mesh), "weights"] = np.transpose(list(morphs.values()))
        times_s = np.arange(len(self.truth.places)) / RATE if times_s is None else times_s
        for first, name in enumerate(animations or ["Take"]):
            times = file.accessor(times_s[first:, None].astype("<f4"))
            channels, samplers = [], []
            for (node, path), values in curves.items():
                rows = values[first:].reshape(-1, 1 if path == "weights" else values.shape[1])
                channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                samplers.append({"input": times, "output": file.accessor(rows.astype("<f4"))})
            file.add("animations", {"name": name, "channels": channels, "samplers": samplers})
        return file

    def errors(self, animation):
        """The worst distance of a bone that it has in mm, and the worst turn in degrees."""
        found, bones = played(animation), [BONE_INDEX[bone] for bone in self.names]
        places, turns = (it[-len(found.places) :] for it in self.truth)
        wrong = found.turns[:, animation.has_bone] @ turns[:, animation.has_bone].swapaxes(2, 3)
        if "chest" not in self.names:  # its lone spine bones play others
            wrong = wrong[:, 3:]
        turn_deg = np.degrees(Rotation.from_matrix(wrong.reshape(-1, 3, 3)).magnitude().max())
        bones = [bone for bone in bones if animation.has_bone[bone] and ("chest" in self.names or bone > 3)]
        return 1000 * np.linalg.norm(found.places - places, axis=2)[:, bones].max(), turn_deg


class Built(GltfBuilder):
    def __bytes__(self):
        self.json["buffers"] = [{"byteLength": self.data.tell()}]
        return glb_header(self.json, self.data.tell()) + self.data.getvalue()

    def as_text(self, uri=None):
        uri = uri or f"data:application/octet-stream;base64,{base64.b64encode(self.data.getvalue()).decode()}"
        return json.dumps(self.json | {"buffers": [{"byteLength": self.data.tell(), "uri": uri}]})


def saved(path: Path, contents):
    path.write_bytes(contents.encode() if isinstance(contents, str) else bytes(contents))
    return path
