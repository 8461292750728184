"""Open a GLB that may come from anyone. A few bytes of one can ask for any amount of work."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from motion.rig.glb import HEADER, WIDTHS, Glb, Json
from server.avatars.errors import AvatarError
from server.base.value_count import TOO_MANY_VALUES, is_vast_json

MAX_AVATAR_BYTES = 200_000_000
MAX_NODES = 10_000
MAX_PRIMITIVES = 2000
MAX_TRIANGLES = 4_000_000
MAX_ATTRIBUTES = 24
MAX_NUMBERS_AT_ONCE, MAX_NUMBERS_READ = 24_000_000, 500_000_000
TRIANGLES = 4  # a primitive's mode
LEAST_READING = 2000  # the cost of reading an array, however short, in numbers
COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu")
LESS_DETAIL = "Export it with less detail."
DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, struct.error

_Index = Annotated[int, Meta(ge=0)]
_Factor = Annotated[float, Meta(ge=-1e6, le=1e6)]


class _TextureUse(Struct, rename="camel"):
    index: _Index
    tex_coord: _Index = 0


class _Physical(Struct, rename="camel"):
    base_color_factor: tuple[_Factor, _Factor, _Factor, _Factor] = (1, 1, 1, 1)
    roughness_factor: _Factor = 1


class _Material(Struct, rename="camel"):
    """As far as the exports read one."""

    name: str = ""
    emissive_factor: tuple[_Factor, _Factor, _Factor] = (0, 0, 0)
    pbr_metallic_roughness: _Physical = msgspec.field(default_factory=_Physical)


class CheckedGlb(Glb):
    def __init__(self, data: bytes) -> None:
        _check_header(data)
        super().__init__(data)
        self._numbers_read = 0
        if compressed := [name for name in COMPRESSIONS if name in self.json.get("extensionsRequired", ())]:
            raise AvatarError(f"It is compressed with {compressed[0]}. Export it without compression.")
        if any("uri" in buffer for buffer in self.json.get("buffers", ())):
            raise AvatarError("Its data is in another file. Export it as one .glb.")
        if len(self.nodes) > MAX_NODES:
            raise AvatarError(f"It has more than {MAX_NODES:,} nodes. Export the character alone.")
        self._check_meshes()
        self._check_materials()
        msgspec.convert(self.vrm.get("meta", {}).get("authors", []), list[str])
        msgspec.convert(self.json["asset"].get("copyright", ""), str)

    def array(self, accessor_index: int) -> NDArray[Any]:
        accessor = self.json["accessors"][accessor_index]
        self.spend(msgspec.convert(accessor["count"], _Index) * WIDTHS[accessor["type"]])
        return super().array(accessor_index)

    def spend(self, numbers: int) -> None:
        """An array may be all zeros, which take no room in the file, or be named any number of times."""
        self._numbers_read += max(numbers, LEAST_READING)
        if numbers > MAX_NUMBERS_AT_ONCE or self._numbers_read > MAX_NUMBERS_READ:
            raise AvatarError(f"Its meshes and their shapes hold too many numbers. {LESS_DETAIL}")

    def primitives(self) -> Iterator[tuple[int, Json]]:
        """Those of triangles, each with its node."""
        return ((node, p) for node, p in self._all_primitives() if p.get("mode", TRIANGLES) == TRIANGLES)

    def _all_primitives(self) -> Iterator[tuple[int, Json]]:
        for node, _ in self.order:
            if "mesh" in self.nodes[node]:
                yield from ((node, p) for p in self.json["meshes"][self.nodes[node]["mesh"]]["primitives"])

    def _check_meshes(self) -> None:
        if any(count > MAX_PRIMITIVES for count, _ in enumerate(self._all_primitives(), 1)):
            raise AvatarError(f"It has more than {MAX_PRIMITIVES:,} parts. Join its meshes.")
        corners = 0
        for _, primitive in self.primitives():
            if len(attributes := primitive["attributes"]) > MAX_ATTRIBUTES:
                raise AvatarError(f"Its vertices have more than {MAX_ATTRIBUTES} attributes. {LESS_DETAIL}")
            for name, index in attributes.items():
                if self.json["accessors"][index]["type"] not in _types_of(name):
                    raise ValueError(f"its {name} is of the wrong type")
            counted = self.json["accessors"][primitive.get("indices", attributes["POSITION"])]
            corners += msgspec.convert(counted["count"], _Index)
        if corners > 3 * MAX_TRIANGLES:
            raise AvatarError(f"It has more than {MAX_TRIANGLES:,} triangles. {LESS_DETAIL}")

    def _check_materials(self) -> None:
        views = (image["bufferView"] for image in self.json.get("images", ()) if "bufferView" in image)
        if sum(len(self.view(view)) for view in views) > MAX_AVATAR_BYTES:
            raise AvatarError(
                f"Its textures add up to more than {MAX_AVATAR_BYTES // 10**6} MB. {LESS_DETAIL}"
            )
        materials = self.json.get("materials", [])
        for index in {p["material"] for _, p in self.primitives() if "material" in p}:
            msgspec.convert(material := materials[msgspec.convert(index, _Index)], _Material)
            self._check_textures(material)

    def _check_textures(self, fields: Json) -> None:
        """Those that any part of a material names."""
        for key, value in fields.items():
            if key.endswith("Texture"):
                texture = self.json["textures"][index := msgspec.convert(value, _TextureUse).index]
                msgspec.convert(self.image(index), tuple[bytes, str] | None)
                if "sampler" in texture:
                    msgspec.convert(self.json["samplers"][texture["sampler"]], dict)
            if key == "extensions":
                for inner in value.values():
                    self._check_textures(inner)
            elif isinstance(value, dict) and key != "extras":
                self._check_textures(value)


@contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            yield
    except AvatarError:
        raise
    except DAMAGE as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise AvatarError(f"It is damaged ({cause}). Export it again.") from None


def _types_of(attribute: str) -> tuple[str, ...]:
    fixed = {"POSITION": 3, "NORMAL": 3, "TEXCOORD": 2, "JOINTS": 4, "WEIGHTS": 4}
    if (kind := attribute.partition("_")[0]) in fixed:
        return (f"VEC{fixed[kind]}",)
    return ("VEC3", "VEC4") if kind == "COLOR" else ("SCALAR", "VEC2", "VEC3", "VEC4")


def _check_header(data: bytes) -> None:
    if len(data) > MAX_AVATAR_BYTES:
        raise AvatarError(
            f"It is larger than {MAX_AVATAR_BYTES // 10**6} MB. Export it with smaller textures."
        )
    if len(data) < HEADER.size or HEADER.unpack_from(data)[:2] != (b"glTF", 2):
        raise AvatarError(
            "It is neither a VRM nor a binary glTF 2.0 (.glb). Blender can export an FBX as one."
        )
    _, _, file_bytes, text_bytes, _ = HEADER.unpack_from(data)
    if len(data) < file_bytes:
        raise AvatarError("It is cut short. Copy or download it again.")
    if is_vast_json(data[HEADER.size : HEADER.size + text_bytes]):
        raise AvatarError(f"Its JSON has {TOO_MANY_VALUES}. Export the character alone.")
