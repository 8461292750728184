"""OSCQuery: the address space over HTTP, and its changes over a WebSocket. It needs a port's `/`."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from aiohttp import WSMsgType, web

from server.live.osc.echo import MAX_ACTORS, Echo
from server.live.osc.levels import Levels, actor_levels, stage_levels
from server.live.osc.packets import MAX_ADDRESS_LENGTH
from server.live.osc.receiver import OscReceiver
from server.live.osc.space import ROOT, STAGE
from server.live.osc.surface import ControlSurface, level_message
from server.live.osc.tree import Node, Tree, container, method
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.ticker import Source, Ticker
from server.stage.stage import Stage

MAX_LISTED_THINGS = 64
MAX_CLIENTS, MAX_LISTENED, MAX_MESSAGE_BYTES = 32, 5000, 65_536
CLOSING_S = 0.5
ATTRIBUTES = ("FULL_PATH", "CONTENTS", "TYPE", "ACCESS", "VALUE", "RANGE", "DESCRIPTION")
LIBRARY_TABLES = {
    "gesture": "gesture",
    "clip": "clip",
    "routine": "routine",
    "event": "event",
    "pursue": "goal",
    "nature": "kind",
}
EXTENSIONS = dict.fromkeys(("ACCESS", "VALUE", "RANGE", "DESCRIPTION", "LISTEN", "PATH_CHANGED"), True)


class _Command(msgspec.Struct, rename="upper"):
    command: str
    data: str


class _QueryClient:
    """A WebSocket client. One that is slow to read gets only the newest value of each address."""

    def __init__(self, host: str) -> None:
        self.surface = ControlSurface(host)
        self._listened: set[str] = set()
        self._unsent: Levels = {}
        self.news = asyncio.Event()

    def obey(self, text: str) -> None:
        with suppress(msgspec.DecodeError, RecursionError):  # the protocol has no way to refuse
            order = msgspec.json.decode(text, type=_Command)
            has_room = len(self._listened) < MAX_LISTENED and len(order.data) <= MAX_ADDRESS_LENGTH
            if order.command == "LISTEN" and has_room and order.data.count("/") >= 3:
                self._listened.add(order.data)
                self.surface.forget(order.data)
            elif order.command == "IGNORE":
                self._listened.discard(order.data)

    def actors(self, cast: Sequence[str]) -> Sequence[str]:
        return sorted({address.split("/")[2] for address in self._listened} - {STAGE})[:MAX_ACTORS]

    def show(self, levels: Levels) -> None:
        self._unsent |= self.surface.changes({at: levels[at] for at in levels.keys() & self._listened})
        self.news.set()

    def take_messages(self) -> list[bytes]:
        unsent = self._unsent
        self._unsent = {}
        self.news.clear()
        return [level_message(*item) for item in unsent.items()]


class OscQuery:
    def __init__(
        self, ticker: Ticker, broadcaster: Broadcaster, receiver: OscReceiver, echo: Echo, osc_port: int
    ) -> None:
        self._ticker, self._broadcaster, self._receiver, self._echo = ticker, broadcaster, receiver, echo
        self._osc_port = osc_port

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/{path:.*}", self._answer)]

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=MAX_MESSAGE_BYTES, timeout=CLOSING_S)
        if socket.can_prepare(request):
            return await self._attend(request, socket)
        asked = next((key for key in request.query if key != "token"), None)
        if asked == "HOST_INFO":
            host = {"NAME": "Offbook", "OSC_PORT": self._osc_port, "OSC_TRANSPORT": "UDP"}
            return web.json_response(host | {"EXTENSIONS": EXTENSIONS})
        if asked and asked not in ATTRIBUTES:
            raise web.HTTPBadRequest(text=f"Ask for HOST_INFO or one of {', '.join(ATTRIBUTES)}.")
        node = await self._node([part for part in request.path.split("/") if part])
        if asked is None:
            return web.json_response(node)
        if asked not in node or (asked == "VALUE" and not node["ACCESS"] & 1):
            return web.Response(status=204)
        return web.json_response({asked: node[asked]})

    async def _node(self, parts: list[str]) -> Node:
        cast = self._broadcaster.latest.frame.cast
        tree = Tree(cast, await self._ticker.ask(_library))
        actors, things = cast.members[:MAX_ACTORS], cast.whole_things[:MAX_LISTED_THINGS]
        # An actor or thing that is not listed still answers at its own address.
        names = parts[1:2] or [*(member.id for member in actors), *(thing.id for thing in things), STAGE]
        nodes = [method(f"/{ROOT}/cue", "Any cue or list of cues, as JSON.", "s", [""])]
        for name in names:
            if name in tree.kinds or name == STAGE:
                levels = await actor_levels(self._ticker, name) if tree.kinds.get(name) == "actor" else {}
                nodes.append(tree.subject(name, levels | stage_levels(self._ticker.status)))
        node = container("/", "Offbook", [container(f"/{ROOT}", "The cast, the set and the stage.", nodes)])
        for part in parts:
            if not (node := node.get("CONTENTS", {}).get(part)):
                raise web.HTTPNotFound(text=f"There is no such address. GET /{ROOT} lists them.")
        return node

    async def _attend(self, request: web.Request, socket: web.WebSocketResponse) -> web.WebSocketResponse:
        if len(self._echo.guests) >= MAX_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_CLIENTS} clients can listen. Close one.")
        await socket.prepare(request)
        guest = _QueryClient(request.remote or "")
        self._echo.guests.add(guest)
        sender = asyncio.create_task(self._send(guest, socket))
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    guest.obey(message.data)
                elif message.type is WSMsgType.BINARY:
                    self._receiver.receive(message.data, guest.surface.host)
        finally:
            sender.cancel()
            self._echo.guests.remove(guest)
        return socket

    async def _send(self, guest: _QueryClient, socket: web.WebSocketResponse) -> None:
        known = self._broadcaster.latest.cast_index
        with suppress(ConnectionError):
            while await guest.news.wait():
                if self._broadcaster.latest.cast_index is not known:
                    known = self._broadcaster.latest.cast_index
                    await socket.send_str(json.dumps({"COMMAND": "PATH_CHANGED", "DATA": f"/{ROOT}"}))
                for message in guest.take_messages():
                    await socket.send_bytes(message)


def _library(stage: Source) -> dict[str, list[str]]:
    if not isinstance(stage, Stage):
        return {}
    library = stage.world.library
    return {cue: sorted(getattr(library, table)) for cue, table in LIBRARY_TABLES.items()}
