"""The process of a stage that a worker hosts. It is `serve`, on a show that has come over the bus."""

import asyncio
import logging
import os
import secrets
import shutil
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace
from yarl import URL

from server.child import stop_with_parent
from server.cli import explaining_errors
from server.cluster.bus import connected, download
from server.cluster.stages import register
from server.cluster.stages.bundle import Bundle, Unpacked, unpack
from server.cluster.stages.checkpoints import Checkpoint, Fetched, fetch_checkpoint, fetch_notes
from server.cluster.stages.inventory import Inventory, fetch_inventory
from server.cluster.stages.keeper import Keeper
from server.cluster.stages.lease import Lease
from server.cluster.stages.mirror import Mirror
from server.cluster.stages.tenancy import Posting, Tenancy
from server.commands.doors import DoorOptions, Doors, page_url
from server.commands.serve import serve
from server.net import stopping
from server.net.guard import TOKEN_BYTES
from server.net.live_stage import LiveStage
from server.net.ports import AddressError
from server.net.ticker import Source
from server.stage.cues import CueError, Pause, Record
from server.stage.saves import open_save, write_save
from server.stage.seals import is_sealed, join_cluster

log = logging.getLogger("server.commands.hosted")


class HostedDoors(Doors):
    """Only gateways come in by HTTP, since nobody else is told the token."""

    def __init__(
        self, nats: str, posting: Posting, last: Checkpoint | None, mirror: Mirror, stack: ExitStack
    ) -> None:
        options = DoorOptions(posting.host, 0, posting.record.terms.osc_port, osc_allow=posting.osc_allow)
        options.token = secrets.token_urlsafe(TOKEN_BYTES)
        super().__init__(options, stack)
        self._nats, self._posting, self._last, self._mirror = nats, posting, last, mirror

    def run(self, source: Source, takes: Path | None) -> None:
        assert isinstance(source, LiveStage)
        posting = self._posting
        if self._last:
            self._go_on_as_it_was(source, self._last)
        lease = Lease(posting.name, posting.record.holder)
        self._outputs.is_muted = lease.has_lapsed
        keeper = Keeper(posting.name, posting.record, source, self._outputs, self._mirror)
        tenancy = Tenancy(self._nats, posting, lease, keeper)
        host, port = self._http.getsockname()[:2]
        address = URL(page_url(host, port, self._guard.token))
        serving = tenancy.around(self._on_air(source, takes), address, self._osc.getsockname()[1])
        stopping.serve_until_signal(serving, lambda: None)

    def _go_on_as_it_was(self, stage: LiveStage, last: Checkpoint) -> None:
        for line in self._outputs.lines:
            if (line.kind, line.written) not in last.outputs:
                self._outputs.remove(line.number)
        for kind, written in last.outputs:
            try:
                self._outputs.add(kind, written, Path(self._posting.folder))
            except AddressError as error:
                log.warning("The stage goes on without an output. %s", error)
        stage.take([Record()] * last.is_recording + [Pause()] * last.is_paused)


async def _fetch(nats: str, posting: Posting, save: Path) -> tuple[Unpacked, Checkpoint | None, Inventory]:
    record = posting.record
    async with connected(nats) as bus:
        join_cluster(await register.sealing_key(bus))
        bundle = msgspec.msgpack.decode(await download(bus.shows, record.bundle), type=Bundle)
        last, inventory = await fetch_checkpoint(bus, record), await fetch_inventory(bus, record)
        notes = await fetch_notes(bus, record) or bundle.notes
    files = unpack(replace(bundle, notes=notes), Path(posting.folder))
    if last and _can_be_restored(last, save):
        return files, last.checkpoint, inventory
    if record.checkpoint:
        log.warning("The stage's last save is damaged beyond use, so it starts again from its show.")
    return files, None, inventory


def _can_be_restored(last: Fetched, save: Path) -> bool:
    """Writes it as a file. One that is sealed is not damaged, so whatever refuses it should be told."""
    write_save(last.packed, save, seal=last.checkpoint.seal)
    with suppress(CueError):
        return is_sealed(last.packed.parts(), last.checkpoint.seal) or bool(open_save(save))
    return False


def main() -> None:
    stopping.leave_at_once_on_signal()
    stop_with_parent()
    nats, posting = os.environ["OFFBOOK_NATS"], msgspec.json.decode(sys.argv[1], type=Posting)
    terms, save = posting.record.terms, Path(posting.folder, "last.save")
    with explaining_errors(), ExitStack() as stack:
        stack.callback(shutil.rmtree, posting.folder, ignore_errors=True)  # a killed worker cannot
        files, last, inventory = asyncio.run(_fetch(nats, posting, save))
        mirror = stack.enter_context(
            closing(Mirror(posting.name, posting.record, Path(posting.takes), inventory))
        )
        serve(
            HostedDoors(nats, posting, last, mirror, stack),
            files.source,
            files.show,
            hold=terms.hold,
            rate=terms.rate,
            seed=terms.seed,
            takes=Path(posting.takes),
            restore=save if last else None,
        )


if __name__ == "__main__":
    main()
