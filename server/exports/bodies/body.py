"""An avatar's meshes, moved onto the exported skeleton.

A take moves only the humanoid bones, so what hangs on another node goes to the bone that carries it.
"""

import re
import struct
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from motion.core.compiled import Floats, Ints
from motion.face.arkit import FACE_CHANNELS
from motion.rig.glb import Glb, Json
from motion.rig.skeleton import BONE_COUNT, BONE_INDEX, HIPS
from server.exports.animation.quaternions import unit
from server.exports.bodies.mesh import Mesh, Part, Shape, Skin, smooth_normals
from server.exports.errors import ExportError
from server.exports.plan import Plan, Role

TRIANGLES = 4
BONES_PER_VERTEX = 4

Binds = dict[
    str, list[Json]
]  # by shape: VRM's `node`, `index` and `weight` of each morph target that it mixes


class Body(NamedTuple):
    source: Glb
    meshes: list[Mesh]

    @property
    def shape_names(self) -> list[str]:
        return list(dict.fromkeys(name for mesh in self.meshes for name in mesh.shape_names))


def body_of(plan: Plan, role: Role) -> Body:
    avatar = plan.take.avatar_file(role.tracks[0])
    try:
        return read_body(avatar)
    except (ValueError, LookupError, TypeError, struct.error) as error:
        raise ExportError(
            f'The avatar of "{role.actor}" cannot be read ({error!r}). The bvh and vrma formats need none.'
        ) from None


@lru_cache(maxsize=4)  # a crowd shares a few
def read_body(avatar: bytes) -> Body:
    source = Glb(avatar)
    binds, carriers, meshes = _face_binds(source), _carriers(source), list[Mesh]()
    for index, _ in source.order:
        if "mesh" not in (node := source.nodes[index]):
            continue
        own = {name: [bind for bind in listed if bind["node"] == index] for name, listed in binds.items()}
        primitives = source.json["meshes"][node["mesh"]]["primitives"]
        parts = [
            _part(source, index, p, carriers, own)
            for p in primitives
            if p.get("mode", TRIANGLES) == TRIANGLES
        ]
        names = tuple(name for name in binds if any(name in part.shapes for part in parts))
        if parts:
            meshes.append(Mesh(plain_name(node.get("name", "Mesh"), [m.name for m in meshes]), parts, names))
    return Body(source, meshes)


def plain_name(wanted: str, taken: list[str]) -> str:
    """A name that every format and program accepts, and that is not taken."""
    name = re.sub(r"^(?![A-Za-z])|\W", "_", wanted, flags=re.ASCII)
    return next(
        free for n in range(len(taken) + 1) if (free := f"{name}_{n + 1}" if n else name) not in taken
    )


def _face_binds(source: Glb) -> Binds:
    expressions = source.vrm.get("expressions", {}).get("custom", {})
    return {name: expressions[name]["morphTargetBinds"] for name in FACE_CHANNELS if name in expressions}


def _carriers(source: Glb) -> Ints:
    """The humanoid bone that moves each node."""
    bones = {bone["node"]: BONE_INDEX[name] for name, bone in source.vrm["humanoid"]["humanBones"].items()}
    carriers = np.full(len(source.nodes) + 1, HIPS)
    for node, parent in source.order:
        carriers[node] = bones.get(node, carriers[parent])
    return carriers


def _part(source: Glb, node: int, primitive: Json, carriers: Ints, binds: Binds) -> Part:
    attributes = primitive["attributes"]
    count = source.json["accessors"][attributes["POSITION"]]["count"]
    corners = source.array(primitive["indices"]) if "indices" in primitive else np.arange(count)
    # Primitives often share one list of vertices.
    used, corners = np.unique(corners.ravel(), return_inverse=True)
    vertex = {name: source.array(accessor)[used] for name, accessor in attributes.items()}
    triangles, points = corners.reshape(-1, 3), vertex["POSITION"].astype(float)
    to_bind, skin = _binding(source, node, vertex, carriers)

    # Programs take the pose that a mesh is bound in as its rest, so it is bound anew in the T-pose. The new
    # points are those that the weights carry back to the modelled ones, so lowered shoulders stay as made.
    to_rest = np.linalg.inv(to_bind).astype(float)
    for_points, for_normals = to_rest[:, :3, :3], to_bind[:, :3, :3].transpose(0, 2, 1)
    normals = _apply(
        for_normals, vertex["NORMAL"] if "NORMAL" in vertex else smooth_normals(points, triangles)
    )
    for_normals = for_normals / np.linalg.norm(normals, axis=1).clip(1e-12)[:, None, None]

    shapes = {}
    for name, mixed in binds.items():
        shifts, normal_shifts = (
            _mix(source, primitive, mixed, kind, used) for kind in ("POSITION", "NORMAL")
        )
        if len(moved := np.flatnonzero(shifts.any(axis=1) | normal_shifts.any(axis=1))):
            shapes[name] = Shape(
                moved,
                _apply(for_points[moved], shifts[moved]),
                _apply(for_normals[moved], normal_shifts[moved]),
            )
    material = source.json["materials"][primitive["material"]] if "material" in primitive else {}
    uvs = tuple(vertex[f"TEXCOORD_{n}"] for n in range(len(vertex)) if f"TEXCOORD_{n}" in vertex)
    points = _apply(for_points, points) + to_rest[:, :3, 3]
    return Part(points, unit(normals), triangles, material, vertex.get("COLOR_0"), uvs, skin, shapes)


def _binding(source: Glb, node: int, vertex: dict[str, NDArray[Any]], carriers: Ints) -> tuple[Floats, Skin]:
    """For each vertex, the matrix from the T-pose to the modelled pose, and the bones that pull it."""
    count = len(vertex["POSITION"])
    if "skin" in source.nodes[node]:
        skin = source.json["skins"][source.nodes[node]["skin"]]
        nodes, to_rest = np.array(skin["joints"]), source.rest[skin["joints"]]
        if "inverseBindMatrices" in skin:
            to_rest = to_rest @ source.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints, weights = (
            np.hstack([vertex[name] for name in sorted(vertex) if name.startswith(kind)])
            for kind in ("JOINTS_", "WEIGHTS_")
        )
    else:
        nodes, to_rest = np.array([node]), source.rest[[node]]
        joints, weights = np.zeros((count, 1), int), np.ones((count, 1))
    weights[~weights.any(axis=1), 0] = 1
    weights = weights / weights.sum(axis=1, keepdims=True)
    to_bind = np.einsum("vk,vkij->vij", weights, np.linalg.inv(to_rest)[joints])

    pulls = np.zeros((count, BONE_COUNT))
    np.add.at(pulls, (np.arange(count)[:, None], carriers[nodes[joints]]), weights)
    bones = np.argsort(-pulls, axis=1)[:, :BONES_PER_VERTEX].copy()
    strongest = np.take_along_axis(pulls, bones, axis=1)
    return to_bind, Skin(bones, strongest / strongest.sum(axis=1, keepdims=True))


def _mix(source: Glb, primitive: Json, binds: list[Json], attribute: str, used: Ints) -> Floats:
    total = np.zeros((len(used), 3))
    for bind in binds:
        if attribute in (target := primitive["targets"][bind["index"]]):
            total += bind["weight"] * source.array(target[attribute])[used]
    return total


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    moved: Floats = np.einsum("vij,vj->vi", matrices, vectors)
    return moved
