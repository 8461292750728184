"""The /ws route: cues in, events, frames and sound out."""

import asyncio
import logging
from contextlib import suppress
from itertools import count

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from common.errors import UserError
from server.cues import Label
from server.cues.parsing import decode_cues
from server.live.http.replay_sessions import ReplaySessions
from server.live.stream.broadcaster import Broadcaster, ClientQueue
from server.live.stream.subscriptions import Subscribing, subscribing, subscription_in
from server.live.stream.wire import encode_event
from server.live.tick import counters
from server.live.tick.ticker import Ticker

MAX_CLIENTS = 256
MAX_MESSAGE_BYTES = 4_000_000
CLOSING_S = 0.5  # how long a client has to take its leave

log = logging.getLogger(__name__)


class _Labelled(msgspec.Struct):
    id: Label | int


class WebSocketRoute:
    def __init__(self, ticker: Ticker, broadcaster: Broadcaster, replay_sessions: ReplaySessions) -> None:
        self._ticker, self._broadcaster, self._replay_sessions = ticker, broadcaster, replay_sessions
        self._sockets: set[web.WebSocketResponse] = set()
        self._numbers = count(1)  # for the log

    async def attend(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._sockets) >= MAX_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_CLIENTS} clients can connect. Close one.")
        if "take" not in request.query:
            return await self._serve(request, self._ticker, self._broadcaster)
        async with self._replay_sessions.replay(request.query["take"]) as (ticker, broadcaster):
            return await self._serve(request, ticker, broadcaster)

    async def dismiss(self, app: web.Application) -> None:
        await dismiss_all(self._sockets)

    async def _serve(
        self, request: web.Request, ticker: Ticker, broadcaster: Broadcaster
    ) -> web.WebSocketResponse:
        subscription = subscription_in(request.query)
        socket = await accept_socket(request)
        acks, audio, compact = (_asks_for(request, option) for option in ("acks", "audio", "compact"))
        client = ClientQueue(broadcaster, acks, audio, compact, subscription)
        self._sockets.add(socket)
        broadcaster.clients.add(client)
        name = f"Client {next(self._numbers)} at {request.remote}"
        log.info("%s has joined%s.", name, "" if broadcaster is self._broadcaster else " a replay")
        sender = asyncio.create_task(_send(client, socket))
        try:
            async for message in socket:
                if message.data == "ack":
                    client.acknowledge()
                elif message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    _take(message.data, client, ticker, broadcaster)
        finally:
            sender.cancel()
            broadcaster.clients.remove(client)
            self._sockets.remove(socket)
            missed = f" Frames that it was too slow for: {client.dropped_frames:,}."
            log.info("%s has left.%s", name, missed if client.dropped_frames else "")
        return socket


async def accept_socket(request: web.Request) -> web.WebSocketResponse:
    # Browsers offer deflate, which would cost ten times the sending, for each client.
    socket = web.WebSocketResponse(compress=False, max_msg_size=MAX_MESSAGE_BYTES, timeout=CLOSING_S)
    await socket.prepare(request)
    return socket


async def dismiss_all(sockets: set[web.WebSocketResponse]) -> None:
    """A client that has stopped reading cannot be told, and is not waited for."""
    farewells = [socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in sockets]
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*farewells, return_exceptions=True), CLOSING_S)


def _take(text: str | bytes, client: ClientQueue, ticker: Ticker, broadcaster: Broadcaster) -> None:
    def refuse(error: BaseException | None) -> None:
        if error:
            counters.websocket_refusals.inc()
            client.tell([encode_event(broadcaster.refusal(error) | _label(text))])

    try:
        if message := subscribing(text):
            return _subscribe(message, client, broadcaster)
        # Not awaited, or a client could send only one message a tick.
        ticker.take(decode_cues(text), client).add_done_callback(lambda taken: refuse(taken.exception()))
    except UserError as error:
        refuse(error)


def _subscribe(message: Subscribing, client: ClientQueue, broadcaster: Broadcaster) -> None:
    client.subscribe(subscription := message.subscription())
    absent = sorted((subscription.actors or frozenset()) - broadcaster.latest.cast_index.ids)
    label = {} if message.id is None else {"id": message.id}
    answer = {"time": broadcaster.latest.frame.time, "event": "subscribed", **label, "absent": absent}
    client.tell([encode_event(answer)])


def _asks_for(request: web.Request, option: str) -> bool:
    return request.query.get(option, "0") not in ("0", "false")


async def _send(client: ClientQueue, socket: web.WebSocketResponse) -> None:
    try:
        async for message in client.messages():
            await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))
    except ConnectionError:
        pass
    except Exception:
        # Left open, the socket would look live and carry nothing.
        log.exception("A fault in Offbook cost a client its stream.")
        await socket.close(code=WSCloseCode.INTERNAL_ERROR)


def _label(text: str | bytes) -> dict[str, str | int]:
    """The `id` of a refused cue, if it has one, since its sender may be waiting on it."""
    try:
        return {"id": msgspec.json.decode(text, type=_Labelled).id}
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return {}
