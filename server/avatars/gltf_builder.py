"""Build a binary glTF file's JSON and its data, for an avatar or for an export."""

from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.glb import COMPONENTS, WIDTHS, Json

VERTICES, INDICES = 34962, 34963
_CODES = {np.dtype(name): code for code, name in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


class GltfBuilder:
    def __init__(self, data: IO[bytes], **asset: str) -> None:
        self.data = data
        self.roots: list[int] = []
        self.json: Json = {
            "asset": {"version": "2.0", **asset},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
        }

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def node(self, parent: int | None, **fields: Any) -> int:
        siblings = self.roots if parent is None else self.json["nodes"][parent].setdefault("children", [])
        siblings.append(index := self.add("nodes", fields))
        return index

    def view(self, pieces: Iterable[bytes], **fields: int) -> int:
        start = self.data.tell()
        self.data.writelines(pieces)
        length = self.data.tell() - start
        self.data.write(bytes(-length % 4))
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": length, **fields})

    def image(self, data: bytes, mime_type: str) -> int:
        return self.add("images", {"bufferView": self.view([data]), "mimeType": mime_type})

    def accessor(self, rows: NDArray[Any], target: int | None = None, **fields: Any) -> int:
        view = self.view([rows.tobytes()], **({"target": target} if target else {}))
        return self.describe({"bufferView": view}, len(rows), rows.shape[1], rows.dtype.str, **fields)

    def sparse(self, moved: Ints, rows: NDArray[Any], count: int, **fields: Any) -> int:
        """An accessor of `count` vectors, which are zero but for those that have `moved`."""
        place = {}
        if len(moved):  # a sparse list may not be empty
            indices, values = (self.view([it.tobytes()]) for it in (moved.astype("<u4"), rows.astype("<f4")))
            listed = {"bufferView": indices, "componentType": _CODES[np.dtype("<u4")]}
            place["sparse"] = {"count": len(moved), "indices": listed, "values": {"bufferView": values}}
        return self.describe(place, count, 3, **fields)

    def describe(self, place: Json, count: int, width: int, kind: str = "<f4", **fields: Any) -> int:
        """An accessor of data that has been written."""
        layout = {"componentType": _CODES[np.dtype(kind)], "type": _TYPES[width], "count": count}
        return self.add("accessors", place | layout | fields)


def bounds(rows: NDArray[Any]) -> Json:
    return {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}


def translations(places: Floats) -> Floats:
    """A column-major matrix for each, as glTF, FBX and USD all have it."""
    matrices = np.tile(np.eye(4), (*places.shape[:-1], 1, 1))
    matrices[..., 3, :3] = places
    return matrices
