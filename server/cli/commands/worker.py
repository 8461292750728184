"""The `worker` command. It imports what it needs when it runs, so that --help is quick."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from common.errors import UserError
from server.cli.cluster import USUAL_NATS, Nats, require_cluster_extra
from server.cli.commands.serve import TAKES_FOLDER
from server.cli.console import compile_with_progress, console, errors
from server.cli.server_options import OscAllow, osc_network

if TYPE_CHECKING:
    from server.cluster.stages.hosting import WorkerOptions

CORES = os.cpu_count() or 1


def worker(
    nats: Nats = USUAL_NATS,
    name: Annotated[str | None, Option(help="What lists call it; else the machine's name.")] = None,
    max_stages: Annotated[int, Option(min=0, max=1024, help="The most stages that it hosts.")] = CORES,
    max_rows: Annotated[int, Option(min=0, max=1024, help="The most rows that it bakes at once.")] = CORES,
    takes: Annotated[
        Path, Option(metavar="FOLDER", help="Each stage records into a folder of its name in here.")
    ] = TAKES_FOLDER,
    host: Annotated[str, Option(help="Where its stages listen for OSC and tracking.")] = "127.0.0.1",
    osc_allow: OscAllow = None,
) -> None:
    """Host stages and bake rows for other machines, through NATS."""
    require_cluster_extra()
    from server.live import stopping

    stopping.leave_at_once_on_signal()
    import asyncio

    from server.cluster.stages.hosting import WorkerOptions
    from server.live.log import keeping_log
    from server.live.network.ports import open_osc_port

    # What every stage would fail for is told now.
    senders = [str(osc_network(text)) for text in osc_allow or ()]
    open_osc_port(host, 0).close()
    if takes.is_file():
        raise UserError(f"{takes} is a file. Give --takes a folder to record into.")
    if not (max_stages or max_rows):
        raise UserError("With --max-stages 0 and --max-rows 0, the worker would have nothing to do.")
    options = WorkerOptions(
        name or socket.gethostname(), nats, takes.absolute(), host, senders, "server.cli.hosted", errors.print
    )
    asyncio.run(_try_nats(nats))
    stopping.run_interruptibly(compile_with_progress)
    ready = f"The worker {options.name} is ready. Stages: up to {max_stages}. Rows: {max_rows} at a time."
    with keeping_log("info", None, None):
        working = _working(options, max_stages, max_rows)
        stopping.serve_until_signal(working, lambda: console.print(f"{ready}\nPress Ctrl-C to stop."))


async def _try_nats(nats: str) -> None:
    from server.cluster.bus import connected

    async with connected(nats):
        pass


@asynccontextmanager
async def _working(options: "WorkerOptions", most_stages: int, most_rows: int) -> AsyncIterator[None]:
    import asyncio
    import tempfile
    from concurrent.futures import ThreadPoolExecutor

    from server.cluster.baking.baker import Baker
    from server.cluster.bus import WORKERS, connected
    from server.cluster.stages.hosting import host_stages

    # Each row keeps a thread waiting on its process.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(most_rows + most_stages + 1))
    with tempfile.TemporaryDirectory(prefix="offbook-", ignore_cleanup_errors=True) as scratch:
        async with connected(options.nats) as bus, asyncio.TaskGroup() as tasks, bus.answering(WORKERS):
            work = [
                tasks.create_task(Baker(bus, options.name, Path(scratch)).run()) for _ in range(most_rows)
            ]
            work.append(tasks.create_task(host_stages(bus, options, most_stages)))
            yield
            for task in work:
                task.cancel()
