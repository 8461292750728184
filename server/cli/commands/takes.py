"""The commands that describe and edit takes. Each imports what it needs when it runs."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from common.errors import UserError
from server.cli.console import console, printable, progress
from server.cli.writing import Overwrite, guarded

TakeArgument = Annotated[Path, Argument(metavar="TAKE", help="A take file.")]
Output = Annotated[Path, Option("--output", "-o", help="The take to write.")]
Start = Annotated[float, Option(metavar="SECONDS", help="Where in the take to begin.")]
End = Annotated[float | None, Option(metavar="SECONDS", help="Where to end; else at the take's end.")]

LONGEST_BLEND_S = 60
ROWS_SHOWN = 20


def info(
    take_path: TakeArgument,
    as_json: Annotated[bool, Option("--json", help="Print all of it, as JSON.")] = False,
) -> None:
    """Describe a take: its length, actors, set and lines."""
    from server.takes.describing import describe_take
    from server.takes.reader import TakeReader

    with TakeReader(take_path) as take:
        facts = describe_take(take)
    if as_json:
        return print(json.dumps(facts, indent=2))
    for line in _in_words(facts):
        console.print(printable(line))


def trim(
    take_path: TakeArgument, output: Output, start: Start = 0.0, end: End = None, overwrite: Overwrite = False
) -> None:
    """Copy a stretch of a take into a new take."""
    from server.takes import trimming
    from server.takes.reader import TakeReader

    with (
        guarded(overwrite) as guard,
        TakeReader(take_path) as take,
        guard.claiming_take(output),
        progress("Trimming") as report,
    ):
        ticks = trimming.trim(take, start, end, output, report)
    console.print(f"Wrote {output}: {ticks / take.rate:g} s.")


def splice(
    take_paths: Annotated[list[Path], Argument(metavar="TAKE TAKE...", help="The takes, in order.")],
    output: Output,
    blend: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Each overlap, or 0 for a cut; else 0.5 where nobody would slide."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Join takes end to end into a new take, blending each into the next."""
    from server.takes import splicing
    from server.takes.reader import TakeReader

    if len(take_paths) < 2:
        raise UserError("Give at least two takes to splice.")
    if blend is not None and not 0 <= blend <= LONGEST_BLEND_S:
        raise UserError(f"--blend must be from 0 to {LONGEST_BLEND_S} seconds, not {blend:g}.")
    with guarded(overwrite) as guard, ExitStack() as stack, progress("Splicing") as report:
        takes = [stack.enter_context(TakeReader(path)) for path in take_paths]
        stack.enter_context(guard.claiming_take(output))
        ticks, notes = splicing.splice(takes, blend, output, report)
    console.print("\n".join([f"Wrote {output}: {ticks / takes[0].rate:g} s.", *notes]))


def _in_words(facts: dict[str, Any]) -> list[str]:
    def span(row: dict[str, Any]) -> str:
        return f"  {row['start']:7.2f} to {row['end']:7.2f} s "

    made = f"Recorded at {facts['recorded']}" if facts["recorded"] else "Performed offline"
    lines = [
        f"{facts['take']}: {facts['seconds']:g} s at {facts['rate']:g} frames a second",
        f"{made}, from stage time {facts['stage_time']:g} s, with seed {facts['seed']}",
        f"{facts['bytes'] / 1e6:,.1f} MB, written by Offbook {facts['offbook']}",
        f"Cues: {facts['cues']:,}; events: {facts['events']:,}; cuts: {len(facts['cuts']):,}",
    ]
    sections = {
        "Actors": [f'{span(a)} {a["id"]}, "{a["name"]}", in the body {a["body"]}' for a in facts["actors"]],
        "Set": [
            f"{span(thing)} {thing['id']}, {thing['kind']} ({thing['shape']})" for thing in facts["things"]
        ],
        "Lines": [
            f"{span(line)} {line['actor']}: {line['text'] or '(sound alone)'}{' (cut off)' * line['cut']}"
            for line in facts["lines"]
        ],
    }
    for title, rows in sections.items():
        more = (
            [f"  and {len(rows) - ROWS_SHOWN:,} more, which --json lists"] if len(rows) > ROWS_SHOWN else []
        )
        lines += [title, *rows[:ROWS_SHOWN], *more] if rows else []
    return lines
