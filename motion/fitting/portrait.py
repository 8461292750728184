"""The figures that tell one performer's standing and talking from another's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.fitting.figures import TRUNK, FittedStrokes
from motion.fitting.measures import RATE, Measured, changes, standing_s, while_standing
from motion.fitting.strokes import fit_strokes

CARRIAGE = ("knees", "pelvis_under", "lean", "chest_lift", "head_to_focus_pitch")
STIRRING = ("lean", "chest_lift", "shoulder_line", "chest_to_focus", "head_tilt")
RESTS_BELOW_ARMS_S, HANGS_BELOW_ARMS = 0.06, -0.85  # a lively talker's arms drop, and are never still
TALKS_FROM_STROKES_S = 0.15


class Portrait(NamedTuple):
    standing_s: float
    carriage: dict[str, float]  # the middle value of each of CARRIAGE, in degrees
    spacing: float  # of the ankles, in leg lengths
    stirring: float  # of the trunk about its carriage, in degrees
    swaying: float  # of the weight across the feet, in percent of leg length
    strokes: FittedStrokes | None  # None for someone who does not gesture
    resting_wrists: Floats  # (frames, 2, 3), as in Measured, whenever both are still or hang


def portrait_of(recordings: Sequence[Measured]) -> Portrait:
    trunk = while_standing(recordings, [it.trunk for it in recordings])
    middles = dict(zip(TRUNK, np.median(trunk, axis=0).tolist(), strict=True))
    moved = while_standing(recordings, [changes(it.trunk) for it in recordings]).std(axis=0)
    spreads = dict(zip(TRUNK, moved.tolist(), strict=True))
    wrists = while_standing(recordings, [it.wrists for it in recordings])
    velocities = while_standing(recordings, [np.gradient(it.wrists, axis=0) * RATE for it in recordings])
    still = np.linalg.norm(velocities, axis=2).max(axis=1) < RESTS_BELOW_ARMS_S
    strokes = fit_strokes(recordings)
    return Portrait(
        standing_s(recordings),
        {name: middles[name] for name in CARRIAGE},
        float(np.mean(while_standing(recordings, [it.spacing for it in recordings]))),
        float(np.mean([spreads[name] for name in STIRRING])),
        spreads["weight_between_feet"],
        strokes if strokes and strokes.per_s > TALKS_FROM_STROKES_S else None,
        wrists[still | (wrists[:, :, 1].max(axis=1) < HANGS_BELOW_ARMS)],
    )
