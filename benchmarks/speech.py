"""How soon a live server's speech reaches a WebSocket client, and whether speaking makes ticks late.

Run with `uv run python -m benchmarks.speech`. Piper is measured once `offbook voices install` has been run.
"""

import asyncio
import itertools
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp

from benchmarks.startup import SERVE
from voice.casting import CAST
from voice.models import installed_models, voices_folder

Socket = aiohttp.ClientWebSocketResponse
GOALS_MS = {"eSpeak": 150, "Piper": 600}
LINES, ROUNDS, ROUND_S = 20, 3, 10.0
PATIENCE_S = 120
PARTS = (
    ("My sister", "The old clerk", "Our driver", "A tall stranger", "The gardener", "Your cousin"),
    ("left", "found", "painted", "carried", "dropped", "hid"),
    ("the blue box", "two lamps", "a heavy coat", "the last key", "some letters", "my ladder"),
    ("by the gate.", "last night.", "in the rain.", "upstairs.", "at noon.", "on Monday."),
)
# All differ, so that none comes from a cache.
sentences = (" ".join(parts) for parts in itertools.product(*PARTS))


@contextmanager
def live_server(voices: str) -> Iterator[str]:
    settings = os.environ | {"OFFBOOK_VOICES": voices}
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, encoding="utf-8", env=settings) as server:
        try:
            assert server.stdout
            url = re.search(r"http://\S+/", server.stdout.readline())
            if not url:
                raise SystemExit("The server did not start.")
            yield url[0]
        finally:
            server.terminate()


async def receive(socket: Socket) -> dict[str, Any]:
    message = await socket.receive(PATIENCE_S)
    if isinstance(message.data, bytes):
        return {"event": "samples" if message.data.startswith(b"OA") else "frame"}
    event: dict[str, Any] = message.json()
    if event["event"] == "cue.failed" and event.get("reason") == "voice":
        raise SystemExit(event["error"])
    return event


async def wait_for(socket: Socket, name: str) -> None:
    while (await receive(socket))["event"] != name:
        pass


async def say(socket: Socket, actor: str) -> None:
    await socket.send_json({"cue": "say", "actor": actor, "text": next(sentences)})


async def cue_to_audio_ms(socket: Socket, actor: str) -> float:
    sent_s = time.perf_counter()
    await say(socket, actor)
    await wait_for(socket, "samples")
    waited_s = time.perf_counter() - sent_s
    await socket.send_json({"cue": "hush", "actor": actor})
    await wait_for(socket, "speech.cancelled")
    return 1000 * waited_s


async def late_ticks(session: aiohttp.ClientSession, socket: Socket, talking: bool) -> tuple[int, int]:
    """In one round, and how many lines were finished in it."""

    async def count() -> int:
        async with session.get("/api/status") as response:
            return int((await response.json())["late_ticks"])

    before, lines, end_s = await count(), 0, time.perf_counter() + ROUND_S
    for actor in CAST if talking else ():
        await say(socket, actor)
    while time.perf_counter() < end_s:
        if (event := await receive(socket))["event"] == "speech.finished" and talking:
            lines += 1
            await say(socket, event["actor"])
    late = await count() - before
    await socket.send_json([{"cue": "hush", "actor": actor} for actor in CAST])
    return late, lines


async def measure(engine: str, url: str) -> None:
    async with aiohttp.ClientSession(url) as session, session.ws_connect("/ws?audio=1") as socket:
        for x, actor in enumerate(CAST):
            await socket.send_json([{"cue": "enter", "actor": actor, "position": [x, 0]}])
            await socket.send_json([{"cue": "feel", "actor": actor, "emotion": "joy", "hold": True}])
            await cue_to_audio_ms(socket, actor)  # loads the voice
        waits_ms = [await cue_to_audio_ms(socket, [*CAST][line % len(CAST)]) for line in range(LINES)]
        median_ms, goal_ms = statistics.median(waits_ms), GOALS_MS[engine]
        print(
            f"{engine}: cue to audio {median_ms:.0f} ms ({min(waits_ms):.0f} to {max(waits_ms):.0f}).",
            f"The goal of {goal_ms} ms is {'met' if median_ms < goal_ms else 'missed'}.",
        )
        # In turns, so that other work on the machine slows both alike.
        rounds = [await late_ticks(session, socket, talking) for talking in (False, True) * ROUNDS]
        silent, talking = (sum(late for late, _ in rounds[first::2]) for first in (0, 1))
        print(
            f"{engine}: late ticks in {ROUNDS * ROUND_S:g} s: {talking} while {len(CAST)} actors spoke",
            f"{sum(lines for _, lines in rounds)} lines, and {silent} in silence.",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as no_models, live_server(no_models) as url:
        asyncio.run(measure("eSpeak", url))
    if not {member.piper.name for member in CAST.values()} <= set(installed_models()):
        raise SystemExit("Piper was not measured. Run `offbook voices install` first.")
    with live_server(str(voices_folder())) as url:
        asyncio.run(measure("Piper", url))


if __name__ == "__main__":
    main()
