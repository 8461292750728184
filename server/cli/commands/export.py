"""The `export` command. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

from server.cli.commands.takes import TakeArgument
from server.cli.console import console, progress
from server.cli.writing import Overwrite, guarded
from server.exports.options import Bones, Options, RootMotion, VrmaFace

FORMAT_HELP = "Any of fbx, glb, vrma, bvh, usd, csv, wav, srt, otio and events, with commas between, or all."

BoneNames = Annotated[Bones, Option(case_sensitive=False, help="Whose names the bones take.")]
Travel = Annotated[
    RootMotion, Option(help="Travel on the hips, on a root bone on the ground, or not at all.")
]
Reduction = Annotated[
    float | None, Option(metavar="MM", help="Drop keys, moving no joint by more millimetres than this.")
]
Faces = Annotated[VrmaFace, Option(help="Which expressions a VRMA holds.")]


def export(
    take_path: TakeArgument,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write into.")],
    formats: Annotated[str, Option("--format", help=FORMAT_HELP)],
    fps: Annotated[
        str | None, Option(metavar="N", help="Frames a second, such as 24 or 29.97; else the take's rate.")
    ] = None,
    start: Annotated[float, Option(help="The second of the take to start at.")] = 0.0,
    end: Annotated[float | None, Option(help="The second to stop before; else the take's end.")] = None,
    timecode: Annotated[str, Option(help="The first frame's timecode.")] = "00:00:00:00",
    drop_frame: Annotated[bool, Option(help="Count timecode as drop-frame at 29.97 and 59.94.")] = True,
    actors: Annotated[
        list[str] | None, Option("--actor", help="Whom to export, with commas between; else everyone.")
    ] = None,
    bones: BoneNames = Bones.VRM,
    root_motion: Travel = RootMotion.HIPS,
    reduce: Reduction = None,
    vrma_face: Faces = VrmaFace.PRESETS,
    overwrite: Overwrite = False,
) -> None:
    """Write a take in other programs' formats."""
    from server.exports import export as exporting
    from server.takes.reader import TakeReader

    chosen = listed(",".join(actors or ()))
    options = Options(fps, start, end, timecode, drop_frame, chosen, bones, root_motion, reduce, vrma_face)
    names = listed(formats.lower()) or [formats]
    with guarded(overwrite) as guard, TakeReader(take_path) as take, progress("Exporting") as report:
        paths, notes = exporting.export(take, output, names, options, report, guard)
    for line in (*(f"Wrote {path}" for path in paths), *notes):
        console.print(line)


def listed(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(",") if word.strip())
