"""The takes folder as requests see it: by name, and never by path."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web

from server.base.locks import FileBusy, locked
from server.cues.base import StageTime
from server.exports.tracks import describe_tracks
from server.exports.wav import STRETCH_S, mixed_wav
from server.live.http.json_body import read_json
from server.screenplay.production import Production
from server.takes.folder import find_take, list_takes, path_named, rename_take
from server.takes.format import TakeError, remove_take
from server.takes.reader import TakeReader

Answer = TypeVar("Answer")


class _TrimRequest(msgspec.Struct):
    start: StageTime
    seconds: Annotated[float, msgspec.Meta(gt=0, le=STRETCH_S)]


class _Renaming(msgspec.Struct, forbid_unknown_fields=True):
    name: str


class TakeRoutes:
    def __init__(self, folder: Path | None, served: Callable[[], Production | None]) -> None:
        self._folder, self._served = folder, served
        self._reading = asyncio.Lock()  # so that a stalled disk ties up one thread only
        self.users: list[Callable[[Path], str]] = []  # each says what it is doing with a take, if anything

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/takes", self.takes),
            web.get("/api/takes/{name}", self.take),
            web.patch("/api/takes/{name}", self.rename),
            web.delete("/api/takes/{name}", self.delete),
            web.get("/api/takes/{name}/sound", self.sound),
        ]

    async def takes(self, request: web.Request) -> web.Response:
        return web.json_response(await self._read(list_takes, self._folder) if self._folder else [])

    async def take(self, request: web.Request) -> web.Response:
        path = await self.find(request.match_info["name"])
        with refusing_damage(path):
            return web.json_response(await self._read(_tracks, path, self._served()))

    async def sound(self, request: web.Request) -> web.Response:
        path = await self.find(request.match_info["name"])
        try:
            span = msgspec.convert(dict(request.query), _TrimRequest, strict=False)
        except msgspec.ValidationError as error:
            raise web.HTTPBadRequest(text=f"Ask for a span such as ?start=0&seconds=10 ({error}).") from None
        with refusing_damage(path):
            return web.Response(body=await self._read(_sound, path, span), content_type="audio/wav")

    async def rename(self, request: web.Request) -> web.Response:
        path = await self.find(request.match_info["name"])
        try:
            new = path_named(path.parent, (await read_json(request, _Renaming, '{"name": "Act 1"}')).name)
        except TakeError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        await self._change(rename_take, path, new)
        return web.json_response({"take": new.name})

    async def delete(self, request: web.Request) -> web.Response:
        await self._change(remove_take, path := await self.find(request.match_info["name"]))
        return web.json_response({"removed": path.name})

    async def find(self, name: str) -> Path:
        if not (path := self._folder and await self._read(find_take, self._folder, name)):
            raise web.HTTPNotFound(text="There is no take of that name. It may have been renamed or deleted.")
        return path

    async def _change(self, change: Callable[..., None], *paths: Path) -> None:
        async with self._reading:  # so that nobody finds the take between the check and the change
            for path, user in product(paths, self.users):
                if use := user(path):
                    raise web.HTTPConflict(text=f"{path.stem} is {use}. Try again when that is over.")
            try:
                await asyncio.to_thread(_while_locked, change, paths)
            except FileBusy:
                raise web.HTTPConflict(text=f"Another Offbook is writing {paths[0].stem}.") from None
            except FileExistsError:
                raise web.HTTPConflict(text=f"There is a take called {paths[-1].stem} already.") from None
            except OSError as error:
                raise web.HTTPConflict(text=f"{paths[0].stem} cannot be changed: {error.strerror}.") from None

    async def _read(self, read: Callable[..., Answer], *arguments: object) -> Answer:
        async with self._reading:
            return await asyncio.to_thread(read, *arguments)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except TakeError as error:
        raise web.HTTPUnprocessableEntity(text=str(error).replace(str(path), path.name)) from None


def _tracks(path: Path, served: Production | None) -> dict[str, Any]:
    with TakeReader(path) as take:
        return describe_tracks(take, served)


def _sound(path: Path, span: _TrimRequest) -> bytes:
    with TakeReader(path) as take:
        return mixed_wav(take, span.start, span.seconds)


def _while_locked(change: Callable[..., None], paths: tuple[Path, ...]) -> None:
    with locked(paths[0]):
        change(*paths)
