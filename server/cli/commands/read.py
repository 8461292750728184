"""The command that shows how a screenplay is understood. It imports what it needs when it runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from common.errors import UserError
from server.cli.console import console


def read(
    path: Annotated[Path, Argument(metavar="SCRIPT", help="A Fountain or Final Draft screenplay.")],
    show: Annotated[Path | None, Option(help="A show that gives its cast, set or backstory.")] = None,
) -> None:
    """Say how a screenplay is understood: its cast, sets, lines and moves, and what is left out."""
    from server.screenplay.interpreting.reader import interpret, nothing_to_perform
    from server.screenplay.interpreting.report import report
    from server.screenplay.reading.source import script_text
    from server.shows.show import read_show

    play = interpret(script_text(path), path.name, read_show(show) if show else None)
    console.out("\n".join(report(play)))
    if not play.scenes:
        raise UserError(nothing_to_perform(play, path.name))
