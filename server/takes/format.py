"""The take file: one SQLite database. docs/takes.md describes it for other programs."""

import zlib

import numpy as np

from server.stage.frame import POSE, POSE_VALUES, UNIT_STEPS, Poses, pose_values

APPLICATION_ID = int.from_bytes(b"OfBk")
FORMAT_VERSION = 1

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE avatars (sha256 TEXT PRIMARY KEY, name TEXT NOT NULL, offsets TEXT NOT NULL, file BLOB NOT NULL);
CREATE TABLE tracks (
    track INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL,
    avatar TEXT REFERENCES avatars
);
CREATE TABLE blocks (
    track INTEGER NOT NULL REFERENCES tracks, first_tick INTEGER NOT NULL, ticks INTEGER NOT NULL,
    data BLOB NOT NULL, PRIMARY KEY (track, first_tick)
);
CREATE TABLE cuts (tick INTEGER PRIMARY KEY);
CREATE TABLE cues (tick INTEGER NOT NULL, cue TEXT NOT NULL);
CREATE TABLE events (tick INTEGER NOT NULL, event TEXT NOT NULL);
CREATE TABLE utterances (
    id TEXT PRIMARY KEY, track INTEGER NOT NULL REFERENCES tracks, first_tick INTEGER NOT NULL,
    timings TEXT NOT NULL, audio BLOB NOT NULL
);
"""

BLOCK_S = 0.25  # the most that a crash can cost

# Whole numbers per unit of each value of a pose: the hips in hundredths of a millimetre, then the rest.
_STEPS = np.array([100_000.0] * 3 + [UNIT_STEPS] * (POSE_VALUES - 3))


class TakeError(ValueError):
    """A take cannot be read or written. The message says why."""


def encode_block(poses: Poses) -> bytes:
    """Smooth motion has small second differences, whose high bytes are zero once the sign is moved down."""
    steps = np.rint(pose_values(poses) * _STEPS).astype("<i4").T
    changes = np.diff(steps, n=2, prepend=np.zeros((POSE_VALUES, 2), "<i4"))
    zigzag = np.ascontiguousarray((changes << 1) ^ (changes >> 31), "<i4")
    return zlib.compress(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes(), 4)


def decode_block(data: bytes, ticks: int) -> Poses:
    # The size is capped, so that a damaged block cannot fill the memory.
    planes = zlib.decompressobj().decompress(data, 4 * POSE_VALUES * ticks + 1)
    zigzag = np.frombuffer(planes, np.uint8).reshape(4, POSE_VALUES * ticks).T.copy().view("<u4")
    changes = ((zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)).reshape(POSE_VALUES, ticks)
    values = changes.cumsum(axis=1).cumsum(axis=1).T / _STEPS
    return np.ascontiguousarray(values, np.float32).view(POSE).reshape(ticks)
