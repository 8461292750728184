"""How both copies of eSpeak, ours and Piper's, find their data wherever Offbook is installed.

On Windows, eSpeak lists its folders in the ANSI code page and opens its files in UTF-8, so only an ASCII path
works. On every system it cuts a long path short. So it is given ".", and is called from within its data.
"""

import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

HERE = "."

_lock = threading.RLock()  # the working folder is global, and so is all of eSpeak's state


@contextmanager
def within(data: Path) -> Iterator[None]:
    """Meanwhile no other thread may use a relative path. In the voice process, none does."""
    with _lock, chdir(data):
        yield
