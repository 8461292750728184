"""What clips cost: `uv run python -m benchmarks.clips FILE...`, with any clips of your own.

Actors who play each take turns with actors who play none, in short rounds. Times are CPU time. Then a server
imports the files again while it runs, and its ticks are compared with those from before.
"""

import statistics
import sys
import threading
import time
from pathlib import Path

import numpy as np

from benchmarks.casts import Cues, standing
from benchmarks.contest.task import seconds_each
from server.clips.registry import ImportedClip, admit_all, admit_every
from server.cues.parsing import parse_cues
from server.stage.stage import Stage

CASTS, ROUNDS, TICKS, WARM_UP_TICKS = (100, 500), 9, 40, 120
EMOTIONS = ("joy", "distress", "anger", "fear")
RATE, TICKING_ACTORS = 60, 100


def stage_of(count: int, clips: list[ImportedClip]) -> Stage:
    """Everyone feels something and watches another, whether or not they play a clip."""
    cues: Cues = standing(count, 3.0, 3.0)
    for n in range(count):
        actor = {"actor": f"a{n}"}
        cues.append({"cue": "feel", **actor, "emotion": EMOTIONS[n % 4], "intensity": 0.5, "hold": True})
        cues.append({"cue": "look", **actor, "target": f"a{(n + 1) % count}", "steady": True})
        if clips:
            cues.append(
                {"cue": "clip", **actor, "file": clips[n % len(clips)].id, "loop": True, "at": n % 60 / 60}
            )
    stage = Stage()
    stage.world.runner.most_threads = 1
    stage.take(parse_cues(cues))
    for _ in range(WARM_UP_TICKS):
        stage.step()
    return stage


def compare_playing(name: str, clips: list[ImportedClip], count: int) -> None:
    stages = stage_of(count, []), stage_of(count, clips)
    rounds = [[seconds_each(stage.step, TICKS) / count for stage in stages] for _ in range(ROUNDS)]
    without_s, with_s = np.median(rounds, axis=0)
    ratio = statistics.median(playing / plain for plain, playing in rounds)
    print(f"{name[:36]:38}{count:5}{1e6 * without_s:10.1f} us{1e6 * with_s:10.1f} us{ratio:8.2f}")


def lateness_ms(stage: Stage, goes_on: threading.Thread) -> list[float]:
    """How long after it was due each tick was done."""
    late, due_s = [], time.perf_counter()
    goes_on.start()
    while goes_on.is_alive():
        due_s = max(due_s + 1 / RATE, time.perf_counter())
        time.sleep(max(due_s - time.perf_counter(), 0.0))
        stage.step()
        late.append(1000 * (time.perf_counter() - due_s))
    return late


def compare_importing(paths: list[Path]) -> None:
    def upload() -> None:
        for path in paths:
            admit_every(f"again_{path.name}", path.read_bytes())

    stage = stage_of(TICKING_ACTORS, [])
    importing = lateness_ms(stage, threading.Thread(target=upload))
    quiet = lateness_ms(stage, threading.Timer(len(importing) / RATE, lambda: None))
    print(f"\nTicks of {TICKING_ACTORS} actors, done after:   median    worst   over 1/{RATE} s")
    for name, late in (("while importing", importing), ("otherwise", quiet)):
        missed = sum(ms > 1000 / RATE for ms in late)
        print(f"{name:32}{statistics.median(late):7.1f} ms{max(late):6.1f} ms{missed:6} of {len(late)}")


def main() -> None:
    if not (paths := [Path(argument) for argument in sys.argv[1:]]):
        sys.exit(__doc__)
    compare_importing(paths)
    print(f"\n{'':37}Actors   Without        With   Ratio")
    for path in paths:
        for count in CASTS:
            compare_playing(path.name, list(admit_all(path).values()), count)


if __name__ == "__main__":
    main()
