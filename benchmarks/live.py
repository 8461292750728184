"""Directed casts on a real server that is held to one core, streaming every frame to a client on another.

Run with `uv run python -m benchmarks.live [SIZE]...`. On macOS it is held only to one thread.
"""

import asyncio
import os
import re
import subprocess
import sys
import time
from typing import Any

import aiohttp
import numpy as np
import psutil

from benchmarks.casts import directed
from benchmarks.startup import SERVE
from server.live.tick.timing import TIMED_S

SIZES, RATE = (100, 500, 1000), 60
CORES = list(range(psutil.cpu_count() or 1))
SETTLING_S, WINDOWS = 3.0, 6  # each window is one that the server's status covers


async def watch(url: str, size: int, server: psutil.Process) -> None:
    async with aiohttp.ClientSession(url) as session:

        async def status() -> Any:
            return await (await session.get("/api/status")).json()

        welcomers = await (await session.get("/api/actors")).json()
        leaving = [{"cue": "exit", "actor": actor["id"]} for actor in welcomers]
        (await session.post("/api/cues", json=[*leaving, *directed(size)])).raise_for_status()
        await asyncio.sleep(SETTLING_S)
        async with session.ws_connect("/ws", max_msg_size=0) as stream:
            await stream.receive()
            before, frames = await status(), 0
            windows: list[Any] = []
            start_s, start_cpu_s = time.perf_counter(), sum(server.cpu_times()[:2])
            async for message in stream:
                frames += isinstance(message.data, bytes)
                if (seconds := time.perf_counter() - start_s) > TIMED_S * (len(windows) + 1):
                    windows.append(await status())
                if len(windows) == WINDOWS:
                    break
            share = (sum(server.cpu_times()[:2]) - start_cpu_s) / seconds
            family_mb = [p.memory_info().rss / 1e6 for p in (server, *server.children(recursive=True))]
    late = windows[-1]["late_ticks"] - before["late_ticks"]
    tick_ms = np.median([window["tick_ms"]["median"] for window in windows])
    p99_ms = [window["lateness_ms"]["p99"] for window in windows]
    print(
        f"{size:5} actors: {frames / seconds:.1f} frames a second received, {late} late ticks,"
        f" a tick of {tick_ms:.1f} ms, {share:.0%} of the core;"
        f" lateness p99 {np.median(p99_ms):.2f} ms (worst window {max(p99_ms):.2f});"
        f" {family_mb[0]:.0f} MB, and {sum(family_mb[1:]):.0f} MB for the voices"
    )


def hold_to(cores: list[int]) -> None:
    if sys.platform != "darwin":
        psutil.Process().cpu_affinity(cores)


def measure(size: int) -> None:
    one_thread = os.environ | {"NUMBA_NUM_THREADS": "1"}
    hold_to(CORES[:1])  # which the server inherits
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, encoding="utf-8", env=one_thread) as server:
        try:
            hold_to(CORES[1:] or CORES)
            assert server.stdout
            if not (url := re.search(r"http://[^/]+", server.stdout.readline())):
                raise SystemExit("The server did not start.")
            asyncio.run(watch(url[0], size, psutil.Process(server.pid)))
        finally:
            server.terminate()


def bare_lateness_ms() -> float:
    """The 99th percentile for a loop that only sleeps."""
    start_s, lateness_s = time.perf_counter(), []
    for tick in range(round(WINDOWS * TIMED_S * RATE / 2)):
        time.sleep(max(0.0, start_s + tick / RATE - time.perf_counter()))
        lateness_s.append(time.perf_counter() - start_s - tick / RATE)
    return 1000 * float(np.percentile(lateness_s, 99))


if __name__ == "__main__":
    for actors in map(int, sys.argv[1:] or SIZES):
        measure(actors)
    print(f"A loop that only sleeps: lateness p99 {bare_lateness_ms():.2f} ms")
