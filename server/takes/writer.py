"""Write frames into a take."""

import sqlite3
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.face.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from server.stage.avatars import Avatar
from server.stage.frame import Frame, Member, Places, Poses, Thing
from server.takes.format import APPLICATION_ID, BLOCK_S, FORMAT_VERSION, SCHEMA, encode_block


class TakeWriter:
    """Makes a new file. Each block of frames is one transaction, so a take is whole up to its last block."""

    def __init__(self, path: Path, rate: float, seed: int) -> None:
        path.touch(exist_ok=False)
        self._frames: list[Frame] = []
        self._block_ticks = max(1, round(BLOCK_S * rate))
        self._tracks: dict[Member | Thing, int] = {}  # of what is on stage
        self._track_numbers = count()
        self._last_places: dict[int, bytes] = {}  # by track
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
        first = frames[0]
        poses = np.stack([frame.poses for frame in frames], axis=1)
        places = np.stack([frame.places for frame in frames], axis=1)
        with self._db as db:
            self._follow_cast(first)
            for member, its_poses in zip(first.cast.members, poses, strict=True):
                self._store_block(self._tracks[member], first.tick, its_poses)
            for thing, its_places in zip(first.cast.things, places, strict=True):
                self._store_places(self._tracks[thing], first.tick, its_places)
            for frame in frames:
                db.executemany("INSERT INTO cues VALUES (?, ?)", [(frame.tick, _json(c)) for c in frame.cues])
                db.executemany(
                    "INSERT INTO events VALUES (?, ?)", [(frame.tick, _json(e)) for e in frame.events]
                )
                if frame.cut:
                    db.execute("INSERT INTO cuts VALUES (?)", (frame.tick,))
            self._note(ticks=frames[-1].tick + 1)

    def _follow_cast(self, frame: Frame) -> None:
        """End the tracks of all that has left, and start one for all that has come."""
        cast = frame.cast
        for gone in self._tracks.keys() - {*cast.members, *cast.things}:
            track = self._tracks.pop(gone)
            self._last_places.pop(track, None)
            self._db.execute("UPDATE tracks SET end_tick = ? WHERE track = ?", (frame.tick, track))
        for member in cast.members:
            if member not in self._tracks:
                self._store_avatar(member.avatar)
                self._start_track(member, ("actor", member.id, member.name, member.avatar.sha256, None, None))
        for thing in cast.things:
            if thing not in self._tracks:
                self._start_track(
                    thing, (thing.kind, thing.id, thing.id, None, thing.shape, _json(thing.size))
                )

    def _start_track(self, subject: Member | Thing, description: tuple[str | None, ...]) -> None:
        track = self._tracks[subject] = next(self._track_numbers)
        self._db.execute("INSERT INTO tracks VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", (track, *description))

    def _store_avatar(self, avatar: Avatar) -> None:
        if not self._db.execute("SELECT 1 FROM avatars WHERE sha256 = ?", (avatar.sha256,)).fetchone():
            row = (avatar.sha256, avatar.name, _json(avatar.rig.offset.tolist()), avatar.vrm)
            self._db.execute("INSERT INTO avatars VALUES (?, ?, ?, ?)", row)

    def _store_places(self, track: int, first_tick: int, places: Places) -> None:
        """A thing that stays where it was needs no block."""
        if places.tobytes() != self._last_places.get(track, b"") * len(places):
            self._store_block(track, first_tick, places)
            self._last_places[track] = places[-1].tobytes()

    def _store_block(self, track: int, first_tick: int, records: Poses | Places) -> None:
        block = (track, first_tick, len(records), encode_block(records))
        self._db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", block)

    def _note(self, **facts: Any) -> None:
        self._db.executemany("REPLACE INTO meta VALUES (?, ?)", [(k, _json(v)) for k, v in facts.items()])


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
