"""The commands that make and read takes. Each imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from common.errors import UserError
from server.cli.commands.serve import Rate, Seed
from server.cli.commands.takes import Output, TakeArgument
from server.cli.console import compile_with_progress, console, progress
from server.cli.writing import Overwrite, guarded

if TYPE_CHECKING:
    from server.screenplay.production import Production
    from server.shows.show import Show

MAX_COLUMNS = 60


def perform(
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT", help="A screenplay (.fountain, .fdx), a cue sheet (.jsonl) or a show (.toml)."
        ),
    ],
    output: Output,
    show: Annotated[Path | None, Option(help="A show to play the input in.")] = None,
    seconds: Annotated[float | None, Option(help="The take's length; else until all is done.")] = None,
    seed: Seed = None,
    rate: Rate = 60,
    overwrite: Overwrite = False,
) -> None:
    """Perform a screenplay, a cue sheet or a show into a take, faster than real time."""
    from server.screenplay.production import Production, is_screenplay, open_production
    from server.shows.perform import read_input

    with guarded(overwrite) as guard:
        script = open_production(source, show) if is_screenplay(source) else read_input(source, show)
        with guard.claiming_take(output):
            if isinstance(script, Production):
                _perform_play(script, output, seconds, seed, rate)
            else:
                _perform_cues(script, output, seconds, seed, rate)


def _perform_cues(script: "Show", output: Path, seconds: float | None, seed: int | None, rate: int) -> None:
    from server.shows import perform as offline
    from server.stage.stage import Stage

    offline.check_length(script.cues, seconds)
    compile_with_progress()
    stage = Stage(script.seed if seed is None else seed, rate, script.library)
    stage.take(script.cues)
    with progress("Performing") as report:
        failures = offline.perform(stage, seconds, output, report)
    console.print(f"Wrote {output}: {stage.time:g} s.")
    for failure in failures:
        console.print(f'At {failure["time"]:.2f} s, "{failure["cue"]}" failed: {failure["error"]}')
    if stage.is_busy():
        console.print("It ends before all of its cues have been carried out.")


def _perform_play(
    production: "Production", output: Path, seconds: float | None, seed: int | None, rate: int
) -> None:
    from server.screenplay.perform import perform_play
    from server.shows.perform import check_length
    from server.stage.stage import Stage

    check_length([], seconds)
    for remark in production.remarks():
        console.print(remark)
    compile_with_progress()
    stage = Stage(production.show.seed if seed is None else seed, rate, production.show.library)
    performance = production.put_on(stage)
    with progress("Performing") as report:
        failures = perform_play(stage, production.screenplay, seconds, output, report)
    console.print(f"Wrote {output}: {stage.time:.1f} s.")
    for failure in failures:
        console.print(f"Line {failure['line']} failed, at {failure['time']:.2f} s: {failure['error']}")
    if performance.state != "ended":
        console.print(f"It ends at line {performance.line}, before the end of the script.")
    if unspoken := sum(failure["reason"] == "voice" for failure in failures):
        raise UserError(f"The voice failed in {unspoken} of the speeches, so the take lacks their sound.")


def filmstrip(
    take_path: TakeArgument,
    output: Annotated[Path, Option("--output", "-o", help="The PNG to write.")],
    actor: Annotated[str | None, Option(help="Whom to show; else the first to enter.")] = None,
    at: Annotated[str | None, Option(help="Times in seconds, with commas between.")] = None,
    frames: Annotated[int, Option(min=1, max=MAX_COLUMNS, help="Without --at, how many moments.")] = 6,
    views: Annotated[str, Option(help="Any of front, side, quarter, back and face.")] = "front,side,face",
    labels: Annotated[bool, Option(help="Print each moment's time.")] = True,
    overwrite: Overwrite = False,
) -> None:
    """Draw one actor, with the set and anyone near, at several moments of a take."""
    from server.pictures import filmstrip as pictures
    from server.takes.reader import TakeReader

    with guarded(overwrite) as guard, TakeReader(take_path) as take, progress("Drawing") as report:
        tracks = pictures.choose_tracks(take, actor)
        on_stage = [tick for track in tracks for tick in range(track.first_tick, track.end_tick)]
        ticks = [on_stage[(2 * i + 1) * len(on_stage) // (2 * frames)] for i in range(frames)]
        if at:
            try:
                ticks = [round(float(seconds) * take.rate) for seconds in _words(at)]
            except (ValueError, OverflowError):
                raise UserError(f"--at takes times in seconds, such as 1,2.5,4, not {at}.") from None
        if len(ticks) > MAX_COLUMNS:
            raise UserError(f"A filmstrip holds at most {MAX_COLUMNS} moments, not {len(ticks)}.")
        with guard.writing(output) as draft:
            pictures.filmstrip(take, tracks, ticks, _words(views), labels, report).save(draft, "PNG")
    console.print(f"Wrote {output}")


def _words(listed: str) -> list[str]:
    return [word.strip().lower() for word in listed.strip(", ").split(",")]
