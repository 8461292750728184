"""Private replays. Each has a thread, a clock and clients of its own, beside the live stage's."""

import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from server.avatars.registry import Avatar
from server.cues import Pause
from server.live.http.take_routes import TakeRoutes, refusing_damage
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.ticker import Ticker
from server.stage.frame import Clip, Frame
from server.takes.reader import TakeReader
from server.takes.replay import Replay

MAX_REPLAYS = 8
KEPT_SOUND_BYTES = 8_000_000  # beside the clips that are still to sound


class ReplaySessions:
    def __init__(self, take_routes: TakeRoutes, live: Broadcaster) -> None:
        self._take_routes, self._live = take_routes, live
        self._broadcasters = [live]
        self._playing: list[Path] = []
        self._places = asyncio.Semaphore(MAX_REPLAYS)

    def avatar(self, sha256: str) -> Avatar | None:
        return next(
            filter(None, (broadcaster.avatars.get(sha256) for broadcaster in self._broadcasters)), None
        )

    def clip(self, number: int) -> Clip | None:
        return next(
            filter(None, (broadcaster.soundtrack.find(number) for broadcaster in self._broadcasters)), None
        )

    def use_of(self, take: Path) -> str:
        return "being played" if take in self._playing else ""

    @asynccontextmanager
    async def replay(self, name: str) -> AsyncIterator[tuple[Ticker, Broadcaster]]:
        if self._places.locked():
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_REPLAYS} replays can be open. Close one.")
        async with self._places:
            path = await self._take_routes.find(name)
            # One thread opens the take, plays it and closes it, so those cannot overlap.
            thread = ThreadPoolExecutor(1, "replay")
            on_thread = ExitStack()
            with ExitStack() as stack:
                self._playing.append(path)
                stack.callback(self._playing.remove, path)
                stack.callback(thread.shutdown, wait=False)
                stack.callback(thread.submit, on_thread.close)
                with refusing_damage(path):
                    replay, first = await asyncio.wrap_future(thread.submit(_cue_up, path, on_thread))
                soundtrack = self._live.soundtrack.beside(KEPT_SOUND_BYTES)
                broadcaster = Broadcaster(replay.rate, first, time.time(), soundtrack)
                self._broadcasters.append(broadcaster)
                stack.callback(self._broadcasters.remove, broadcaster)
                ticker = Ticker(replay, broadcaster.publish)
                stack.callback(asyncio.create_task(ticker.run(thread)).cancel)
                yield ticker, broadcaster


def _cue_up(path: Path, closing: ExitStack) -> tuple[Replay, Frame]:
    replay = Replay(closing.enter_context(TakeReader(path)))
    replay.take([Pause()])
    return replay, replay.step()
