"""What the soak and the faults share: a real server that records, and a client that watches it."""

import asyncio
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.startup import SERVE
from server.live.stream.wire import HEADER

HOST, RATE = "127.0.0.1", 60
PATIENCE_S = 60


class Show:
    def __init__(
        self, process: subprocess.Popen[str], session: aiohttp.ClientSession, port: int, osc_port: int
    ) -> None:
        self.process, self.session, self.port, self.osc_port = process, session, port, osc_port
        self.events = Counter[str]()  # by name, and for a failure by its reason too
        self.tick = self.frames = 0
        self.clock_offset_s = 0.0  # from the stage's clock to the wall's, in the latest frame
        self.on_frame: Callable[[bytes], object] = lambda frame: None
        self.longest_gap_s = 0.0  # between two frames, as they arrived

    async def cue(self, *cues: dict[str, Any]) -> None:
        async with self.session.post("/api/cues", json=cues) as response:
            assert response.ok, await response.text()

    async def get(self, path: str) -> Any:
        async with self.session.get(path) as response:
            return await response.json()

    async def metrics(self) -> dict[str, float]:
        """Each summed over its labels."""
        async with self.session.get("/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        totals: dict[str, float] = {}
        for sample in (sample for family in families for sample in family.samples):
            name = sample.name.removeprefix("offbook_")
            totals[name] = totals.get(name, 0.0) + sample.value
        return totals

    async def watch(self) -> None:
        async with self.session.ws_connect("/ws") as stream:
            came_s = time.perf_counter()
            async for message in stream:
                if isinstance(message.data, str):
                    self.events[name_of(json.loads(message.data))] += 1
                    continue
                self.on_frame(message.data)
                self.tick, stage_s, wall_clock_s = HEADER.unpack_from(message.data)[4:7]
                self.frames, self.clock_offset_s = self.frames + 1, wall_clock_s - stage_s
                before_s, came_s = came_s, time.perf_counter()
                self.longest_gap_s = max(self.longest_gap_s, came_s - before_s)


def name_of(event: dict[str, Any]) -> str:
    return f"{event['event']} {event.get('reason', '')}".strip()


async def until(is_so: Callable[[], object]) -> float:
    """How many seconds that took."""
    began_s = time.perf_counter()
    async with asyncio.timeout(PATIENCE_S):
        while not is_so():
            await asyncio.sleep(0.01)
    return time.perf_counter() - began_s


@asynccontextmanager
async def recorded_show(take: Path, log: Path, *options: object) -> AsyncIterator[Show]:
    """On air and watched for the length of the block, and then stopped as an operator would."""
    command = [*SERVE, *map(str, ["--record", take, "--log-file", log, *options])]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8"
    ) as server:
        try:
            assert server.stdout
            welcome = server.stdout.readline() + server.stdout.readline()
            if not (ports := re.search(r":(\d+)/\s+OSC cues: UDP port (\d+)", welcome)):
                raise SystemExit(f"The server did not start: {' '.join(command)}")
            async with aiohttp.ClientSession(f"http://{HOST}:{ports[1]}") as session:
                show = Show(server, session, int(ports[1]), int(ports[2]))
                watching = asyncio.create_task(show.watch())
                await until(lambda: show.frames)
                yield show
                watching.cancel()
        finally:
            server.terminate()
            server.communicate()
