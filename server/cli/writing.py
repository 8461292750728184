"""What the commands that write files share."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from server.base.overwriting import OutputGuard

Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace even a take, an edited file, or one that is not Offbook's.")
]


@contextmanager
def guarded(overwrite: bool) -> Iterator["OutputGuard"]:
    """The guard learns of the inputs as they are read, so read them before asking it about an output."""
    from server.base.overwriting import OutputGuard

    # By default this signal ends the program without a chance to remove its drafts.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with OutputGuard(overwrite).watching() as guard:
            yield guard
    finally:
        signal.signal(signal.SIGTERM, before)
