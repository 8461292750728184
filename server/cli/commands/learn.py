"""The `learn` command. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from common.names import actor_id
from server.cli.console import compile_with_progress, console, progress
from server.cli.writing import Overwrite, guarded


def learn(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="One performer's clips or takes.")],
    output: Annotated[Path, Option("--output", "-o", help="The library to write, such as sam.toml.")],
    name: Annotated[str | None, Option(help="The style's name; else that of the output.")] = None,
    actor: Annotated[str | None, Option(help="The performer, in takes that have several actors.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a style to the way that a recorded performer stands and talks."""
    from motion.fitting.portrait import portrait_of
    from server.learning.fitting import fit_style, library_text
    from server.learning.recordings import read_recordings

    name = actor_id(name or output.stem)
    with guarded(overwrite) as guard, guard.writing(output) as draft:
        with progress("Reading") as report:
            portrait = portrait_of(read_recordings(folder, actor, report))
        compile_with_progress()
        with progress("Fitting") as report:
            draft.write_text(library_text(name, fit_style(portrait, report)), encoding="utf-8")
    doing = "talking" if portrait.strokes else "standing. It had too few gestures to learn from"
    console.print(f'Wrote {output}: the style "{name}", from {portrait.standing_s:.0f} s of {doing}.')
