"""Ada as other programs would have saved her, and the other people's avatars where they are at hand."""

import json
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from server.avatars.registry import CAST_FOLDER

OTHERS = Path(__file__).parent.parent.parent / "shared" / "data" / "avatars"

# VRM's name, then Mixamo's, Unreal's and Character Creator's. S and s stand for the side.
_NAMES = """
hips Hips pelvis Hip
spine Spine spine_01 Waist
chest Spine1 spine_03 Spine01
upperChest Spine2 spine_05 Spine02
neck Neck neck_01 NeckTwist01
head Head head Head
jaw Jaw jaw JawRoot
Eye {S}Eye eye_{s} {s}_Eye
UpperLeg {S}UpLeg thigh_{s} {s}_Thigh
LowerLeg {S}Leg calf_{s} {s}_Calf
Foot {S}Foot foot_{s} {s}_Foot
Toes {S}ToeBase ball_{s} {s}_ToeBase
Shoulder {S}Shoulder clavicle_{s} {s}_Clavicle
UpperArm {S}Arm upperarm_{s} {s}_Upperarm
LowerArm {S}ForeArm lowerarm_{s} {s}_Forearm
Hand {S}Hand hand_{s} {s}_Hand
"""
_FINGERS = {"Thumb": "Thumb", "Index": "Index", "Middle": "Mid", "Ring": "Ring", "Little": "Pinky"}


def others_avatar(name):
    if not (OTHERS / name).exists():
        pytest.skip("Other people's avatars are not part of the project.")
    return OTHERS / name


def rig_name(bone, family):
    side, part = re.fullmatch("(left|right)?(.*)", bone).groups("")
    rows = {row.split()[0]: row.split()[1:] for row in _NAMES.strip().splitlines()}
    for finger, short in _FINGERS.items():
        long = "Pinky" if finger == "Little" else finger
        joints = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
        for n, joint in enumerate((*joints, "Distal"), 1):
            rows[finger + joint] = f"{{S}}Hand{long}{n}", f"{long.lower()}_0{n}_{{s}}", f"{{s}}_{short}{n}"
    mixamo, unreal, creator = rows[part]
    return {
        "mixamo": "mixamorig:" + mixamo.format(S=side.title()),
        "ready player me": mixamo.format(S=side.title()),
        "unreal": unreal.format(s=side[:1]),
        "character creator": "CC_Base_" + creator.format(s=side[:1].upper()),
    }[family]


class Remade:
    """A cast member's file, by name or as bytes, to be changed. Its first 55 nodes are the bones."""

    def __init__(self, body="ada"):
        data = body if isinstance(body, bytes) else (CAST_FOLDER / f"{body}.vrm").read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.json, self.data = json.loads(data[20:end]), bytearray(data[end + 8 :])
        self.nodes, self.vrm = self.json["nodes"], self.json["extensions"]["VRMC_vrm"]
        self.bones = {name: bone["node"] for name, bone in self.vrm["humanoid"]["humanBones"].items()}

    def __bytes__(self):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data

    def array(self, index, width):
        accessor = self.json["accessors"][index]
        view, kind = self.json["bufferViews"][accessor["bufferView"]], accessor["componentType"]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        kind = {5121: "u1", 5123: "<u2", 5126: "<f4"}[kind]
        return np.frombuffer(self.data, kind, accessor["count"] * width, start).reshape(-1, width)

    def as_gltf(self, family):
        del self.json["extensions"], self.json["extensionsUsed"]
        for bone, node in self.bones.items():
            self.nodes[node]["name"] = rig_name(bone, family)
        return self

    def without(self, *words):
        for bone in [bone for bone in self.bones if any(word in bone for word in words)]:
            del self.vrm["humanoid"]["humanBones"][bone]
            self.nodes[self.bones.pop(bone)]["name"] = "other"
        return self

    def posed(self, **turns_deg):
        for bone, turn in turns_deg.items():
            self.nodes[self.bones[bone]]["rotation"] = (
                Rotation.from_rotvec(turn, degrees=True).as_quat().tolist()
            )
        return self

    def in_an_a_pose(self):
        for side, sign in (("left", 1), ("right", -1)):
            turns = {
                "UpperArm": (0, 0, -48),
                "LowerArm": (0, -25, 0),
                "UpperLeg": (0, 0, 9),
                "Foot": (0, 0, -9),
            }
            self.posed(**{side + bone: np.multiply(turn, sign) for bone, turn in turns.items()})
        return self

    def with_any_axes(self):
        """Each bone's own axes point anywhere, and nothing moves."""
        skin, turns = self.json["skins"][0], Rotation.random(55, rng=1)
        parents = {
            child: index for index, node in enumerate(self.nodes) for child in node.get("children", ())
        }
        for index, node in enumerate(self.nodes[:55]):
            undo = turns[parents[index]].inv() if parents.get(index, 55) < 55 else Rotation.identity()
            node["translation"] = undo.apply(node["translation"]).tolist()
            own = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1)))
            node["rotation"] = (undo * own * turns[index]).as_quat().tolist()
        for matrix, joint in zip(self.array(skin["inverseBindMatrices"], 16), skin["joints"], strict=True):
            columns = matrix.reshape(4, 4)[:, :3]
            columns[:] = turns[joint].inv().apply(columns)
        return self

    def under(self, **transform):
        scene = self.json["scenes"][0]
        self.nodes.append({"name": "Armature", "children": scene["nodes"], **transform})
        scene["nodes"] = [len(self.nodes) - 1]
        return self

    def with_face(self, **expressions):
        """Only these expressions, each made of ARKit shapes, or with "presets" only the VRM's own."""
        names = self.json["meshes"][0].pop("extras")["targetNames"]
        node = next(index for index, node in enumerate(self.nodes) if node.get("mesh") == 0)
        presets = self.vrm["expressions"]["preset"] if expressions.pop("presets", False) else {}
        custom = {
            name: {
                "morphTargetBinds": [
                    {"node": node, "index": names.index(s), "weight": w} for s, w in shapes.items()
                ]
            }
            for name, shapes in expressions.items()
        }
        self.vrm["expressions"] = {"preset": presets, "custom": custom}
        return self

    def with_a_jaw_bone(self, below_m):
        joints = self.json["skins"][0]["joints"]
        for primitive in self.json["meshes"][0]["primitives"]:
            attributes = primitive["attributes"]
            bones, points = self.array(attributes["JOINTS_0"], 4), self.array(attributes["POSITION"], 3)
            chin = (points[:, 1] < below_m) & (points[:, 2] > 0.09)
            bones[chin[:, None] & (bones == joints.index(self.bones["head"]))] = joints.index(
                self.bones["jaw"]
            )
        return self
