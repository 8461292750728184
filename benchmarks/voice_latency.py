"""Time from submitting a sentence to having its sound, times and lips, beside the bare engine's sound alone.

Run `offbook voices install`, then `uv run python -m benchmarks.voice_latency`.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.voice_lines import LINES, order_for
from voice.casting import DEFAULT_ESPEAK, DEFAULT_PIPER
from voice.engines import espeak, piper
from voice.orders import Sentence
from voice.performing import perform
from voice.worker import VoiceWorker

RUNS = 20
ENGINES = {  # the bare engine, and the goal in ms
    "espeak": (partial(espeak.read, name=DEFAULT_ESPEAK, pace=1.0), 150),
    "piper": (partial(piper.read, name=DEFAULT_PIPER, pace=1.0), 600),
}


def ms(work: Callable[..., object], given: object, clock: Callable[[], float] = time.perf_counter) -> float:
    start_s = clock()
    work(given)
    return 1000 * (clock() - start_s)


def main() -> None:
    with VoiceWorker() as worker:

        def say(order: Sentence) -> None:
            worker.submit(order).result()

        for voice, (bare, goal_ms) in ENGINES.items():
            print(f"{voice}: the first line, from cold, takes {ms(say, order_for('Ready.', voice)):.0f} ms")
            perform(order_for("Ready.", voice))
            rows = [
                (
                    ms(bare, tuple(line.split())),
                    ms(say, order_for(line, voice, "joy")),
                    ms(say, order_for(line, voice, "fear")),
                    ms(say, order_for(line, voice, "fear")),
                    ms(perform, order_for(line, voice, "joy"), time.thread_time),
                )
                for line in LINES[:RUNS]
            ]
            labels = (
                "bare engine",
                f"new line (goal {goal_ms})",
                "prepared line",
                "repeated line",
                "new line, CPU time",
            )
            for label, times in zip(labels, np.array(rows).T, strict=True):
                print(f"  {label:21} median {np.median(times):7.2f} ms, worst {times.max():7.2f} ms")


if __name__ == "__main__":
    main()
