"""A WebSocket client (RFC 6455) that never waits, so that a timer on the UI's thread can drive it."""

from __future__ import annotations

import base64
import os
import selectors
import socket
import struct
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from .address import Address
from .errors import Trouble

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
FINAL = MASKED = 0x80
WIDE_LENGTHS = {126: struct.Struct(">2xH"), 127: struct.Struct(">2xQ")}
READ_BYTES = 1 << 18
READS_PER_POLL = 32
MAX_HEADER_BYTES = 1 << 14
MAX_MESSAGE_BYTES = 1 << 26  # the hello of a full stage is about 3 MB
PATIENCE_S = 5.0  # for an answer
PING_AFTER_S = 2.0  # of silence
REFUSALS = {
    HTTPStatus.UNAUTHORIZED: "wants its token. Paste the whole address that it printed.",
    HTTPStatus.FORBIDDEN: "does not go by that name. Paste the address that it printed.",
    HTTPStatus.SERVICE_UNAVAILABLE: "has too many clients. Close one.",
}


class WebSocket:
    """One connection. After it raises Trouble, close it."""

    def __init__(self, address: Address, target: str, family: int, place: Any, now_s: float) -> None:
        self._address = address
        self._socket = socket.socket(family)
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.connect_ex(place)
        self._reached = self._upgraded = False
        self._heard_s = now_s
        self._asked_s: float | None = now_s  # since when an answer has been due
        self._in, self._message, self._kind = bytearray(), bytearray(), BINARY
        key = base64.b64encode(os.urandom(16)).decode()
        self._out = bytearray(
            f"GET {target} HTTP/1.1\r\nHost: {address}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )

    def receive(self, now_s: float) -> list[tuple[int, bytes]]:
        """The whole messages that have come, each as TEXT or BINARY."""
        self._reached = self._reached or self._is_writable()
        if self._reached and self._read():
            self._heard_s, self._asked_s = now_s, None
        if self._asked_s is None and now_s - self._heard_s > PING_AFTER_S:
            self._asked_s = now_s
            self.send(PING, b"")
        if self._asked_s is not None and now_s - self._asked_s > PATIENCE_S:
            raise Trouble(f"{self._address} does not answer. Check the address, the network and firewalls.")
        self._upgraded = self._upgraded or self._take_upgrade()
        return self._take_messages() if self._upgraded else []

    def send(self, kind: int, payload: bytes) -> None:
        """Queues a message, for `flush`."""
        mask, size = os.urandom(4), len(payload)
        code, width = (size, 0) if size < 126 else (126, 2) if size < 1 << 16 else (127, 8)
        self._out += (
            bytes([FINAL | kind, MASKED | code]) + (size.to_bytes(width, "big") if width else b"") + mask
        )
        self._out += bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload))

    def flush(self) -> None:
        if self._reached and self._out:
            with suppress(OSError):  # either the buffer is full, or the next read fails too
                del self._out[: self._socket.send(self._out)]

    def close(self) -> None:
        if self._upgraded:
            self.send(CLOSE, b"")
            self.flush()
        self._socket.close()

    def _is_writable(self) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_WRITE)
            return bool(selector.select(0))

    def _read(self) -> bool:
        before = len(self._in)
        for _ in range(READS_PER_POLL):
            try:
                data = self._socket.recv(READ_BYTES)
            except BlockingIOError:
                break
            except OSError:
                data = b""
            if not data and len(self._in) == before:
                raise self._gone()
            self._in += data
        return len(self._in) > before

    def _gone(self) -> Trouble:
        return Trouble(f"No server is running at {self._address}. Start one with: offbook serve")

    def _take_upgrade(self) -> bool:
        header, ended, rest = self._in.partition(b"\r\n\r\n")
        if not ended and len(header) < MAX_HEADER_BYTES:
            return False
        if not header.startswith(b"HTTP/1.1 101"):
            known = (why for code, why in REFUSALS.items() if header.startswith(b"HTTP/1.1 %d" % code))
            raise Trouble(f"{self._address} {next(known, 'is not an Offbook server. Check the port.')}")
        self._in = rest
        return True

    def _take_messages(self) -> list[tuple[int, bytes]]:
        messages = []
        while len(self._in) >= 2:
            first, size, start = self._in[0], self._in[1] & ~MASKED, 2
            if size in WIDE_LENGTHS:
                start = WIDE_LENGTHS[size].size
                if len(self._in) < start:
                    break
                (size,) = WIDE_LENGTHS[size].unpack_from(self._in)
            if len(self._message) + size > MAX_MESSAGE_BYTES:
                raise Trouble(f"{self._address} sent more than an Offbook server would. Check the port.")
            if len(self._in) < start + size:
                break
            kind, payload = first & 0x0F, bytes(self._in[start : start + size])
            del self._in[: start + size]
            if kind == CLOSE:
                raise self._gone()
            if kind == PING:
                self.send(PONG, payload[:125])
            elif kind != PONG:
                self._kind = kind or self._kind  # 0 continues a message
                self._message += payload
                if first & FINAL:
                    messages.append((self._kind, bytes(self._message)))
                    self._message.clear()
        return messages
