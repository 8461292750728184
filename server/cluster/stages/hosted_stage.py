"""A stage's own process on the bus: it keeps the ticket, answers gateways and saves, until it is relieved.

The process that ticks is the one that keeps the ticket, so a stage that hangs is taken up elsewhere too.
"""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress

import msgspec
from nats.aio.msg import Msg
from yarl import URL

from server.cluster.bus import ANSWER_S, TROUBLE, Bus, BusError, connected, explain, patiently
from server.cluster.relay.answering import answering_calls
from server.cluster.stages import register
from server.cluster.stages.autosave import Autosave
from server.cluster.stages.lease import Lease
from server.live.stopping import STOP_SIGNALS
from server.live.tick.ticker import Ticker

LOOK_EVERY_S = 0.25

log = logging.getLogger(__name__)


class Assignment(msgspec.Struct, frozen=True):
    """What a worker tells a stage's process."""

    name: str
    record: register.StageRecord  # with this process as its holder
    receipt: str  # the ticket's reply subject
    folder: str  # an empty one, to unpack the show in
    takes: str
    host: str
    osc_allow: list[str]
    on_air_s: float  # no sooner, by the monotonic clock, since until then an earlier holder may be sending


class HostedStage:
    def __init__(self, nats: str, assignment: Assignment, lease: Lease, autosave: Autosave) -> None:
        self._nats, self._assignment, self._lease, self._autosave = nats, assignment, lease, autosave
        self._name, self._holder = assignment.name, assignment.record.holder
        self._is_relieved = False

    @asynccontextmanager
    async def around(
        self, on_air: AbstractAsyncContextManager[Ticker], address: URL, osc_port: int
    ) -> AsyncIterator[None]:
        """`address` is where the stage listens, with its token."""
        async with connected(self._nats) as bus, AsyncExitStack() as presence:
            await presence.enter_async_context(bus.answering(register.ping_subject(self._holder)))
            async with AsyncExitStack() as stack:
                await stack.enter_async_context(bus.holding(self._assignment.receipt))
                await stack.enter_async_context(answering_calls(bus, self._holder, address, self._autosave))
                await asyncio.sleep(self._assignment.on_air_s - time.monotonic())
                if not await self._lease.renew(bus):
                    raise BusError(register.RELIEVED)
                ticker = await stack.enter_async_context(on_air)
                live = {"is_live": True, "is_seized": False, "osc_port": osc_port, "error": ""}
                await patiently(lambda: register.amend(bus, self._name, self._holder, **live))
                keeping = self._autosave.run(bus, ticker, self._nats)
                for chore in (self._watch(bus), self._await_closing(bus), keeping):
                    stack.callback(asyncio.create_task(chore).cancel)
                try:
                    yield
                finally:
                    for number in STOP_SIGNALS:  # a service manager's signal is followed by the worker's word
                        signal.signal(number, signal.SIG_IGN)
                if not self._is_relieved and bus.nats.is_connected:
                    await self._autosave.finish(bus, ticker)
            await self._hand_on(bus)

    async def _watch(self, bus: Bus) -> None:
        try:
            while await self._lease.renew(bus):
                await asyncio.sleep(LOOK_EVERY_S)
            log.info(register.RELIEVED)
        except (*TROUBLE, msgspec.DecodeError) as error:  # it would never learn of a second copy
            log.error("NATS will not say who holds this stage (%s), so it ends here.", explain(error))
        self._is_relieved = True
        signal.raise_signal(signal.SIGTERM)

    async def _await_closing(self, bus: Bus) -> None:
        while True:
            with suppress(*TROUBLE, msgspec.DecodeError):  # which `_watch` deals with
                if (entry := await register.look_up(bus, self._name)) and entry.record.is_closing:
                    return signal.raise_signal(signal.SIGTERM)
            await asyncio.sleep(LOOK_EVERY_S)

    async def _hand_on(self, bus: Bus) -> None:
        """Once it is off air. Without this, the stage would move only when its ticket had lapsed."""
        with suppress(*TROUBLE):
            async with asyncio.timeout(ANSWER_S):
                if await register.release(bus, self._name, self._holder):
                    await bus.nats.publish(self._assignment.receipt, Msg.Ack.Nak)
