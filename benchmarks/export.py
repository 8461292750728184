"""CPU time and peak memory of each export against the take's length, beside merely reading the take.

Run with `uv run --extra usd python -m benchmarks.export [MINUTES...]`, on Linux or macOS.
"""

import math
import os
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from server.avatars.registry import BODIES
from server.cues.parsing import parse_cues
from server.shows.perform import perform
from server.stage.stage import Stage

MINUTES = (0.5, 5, 60)
EXPORTS = ("fbx", "glb", "vrma", "bvh", "usd", "fbx --reduce 1", "glb --reduce 1")
BEAT_S = 15
RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
READING = """
import sys, pathlib
from server.takes.reader import TakeReader
with TakeReader(pathlib.Path(sys.argv[1])) as take:
    for track in take.tracks:
        for tick in range(0, take.ticks, 1200):
            take.poses(track, tick, min(tick + 1200, take.ticks))
"""


def record(path: Path, minutes: float) -> None:
    """Four actors who each walk, gesture and feel something new, four times a minute."""
    feelings, gestures = cycle(("joy", "anger", "fear", "pride", "shame")), cycle(("shrug", "wave", "nod"))
    cues: list[dict[str, object]] = []
    for lane, actor in enumerate(BODIES):
        cues.append({"cue": "enter", "actor": actor, "position": [2 * lane, 0]})
        for beat in range(math.ceil(60 * minutes / BEAT_S)):
            about = {"actor": actor, "at": beat * BEAT_S}
            cues.append({"cue": "feel", "emotion": next(feelings), **about})
            cues.append({"cue": "walk", "to": [2 * lane, 0 if beat % 2 else 6], **about})
            cues.append({"cue": "gesture", "name": next(gestures), "queue": True, **about})
    stage = Stage(0, 60)
    for cue in cues:
        stage.take(parse_cues([cue]))
    perform(stage, 60 * minutes, path, lambda share: None)


def measure(*arguments: str | Path) -> tuple[float, float]:
    """A fresh Python's CPU seconds and peak megabytes."""
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        assert child.stderr
        errors = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(errors)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_UNITS_PER_MB


def main() -> None:
    for minutes in map(float, sys.argv[1:] or MINUTES):
        with tempfile.TemporaryDirectory() as folder:
            take = Path(folder) / "long.take"
            # In a process of its own, since a child's peak starts from its parent's.
            measure("-c", f"from benchmarks.export import *; record(Path(sys.argv[1]), {minutes})", take)
            reading_s, reading_mb = measure("-c", READING, take)
            print(f"{minutes:g} minutes of four actors at 60 fps")
            print(
                f"  {'reading alone':16} {reading_s:7.1f} s {1:5.1f}x {reading_mb:5.0f} MB at peak",
                flush=True,
            )
            for export in EXPORTS:
                with tempfile.TemporaryDirectory(dir=folder) as out:
                    cpu_s, peak_mb = measure(
                        "-m", "server.cli", "export", take, "-o", out, "--format", *export.split()
                    )
                    written_mb = sum(path.stat().st_size for path in Path(out).iterdir()) / 2**20
                costs = f"{cpu_s:7.1f} s {cpu_s / reading_s:5.1f}x {peak_mb:5.0f} MB at peak"
                print(f"  {export:16} {costs} {written_mb:6.0f} MB written", flush=True)


if __name__ == "__main__":
    main()
