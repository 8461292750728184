"""Keys in time. A gesture is a sum of movements that overlap a little, as a person's do."""

import math

from motion.core.compiled import Record, kernel
from motion.core.scalars import clamp, ease, mix

MAX_KEYS = 32


class Beat(Record):
    """The movement towards one key, in seconds from the start of the gesture."""

    start_s: float
    end_s: float
    impact: bool  # it arrives at full speed, as a clap does


@kernel
def share_done(beat: Beat, time_s: float) -> float:
    t = clamp((time_s - beat.start_s) / (beat.end_s - beat.start_s), 0.0, 1.0)
    if beat.impact:
        return t * t * (1.5 - 0.5 * t)
    # Recorded strokes peak at 1.6 to 1.75 times their mean speed: between a cosine and minimum jerk.
    return mix(0.5 - 0.5 * math.cos(math.pi * t), ease(t), 0.4)
