"""A sheet with one panel for each line. The browser sets the type, since it knows every script."""

import math
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from motion.rig.arkit import FACE_CHANNELS
from server.exports.errors import ExportError
from server.exports.plan import Plan
from server.pictures.shooting import Size, picture, shoot
from server.pictures.studio import Shot, StagePicture, Studio
from server.takes.lines import SpokenLine, spoken_lines

MOST_PNG_PIXELS = 40_000_000
SILENT_PANELS = 6  # for a span in which nobody speaks
MOST_CHARACTERS = 400  # under one panel
BEST_SHARE = 0.6  # of the way through a line, by when its feeling and its gesture have arrived
BLINK_COST, OFF_SPEAKER_COST = 0.6, 2.0  # in shares of the line
BLINK = FACE_CHANNELS.index("eyeBlinkLeft")
SHOT_NAMES = {
    "wide": "wide",
    "two": "two-shot",
    "over": "over the shoulder",
    "medium": "medium",
    "close": "close",
    "tight": "big close",
}
PAGE = Template(Path(__file__).with_name("storyboard.html").read_text(encoding="utf-8"))


class Panel(NamedTuple):
    number: int  # of its line in the take, from 1
    line: SpokenLine  # with its times kept within the span


def write_storyboard(plan: Plan, studio: Studio, size: Size, lettered: bool, path: Path) -> None:
    panels = _panels(plan)
    is_pdf = path.suffix == ".pdf"
    if not is_pdf and len(panels) * size[0] * size[1] > MOST_PNG_PIXELS:
        raise ExportError(
            f"{len(panels)} panels of that size are too many for one PNG. "
            "Write a PDF, or choose a part with --start and --end."
        )
    figures = {}
    for panel, moment, filmed in _best_moments(panels, shoot(plan, studio, size)):
        # A short line can pass while the film is still on someone else.
        is_missed = panel.line.actor in moment.figures and panel.line.actor not in filmed.held
        shot = studio.cover_speaker(moment, size[0] / size[1], panel.line.actor) if is_missed else filmed
        name = f"{panel.number}.{'jpg' if is_pdf else 'png'}"
        picture(studio, moment, shot, size).save(plan.folder / name, quality=90)
        caption = _caption(plan, panel, moment, shot) if lettered else ""
        figures[panel.number] = f'<figure><img src="{name}">{caption}</figure>'
    sheet = plan.folder / "storyboard.html"
    html = PAGE.substitute(
        title=escape(plan.take.path.stem) if lettered else "",
        columns=min(len(panels), 4 if len(panels) in (4, 7, 8) else max(3, math.isqrt(len(panels)))),
        page_columns=3 if size[0] > size[1] else 5,
        width=size[0],
        figures="".join(figures[number] for number in sorted(figures)),
    )
    sheet.write_text(html, encoding="utf-8")
    with studio.browser.new_page() as page:
        page.set_default_timeout(0)
        page.goto(sheet.resolve().as_uri())
        if is_pdf:
            page.pdf(path=path, prefer_css_page_size=True)
        else:
            page.locator("main").screenshot(path=path)


def _panels(plan: Plan) -> list[Panel]:
    start_s, end_s = float(plan.start_s), float(plan.end_s)
    spoken = [
        Panel(number, line._replace(start_s=max(line.start_s, start_s), end_s=min(line.end_s, end_s)))
        for number, line in enumerate(spoken_lines(plan.take), 1)
        if line.start_s < end_s and line.end_s > start_s
    ]
    each_s = (end_s - start_s) / SILENT_PANELS
    return spoken or [
        Panel(
            index + 1, SpokenLine("", "", start_s + index * each_s, start_s + (index + 1) * each_s, False, [])
        )
        for index in range(SILENT_PANELS)
    ]


def _best_moments(
    panels: list[Panel], covered: Iterator[tuple[StagePicture, Shot]]
) -> Iterator[tuple[Panel, StagePicture, Shot]]:
    """Each as soon as its line is over, so that few moments are kept."""
    waiting = panels[::-1]
    begun = dict[int, tuple[Panel, StagePicture, Shot]]()
    for moment, shot in covered:
        while waiting and waiting[-1].line.start_s <= moment.time_s:
            panel = waiting.pop()
            begun[panel.number] = panel, moment, shot
        for panel, _, _ in list(begun.values()):
            if moment.time_s > panel.line.end_s:
                yield begun.pop(panel.number)
            elif _fault(panel, moment, shot) < _fault(*begun[panel.number]):
                begun[panel.number] = panel, moment, shot
    yield from begun.values()
    yield from ((panel, moment, shot) for panel in waiting)  # begun after the last frame


def _fault(panel: Panel, moment: StagePicture, shot: Shot) -> float:
    line = panel.line
    share = (moment.time_s - line.start_s) / (line.end_s - line.start_s)
    blink = max((float(figure.pose["face"][BLINK]) for figure in moment.figures.values()), default=0.0)
    off_speaker = 0.0 if line.actor in shot.held else OFF_SPEAKER_COST
    return abs(share - BEST_SHARE) + BLINK_COST * blink + off_speaker


def _caption(plan: Plan, panel: Panel, moment: StagePicture, shot: Shot) -> str:
    actor, text = panel.line.actor, panel.line.text
    name = plan.voices.get(actor, actor)
    text = text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
    minutes, seconds = divmod(int(moment.time_s), 60)
    return (
        f"<figcaption><small>{panel.number} · {minutes}:{seconds:02} · {SHOT_NAMES[shot.framing]}</small>"
        f"<b>{escape(name)}</b> <bdi>{escape(text)}</bdi></figcaption>"
    )
