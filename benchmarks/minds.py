"""What 100 autonomous actors' minds cost beside their bodies: `uv run python -m benchmarks.minds`.

The stage is 25 copies of the mall. It runs live: against the clock, and without waiting for voices.
"""

import gc
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import to_builtins

from server.cues import SetCue
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.shows.show import read_show

MALL = Path(__file__).parent.parent / "examples" / "mall.toml"
COPIES, SIDE, APART_M = 25, 5, 16.0
RATE, SECONDS = 60, 120
ALARM_AT_S = 90  # when all hear one explosion, which is the most that minds are ever asked at once


def malls() -> list[dict[str, Any]]:
    cues = []
    for copy in range(COPIES):
        for cue in read_show(MALL).cues:
            fields = to_builtins(cue)
            for name in {"actor", "target", *["name"] * isinstance(cue, SetCue)} & set(fields):
                fields[name] += f"_{copy}"
            if "position" in fields:
                x, z = fields["position"]
                fields["position"] = [x + APART_M * (copy % SIDE), z + APART_M * (copy // SIDE)]
            cues.append(fields)
    middle = APART_M * (SIDE - 1) / 2
    return [
        *cues,
        {"cue": "event", "name": "explosion", "position": [middle + 7, middle + 7], "at": ALARM_AT_S},
    ]


def timed(owner: object, method: str, spent_s: list[float]) -> None:
    """Add the CPU time of each call to the last of `spent_s`."""
    work: Callable[..., object] = getattr(owner, method)

    def run(*arguments: object) -> object:
        start_s = time.thread_time()
        answer = work(*arguments)
        spent_s[-1] += time.thread_time() - start_s
        return answer

    setattr(owner, method, run)


def main() -> None:
    stage = LiveStage(rate=RATE)
    stage.take(parse_cues(malls()))
    parts: dict[str, list[float]] = {"minds": [], "actions": [], "bodies": [], "whole tick": []}
    for owner, method, part in (
        (stage.minds, "wake", "minds"),
        (stage.scheduler, "wake", "actions"),
        (stage.world, "step", "bodies"),
        (stage, "step", "whole tick"),
    ):
        timed(owner, method, parts[part])
    goals, late = Counter[str](), 0
    with stage.voice_queue.voices as voices:
        voices.start(state.voice for state in stage.world.actors.values())
        gc.freeze()
        for _ in range(SECONDS * RATE):
            start_s = time.perf_counter()
            for spent_s in parts.values():
                spent_s.append(0.0)
            goals.update(event["goal"] for event in stage.step().events if event["event"] == "goal.started")
            left_s = 1 / RATE - (time.perf_counter() - start_s)
            late += left_s < 0
            time.sleep(max(left_s, 0.0))

    actors, bodies_s = len(stage.world.actors), np.mean(parts["bodies"])
    print(f"{actors} actors, {SECONDS} s, goals: {dict(goals.most_common())}")
    print(f"{'CPU time':12}{'us/actor':>10}{'of bodies':>11}{'99th ms':>9}{'worst ms':>10}")
    for part, spent_s in parts.items():
        mean_s, high_ms, worst_ms = np.mean(spent_s), 1e3 * np.percentile(spent_s, 99), 1e3 * max(spent_s)
        print(
            f"{part:12}{1e6 * mean_s / actors:10.1f}{mean_s / bodies_s:11.2f}{high_ms:9.1f}{worst_ms:10.1f}"
        )
    print(f"Ticks longer than {1e3 / RATE:.1f} ms by the clock: {late} of {SECONDS * RATE}")


if __name__ == "__main__":
    main()
