"""What another worker needs to take a stage up: a save, and the little about a live stage that it omits."""

import asyncio
import zlib
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from server.avatars.registry import avatar_named
from server.clips.carrying import StoredForms, stored_forms
from server.clips.uploads import UploadedClip, uploaded_clips
from server.cluster.bus import SPOILT, Bus, download
from server.cluster.stages import register
from server.cluster.stages.bundle import notes_beside
from server.live.live_stage import LiveStage
from server.live.output_manager import OutputManager
from server.live.tick.ticker import Ticker
from server.saves.save_file import Packed, pack
from server.saves.seals import seal_of

QUICKEST_PACKING = 1


class Checkpoint(msgspec.Struct, frozen=True):
    contents: bytes
    exact: bytes
    avatars: dict[str, str]  # the object that holds each, by its name. They are large, and never change.
    outputs: list[tuple[str, str]]
    notes: bytes | None
    is_paused: bool
    is_recording: bool
    seal: str = ""
    clips: dict[str, str] = {}  # as `avatars`, by id: the save's, and those that were uploaded
    saved_clips: list[str] = []
    uploads: list[UploadedClip] = []


class Fetched(NamedTuple):
    checkpoint: Checkpoint
    packed: Packed
    uploaded_clips: StoredForms


class Saver:
    def __init__(
        self, name: str, record: register.StageRecord, stage: LiveStage, outputs: OutputManager
    ) -> None:
        self._name, self._record, self._stage, self._outputs = name, record, stage, outputs
        self._stored_objects: set[str] = set()
        self._stored_notes: bytes | None = None
        self._saving, self._noting = asyncio.Lock(), asyncio.Lock()
        self.was_recording = False  # until its take was ended for a move

    async def save(self, bus: Bus, ticker: Ticker) -> None:
        stage, opening, holder = self._stage, self._record.opening, self._record.holder
        async with self._saving:
            await self.save_notes(bus)
            packed, status = await ticker.ask(lambda _: (pack(stage), stage.status()), cue_count=0)
            avatars = {body: f"{opening}/avatars/{avatar_named(body).sha256}" for body in packed.avatars}
            await self._store_once(bus, avatars, packed.avatars)
            uploads = uploaded_clips()
            forms = packed.clips | stored_forms(clip.id for clip in uploads)
            clips = {id: f"{opening}/clips/{id}" for id in forms}
            await self._store_once(bus, clips, forms)
            checkpoint = Checkpoint(
                packed.contents,
                packed.exact,
                avatars,
                [(line.kind, line.written) for line in self._outputs.open],
                self._stored_notes,
                status["paused"],
                status["recording"]["on"] or self.was_recording,
                await asyncio.to_thread(seal_of, packed.parts()),
                clips,
                list(packed.clips),
                uploads,
            )
            data = await asyncio.to_thread(encode_checkpoint, checkpoint)
            await register.store(bus, self._name, holder, "checkpoint", data)

    async def _store_once(self, bus: Bus, objects: dict[str, str], contents: dict[str, bytes]) -> None:
        for name, kept_as in objects.items():
            if kept_as not in self._stored_objects:
                await bus.shows.put(kept_as, contents[name])
                self._stored_objects.add(kept_as)

    async def save_notes(self, bus: Bus) -> None:
        """By themselves too, so that each is kept at once, and a damaged checkpoint costs none."""
        async with self._noting:
            production = self._stage.production
            notes = await asyncio.to_thread(notes_beside, production.path) if production else None
            if notes is not None and notes != self._stored_notes:
                await register.store(bus, self._name, self._record.holder, "notes", notes)
                self._stored_notes = notes


def encode_checkpoint(checkpoint: Checkpoint) -> bytes:
    """The exact part is packed after the rest, so that damage to it leaves enough to rebuild from."""
    parts = msgspec.msgpack.encode(replace(checkpoint, exact=b"")), checkpoint.exact
    return b"".join(zlib.compress(part, QUICKEST_PACKING) for part in parts)


async def fetch_checkpoint(bus: Bus, record: register.StageRecord) -> Fetched | None:
    """None if there is none that can be read. Whether its seal holds is settled when it is opened."""
    if not record.checkpoint:
        return None
    try:
        unpacker = zlib.decompressobj()
        data = await download(bus.shows, record.checkpoint)
        checkpoint = msgspec.msgpack.decode(unpacker.decompress(data), type=Checkpoint)
        avatars = {body: await download(bus.shows, name) for body, name in checkpoint.avatars.items()}
        clips = {id: await download(bus.shows, name) for id, name in checkpoint.clips.items()}
        saved = {id: clips[id] for id in checkpoint.saved_clips}
        uploaded = {clip.id: clips[clip.id] for clip in checkpoint.uploads}
    except (*SPOILT, zlib.error, ValueError, KeyError):
        return None
    with suppress(zlib.error):
        checkpoint = replace(checkpoint, exact=zlib.decompress(unpacker.unused_data))
    return Fetched(checkpoint, Packed(checkpoint.contents, checkpoint.exact, avatars, saved), uploaded)


async def fetch_notes(bus: Bus, record: register.StageRecord) -> bytes | None:
    """The stage's notes file, or None if it has kept none since it was opened."""
    if record.notes:
        with suppress(*SPOILT):
            return await download(bus.shows, record.notes)
    last = await fetch_checkpoint(bus, record)
    return last.checkpoint.notes if last else None
