"""What one control surface has been shown, and what it is in the middle of saying."""

import struct
from collections import deque
from collections.abc import Sequence

from cachetools import LRUCache, TTLCache

from server.live.osc.levels import Levels
from server.live.outputs.targets import EchoTarget
from server.live.outputs.template import Template, blank
from server.live.outputs.udp import Stream, UdpOutput
from server.stage.frame import Cast, CastMember, Frame

HELD_S = 0.5  # after its last message, a fader is taken to be still under a finger
REFLECTION_S = 1.0  # how late an echo may come back from a surface that sends whatever it is shown
MAX_REMEMBERED = 20_000


class ControlSurface:
    def __init__(self, host: str, lag_s: float = 0.0) -> None:
        self.host = host.removeprefix("::ffff:")
        self._shown: LRUCache[str, float] = LRUCache(MAX_REMEMBERED)
        self._held: TTLCache[str, bool] = TTLCache(MAX_REMEMBERED, HELD_S)
        self._echoes: TTLCache[bytes, bool] = TTLCache(MAX_REMEMBERED, REFLECTION_S + lag_s)

    def changes(self, levels: Levels) -> Levels:
        """Those of them that it should now be sent."""
        news = {
            at: level for at, level in levels.items() if self._shown.get(at) != level and at not in self._held
        }
        self._shown.update(news)
        self._echoes.update((level_message(*item), True) for item in news.items())
        return news

    def reflects(self, packet: bytes, address: str) -> bool:
        """Whether it is an echo come back. Each excuses one message, unless a hand is on the fader."""
        return address not in self._held and self._echoes.pop(packet, False)

    def touch(self, address: str) -> None:
        if self._shown.pop(address, None) is not None or address in self._held:
            self._held[address] = True

    def forget(self, address: str | None = None) -> None:
        """So that it is shown that address again, or all of them."""
        self._shown.pop(address, None) if address else self._shown.clear()


def level_message(address: str, level: float) -> bytes:
    return blank(address, 1)[0] + struct.pack(">f", level)


class _Outbox(Stream):
    """Filled on the event loop's thread, and emptied on the tick's."""

    def __init__(self) -> None:
        self.datagrams: deque[bytes] = deque()

    def recast(self, members: dict[int, CastMember], cast: Cast) -> None:
        pass

    def encode(self, frame: Frame) -> list[bytes]:
        return [self.datagrams.popleft() for _ in range(len(self.datagrams))]


class EchoOutput(UdpOutput):
    def __init__(self, label: str, target: EchoTarget, stage_rate: float) -> None:
        self._outbox = _Outbox()
        super().__init__(label, target, self._outbox, stage_rate)
        self.surface = ControlSurface(self.address[0], target.delay + 1 / target.rate)

    def actors(self, cast: Sequence[str]) -> Sequence[str]:
        return self.target.actors or cast

    def show(self, levels: Levels) -> None:
        if not self.is_muted and (news := self.surface.changes(levels)):
            self._outbox.datagrams += Template(blank(at, 1) for at in news).fill(list(news.values()))
