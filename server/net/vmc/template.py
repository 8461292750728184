"""One actor's VMC frame, built once as bytes. Each tick overwrites only the numbers."""

import struct
from collections.abc import Iterator

import numpy as np

from motion.core.compiled import Floats
from motion.rig.skeleton import BONES, HIPS
from server.net.vmc.faces import Vocabulary

MAX_BUNDLE_BYTES = 1400  # fits an Ethernet packet
BUNDLE_HEADER = b"#bundle\0" + struct.pack(">Q", 1)  # the time tag 1 means now
WORD_BYTES = 4

# Unity is left-handed, with X mirrored.
POSITION_SIGNS, ROTATION_SIGNS = np.array([-1, 1, 1]), np.array([1, -1, -1, 1])


def unity_name(bone: str) -> str:
    name = bone.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
    return name[0].upper() + name[1:]


class Template:
    def __init__(self, face: Vocabulary) -> None:
        self._face = face
        data, starts = bytearray(BUNDLE_HEADER), [0]
        slots: list[int] = []  # of the floats, counted in words
        for fixed, float_count in _messages(face):
            message = fixed + bytes(WORD_BYTES * float_count)
            if len(data) - starts[-1] + WORD_BYTES + len(message) > MAX_BUNDLE_BYTES:
                starts.append(len(data))
                data += BUNDLE_HEADER
            data += struct.pack(">i", len(message)) + message
            slots += range(len(data) // WORD_BYTES - float_count, len(data) // WORD_BYTES)
        self._words, self._slots = np.frombuffer(data, ">f4"), np.array(slots)
        ends = [*starts[1:], len(data)]
        self._bundles = [memoryview(data)[start:end] for start, end in zip(starts, ends, strict=True)]

    def fill(self, pose: np.void, offsets_m: Floats, time_s: float) -> list[memoryview]:
        """The frame's datagrams, which last until the next call."""
        # Most receivers apply every bone's position, so zeros would collapse the avatar.
        positions = offsets_m.copy()
        positions[HIPS] = pose["hips"]
        bones = np.hstack([positions * POSITION_SIGNS, pose["rotations"] * ROTATION_SIGNS])
        self._words[self._slots] = np.concatenate([bones.ravel(), self._face.weights(pose["face"]), [time_s]])
        return self._bundles


def _messages(face: Vocabulary) -> Iterator[tuple[bytes, int]]:
    """The bytes that never change, and how many floats follow them."""
    # Some receivers ignore the root, so the hips carry all travel.
    identity = struct.pack(">7f", 0, 0, 0, 0, 0, 0, 1)
    yield _strings("/VMC/Ext/Root/Pos", ",sfffffff", "root") + identity, 0
    for bone in BONES:
        yield _strings("/VMC/Ext/Bone/Pos", ",sfffffff", unity_name(bone)), 7
    for name in face.names:
        yield _strings("/VMC/Ext/Blend/Val", ",sf", name), 1
    yield _strings("/VMC/Ext/Blend/Apply", ","), 0
    yield _strings("/VMC/Ext/OK", ",i") + struct.pack(">i", 1), 0
    yield _strings("/VMC/Ext/T", ",f"), 1


def _strings(*texts: str) -> bytes:
    return b"".join(text.encode("ascii") + bytes(WORD_BYTES - len(text) % WORD_BYTES) for text in texts)
