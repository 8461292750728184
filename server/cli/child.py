"""The `offbook` command as the Python client starts it: any input, or the end of input, stops it cleanly."""

from common.processes import stop_with_parent
from server.cli.app import main

if __name__ == "__main__":
    stop_with_parent(lambda pipe: pipe.read(1))
    main()
