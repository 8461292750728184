"""Sends one stream over UDP, at its own rate and after its own delay, and counts how that goes."""

import ipaddress
import math
import socket
from collections import deque
from typing import Any

from server.live.network.ports import resolve
from server.live.outputs.targets import Target
from server.stage.frame import Cast, CastMember, Frame

REFUSAL_LASTS_S = 1.0


class Stream:
    """What a protocol makes of frames."""

    def recast(self, members: dict[int, CastMember], cast: Cast) -> None:
        """Called before the first frame of each cast, with the wanted actors by their rows."""
        raise NotImplementedError

    def encode(self, frame: Frame) -> list[bytes]:
        raise NotImplementedError

    def encode_events(self, frame: Frame) -> list[bytes]:
        """Called for every frame, even those that the rate leaves out."""
        return []


class UdpOutput:
    def __init__(self, label: str, target: Target, stream: Stream, stage_rate: float) -> None:
        self.label, self.target, self.is_muted = label, target, False
        self._stream, self._stage_rate = stream, stage_rate
        self._held: deque[list[bytes]] = deque()  # each tick's datagrams, until their delay is over
        self._cast: Cast | None = None
        self._absent: list[str] = []
        self._ticks = self._frames = self._packets = self._dropped = 0
        self._trouble, self._trouble_tick = "", 0
        family, self.address = resolve(target.host, target.port)
        # One socket throughout, because some receivers follow only the newest sender's port.
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        # A connected socket hears when nothing is listening, but would not survive a change of network.
        self._connected = ipaddress.ip_address(self.address[0]).is_loopback
        if self._connected:
            self._socket.connect(self.address)

    def send(self, frame: Frame) -> None:
        if frame.cast is not self._cast:
            self._recast(frame.cast)
        datagrams = self._stream.encode_events(frame)
        self._ticks += 1
        per_tick = min(self.target.rate / self._stage_rate, 1.0)
        due = math.ceil(self._ticks * per_tick - 1e-9) > math.ceil((self._ticks - 1) * per_tick - 1e-9)
        if due and (encoded := self._stream.encode(frame)):
            datagrams = datagrams + encoded
            self._frames += 1
        self._held.append(datagrams)
        if len(self._held) > round(self.target.delay * self._stage_rate):
            for datagram in self._held.popleft():
                if not self.is_muted:
                    self._send_one(datagram)

    def status(self) -> dict[str, Any]:
        recent = (
            self._ticks - self._trouble_tick < (REFUSAL_LASTS_S + 1 / self.target.rate) * self._stage_rate
        )
        problems = [
            *(f'"{actor}" is not on stage.' for actor in self._absent),
            self._trouble if recent else "",
        ]
        counts = {"frames": self._frames, "packets": self._packets, "dropped": self._dropped}
        return counts | {"problem": " ".join(filter(None, problems)) or None}

    def close(self) -> None:
        self._socket.close()

    def _recast(self, cast: Cast) -> None:
        wanted = self.target.actors
        self._cast = cast
        members = {
            row: member for row, member in enumerate(cast.members) if not wanted or member.id in wanted
        }
        self._absent = sorted(set(wanted) - {member.id for member in members.values()})
        self._stream.recast(members, cast)

    def _send_one(self, datagram: bytes) -> None:
        # A refusal is of an earlier datagram, so this one is tried again, or a new receiver would miss it.
        for _ in range(2):
            try:
                self._socket.send(datagram) if self._connected else self._socket.sendto(
                    datagram, self.address
                )
                self._packets += 1
                return
            except ConnectionError:
                self._trouble, self._trouble_tick = "Nothing is listening on that port.", self._ticks
            except BlockingIOError:
                break
            except OSError as error:
                self._trouble = f"It cannot be sent ({error.strerror})."
                self._trouble_tick = self._ticks
                break
        self._dropped += 1
