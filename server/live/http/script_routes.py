"""The route that gives the screenplay, and how far it has got."""

import asyncio

import msgspec
from aiohttp import web

from server.live.tick.ticker import Source
from server.screenplay.directing.director import performance_on
from server.stage.stage import Stage


def script_routes(stage: Source) -> list[web.RouteDef]:
    async def script(request: web.Request) -> web.Response:
        # A play is replaced whole, and its position is plain numbers, so neither needs the tick.
        if not (isinstance(stage, Stage) and (performance := performance_on(stage))):
            raise web.HTTPNotFound(text="This stage has no screenplay. Start with: offbook serve SCRIPT")
        play = performance.play
        position = {"line": performance.line, "number": performance.number, "state": performance.state}
        whole = {"title": play.title, "lines": play.lines, "not_understood": play.not_understood}
        body = await asyncio.to_thread(msgspec.json.encode, whole | {"position": position})
        return web.Response(body=body, content_type="application/json")

    return [web.get("/api/script", script)]
