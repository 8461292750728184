"""A long show with speech, recording, autonomy, and guests and clients who come and go.

`uv run python -m benchmarks.soak live [MINUTES]` runs a real server for 30 minutes.
`simulated` in place of `live` runs the same stage and recorder for 8 hours, with no clock.
"""

import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent import futures
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil

from benchmarks.minds import MALL
from benchmarks.showing import RATE, Show, name_of, recorded_show
from benchmarks.soak_measures import Part, jaw_lags_ms
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.live.stream.broadcaster import Broadcaster, ClientQueue
from server.saves import snapshot
from server.shows.show import read_show
from server.stage.frame import Frame
from server.takes.reader import TakeReader
from server.takes.recorder import Recorder

MINUTES = {"live": 30, "simulated": 8 * 60}
PARTS, BEAT_S, BEATS_A_GUEST = 6, 10, 6
SPEAKER, IDLER = "ada", "idler"
# The idler is too far away to notice anything, so it is in the same state at the end as at the start.
OPENING: list[dict[str, Any]] = [
    {"cue": "exit", "actor": "theo"},
    {"cue": "enter", "actor": IDLER, "body": "theo", "position": [300, 0]},
]
IDLERS_ROW = slice(3, 4)
WORDS = "mother bought apples market Monday father wanted paper boats before summer morning".split()  # noqa: SIM905
TICKS_BETWEEN_READS = 30  # of a simulated client

Cue = dict[str, Any]
Row = dict[str, float]


def beat(number: int) -> list[Cue]:
    """No line, guest or id comes twice, so whatever is kept by one of them will grow."""
    text = " ".join(random.Random(number).sample(WORDS, 8))
    cues: list[Cue] = [{"cue": "say", "actor": SPEAKER, "id": f"line-{number}", "text": f"{text}, {number}."}]
    guest = f"guest_{number // BEATS_A_GUEST}"
    match number % BEATS_A_GUEST:
        case 0:
            cues.append({"cue": "enter", "actor": guest, "body": "mei", "position": [0, 6]})
            cues.append({"cue": "walk", "actor": guest, "to": [1, 1]})
        case 1:
            cues.append({"cue": "event", "name": "insult", "by": guest, "to": "kofi"})
        case 2:
            cues.append({"cue": "exit", "actor": guest})
    return cues


async def run_live(path: Path, beats: int, parts: list[Part]) -> tuple[list[Row], Counter[str]]:
    rows, log = [], path.with_suffix(".log")
    async with recorded_show(path, log, MALL) as show, asyncio.TaskGroup() as visitors:
        await show.cue(*OPENING)
        began_s, first_slip_s = time.perf_counter(), await unexplained_slip_s(show)
        for number in range(beats):
            await show.cue(*beat(number))
            for style in ("audio=1", "acks=1"):  # the second never answers, as a stalled client does not
                visitors.create_task(visit(show, style, random.Random(number).uniform(1, 2 * BEAT_S)))
            await asyncio.sleep(began_s + (number + 1) * BEAT_S - time.perf_counter())
            if (number + 1) % (beats // PARTS) == 0:
                now = await show.metrics()
                row = {
                    "server MB": now["process_resident_memory_bytes"] / 1e6,
                    "voice MB": now["voice_resident_memory_bytes"] / 1e6,
                    "skipped ticks": now["ticks_skipped_total"],
                    "clock drift ms": 1000 * (await unexplained_slip_s(show) - first_slip_s),
                }
                rows.append(row)
                print(f"{(number + 1) * BEAT_S / 60:g} minutes:", rounded(row), flush=True)
    levels = Counter(
        line.split()[2] for line in log.read_text(encoding="utf-8").splitlines() if line[0] != " "
    )
    print(f"The log: {dict(levels)}. The longest wait for a frame: {show.longest_gap_s:.2f} s.")
    measure_take(path, parts)
    return rows, show.events


async def unexplained_slip_s(show: Show) -> float:
    """The frames' wall clock less their stage time, and less the skipped ticks. The least of a few."""
    slips_s = []
    for _ in range(10):
        skipped = (await show.get("/api/status"))["skipped_ticks"]
        await asyncio.sleep(2 / RATE)
        slips_s.append(show.clock_offset_s - skipped / RATE)
    return float(min(slips_s))


async def visit(show: Show, style: str, seconds: float) -> None:
    async with show.session.ws_connect(f"/ws?{style}") as stream:
        reading = asyncio.create_task(drain(stream))
        await asyncio.sleep(seconds)
        reading.cancel()


async def drain(messages: Any) -> None:
    async for _ in messages:
        pass


def measure_take(path: Path, parts: list[Part]) -> None:
    stretch = BEAT_S * RATE
    with TakeReader(path) as take:
        for track in take.tracks:
            for first in range(track.first_tick, track.end_tick, stretch):
                part = parts[first * PARTS // take.ticks]
                part.check(poses := take.poses(track, first, min(first + stretch, track.end_tick)))
                if track.id == IDLER and len(poses) == stretch:
                    part.measure_idling(poses, RATE)


async def run_simulated(path: Path, beats: int, parts: list[Part]) -> tuple[list[Row], Counter[str]]:
    show, rows, events = read_show(MALL), [], Counter[str]()
    stage = LiveStage(show.seed, RATE, show.library)
    stage.recorder = Recorder(path.parent, RATE, stage.seed, path)
    stage.take([*show.cues, *parse_cues(OPENING)])
    broadcaster = Broadcaster(RATE, stage.step(), 0.0)
    assert broadcaster.latest.frame.cast.members[IDLERS_ROW][0].id == IDLER
    with stage.voice_queue.voices as voices:
        for number in range(beats):
            stage.take(parse_cues(beat(number)))
            frames = await simulate_beat(stage, broadcaster)
            events.update(name_of(event) for frame in frames for event in frame.events)
            part = parts[number * PARTS // beats]
            part.check(np.concatenate([frame.poses for frame in frames]))
            part.measure_idling(np.concatenate([frame.poses[IDLERS_ROW] for frame in frames]), RATE)
            if (number + 1) % (beats // PARTS) == 0:
                row = {
                    "server MB": psutil.Process().memory_info().rss / 1e6,
                    "voice MB": psutil.Process(voices.pid).memory_info().rss / 1e6,
                    "stage's state kB": len(snapshot.save(stage)) / 1e3,
                    "CPU s": time.process_time() + sum(psutil.Process(voices.pid).cpu_times()[:2]),
                }
                rows.append(row)
                print(f"{stage.time / 60:.0f} minutes:", rounded(row), flush=True)
    print(*stage.recorder.close())
    return rows, events


async def simulate_beat(stage: LiveStage, broadcaster: Broadcaster) -> list[Frame]:
    """With a new client. In place of the clock, it waits for the voice and the disk."""
    broadcaster.clients.add(seat := ClientQueue(broadcaster, audio=True))
    reading, frames = asyncio.create_task(drain(seat.messages())), []
    for tick in range(BEAT_S * RATE):
        frames.append(stage.step())
        broadcaster.publish(frames[-1], 0.0)
        if awaited := stage.voice_queue._answers:
            futures.wait(awaited.values())
        if tick % TICKS_BETWEEN_READS == 0:
            await asyncio.sleep(0)
            while (take := stage.status()["recording"])["seconds"] < stage.time - BEAT_S / 2:
                assert not take["error"], take["error"]
                await asyncio.sleep(0.005)
    reading.cancel()
    broadcaster.clients.remove(seat)
    return frames


def rounded(row: Row) -> Row:
    return {name: round(value, 1) for name, value in row.items()}


def main(kind: str, minutes: float) -> None:
    beats = PARTS * max(2, round(minutes * 60 / BEAT_S / PARTS))
    parts = [Part() for _ in range(PARTS)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "soak.take")
        rows, events = asyncio.run((run_live if kind == "live" else run_simulated)(path, beats, parts))
        with TakeReader(path) as take:
            lags_ms = jaw_lags_ms(take, SPEAKER, PARTS)
            print(f"The take has {take.ticks:,} frames and {len(take.clips()):,} clips.")
    print("Events:", dict(sorted(events.items())))
    broken, poses = sum(part.broken for part in parts), sum(part.poses for part in parts)
    print(f"Poses with a NaN or a broken rotation: {broken} of {poses:,}")
    columns = {name: [row[name] for row in rows] for name in rows[0]} | {
        "jaw after sound ms": lags_ms,
        "idle speed deg/s": [median(part.speeds) for part in parts],
        "idle jerk deg/s3": [median(part.jerks) for part in parts],
    }
    print(f"{'In each sixth':20}", *(f"{number + 1:9}" for number in range(PARTS)))
    for name, values in columns.items():
        print(f"{name:20}", *(f"{value:9.2f}" for value in values))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in MINUTES:
        raise SystemExit(__doc__)
    main(sys.argv[1], float(sys.argv[2]) if sys.argv[2:] else MINUTES[sys.argv[1]])
