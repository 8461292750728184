"""The `bake` command. It imports what it needs when it runs, so that --help is quick."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from common.errors import UserError
from server.baking.workers import MAX_WORKERS
from server.cli.cluster import require_cluster_extra
from server.cli.commands.export import FORMAT_HELP, BoneNames, Faces, Reduction, Travel, listed
from server.cli.console import compile_with_progress, console, errors, printable, progress
from server.cli.writing import Overwrite
from server.exports.options import Bones, Options, RootMotion, VrmaFace

if TYPE_CHECKING:
    from server.baking.job import Settings
    from server.baking.sheet import Problem

LONGEST_LEAD_S = 10.0
ROWS_OUT_ON_NATS = 256


def bake(
    sheet_path: Annotated[
        Path, Argument(metavar="LINES", help="A CSV file of id, actor, text, and perhaps feeling and audio.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write into.")],
    formats: Annotated[str, Option("--format", help=f"{FORMAT_HELP} A WAV is always written.")] = "fbx",
    show: Annotated[Path | None, Option(help="A show, for its cast and its library.")] = None,
    fps: Annotated[str, Option(metavar="N", help="Frames a second, such as 30 or 29.97.")] = "60",
    lead: Annotated[float, Option(metavar="S", help="Seconds from the first frame to the voice.")] = 0.5,
    bones: BoneNames = Bones.VRM,
    root_motion: Travel = RootMotion.IN_PLACE,
    reduce: Reduction = None,
    vrma_face: Faces = VrmaFace.PRESETS,
    seed: Annotated[
        int | None, Option(min=0, max=2**63 - 1, help="Another seed, other performances.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, max=MAX_WORKERS, help="Lines baked at once; else one for each core.")
    ] = None,
    nats: Annotated[
        str | None, Option(metavar="URL", help="Bake on the workers of this NATS server, and not here.")
    ] = None,
    again: Annotated[bool, Option("--again", help="Bake every row, changed or not.")] = False,
    prune: Annotated[bool, Option("--prune", help="Delete baked files that no row makes any more.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Turn a spreadsheet of lines into a clip and a WAV for each, redoing only what has changed."""
    from server.baking.batch import Bake
    from server.baking.casting import BakeCast
    from server.baking.folder import claimed
    from server.baking.rows import SheetSettings
    from server.baking.sheet import read_sheet
    from server.base.overwriting import OutputGuard
    from server.shows.show import Show, read_show

    options = Options(fps, bones=bones, root_motion=root_motion, reduce_mm=reduce, vrma_face=vrma_face)
    with OutputGuard(overwrite).watching() as guard:
        settings = _settings(formats, options, lead)
        sheet = read_sheet(sheet_path)
        cast = read_show(show) if show else Show([])
    common = SheetSettings(sheet_path.parent, BakeCast(cast), settings, cast.seed if seed is None else seed)
    if sheet.unused_columns:
        errors.print(printable(f"Columns that are not used: {', '.join(sheet.unused_columns)}."))
    run_elsewhere = None
    if nats is None:
        compile_with_progress()
        workers = workers or min(os.cpu_count() or 1, MAX_WORKERS)
    else:
        require_cluster_extra()
        from server.cluster.baking.spreading import bake_on_workers

        run_elsewhere = partial(bake_on_workers, nats)
    with claimed(output, guard) as folder:
        batch = Bake(sheet, common, folder, _tell)
        with progress("Checking the rows") as report:
            batch.survey(again, report)
        try:
            if batch.waiting:
                with progress(f"Baking {_counted(len(batch.waiting), 'line')}") as report:
                    batch.bake(workers or ROWS_OUT_ON_NATS, report, run_elsewhere)
        except KeyboardInterrupt:
            errors.print(
                f"Stopped after {len(batch.baked):,} of {len(batch.waiting):,}. Run it again to go on."
            )
            raise
        finally:
            left_over = batch.close(prune)
    for line in sorted(batch.unchanged + batch.baked, key=lambda line: line.row):
        for warning in line.warnings:
            errors.print(printable(f"Warning for row {line.row} ({line.id}): {warning}"))
    counts = f"{len(batch.baked):,} baked, {len(batch.unchanged):,} unchanged, {len(batch.problems):,} failed"
    console.print(f"{output}: {counts}.")
    if left_over:
        files = f"{_counted(len(left_over), 'file')}, such as {left_over[0].name}"
        console.print(f"Left from earlier bakes: {files}. --prune deletes those, once no row fails.")
    if batch.problems:
        raise Exit(1)


def _settings(formats: str, options: Options, lead_s: float) -> "Settings":
    """Checked now, or every row would fail for the same reason."""
    from server.baking.job import Settings
    from server.exports.export import choose_formats
    from server.exports.plan import check_reduction
    from server.exports.timing import parse_fps

    if not 0 <= lead_s <= LONGEST_LEAD_S:
        raise UserError(f"--lead takes seconds from 0 to {LONGEST_LEAD_S:g}, not {lead_s:g}.")
    check_reduction(options.reduce_mm)
    names, notes = choose_formats([*(listed(formats.lower()) or [formats]), "wav"])
    for note in notes:
        console.print(note)
    return Settings(tuple(sorted(names)), options._replace(fps=str(parse_fps(options.fps or ""))), lead_s)


def _tell(problem: "Problem") -> None:
    name = f" ({problem.id[:60]})" if problem.id else ""
    errors.print(printable(f"Row {problem.row}{name}: {problem.error}"))


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' if count != 1 else ''}"
