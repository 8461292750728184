"""Write a take out in other programs' formats."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from common.suggest import suggest
from server.base.extras import how_to_install
from server.base.overwriting import OutputGuard
from server.exports.bvh import write_bvh
from server.exports.errors import ExportError
from server.exports.events import write_events
from server.exports.face_csv import write_face_csv
from server.exports.fbx.fbx import write_fbx
from server.exports.gltf.glb import write_glb
from server.exports.gltf.vrma import write_vrma
from server.exports.options import Options
from server.exports.otio import write_otio
from server.exports.plan import Plan, Report, make_plan
from server.exports.srt import write_srt
from server.exports.wav import write_wav
from server.takes.reader import TakeReader


class Extra(NamedTuple):
    name: str  # in pyproject.toml
    module: str  # which it installs


class Format(NamedTuple):
    about: str
    write: Callable[[Plan], None]  # puts its files in the plan's folder
    cost: float = 1.0  # roughly, beside the others: its share of the progress bar
    extra: Extra | None = None

    @property
    def is_available(self) -> bool:
        return not self.extra or bool(find_spec(self.extra.module))


def _write_usd(plan: Plan) -> None:
    from server.exports.usd import write_usd  # which needs its extra

    write_usd(plan)


FORMATS = {
    "fbx": Format("Animated characters for Maya, Unity and Unreal", write_fbx),
    "glb": Format("Animated characters as glTF, for Blender and the web", write_glb),
    "vrma": Format("VRM Animation, for any VRM avatar", write_vrma, 0.5),
    "bvh": Format("Skeleton motion as motion capture gives it", write_bvh),
    "usd": Format("Animated characters as UsdSkel", _write_usd, extra=Extra("usd", "pxr")),
    "csv": Format("Face curves as the Live Link Face app saves them", write_face_csv, 0.5),
    "wav": Format("Each actor's speech", write_wav, 0.1),
    "srt": Format("Subtitles", write_srt, 0.01),
    "otio": Format("An OpenTimelineIO timeline, for editors", write_otio, 0.01),
    "events": Format("Every event, as JSON lines", write_events, 0.01),
}


class Exported(NamedTuple):
    paths: list[Path]
    notes: list[str]


def export(
    take: TakeReader,
    folder: Path,
    formats: Sequence[str],
    options: Options,
    report: Report,
    guard: OutputGuard | None = None,
) -> Exported:
    """No file appears in `folder` until all are whole, so a fault leaves what was there."""
    with (guard or OutputGuard()).writing_into(folder) as drafts:
        paths, notes = write_files(take, drafts, formats, options, report)
    return Exported([folder / path.name for path in paths], notes)


def write_files(
    take: TakeReader, folder: Path, formats: Sequence[str], options: Options, report: Report
) -> Exported:
    """Into a folder that is empty, or not yet made."""
    names, notes = choose_formats(formats)
    folder.mkdir(exist_ok=True)
    plan = make_plan(take, options, names, folder, report)
    report(0.0)
    for part, name in plan.each(names, [FORMATS[name].cost for name in names]):
        FORMATS[name].write(part)
    if not plan.actors:
        notes.append("No actor is on stage in that time.")
    for role in plan.roles:
        if role.tracks[0] != plan.actors[role.actor][0]:
            notes.append(f'"{role.actor}" returns in another body, whose skeleton goes by "{role.stem}".')
    return Exported(sorted(folder.iterdir()), notes + plan.notes)


def choose_formats(asked: Sequence[str]) -> tuple[list[str], list[str]]:
    """Their names, and a note for each that `all` must leave out."""
    for name in asked:
        if name != "all" and name not in FORMATS:
            raise ExportError(f'There is no export format "{name}". {suggest(name, [*FORMATS, "all"])}')
    names, notes = [], []
    for name in FORMATS if "all" in asked else dict.fromkeys(asked):
        extra = FORMATS[name].extra
        if extra and not FORMATS[name].is_available:
            notes.append(f"The {name} format needs an extra. {how_to_install(extra.name)}")
            if name in asked:
                raise ExportError(notes[-1])
        else:
            names.append(name)
    return names, notes
