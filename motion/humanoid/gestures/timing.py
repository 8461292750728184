"""Keys in time. A gesture is a sum of movements that overlap a little, as a person's do."""

import math
from typing import NamedTuple

from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import clamp, ease, mix
from motion.humanoid.limbs.hand_pose import HandEntry

MAX_KEYS = 32
S_PER_ROOT_ARM = 0.47  # the least time for a hand to go some way


class Key(NamedTuple):
    start_s: float
    end_s: float
    impact: bool
    hands: dict[int, HandEntry]  # by role
    pulls: dict[int, float]  # by place in the array of pulls
    stressed: bool = False  # it lands on a syllable
    bend: float = 0.0  # of the way to it, as a share of its length. A hand that goes outward arcs upward.


class KeyTiming(NumpyRecord):
    """The movement towards one key, in seconds from the start of the gesture."""

    start_s: float
    end_s: float
    impact: bool  # it arrives at full speed, as a clap does
    stressed: bool


@kernel
def share_done(timing: KeyTiming, time_s: float) -> float:
    t = clamp((time_s - timing.start_s) / (timing.end_s - timing.start_s), 0.0, 1.0)
    if timing.impact:
        return t * t * (1.5 - 0.5 * t)
    # Recorded strokes peak at 1.6 to 1.75 times their mean speed: between a cosine and minimum jerk.
    return mix(0.5 - 0.5 * math.cos(math.pi * t), ease(t), 0.4)


def longest_way(last: Key, key: Key) -> float:
    """That either hand goes, in arm lengths."""
    both = key.hands.keys() & last.hands.keys()
    return max((math.dist(key.hands[role].at, last.hands[role].at) for role in both), default=0.0)


def write_timing(timing: KeyTiming, key: Key) -> None:
    timing.start_s, timing.end_s, timing.impact = key.start_s, key.end_s, key.impact
    timing.stressed = key.stressed
