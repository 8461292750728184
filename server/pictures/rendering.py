"""Renders a take into the kind of file that a path's suffix names."""

import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from server.base.overwriting import OutputGuard
from server.exports.errors import ExportError
from server.exports.options import Options
from server.exports.plan import Plan, Report, make_plan
from server.exports.timing import parse_fps
from server.pictures.encoding import write_gif, write_mp4, write_webp
from server.pictures.shooting import Size, picture, shoot
from server.pictures.storyboard import write_storyboard
from server.pictures.studio import Studio
from server.pictures.subtitles import Subtitles
from server.takes.reader import TakeReader

SIDE_PIXELS = range(64, 4097)


class FileDefaults(NamedTuple):
    """The defaults for a kind of file."""

    size: str
    fps: str  # for a storyboard, of the moments that its panels are chosen from


KINDS = {
    ".mp4": FileDefaults("1280x720", "24"),
    ".webp": FileDefaults("480x270", "12"),
    ".gif": FileDefaults("480x270", "10"),
    ".png": FileDefaults("480x270", "12"),
    ".pdf": FileDefaults("640x360", "12"),
}
MOST_GIF_FPS = 50  # it counts hundredths of a second, and browsers slow down a delay of one


class RenderOptions(NamedTuple):
    size: str | None = None
    fps: str | None = None
    start_s: float = 0.0
    end_s: float | None = None
    text: bool = True
    burn_subtitles: bool = False  # as an animation always does


def render(
    take: TakeReader, path: Path, wishes: RenderOptions, report: Report, guard: OutputGuard | None = None
) -> None:
    """The file appears only when it is whole."""
    suffix = path.suffix.lower()
    if suffix not in KINDS:
        raise ExportError(
            f"The name after -o must end in one of {', '.join(KINDS)}, and {path.name} does not."
        )
    size = _parse_size(wishes.size or KINDS[suffix].size)
    fps = wishes.fps or KINDS[suffix].fps
    _check(path, size, parse_fps(fps), wishes)
    options = Options(fps, wishes.start_s, wishes.end_s)
    with (guard or OutputGuard()).writing(path) as draft:
        plan = make_plan(take, options, (), draft.parent, report)
        report(0.0)
        with Studio() as studio:
            if suffix in (".png", ".pdf"):
                write_storyboard(plan, studio, size, wishes.text, draft)
            else:
                _write_moving(plan, studio, size, wishes, draft)


def _write_moving(plan: Plan, studio: Studio, size: Size, wishes: RenderOptions, path: Path) -> None:
    subtitles = Subtitles(plan) if wishes.text else None
    burnt = subtitles if wishes.burn_subtitles or path.suffix != ".mp4" else None
    pictures = (
        picture(studio, moment, shot, size, burnt.at(frame / plan.fps) if burnt else "")
        for frame, (moment, shot) in enumerate(shoot(plan, studio, size))
    )
    if path.suffix == ".mp4":
        write_mp4(pictures, size, plan, None if burnt else subtitles, path)
    elif path.suffix == ".webp":
        write_webp(pictures, size, plan.fps, path)
    else:
        write_gif(pictures, size, plan.fps, path)


def _check(path: Path, size: Size, fps: Fraction, wishes: RenderOptions) -> None:
    if path.suffix.lower() == ".mp4" and (size[0] % 2 or size[1] % 2):
        raise ExportError(f"Players need an MP4's width and height to be even, and {wishes.size} is not.")
    if path.suffix.lower() == ".gif" and fps > MOST_GIF_FPS:
        raise ExportError(
            f"A GIF plays at most {MOST_GIF_FPS} frames a second. Lower --fps, or write an MP4."
        )
    if wishes.burn_subtitles and not wishes.text:
        raise ExportError("--no-text leaves out the subtitles that --burn-subtitles asks for. Give only one.")


def _parse_size(text: str) -> Size:
    sides = re.fullmatch(r"(\d{1,5})[x\u00d7](\d{1,5})", text.strip().lower())
    if not sides or not all(int(side) in SIDE_PIXELS for side in sides.groups()):
        raise ExportError(
            f"--size takes a width and a height from {SIDE_PIXELS[0]} to {SIDE_PIXELS[-1]} pixels, "
            f"such as 1280x720, not {text}."
        )
    return int(sides[1]), int(sides[2])
