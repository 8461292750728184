"""The `stages` commands, which open, list and close the stages that workers host."""

import json
import os
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Exit, Option, Typer

from common.errors import UserError
from common.names import file_stem
from server.cli.cluster import USUAL_NATS, Nats, require_cluster_extra
from server.cli.commands.serve import (
    ONLY_FOR_A_SCREENPLAY,
    TAKES_FOLDER,
    Hold,
    Rate,
    Seed,
    ShowForScript,
    Source,
)
from server.cli.console import console, errors
from server.cli.remote import TIMED_OUT

if TYPE_CHECKING:
    from server.cluster.bus import Bus

ROOM_PATIENCE_S = 15.0
COLUMNS = {"stage": "Stage", "state": "State", "show": "Show", "worker": "Worker", "osc_port": "OSC port"}

Answer = TypeVar("Answer")
Name = Annotated[str, Argument(metavar="NAME", help="The stage's name, such as lobby.")]
Folder = Annotated[Path, Option(metavar="FOLDER", help="Where its files are written on this machine.")]

app = Typer(no_args_is_help=True, help="Open, list, fetch from and close the stages that workers host.")


@app.command("open")
def open_stage(
    name: Name,
    source: Source = None,
    show_path: ShowForScript = None,
    hold: Hold = False,
    rate: Rate = 60,
    seed: Seed = None,
    osc_port: Annotated[int, Option(min=0, max=65535, help="For OSC cues, on its worker; 0 for any.")] = 0,
    save_every: Annotated[
        float,
        Option(min=0.1, max=86_400, metavar="S", help="Seconds between the saves that it resumes from."),
    ] = 5.0,
    nats: Nats = USUAL_NATS,
) -> None:
    """Send a show, with the files that it names, to be hosted by a worker. It returns once that is live."""
    require_cluster_extra()
    import math

    import msgspec

    from server.cluster.stages import register
    from server.cluster.stages.bundle import gather
    from server.cluster.stages.origins import ScriptOrigin, remember_origin
    from server.screenplay.production import is_screenplay
    from server.shows.show import WELCOME_SHOW

    if not name.strip():
        raise UserError("Give the stage a name, such as lobby.")
    if math.isnan(save_every):
        raise UserError("--save-every takes a number of seconds.")
    name = file_stem(name)
    source = source or WELCOME_SHOW
    if (show_path or hold) and not is_screenplay(source):
        raise UserError(ONLY_FOR_A_SCREENPLAY)
    bundle, remarks = gather(source, show_path)
    terms = register.StageOptions(source.name, rate, seed, hold, osc_port, save_every)

    async def put_on(bus: "Bus") -> dict[str, Any]:
        await bus.require_a_worker()
        record = await register.enter(bus, name, terms, msgspec.msgpack.encode(bundle))
        if is_screenplay(source):
            remember_origin(record.opening, ScriptOrigin(os.fsencode(source.absolute()), bundle.notes))
        errors.print(f"Opening the stage {name}...")
        return await _once_live(bus, name)

    stage = _on_bus(nats, put_on)
    live = f"The stage {name} is live on {stage['worker']}, and at /stages/{name}/ on any gateway."
    console.print("\n".join([live, f"OSC cues: UDP port {stage['osc_port']} of that worker", *remarks]))


@app.command("list")
def list_stages(
    as_json: Annotated[bool, Option("--json", help="Print JSON, as GET /api/stages gives it.")] = False,
    nats: Nats = USUAL_NATS,
) -> None:
    """Say which stages are open, and where."""
    require_cluster_extra()
    from rich.table import Table

    from server.cluster.stages import register

    stages = _on_bus(nats, register.describe_all)
    if as_json:
        return console.print(json.dumps(stages))
    table = Table(*COLUMNS.values(), box=None, pad_edge=False)
    for stage in stages:
        table.add_row(*(str(stage[key] or "") for key in COLUMNS))
    console.print(table if stages else "No stage is open.")
    for stage in stages:
        if stage["error"]:
            console.print(f"{stage['stage']} last failed with: {stage['error']}")


@app.command("fetch")
def fetch_from_stage(name: Name, takes: Folder = TAKES_FOLDER, nats: Nats = USUAL_NATS) -> None:
    """Bring an open stage's notes into your notes file, and the uploads that its saved shows name."""
    require_cluster_extra()
    from server.cluster.stages import delivery

    _on_bus(nats, lambda bus: delivery.fetch(bus, file_stem(name), takes, console.print))


@app.command("close")
def close_stage(name: Name, takes: Folder = TAKES_FOLDER, nats: Nats = USUAL_NATS) -> None:
    """Stop a stage for good, and bring its notes, its takes and its last save to this machine."""
    require_cluster_extra()
    from server.cluster.stages import delivery

    _on_bus(nats, lambda bus: delivery.close(bus, file_stem(name), takes, console.print))
    console.print(f"The stage {file_stem(name)} is closed.")


def _on_bus(nats: str, work: Callable[["Bus"], Awaitable[Answer]]) -> Answer:
    import asyncio

    from server.cluster.bus import connected

    async def run() -> Answer:
        async with connected(nats) as bus:
            return await work(bus)

    return asyncio.run(run())


async def _once_live(bus: "Bus", name: str) -> dict[str, Any]:
    import asyncio

    from server.cluster.bus import RETRY_S
    from server.cluster.stages import register

    give_up_s = time.monotonic() + ROOM_PATIENCE_S
    while stage := await register.describe(bus, name):
        if stage["state"] == "live":
            return stage
        if stage["error"]:
            await register.close(bus, name)
            raise UserError(f"The stage could not start on its worker. {stage['error']}")
        if stage["state"] == "starting":
            give_up_s = time.monotonic() + ROOM_PATIENCE_S
        elif time.monotonic() > give_up_s:
            errors.print("No worker has room for it. It stays open, and will start when one has.")
            raise Exit(TIMED_OUT)
        await asyncio.sleep(RETRY_S)
    raise UserError(f"The stage {name} was closed before it had started.")
