"""Open a GLB, or a .gltf with its buffers, for its animations alone. Its meshes are never read."""

import base64
import json
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import msgspec
from numpy.typing import NDArray

from motion.rig.glb import HEADER, WIDTHS, Glb, glb_header
from server.base.value_count import TOO_MANY_VALUES, is_vast_json
from server.clips.errors import ClipError
from server.clips.limits import MAX_CLIP_FILE_BYTES, check_animation_count, check_joint_count

MAX_KEY_NUMBERS = MAX_CLIP_FILE_BYTES // 2  # an array of zeros takes no room in the file

ReadBeside = Callable[[PurePosixPath], bytes]


class AnimatedGltf(Glb):
    def __init__(self, data: bytes, read_beside: ReadBeside) -> None:
        if data.startswith(b"glTF"):
            if len(data) < HEADER.size or len(data) < HEADER.unpack_from(data)[2]:
                raise ClipError("It is cut short. Copy or download it again.")
            _check_size(data[HEADER.size :][: HEADER.unpack_from(data)[3]])
        elif b"{" in data[:100]:
            _check_size(data)
            data = glb_header(json.loads(data), 0)
        else:
            raise ClipError("It is not glTF. Export it again.")
        super().__init__(data)
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise ClipError("It is not glTF 2.0. Export it again.")
        check_joint_count(len(self.nodes))
        check_animation_count(len(self.json.get("animations", ())))
        if not self.json.get("scenes"):  # a file of animations need not have one
            children = {child for node in self.nodes for child in node.get("children", ())}
            self.json["scenes"] = [{"nodes": [it for it in range(len(self.nodes)) if it not in children]}]
        self._read_beside = read_beside
        self._buffers: dict[str, bytes] = {}
        self._arrays: dict[int, NDArray[Any]] = {}
        self._numbers_read = 0

    def array(self, accessor_index: int) -> NDArray[Any]:
        if accessor_index not in self._arrays:
            accessor = self.json["accessors"][accessor_index]
            self._numbers_read += abs(msgspec.convert(accessor["count"], int)) * WIDTHS[accessor["type"]]
            if self._numbers_read > MAX_KEY_NUMBERS:
                raise ClipError(f"Its keys hold more than {MAX_KEY_NUMBERS:,} numbers. Split it.")
            self._arrays[accessor_index] = super().array(accessor_index)
        return self._arrays[accessor_index]

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        if any("meshopt" in name for name in view.get("extensions", ())):
            raise ClipError("Its keys are compressed with meshopt. Export it without compression.")
        if (uri := self.json["buffers"][view["buffer"]].get("uri")) is None:
            return super().view(index)
        if uri not in self._buffers:
            self._buffers[uri] = self._fetch(uri)
            if sum(map(len, self._buffers.values())) > MAX_CLIP_FILE_BYTES:
                raise ClipError(f"Its data is larger than {MAX_CLIP_FILE_BYTES // 10**6} MB. Split it.")
        return memoryview(self._buffers[uri])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        path = PurePosixPath(unquote(uri).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or ":" in str(path):
            raise ClipError(f'Its data is at "{uri[:200]}", outside its folder. Export it as one .glb.')
        return self._read_beside(path)


def _check_size(text: bytes) -> None:
    if is_vast_json(text):
        raise ClipError(f"Its JSON has {TOO_MANY_VALUES}. Split it.")
