"""Makes the README's opening picture: the showcase's three readings, side by side and line for line.

uv run python -m tools.showcase
"""

import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from server.cli.console import console, progress
from server.exports.options import Options
from server.exports.plan import Report, make_plan
from server.pictures.encoding import write_webp
from server.pictures.shooting import picture, shoot
from server.pictures.studio import Studio
from server.takes.lines import SpokenLine, spoken_lines
from server.takes.reader import TakeReader

ROOT = Path(__file__).parents[1]
SHOWCASE, PICTURE = ROOT / "examples/showcase", ROOT / "docs/showcase.webp"
READINGS = {"lovers": "As lovers", "enemies": "As enemies", "betrayal": "He has betrayed her"}
LINES = (6, 7, 8)  # counted from 1
FPS, QUALITY = 10, 72
PANEL, GAP, BAND, TYPE = (300, 250), 4, 34, 18  # pixels
SIZE = len(READINGS) * (PANEL[0] + GAP) - GAP, PANEL[1] + 2 * BAND
INK, PAPER = "#f2f3f5", "#16181d"
AFTER_S = 0.3  # that a line is held


def main() -> None:
    with TemporaryDirectory() as folder:
        takes = {label: _performed(name, Path(folder)) for name, label in READINGS.items()}
        lines = {label: _chosen_lines(path) for label, path in takes.items()}
        # Each line starts together in all three, and lasts as long as the slowest needs.
        lengths = [
            round(FPS * (max(line.end_s - line.start_s for line in same) + AFTER_S))
            for same in zip(*lines.values(), strict=True)
        ]
        films = {}
        for label, path in takes.items():
            with progress(label) as report:
                films[label] = _film(path, lines[label], lengths, report)
    said = [
        line for line, frames in zip(next(iter(lines.values())), lengths, strict=True) for _ in range(frames)
    ]
    write_webp(_sheets(films, said), SIZE, Fraction(FPS), PICTURE, QUALITY)
    console.print(f"Wrote {PICTURE}: {PICTURE.stat().st_size / 1e6:.2f} MB")


def _performed(reading: str, folder: Path) -> Path:
    take, show = folder / f"{reading}.take", SHOWCASE / f"{reading}.toml"
    command = "perform", SHOWCASE / "last_train.fountain", "--show", show, "--rate", "30", "-o", take
    subprocess.run([sys.executable, "-m", "server.cli", *command], check=True)
    return take


def _chosen_lines(path: Path) -> list[SpokenLine]:
    with TakeReader(path) as take:
        return [spoken_lines(take)[number - 1] for number in LINES]


def _film(path: Path, lines: list[SpokenLine], lengths: list[int], report: Report) -> list[Image.Image]:
    """A quicker reading is slowed to fit, so that its next line is not begun too soon."""
    with TakeReader(path) as take, Studio() as studio:
        covered = list(shoot(make_plan(take, Options(), (), path.parent, lambda share: None), studio, PANEL))
        ends_s = [*(line.start_s for line in lines[1:]), take.seconds]
        ticks = [
            take.tick_at(line.start_s + frame * min(1 / FPS, (end_s - line.start_s) / frames))
            for line, end_s, frames in zip(lines, ends_s, lengths, strict=True)
            for frame in range(frames)
        ]
        film = []
        for tick in ticks:
            film.append(picture(studio, *covered[tick], PANEL))
            report(len(film) / len(ticks))
    return film


def _sheets(films: dict[str, list[Image.Image]], said: list[SpokenLine]) -> Iterator[Image.Image]:
    for frame, line in enumerate(said):
        sheet = Image.new("RGB", SIZE, PAPER)
        pen = ImageDraw.Draw(sheet)
        for column, (label, film) in enumerate(films.items()):
            left = column * (PANEL[0] + GAP)
            sheet.paste(film[frame], (left, BAND))
            pen.text((left + PANEL[0] / 2, BAND / 2), label, INK, anchor="mm", font_size=TYPE)
        words = f"{line.actor.upper()}:  {line.text}"
        pen.text((SIZE[0] / 2, SIZE[1] - BAND / 2), words, INK, anchor="mm", font_size=TYPE)
        yield sheet


if __name__ == "__main__":
    main()
