"""A stage's end of the gateways' calls. Each becomes an ordinary request to the stage's own port."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Protocol

import aiohttp
import msgspec
from aiohttp import hdrs
from nats.aio.msg import Msg
from yarl import URL

from server.cluster.bus import TROUBLE, Bus, explain
from server.cluster.relay.calls import Call, Head, call_subject, relay_socket
from server.cluster.relay.link import CHUNK_BYTES, Link, MessageKind, linked

PARTING_S = 1.0  # for the last words to reach the gateways
OF_ONE_HOP = {"connection", "keep-alive", "transfer-encoding", "date", "server"}


class CallHooks(Protocol):
    """What has to happen before a call is passed to the stage, and before its success is told."""

    async def before(self, call: Call) -> None: ...
    async def after(self, bus: Bus, call: Call) -> None: ...


@asynccontextmanager
async def answering_calls(bus: Bus, holder: str, address: URL, hooks: CallHooks) -> AsyncIterator[None]:
    session = aiohttp.ClientSession(
        headers={hdrs.AUTHORIZATION: f"Bearer {address.query['token']}"},
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        skip_auto_headers=[hdrs.ACCEPT_ENCODING],
    )
    under_way: set[asyncio.Task[None]] = set()

    async def answer(message: Msg, call: Call) -> None:
        url = URL.build(
            scheme="http",
            authority=address.raw_authority,
            path=call.path,
            query_string=call.query,
            encoded=True,
        )
        with suppress(*TROUBLE, ConnectionError, aiohttp.ClientError):  # the gateway sees the link end
            async with linked(bus.nats, call.to_stage, call.to_gateway) as link:
                await message.respond(b"")
                await hooks.before(call)
                if not (call.is_socket and await _relay_socket(session, url, link)):
                    await _relay_request(session, url, call, link, partial(hooks.after, bus, call))

    async def hear(message: Msg) -> None:
        under_way.add(
            task := asyncio.create_task(answer(message, msgspec.json.decode(message.data, type=Call)))
        )
        task.add_done_callback(under_way.discard)

    async with session:
        subscription = await bus.nats.subscribe(call_subject(holder), cb=hear)
        try:
            yield
        finally:
            with suppress(*TROUBLE):
                await subscription.unsubscribe()
                await asyncio.wait_for(asyncio.gather(*under_way, return_exceptions=True), PARTING_S)


async def _relay_socket(session: aiohttp.ClientSession, url: URL, link: Link) -> bool:
    """False if the stage refuses it. A refused handshake does not say why, but a plain request will."""
    try:
        socket = await session.ws_connect(url, max_msg_size=0)
    except aiohttp.WSServerHandshakeError:
        return False
    await link.send(MessageKind.HEAD, msgspec.json.encode(Head(HTTPStatus.SWITCHING_PROTOCOLS, {})))
    await relay_socket(socket, link)
    return True


async def _relay_request(
    session: aiohttp.ClientSession, url: URL, call: Call, link: Link, keep: Callable[[], Awaitable[None]]
) -> None:
    async def body() -> AsyncIterator[bytes]:
        while (part := await link.receive())[0] is not MessageKind.END:
            yield part[1]

    data = body() if call.has_body else None
    async with session.request(
        call.method, url, headers=call.headers, data=data, allow_redirects=False
    ) as got:
        try:
            if got.ok:
                await keep()
        except (*TROUBLE, OSError) as error:
            return await _refuse(
                link, f"It is done, but may not outlast a move of the stage: {explain(error)}"
            )
        headers = {str(name): value for name, value in got.headers.items() if name.lower() not in OF_ONE_HOP}
        await link.send(MessageKind.HEAD, msgspec.json.encode(Head(got.status, headers)))
        async for chunk in got.content.iter_chunked(CHUNK_BYTES):
            await link.send(MessageKind.BYTES, chunk)
    await link.send(MessageKind.END)
    await link.flush()


async def _refuse(link: Link, error: str) -> None:
    head = Head(HTTPStatus.SERVICE_UNAVAILABLE, {str(hdrs.CONTENT_TYPE): "application/json"})
    await link.send(MessageKind.HEAD, msgspec.json.encode(head))
    await link.send(MessageKind.BYTES, msgspec.json.encode({"error": error}))
    await link.send(MessageKind.END)
    await link.flush()
