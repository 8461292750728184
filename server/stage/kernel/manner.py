"""The bridge from what an actor feels to how it moves."""

import math
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from affect.emotions import EMOTION_COUNT, EMOTIONS, MOOD_AXES
from affect.state import Affect
from common.arrays import Floats
from common.tables import look_up, read_table
from motion.api import Manner
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import clamp
from server.library.styles import Style

MANNERS = Manner.length
# To a full emotion, which would otherwise be counted again through the mood that it pushes.
MOOD_GIVES_WAY = 0.7
SKIN_DEEP = 0.7  # the share of a feigned feeling that stays in the face and voice
TENSION, TENSION_LEAKS = Manner.index["tension"], 0.55


class MannerMap(NumpyRecord):
    at_ease: Annotated[Floats, MANNERS]
    by_mood: Annotated[Floats, len(MOOD_AXES), MANNERS]
    by_emotion: Annotated[Floats, EMOTION_COUNT, MANNERS]


@kernel
def find_manner(manner: Floats, hidden: Floats, affect: Affect, table: MannerMap) -> None:
    """Fill in the manner of what is shown, and the one that what is hidden would give."""
    manner.fill(0.0)
    hidden.fill(0.0)
    strongest = squares = 0.0
    for emotion in range(EMOTION_COUNT):
        if affect.shown[emotion] > 0.0:
            strongest = max(strongest, affect.shown[emotion])
            embodied = max(affect.shown[emotion] - SKIN_DEEP * affect.feigned[emotion], 0.0)
            squares += embodied * embodied
            for i in range(MANNERS):
                manner[i] += embodied * embodied * table.by_emotion[emotion, i]
        if affect.hidden[emotion] > 0.0:
            for i in range(MANNERS):
                hidden[i] += affect.hidden[emotion] * table.by_emotion[emotion, i]
    # Feelings add as the sides of a right angle do, or three mild pleasures would be acted as ecstasy.
    together = 1.0 / math.sqrt(squares) if squares > 0.0 else 0.0
    for i in range(MANNERS):
        manner[i] = manner[i] * together + (TENSION_LEAKS * max(hidden[i], 0.0) if i == TENSION else 0.0)
        hidden[i] = clamp(hidden[i], -1.0, 1.0)
        for axis in range(len(affect.mood)):
            manner[i] += affect.shown_mood[axis] * table.by_mood[axis, i] * (1.0 - MOOD_GIVES_WAY * strongest)
        manner[i] = clamp(manner[i] + table.at_ease[i], -1.0, 1.0)


class MannerFile(msgspec.Struct, forbid_unknown_fields=True):
    mood: dict[str, dict[str, float]]
    emotions: dict[str, dict[str, float]]


@cache
def _built_in_map() -> MannerMap:
    table = MannerMap.new()
    file = read_table(Path(__file__).with_suffix(".toml"), MannerFile)
    for feeling, row in _rows(table).items():
        _write_row(row, look_up(feeling, file.emotions | file.mood, "line for"))
    return table


def styled_manner_map(style: Style) -> MannerMap:
    table = deepcopy(_built_in_map())
    _write_row(table.at_ease, style.manner)
    for feeling, gains in style.feelings.items():
        _write_row(_rows(table)[feeling], gains)
    return table


def _rows(table: MannerMap) -> dict[str, Floats]:
    return dict(zip((*EMOTIONS, *MOOD_AXES), (*table.by_emotion, *table.by_mood), strict=True))


def _write_row(row: Floats, gains: dict[str, float]) -> None:
    for manner, gain in gains.items():
        row[look_up(manner, Manner.index, "manner")] = gain
