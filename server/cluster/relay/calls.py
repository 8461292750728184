"""What a gateway and a stage say to each other over a link, and what both do with a WebSocket."""

import asyncio
from contextlib import suppress

import msgspec
from aiohttp import ClientWebSocketResponse, WSCloseCode, WSMsgType, web

from server.cluster.bus import SUBJECTS
from server.cluster.relay.link import Link, MessageKind
from server.live.http.websocket import CLOSING_S

UNSENDABLE_CODES = (None, 0, 1005, WSCloseCode.ABNORMAL_CLOSURE)  # a socket has these only for itself

Socket = web.WebSocketResponse | ClientWebSocketResponse


class Call(msgspec.Struct, frozen=True):
    """A request. Any body follows on its link."""

    link: str
    method: str
    path: str  # percent-encoded, as is the query
    query: str
    headers: dict[str, str]
    has_body: bool
    is_socket: bool

    @property
    def to_stage(self) -> str:
        return f"{SUBJECTS}.links.{self.link}.stage"

    @property
    def to_gateway(self) -> str:
        return f"{SUBJECTS}.links.{self.link}.gateway"


class Head(msgspec.Struct, frozen=True):
    status: int
    headers: dict[str, str]


def call_subject(holder: str) -> str:
    return f"{SUBJECTS}.holders.{holder}.call"


async def relay_socket(socket: Socket, link: Link) -> None:
    """Both ways, until either end closes."""
    code: int = WSCloseCode.SERVICE_RESTART  # unless the other end gives one

    async def inward() -> None:
        async for message in socket:
            if message.type is WSMsgType.TEXT:
                await link.send(MessageKind.TEXT, message.data.encode())
            elif message.type is WSMsgType.BINARY:
                await link.send(MessageKind.BYTES, message.data)
        closed_with = WSCloseCode.GOING_AWAY if socket.close_code in UNSENDABLE_CODES else socket.close_code
        await link.send(MessageKind.END, b"%d" % (closed_with or 0))
        await link.flush()

    async def outward() -> None:
        nonlocal code
        while (part := await link.receive())[0] is not MessageKind.END:
            with suppress(ConnectionError):  # `inward` may still have its last messages to pass on
                await socket.send_frame(
                    part[1], WSMsgType.TEXT if part[0] is MessageKind.TEXT else WSMsgType.BINARY
                )
        code = int(part[1])

    ways = [asyncio.create_task(inward()), asyncio.create_task(outward())]
    try:
        await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for way in ways:
            way.cancel()
        await asyncio.gather(*ways, return_exceptions=True)
        with suppress(TimeoutError):
            await asyncio.wait_for(socket.close(code=code), CLOSING_S)
