"""A frame of OSC messages, built once as bytes. Each tick overwrites only the numbers."""

import struct
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

MAX_BUNDLE_BYTES = 1400  # fits an Ethernet packet
BUNDLE_HEADER = b"#bundle\0" + struct.pack(">Q", 1)  # the time tag 1 means now
WORD_BYTES = 4

Blank = tuple[bytes, int]  # the bytes of a message that never change, and how many floats follow them


class Template:
    """Its bundles are flat, because some receivers misread nested ones."""

    def __init__(self, messages: Iterable[Blank]) -> None:
        data = bytearray(BUNDLE_HEADER)
        starts = [0]
        slots: list[int] = []  # of the floats, counted in words
        for fixed, float_count in messages:
            message = fixed + bytes(WORD_BYTES * float_count)
            if len(data) - starts[-1] + WORD_BYTES + len(message) > MAX_BUNDLE_BYTES:
                starts.append(len(data))
                data += BUNDLE_HEADER
            data += struct.pack(">i", len(message)) + message
            slots += range(len(data) // WORD_BYTES - float_count, len(data) // WORD_BYTES)
        self.words = np.frombuffer(data, np.uint32)
        self.slots = np.array(slots, np.int64)
        self._floats = np.frombuffer(data, ">f4")
        self._copiers = [memoryview(data)[start:end].tobytes for start, end in pairwise([*starts, len(data)])]

    def fill(self, floats: ArrayLike) -> list[bytes]:
        self._floats[self.slots] = floats
        return self.bundles()

    def bundles(self) -> list[bytes]:
        return [copy() for copy in self._copiers]


def blank(address: str, floats: int, name: str | None = None) -> Blank:
    """A message of so many floats, after a name if it has one."""
    if name is None:
        return strings(address, "," + "f" * floats), floats
    return strings(address, ",s" + "f" * floats, name), floats


def strings(*texts: str) -> bytes:
    encoded = (text.replace("\0", "").encode() for text in texts)
    return b"".join(data + bytes(WORD_BYTES - len(data) % WORD_BYTES) for data in encoded)
