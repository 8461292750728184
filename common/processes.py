"""Child processes."""

import sys


def python_running(module: str) -> list[str]:
    """-P keeps the working folder, which may well hold a `voice` of the user's, off the path."""
    return [sys.executable, "-P", "-m", module]
