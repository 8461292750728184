"""Renders a take into the kind of file that a path's suffix names."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from motion.face.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server.exports.errors import ExportError
from server.exports.options import Options
from server.exports.plan import Report, make_plan
from server.pictures.shooting import Size
from server.pictures.storyboard import write_storyboard
from server.pictures.studio import Studio
from server.takes.reader import Take

SIDE_PIXELS = range(64, 4097)


class Kind(NamedTuple):
    """The defaults for a kind of file."""

    size: str
    fps: str  # for a storyboard, of the moments that its panels are chosen from


KINDS = {".png": Kind("480x270", "12"), ".pdf": Kind("640x360", "12")}


class Wishes(NamedTuple):
    size: str | None = None
    fps: str | None = None
    start_s: float = 0.0
    end_s: float | None = None
    text: bool = True


def render(take: Take, path: Path, wishes: Wishes, report: Report) -> None:
    """The file appears only when it is whole."""
    suffix = path.suffix.lower()
    if suffix not in KINDS:
        raise ExportError(
            f"The name after -o must end in one of {', '.join(KINDS)}, and {path.name} does not."
        )
    size = _parse_size(wishes.size or KINDS[suffix].size)
    options = Options(wishes.fps or KINDS[suffix].fps, wishes.start_s, wishes.end_s)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".render-", dir=path.parent) as folder:
        plan, draft = make_plan(take, options, (), Path(folder), report), Path(folder, f"draft{suffix}")
        report(0.0)
        with Studio(BONES, FACE_CHANNELS) as studio:
            write_storyboard(plan, studio, size, wishes.text, draft)
        draft.replace(path)


def _parse_size(text: str) -> Size:
    sides = re.fullmatch(r"(\d{1,5})[x\u00d7](\d{1,5})", text.strip().lower())
    if not sides or not all(int(side) in SIDE_PIXELS for side in sides.groups()):
        raise ExportError(
            f"--size takes a width and a height from {SIDE_PIXELS[0]} to {SIDE_PIXELS[-1]} pixels, "
            f"such as 1280x720, not {text}."
        )
    return int(sides[1]), int(sides[2])
