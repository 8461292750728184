"""What another worker needs to take a stage up: a save, and the little about a live stage that it omits."""

import asyncio
import zlib
from pathlib import Path

import msgspec

from server.cluster.bus import Bus, discard, download
from server.cluster.stages import register
from server.cluster.stages.bundle import notes_beside
from server.net.live_stage import LiveStage
from server.net.outputs.switchboard import Switchboard
from server.net.ticker import Ticker
from server.stage.avatars import avatar_named
from server.stage.saves import Packed, pack, write_save

QUICKEST_PACKING = 1


class Checkpoint(msgspec.Struct, frozen=True):
    contents: bytes
    exact: bytes
    avatars: dict[str, str]  # the object that holds each, by its name. They are large, and never change.
    outputs: list[tuple[str, str]]
    notes: bytes | None
    is_paused: bool
    is_recording: bool


class Saver:
    def __init__(self, name: str, record: register.Record, stage: LiveStage, outputs: Switchboard) -> None:
        self._name, self._record, self._stage, self._outputs = name, record, stage, outputs
        self._stored_avatars: set[str] = set()

    async def save(self, bus: Bus, ticker: Ticker) -> None:
        """Each holder has an object of its own, so one that has been relieved cannot overwrite another's."""
        stage, opening, holder = self._stage, self._record.opening, self._record.holder
        packed, status = await ticker.ask(lambda _: (pack(stage), stage.status()), cue_count=0)
        avatars = {body: f"{opening}/avatars/{avatar_named(body).sha256}" for body in packed.avatars}
        for body, kept_as in avatars.items():
            if kept_as not in self._stored_avatars:
                await bus.shows.put(kept_as, packed.avatars[body])
                self._stored_avatars.add(kept_as)
        checkpoint = Checkpoint(
            packed.contents,
            packed.exact,
            avatars,
            [(line.kind, line.written) for line in self._outputs.lines],
            await asyncio.to_thread(notes_beside, stage.production.path) if stage.production else None,
            status["paused"],
            status["recording"]["on"],
        )
        data = await asyncio.to_thread(zlib.compress, msgspec.msgpack.encode(checkpoint), QUICKEST_PACKING)
        await bus.shows.put(ours := f"{opening}/checkpoints/{holder}", data)
        if not (before := await register.amend(bus, self._name, holder, checkpoint=ours)):
            await discard(bus.shows, ours)
        elif before.checkpoint not in ("", ours):
            await discard(bus.shows, before.checkpoint)


async def fetch_checkpoint(bus: Bus, kept_as: str, save_path: Path) -> Checkpoint:
    """And writes its save as a file."""
    checkpoint = msgspec.msgpack.decode(zlib.decompress(await download(bus.shows, kept_as)), type=Checkpoint)
    avatars = {body: await download(bus.shows, name) for body, name in checkpoint.avatars.items()}
    write_save(Packed(checkpoint.contents, checkpoint.exact, avatars), save_path)
    return checkpoint
