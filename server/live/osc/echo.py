"""Tells control surfaces where their faders should stand. Nothing that arrives by OSC can add a surface."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from server.live.osc.levels import Levels, actor_levels, stage_levels
from server.live.osc.packets import address_of
from server.live.osc.space import ROOT
from server.live.osc.surface import ControlSurface, EchoOutput
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.ticker import Ticker

PERIOD_S = 0.1
MAX_ACTORS = 32  # that a surface which names none is told of
REFRESH = f"/{ROOT}/refresh"

log = logging.getLogger(__name__)


class Listener(Protocol):
    surface: ControlSurface

    def actors(self, cast: Sequence[str]) -> Sequence[str]: ...
    def show(self, levels: Levels) -> None: ...


class Echo:
    def __init__(
        self, ticker: Ticker, broadcaster: Broadcaster, outputs: Callable[[], Iterable[object]]
    ) -> None:
        self._ticker, self._broadcaster, self._outputs = ticker, broadcaster, outputs
        self.guests: set[Listener] = set()  # OSCQuery's, beside the outputs

    def absorbs(self, packet: bytes, sender: str) -> bool:
        """Takes note of a message, and says whether it is for the echo alone."""
        address = address_of(packet)
        host = sender.removeprefix("::ffff:")
        surfaces = [listener.surface for listener in self._listeners() if listener.surface.host == host]
        if address == REFRESH:
            for surface in surfaces:
                surface.forget()
            return True
        if any(surface.reflects(packet, address) for surface in surfaces):
            return True
        for surface in surfaces:
            surface.touch(address)
        return False

    async def run(self) -> None:
        while True:
            try:
                await asyncio.gather(self._go_round(), asyncio.sleep(PERIOD_S))
            except Exception:
                log.exception("A fault in Offbook cost an echo.")
                await asyncio.sleep(PERIOD_S)

    async def _go_round(self) -> None:
        """One actor a tick, so that a large cast slows the echo and never the stage."""
        if not (listeners := self._listeners()):
            return
        cast = [member.id for member in self._broadcaster.latest.frame.cast.members[:MAX_ACTORS]]
        wanting: dict[str, list[Listener]] = {}
        for listener in listeners:
            listener.show(stage_levels(self._ticker.status))
            for who in listener.actors(cast):
                wanting.setdefault(who, []).append(listener)
        for who, its_listeners in wanting.items():
            levels = await actor_levels(self._ticker, who)
            for listener in its_listeners:
                listener.show(levels)

    def _listeners(self) -> list[Listener]:
        return [*(output for output in self._outputs() if isinstance(output, EchoOutput)), *self.guests]
