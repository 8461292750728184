"""The command that lets a language model direct, through the Model Context Protocol."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from common.errors import UserError
from server.base.extras import how_to_install
from server.cli.remote import Token, Url


def mcp(
    show: Annotated[Path | None, Argument(help="Launch a stage with this show.", dir_okay=False)] = None,
    launch: Annotated[bool, Option("--launch", help="Launch a stage, not connect to a running one.")] = False,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a launched stage's page.")] = False,
    url: Url = None,
    token: Token = None,
) -> None:
    """Serve MCP on standard input and output, so that a language model can direct."""
    if not find_spec("mcp"):
        raise UserError(f"This needs the MCP SDK. {how_to_install('mcp')}")
    import offbook
    from server.mcp.session import McpSession
    from server.mcp.tools import make_server

    if launch or show:
        session = McpSession(lambda: offbook.launch_async(show, browser=not no_browser))
    else:
        session = McpSession(lambda: offbook.connect_async(url, token=token))
    make_server(session).run()
