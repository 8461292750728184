"""An avatar's meshes, moved onto the exported skeleton.

A take moves only the humanoid bones, so what hangs on another node goes to the bone that carries it.
"""

import json
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.glb import Glb, Json
from motion.rig.quaternions import unit
from motion.rig.skeleton import BONE_INDEX
from server.avatars.binding import TRIANGLES, bind, carriers, transformed
from server.avatars.checking import CheckedGlb, explaining_damage
from server.avatars.errors import AvatarError
from server.exports.bodies.mesh import BlendShape, Mesh, Skin, Submesh, smooth_normals
from server.exports.errors import ExportError
from server.exports.plan import ExportedActor, Plan

# By shape: VRM's `node`, `index` and `weight` of each morph target that it mixes.
Binds = dict[str, list[Json]]


class SkinnedBody(NamedTuple):
    source: Glb
    meshes: list[Mesh]

    @property
    def shape_names(self) -> list[str]:
        return list(dict.fromkeys(name for mesh in self.meshes for name in mesh.shape_names))


def body_of(plan: Plan, role: ExportedActor) -> SkinnedBody:
    avatar = plan.take.avatar_file(role.tracks[0])
    try:
        with explaining_damage():
            return read_body(avatar)
    except AvatarError as error:
        raise ExportError(
            f'The avatar of "{role.actor}" cannot be read. {error} The bvh and vrma formats need none.'
        ) from None


@lru_cache(maxsize=4)  # a crowd shares a few
def read_body(avatar: bytes) -> SkinnedBody:
    source = CheckedGlb(avatar)
    json.dumps(source.json, allow_nan=False)  # parts of it are copied into exports
    humanoid = source.vrm["humanoid"]["humanBones"]
    moved_by = carriers(source, {bone["node"]: BONE_INDEX[name] for name, bone in humanoid.items()})
    binds, meshes = _face_binds(source), list[Mesh]()
    for index, _ in source.order:
        if "mesh" not in (node := source.nodes[index]):
            continue
        own = {name: [entry for entry in listed if entry["node"] == index] for name, listed in binds.items()}
        primitives = source.json["meshes"][node["mesh"]]["primitives"]
        parts = [
            _part(source, index, p, moved_by, own)
            for p in primitives
            if p.get("mode", TRIANGLES) == TRIANGLES
        ]
        names = tuple(name for name in binds if any(name in part.shapes for part in parts))
        if parts:
            meshes.append(Mesh(plain_name(node.get("name", "Mesh"), [m.name for m in meshes]), parts, names))
    return SkinnedBody(source, meshes)


def plain_name(wanted: str, taken: list[str]) -> str:
    """A name that every format and program accepts, and that is not taken."""
    name = re.sub(r"^(?![A-Za-z])|\W", "_", wanted, flags=re.ASCII)
    return next(
        free for n in range(len(taken) + 1) if (free := f"{name}_{n + 1}" if n else name) not in taken
    )


def _face_binds(source: Glb) -> Binds:
    expressions = source.vrm.get("expressions", {}).get("custom", {})
    return {name: expressions[name]["morphTargetBinds"] for name in FACE_CHANNELS if name in expressions}


def _part(source: Glb, node: int, primitive: Json, moved_by: Ints, binds: Binds) -> Submesh:
    attributes = primitive["attributes"]
    count = source.json["accessors"][attributes["POSITION"]]["count"]
    corners = source.array(primitive["indices"]) if "indices" in primitive else np.arange(count)
    # Primitives often share one list of vertices.
    used, corners = np.unique(corners.ravel(), return_inverse=True)
    vertex = {name: source.array(accessor)[used] for name, accessor in attributes.items()}
    triangles, points = corners.reshape(-1, 3), vertex["POSITION"].astype(float)
    to_bind, bones, weights = bind(source, node, vertex, source.rest, moved_by)

    # Programs take the pose that a mesh is bound in as its rest, so it is bound anew in the T-pose.
    to_rest = np.linalg.inv(to_bind).astype(float)
    for_points, for_normals = to_rest[:, :3, :3], to_bind[:, :3, :3].transpose(0, 2, 1)
    normals = transformed(
        for_normals, vertex["NORMAL"] if "NORMAL" in vertex else smooth_normals(points, triangles)
    )
    for_normals = for_normals / np.linalg.norm(normals, axis=1).clip(1e-12)[:, None, None]

    shapes = {}
    for name, mixed in binds.items():
        shifts, normal_shifts = (
            _mix(source, primitive, mixed, kind, used) for kind in ("POSITION", "NORMAL")
        )
        if len(moved := np.flatnonzero(shifts.any(axis=1) | normal_shifts.any(axis=1))):
            shapes[name] = BlendShape(
                moved,
                transformed(for_points[moved], shifts[moved]),
                transformed(for_normals[moved], normal_shifts[moved]),
            )
    material = source.json["materials"][primitive["material"]] if "material" in primitive else {}
    uvs = tuple(vertex[f"TEXCOORD_{n}"] for n in range(len(vertex)) if f"TEXCOORD_{n}" in vertex)
    points = transformed(for_points, points) + to_rest[:, :3, 3]
    for numbers in (points, normals, weights, *vertex.values(), *(s for it in shapes.values() for s in it)):
        if not np.isfinite(numbers.astype(np.float32)).all():
            raise ValueError("its mesh has numbers that are not finite")
    return Submesh(
        points, unit(normals), triangles, material, vertex.get("COLOR_0"), uvs, Skin(bones, weights), shapes
    )


def _mix(source: Glb, primitive: Json, binds: list[Json], attribute: str, used: Ints) -> Floats:
    total = np.zeros((len(used), 3))
    for entry in binds:
        if attribute in (target := primitive["targets"][entry["index"]]):
            total += entry["weight"] * source.array(target[attribute])[used]
    return total
