"""Read a take."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from motion.core.compiled import Floats
from server.stage.frame import PLACE, POSE, Places, Poses, Thing
from server.takes.format import APPLICATION_ID, FORMAT_VERSION, TakeError, decode_block


class Track(NamedTuple):
    """One stay of one actor on the stage."""

    number: int
    id: str
    name: str
    avatar: str  # its SHA-256
    first_tick: int
    end_tick: int  # one past the last


class ThingTrack(NamedTuple):
    """One stay of one thing on the stage, in one shape and size."""

    number: int
    thing: Thing
    first_tick: int
    end_tick: int  # one past the last


class Take:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tracks: list[Track] = []  # the actors'
        self.thing_tracks: list[ThingTrack] = []
        self._avatar_files: dict[str, bytes] = {}  # read once, since a crowd shares a few
        if not path.is_file():
            raise TakeError(f"There is no take at {path}.")
        self._db = sqlite3.connect(path)
        try:
            with self._reading():
                self._check_format()
                meta = {key: json.loads(value) for key, value in self._db.execute("SELECT * FROM meta")}
                self.rate: float = meta["rate"]
                self.ticks: int = meta["ticks"]
                self.seed: int = meta["seed"]
                self._read_tracks()
        except TakeError:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    def tracks_of(self, actor: str) -> list[Track]:
        return [track for track in self.tracks if track.id == actor]

    def avatar_file(self, track: Track) -> bytes:
        if track.avatar not in self._avatar_files:
            with self._reading():
                rows = self._db.execute("SELECT file FROM avatars WHERE sha256 = ?", (track.avatar,))
                self._avatar_files[track.avatar] = bytes(rows.fetchone()[0])
        return self._avatar_files[track.avatar]

    def offsets(self, track: Track) -> Floats:
        """Each bone's T-pose position relative to its parent."""
        with self._reading():
            (text,) = self._db.execute(
                "SELECT offsets FROM avatars WHERE sha256 = ?", (track.avatar,)
            ).fetchone()
            return np.array(json.loads(text), np.float64)

    def cuts(self) -> list[int]:
        with self._reading():
            return [tick for (tick,) in self._db.execute("SELECT tick FROM cuts")]

    def events(self) -> Iterator[str]:
        """Each event as JSON text, in order."""
        with self._reading():
            yield from (text for (text,) in self._db.execute("SELECT event FROM events ORDER BY rowid"))

    def poses(self, track: Track, start_tick: int, end_tick: int) -> Poses:
        """The poses from `start_tick` up to `end_tick`, both of which lie within the track."""
        with self._reading():
            blocks = self._blocks(track.number, start_tick, end_tick)
            poses = np.concatenate([decode_block(data, ticks, POSE) for _, ticks, data in blocks], dtype=POSE)
            poses = poses[start_tick - blocks[0][0] : end_tick - blocks[0][0]]
            if len(poses) != end_tick - start_tick:
                raise ValueError("frames are missing")
            return poses

    def places(self, track: ThingTrack, start_tick: int, end_tick: int) -> Places:
        """The places from `start_tick` up to `end_tick`, both of which lie within the track."""
        with self._reading():
            blocks = self._blocks(track.number, start_tick, end_tick)
            stored = np.concatenate(
                [decode_block(data, ticks, PLACE) for _, ticks, data in blocks], dtype=PLACE
            )
            stored_ticks = np.concatenate([np.arange(first, first + ticks) for first, ticks, _ in blocks])
            # Between blocks a thing stays where it was.
            return stored[np.searchsorted(stored_ticks, np.arange(start_tick, end_tick), side="right") - 1]

    def _blocks(self, track: int, start_tick: int, end_tick: int) -> list[tuple[int, int, bytes]]:
        """The first tick, length and data of each, from the last one that starts by `start_tick`."""
        return self._db.execute(
            "SELECT first_tick, ticks, data FROM blocks WHERE track = :track AND first_tick < :end"
            " AND first_tick >= (SELECT MAX(first_tick) FROM blocks"
            " WHERE track = :track AND first_tick <= :start) ORDER BY first_tick",
            {"track": track, "start": start_tick, "end": end_tick},
        ).fetchall()

    def _read_tracks(self) -> None:
        rows = self._db.execute(
            "SELECT track, kind, id, name, avatar, shape, size, MIN(first_tick), COALESCE(end_tick, ?)"
            " FROM tracks JOIN blocks USING (track) GROUP BY track ORDER BY track",
            (self.ticks,),
        )
        for number, kind, id, name, avatar, shape, size, first_tick, end_tick in rows:
            if kind == "actor":
                self.tracks.append(Track(number, id, name, avatar, first_tick, end_tick))
            elif shape:
                width, height, depth = map(float, json.loads(size))
                thing = Thing(id, kind, shape, (width, height, depth))
                self.thing_tracks.append(ThingTrack(number, thing, first_tick, end_tick))

    def _check_format(self) -> None:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise TakeError(f"{self.path} is not an Offbook take.")
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT_VERSION:
            newest = f"this Offbook reads up to version {FORMAT_VERSION}"
            raise TakeError(
                f"{self.path} has format version {found}, and {newest}. Upgrade Offbook to open it."
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except TakeError:
            raise
        except (sqlite3.DatabaseError, zlib.error, ValueError, LookupError, TypeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise TakeError(f"{self.path} is not an Offbook take.") from None
            raise TakeError(f"{self.path} is damaged or was cut short ({error}).") from None
