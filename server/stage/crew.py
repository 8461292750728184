"""Runs the compiled tick, and shares a large cast among the cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np

from motion.core.compiled import Ints
from server.stage.compiler import compiled_tick
from server.stage.frame import Poses
from server.stage.tick import Workspace, built_in_tables

LEAST_SHARE = 100  # actors. For fewer, waking a thread and waiting for it costs about what it saves.
CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]

Records = np.ndarray[Any, Any]


class Crew:
    def __init__(self) -> None:
        self.most_threads = CORES
        self._tick = compiled_tick()
        self._workspaces: list[Records] = []

    def step(self, actors: Records, slots: Ints, scenery: Records, poses: Poses, dt: float) -> int:
        """One tick of the actors in `slots`, with a pose for each. Counts those who have news."""
        threads = max(1, min(self.most_threads, len(slots) // LEAST_SHARE))
        while len(self._workspaces) < threads:
            self._workspaces.append(_new_workspace())
        edges = (len(slots) * thread // threads for thread in range(threads + 1))
        own, *others = (
            (actors, slots[start:end], workspace, scenery, poses[start:end], dt)
            for (start, end), workspace in zip(pairwise(edges), self._workspaces, strict=False)
        )
        self._tick.look_round(actors, slots, scenery)
        shares = [_helpers().submit(self._tick.step_actors, *share) for share in others]
        news = self._tick.step_actors(*own) + sum(share.result() for share in shares)
        self._tick.move_set(actors, scenery, dt)
        return news


def _new_workspace() -> Records:
    workspace = np.zeros(1, Workspace.dtype)
    workspace["tables"] = built_in_tables()
    return workspace


@cache
def _helpers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, thread_name_prefix="crew")
