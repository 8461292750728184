"""The notes that each stretch of a take was played with. A retake keeps the old ones before its line."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from server.screenplay.adjustments import Adjustments, Tastes
from server.screenplay.notes.file import notes_path
from server.screenplay.notes.notebook import notes_for
from server.screenplay.production import Production
from server.takes.opening import NotesFrom


class Direction(NamedTuple):
    adjustments: Adjustments
    tastes: dict[int, Tastes]  # by the number of the line from which they hold


def direction_of(history: tuple[NotesFrom, ...], production: Production) -> Direction:
    direction = Direction({}, {})
    with tempfile.TemporaryDirectory(prefix="offbook-notes-") as folder:
        script = Path(folder, "script.fountain")
        for first, text in history or [NotesFrom(1, "")]:
            notes_path(script).write_text(text, encoding="utf-8")
            adjustments, tastes, _ = notes_for(production.play, script, production.show.library)
            direction = taken_over(direction, first, adjustments, tastes, ())
    return direction


def taken_over(
    old: Direction, first: int, adjustments: Adjustments, tastes: Tastes, locked: Collection[str]
) -> Direction:
    """From line `first` on, all but the locked actors play by the new notes."""
    merged: Adjustments = {}
    for source, is_new in ((old.adjustments, False), (adjustments, True)):
        for number, actors in source.items():
            for who, adjustment in actors.items():
                if (number >= first and who not in locked) == is_new:
                    merged.setdefault(number, {})[who] = adjustment
    earlier = {number: its for number, its in old.tastes.items() if number < first}
    return Direction(merged, earlier | {first: tastes})


def wait_s(adjustments: Adjustments, number: int) -> float:
    return sum(adjustment.wait_s for adjustment in adjustments.get(number, {}).values())
