"""The take file: one SQLite database. docs/takes.md describes it for other programs."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from server.stage.frame import UNIT_STEPS

APPLICATION_ID = int.from_bytes(b"OfBk")
FORMAT_VERSION = 1

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE avatars (sha256 TEXT PRIMARY KEY, name TEXT NOT NULL, offsets TEXT NOT NULL, file BLOB NOT NULL);
CREATE TABLE tracks (
    track INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL,
    avatar TEXT REFERENCES avatars, shape TEXT, size TEXT, end_tick INTEGER
);
CREATE TABLE blocks (
    track INTEGER NOT NULL REFERENCES tracks, first_tick INTEGER NOT NULL, ticks INTEGER NOT NULL,
    data BLOB NOT NULL, PRIMARY KEY (track, first_tick)
);
CREATE TABLE cuts (tick INTEGER PRIMARY KEY);
CREATE TABLE cues (tick INTEGER NOT NULL, cue TEXT NOT NULL);
CREATE TABLE events (tick INTEGER NOT NULL, event TEXT NOT NULL);
CREATE TABLE clips (
    clip INTEGER PRIMARY KEY, tick INTEGER NOT NULL, utterance TEXT NOT NULL, actor TEXT NOT NULL,
    start_s REAL NOT NULL, end_s REAL NOT NULL, sample_rate INTEGER NOT NULL,
    words TEXT NOT NULL, phonemes TEXT NOT NULL, accents TEXT NOT NULL,
    lips BLOB NOT NULL, audio BLOB NOT NULL
);
CREATE TABLE silences (utterance TEXT NOT NULL, tick INTEGER NOT NULL, PRIMARY KEY (utterance, tick));
CREATE INDEX cues_by_tick ON cues (tick);
CREATE INDEX events_by_tick ON events (tick);
CREATE INDEX clips_by_end ON clips (end_s, tick);
"""

BLOCK_S = 0.25  # a crash costs the block that is being gathered

PAGE_BYTES = 16_384  # SQLite's own 4,096 hold one block each, and are left 40% empty
STEPS_PER_M = 100_000


class TakeError(ValueError):
    """A take cannot be read or written. The message says why."""


def journal_of(path: Path) -> Path:
    """SQLite's companion to a take that is being written, or was when its program was killed."""
    return path.with_name(f"{path.name}-journal")


def remove_take(path: Path) -> None:
    """A journal that was left would be applied to the next file of that name."""
    path.unlink(missing_ok=True)
    journal_of(path).unlink(missing_ok=True)


def encode_block(records: NDArray[np.void]) -> bytes:
    """Smooth motion has small second differences, whose high bytes are zero once the sign is moved down."""
    scales = _scales(records.dtype)
    values = records.view(np.float32).reshape(len(records), len(scales))
    steps = np.rint(values * scales).astype("<i4").T
    changes = np.diff(steps, n=2, prepend=np.zeros((len(scales), 2), "<i4"))
    zigzag = np.ascontiguousarray((changes << 1) ^ (changes >> 31), "<i4")
    return zlib.compress(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes(), 4)


def decode_block(data: bytes, ticks: int, record: np.dtype[np.void]) -> NDArray[np.void]:
    scales = _scales(record)
    # The size is capped, so that a damaged block cannot fill the memory.
    planes = zlib.decompressobj().decompress(data, 4 * len(scales) * ticks + 1)
    zigzag = np.frombuffer(planes, np.uint8).reshape(4, len(scales) * ticks).T.copy().view("<u4")
    changes = ((zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)).reshape(len(scales), ticks)
    values = changes.cumsum(axis=1).cumsum(axis=1).T / scales
    return np.ascontiguousarray(values, np.float32).view(record).reshape(ticks)


@cache
def _scales(record: np.dtype[np.void]) -> NDArray[np.float64]:
    """Whole numbers per unit of each value. A pose and a place are each a position, then unit values."""
    return np.array([STEPS_PER_M] * 3 + [UNIT_STEPS] * (record.itemsize // 4 - 3), np.float64)
