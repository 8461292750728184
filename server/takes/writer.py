"""Write frames into a take."""

import shutil
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from server.avatars.registry import Avatar
from server.base.drafts import drafted
from server.stage.frame import CastMember, Clip, Frame, Places, Poses, Thing
from server.takes.clips import encode_audio, end_of
from server.takes.format import (
    APPLICATION_ID,
    BLOCK_S,
    FORMAT_VERSION,
    PAGE_BYTES,
    SCHEMA,
    encode_block,
    journal_of,
    remove_take,
)
from server.takes.opening import drop_journal

TRANSACTION_BYTES = 4_000_000
ROW_OVERHEAD_BYTES = 250  # in memory
LOCK_PATIENCE_S = 2.0  # for a program that is reading the take


@dataclass
class _Transaction:
    """The statements of one transaction. They are kept until it is committed, so it can be tried again."""

    ticks: int  # in the take, once it is
    size_bytes: int = 0
    statements: list[tuple[str, tuple[object, ...]]] = field(default_factory=list)


class TakeWriter:
    """Makes a new file, from frames that start at tick 0. The file is always whole up to its last `save`."""

    def __init__(self, path: Path, rate: float, seed: int) -> None:
        path.touch(exist_ok=False)
        self.saved_ticks = self.unsaved_bytes = 0
        self._rate, self._ticks = rate, 0
        self._batches = deque([_Transaction(0)])
        self._avatars: set[str] = set()  # by hash
        self._frames: list[Frame] = []
        self._block_ticks = max(1, round(BLOCK_S * rate))
        self._tracks: dict[CastMember | Thing, int] = {}  # of what is on stage
        self._track_numbers = count()
        self._last_places: dict[int, bytes] = {}  # by track
        self._db = sqlite3.connect(path, timeout=LOCK_PATIENCE_S)
        try:
            # With a write-ahead log, the file alone would be out of date after a crash, and broken after a
            # full disk. This way it changes only in the instant of a commit.
            self._db.executescript(
                f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = TRUNCATE; PRAGMA cache_spill = OFF;"
                f"PRAGMA synchronous = NORMAL; BEGIN; {SCHEMA}"
                f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            )
            self.note(offbook=version("offbook"), rate=rate, seed=seed, ticks=0)
            self.note(
                bones=BONES, parents=PARENTS.tolist(), face=FACE_CHANNELS, mood=MOOD_AXES, emotions=EMOTIONS
            )
            self.save()
        except sqlite3.Error:
            self._db.close()
            remove_take(path)
            raise

    @property
    def has_unsaved_blocks(self) -> bool:
        return self._ticks > self.saved_ticks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *details: object) -> None:
        try:
            if not fault:
                self.end_block()
                self.save()
        finally:
            self._close()

    def _close(self) -> None:
        with closing(self._db), suppress(sqlite3.Error):  # a journal that stays does no harm
            self._db.rollback()
            self._db.execute("PRAGMA journal_mode = DELETE")

    def add(self, frame: Frame) -> None:
        self.gather(frame)
        if self.unsaved_bytes > TRANSACTION_BYTES:
            self.save()

    def gather(self, frame: Frame) -> None:
        """As `add`, but it never touches the disk."""
        if self._frames and frame.cast != self._frames[0].cast:
            self.end_block()
        self._frames.append(frame)
        if len(self._frames) == self._block_ticks:
            self.end_block()

    def add_cue(self, tick: int, cue: dict[str, Any]) -> None:
        kept = {key: value for key, value in cue.items() if key != "audio"}  # the clips hold the sound
        self._insert("cues", tick, _json(kept | ({"at": tick / self._rate} if "at" in cue else {})))

    def note(self, **facts: Any) -> None:
        for key, value in facts.items():
            self._keep("REPLACE INTO meta VALUES (?, ?)", key, _json(value))

    def save(self) -> None:
        """Put the blocks that are complete on the disk. If that fails, it can be tried again."""
        while self.unsaved_bytes:
            batch = self._batches[0]
            with self._db:
                for statement in batch.statements:
                    self._db.execute(*statement)
            self._batches.popleft()
            self._batches = self._batches or deque([_Transaction(self._ticks)])
            self.saved_ticks = batch.ticks
            self.unsaved_bytes -= batch.size_bytes

    def go_on_in(self, path: Path, old: Path) -> None:
        """In a copy of what has been saved at `old`, for when that disk will take no more."""
        self._close()
        shutil.copyfile(old, path)
        if journal_of(old).exists():
            shutil.copyfile(journal_of(old), journal_of(path))
        self._db = sqlite3.connect(path, timeout=LOCK_PATIENCE_S)

    def end_block(self) -> None:
        frames = self._frames
        self._frames = []
        if not frames:
            return
        first = frames[0]
        poses = np.stack([frame.poses for frame in frames], axis=1)
        places = np.stack([frame.places for frame in frames], axis=1)
        self._follow_cast(first)
        for member, its_poses in zip(first.cast.members, poses, strict=True):
            self._store_block(self._tracks[member], first.tick, its_poses)
        for thing, its_places in zip(first.cast.things, places, strict=True):
            self._store_places(self._tracks[thing], first.tick, its_places)
        for frame in frames:
            self._store_happenings(frame)
        self._ticks = frames[-1].tick + 1
        self.note(ticks=self._ticks)
        self._batches[-1].ticks = self._ticks
        if self._batches[-1].size_bytes > TRANSACTION_BYTES:
            self._batches.append(_Transaction(self._ticks))

    def _store_happenings(self, frame: Frame) -> None:
        for cue in frame.cues:
            self.add_cue(frame.tick, msgspec.to_builtins(cue, builtin_types=[bytes]))
        for event in frame.events:
            self._insert("events", frame.tick, _json(event))
        for clip in frame.clips:
            self._store_clip(frame.tick, clip)
        for utterance in dict.fromkeys(frame.silenced):
            self._insert("silences", utterance, frame.tick)
        if frame.cut:
            self._insert("cuts", frame.tick)

    def _follow_cast(self, frame: Frame) -> None:
        """End the tracks of all that has left, and start one for all that has come."""
        cast = frame.cast
        for gone in self._tracks.keys() - {*cast.members, *cast.things}:
            track = self._tracks.pop(gone)
            self._last_places.pop(track, None)
            self._keep("UPDATE tracks SET end_tick = ? WHERE track = ?", frame.tick, track)
        for member in cast.members:
            if member not in self._tracks:
                self._store_avatar(member.avatar)
                self._start_track(member, ("actor", member.id, member.name, member.avatar.sha256, None, None))
        for thing in cast.things:
            if thing not in self._tracks:
                self._start_track(
                    thing, (thing.kind, thing.id, thing.id, None, thing.shape, _json(thing.size))
                )

    def _start_track(self, subject: CastMember | Thing, description: tuple[str | None, ...]) -> None:
        track = self._tracks[subject] = next(self._track_numbers)
        self._insert("tracks", track, *description, None)

    def _store_avatar(self, avatar: Avatar) -> None:
        if avatar.sha256 not in self._avatars:
            self._avatars.add(avatar.sha256)
            self._insert("avatars", avatar.sha256, avatar.name, _json(avatar.rig.offset.tolist()), avatar.vrm)

    def _store_places(self, track: int, first_tick: int, places: Places) -> None:
        """A thing that stays where it was needs no block."""
        if places.tobytes() != self._last_places.get(track, b"") * len(places):
            self._store_block(track, first_tick, places)
            self._last_places[track] = places[-1].tobytes()

    def _store_block(self, track: int, first_tick: int, records: Poses | Places) -> None:
        self._insert("blocks", track, first_tick, len(records), encode_block(records))

    def _store_clip(self, tick: int, clip: Clip) -> None:
        speech = clip.speech
        place = (tick, clip.utterance, clip.actor, clip.start_s, end_of(clip))
        timings = map(_json, (speech.words, speech.phonemes, speech.accents))
        self._insert("clips", None, *place, speech.sample_rate, *timings, speech.lips, encode_audio(speech))

    def _insert(self, table: str, *row: object) -> None:
        self._keep(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def _keep(self, statement: str, *values: object) -> None:
        size_bytes = ROW_OVERHEAD_BYTES + sum(len(each) for each in values if isinstance(each, str | bytes))
        self._batches[-1].statements.append((statement, values))
        self._batches[-1].size_bytes += size_bytes
        self.unsaved_bytes += size_bytes


@contextmanager
def drafting(path: Path, rate: float, seed: int) -> Iterator[TakeWriter]:
    """The take appears at `path` only once it is whole, so a fault leaves what was there."""
    with drafted(path) as draft:
        with TakeWriter(draft, rate, seed) as writer:
            yield writer
        drop_journal(path)


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
