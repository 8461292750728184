"""Bind a file's vertices to the 55 bones, in a pose of our choosing. Avatars and exports share this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.glb import Glb
from motion.rig.skeleton import BONE_COUNT, HIPS

TRIANGLES = 4  # a primitive's mode
BONES_PER_VERTEX = 4


class Binding(NamedTuple):
    """A row for each vertex.

    The inverse of `to_modelled` gives the points that the weights carry back to the modelled ones. So a body
    that was modelled with lowered arms looks as it was made when they are lowered again.
    """

    to_modelled: Floats  # the matrix from the chosen pose
    bones: Ints
    weights: Floats


def carriers(glb: Glb, bone_of_node: Mapping[int, int]) -> Ints:
    """The bone that moves each node. Hair, cloth and twist bones ride on the one above them."""
    found = np.full(len(glb.nodes) + 1, HIPS)
    for node, parent in glb.order:
        found[node] = bone_of_node.get(node, found[parent])
    return found


def bind(glb: Glb, node: int, vertex: dict[str, NDArray[Any]], matrices: Floats, carriers: Ints) -> Binding:
    """`matrices` are the nodes' in the chosen pose."""
    count = len(vertex["POSITION"])
    joints, weights = np.zeros((count, 1), int), np.ones((count, 1))
    nodes, posed = np.array([node]), matrices[[node]]
    if "skin" in glb.nodes[node] and "JOINTS_0" in vertex:
        skin = glb.json["skins"][glb.nodes[node]["skin"]]
        nodes, posed = np.array(skin["joints"]), matrices[skin["joints"]]
        if "inverseBindMatrices" in skin:
            posed = posed @ glb.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints, weights = (
            np.hstack([vertex[name] for name in sorted(vertex) if name.startswith(kind)])
            for kind in ("JOINTS_", "WEIGHTS_")
        )
        weights[~weights.any(axis=1), 0] = 1
        weights = weights / weights.sum(axis=1, keepdims=True)

    unposed, to_modelled = np.linalg.inv(posed), np.zeros((count, 4, 4))
    for joint, weight in zip(joints.T, weights.T, strict=True):
        to_modelled += weight[:, None, None] * unposed[joint]
    pulls = np.zeros((count, BONE_COUNT))
    np.add.at(pulls, (np.arange(count)[:, None], carriers[nodes[joints]]), weights)
    bones = np.argsort(-pulls, axis=1)[:, :BONES_PER_VERTEX].copy()
    strongest = np.take_along_axis(pulls, bones, axis=1)
    return Binding(to_modelled, bones, strongest / strongest.sum(axis=1, keepdims=True))


def transformed(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector by its own matrix."""
    moved: Floats = np.einsum("vij,vj->vi", matrices, vectors)
    return moved
