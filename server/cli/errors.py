"""Ends a command with a plain message, for the errors that need no traceback."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from server.cli.console import errors


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not isinstance(error, _explained()):
            raise
        errors.print(f"Error: {error}")
        sys.exit(1)


def _explained() -> tuple[type[Exception], ...]:
    """The errors whose message is all that a user needs. Importing them is slow, so it waits until now."""
    from common.errors import UserError
    from server.pictures.browser import BrowserMissing
    from server.takes.format import TakeError

    return UserError, TakeError, BrowserMissing, OSError, sqlite3.OperationalError
