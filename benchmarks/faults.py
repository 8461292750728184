"""One recorded show, on a real server, through one fault after another.

Run with `uv run python -m benchmarks.faults [FOLDER]`. FOLDER is on a small disk that may be filled.
Without it, a limit on the size of the server's files stands in for a full disk, which only Linux can set.
There, this makes a small disk that nothing else sees:

    unshare -rm sh -c 'mount -t tmpfs -o size=200m none /mnt && uv run python -m benchmarks.faults /mnt'
"""

import asyncio
import re
import shutil
import socket
import sqlite3
import struct
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import psutil
from pythonosc.osc_message_builder import build_msg

from benchmarks.inputs import ROUND_S, flood
from benchmarks.minds import MALL
from benchmarks.showing import HOST, RATE, Show, name_of, recorded_show, until
from server.live.stream.wire import HEADER
from server.takes.reader import TakeReader

FAULT_S, MESSAGES_A_SECOND = 5, 10_000
LARGEST_DISK_BYTES = 1_000_000_000
LINE = "Whatever happens, this is line {}, and the show goes on to the very end of it."
HIPS_TOLERANCE_M = 2e-5  # a take rounds them
# What the watcher's events and the take's must agree on.
COMPARED = "speech.started", "speech.word", "speech.finished", "goal.started"
UPGRADE = (
    "GET /ws?audio=1 HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


class Faults:
    """Each does its harm, undoes it, and says what it saw."""

    def __init__(self, show: Show, take: Path, log: Path, fills_disk: bool) -> None:
        self._show, self._take, self._log, self._fills_disk = show, take, log, fills_disk
        self._server, self._lines = psutil.Process(show.process.pid), count(1)

    async def speak(self, to_the_end: bool = False) -> float:
        """Returns how long the line took to begin."""
        events = self._show.events
        started, finished = events["speech.started"], events["speech.finished"]
        await self._show.cue({"cue": "say", "actor": "ada", "text": LINE.format(next(self._lines))})
        waited_s = await until(lambda: events["speech.started"] > started)
        await until(lambda: not to_the_end or events["speech.finished"] > finished)
        return waited_s

    async def nothing(self) -> str:
        await asyncio.sleep(FAULT_S)
        return "For comparison."

    async def voice_killed(self) -> str:
        for process in self._server.children():
            process.kill()
        noticed_s = await self._logged("The voice process ended")
        await asyncio.sleep(FAULT_S)
        restarts = (await self._show.metrics())["voice_restarts_total"]
        return f"{restarts:g} restart, after {noticed_s:.1f} s."

    async def disk_full(self) -> str:
        give_back = await asyncio.to_thread(self._take_the_room)
        told_s = await until(lambda: self._show.events["recording.held"])
        await asyncio.sleep(FAULT_S)
        held_s = self._show.tick / RATE - await asyncio.to_thread(_seconds_in, self._take)
        await asyncio.to_thread(give_back)
        saved_s = await until(lambda: self._show.events["recording.resumed"])
        how = "A real full disk" if self._fills_disk else "A file size limit"
        return (
            f"{how}, told after {told_s:.1f} s. The {held_s:.1f} s held were saved {saved_s:.1f} s after it."
        )

    async def client_stalled(self) -> str:
        """It never reads, until the server's buffers are full and for a while after."""
        with socket.socket() as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.connect((HOST, self._show.port))
            client.sendall(UPGRADE.encode())
            enough = (await self._show.metrics())["client_frames_dropped_total"] + FAULT_S * RATE
            while (await self._show.metrics())["client_frames_dropped_total"] < enough:
                await asyncio.sleep(1)
        await self._logged("has left")
        return f"The log: {re.findall('Client .* has left.*', self._log.read_text(encoding='utf-8'))[-1]}"

    async def receiver_gone(self) -> str:
        with _receiver(0) as receiver:
            port = receiver.getsockname()[1]
            output = {"kind": "vmc", "target": f"ada={HOST}:{port}"}
            (await self._show.session.post("/api/outputs", json=output)).raise_for_status()
            await asyncio.to_thread(receiver.recv, 2**16)
        told_s = await self._logged("Nothing is listening")
        await asyncio.sleep(FAULT_S)
        with _receiver(port) as receiver:
            began_s = time.perf_counter()
            await asyncio.to_thread(receiver.recv, 2**16)
            back_ms = 1000 * (time.perf_counter() - began_s)
            await self._logged("is working")
            await self._show.session.delete("/api/outputs/1")
        return f"Logged after {told_s:.1f} s. A new receiver had frames after {back_ms:.0f} ms."

    async def osc_faders(self) -> str:
        return await self._flood([build_msg("/offbook/mei/feel/joy", n / 100).dgram for n in range(100)])

    async def osc_buttons(self) -> str:
        """Unlike a fader's, these cannot replace each other."""
        return await self._flood([build_msg("/offbook/mei/gesture", "nod").dgram])

    async def suspended(self) -> str:
        """With its voice, as when a laptop sleeps."""
        processes, told = [self._server, *self._server.children()], self._show.events["stage.recovered"]
        for process in processes:
            process.suspend()
        try:
            await asyncio.sleep(FAULT_S)
        finally:
            frames, tick = self._show.frames, self._show.tick
            for process in processes:
                process.resume()
        back_ms = 1000 * await until(lambda: self._show.frames > frames)
        await asyncio.sleep(1)
        ran = self._show.tick - tick
        await until(lambda: self._show.events["stage.recovered"] > told)
        return f"Frames were back after {back_ms:.0f} ms, with {ran} ticks in the next second."

    async def _flood(self, datagrams: list[bytes]) -> str:
        before = await self._show.metrics()
        await asyncio.to_thread(flood, datagrams, self._show.osc_port, MESSAGES_A_SECOND)
        await asyncio.sleep(2)  # for those that wait
        now = await self._show.metrics()
        taken, refused = (now[name] - before[name] for name in ("cues_taken_total", "cues_refused_total"))
        return f"Of {MESSAGES_A_SECOND * ROUND_S:,.0f}, {taken:,.0f} ran and {refused:,.0f} were refused."

    async def _logged(self, words: str) -> float:
        return await until(lambda: words in self._log.read_text(encoding="utf-8"))

    def _take_the_room(self) -> Callable[[], object]:
        """Returns what gives it back."""
        if self._fills_disk:
            ballast = self._take.with_name("ballast")
            with ballast.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(2**20))
            return ballast.unlink
        usual = self._server.rlimit(psutil.RLIMIT_FSIZE)
        self._server.rlimit(psutil.RLIMIT_FSIZE, (self._take.stat().st_size, usual[1]))
        return lambda: self._server.rlimit(psutil.RLIMIT_FSIZE, usual)


def _seconds_in(path: Path) -> float:
    with TakeReader(path) as take:
        return take.seconds


def _receiver(port: int) -> socket.socket:
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind((HOST, port))
    receiver.settimeout(FAULT_S)
    return receiver


async def run(take: Path, log: Path, fills_disk: bool) -> bool:
    hips: dict[int, tuple[float, ...]] = {}  # of the first actor, by tick
    async with recorded_show(take, log, MALL) as show:
        show.on_frame = lambda frame: hips.update(
            {HEADER.unpack_from(frame)[4]: struct.unpack_from("<3f", frame, HEADER.size)}
        )
        await until(lambda: hips)
        faults, heard_before, first_tick = Faults(show, take, log, fills_disk), show.events.copy(), show.tick
        await faults.speak(to_the_end=True)
        print(f"{'':16}{'longest gap':>12}{'skipped':>9}{'next line':>11}")
        for fault in (
            *(faults.nothing, faults.voice_killed, faults.disk_full, faults.client_stalled),
            *(faults.receiver_gone, faults.osc_faders, faults.osc_buttons, faults.suspended),
        ):
            await faults.speak()  # so that each falls in the middle of a line
            show.longest_gap_s, skipped = 0.0, (await show.metrics())["ticks_skipped_total"]
            seen = await fault()
            gap_ms, skipped = (
                1000 * show.longest_gap_s,
                (await show.metrics())["ticks_skipped_total"] - skipped,
            )
            line_ms = 1000 * await faults.speak(to_the_end=True)
            print(f"{fault.__name__:16}{gap_ms:9.0f} ms{skipped:9.0f}{line_ms:8.0f} ms  {seen}", flush=True)
        heard, last_tick = show.events - heard_before, show.tick
    with closing(sqlite3.connect(take)) as db:
        (integrity,) = db.execute("PRAGMA integrity_check").fetchone()
    with TakeReader(take) as kept:
        stored = kept.poses(kept.tracks[0], 0, kept.ticks)["hips"]
        same = sum(
            tick < len(stored) and abs(stored[tick] - at).max() < HIPS_TOLERANCE_M
            for tick, at in hips.items()
        )
        events = Counter(name_of(event) for _, event in kept.timed_events(first_tick + 1, last_tick + 1))
        clips = sum(clip.tick > first_tick and bool(kept.clip(clip).speech.pcm) for clip in kept.clips())
    heard_count, kept_count = (sum(tally[name] for name in COMPARED) for tally in (heard, events))
    print(f"SQLite's check of the take: {integrity}. Of what a client was sent, the take has:")
    print(f"{same:,} of {len(hips):,} frames, {kept_count} of {heard_count} speech and goal events,", end=" ")
    print(f"{clips} of {heard['audio.clip']} clips.")
    print(f"The log has {len(log.read_text(encoding='utf-8').splitlines())} lines.")
    return bool((integrity, same, kept_count, clips) == ("ok", len(hips), heard_count, heard["audio.clip"]))


def main(small_disk: str | None = None) -> None:
    if small_disk and shutil.disk_usage(small_disk).total > LARGEST_DISK_BYTES:
        raise SystemExit(f"{small_disk} would be filled. Give a folder on a disk of at most 1 GB.")
    with tempfile.TemporaryDirectory(dir=small_disk) as takes, tempfile.TemporaryDirectory() as logs:
        is_whole = asyncio.run(run(Path(takes, "show.take"), Path(logs, "show.log"), bool(small_disk)))
    if not is_whole:
        raise SystemExit("Something was lost.")


if __name__ == "__main__":
    main(*sys.argv[1:])
