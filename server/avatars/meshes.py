"""A file's meshes, bound anew to the 55 bones in their T-pose. Avatars and exports share this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.glb import Glb, Json
from motion.rig.skeleton import BONE_COUNT, HIPS
from server.avatars.checking import CheckedGlb
from server.avatars.errors import AvatarError

BONES_PER_VERTEX = 4
MAX_VERTICES = 1_000_000
KEPT_ATTRIBUTES = ("TEXCOORD_0", "TEXCOORD_1", "COLOR_0")


@dataclass
class Primitive:
    """One primitive, with only the vertices that it uses. Vectors are in stage space."""

    node: int
    primitive: Json
    used: Ints  # its vertices' rows in the file
    to_stage: Floats  # for each vertex, what turns a shift in the file into one here
    points: Floats
    normals: Floats | None
    triangles: Ints
    attributes: dict[str, NDArray[Any]]
    bones: Ints
    weights: Floats

    def weight_of(self, bone: int) -> Floats:
        weight: Floats = (self.weights * (self.bones == bone)).sum(axis=1)
        return weight

    def morph(self, glb: CheckedGlb, target: int) -> Floats:
        """(2, vertices, 3): how a morph target shifts the points and the normals."""
        glb.spend(2 * self.points.size)
        shifts = np.zeros((2, len(self.used), 3))
        accessors = self.primitive["targets"][target]
        for moved, kind in zip(shifts, ("POSITION", "NORMAL"), strict=True):
            if kind in accessors:
                rows = np.flatnonzero((in_file := glb.array(accessors[kind])[self.used]).any(axis=1))
                moved[rows] = _transformed(self.to_stage[rows], in_file[rows])
        shifts[1] /= np.cbrt(abs(np.linalg.det(self.to_stage[0])))  # a normal has no unit
        return shifts


def read_parts(glb: CheckedGlb, matrices: Floats, carriers: Ints) -> list[Primitive]:
    parts = []
    vertices = 0
    for node, primitive in glb.primitives():
        count = glb.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
        corners = (
            glb.array(primitive["indices"])
            if "indices" in primitive
            else np.arange(min(count, MAX_VERTICES + 1))
        )
        # Primitives often share one list of vertices.
        used, corners = np.unique(corners.ravel(), return_inverse=True)
        if (vertices := vertices + len(used)) > MAX_VERTICES:
            raise AvatarError(f"It has more than {MAX_VERTICES:,} vertices. Export it with less detail.")
        if len(corners) >= 3:
            parts.append(_part(glb, node, primitive, used, corners.reshape(-1, 3), matrices, carriers))
    return parts


def _part(
    glb: Glb, node: int, primitive: Json, used: Ints, triangles: Ints, matrices: Floats, carriers: Ints
) -> Primitive:
    vertex = {name: glb.array(accessor)[used] for name, accessor in primitive["attributes"].items()}
    to_modelled, bones, weights = _bind(glb, node, vertex, matrices, carriers)
    to_stage = np.linalg.inv(to_modelled).astype(float)
    turns = to_stage[:, :3, :3]
    points = _transformed(turns, vertex["POSITION"]) + to_stage[:, :3, 3]
    normals = None
    if "NORMAL" in vertex:
        normals = _transformed(np.linalg.inv(turns).transpose(0, 2, 1).astype(float), vertex["NORMAL"])
        normals[~normals.any(axis=1)] = 0, 1, 0
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    if np.linalg.det(turns[0]) < 0:
        triangles = triangles[:, ::-1]
    kept = {name: vertex[name] for name in KEPT_ATTRIBUTES if name in vertex}
    return Primitive(node, primitive, used, turns, points, normals, triangles, kept, bones, weights)


def carriers(glb: Glb, bone_of_node: Mapping[int, int]) -> Ints:
    """The bone that moves each node. Hair, cloth and twist bones ride on the one above them."""
    found = np.full(len(glb.nodes) + 1, HIPS)
    for node, parent in glb.order:
        found[node] = bone_of_node.get(node, found[parent])
    return found


def _bind(
    glb: Glb, node: int, vertex: dict[str, NDArray[Any]], matrices: Floats, carriers: Ints
) -> tuple[Floats, Ints, Floats]:
    """Each vertex's matrix from the pose that `matrices` give the nodes, and its bones and weights.

    That matrix's inverse gives the point that the weights carry back to the modelled one. So a body that was
    modelled with lowered arms looks as it was made when they are lowered again.
    """
    count = len(vertex["POSITION"])
    joints = np.zeros((count, 1), int)
    weights = np.ones((count, 1))
    nodes = np.array([node])
    posed = matrices[[node]]
    if "skin" in glb.nodes[node] and "JOINTS_0" in vertex:
        skin = glb.json["skins"][glb.nodes[node]["skin"]]
        nodes = np.array(skin["joints"])
        posed = matrices[skin["joints"]]
        if "inverseBindMatrices" in skin:
            posed = posed @ glb.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints, weights = (
            np.hstack([vertex[name] for name in sorted(vertex) if name.startswith(kind)])
            for kind in ("JOINTS_", "WEIGHTS_")
        )
        weights[~weights.any(axis=1), 0] = 1
        weights = weights / weights.sum(axis=1, keepdims=True)

    unposed = np.linalg.inv(posed)
    to_modelled = np.zeros((count, 4, 4))
    for joint, weight in zip(joints.T, weights.T, strict=True):
        to_modelled += weight[:, None, None] * unposed[joint]
    pulls = np.zeros((count, BONE_COUNT))
    np.add.at(pulls, (np.arange(count)[:, None], carriers[nodes[joints]]), weights)
    bones = np.argsort(-pulls, axis=1)[:, :BONES_PER_VERTEX].copy()
    strongest = np.take_along_axis(pulls, bones, axis=1)
    return to_modelled, bones, strongest / strongest.sum(axis=1, keepdims=True)


def _transformed(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector by its own matrix."""
    moved: Floats = np.einsum("vij,vj->vi", matrices, vectors)
    return moved
