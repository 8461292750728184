"""Read the parts of a binary glTF file, which is also what a VRM is."""

import json
import struct
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.core.rotations import Quat, rotate
from motion.core.vectors import FORWARD, LEFT, UP

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
HEADER = struct.Struct("<4sIII4s")
MAX_ELEMENTS = 6_000_000  # in one accessor

Json = dict[str, Any]


class Image(NamedTuple):
    data: bytes
    mime_type: str

    @property
    def suffix(self) -> str:
        return ".jpg" if self.mime_type == "image/jpeg" else ".png"


class Glb:
    """A damaged file raises ValueError, LookupError, TypeError or struct.error."""

    def __init__(self, data: bytes) -> None:
        text_end = HEADER.size + HEADER.unpack_from(data)[3]
        self.json: Json = json.loads(data[HEADER.size : text_end])
        self.nodes: list[Json] = self.json.get("nodes", [])
        self.vrm: Json = self.json.get("extensions", {}).get("VRMC_vrm", {})
        self.vrm0: Json = self.json.get("extensions", {}).get("VRM", {})
        self._binary = memoryview(data)[text_end + 8 :]

    def array(self, accessor_index: int) -> NDArray[Any]:
        """A row for each element, with fractions as floats and sparse elements filled in."""
        accessor = self.json["accessors"][accessor_index]
        component = np.dtype(COMPONENTS[accessor["componentType"]])
        width = WIDTHS[accessor["type"]]
        if accessor["count"] > MAX_ELEMENTS:
            raise ValueError(f"an accessor has more than {MAX_ELEMENTS:,} elements")
        rows = np.zeros((accessor["count"], width), component)
        if "bufferView" in accessor:
            rows[:] = self._rows(accessor, component, len(rows), width)
        if sparse := accessor.get("sparse"):
            index = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            changed = self._rows(sparse["indices"], index, sparse["count"], 1)[:, 0]
            rows[changed] = self._rows(sparse["values"], component, sparse["count"], width)
        return np.maximum(rows / np.iinfo(component).max, -1) if accessor.get("normalized") else rows

    def image(self, texture_index: int) -> Image | None:
        """None if it is not in the file, or is in a format that needs an extension."""
        texture = self.json["textures"][texture_index]
        image = self.json["images"][texture["source"]] if "source" in texture else {}
        return (
            Image(bytes(self.view(image["bufferView"])), image["mimeType"]) if "bufferView" in image else None
        )

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return self._binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    @cached_property
    def order(self) -> list[tuple[int, int]]:
        """Each node of the scene with its parent, parents first. A root's parent is -1."""
        pairs = [(root, -1) for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]]
        for node, _ in pairs:
            pairs += [(child, node) for child in self.nodes[node].get("children", ())]
            if len(pairs) > len(self.nodes):
                raise ValueError("its nodes do not form a tree")
        if len(dict(pairs)) < len(pairs) or any(node < 0 for node, _ in pairs):
            raise ValueError("its nodes do not form a tree")
        return pairs

    @cached_property
    def parents(self) -> dict[int, int]:
        return dict(self.order)

    def ancestors(self, node: int) -> list[int]:
        """From its parent up."""
        found = []
        while (node := self.parents[node]) >= 0:
            found.append(node)
        return found

    @cached_property
    def rest(self) -> Floats:
        """Each node's matrix in the scene. The last is the scene's own, so that a parent of -1 finds it."""
        matrices = np.tile(np.eye(4), (len(self.nodes) + 1, 1, 1))
        for node, parent in self.order:
            matrices[node] = matrices[parent] @ local_matrix(self.nodes[node])
        return matrices

    def _rows(self, place: Json, component: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        stride = self.json["bufferViews"][place["bufferView"]].get("byteStride", component.itemsize * width)
        data = self.view(place["bufferView"])
        start = place.get("byteOffset", 0)
        return np.ndarray((count, width), component, data, start, (stride, component.itemsize))


def local_matrix(node: Json) -> Floats:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    rotation = np.array(node.get("rotation", (0, 0, 0, 1)))
    turn = Quat(*rotation / np.linalg.norm(rotation))
    matrix[:3, :3] = np.transpose([rotate(turn, axis) for axis in (LEFT, UP, FORWARD)]) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def glb_header(document: Json, data_bytes: int) -> bytes:
    """All of a file that comes before its data."""
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    header = HEADER.pack(b"glTF", 2, HEADER.size + len(text) + 8 + data_bytes, len(text), b"JSON")
    return header + text + struct.pack("<I4s", data_bytes, b"BIN")
