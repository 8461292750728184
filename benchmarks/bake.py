"""Rows a second of `offbook bake`, on one worker and on two, and when nothing has changed.

Run with `uv run python -m benchmarks.bake [ROWS]`, on Linux or macOS.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from server.cli.console import compile_with_progress

EXAMPLE = Path(__file__).parent.parent / "examples/lines.csv"
FORMATS = ("vrma", "fbx")


def write_sheet(path: Path, rows: int) -> None:
    """The example's lines, each made different so that the voice's cache cannot help."""
    header, *lines = csv.reader(EXAMPLE.read_text(encoding="utf-8").splitlines())
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(header)
        for number, (_, actor, text, *rest) in zip(range(rows), cycle(lines)):
            numbered = "".join(f" {number}{c}" if c in ".!?" else c for c in text)
            csv.writer(file).writerow([f"line_{number}", actor, numbered, *rest])


def bake_s(sheet: Path, out: Path, format: str, workers: int) -> float:
    words = ["bake", str(sheet), "-o", str(out), "--format", format, "--workers", str(workers)]
    with_espeak = os.environ | {"OFFBOOK_VOICES": str(sheet.parent)}
    start_s = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "server.cli", *words], check=True, capture_output=True, env=with_espeak
    )
    return time.perf_counter() - start_s


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 80
    compile_with_progress()
    print(f"{rows} rows, start-up included, at a load average of {os.getloadavg()[0]:.1f}")
    for format in FORMATS:
        with tempfile.TemporaryDirectory() as folder:
            write_sheet(sheet := Path(folder, "lines.csv"), rows)
            one, two = Path(folder, "one"), Path(folder, "two")
            runs = {"one worker": (one, 1), "two workers": (two, 2), "nothing changed": (two, 2)}
            seconds = {name: bake_s(sheet, out, format, workers) for name, (out, workers) in runs.items()}
            row_mb = sum(path.stat().st_size for path in two.glob("line_*")) / rows / 1e6
        for name, taken_s in seconds.items():
            speed = f"{rows / taken_s:6.2f} rows/s {seconds['one worker'] / taken_s:5.1f}x"
            print(f"  {format:5} {name:16} {speed} {row_mb:5.1f} MB a row", flush=True)


if __name__ == "__main__":
    main()
