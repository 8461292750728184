"""What speech asks of the body and the face, played from curves that are written a little ahead."""

from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import Channels, NumpyRecord, kernel
from motion.core.scalars import mix
from motion.core.springs import Spring, follow

ROWS_PER_S, ROWS = 100, 128
LIPS_SETTLE_S, BODY_SETTLES_S = 0.045, 0.2  # the half-lives with which a change of plan is taken up


class Talk(Channels):
    """All are 0 in silence."""

    # The lips, from 0 to 1.
    presence: float  # how far speech has taken the mouth over
    jaw: float
    seal: float
    bite: float
    pucker: float
    funnel: float
    spread: float
    teeth: float
    tongue: float
    # The accents.
    brows_up: float
    brows_down: float
    nod: float  # degrees
    turn: float
    tilt: float
    swell: float  # as in Qualities
    # The breath.
    on_breath: float  # how far speech has taken it over
    lungs: float  # as Signals.breath, times `on_breath`


TALK_CHANNELS, FIRST_ACCENT = Talk.length, Talk.index["brows_up"]


class Score(NumpyRecord):
    playing: bool
    row: float
    haste: float  # the share by which its clock runs ahead of the body's, to keep with sound in slow motion
    now: Talk
    offsets: Annotated[list[Spring], TALK_CHANNELS]  # from the curves, since they were last changed
    curves: Annotated[Floats, ROWS, TALK_CHANNELS]


@kernel
def play_score(score: Score, dt: float) -> None:
    if not score.playing:
        return
    dt *= 1.0 + score.haste
    score.row += dt * ROWS_PER_S
    row = int(score.row)
    score.playing = row + 1 < ROWS
    for i in range(TALK_CHANNELS):
        value = follow(score.offsets[i], 0.0, LIPS_SETTLE_S if i < FIRST_ACCENT else BODY_SETTLES_S, dt)
        if row + 1 < ROWS:
            value += mix(score.curves[row, i], score.curves[row + 1, i], score.row - row)
        score.now.values[i] = value
        score.playing |= value != 0.0


def write_score(score: Score, curves: Floats) -> None:
    """Play these from now on. The first row is the moment last shown, and any gap to it dies away."""
    np.asarray(score.offsets)["value"] = score.now.values - curves[0]
    score.curves[:] = curves
    score.row = 0.0
    score.playing = True
