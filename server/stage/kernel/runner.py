"""Runs the compiled tick, and shares a large cast among the cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from common.arrays import Ints
from motion.api import stepping
from motion.clips.store import STORE
from server.stage.frame import Poses
from server.stage.kernel.compiler import compiled_tick

LEAST_SHARE = 100  # actors. For fewer, waking a thread and waiting for it costs about what it saves.
CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]

Records = np.ndarray[Any, Any]


class TickRunner:
    def __init__(self) -> None:
        self.most_threads = CORES
        self._tick = compiled_tick()
        self._workspaces: list[Records] = []

    def step(self, actors: Records, slots: Ints, scenery: Records, poses: Poses, dt: float) -> int:
        """One tick of the actors in `slots`, with a pose for each. Counts those who have an event."""
        threads = max(1, min(self.most_threads, len(slots) // LEAST_SHARE))
        while len(self._workspaces) < threads:
            self._workspaces.append(_workspace().copy())
        edges = (len(slots) * thread // threads for thread in range(threads + 1))
        own, *others = (
            (actors, slots[start:end], workspace, scenery, STORE.frames, poses[start:end], dt)
            for (start, end), workspace in zip(pairwise(edges), self._workspaces, strict=False)
        )
        self._tick.look_round(actors, slots, scenery)
        shares = [_helpers().submit(self._tick.step_actors, *share) for share in others]
        events = self._tick.step_actors(*own) + sum(share.result() for share in shares)
        self._tick.move_set(actors, scenery, dt)
        return events


@cache
def _workspace() -> Records:
    return stepping.new_workspace(EMOTIONS, MOOD_AXES)


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, thread_name_prefix="actors")
