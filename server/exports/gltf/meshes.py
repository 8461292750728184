"""Put meshes, with their materials and textures, into a glTF file."""

import json

import numpy as np

from motion.rig.glb import Glb, Json
from server.avatars.gltf_builder import INDICES, VERTICES, bounds
from server.exports.bodies.mesh import BlendShape, Mesh, Submesh
from server.exports.gltf.document import Gltf

NO_SHAPE = BlendShape(np.zeros(1, int), np.zeros((1, 3)), np.zeros((1, 3)))  # a sparse list may not be empty


def add_mesh(gltf: Gltf, mesh: Mesh, source: Glb | None = None, hips: int = 0) -> int:
    """`source` holds its textures, and `hips` is the place of the first humanoid bone in its skin."""
    primitives = []
    for part in mesh.parts:
        primitive: Json = {
            "attributes": _attributes(gltf, part, hips),
            "indices": gltf.accessor(part.triangles.astype("<u4").reshape(-1, 1), INDICES),
            "material": _material(gltf, part.material, source),
        }
        if mesh.shape_names:
            shapes = [part.shapes.get(name, NO_SHAPE) for name in mesh.shape_names]
            primitive["targets"] = [_target(gltf, shape, len(part.points)) for shape in shapes]
        primitives.append(primitive)
    names = {"extras": {"targetNames": mesh.shape_names}} if mesh.shape_names else {}
    return gltf.add("meshes", {"name": mesh.name, "primitives": primitives, **names})


def _attributes(gltf: Gltf, part: Submesh, hips: int) -> dict[str, int]:
    floats = {"NORMAL": part.normals, **{f"TEXCOORD_{n}": uvs for n, uvs in enumerate(part.uvs)}}
    points = part.points.astype("<f4")
    attributes = {"POSITION": gltf.accessor(points, VERTICES, **bounds(points))}
    if part.colours is not None:
        floats["COLOR_0"] = part.colours
    if part.skin:
        floats["WEIGHTS_0"] = part.skin.weights
        joints = np.where(part.skin.weights > 0, part.skin.bones + hips, 0)
        attributes["JOINTS_0"] = gltf.accessor(joints.astype("u1"), VERTICES)
    return attributes | {name: gltf.accessor(rows.astype("<f4"), VERTICES) for name, rows in floats.items()}


def _target(gltf: Gltf, shape: BlendShape, count: int) -> dict[str, int]:
    unmoved = np.zeros((int(len(shape.vertices) < count), 3))
    extent = bounds(np.vstack([shape.shifts, unmoved]).astype("<f4"))
    return {
        "POSITION": gltf.sparse(shape.vertices, shape.shifts, count, **extent),
        "NORMAL": gltf.sparse(shape.vertices, shape.normal_shifts, count),
    }


def _material(gltf: Gltf, material: Json, source: Glb | None) -> int:
    copy = _copy(gltf, material, source) if source else material
    if (key := json.dumps(copy)) not in gltf.made:
        gltf.made[key] = gltf.add("materials", copy)
    return int(gltf.made[key])


def _copy(gltf: Gltf, fields: Json, source: Glb) -> Json:
    """Part of a material, with its textures. Only Khronos's extensions mean anything outside VRM."""
    copy: Json = {}
    for key, value in fields.items():
        if key == "extensions":
            copy[key] = {
                name: _copy(gltf, inner, source) for name, inner in value.items() if name.startswith("KHR_")
            }
            for name in copy[key]:
                gltf.use(name)
        elif key.endswith("Texture"):
            if (index := _texture(gltf, value["index"], source)) is not None:
                copy[key] = _copy(gltf, value, source) | {"index": index}
        elif key != "extras":
            copy[key] = _copy(gltf, value, source) if isinstance(value, dict) else value
    return copy


def _texture(gltf: Gltf, index: int, source: Glb) -> int | None:
    if (image := source.image(index)) is None:
        return None
    if image not in gltf.made:
        gltf.made[image] = gltf.image(*image)
    texture = {"source": gltf.made[image]}
    if "sampler" in (original := source.json["textures"][index]):
        texture["sampler"] = gltf.add("samplers", source.json["samplers"][original["sampler"]])
    return gltf.add("textures", texture)
