"""The takes folder as requests see it: by name, and never by path."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web

from server.exports.tracks import describe_tracks
from server.exports.wav import STRETCH_S, mixed_wav
from server.stage.cues.base import StageTime
from server.takes.folder import find_take, list_takes
from server.takes.format import TakeError
from server.takes.reader import Take

Answer = TypeVar("Answer")


class _Span(msgspec.Struct):
    start: StageTime
    seconds: Annotated[float, msgspec.Meta(gt=0, le=STRETCH_S)]


class Shelf:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._reading = asyncio.Lock()  # so that a stalled disk ties up one thread only

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/takes", self.takes),
            web.get("/api/takes/{name}", self.take),
            web.get("/api/takes/{name}/sound", self.sound),
        ]

    async def takes(self, request: web.Request) -> web.Response:
        return web.json_response(await self._read(list_takes, self._folder) if self._folder else [])

    async def take(self, request: web.Request) -> web.Response:
        path = await self.find(request.match_info["name"])
        with refusing_damage(path):
            return web.json_response(await self._read(_tracks, path))

    async def sound(self, request: web.Request) -> web.Response:
        path = await self.find(request.match_info["name"])
        try:
            span = msgspec.convert(dict(request.query), _Span, strict=False)
        except msgspec.ValidationError as error:
            raise web.HTTPBadRequest(text=f"Ask for a span such as ?start=0&seconds=10 ({error}).") from None
        with refusing_damage(path):
            return web.Response(body=await self._read(_sound, path, span), content_type="audio/wav")

    async def find(self, name: str) -> Path:
        if not (path := self._folder and await self._read(find_take, self._folder, name)):
            raise web.HTTPNotFound(text="There is no take of that name. GET /api/takes lists them.")
        return path

    async def _read(self, read: Callable[..., Answer], *arguments: object) -> Answer:
        async with self._reading:
            return await asyncio.to_thread(read, *arguments)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except TakeError as error:
        raise web.HTTPUnprocessableEntity(text=str(error).replace(str(path), path.name)) from None


def _tracks(path: Path) -> dict[str, Any]:
    with Take(path) as take:
        return describe_tracks(take)


def _sound(path: Path, span: _Span) -> bytes:
    with Take(path) as take:
        return mixed_wav(take, span.start, span.seconds)
