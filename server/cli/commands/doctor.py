"""The command that looks for what keeps a stage from being seen or heard."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from server.cli.console import console


def doctor(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Shows, cue sheets, avatars and clips to check too."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="The server's port.")] = 8760,
    osc_port: Annotated[int, Option(min=0, max=65535, help="Its port for OSC cues.")] = 8761,
    token: Annotated[str | None, Option(envvar="OFFBOOK_TOKEN", help="Of a running server.")] = None,
) -> None:
    """Check the ports, a running server's outputs, the voices, the sound devices and your files."""
    from server.cli import checkup

    failed = False
    for finding in checkup.examine(port, osc_port, token, files or []):
        console.print(f"{finding.verdict:<6}{finding.text}")
        failed |= finding.verdict == checkup.FAULT
    raise Exit(int(failed))
