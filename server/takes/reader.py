"""Read a take."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec
import numpy as np

from common.arrays import Floats, Ints
from server.stage.frame import PLACE, POSE, Clip, Places, Poses, Thing
from server.takes import rows
from server.takes.blending import Records
from server.takes.clips import StoredClip, decode_speech, decode_words
from server.takes.format import TakeError, decode_block
from server.takes.opening import Facts, connect, explained, read_facts

ROWS_AT_ONCE = 500  # a query that stayed open would hold up a recording that is still going on


class ActorTrack(NamedTuple):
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


class TakeReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tracks: list[ActorTrack] = []  # the actors'
        self.thing_tracks: list[ThingTrack] = []
        self._avatar_files: dict[str, bytes] = {}  # read once, since a crowd shares a few
        self._db = connect(path)
        try:
            with explained(self.path), self._db:
                self._db.execute("BEGIN")  # one view of a take that may be growing
                self.facts: Facts = read_facts(self._db)
                self.rate, self.ticks, self.seed = self.facts.rate, self.facts.ticks, self.facts.seed
                self._read_tracks()
        except TakeError:
            self._db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    @property
    def seconds(self) -> float:
        return self.ticks / self.rate

    def tick_at(self, seconds: float) -> int:
        """The first at or after a time. The margin forgives a rounded one."""
        return math.ceil(seconds * self.rate - 1e-3)

    def ticks_between(self, start_s: float, end_s: float | None) -> range:
        """Empty unless the start is within the take, and before the end."""
        end_s = self.seconds if end_s is None else min(end_s, self.seconds)
        return range(self.tick_at(start_s), self.tick_at(end_s)) if 0 <= start_s < end_s else range(0)

    def count(self, table: Literal["cues", "events"]) -> int:
        return int(self._select(tuple[int], f"SELECT COUNT(*) FROM {table}")[0][0])

    def tracks_of(self, actor: str) -> list[ActorTrack]:
        return [track for track in self.tracks if track.id == actor]

    def avatar_file(self, track: ActorTrack) -> bytes:
        if track.avatar not in self._avatar_files:
            with explained(self.path):
                file = self._of_avatar(track, "file")
                self._avatar_files[track.avatar] = msgspec.convert(file, bytes, builtin_types=[bytes])
        return self._avatar_files[track.avatar]

    def body_name(self, track: ActorTrack) -> str:
        with explained(self.path):
            return msgspec.convert(self._of_avatar(track, "name"), str)

    def offsets(self, track: ActorTrack) -> Floats:
        """Each bone's T-pose position relative to its parent."""
        with explained(self.path):
            return np.array(rows.decoded(self._of_avatar(track, "offsets"), rows.Offsets), np.float64)

    def cuts(self) -> list[int]:
        return [tick for (tick,) in self._select(tuple[rows.Tick], "SELECT tick FROM cuts")]

    def timed_events(self, start_tick: int, end_tick: int) -> Iterator[tuple[int, dict[str, Any]]]:
        return self._objects("event", start_tick, end_tick)

    def timed_cues(self, start_tick: int, end_tick: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """As plain data, since the take may be of a version with other cues."""
        return self._objects("cue", start_tick, end_tick)

    def silences(self) -> list[tuple[int, str]]:
        """Each tick at which an utterance was silenced."""
        return self._select(tuple[rows.Tick, str], "SELECT tick, utterance FROM silences ORDER BY rowid")

    def clips(self, from_s: float = 0.0, end_tick: int | None = None) -> list[StoredClip]:
        """Those announced before `end_tick` that, uncut, end after `from_s`; in the order announced."""
        with explained(self.path):
            found = self._select(
                rows.ClipRow,
                "SELECT clip, tick, utterance, actor, start_s, end_s, (SELECT MIN(tick) * 1.0 / ?"
                " FROM silences WHERE utterance = clips.utterance AND tick >= clips.tick), sample_rate, words"
                " FROM clips INDEXED BY clips_by_end WHERE end_s > ? AND tick < ? ORDER BY clip",
                (self.rate, from_s, self.ticks if end_tick is None else end_tick),
            )
            clips = [StoredClip._make((*row, decode_words(words))) for *row, words in found]
            if not all(0 <= clip.end_s - clip.start_s <= rows.LONGEST_CLIP_S for clip in clips):
                raise ValueError("a clip ends before it starts, or lasts over an hour")
            return clips

    def clip(self, stored: StoredClip) -> Clip:
        """Exactly as the stage gave it."""
        with explained(self.path):
            (row,) = self._select(
                rows.SoundRow,
                "SELECT sample_rate, words, phonemes, accents, lips, audio FROM clips WHERE clip = ?",
                (stored.number,),
            )
            speech = decode_speech(stored.end_s - stored.start_s, *row)
            return Clip(stored.utterance, stored.actor, stored.start_s, speech)

    def poses(self, track: ActorTrack, start_tick: int, end_tick: int) -> Poses:
        """The poses from `start_tick` up to `end_tick`, both of which lie within the track."""
        with explained(self.path):
            stored, ticks = self._stored(track.number, start_tick, end_tick, POSE)
            poses = stored[start_tick - ticks[0] : end_tick - ticks[0]]
            if len(poses) != end_tick - start_tick:
                raise ValueError("frames are missing")
            rows.check_frames(poses)
            return poses

    def places(self, track: ThingTrack, start_tick: int, end_tick: int) -> Places:
        """The places from `start_tick` up to `end_tick`, both of which lie within the track."""
        with explained(self.path):
            stored, ticks = self._stored(track.number, start_tick, end_tick, PLACE)
            rows.check_frames(stored)
            # Between blocks a thing stays where it was.
            return stored[np.searchsorted(ticks, np.arange(start_tick, end_tick), side="right") - 1]

    def _objects(
        self, kind: Literal["event", "cue"], start_tick: int, end_tick: int
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        query = (
            f"SELECT tick, rowid, {kind} FROM {kind}s WHERE (tick, rowid) > (?, ?) AND tick < ?"
            " ORDER BY tick, rowid LIMIT ?"
        )
        after = start_tick, 0
        with explained(self.path):
            while found := self._select(tuple[int, int, str], query, (*after, end_tick, ROWS_AT_ONCE)):
                yield from ((tick, rows.happening(kind, text)) for tick, _, text in found)
                after = found[-1][:2]

    def _stored(
        self, track: int, start_tick: int, end_tick: int, record: np.dtype[np.void]
    ) -> tuple[Records, Ints]:
        """The records and their ticks, from the last block that starts by `start_tick`."""
        blocks = self._select(
            rows.BlockRow,
            "SELECT first_tick, ticks, data FROM blocks WHERE track = :track AND first_tick < :end"
            " AND first_tick >= (SELECT MAX(first_tick) FROM blocks"
            " WHERE track = :track AND first_tick <= :start) ORDER BY first_tick",
            {"track": track, "start": start_tick, "end": end_tick},
        )
        if any(first + ticks > after for (first, ticks, _), (after, _, _) in pairwise(blocks)):
            raise ValueError("its blocks of frames overlap")
        records = np.concatenate(
            [decode_block(data, ticks, record) for _, ticks, data in blocks], dtype=record
        )
        return records, np.concatenate([np.arange(first, first + ticks) for first, ticks, _ in blocks])

    def _of_avatar(self, track: ActorTrack, column: str) -> Any:
        query = f"SELECT {column} FROM avatars WHERE sha256 = ?"
        if row := self._db.execute(query, (track.avatar,)).fetchone():
            return row[0]
        raise ValueError(f'the avatar of "{track.id}" is missing')

    def _select(self, row: Any, query: str, values: Any = ()) -> list[Any]:
        """The rows, each of which must be of the type `row`."""
        with explained(self.path):
            return [msgspec.convert(it, row, builtin_types=[bytes]) for it in self._db.execute(query, values)]

    def _read_tracks(self) -> None:
        found = self._select(
            rows.TrackRow,
            "SELECT track, kind, id, name, avatar, shape, size,"
            " (SELECT MIN(first_tick) FROM blocks WHERE track = tracks.track), COALESCE(end_tick, ?)"
            " FROM tracks ORDER BY track",
            (self.ticks,),
        )
        for number, kind, id, name, avatar, shape, size, first_tick, end_tick in found:
            if not first_tick < end_tick <= self.ticks:
                raise ValueError(f'the track of "{id}" lies outside the take')
            if kind == "actor":
                self.tracks.append(ActorTrack(number, id, name, avatar, first_tick, end_tick))
            elif shape:
                thing = Thing(id, kind, rows.known_shape(kind, shape), rows.decoded(size, rows.Size))
                self.thing_tracks.append(ThingTrack(number, thing, first_tick, end_tick))
