"""How many ticks pass from sending a cue until the stream shows it, beside a bare echo by the same door.

Run with `uv run python -m benchmarks.cue_latency`.
"""

import asyncio
import json
import multiprocessing
import random
import re
import socket
import statistics
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import aiohttp
import numpy as np
from aiohttp import web
from pythonosc.osc_message_builder import OscMessageBuilder

from affect.emotions import EMOTIONS
from benchmarks.startup import SERVE
from server.live.stream.wire import HEADER, record_layout
from server.stage.frame import POSE_VALUES, UNIT_STEPS

HOST, RATE = "127.0.0.1", 60
CUES_BY_EACH_DOOR, GOAL_TICKS = 300, 2
PATIENCE_S = 120
LEVELS = (0.25, 0.75)  # of the anger that each cue sets in turn

Ports = tuple[int, int]  # TCP and UDP
Doors = dict[str, Callable[[float], Awaitable[object]]]


@contextmanager
def offbook() -> Iterator[Ports]:
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            welcome = server.stdout.readline() + server.stdout.readline()
            if not (ports := re.search(r":(\d+)/\s+OSC cues: UDP port (\d+)", welcome)):
                raise SystemExit("The server did not start.")
            yield int(ports[1]), int(ports[2])
        finally:
            server.terminate()


@contextmanager
def echo() -> Iterator[Ports]:
    with socket.create_server((HOST, 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((HOST, 0))
        process = multiprocessing.get_context("spawn").Process(target=run_echo, args=[tcp, udp])
        process.start()
        try:
            yield tcp.getsockname()[1], udp.getsockname()[1]
        finally:
            process.terminate()


def run_echo(tcp: socket.socket, udp: socket.socket) -> None:
    """Whatever comes by any door goes straight out on the WebSocket."""
    heard: asyncio.Queue[bytes] = asyncio.Queue()

    class Osc(asyncio.DatagramProtocol):
        def datagram_received(self, data: bytes, addr: object) -> None:
            heard.put_nowait(data)

    async def post(request: web.Request) -> web.Response:
        heard.put_nowait(await request.read())
        return web.Response()

    async def attend(request: web.Request) -> web.WebSocketResponse:
        async def send() -> None:
            while True:
                await stream.send_bytes(await heard.get())

        await asyncio.get_running_loop().create_datagram_endpoint(Osc, sock=udp)
        await (stream := web.WebSocketResponse(compress=False)).prepare(request)
        sending = asyncio.create_task(send())
        async for message in stream:
            heard.put_nowait(message.data.encode())
        sending.cancel()
        return stream

    app = web.Application()
    app.add_routes([web.post("/api/cues", post), web.get("/ws", attend)])
    web.run_app(app, sock=tcp, print=None)


@asynccontextmanager
async def connected(ports: Ports) -> AsyncIterator[tuple[Doors, aiohttp.ClientWebSocketResponse]]:
    def as_json(level: float) -> str:
        cue = {"cue": "feel", "actor": "ada", "emotion": "anger", "intensity": level, "hold": True}
        return json.dumps(cue)

    async def by_http(level: float) -> None:
        async with session.post("/api/cues", data=as_json(level)) as response:
            response.raise_for_status()

    async def by_osc(level: float) -> None:
        (message := OscMessageBuilder("/offbook/ada/feel/anger")).add_arg(level)
        udp.sendto(message.build().dgram, (HOST, ports[1]))

    async with aiohttp.ClientSession(f"http://{HOST}:{ports[0]}") as session:
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            async with session.ws_connect("/ws") as ws:
                yield {"HTTP": by_http, "WebSocket": lambda at: ws.send_str(as_json(at)), "OSC": by_osc}, ws


def anger_in(frame: bytes) -> float:
    units = np.frombuffer(frame, record_layout(POSE_VALUES), 1, HEADER.size)["units"][0]
    return float(units[-len(EMOTIONS) :][EMOTIONS.index("anger")] / UNIT_STEPS)


async def wait_ms(
    sending: Awaitable[object], stream: aiohttp.ClientWebSocketResponse, shows: Callable[[bytes], bool]
) -> float:
    sent_s, task = time.perf_counter(), asyncio.ensure_future(sending)
    while not (isinstance(data := (await stream.receive(PATIENCE_S)).data, bytes) and shows(data)):
        pass
    waited_s = time.perf_counter() - sent_s
    await task
    return 1000 * waited_s


async def measure(ours: Ports, peers: Ports) -> None:
    dice = random.Random(0)
    async with connected(ours) as (doors, stream), connected(peers) as (echo_doors, echoes):
        for name, door in doors.items():
            waits_ms, echoes_ms = [], []
            for number in range(CUES_BY_EACH_DOOR):
                level = LEVELS[number % 2]

                def shows(frame: bytes, level: float = level) -> bool:
                    return abs(anger_in(frame) - level) < 0.01

                echoes_ms.append(await wait_ms(echo_doors[name](level), echoes, lambda _: True))
                await asyncio.sleep(dice.random() / RATE)  # so that cues fall anywhere in a tick
                waits_ms.append(await wait_ms(door(level), stream, shows))
            ticks = np.array(waits_ms) * RATE / 1000
            print(
                f"{name}: median {np.median(ticks):.2f} ticks ({statistics.median(waits_ms):.1f} ms),",
                f"99th percentile {np.percentile(ticks, 99):.2f}, worst {ticks.max():.2f};",
                f"{(ticks <= GOAL_TICKS).mean():.1%} within the goal of {GOAL_TICKS}.",
                f"The echo: median {statistics.median(echoes_ms):.2f} ms, worst {max(echoes_ms):.1f} ms.",
            )


def main() -> None:
    with offbook() as ours, echo() as peers:
        asyncio.run(measure(ours, peers))


if __name__ == "__main__":
    main()
