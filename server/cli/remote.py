"""What the commands that talk to a running server share: how to find it, and their exit codes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from server.cli.console import errors

if TYPE_CHECKING:
    from offbook import Stage

FAILED, NO_SERVER, TIMED_OUT = 1, 3, 4  # Typer gives 2 for a wrong command line

Url = Annotated[str | None, Option(envvar="OFFBOOK_URL", help="The server; else http://127.0.0.1:8760.")]
Token = Annotated[str | None, Option(envvar="OFFBOOK_TOKEN", help="Its token, if it has one.")]


@contextmanager
def remote_stage(url: str | None, token: str | None) -> Iterator["Stage"]:
    import offbook

    try:
        with offbook.connect(url, token=token) as stage:
            yield stage
    except (offbook.OffbookError, OSError) as error:
        errors.print(f"Error: {error}")
        codes: dict[type, int] = {offbook.Disconnected: NO_SERVER, TimeoutError: TIMED_OUT}
        raise Exit(codes.get(type(error), FAILED)) from None
