"""One client's traffic between a gateway and a stage: whole, in order, and no faster than it is read.

Each end sends a numbered chunk as a NATS request, and again until it is answered. So a restart of NATS loses
nothing. The answer says whether there is room for more, so a stalled client holds up only its own link, and
the stage sees it as it would see a stalled client of its own.
"""

import asyncio
import struct
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from enum import IntEnum

from nats.aio.client import Client
from nats.aio.msg import Msg

from server.cluster.bus import ANSWER_S, BEAT_S, RETRY_S, TROUBLE

CHUNK_BYTES = 256_000  # well within NATS's usual limit of 1 MB a message
HOLD_S = ANSWER_S / 4  # the longest that an answer waits for there to be room
SILENCE_S = 6.0  # the other end is given up after this much, counted only while NATS is there
GOODBYE = 0  # in place of a chunk's number
ROOM, FULL = b"room", b"full"

NUMBER, PART = struct.Struct("<Q"), struct.Struct("<BI")


class MessageKind(IntEnum):
    HEAD = 1  # of a response
    BYTES = 2  # of a body, or a binary message
    TEXT = 3
    END = 4  # with a WebSocket's closing code


class LinkLost(ConnectionError):
    pass


class Link:
    def __init__(self, nats: Client, theirs: str) -> None:
        self._nats, self._theirs = nats, theirs
        self._chunk_bytes = min(CHUNK_BYTES, nats.max_payload - NUMBER.size)
        self._unsent = bytearray()
        self._sent_number = 1
        self._partial = bytearray()
        self._heard_number = 1
        self._unread: deque[tuple[MessageKind, bytes]] = deque()
        self._unread_bytes = 0
        self._is_lost = False
        self._changed = asyncio.Event()

    async def send(self, kind: MessageKind, data: bytes = b"") -> None:
        await self._until(lambda: len(self._unsent) < CHUNK_BYTES)
        self._unsent += PART.pack(kind, len(data)) + data
        self._tell()

    async def flush(self) -> None:
        await self._until(lambda: not self._unsent)

    async def receive(self) -> tuple[MessageKind, bytes]:
        await self._until(lambda: bool(self._unread))
        kind, data = self._unread.popleft()
        self._unread_bytes -= PART.size + len(data)
        self._tell()
        return kind, data

    def abandon(self) -> None:
        self._is_lost = True
        self._tell()

    async def hear(self, message: Msg) -> None:
        (number,) = NUMBER.unpack_from(message.data)
        if number == GOODBYE:
            return self.abandon()
        if number == self._heard_number + 1:  # and not one that has been sent again
            self._heard_number = number
            self._partial += memoryview(message.data)[NUMBER.size :]
            self._split_parts()
        if not self._has_room():
            with suppress(TimeoutError, LinkLost):
                await asyncio.wait_for(self._until(self._has_room), HOLD_S)
        with suppress(*TROUBLE):
            await message.respond(ROOM if self._has_room() else FULL)

    async def pump(self) -> None:
        """With nothing to send, or no room for it, it repeats its last number, to learn how things stand."""
        has_room = True
        with suppress(LinkLost):
            while True:
                if has_room and not self._unsent:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(BEAT_S):
                            await self._until(lambda: bool(self._unsent))
                chunk = self._unsent[: self._chunk_bytes] if has_room else b""
                self._sent_number += bool(chunk)
                has_room = await self._deliver(NUMBER.pack(self._sent_number) + chunk) == ROOM
                del self._unsent[: len(chunk)]
                self._tell()
        self.abandon()

    async def _deliver(self, payload: bytes) -> bytes:
        silence_s = 0.0
        while silence_s < SILENCE_S and not self._is_lost:
            if not self._nats.is_connected:
                silence_s = 0.0
            else:
                try:
                    return (await self._nats.request(self._theirs, payload, ANSWER_S)).data
                except TROUBLE as error:
                    silence_s += ANSWER_S if isinstance(error, TimeoutError) else RETRY_S
            await asyncio.sleep(RETRY_S)
        raise LinkLost

    def _split_parts(self) -> None:
        while len(self._partial) >= PART.size:
            kind, size = PART.unpack_from(self._partial)
            if len(self._partial) < (end := PART.size + size):
                break
            self._unread.append((MessageKind(kind), bytes(self._partial[PART.size : end])))
            self._unread_bytes += end
            del self._partial[:end]
        self._tell()

    def _has_room(self) -> bool:
        return self._unread_bytes <= CHUNK_BYTES

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            if self._is_lost:
                raise LinkLost
            self._changed.clear()
            await self._changed.wait()

    def _tell(self) -> None:
        self._changed.set()


@asynccontextmanager
async def linked(nats: Client, ours: str, theirs: str) -> AsyncIterator[Link]:
    """Between two subjects. What has not been flushed by the end of the block is dropped."""
    link = Link(nats, theirs)
    subscription = await nats.subscribe(ours, cb=link.hear)
    pump = asyncio.create_task(link.pump())
    try:
        yield link
    finally:
        pump.cancel()
        link.abandon()
        with suppress(*TROUBLE):
            await subscription.unsubscribe()
            await nats.publish(theirs, NUMBER.pack(GOODBYE))
