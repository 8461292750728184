"""What each actor costs as the cast grows, and what more cores give: `uv run python -m benchmarks.scaling`.

The sizes take turns in short rounds. Voices are not waited for.
"""

import gc
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack

from benchmarks.casts import Cues, autonomous, directed
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.stage.kernel.runner import CORES

LARGEST = 1000
# Stages, and the actors on each. The last asks as much of the processor's caches as the largest cast does.
GROUPS = ((1, 100), (1, 300), (1, LARGEST), (LARGEST // 100, 100))
ROUNDS, TICKS = 15, 30
LEAD_IN_ROUNDS = {directed: 3, autonomous: 40}  # until all are about their business


def staged(cues: Cues, stack: ExitStack) -> LiveStage:
    stage = LiveStage()
    stage.world.runner.most_threads = 1
    stack.enter_context(stage.voice_queue.voices)
    stage.take(parse_cues(cues))
    return stage


def tick_s(stages: list[LiveStage], clock: Callable[[], float]) -> float:
    start_s = clock()
    for _ in range(TICKS):
        for stage in stages:
            stage.step()
    return (clock() - start_s) / TICKS


def compare_sizes(cast: Callable[[int], Cues], lead_in_rounds: int) -> None:
    with ExitStack() as stack:
        groups = [[staged(cast(size), stack) for _ in range(copies)] for copies, size in GROUPS]
        gc.freeze()
        rounds = [[tick_s(g, time.thread_time) for g in groups] for _ in range(lead_in_rounds + ROUNDS)]
    means_s = map(statistics.mean, zip(*rounds[lead_in_rounds:], strict=True))
    for (copies, size), mean_s in zip(GROUPS, means_s, strict=True):
        print(f"{copies:2} x {size:4} {cast.__name__:11}{1e6 * mean_s / (copies * size):6.1f} us of CPU each")


def compare_threads() -> None:
    with ExitStack() as stack:
        alone, shared = (staged(directed(LARGEST), stack) for _ in range(2))
        shared.world.runner.most_threads = CORES
        rounds = [[tick_s([s], time.perf_counter) for s in (alone, shared)] for _ in range(ROUNDS)]
        same = alone.step().poses.tobytes() == shared.step().poses.tobytes()
    alone_ms, shared_ms = (1e3 * statistics.median(times_s) for times_s in zip(*rounds, strict=True))
    print(f"A tick of {LARGEST}: {alone_ms:.1f} ms on one thread and {shared_ms:.1f} ms on {CORES},", end=" ")
    print(f"{alone_ms / shared_ms:.2f} times faster, with {'the same' if same else 'DIFFERENT'} frames")


if __name__ == "__main__":
    for kind, lead_in in LEAD_IN_ROUNDS.items():
        compare_sizes(kind, lead_in)
    compare_threads()
