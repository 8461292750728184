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
from voice.worker import VoiceWorker

RUNS = 20
ENGINES = {  # the bare engine, and the goal in ms
    "espeak": (partial(espeak.read, name=DEFAULT_ESPEAK, pace=1.0), 150),
    "piper": (partial(piper.read, name=DEFAULT_PIPER, pace=1.0), 600),
}


def ms(work: Callable[..., object], *arguments: object) -> float:
    start_s = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start_s)


def main() -> None:
    with VoiceWorker() as worker:

        def say(order: Sentence) -> None:
            worker.submit(order).result()

        for voice, (bare, goal_ms) in ENGINES.items():
            print(f"{voice}: the first line, from cold, takes {ms(say, order_for('Ready.', voice)):.0f} ms")
            bare(("Ready.",))
            rows = [
                (
                    ms(bare, tuple(line.split())),
                    ms(say, order_for(line, voice, "joy")),
                    ms(say, order_for(line, voice, "fear")),
                    ms(say, order_for(line, voice, "fear")),
                )
                for line in LINES[:RUNS]
            ]
            labels = "bare engine", f"new line (goal {goal_ms})", "prepared line", "repeated line"
            for label, times in zip(labels, np.array(rows).T, strict=True):
                print(f"  {label:21} median {np.median(times):7.2f} ms, worst {times.max():7.2f} ms")


if __name__ == "__main__":
    main()
