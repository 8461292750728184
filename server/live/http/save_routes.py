"""Saving a live stage and restoring it. Files are found by name, and read and written off the tick."""

import asyncio
import re
from pathlib import Path

import msgspec
from aiohttp import web

from common.errors import UserError
from common.names import file_stem, is_plain_name, numbered_names
from server.cues import Name
from server.live.http.json_body import read_json
from server.live.live_stage import LiveStage
from server.live.tick.ticker import Ticker
from server.saves.save_file import SUFFIX, given_name, open_save, pack, write_save

MAX_SAVES = 1000


class _SaveRequest(msgspec.Struct, forbid_unknown_fields=True):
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
        name = (await read_json(request, _SaveRequest, '{"name": "act_1"}')).name
        if not is_plain_name(name):
            raise UserError(
                'A save\'s "name" is a plain one, such as "act_1". The server chooses the folder.'
            )
        async with self._busy:
            path = await asyncio.to_thread(self._path_for, name := name.removesuffix(SUFFIX))
            packed, time_s = await self._ticker.ask(lambda _: (pack(self._stage), self._stage.time))
            await asyncio.to_thread(write_save, packed, path, name)
        return web.json_response({"save": path.stem, "time": time_s})

    async def restore(self, request: web.Request) -> web.Response:
        async with self._busy:
            if not (
                path := await asyncio.to_thread(self._find, request.match_info["name"].removesuffix(SUFFIX))
            ):
                raise web.HTTPNotFound(text="There is no save of that name. GET /api/saves lists them.")
            opened = await asyncio.to_thread(open_save, path)
            await self._ticker.ask(lambda _: self._stage.go_back_to(opened.snapshot))
        time_s = opened.snapshot.tick / opened.snapshot.rate
        return web.json_response({"save": path.stem, "time": time_s, "exact": opened.exact})

    def _list(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self._folder.glob(f"*{SUFFIX}"))}

    def _path_for(self, name: str) -> Path:
        """Only an unedited save of this very name is replaced. Any other gets a numbered file."""
        known = self._list()
        if earlier := _saved_as(name, known):
            return earlier
        if name in known:  # restoring by that name would then be ambiguous
            other = given_name(known[name])
            holds = f'is the save "{other}"' if other else "was edited, or is not a save"
            raise UserError(f"{known[name].name} {holds}, so it is not replaced. Choose another name.")
        if len(known) >= MAX_SAVES:
            raise UserError(f"The folder holds {MAX_SAVES:,} saves. Reuse a name, or delete some.")
        stems = numbered_names(file_stem(name), "-")
        return next(path for stem in stems if not (path := self._folder / f"{stem}{SUFFIX}").exists())

    def _find(self, name: str) -> Path | None:
        known = self._list()
        return (
            _saved_as(name, known)
            or known.get(name)
            or (known.get(file_stem(name)) if is_plain_name(name) else None)
        )


def _saved_as(name: str, known: dict[str, Path]) -> Path | None:
    alike = (path for stem, path in known.items() if re.fullmatch(rf"{file_stem(name)}(-[0-9]+)?", stem))
    return next((path for path in alike if given_name(path) == name), None)
