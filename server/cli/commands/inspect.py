"""The command that checks an avatar. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from server.cli.console import console


def inspect(
    path: Annotated[Path, Argument(metavar="AVATAR", help="A VRM, or a humanoid GLB.")],
    bones: Annotated[bool, Option("--bones", help="List the node that each bone was found as.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Say what of an avatar an actor can use, what is missing, and what that costs."""
    import msgspec

    from server.avatars.registry import admit_file
    from server.avatars.report import in_words, report_on

    avatar = admit_file(path)
    assert avatar.origin
    report = report_on(avatar.origin, avatar.rig)
    console.print(msgspec.json.encode(report).decode() if as_json else "\n".join(in_words(report, bones)))
