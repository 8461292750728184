"""Write an avatar in the one form that the stage, the page and the exports read.

It is a VRM 1.0 with all 55 bones, unrotated and bound in a T-pose, whose morph targets are ARKit's.
"""

import base64
import io
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.rig.glb import Glb, Json, glb_header
from motion.rig.skeleton import BONE_COUNT, BONES, PARENTS
from server.avatars.errors import AvatarError
from server.avatars.face import Made
from server.avatars.gltf_builder import INDICES, VERTICES, GltfBuilder, bounds, translations
from server.avatars.meshes import Primitive
from server.avatars.origin import EXTRAS_KEY, AvatarOrigin

VRM_LICENCE = "https://vrm.dev/licenses/1.0/"
KEPT_EXTENSIONS = ("KHR_materials_", "KHR_texture_transform", "EXT_texture_webp")


def write_vrm(
    source: Glb, joints: Floats, parts: list[Primitive], face: dict[str, Made], origin: AvatarOrigin
) -> bytes:
    file = GltfBuilder(data := io.BytesIO())
    _add_skeleton(file, joints)
    binds: dict[str, list[Json]] = {}
    moving = {part for made in face.values() for part in made.shifts}
    for name, chosen in (("Face", moving), ("Body", set(range(len(parts))) - moving)):
        if not chosen:
            continue
        channels = list(face) if chosen is moving else []
        primitives = [
            _primitive(file, parts[i], [face[c].shifts.get(i) for c in channels]) for i in sorted(chosen)
        ]
        mesh = {"name": name, "primitives": primitives, "extras": {"targetNames": channels}}
        node = file.node(None, name=name, mesh=file.add("meshes", mesh), skin=0)
        binds |= {c: [{"node": node, "index": index, "weight": 1}] for index, c in enumerate(channels)}

    used = {"VRMC_vrm"}
    for kind in ("materials", "textures", "samplers"):
        for item in source.json.get(kind, ()):
            file.add(kind, _with_known_extensions(item, used))
    for image in source.json.get("images", ()):
        file.image(*_embedded(source, image))
    vrm = {
        "specVersion": "1.0",
        "meta": _meta(source),
        "humanoid": {"humanBones": {bone: {"node": node} for node, bone in enumerate(BONES)}},
        "expressions": {"custom": {name: {"morphTargetBinds": listed} for name, listed in binds.items()}},
    }
    file.json |= {"extensionsUsed": sorted(used), "extensions": {"VRMC_vrm": vrm}}
    file.json |= {
        "extras": {EXTRAS_KEY: msgspec.to_builtins(origin)},
        "buffers": [{"byteLength": data.tell()}],
    }
    return glb_header(file.json, data.tell()) + data.getvalue()


def _accessor(file: GltfBuilder, rows: NDArray[Any], target: int | None, kind: str = "<f4") -> int:
    return file.accessor(rows := rows.astype(kind), target, **_finite_bounds(rows))


def _finite_bounds(rows: NDArray[Any]) -> Json:
    if not np.isfinite(rows).all():
        raise AvatarError("Its mesh has numbers that are not finite. Export it again.")
    return bounds(rows)


def _add_skeleton(file: GltfBuilder, joints: Floats) -> None:
    for name, parent, place in zip(BONES, PARENTS, joints, strict=True):
        offset = place - (joints[parent] if parent >= 0 else 0.0)
        file.node(parent if parent >= 0 else None, name=name, translation=offset.tolist())
    binding = _accessor(file, translations(-joints).reshape(-1, 16), None)
    file.add("skins", {"joints": list(range(BONE_COUNT)), "inverseBindMatrices": binding})


def _primitive(file: GltfBuilder, part: Primitive, shapes: list[Floats | None]) -> Json:
    floats = {"POSITION": part.points, "NORMAL": part.normals, "WEIGHTS_0": part.weights, **part.attributes}
    attributes = {name: _accessor(file, rows, VERTICES) for name, rows in floats.items() if rows is not None}
    attributes["JOINTS_0"] = _accessor(file, np.where(part.weights > 0, part.bones, 0), VERTICES, "u1")
    indices = _accessor(file, part.triangles.reshape(-1, 1), INDICES, "<u4")
    primitive: Json = {"attributes": attributes, "indices": indices}
    if "material" in part.primitive:
        primitive["material"] = part.primitive["material"]
    kinds = ["POSITION"] if part.normals is None else ["POSITION", "NORMAL"]
    for shifts in shapes:
        primitive.setdefault("targets", []).append(target := {})
        for index, kind in enumerate(kinds):
            rows = (np.zeros_like(part.points) if shifts is None else shifts[index]).astype("<f4")
            moved = np.flatnonzero(rows.any(axis=1))
            target[kind] = file.sparse(moved, rows[moved], len(rows), **_finite_bounds(rows))
    return primitive


def _with_known_extensions(item: Any, used: set[str]) -> Any:
    if not isinstance(item, dict):
        return item
    kept = {key: _with_known_extensions(value, used) for key, value in item.items()}
    if known := {
        name: value for name, value in kept.pop("extensions", {}).items() if name.startswith(KEPT_EXTENSIONS)
    }:
        kept["extensions"] = known
        used.update(known)
    return kept


def _embedded(source: Glb, image: Json) -> tuple[bytes, str]:
    """Its data and its MIME type."""
    if "bufferView" in image:
        return bytes(source.view(image["bufferView"])), image["mimeType"]
    kind, is_inside, text = image["uri"].removeprefix("data:").partition(";base64,")
    if not (is_inside and image["uri"].startswith("data:")):
        raise AvatarError(
            f'Its texture "{image["uri"][:80]}" is not in the file. Export it with textures embedded.'
        )
    return base64.b64decode(text), kind


def _meta(source: Glb) -> Json:
    """The credit and the licence go wherever the avatar does. What is left unsaid is not allowed."""
    old = source.vrm0.get("meta", {})
    credit = source.json.get("asset", {}).get("copyright")
    meta = {"name": old.get("title") or "Avatar", "authors": [str(old.get("author") or credit or "Unknown")]}
    if terms := "; ".join(f"{key}: {value}" for key, value in old.items() if value and key != "texture"):
        meta["thirdPartyLicenses"] = terms
    return meta | source.vrm.get("meta", {}) | {"licenseUrl": VRM_LICENCE}  # type: ignore[no-any-return]
