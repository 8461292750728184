"""What OSC floods and tracking cost a live server: `uv run python -m benchmarks.inputs`.

The loads take turns on one server. One goes to another port, to show what the sending alone costs.
VMC's reader is also timed beside python-osc's.
"""

import json
import re
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from itertools import cycle, islice, takewhile
from typing import Any

import psutil
from pythonosc.osc_bundle import OscBundle

from benchmarks.startup import SERVE
from server.cues.parsing import parse_cues
from server.live.network.guard import Guard
from server.live.osc.surface import level_message
from server.live.outputs.targets import VmcTarget
from server.live.outputs.vmc import VmcEncoder
from server.live.tracking.trackers import Trackers
from server.stage.stage import Stage

FLOOD_A_SECOND, RATE = 10_000, 60
ROUNDS, ROUND_S, DRAINING_S = 3, 3.0, 2.0
FRAMES = 600


def lone_stage() -> Stage:
    stage = Stage()
    stage.take(parse_cues([{"cue": "enter", "actor": "ada"}]))
    return stage


def vmc_frame() -> list[bytes]:
    frame = lone_stage().step()
    return VmcEncoder(VmcTarget(("ada",), "", 0), frame.cast.members[0].avatar).encode(frame.poses, 0, 0.0)


def cpu_us(work: Callable[[], object]) -> float:
    start = time.process_time()
    for _ in range(FRAMES):
        work()
    return (time.process_time() - start) / FRAMES * 1e6


def time_the_reader(datagrams: list[bytes]) -> None:
    stage, trackers = lone_stage(), Trackers("127.0.0.1", Guard())
    feed = trackers.add("vmc", "ada=0")

    def hear() -> None:
        for datagram in datagrams:
            feed.hear(datagram, "", 0.0)

    def follow() -> None:
        hear()
        trackers.drive(stage, 0.0)

    heard_us, followed_us = cpu_us(hear), cpu_us(follow)
    peer_us = cpu_us(lambda: list(map(OscBundle, datagrams)))
    trackers.close()
    print(f"A VMC frame: {heard_us:.0f} us to hear, and {followed_us - heard_us:.0f} us on the tick.")
    print(f"python-osc only parses it in {peer_us:.0f} us. Ratio {followed_us / peer_us:.2f}.")


def flood(datagrams: Sequence[bytes], port: int, a_second: int) -> None:
    start, sent, stream = time.perf_counter(), 0, cycle(datagrams)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        while (elapsed_s := time.perf_counter() - start) < ROUND_S:
            for datagram in islice(stream, int(elapsed_s * a_second) - sent):
                sender.sendto(datagram, ("127.0.0.1", port))
                sent += 1
            time.sleep(0.002)


def ask(port: int, path: str, body: str | None = None) -> Any:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST" if body else "GET", path, body)
    return json.load(connection.getresponse())


def one_round(server: psutil.Process, port: int, load: threading.Thread) -> tuple[int, float, list[float]]:
    """Late ticks, the server's CPU time, and how long each HTTP cue waited for its answer."""
    late, cpu_s, waits_s = ask(port, "/api/status")["late_ticks"], sum(server.cpu_times()[:2]), []
    load.start()
    while load.is_alive():
        start = time.perf_counter()
        ask(port, "/api/cues", '{"cue": "calm", "actor": "theo"}')
        waits_s.append(time.perf_counter() - start)
        time.sleep(0.037)
    return ask(port, "/api/status")["late_ticks"] - late, sum(server.cpu_times()[:2]) - cpu_s, waits_s


def main() -> None:
    time_the_reader(frame := vmc_frame())
    sink = socket.socket(type=socket.SOCK_DGRAM)
    sink.bind(("127.0.0.1", 0))
    with subprocess.Popen(
        [*SERVE, "--track-vmc", "ada=0"], stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            assert server.stdout
            welcome = "".join(takewhile(lambda line: "Ctrl-C" not in line, server.stdout))
            port, osc_port, vmc_port = map(int, re.findall(r"(?:127.0.0.1:|UDP port )(\d+)", welcome))
            faders = [f"/offbook/{who}/feel/{e}" for who in ("ada", "*") for e in ("joy", "fear", "pride")]
            loads = {
                "To another program": ([level_message(faders[0], 1)], sink.getsockname()[1], FLOOD_A_SECOND),
                "Faders": (
                    [level_message(at, n / 99) for n in range(99) for at in faders],
                    osc_port,
                    FLOOD_A_SECOND,
                ),
                "Buttons": ([level_message("/offbook/ada/calm", 1)], osc_port, FLOOD_A_SECOND),
                "VMC": (frame, vmc_port, RATE * len(frame)),
            }
            results: dict[str, list[tuple[int, float, list[float]]]] = {name: [] for name in loads}
            for name, load in [*loads.items()] * ROUNDS:
                time.sleep(DRAINING_S)
                sending = threading.Thread(target=flood, args=load)
                results[name].append(one_round(psutil.Process(server.pid), port, sending))
        finally:
            server.terminate()
    for name, rounds in results.items():
        lates, cpus_s, waits_s = zip(*rounds, strict=True)
        median_ms = 1000 * statistics.median(wait for waits in waits_s for wait in waits)
        core = sum(cpus_s) / (ROUNDS * ROUND_S)
        print(f"{name}: {sum(lates)} late ticks, {core:.0%} of a core, HTTP cue in {median_ms:.0f} ms")


if __name__ == "__main__":
    main()
