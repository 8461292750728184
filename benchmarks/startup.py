"""Time from launching a warm `offbook serve` to its first frame, beside importing its two largest libraries.

Run with `uv run python -m benchmarks.startup`.
"""

import asyncio
import re
import statistics
import subprocess
import sys
import time

import aiohttp

RUNS = 5
GOAL_S = 3.0
SERVE = [sys.executable, "-m", "server.cli", "serve", "--no-browser", "--port", "0", "--osc-port", "0"]
IMPORTS = [sys.executable, "-c", "import numba, aiohttp; print()"]


def first_frame_s() -> float:
    start_s = time.perf_counter()
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            url = re.search(r"http://\S+/", server.stdout.readline())
            if not url:
                raise SystemExit("The server did not start.")
            return asyncio.run(_first_frame_at_s(f"{url[0]}ws")) - start_s
        finally:
            server.terminate()


async def _first_frame_at_s(url: str) -> float:
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        await socket.receive_str()
        await socket.receive_bytes()
        return time.perf_counter()


def imports_s() -> float:
    """Until they are loaded, not until Python has exited."""
    start_s = time.perf_counter()
    with subprocess.Popen(IMPORTS, stdout=subprocess.PIPE) as python:
        assert python.stdout
        python.stdout.readline()
        return time.perf_counter() - start_s


def main() -> None:
    first_frame_s()  # fills the kernel cache
    # In turns, so that other work on the machine slows both alike.
    serve, imports = zip(*((first_frame_s(), imports_s()) for _ in range(RUNS)), strict=True)
    for label, times_s in (("offbook serve, to its first frame", serve), ("import numba, aiohttp", imports)):
        print(f"{label:34} {statistics.median(times_s):.2f} s ({min(times_s):.2f} to {max(times_s):.2f})")
    print(f"The goal of {GOAL_S:g} s is {'met' if statistics.median(serve) <= GOAL_S else 'missed'}.")


if __name__ == "__main__":
    main()
