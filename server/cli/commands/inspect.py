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

    from server.avatars.registry import AVATAR_SUFFIXES, admit_file
    from server.avatars.report import in_words, report_on
    from server.clips.registry import CLIP_SUFFIXES
    from server.clips.report import clips_in_words, is_animated_glb, report_on_clips

    suffix = path.suffix.lower()
    is_clip = is_animated_glb(path) if suffix == ".glb" else suffix in CLIP_SUFFIXES
    facts: dict[str, Any] = {}
    errors: dict[str, str] = {}
    lines: list[str] = []
    if suffix in AVATAR_SUFFIXES or not is_clip:
        try:
            avatar = admit_file(path)
        except UserError as error:
            errors["avatar_error"] = str(error)
        else:
            assert avatar.origin
            report = report_on(avatar.origin, avatar.rig)
            facts, lines = msgspec.structs.asdict(report), in_words(report, bones)
    if is_clip:
        try:
            facts["animations"] = report_on_clips(path)
        except UserError as error:
            errors["clip_error"] = str(error)
        else:
            lines += ["", "As a clip:"] * bool(lines) + clips_in_words(facts["animations"], bones)
    if not facts:
        raise UserError("\n".join(dict.fromkeys(errors.values())))
    if suffix == ".glb":  # the only kind that can be both
        facts, lines = facts | errors, [*lines, *errors.values()]
    console.print(msgspec.json.encode(facts).decode() if as_json else "\n".join(lines))
