"""What every contestant is given: one skeleton, and a target that circles near each hand and foot."""

import math
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from common.arrays import Floats
from motion.rig.skeleton import FOOT, HAND, on_side
from server.avatars.registry import built_in_avatar

RIG = built_in_avatar("ada").rig
ENDS = [on_side(bone, side) for side in range(2) for bone in (HAND, FOOT)]
ROOTS = [end - 2 for end in ENDS]
CENTRES: Floats = 0.75 * RIG.rest[ENDS] + 0.25 * RIG.rest[ROOTS]
RADIUS_M, RADIANS_A_TICK = 0.05, 0.1


class Contestant(Protocol):
    def round(self) -> float:
        """CPU seconds for each actor and tick."""

    def error_m(self) -> float | None:
        """The mean distance of the limbs' ends from their targets."""


def targets(phase: float) -> Floats:
    circling: Floats = RADIUS_M * np.array([math.sin(phase), math.cos(phase), 2 * math.sin(phase)])
    return CENTRES + circling


def seconds_each(work: Callable[[], object], times: int) -> float:
    start_s = time.thread_time()
    for _ in range(times):
        work()
    return (time.thread_time() - start_s) / times
