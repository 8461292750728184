"""The `offbook` command."""

import io
import sys
from importlib import metadata
from typing import Annotated

import typer

from server.base.cpp_runtime import require_cpp_runtime
from server.base.progress import showing_progress
from server.cli.commands import (
    bake,
    doctor,
    export,
    gateway,
    inspect,
    learn,
    mcp,
    notes,
    offline,
    play,
    plugins,
    read,
    render,
    schema,
    send,
    serve,
    stages,
    takes,
    voices,
    why,
    worker,
)
from server.cli.console import console, progress
from server.cli.errors import explaining_errors
from server.cli.server_options import with_server_options

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(with_server_options(serve.serve))
app.command()(read.read)
app.command()(offline.perform)
app.command()(notes.note)
app.command()(notes.retake)
app.command()(play.play)
app.command()(takes.info)
app.command()(takes.trim)
app.command()(takes.splice)
app.command()(export.export)
app.command()(render.render)
app.command()(bake.bake)
app.command()(learn.learn)
app.command()(offline.filmstrip)
app.add_typer(voices.app, name="voices")
app.command()(worker.worker)
app.command()(gateway.gateway)
app.add_typer(stages.app, name="stages")
app.command()(inspect.inspect)
app.command()(doctor.doctor)
app.command()(plugins.plugins)
app.command(context_settings=send.SETTINGS)(send.send)
app.command()(why.why)
app.command()(mcp.mcp)
app.command()(schema.schema)


def _tell_version(asked: bool) -> None:
    if asked:
        console.print(f"Offbook {metadata.version('offbook')}")
        raise typer.Exit


@app.callback()
def offbook(
    version: Annotated[
        bool, typer.Option("--version", callback=_tell_version, help="Print the version.")
    ] = False,
) -> None:
    """Virtual actors who act from the inside out."""


def main() -> None:
    # On Windows a pipe or a file would get the ANSI code page, which lacks most of the world's letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    require_cpp_runtime()
    with explaining_errors(), showing_progress(progress):
        app()
