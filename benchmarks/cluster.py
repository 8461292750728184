"""A stage through a gateway beside one that is served directly, and how long a stage is away after a fault.

Run with `uv run python -m benchmarks.cluster`. It needs nats-server, and keeps to loopback.
"""

import asyncio
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.local_cluster import OFFBOOK, LocalCluster, Program, find_nats_server
from server.live.stream.wire import HEADER

CASTS = (2, 100)
ROUNDS, FRAMES, REQUESTS = 3, 200, 30
STALLED_CLIENTS, STALL_S = 8, 10.0
WALL_CLOCK = 6  # its place in a frame's header


async def frame_delays_ms(session: aiohttp.ClientSession, url: str, frames: int = FRAMES) -> list[float]:
    """From the start of a tick until its frame has arrived."""
    delays_ms = []
    async with session.ws_connect(f"{url}ws", max_msg_size=0) as socket:
        async for message in socket:
            if message.type is aiohttp.WSMsgType.BINARY:
                delays_ms.append(1000 * (time.time() - HEADER.unpack_from(message.data)[WALL_CLOCK]))
                if len(delays_ms) > frames:
                    break
    return delays_ms[1:]  # the first is from before it joined


async def request_delays_ms(session: aiohttp.ClientSession, url: str) -> list[float]:
    delays_ms = []
    for _ in range(REQUESTS):
        start_s = time.perf_counter()
        async with session.get(f"{url}api/status", raise_for_status=True) as response:
            await response.read()
        delays_ms.append(1000 * (time.perf_counter() - start_s))
    return delays_ms


def spread(delays_ms: list[float]) -> str:
    return f"{np.median(delays_ms):5.1f} / {np.percentile(delays_ms, 99):5.1f}"


async def compare(session: aiohttp.ClientSession, urls: dict[str, str], actors: int) -> None:
    for measure, label in ((frame_delays_ms, "tick to client"), (request_delays_ms, "GET /api/status")):
        delays_ms: dict[str, list[float]] = {way: [] for way in urls}
        for _ in range(ROUNDS):  # in turns, so that other work on the machine slows both alike
            for way, url in urls.items():
                delays_ms[way] += await measure(session, url)
        figures = "   ".join(f"{way} {spread(delays)}" for way, delays in delays_ms.items())
        print(f"{actors:4} actors, {label:16} {figures}")


async def stall(session: aiohttp.ClientSession, url: str, gateway: Program) -> None:
    sizes_mb = [gateway.process.memory_info().rss / 1e6]
    sockets = [await session.ws_connect(f"{url}ws", max_msg_size=0) for _ in range(STALLED_CLIENTS)]
    for _ in range(2):
        await asyncio.sleep(STALL_S)
        sizes_mb.append(gateway.process.memory_info().rss / 1e6)
    delays_ms = await frame_delays_ms(session, url)
    print(f"Beside {len(sockets)} clients that do not read, tick to client: {spread(delays_ms)}")
    print(f"The gateway's MB before them, and each {STALL_S:g} s after:", *(f"{mb:.0f}" for mb in sizes_mb))


async def seconds_away(session: aiohttp.ClientSession, url: str, fault: Callable[[], object]) -> float:
    """From the fault until a new client has frames from a process other than the one before."""

    async def run() -> str:
        async with session.get(f"{url}api/status", timeout=aiohttp.ClientTimeout(1)) as response:
            return str((await response.json())["run"])

    before, start_s = await run(), time.perf_counter()
    fault()
    while True:
        with suppress(KeyError, TimeoutError):
            if await run() != before:
                await frame_delays_ms(session, url, 1)
                return time.perf_counter() - start_s
        await asyncio.sleep(0.05)


async def seconds_without_nats(session: aiohttp.ClientSession, url: str, cluster: LocalCluster) -> float:
    """From when it is back, until a client that has stayed connected has a frame from after that."""
    async with session.ws_connect(f"{url}ws", max_msg_size=0) as socket:
        cluster.nats.kill_all()
        cluster.start_nats()
        back_s = time.time()
        async for message in socket:
            if (
                message.type is aiohttp.WSMsgType.BINARY
                and HEADER.unpack_from(message.data)[WALL_CLOCK] > back_s
            ):
                return time.time() - back_s
    raise SystemExit("The socket did not outlast NATS.")


async def measure_all(cluster: LocalCluster) -> None:
    gateway = cluster.start_offbook("gateway", "--port", 0)
    for _ in range(3):
        cluster.start_worker("--max-rows", 0).wait_for("is ready")
    (show := cluster.folder / "empty.toml").write_text("version = 1", encoding="utf-8")
    cluster.start_offbook("stages", "open", "main", show).wait_for("is live")
    direct = cluster.start(*OFFBOOK, "serve", show, "--no-browser", "--port", 0, "--osc-port", 0)
    root = gateway.wait_for(r"http://\S+/")[0]
    urls = {"direct": direct.wait_for(r"http://\S+/")[0], "gateway": (url := f"{root}stages/main/")}

    async def host() -> Program:
        async with session.get(f"{root}api/stages") as response:
            return cluster.workers[(await response.json())[0]["worker"]]

    print("Milliseconds, median / 99th percentile")
    async with aiohttp.ClientSession() as session:
        for before, actors in zip((0, *CASTS), CASTS, strict=False):
            cues = [
                {"cue": "enter", "actor": f"a{n}", "position": [n % 10, n // 10]}
                for n in range(before, actors)
            ]
            for address in urls.values():
                (
                    await session.post(f"{address}api/cues", data=json.dumps(cues), raise_for_status=True)
                ).close()
            await compare(session, urls, actors)
        direct.kill_all()
        print(f"Frames again after NATS is back: {await seconds_without_nats(session, url, cluster):.1f} s")
        await stall(session, url, gateway)
        away_s = await seconds_away(session, url, (await host()).process.kill)
        print(f"Away after the worker's process is killed: {away_s:.1f} s")
        away_s = await seconds_away(session, url, (await host()).kill_all)
        print(f"Away after its stage is killed with it, as when a machine dies: {away_s:.1f} s")


def main() -> None:
    if not (nats_server := find_nats_server()):
        raise SystemExit("This needs nats-server.")
    with tempfile.TemporaryDirectory() as folder, LocalCluster(Path(folder), nats_server) as cluster:
        asyncio.run(measure_all(cluster))


if __name__ == "__main__":
    main()
