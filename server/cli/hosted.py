"""The process of a stage that a worker hosts. It is `serve`, on a show that has come over the bus."""

import asyncio
import logging
import secrets
import shutil
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace
from yarl import URL

from common.errors import UserError
from common.processes import ParentProcess
from server.cli.commands.serve import serve
from server.cli.errors import explaining_errors
from server.cli.server_options import Endpoints, ServerOptions, page_url
from server.clips.carrying import readmit_all
from server.clips.uploads import remember
from server.cluster.bus import connected, download
from server.cluster.stages import register
from server.cluster.stages.autosave import Autosave
from server.cluster.stages.bundle import Bundle, Unpacked, unpack
from server.cluster.stages.checkpoints import Checkpoint, Fetched, fetch_checkpoint, fetch_notes
from server.cluster.stages.hosted_stage import Assignment, HostedStage
from server.cluster.stages.inventory import Inventory, fetch_inventory
from server.cluster.stages.lease import Lease
from server.cluster.stages.mirror import Mirror
from server.cues import Pause, Record
from server.live import stopping
from server.live.live_stage import LiveStage
from server.live.network.guard import TOKEN_BYTES
from server.live.network.ports import AddressError
from server.live.tick.ticker import Source
from server.saves.save_file import open_save, write_save
from server.saves.seals import is_sealed, join_cluster

log = logging.getLogger(__name__)


class HostedEndpoints(Endpoints):
    """Only gateways come in by HTTP, since nobody else is told the token."""

    def __init__(
        self, nats: str, assignment: Assignment, last: Checkpoint | None, mirror: Mirror, stack: ExitStack
    ) -> None:
        options = ServerOptions(
            assignment.host, 0, assignment.record.terms.osc_port, osc_allow=assignment.osc_allow
        )
        options.token = secrets.token_urlsafe(TOKEN_BYTES)
        super().__init__(options, stack)
        self._nats, self._assignment, self._last, self._mirror = nats, assignment, last, mirror

    def run(self, source: Source, takes: Path | None) -> None:
        assert isinstance(source, LiveStage)
        assignment = self._assignment
        if self._last:
            self._go_on_as_it_was(source, self._last)
        lease = Lease(assignment.name, assignment.record.holder)
        self._outputs.is_muted = lease.has_lapsed
        autosave = Autosave(assignment.name, assignment.record, source, self._outputs, self._mirror)
        hosted = HostedStage(self._nats, assignment, lease, autosave)
        host, port = self._http.getsockname()[:2]
        address = URL(page_url(host, port, self._guard.token))
        serving = hosted.around(self._on_air(source, takes), address, self._osc.getsockname()[1])
        stopping.serve_until_signal(serving, lambda: None)

    def _go_on_as_it_was(self, stage: LiveStage, last: Checkpoint) -> None:
        for line in self._outputs.open:
            if (line.kind, line.written) not in last.outputs:
                self._outputs.remove(line.number)
        for kind, written in last.outputs:
            try:
                self._outputs.add(kind, written, Path(self._assignment.folder))
            except AddressError as error:
                log.warning("The stage goes on without an output. %s", error)
        stage.take(([Record()] if last.is_recording else []) + ([Pause()] if last.is_paused else []))


async def _fetch(
    nats: str, assignment: Assignment, save: Path
) -> tuple[Unpacked, Checkpoint | None, Inventory]:
    record = assignment.record
    async with connected(nats) as bus:
        join_cluster(await register.sealing_key(bus))
        bundle = msgspec.msgpack.decode(await download(bus.shows, record.bundle), type=Bundle)
        last, inventory = await fetch_checkpoint(bus, record), await fetch_inventory(bus, record)
        notes = await fetch_notes(bus, record) or bundle.notes
    files = unpack(replace(bundle, notes=notes), Path(assignment.folder))
    if last and _can_be_restored(last, save):
        readmit_all(last.uploaded_clips)
        remember(last.checkpoint.uploads)
        return files, last.checkpoint, inventory
    if record.checkpoint:
        log.warning("The stage's last save is damaged beyond use, so it starts again from its show.")
    return files, None, inventory


def _can_be_restored(last: Fetched, save: Path) -> bool:
    """Writes it as a file. One that is sealed is not damaged, so whatever refuses it should be told."""
    write_save(last.packed, save, seal=last.checkpoint.seal)
    with suppress(UserError):
        return is_sealed(last.packed.parts(), last.checkpoint.seal) or bool(open_save(save))
    return False


def main(parent: ParentProcess) -> None:
    stopping.leave_at_once_on_signal()
    nats, assignment = parent.receive()
    terms = assignment.record.terms
    save = Path(assignment.folder, "last.save")
    with explaining_errors(), ExitStack() as stack:
        stack.callback(shutil.rmtree, assignment.folder, ignore_errors=True)  # a killed worker cannot
        files, last, inventory = asyncio.run(_fetch(nats, assignment, save))
        mirror = stack.enter_context(
            closing(Mirror(assignment.name, assignment.record, Path(assignment.takes), inventory))
        )
        serve(
            HostedEndpoints(nats, assignment, last, mirror, stack),
            files.source,
            files.show,
            hold=terms.hold,
            rate=terms.rate,
            seed=terms.seed,
            takes=Path(assignment.takes),
            restore=save if last else None,
        )
