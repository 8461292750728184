"""Saving a live stage and restoring it. Files are found by name, and read and written off the tick."""

import asyncio
from pathlib import Path

import msgspec
from aiohttp import web

from server.net.bodies import read_json
from server.net.live_stage import LiveStage
from server.net.ticker import Ticker
from server.stage.cues import CueError, Name
from server.stage.names import file_stem, is_plain_name
from server.stage.saves import SUFFIX, build_id, open_save, pack, write_save

MAX_SAVES = 1000


class _Order(msgspec.Struct, forbid_unknown_fields=True):
    name: Name


class SaveRoutes:
    def __init__(self, stage: LiveStage, ticker: Ticker, folder: Path) -> None:
        self._stage, self._ticker, self._folder = stage, ticker, folder
        self._busy = asyncio.Lock()  # so that a stalled disk ties up one thread only

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/saves", self.saves),
            web.post("/api/saves", self.save),
            web.post("/api/saves/{name}/restore", self.restore),
        ]

    async def saves(self, request: web.Request) -> web.Response:
        async with self._busy:
            return web.json_response([{"save": name} for name in await asyncio.to_thread(self._list)])

    async def save(self, request: web.Request) -> web.Response:
        name = (await read_json(request, _Order, '{"name": "act_1"}')).name
        if not is_plain_name(name):
            raise CueError('A save\'s "name" is a plain one, such as "act_1". The server chooses the folder.')
        name = file_stem(name.removesuffix(SUFFIX))
        async with self._busy:
            if len(known := await asyncio.to_thread(self._list)) >= MAX_SAVES and name not in known:
                raise CueError(f"The folder holds {MAX_SAVES:,} saves. Reuse a name, or delete some.")
            await asyncio.to_thread(build_id)
            packed, time_s = await self._ticker.ask(lambda _: (pack(self._stage), self._stage.time))
            await asyncio.to_thread(write_save, packed, self._folder / f"{name}{SUFFIX}")
        return web.json_response({"save": name, "time": time_s})

    async def restore(self, request: web.Request) -> web.Response:
        async with self._busy:
            name, known = request.match_info["name"].removesuffix(SUFFIX), await asyncio.to_thread(self._list)
            if not (path := known.get(name) or (is_plain_name(name) and known.get(file_stem(name)))):
                raise web.HTTPNotFound(text="There is no save of that name. GET /api/saves lists them.")
            opened = await asyncio.to_thread(open_save, path)
            await self._ticker.ask(lambda _: self._stage.go_back_to(opened.snapshot))
        time_s = opened.snapshot.tick / opened.snapshot.rate
        return web.json_response({"save": path.stem, "time": time_s, "exact": opened.exact})

    def _list(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self._folder.glob(f"*{SUFFIX}"))}
