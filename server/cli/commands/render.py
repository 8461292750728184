"""The `render` command. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

from server.cli.commands.takes import TakeArgument
from server.cli.console import console, progress
from server.cli.writing import Overwrite, guarded


def render(
    take_path: TakeArgument,
    output: Annotated[
        Path,
        Option(
            "--output", "-o", help="A movie (.mp4), a storyboard (.png, .pdf) or an animation (.webp, .gif)."
        ),
    ],
    size: Annotated[str | None, Option(metavar="WxH", help="Pixels of the picture, or of one panel.")] = None,
    fps: Annotated[str | None, Option(metavar="N", help="Frames a second, such as 24 or 29.97.")] = None,
    start: Annotated[float, Option(help="The second of the take to start at.")] = 0.0,
    end: Annotated[float | None, Option(help="The second to stop before; else the take's end.")] = None,
    text: Annotated[bool, Option(help="With --no-text there are no subtitles or captions.")] = True,
    burn_subtitles: Annotated[
        bool,
        Option("--burn-subtitles", help="Draw a movie's subtitles into its picture, and not as a track."),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Film a take with automatic coverage, as a movie, a storyboard or an animation."""
    from server.pictures.browser import require_pictures_extra

    require_pictures_extra()
    from server.pictures import rendering
    from server.takes.reader import TakeReader

    wishes = rendering.RenderOptions(size, fps, start, end, text, burn_subtitles)
    with guarded(overwrite) as guard, TakeReader(take_path) as take, progress("Rendering") as report:
        rendering.render(take, output, wishes, report, guard)
    console.print(f"Wrote {output}")
