"""A worker's part in stages: it draws tickets while it has room, and starts a process for each."""

import asyncio
import logging
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from nats.aio.msg import Msg

from common.names import file_stem
from common.processes import ChildProcess
from server.cluster.bus import OUT_OF_TOUCH_S, RETRY_S, TICKETS, TROUBLE, Bus, explain, new_id, patiently
from server.cluster.stages import register
from server.cluster.stages.hosted_stage import Assignment

GRACE_S = 2.0  # after NATS restarts, every ticket has lapsed, and holders need a moment to reconnect
AFTER_FAILURE_S = 5.0  # until a stage that would not start is tried again

log = logging.getLogger(__name__)


class WorkerOptions(NamedTuple):
    """What a worker offers its stages."""

    name: str
    nats: str
    takes: Path
    host: str
    osc_allow: list[str]
    stage_module: str  # that runs a stage, in a process of its own
    echo: Callable[[str], None]  # shows a line that a stage has printed


async def host_stages(bus: Bus, worker: WorkerOptions, most_stages: int) -> None:
    """Until cancelled, when its stages are handed on."""
    room = asyncio.Semaphore(most_stages)
    async with asyncio.TaskGroup() as tasks, bus.drawing(TICKETS) as draw:
        while await room.acquire():
            tasks.create_task(_take_up(bus, worker, await draw())).add_done_callback(lambda _: room.release())


async def _take_up(bus: Bus, worker: WorkerOptions, ticket: Msg) -> None:
    name = file_stem(ticket.subject.rpartition(".")[2])
    try:
        if record := await _claim(bus, worker, name, ticket):
            log.info("Taking up the stage %s%s.", name, ", from its last save" if record.checkpoint else "")
            error = await _run(bus, worker, name, record, ticket.reply)
            log.info("The stage %s has left this worker.", name)
            if await register.release(bus, name, record.holder, error):
                await ticket.nak(AFTER_FAILURE_S if error and record.error else None)
    except (*TROUBLE, OSError, msgspec.DecodeError) as trouble:  # its ticket will come round again
        log.warning("The stage %s could not be taken up: %s", name, explain(trouble))


async def _claim(bus: Bus, worker: WorkerOptions, name: str, ticket: Msg) -> register.StageRecord | None:
    entry = await register.look_up(bus, name)
    if not entry or entry.record.opening.encode() != ticket.data or entry.record.is_closing:  # it is closed
        await ticket.ack()
        return None
    if entry.record.holder and await _still_answers(bus, entry.record.holder):
        return None
    ours = {"holder": new_id(), "worker": worker.name, "is_live": False, "osc_port": 0}
    ours["is_seized"] = entry.record.is_seized or bool(entry.record.holder)
    before = await register.amend(bus, name, entry.record.holder, **ours)
    return before and replace(before, **ours)


async def _still_answers(bus: Bus, holder: str) -> bool:
    reconnections = bus.reconnections
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE_S):
            while not await bus.answers(register.ping_subject(holder)):
                await asyncio.sleep(RETRY_S)
            return True
    # The silence proves nothing if this worker was cut off itself.
    return not bus.nats.is_connected or bus.reconnections != reconnections


async def _run(bus: Bus, worker: WorkerOptions, name: str, record: register.StageRecord, receipt: str) -> str:
    """Returns why the process failed, if it did."""
    with tempfile.TemporaryDirectory(prefix="offbook-", ignore_cleanup_errors=True) as folder:
        takes = str(worker.takes / name)
        on_air_s = time.monotonic() + (OUT_OF_TOUCH_S if record.is_seized else 0.0)
        assignment = Assignment(name, record, receipt, folder, takes, worker.host, worker.osc_allow, on_air_s)
        process = ChildProcess(worker.stage_module, stderr=subprocess.PIPE)
        error = ""

        def echo() -> None:
            nonlocal error
            process.send((worker.nats, assignment))
            assert process.stderr
            with process.stderr as printed:
                for line in (raw.decode(errors="replace").rstrip() for raw in printed):
                    worker.echo(f"[{name}] {line}")
                    if line.startswith("Error: "):
                        error = line.removeprefix("Error: ")

        standing_in = asyncio.create_task(_stand_in(bus, name, record.holder, receipt))
        try:
            await process.attend(echo, register.CLOSING_S)
        finally:
            standing_in.cancel()
    return (error or f"Its process died, with code {code}.") if (code := process.returncode) else ""


async def _stand_in(bus: Bus, name: str, holder: str, receipt: str) -> None:
    """Keeps the ticket while the process starts."""
    async with bus.holding(receipt), bus.answering(register.ping_subject(holder)):
        while entry := await patiently(lambda: register.look_up(bus, name)):
            if entry.record.holder != holder or entry.record.is_live:
                return
            await asyncio.sleep(RETRY_S)
