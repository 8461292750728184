"""The HTTP routes that list, add and remove outputs."""

import asyncio

import msgspec
from aiohttp import web

from server.live.http.json_body import read_json
from server.live.output_manager import OutputManager

EXAMPLE = '{"kind": "vmc", "target": "ada=127.0.0.1:39539"}'


class _NewOutput(msgspec.Struct, forbid_unknown_fields=True):
    kind: str
    target: str


def output_routes(outputs: OutputManager) -> list[web.RouteDef]:
    async def listing(request: web.Request) -> web.Response:
        return web.json_response([line.describe() for line in outputs.open])

    async def add(request: web.Request) -> web.Response:
        new = await read_json(request, _NewOutput, EXAMPLE)
        line = await asyncio.to_thread(outputs.add, new.kind.strip().lower(), new.target, None)
        return web.json_response(line.describe())

    async def remove(request: web.Request) -> web.Response:
        if not (line := await asyncio.to_thread(outputs.remove, int(request.match_info["id"]))):
            raise web.HTTPNotFound(text="There is no such output. It may have been removed already.")
        return web.json_response(line.describe())

    return [
        web.get("/api/outputs", listing),
        web.post("/api/outputs", add),
        web.delete("/api/outputs/{id:[0-9]{1,9}}", remove),
    ]
