"""The `render` command. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

from server.commands.console import console, progress
from server.commands.takes import TakeArgument


def render(
    take_path: TakeArgument,
    output: Annotated[Path, Option("--output", "-o", help="A storyboard (.png, .pdf).")],
    size: Annotated[str | None, Option(metavar="WxH", help="Pixels of the picture, or of one panel.")] = None,
    start: Annotated[float, Option(help="The second of the take to start at.")] = 0.0,
    end: Annotated[float | None, Option(help="The second to stop before; else the take's end.")] = None,
    text: Annotated[bool, Option(help="With --no-text there are no captions.")] = True,
) -> None:
    """Film a take with automatic coverage."""
    from server.pictures import rendering
    from server.takes.reader import Take

    with Take(take_path) as take, progress("Rendering") as report:
        rendering.render(take, output, rendering.Wishes(size, None, start, end, text), report)
    console.print(f"Wrote {output}")
