"""Read the skeleton and skin of a VRM 1.0 file that rests in a T-pose with unrotated nodes."""

import json
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motion.core.compiled import Floats, Ints
from motion.rig.skeleton import BONES

COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Shape(NamedTuple):
    """A body in its T-pose, in metres."""

    joints: Floats  # (55, 3)
    skin: Floats  # (vertices, 3)
    skin_bones: Ints  # the bone that moves each vertex most


class _Glb:
    def __init__(self, data: bytes) -> None:
        (json_size,) = struct.unpack_from("<I", data, 12)
        self.document: dict[str, Any] = json.loads(data[20 : 20 + json_size])
        self.binary = memoryview(data)[28 + json_size :]

    def read(self, accessor_index: int) -> NDArray[Any]:
        accessor = self.document["accessors"][accessor_index]
        view = self.document["bufferViews"][accessor["bufferView"]]
        component, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", component.itemsize * width), component.itemsize)
        return np.ndarray((accessor["count"], width), component, self.binary, start, strides)


def read_shape(vrm: bytes) -> Shape:
    glb = _Glb(vrm)
    nodes = glb.document["nodes"]
    places = _node_places(nodes)
    humanoid = glb.document["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]
    bone_nodes = [humanoid[bone]["node"] for bone in BONES]
    bone_of_node = np.full(len(nodes), -1)
    bone_of_node[bone_nodes] = range(len(BONES))

    skin, skin_bones = [], []
    for node in (node for node in nodes if "skin" in node):
        binding = glb.document["skins"][node["skin"]]
        joint_nodes = np.array(binding["joints"])
        to_bone_space = glb.read(binding["inverseBindMatrices"]).reshape(-1, 4, 4)  # column-major
        for primitive in glb.document["meshes"][node["mesh"]]["primitives"]:
            bound, joints, weights = (
                glb.read(primitive["attributes"][name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            strongest = joints[np.arange(len(joints)), weights.argmax(axis=1)]
            matrices = to_bone_space[strongest]
            local = np.einsum("vi,vij->vj", bound, matrices[:, :3, :3]) + matrices[:, 3, :3]
            skin.append(local + places[joint_nodes[strongest]])
            skin_bones.append(bone_of_node[joint_nodes[strongest]])
    return Shape(places[bone_nodes], np.concatenate(skin), np.concatenate(skin_bones))


def _node_places(nodes: list[dict[str, Any]]) -> Floats:
    parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}

    def place(index: int) -> Floats:
        own = np.array(nodes[index].get("translation", (0, 0, 0)), np.float64)
        return own + place(parents[index]) if index in parents else own

    return np.array([place(index) for index in range(len(nodes))])
