"""The command that lets a language model direct, through the Model Context Protocol."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from server.commands.console import CommandError
from server.commands.remote import Token, Url
from server.extras import how_to_install


def mcp(
    show: Annotated[Path | None, Argument(help="Launch a stage with this show.", dir_okay=False)] = None,
    launch: Annotated[bool, Option("--launch", help="Launch a stage, not connect to a running one.")] = False,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a launched stage's page.")] = False,
    url: Url = None,
    token: Token = None,
) -> None:
    """Serve MCP on standard input and output, so that a language model can direct."""
    if not find_spec("mcp"):
        raise CommandError(f"This needs the MCP SDK. {how_to_install('mcp')}")
    import offbook
    from server.mcp.booth import Booth
    from server.mcp.tools import make_server

    if launch or show:
        booth = Booth(lambda: offbook.launch_async(show, browser=not no_browser))
    else:
        booth = Booth(lambda: offbook.connect_async(url, token=token))
    make_server(booth).run()
