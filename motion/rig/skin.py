"""Read the skeleton and skin of a VRM 1.0 file that rests in a T-pose with unrotated nodes."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.glb import Glb
from motion.rig.skeleton import BONES


class RestSkin(NamedTuple):
    """A body in its T-pose, in metres."""

    joints: Floats  # (55, 3)
    skin: Floats  # (vertices, 3)
    skin_bones: Ints  # the bone that moves each vertex most


def read_rest_skin(vrm: bytes) -> RestSkin:
    glb = Glb(vrm)
    nodes, places, humanoid = glb.nodes, glb.rest[:, :3, 3], glb.vrm["humanoid"]["humanBones"]
    bone_nodes = [humanoid[bone]["node"] for bone in BONES]
    bone_of_node = np.full(len(nodes), -1)
    bone_of_node[bone_nodes] = range(len(BONES))

    skin, skin_bones = [], []
    for node in (node for node in nodes if "skin" in node):
        binding = glb.json["skins"][node["skin"]]
        joint_nodes = np.array(binding["joints"])
        to_bone_space = glb.array(binding["inverseBindMatrices"]).reshape(-1, 4, 4)  # column-major
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            bound, joints, weights = (
                glb.array(primitive["attributes"][name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            strongest = joints[np.arange(len(joints)), weights.argmax(axis=1)]
            matrices = to_bone_space[strongest]
            local = np.einsum("vi,vij->vj", bound, matrices[:, :3, :3]) + matrices[:, 3, :3]
            skin.append(local + places[joint_nodes[strongest]])
            skin_bones.append(bone_of_node[joint_nodes[strongest]])
    return RestSkin(places[bone_nodes], np.concatenate(skin), np.concatenate(skin_bones))
