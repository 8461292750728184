"""Write an avatar in the one form that the stage, the page and the exports read.

It is a VRM 1.0 with all 55 bones, unrotated and bound in a T-pose, whose morph targets are ARKit's.
"""

import base64
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.rig.glb import COMPONENTS, WIDTHS, Glb, Json, glb_header
from motion.rig.skeleton import BONE_COUNT, BONES, PARENTS
from server.avatars.errors import AvatarError
from server.avatars.face import Made
from server.avatars.meshes import Primitive
from server.avatars.origin import EXTRAS_KEY, AvatarOrigin

VERTICES, INDICES = 34962, 34963
VRM_LICENCE = "https://vrm.dev/licenses/1.0/"
KEPT_EXTENSIONS = ("KHR_materials_", "KHR_texture_transform", "EXT_texture_webp")
_CODES = {np.dtype(name): code for code, name in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


def write_vrm(
    source: Glb, joints: Floats, parts: list[Primitive], face: dict[str, Made], origin: AvatarOrigin
) -> bytes:
    file = _VrmBuilder()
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
        node = file.add("nodes", {"name": name, "mesh": file.add("meshes", mesh), "skin": 0})
        file.json["scenes"][0]["nodes"].append(node)
        binds |= {c: [{"node": node, "index": index, "weight": 1}] for index, c in enumerate(channels)}

    used = {"VRMC_vrm"}
    for kind in ("materials", "textures", "samplers"):
        for item in source.json.get(kind, ()):
            file.add(kind, _with_known_extensions(item, used))
    for image in source.json.get("images", ()):
        file.add("images", _embedded(file, source, image))
    vrm = {
        "specVersion": "1.0",
        "meta": _meta(source),
        "humanoid": {"humanBones": {bone: {"node": node} for node, bone in enumerate(BONES)}},
        "expressions": {"custom": {name: {"morphTargetBinds": listed} for name, listed in binds.items()}},
    }
    file.json |= {"extensionsUsed": sorted(used), "extensions": {"VRMC_vrm": vrm}}
    file.json |= {
        "extras": {EXTRAS_KEY: msgspec.to_builtins(origin)},
        "buffers": [{"byteLength": len(file.data)}],
    }
    return glb_header(file.json, len(file.data)) + file.data


class _VrmBuilder:
    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}
        self.data = bytearray()

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data: bytes, **fields: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **fields}
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, rows: NDArray[Any], kind: str = "<f4", **view: int) -> int:
        rows = rows.astype(kind)
        return self.add("accessors", {"bufferView": self.view(rows.tobytes(), **view), **_layout(rows)})

    def sparse(self, rows: Floats) -> int:
        rows32, accessor = rows.astype("<f4"), Json()
        if len(moved := np.flatnonzero(rows32.any(axis=1)).astype("<u4")):
            indices = {"bufferView": self.view(moved.tobytes()), "componentType": _CODES[moved.dtype]}
            values = {"bufferView": self.view(rows32[moved].tobytes())}
            accessor["sparse"] = {"count": len(moved), "indices": indices, "values": values}
        return self.add("accessors", accessor | _layout(rows32))


def _layout(rows: NDArray[Any]) -> Json:
    if not np.isfinite(rows).all():
        raise AvatarError("Its mesh has numbers that are not finite. Export it again.")
    layout = {"componentType": _CODES[rows.dtype], "type": _TYPES[rows.shape[1]], "count": len(rows)}
    return layout | {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}


def _add_skeleton(file: _VrmBuilder, joints: Floats) -> None:
    for bone, (name, parent) in enumerate(zip(BONES, PARENTS, strict=True)):
        offset = joints[bone] - (joints[parent] if parent >= 0 else 0.0)
        children = np.flatnonzero(bone == PARENTS).tolist()
        file.add(
            "nodes",
            {"name": name, "translation": offset.tolist()} | ({"children": children} if children else {}),
        )
    to_bone = np.tile(np.eye(4), (BONE_COUNT, 1, 1))
    to_bone[:, 3, :3] = -joints  # column-major
    binding = file.accessor(to_bone.reshape(-1, 16))
    file.add("skins", {"joints": list(range(BONE_COUNT)), "inverseBindMatrices": binding})


def _primitive(file: _VrmBuilder, part: Primitive, shapes: list[Floats | None]) -> Json:
    floats = {"POSITION": part.points, "NORMAL": part.normals, "WEIGHTS_0": part.weights, **part.attributes}
    attributes = {
        name: file.accessor(rows, target=VERTICES) for name, rows in floats.items() if rows is not None
    }
    attributes["JOINTS_0"] = file.accessor(part.bones * (part.weights > 0), "u1", target=VERTICES)
    indices = file.accessor(part.triangles.reshape(-1, 1), "<u4", target=INDICES)
    primitive: Json = {"attributes": attributes, "indices": indices}
    if "material" in part.primitive:
        primitive["material"] = part.primitive["material"]
    still, kinds = (
        np.zeros((2, len(part.points), 3)),
        ("POSITION", "NORMAL")[: 1 + (part.normals is not None)],
    )
    for shifts in shapes:
        target = {kind: file.sparse((still if shifts is None else shifts)[i]) for i, kind in enumerate(kinds)}
        primitive.setdefault("targets", []).append(target)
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


def _embedded(file: _VrmBuilder, source: Glb, image: Json) -> Json:
    if "bufferView" in image:
        return {
            "bufferView": file.view(bytes(source.view(image["bufferView"]))),
            "mimeType": image["mimeType"],
        }
    kind, is_inside, text = image["uri"].removeprefix("data:").partition(";base64,")
    if not (is_inside and image["uri"].startswith("data:")):
        raise AvatarError(
            f'Its texture "{image["uri"][:80]}" is not in the file. Export it with textures embedded.'
        )
    return {"bufferView": file.view(base64.b64decode(text)), "mimeType": kind}


def _meta(source: Glb) -> Json:
    """The credit and the licence go wherever the avatar does. What is left unsaid is not allowed."""
    old, credit = source.vrm0.get("meta", {}), source.json.get("asset", {}).get("copyright")
    meta = {"name": old.get("title") or "Avatar", "authors": [str(old.get("author") or credit or "Unknown")]}
    if terms := "; ".join(f"{key}: {value}" for key, value in old.items() if value and key != "texture"):
        meta["thirdPartyLicenses"] = terms
    return meta | source.vrm.get("meta", {}) | {"licenseUrl": VRM_LICENCE}  # type: ignore[no-any-return]
