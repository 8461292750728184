"""A file's meshes, bound anew to the 55 bones in their T-pose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.glb import Glb, Json
from server.avatars.binding import bind, transformed
from server.avatars.checking import CheckedGlb
from server.avatars.errors import AvatarError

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
        shifts, accessors = np.zeros((2, len(self.used), 3)), self.primitive["targets"][target]
        for moved, kind in zip(shifts, ("POSITION", "NORMAL"), strict=True):
            if kind in accessors:
                rows = np.flatnonzero((in_file := glb.array(accessors[kind])[self.used]).any(axis=1))
                moved[rows] = transformed(self.to_stage[rows], in_file[rows])
        shifts[1] /= np.cbrt(abs(np.linalg.det(self.to_stage[0])))  # a normal has no unit
        return shifts


def read_parts(glb: CheckedGlb, matrices: Floats, carriers: Ints) -> list[Primitive]:
    parts, vertices = [], 0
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
    to_modelled, bones, weights = bind(glb, node, vertex, matrices, carriers)
    to_stage = np.linalg.inv(to_modelled).astype(float)
    turns = to_stage[:, :3, :3]
    points = transformed(turns, vertex["POSITION"]) + to_stage[:, :3, 3]
    normals = None
    if "NORMAL" in vertex:
        normals = transformed(np.linalg.inv(turns).transpose(0, 2, 1).astype(float), vertex["NORMAL"])
        normals[~normals.any(axis=1)] = 0, 1, 0
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    if np.linalg.det(turns[0]) < 0:
        triangles = triangles[:, ::-1]
    kept = {name: vertex[name] for name in KEPT_ATTRIBUTES if name in vertex}
    return Primitive(node, primitive, used, turns, points, normals, triangles, kept, bones, weights)
