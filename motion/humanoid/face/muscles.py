"""The muscles of the face, the chords that feelings play on them, and their loading from face.toml."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import msgspec

from common.arrays import Floats
from common.tables import look_up, read_table
from motion.core.compiled import NumpyRecord
from motion.core.formulas import DATA, Formula, write_formula
from motion.humanoid.talk.curves import TALK_CHANNELS, Talk
from motion.rig.arkit import CHANNEL_INDEX

MAX_MUSCLES = 32
MAX_CHORDS = 32


class Muscle(NumpyRecord):
    channels: Annotated[list[Formula], 2]  # what its left and right halves add to the ARKit channels
    opposed_by: Formula  # of the other muscles
    yields: Formula  # of Talk
    onset_s: float
    release_s: float
    stir: float  # how much it moves in a resting face
    honesty: float  # the share of it that cannot be feigned, or held back


class Chord(NumpyRecord):
    # How hard each muscle pulls, on the leading side of the face and on the other.
    pull: Annotated[Floats, 2, MAX_MUSCLES]


class Muscles(NumpyRecord):
    count: int
    each: Annotated[list[Muscle], MAX_MUSCLES]
    emotions: Annotated[list[Chord], MAX_CHORDS]
    moods: Annotated[list[Chord], MAX_CHORDS]  # the high end of each axis, then its low end
    speech: Annotated[list[Formula], TALK_CHANNELS]  # what each part of Talk adds to the ARKit channels


class MuscleEntry(msgspec.Struct, forbid_unknown_fields=True):
    unit: int  # its FACS action unit
    shapes: dict[str, float]
    opposed_by: dict[str, float] = {}
    yields: dict[str, float] = {}
    onset_s: float = 0.11
    release_s: float = 0.3
    stir: float = 0.0
    honesty: float = 0.0


class FaceFile(msgspec.Struct, forbid_unknown_fields=True):
    muscles: dict[str, MuscleEntry]
    speech: dict[str, dict[str, float]]
    # A pair gives the leading side and the other side different strengths.
    chords: dict[str, dict[str, float | tuple[float, float]]]


@cache
def face_file() -> FaceFile:
    return read_table(DATA / "face.toml", FaceFile)


def load_muscles(muscles: Muscles, emotions: Sequence[str], mood_axes: Sequence[str]) -> None:
    """Fill the table for feelings that will come in this order."""
    file = face_file()
    index = {name: i for i, name in enumerate(file.muscles)}
    muscles.count = len(index)
    for muscle, entry in zip(muscles.each, file.muscles.values(), strict=False):
        for half, side in zip(muscle.channels, ("Left", "Right"), strict=True):
            write_formula(half, _one_side(entry.shapes, side), CHANNEL_INDEX, "face channel")
        write_formula(muscle.opposed_by, entry.opposed_by, index, "muscle")
        write_formula(muscle.yields, entry.yields, Talk.index, "part of speech")
        muscle.onset_s, muscle.release_s, muscle.stir = entry.onset_s, entry.release_s, entry.stir
        muscle.honesty = entry.honesty
    for name, shapes in file.speech.items():
        both = {
            shape + side if shape + side in CHANNEL_INDEX else shape: gain
            for shape, gain in shapes.items()
            for side in ("Left", "Right")
        }
        row = look_up(name, Talk.index, "part of speech")
        write_formula(muscles.speech[row], both, CHANNEL_INDEX, "face channel")

    moods = [f"{end}_{axis}" for axis in mood_axes for end in ("high", "low")]
    for chords, names in ((muscles.emotions, emotions), (muscles.moods, moods)):
        for chord, name in zip(chords, names, strict=False):
            for muscle_name, pull in look_up(name, file.chords, "chord").items():
                chord.pull[:, look_up(muscle_name, index, "muscle")] = pull


def _one_side(shapes: dict[str, float], side: str) -> dict[str, float]:
    """A shape with sides goes to this side. One without is shared by both halves of the muscle."""
    return {
        shape + side if shape + side in CHANNEL_INDEX else shape: gain / 2 if shape in CHANNEL_INDEX else gain
        for shape, gain in shapes.items()
    }
