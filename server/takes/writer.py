"""Write frames into a take."""

import sqlite3
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.face.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from server.stage.frame import Frame, Member
from server.takes.format import APPLICATION_ID, BLOCK_S, FORMAT_VERSION, SCHEMA, encode_block


class TakeWriter:
    """Makes a new file. Each block of frames is one transaction, so a take is whole up to its last block."""

    def __init__(self, path: Path, rate: float, seed: int) -> None:
        path.touch(exist_ok=False)
        self._frames: list[Frame] = []
        self._block_ticks = max(1, round(BLOCK_S * rate))
        self._tracks: set[int] = set()
        self._db = sqlite3.connect(path)
        self._db.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {SCHEMA}"
        )
        with self._db:
            self._note(offbook=version("offbook"), rate=rate, seed=seed, ticks=0)
            self._note(
                bones=BONES, parents=PARENTS.tolist(), face=FACE_CHANNELS, mood=MOOD_AXES, emotions=EMOTIONS
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._flush()
            # Without a write-ahead log the take is one file, which opens from a read-only folder too.
            self._db.execute("PRAGMA journal_mode = DELETE")
        finally:
            self._db.close()

    def add(self, frame: Frame) -> None:
        if self._frames and frame.cast.revision != self._frames[0].cast.revision:
            self._flush()
        self._frames.append(frame)
        if len(self._frames) == self._block_ticks:
            self._flush()

    def _flush(self) -> None:
        frames, self._frames = self._frames, []
        if not frames:
            return
        poses = np.stack([frame.poses for frame in frames], axis=1)
        with self._db as db:
            for member, track in zip(frames[0].cast.members, poses, strict=True):
                self._introduce(member)
                block = (member.entrance, frames[0].tick, len(frames), encode_block(track))
                db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", block)
            for frame in frames:
                db.executemany("INSERT INTO cues VALUES (?, ?)", [(frame.tick, _json(c)) for c in frame.cues])
                db.executemany(
                    "INSERT INTO events VALUES (?, ?)", [(frame.tick, _json(e)) for e in frame.events]
                )
                if frame.cut:
                    db.execute("INSERT INTO cuts VALUES (?)", (frame.tick,))
            self._note(ticks=frames[-1].tick + 1)

    def _introduce(self, member: Member) -> None:
        if member.entrance in self._tracks:
            return
        self._tracks.add(member.entrance)
        avatar = member.avatar
        if not self._db.execute("SELECT 1 FROM avatars WHERE sha256 = ?", (avatar.sha256,)).fetchone():
            row = (avatar.sha256, avatar.name, _json(avatar.rig.offset.tolist()), avatar.vrm)
            self._db.execute("INSERT INTO avatars VALUES (?, ?, ?, ?)", row)
        track = (member.entrance, member.id, member.name, avatar.sha256)
        self._db.execute("INSERT INTO tracks VALUES (?, 'actor', ?, ?, ?)", track)

    def _note(self, **facts: Any) -> None:
        self._db.executemany("REPLACE INTO meta VALUES (?, ?)", [(k, _json(v)) for k, v in facts.items()])


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
