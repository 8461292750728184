"""The gateway: the guard, the page and the list of stages. All else is passed to the stage that it is for."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http import HTTPStatus
from pathlib import Path
from string import Template
from typing import Any

import msgspec
from aiohttp import hdrs, web
from yarl import URL

from common.names import file_stem
from server.cluster.bus import ANSWER_S, TROUBLE, Bus, new_id
from server.cluster.relay.calls import Call, Head, call_subject, relay_socket
from server.cluster.relay.link import CHUNK_BYTES, Link, LinkLost, MessageKind, linked
from server.cluster.stages import register
from server.live.http.app import guarded_app
from server.live.http.page import page_routes
from server.live.http.uploads import UPLOAD
from server.live.http.websocket import accept_socket, dismiss_all
from server.live.network.guard import Guard

ROOT = "/stages/{stage}"
PASSED_ON = (hdrs.ACCEPT, hdrs.CONTENT_TYPE, hdrs.CONTENT_LENGTH, hdrs.RANGE, hdrs.IF_RANGE)
LOBBY = Template(Path(__file__).with_name("lobby.html").read_text(encoding="utf-8"))
NO_NATS = "The gateway has lost NATS. Its stages play on, and will be reached again when it is back."
NO_ANSWER = "The stage does not answer. If its worker has died, another will take it up in a few seconds."
NO_STAGE_NAMED = "This is a gateway. A stage's address is /stages/NAME/, and GET /api/stages lists them."

log = logging.getLogger(__name__)


def gateway_app(bus: Bus, guard: Guard) -> web.Application:
    app = guarded_app(guard, ROOT)
    gateway = Gateway(bus)
    app.add_routes([web.get("/", gateway.lobby), web.get("/api/stages", gateway.stages), *page_routes(ROOT)])
    # The stage knows how large a body each of its routes takes.
    app.add_routes([web.route("*", ROOT + "/{rest:.+}", gateway.relay, name=f"{UPLOAD}-to-stage")])
    app.add_routes([web.get(ROOT, _add_slash), web.route("*", "/{rest:.*}", _no_stage_named)])
    app.on_shutdown.append(gateway.dismiss)
    return app


class Gateway:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._sockets: set[web.WebSocketResponse] = set()

    async def stages(self, request: web.Request) -> web.Response:
        with self._asking():
            return web.json_response(await register.describe_all(self._bus))

    async def lobby(self, request: web.Request) -> web.Response:
        with self._asking():
            rows = [_row(stage, request) for stage in await register.describe_all(self._bus)]
        return web.Response(text=LOBBY.substitute(rows="\n".join(rows)), content_type="text/html")

    async def relay(self, request: web.Request) -> web.StreamResponse:
        call = _call_for(request)
        with self._asking():
            holder = await self._holder(file_stem(request.match_info["stage"]))
            async with linked(self._bus.nats, call.to_gateway, call.to_stage) as link:
                await self._bus.nats.request(call_subject(holder), msgspec.json.encode(call), 2 * ANSWER_S)
                sending = asyncio.create_task(_send_body(request, link))
                try:
                    head = msgspec.json.decode((await link.receive())[1], type=Head)
                    if head.status == HTTPStatus.SWITCHING_PROTOCOLS:
                        return await self._relay_socket(request, link)
                    return await _respond(request, head, link)
                except LinkLost as lost:
                    raise request.content.exception() or lost from None  # the client's fault, if it was
                finally:
                    sending.cancel()

    async def dismiss(self, app: web.Application) -> None:
        await dismiss_all(self._sockets)

    async def _holder(self, name: str) -> str:
        if not (entry := await register.look_up(self._bus, name)):
            raise web.HTTPNotFound(text=register.no_such_stage(name))
        if not (record := entry.record).is_live:
            doing = "starting" if record.holder else "waiting for a worker"
            doing = "closing" if record.is_closing else doing
            raise web.HTTPServiceUnavailable(text=f'The stage "{name}" is {doing}. {record.error}'.strip())
        return record.holder

    async def _relay_socket(self, request: web.Request, link: Link) -> web.WebSocketResponse:
        socket = await accept_socket(request)
        self._sockets.add(socket)
        try:
            await relay_socket(socket, link)
        finally:
            self._sockets.remove(socket)
        return socket

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if not self._bus.nats.is_connected:
            raise web.HTTPServiceUnavailable(text=NO_NATS)
        try:
            yield
        except (*TROUBLE, LinkLost):
            log.warning("%s", text := NO_ANSWER if self._bus.nats.is_connected else NO_NATS)
            raise web.HTTPServiceUnavailable(text=text) from None


def _call_for(request: web.Request) -> Call:
    """The token is the gateway's own, and stays off the bus."""
    url = request.rel_url
    query = "&".join(pair for pair in url.raw_query_string.split("&") if not pair.startswith("token="))
    headers = {str(name): request.headers[name] for name in PASSED_ON if name in request.headers}
    if hdrs.CONTENT_ENCODING in request.headers:  # it is unpacked here
        headers.pop(hdrs.CONTENT_LENGTH, None)
    is_socket = request.headers.get(hdrs.UPGRADE, "").lower() == "websocket"
    path = "/" + url.raw_path.split("/", 3)[3]
    return Call(new_id(), request.method, path, query, headers, request.body_exists, is_socket)


async def _send_body(request: web.Request, link: Link) -> None:
    if request.body_exists:
        try:
            async for chunk in request.content.iter_chunked(CHUNK_BYTES):
                await link.send(MessageKind.BYTES, chunk)
            await link.send(MessageKind.END)
        except (web.RequestPayloadError, ConnectionError):
            link.abandon()


async def _respond(request: web.Request, head: Head, link: Link) -> web.StreamResponse:
    response = web.StreamResponse(status=head.status, headers=head.headers)
    try:
        await response.prepare(request)
        while (part := await link.receive())[0] is not MessageKind.END:
            await response.write(part[1])
    except ConnectionError:
        if request.transport:  # too late for an error, but half an answer must not pass for a whole one
            request.transport.abort()
    return response


def _row(stage: dict[str, Any], request: web.Request) -> str:
    token = {"token": request.query["token"]} if "token" in request.query else {}
    address = URL(f"stages/{stage['stage']}/") % token
    cells = (f"<td>{escape(stage[key] or '')}</td>" for key in ("show", "state", "worker", "error"))
    return f'<tr><td><a href="{escape(str(address))}">{escape(stage["stage"])}</a></td>{"".join(cells)}</tr>'


async def _add_slash(request: web.Request) -> web.Response:
    """The page finds its server by its own folder."""
    address = URL(f"{file_stem(request.match_info['stage'])}/") % request.query
    return web.Response(status=HTTPStatus.FOUND, headers={hdrs.LOCATION: str(address)})


async def _no_stage_named(request: web.Request) -> web.Response:
    raise web.HTTPNotFound(text=NO_STAGE_NAMED)
