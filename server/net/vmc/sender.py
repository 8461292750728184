"""Streams one actor to one VMC receiver."""

import logging
import socket
from collections import deque

from server.net.ports import resolve
from server.net.vmc.faces import FACES
from server.net.vmc.targets import Target
from server.net.vmc.template import Template
from server.stage.frame import Cast, Frame

log = logging.getLogger(__name__)


class VmcSender:
    def __init__(self, target: Target, rate: float) -> None:
        self.target = target
        self._delay_ticks = round(target.delay_s * rate)
        self._held: deque[list[bytes]] = deque()  # each tick's bundles, until their delay is over
        self._template = Template(FACES[target.face])
        family, self._address = resolve(target.host, target.port)
        # One socket throughout, because some receivers follow only the newest sender's port.
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._cast: Cast | None = None
        self._row: int | None = None
        self._warned: set[str] = set()

    def send(self, frame: Frame) -> None:
        self._held.append(self._bundles(frame))
        if len(self._held) <= self._delay_ticks:
            return
        try:
            for bundle in self._held.popleft():
                self._socket.sendto(bundle, self._address)
        except (BlockingIOError, ConnectionError):
            pass  # A full buffer or an absent receiver costs this frame only.
        except OSError as error:
            self._warn_once(f"frames cannot be sent ({error.strerror}). Offbook will keep trying.")

    def close(self) -> None:
        self._socket.close()

    def _bundles(self, frame: Frame) -> list[bytes]:
        if frame.cast is not self._cast:
            rows = (row for row, member in enumerate(frame.cast.members) if member.id == self.target.actor)
            self._cast, self._row = frame.cast, next(rows, None)
        if self._row is None:
            self._warn_once(f'"{self.target.actor}" is not on stage. The stream runs whenever that actor is.')
            return []
        offsets_m = frame.cast.members[self._row].avatar.rig.offset
        return list(map(bytes, self._template.fill(frame.poses[self._row], offsets_m, frame.time)))

    def _warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            log.warning("VMC to %s:%d: %s", self.target.host, self.target.port, text)
