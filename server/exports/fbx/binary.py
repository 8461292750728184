"""The container of binary FBX 7.4: a tree of named records, each with a list of typed values."""

import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

VERSION = 7400
MOST_BYTES = 2**31 - 1  # offsets are 32-bit, and not every reader takes them as unsigned
ARRAY_CODES = {np.dtype("<f4"): b"f", np.dtype("<f8"): b"d", np.dtype("<i4"): b"i", np.dtype("<i8"): b"l"}
END_OF_CHILDREN = bytes(13)

# Autodesk's reader checks these three against one another, and gives an empty scene if they disagree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
FOOTER_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")


class Long(int):
    """A 64-bit value, such as an id or a time. A plain int has 32 bits."""


class Spooled(NamedTuple):
    """An array that is read, piece by piece, only as it is written."""

    dtype: str
    length: int
    pieces: Callable[[], Iterable[NDArray[Any]]]


Value = bool | int | float | str | bytes | NDArray[Any] | Spooled


class FbxNode(NamedTuple):
    name: str
    values: Sequence[Value] = ()
    children: Sequence["FbxNode"] = ()


def fields(**values: Value) -> list[FbxNode]:
    """Records of one value each."""
    return [FbxNode(name, [value]) for name, value in values.items()]


def spooled_bytes(record: FbxNode) -> int:
    own = sum(np.dtype(v.dtype).itemsize * v.length for v in record.values if isinstance(v, Spooled))
    return own + sum(map(spooled_bytes, record.children))


def write_records(file: BinaryIO, records: Iterable[FbxNode], check_size: Callable[[int], None]) -> None:
    """`check_size` hears the size so far, before any offset can overflow."""

    def write(record: FbxNode) -> None:
        start = file.tell()
        name = record.name.encode()
        file.write(bytes(12) + bytes([len(name)]) + name)
        for value in record.values:
            file.writelines(_encode(value))
        value_bytes = file.tell() - start - 13 - len(name)
        for child in record.children:
            write(child)
        if record.children or not record.values:
            file.write(END_OF_CHILDREN)
        check_size(end := file.tell())
        file.seek(start)
        file.write(struct.pack("<III", end, len(record.values), value_bytes))
        file.seek(end)

    file.write(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION))
    for record in records:
        write(record)
    file.write(END_OF_CHILDREN + FOOTER_ID + bytes(4))
    file.write(bytes(16 - file.tell() % 16) + struct.pack("<I", VERSION) + bytes(120) + FOOTER_END)


def _encode(value: Value) -> Iterable[bytes]:
    match value:
        case Spooled(dtype, length, pieces):
            size = length * np.dtype(dtype).itemsize
            yield ARRAY_CODES[np.dtype(dtype)] + struct.pack("<III", length, 0, size)
            yield from (piece.astype(dtype).tobytes() for piece in pieces())
        case np.ndarray():
            packed = zlib.compress(value.tobytes(), 1)
            yield ARRAY_CODES[value.dtype] + struct.pack("<III", value.size, 1, len(packed)) + packed
        case bool():
            yield struct.pack("<c?", b"C", value)
        case Long():
            yield struct.pack("<cq", b"L", value)
        case int():
            yield struct.pack("<ci", b"I", value)
        case float():
            yield struct.pack("<cd", b"D", value)
        case str():
            text = value.encode(errors="replace")
            yield struct.pack("<cI", b"S", len(text)) + text
        case bytes():
            yield struct.pack("<cI", b"R", len(value)) + value
