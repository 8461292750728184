"""The command that checks an avatar or a clip. It imports late, so that --help is quick."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from common.errors import UserError
from server.cli.console import console

HELP = "An avatar (VRM or GLB), or animations (BVH, FBX, GLB, glTF, VRMA or a take)."


def inspect(
    path: Annotated[Path, Argument(metavar="FILE", help=HELP)],
    bones: Annotated[bool, Option("--bones", help="List the node that each bone was found as.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Say what of an avatar or a clip an actor can use, what is missing, and what that costs."""
    import msgspec

    from server.avatars.registry import admit_file
    from server.avatars.report import in_words, report_on
    from server.clips.registry import CLIP_SUFFIXES
    from server.clips.report import clips_in_words, is_animated_glb, report_on_clips

    is_glb = path.suffix.lower() == ".glb"  # which may be either, or both
    is_clip = is_animated_glb(path) if is_glb else path.suffix.lower() in CLIP_SUFFIXES
    facts: dict[str, Any] = {}
    lines: list[str] = []
    if is_glb or not is_clip:
        try:
            avatar = admit_file(path)
        except UserError as error:
            if not is_clip:
                raise
            facts["avatar_error"] = str(error)
        else:
            assert avatar.origin
            report = report_on(avatar.origin, avatar.rig)
            facts, lines = msgspec.structs.asdict(report), in_words(report, bones)
    if is_clip:
        try:
            facts["animations"] = report_on_clips(path)
        except UserError as error:
            if not lines:
                raise
            facts["clip_error"] = str(error)
        else:
            lines += ["", "As a clip:"] * bool(lines) + clips_in_words(facts["animations"], bones)
    lines += [facts[key] for key in ("avatar_error", "clip_error") if key in facts]
    console.print(msgspec.json.encode(facts).decode() if as_json else "\n".join(lines))
