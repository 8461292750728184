"""An avatar's meshes, moved onto the exported skeleton.

A take moves only the humanoid bones, so what hangs on another node goes to the bone that carries it.
"""

import json
import re
from functools import lru_cache, reduce
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from motion.rig.arkit import FACE_CHANNELS
from motion.rig.glb import Glb, Json
from motion.rig.skeleton import BONE_INDEX
from server.avatars.checking import CheckedGlb, explaining_damage
from server.avatars.errors import AvatarError
from server.avatars.meshes import Primitive, carriers, read_parts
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
    binds = _face_binds(source)
    meshes = list[Mesh]()
    # Programs take the pose that a mesh is bound in as its rest, so it is bound anew in the T-pose.
    for node, primitives in groupby(read_parts(source, source.rest, moved_by), lambda part: part.node):
        parts = [_submesh(source, primitive, binds) for primitive in primitives]
        names = tuple(name for name in binds if any(name in part.shapes for part in parts))
        name = plain_name(source.nodes[node].get("name", "Mesh"), [mesh.name for mesh in meshes])
        meshes.append(Mesh(name, parts, names))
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


def _submesh(source: CheckedGlb, part: Primitive, binds: Binds) -> Submesh:
    shapes = {}
    vertex = part.attributes
    for name, listed in binds.items():
        if own := [entry for entry in listed if entry["node"] == part.node]:
            shifts = reduce(np.add, (entry["weight"] * part.morph(source, entry["index"]) for entry in own))
            if len(moved := np.flatnonzero(shifts.any(axis=0).any(axis=1))):
                shapes[name] = BlendShape(moved, *shifts[:, moved])
    normals = smooth_normals(part.points, part.triangles) if part.normals is None else part.normals
    for numbers in (part.points, normals, part.weights, *vertex.values(), *chain(*shapes.values())):
        if not np.isfinite(numbers.astype(np.float32)).all():
            raise ValueError("its mesh has numbers that are not finite")
    material = source.json["materials"][part.primitive["material"]] if "material" in part.primitive else {}
    uvs = tuple(rows for name, rows in vertex.items() if name.startswith("TEXCOORD"))
    skin = Skin(part.bones, part.weights)
    return Submesh(part.points, normals, part.triangles, material, vertex.get("COLOR_0"), uvs, skin, shapes)
