"""An hour of four actors who walk, gesture and talk, through the live recorder as fast as it will go.

Run with `uv run python -m benchmarks.recording [MINUTES]`. It also exports a sixth of it, and all.
"""

import sqlite3
import sys
import tempfile
import time
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil

from server.avatars.registry import BODIES
from server.cues.parsing import parse_cues
from server.exports.export import export
from server.exports.options import Options
from server.stage.stage import Stage
from server.takes.reader import TakeReader
from server.takes.recorder import Recorder

RATE, BEAT_S, STAGES = 60, 5, 6
FEELINGS = "joy", "anger", "fear", "pride", "distress"
LINES = (
    "You knew, and you said nothing.",
    "I waited by the door all night.",
    "Then we have nothing more to say.",
)
FORMATS = "wav", "srt", "otio", "csv"


def beat(number: int) -> list[dict[str, Any]]:
    """One actor speaks, and the others walk and wave."""
    cues: list[dict[str, Any]] = []
    for place, actor in enumerate(BODIES):
        own: list[dict[str, Any]] = [{"cue": "feel", "emotion": FEELINGS[(number + place) % len(FEELINGS)]}]
        if place == number % len(BODIES):
            own.append({"cue": "say", "text": LINES[number % len(LINES)], "voice": "espeak:en-us"})
        else:
            own += [{"cue": "walk", "to": [3 * place, number % 2 * 5]}, {"cue": "gesture", "name": "wave"}]
        cues += [cue | {"actor": actor} for cue in own]
    return cues


def memory_mb() -> float:
    return float(psutil.Process().memory_info().rss / 1e6)


def record(path: Path, minutes: float) -> None:
    stage, recorder, beats = (
        Stage(rate=RATE),
        Recorder(path.parent, RATE, 0, path),
        round(minutes * 60 / BEAT_S),
    )
    stage.take(
        parse_cues([{"cue": "enter", "actor": a, "position": [3 * n, 0]} for n, a in enumerate(BODIES)])
    )
    stepping_s = adding_s = 0.0
    others_before_s = time.process_time() - time.thread_time()
    for number in range(beats):
        stage.take(parse_cues(beat(number)))
        start_s = time.thread_time()
        frames = [stage.step() for _ in range(BEAT_S * RATE)]
        stepped_s = time.thread_time()
        for frame in frames:
            recorder.add(frame)
        stepping_s, adding_s = stepping_s + stepped_s - start_s, adding_s + time.thread_time() - stepped_s
        while (status := recorder.status())["seconds"] < stage.time - 1:
            assert status["on"], status["error"]
            time.sleep(0.002)
        if (number + 1) % max(1, beats // STAGES) == 0:
            print(f"After {stage.time / 60:4.0f} minutes: {memory_mb():.1f} MB of memory", flush=True)
    print(*recorder.close())
    writing_s = time.process_time() - time.thread_time() - others_before_s
    for label, cpu_s in (
        ("acting", stepping_s),
        ("recording, on the tick", adding_s),
        ("writing", writing_s),
    ):
        print(
            f"CPU for {label}: {cpu_s / stage.tick * 1e6:.0f} µs a tick, {cpu_s / stepping_s:.2f} of acting"
        )
    plain = zlib.compress(b"".join(frame.poses.tobytes() for frame in frames))
    print(f"Floats and zlib: {len(plain) / BEAT_S * 60 / len(BODIES) / 1e6:.2f} MB an actor-minute")


def weigh(path: Path, minutes: float) -> None:
    with closing(sqlite3.connect(path)) as db:
        (avatars,) = db.execute("SELECT SUM(LENGTH(file)) FROM avatars").fetchone()
        sound, spoken_s = db.execute(
            "SELECT SUM(LENGTH(audio) + LENGTH(lips)), SUM(end_s - start_s) FROM clips"
        ).fetchone()
    rest = path.stat().st_size - avatars - sound
    print(f"The take: {rest / minutes / len(BODIES) / 1e6:.2f} MB an actor-minute, before avatars and sound")
    print(f"Sound: {sound / spoken_s * 60 / 1e6:.2f} MB a spoken minute. Avatars: {avatars / 1e6:.0f} MB")


def timed_export(take: TakeReader, name: str, end_s: float) -> str:
    memory, start_s = [memory_mb()], time.process_time()
    export(take, take.path.parent / "out", [name], Options(end_s=end_s), lambda _: memory.append(memory_mb()))
    return (
        f"{end_s / 60:g} min, {time.process_time() - start_s:.2f} s of CPU, {max(memory) - memory[0]:+.0f} MB"
    )


def main(minutes: float = 60) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hour.take")
        record(path, minutes)
        weigh(path, minutes)
        with TakeReader(path) as take:
            for name in FORMATS:
                print(f"{name}:", "; ".join(timed_export(take, name, take.seconds / n) for n in (STAGES, 1)))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
