"""The newest frame of a server, through any number of lost connections."""

from __future__ import annotations

import json
import math
import socket
import struct
from typing import Iterable

from .address import Address
from .errors import Trouble
from .websocket import TEXT, WebSocket
from .wire import FRAME_MARK, Cast, stage_time_s

MAX_NAME_LENGTH = 64
RETRY_S = 1.0
PAUSED_AFTER_S = 1.0


class Stream:
    def __init__(self, address: Address) -> None:
        """Looking a host's name up can wait for the network, so it is done only here."""
        try:
            found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
        except OSError:
            raise Trouble(f'No machine is called "{address.host}". Check the address.') from None
        # The server listens on IPv4 unless it is told otherwise.
        self._places = sorted(found, key=lambda place: place[0] != socket.AF_INET)
        self.address = address
        self.cast: Cast | None = None
        self.frame: bytes | None = None  # always of that cast
        self.status = f"Connecting to {address}..."
        self._socket: WebSocket | None = None
        self._retry_s = self._moved_s = -math.inf
        self._stage_s = math.nan
        self._wanted: list[str] | None = None
        self._asked: list[str] | None = None

    def want(self, actors: Iterable[str]) -> None:
        """From now on, frames need hold only these actors."""
        # The server would refuse the whole list for one name that no actor can have.
        self._wanted = sorted({actor for actor in actors if 0 < len(actor) <= MAX_NAME_LENGTH})

    def poll(self, now_s: float) -> None:
        try:
            self._poll(now_s)
        except Trouble as trouble:
            self._lose(str(trouble), now_s)
        except OSError as error:
            self._lose(f"The network failed: {error}", now_s)
        except (ValueError, LookupError, TypeError, struct.error):
            self._lose(f"{self.address} is not an Offbook server. Check the port.", now_s)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = self.cast = self.frame = self._asked = None

    def _poll(self, now_s: float) -> None:
        if not self._socket:
            if now_s < self._retry_s:
                return
            family, *_, place = self._places[0]
            target = self.address.target("/ws", acks="1", compact="1")
            self._socket = WebSocket(self.address, target, family, place, now_s)
        for kind, data in self._socket.receive(now_s):
            if kind == TEXT:
                self._hear(data)
            elif data.startswith(FRAME_MARK):
                self._socket.send(TEXT, b"ack")
                if self.cast and self.cast.is_in(data):
                    self.frame = data
        if self.cast and self._asked != self._wanted:
            self._asked = self._wanted
            wish = {"actors": self._wanted, "others": "names", "events": "actors"}
            self._socket.send(TEXT, json.dumps({"subscribe": wish}).encode())
        self._socket.flush()
        if self.frame:
            if stage_time_s(self.frame) != self._stage_s:
                self._stage_s, self._moved_s = stage_time_s(self.frame), now_s
            self.status = self._describe(now_s)

    def _hear(self, data: bytes) -> None:
        event = json.loads(data)
        if event["event"] == "hello":
            self.cast = Cast(event)
        elif event["event"] == "cast" and self.cast:
            self.cast.change(event)
            self.frame = None

    def _describe(self, now_s: float) -> str:
        if self.cast and not self.cast.avatars:
            return "Connected, but nobody is on stage."
        if now_s - self._moved_s > PAUSED_AFTER_S:
            return "Connected, but the stage is paused."
        return f"Connected to {self.address}."

    def _lose(self, why: str, now_s: float) -> None:
        if not self.cast:  # the name's next address may do better
            self._places.append(self._places.pop(0))
        self.close()
        self.status, self._retry_s = why, now_s + RETRY_S
