"""The /ws route: cues in, events, frames and sound out."""

import asyncio
import logging
from contextlib import suppress
from itertools import count

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from server.net import meters
from server.net.audience import Audience, Seat
from server.net.screenings import Screenings
from server.net.subscriptions import Subscribing, subscribing, subscription_in
from server.net.ticker import Ticker
from server.net.wire import encode_event
from server.stage.cues import CueError, Label
from server.stage.parsing import decode_cues

MAX_CLIENTS = 256
MAX_MESSAGE_BYTES = 4_000_000
CLOSING_S = 0.5  # how long a client has to take its leave

log = logging.getLogger(__name__)


class _Labelled(msgspec.Struct):
    id: Label | int


class WebSocketDoor:
    def __init__(self, ticker: Ticker, audience: Audience, screenings: Screenings) -> None:
        self._ticker, self._audience, self._screenings = ticker, audience, screenings
        self._sockets: set[web.WebSocketResponse] = set()
        self._numbers = count(1)  # for the log

    async def attend(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._sockets) >= MAX_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_CLIENTS} clients can connect. Close one.")
        if "take" not in request.query:
            return await self._seat(request, self._ticker, self._audience)
        async with self._screenings.replay(request.query["take"]) as (ticker, audience):
            return await self._seat(request, ticker, audience)

    async def dismiss(self, app: web.Application) -> None:
        await dismiss_all(self._sockets)

    async def _seat(self, request: web.Request, ticker: Ticker, audience: Audience) -> web.WebSocketResponse:
        subscription = subscription_in(request.query)
        socket = await accept_socket(request)
        acks, audio, compact = (_asks_for(request, option) for option in ("acks", "audio", "compact"))
        seat = Seat(audience, acks, audio, compact, subscription)
        self._sockets.add(socket)
        audience.seats.add(seat)
        client = f"Client {next(self._numbers)} at {request.remote}"
        log.info("%s has joined%s.", client, " a replay" * (audience is not self._audience))
        sender = asyncio.create_task(_send(seat, socket))
        try:
            async for message in socket:
                if message.data == "ack":
                    seat.acknowledge()
                elif message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    _take(message.data, seat, ticker, audience)
        finally:
            sender.cancel()
            audience.seats.remove(seat)
            self._sockets.remove(socket)
            missed = f" Frames that it was too slow for: {seat.dropped_frames:,}." * bool(seat.dropped_frames)
            log.info("%s has left.%s", client, missed)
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


def _take(text: str | bytes, seat: Seat, ticker: Ticker, audience: Audience) -> None:
    def refuse(error: BaseException | None) -> None:
        if error:
            meters.websocket_refusals.inc()
            seat.tell([encode_event(audience.refusal(error) | _label(text))])

    try:
        if message := subscribing(text):
            return _subscribe(message, seat, audience)
        # Not awaited, or a client could send only one message a tick.
        ticker.take(decode_cues(text), seat).add_done_callback(lambda taken: refuse(taken.exception()))
    except CueError as error:
        refuse(error)


def _subscribe(message: Subscribing, seat: Seat, audience: Audience) -> None:
    seat.subscribe(subscription := message.subscription())
    absent = sorted((subscription.actors or frozenset()) - audience.latest.bill.ids)
    label = {} if message.id is None else {"id": message.id}
    answer = {"time": audience.latest.frame.time, "event": "subscribed", **label, "absent": absent}
    seat.tell([encode_event(answer)])


def _asks_for(request: web.Request, option: str) -> bool:
    return request.query.get(option, "0") not in ("0", "false")


async def _send(seat: Seat, socket: web.WebSocketResponse) -> None:
    try:
        async for message in seat.messages():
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
