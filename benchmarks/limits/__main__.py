"""How quickly, and in how much memory, input past a limit is refused: `uv run python -m benchmarks.limits`.

Each input is read in a new process, whose memory is sampled from outside.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.limits.excesses import EXCESSES, Excess
from benchmarks.limits.reading import refusal, warm_up
from benchmarks.watching import Stopped, Watched

MOST_MB, PATIENCE_S, WARM_UP_S = 1000, 30, 900


def measure(excess: Excess, folder: Path) -> tuple[bool, str]:
    """Whether it was refused in the right words, and at what cost."""
    path = excess.write(folder)
    with closing(Watched(MOST_MB)) as child:
        child.call(warm_up, within_s=WARM_UP_S)
        before_mb, began_s = child.memory_mb(), time.perf_counter()
        try:
            words = child.call(refusal, excess.reader, path, within_s=PATIENCE_S)
        except Stopped as stop:
            return False, str(stop)
        spent_s, more_mb = time.perf_counter() - began_s, max(child.peak_mb, child.memory_mb()) - before_mb
    cost = f"{spent_s:6.2f} s {more_mb:5.0f} MB more"
    return (True, cost) if excess.words in words else (False, f"{cost}  {words or 'It was accepted.'}")


def main() -> None:
    """Any arguments choose the readers."""
    refused = []
    with tempfile.TemporaryDirectory() as folder:
        for excess in (e for e in EXCESSES if e.reader in (sys.argv[1:] or [e.reader])):
            is_refused, cost = measure(excess, Path(folder))
            refused.append(is_refused)
            print(f"{excess.reader:11}{excess.what:35}{cost}", flush=True)
    sys.exit(not all(refused))


if __name__ == "__main__":
    main()
