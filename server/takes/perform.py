"""Run a stage as fast as it will go, into a take."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from server.screenplay.directing.places import share_done
from server.stage.checking import Roll
from server.stage.cues import Cue, CueError
from server.stage.frame import Event
from server.stage.library.catalogue import built_in_library
from server.stage.show import Show, read_cue_sheet, read_show
from server.stage.stage import Stage
from server.takes.opening import Screenplay
from server.takes.writer import drafting

TAIL_S = 5.0  # how long a take runs on after its last cue
SETTLE_S = 1.0  # and after its last action
OVERRUN_S = 300.0  # the most that it waits for actions, since following never ends
LONGEST_S = 24 * 3600
REPORT_TICKS = 10
SHEET_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")


def read_input(path: Path, show_path: Path | None) -> Show:
    """A cue sheet or a show, after the show that it is played in. Raises if any cue would fail."""
    show = read_show(show_path) if show_path else Show([])
    placed = _with_blame(show)
    if path.suffix.lower() == ".toml":
        own = read_show(path)
        show = show._replace(library=own.library or show.library) if show_path else own
        placed += _with_blame(own)
    elif path.suffix.lower() in SHEET_SUFFIXES:
        placed += [(partial(_blame_line, path, line), cue) for line, cue in read_cue_sheet(path)]
    else:
        raise CueError(f"{path} is neither a cue sheet (.jsonl) nor a show (.toml).")
    if not placed:
        raise CueError(f'{path} has no cues. Start with one such as {{"cue": "enter", "actor": "ada"}}.')

    placed.sort(key=lambda entry: entry[1].at or 0.0)
    roll = Roll(show.library or built_in_library(), {}, 0)
    for blame, cue in placed:
        try:
            roll.check(cue)
        except CueError as error:
            raise blame(error) from None
    return show._replace(cues=[cue for _, cue in placed])


def _with_blame(show: Show) -> list[tuple[Callable[[CueError], CueError], Cue]]:
    return [(partial(show.blame, keys), cue) for keys, cue in show.placed_cues()]


def _blame_line(path: Path, line: int, mistake: CueError) -> CueError:
    return CueError(f"{path}, line {line}: {mistake}")


def check_length(cues: list[Cue], asked_s: float | None) -> None:
    seconds = _planned_s(cues) if asked_s is None else asked_s
    if not 0 < seconds <= LONGEST_S:
        raise CueError(f"A take must last more than 0 and at most {LONGEST_S:,} seconds, not {seconds:,g}.")


def _planned_s(cues: list[Cue]) -> float:
    return max((cue.at or 0.0 for cue in cues), default=0.0) + TAIL_S


def perform(stage: Stage, seconds: float | None, path: Path, report: Callable[[float], None]) -> list[Event]:
    """Returns the failed cues, less interruptions. With no `seconds`, the actions are seen out."""
    planned = max(
        1, math.ceil((seconds or _planned_s([cue for _, cue in stage.waiting])) * stage.rate - 1e-6)
    )
    end, latest, failures = planned, planned + round(OVERRUN_S * stage.rate), []
    with drafting(path, stage.rate, stage.seed) as writer:
        while stage.tick < end:
            writer.add(frame := stage.step())
            failures += [
                e for e in frame.events if e["event"] == "cue.failed" and e["reason"] != "interrupted"
            ]
            settled = stage.tick + round(SETTLE_S * stage.rate)
            if seconds is None and settled > end and stage.is_busy():
                end = min(settled, latest)
            report(stage.tick / end)
    return failures


def perform_play(
    stage: Stage, screenplay: Screenplay, seconds: float | None, path: Path, report: Callable[[float], None]
) -> list[Event]:
    """Until the stage's performance is over, or for `seconds`. Returns its `script.failed` events."""
    assert stage.performance
    performance, failures = stage.performance, []
    end, share = math.ceil((seconds or LONGEST_S) * stage.rate - 1e-6), share_done(performance.play)
    with drafting(path, stage.rate, stage.seed) as writer:
        writer.note(screenplay=screenplay)
        while stage.tick < max(end, 1) and (seconds or performance.state == "running" or stage.waiting):
            writer.add(frame := stage.step())
            failures += [event for event in frame.events if event["event"] == "script.failed"]
            if stage.tick % REPORT_TICKS == 0:
                report(stage.tick / end if seconds else share(performance.next))
        writer.note(orders=stage.prompter.orders)
    return failures
