"""The `offbook` command as the Python client starts it: any input, or the end of input, stops it cleanly.

A signal would not do: Windows sends one only through a shared console, and a killed parent sends none.
"""

import os
import signal
import threading


def stop_with_parent() -> None:
    # On Windows, all other use of a pipe blocks while it is being read, and imports do touch standard input.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, name="parent", daemon=True).start()


if __name__ == "__main__":
    from server.cli.app import main

    stop_with_parent()
    main()
