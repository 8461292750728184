"""Run a stage as fast as it will go, into a take."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common.errors import UserError
from server.cues import Cue
from server.library.catalogue import built_in_library
from server.shows.show import Show, read_cue_sheet, read_show
from server.stage.checking import CueChecker
from server.stage.frame import Event
from server.stage.stage import Stage
from server.takes.writer import drafting

TAIL_S = 5.0  # how long a take runs on after its last cue
SETTLE_S = 1.0  # and after its last action
OVERRUN_S = 300.0  # the most that it waits for actions, since following never ends
LONGEST_S = 24 * 3600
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
        raise UserError(f"{path} is neither a cue sheet (.jsonl) nor a show (.toml).")
    if not placed:
        raise UserError(f'{path} has no cues. Start with one such as {{"cue": "enter", "actor": "ada"}}.')

    placed.sort(key=lambda entry: entry[1].at or 0.0)
    checker = CueChecker(show.library or built_in_library(), {}, 0)
    for blame, cue in placed:
        try:
            checker.check(cue)
        except UserError as error:
            raise blame(error) from None
    return show._replace(cues=[cue for _, cue in placed])


def _with_blame(show: Show) -> list[tuple[Callable[[UserError], UserError], Cue]]:
    return [(partial(show.blame, keys), cue) for keys, cue in show.placed_cues()]


def _blame_line(path: Path, line: int, mistake: UserError) -> UserError:
    return UserError(f"{path}, line {line}: {mistake}")


def check_length(cues: list[Cue], asked_s: float | None) -> None:
    seconds = _planned_s(cues) if asked_s is None else asked_s
    if not 0 < seconds <= LONGEST_S:
        raise UserError(f"A take must last more than 0 and at most {LONGEST_S:,} seconds, not {seconds:,g}.")


def _planned_s(cues: list[Cue]) -> float:
    return max((cue.at or 0.0 for cue in cues), default=0.0) + TAIL_S


def perform(stage: Stage, seconds: float | None, path: Path, report: Callable[[float], None]) -> list[Event]:
    """Returns the failed cues, less interruptions. With no `seconds`, the actions are seen out."""
    planned = max(
        1, math.ceil((seconds or _planned_s([cue for _, cue in stage.waiting])) * stage.rate - 1e-6)
    )
    end = planned
    latest = planned + round(OVERRUN_S * stage.rate)
    failures = []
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
