"""Read the parts of an avatar's file."""

import json
import struct
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from motion.core.compiled import Floats

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

Json = dict[str, Any]


class Image(NamedTuple):
    data: bytes
    mime_type: str

    @property
    def suffix(self) -> str:
        return ".jpg" if self.mime_type == "image/jpeg" else ".png"


class Source:
    def __init__(self, glb: bytes) -> None:
        (text_bytes,) = struct.unpack_from("<I", glb, 12)
        self.json: Json = json.loads(glb[20 : 20 + text_bytes])
        self.nodes: list[Json] = self.json["nodes"]
        self.vrm: Json = self.json["extensions"]["VRMC_vrm"]
        self._binary = memoryview(glb)[28 + text_bytes :]

    def array(self, accessor_index: int) -> NDArray[Any]:
        """A row for each element, with fractions as floats and sparse elements filled in."""
        accessor = self.json["accessors"][accessor_index]
        component, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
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
            Image(bytes(self._view(image["bufferView"])), image["mimeType"])
            if "bufferView" in image
            else None
        )

    @cached_property
    def order(self) -> list[tuple[int, int]]:
        """Each node of the scene with its parent, parents first. A root's parent is -1."""
        pairs = [(root, -1) for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]]
        for node, _ in pairs:
            pairs += [(child, node) for child in self.nodes[node].get("children", ())]
            if len(pairs) > len(self.nodes):
                raise ValueError("its nodes do not form a tree")
        return pairs

    @cached_property
    def rest(self) -> Floats:
        """Each node's matrix in the scene."""
        matrices = np.tile(np.eye(4), (len(self.nodes) + 1, 1, 1))
        for node, parent in self.order:
            matrices[node] = matrices[parent] @ _local_matrix(self.nodes[node])
        return matrices

    def _view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return self._binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _rows(self, place: Json, component: np.dtype[Any], count: int, width: int) -> NDArray[Any]:
        stride = self.json["bufferViews"][place["bufferView"]].get("byteStride", component.itemsize * width)
        data, start = self._view(place["bufferView"]), place.get("byteOffset", 0)
        return np.ndarray((count, width), component, data, start, (stride, component.itemsize))


def _local_matrix(node: Json) -> Floats:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
