"""The command that asks an actor for its reasons."""

from typing import Annotated

from typer import Argument

from server.cli.console import console
from server.cli.remote import Token, Url, remote_stage


def why(
    actor: Annotated[str, Argument(help="An actor on a running stage.")],
    about: Annotated[
        str, Argument(help="An emotion or an action; else the chief one.", show_default=False)
    ] = "",
    url: Url = None,
    token: Token = None,
) -> None:
    """Say why an actor feels or does something."""
    with remote_stage(url, token) as stage:
        console.print("\n".join(stage[actor].why(about)))
