"""The HTTP routes under /api, and the avatars."""

import secrets

from aiohttp import web

from common.errors import UserError
from common.names import actor_id
from server.cues.parsing import decode_cues
from server.live.http.json_body import read_body
from server.live.http.replay_sessions import ReplaySessions
from server.live.stream.broadcaster import Broadcaster
from server.live.stream.wire import introduce
from server.live.tick import counters
from server.live.tick.ticker import Busy, Ticker
from server.reference.schema import cue_schema

# An avatar's address is its hash, so what is there never changes.
CACHE_FOREVER = "private, max-age=31536000, immutable"
RUN_ID_BYTES = 8


class Api:
    def __init__(self, ticker: Ticker, broadcaster: Broadcaster, replay_sessions: ReplaySessions) -> None:
        self._ticker, self._broadcaster, self._replay_sessions = ticker, broadcaster, replay_sessions
        self._run = secrets.token_hex(RUN_ID_BYTES)  # tells a client that reconnects of a restart

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/cues", self.cues),
            web.get("/api/status", self.status),
            web.get("/api/actors", self.actors),
            web.get("/api/actors/{name}", self.actor),
            web.get("/api/actors/{name}/why", self.why),
            web.get("/api/schema", self.schema),
            web.get("/avatars/{sha256}.vrm", self.avatar),
        ]

    async def cues(self, request: web.Request) -> web.Response:
        with counters.http_refusals.count_exceptions():
            cues = decode_cues(await read_body(request))
            await self._ticker.take(cues, request.remote)
        return web.json_response({"taken": len(cues)})

    async def status(self, request: web.Request) -> web.Response:
        frame = self._broadcaster.latest.frame
        return web.json_response(
            {
                "tick": frame.tick,
                "time": frame.time,
                "rate": self._broadcaster.rate,
                "actors": len(frame.cast.members),
                **self._ticker.timing.status(),
                "run": self._run,
                "clients": len(self._broadcaster.clients),
                **self._ticker.status,
            }
        )

    async def actors(self, request: web.Request) -> web.Response:
        return web.json_response(
            [introduce(member) for member in self._broadcaster.latest.frame.cast.members]
        )

    async def actor(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        try:
            return web.json_response(await self._ticker.ask(lambda stage: stage.describe(name)))
        except Busy:
            raise
        except UserError as error:
            raise web.HTTPNotFound(text=str(error)) from None

    async def why(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        about = request.query.get("about", "")
        if actor_id(name) not in (member.id for member in self._broadcaster.latest.frame.cast.members):
            return await self.actor(request)  # which says who is on stage
        return web.json_response({"because": await self._ticker.ask(lambda stage: stage.why(name, about))})

    async def schema(self, request: web.Request) -> web.Response:
        return web.json_response(cue_schema())

    async def avatar(self, request: web.Request) -> web.Response:
        avatar = self._replay_sessions.avatar(request.match_info["sha256"])
        if avatar is None:
            raise web.HTTPNotFound(text="There is no such avatar. GET /api/actors gives their addresses.")
        headers = {"Cache-Control": CACHE_FOREVER}
        return web.Response(body=avatar.vrm, content_type="model/gltf-binary", headers=headers)
