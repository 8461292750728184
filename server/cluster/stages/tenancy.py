"""A stage's own process on the bus: it keeps the ticket, answers gateways and saves, until it is relieved.

The process that ticks is the one that keeps the ticket, so a stage that hangs is taken up elsewhere too.
"""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress

import msgspec
from nats.aio.msg import Msg
from yarl import URL

from server.cluster.bus import ANSWER_S, TROUBLE, Bus, BusError, connected, explain, patiently
from server.cluster.relay.answering import answering_calls
from server.cluster.stages import register
from server.cluster.stages.checkpoints import Saver
from server.net.stopping import STOP_SIGNALS
from server.net.ticker import Ticker

LOOK_EVERY_S, LAST_SAVE_S = 0.25, 10.0
RELIEVED = "This stage was closed, or has passed to another worker."

log = logging.getLogger(__name__)


class Posting(msgspec.Struct, frozen=True):
    """What a worker tells a stage's process."""

    name: str
    record: register.Record  # with this process as its holder
    receipt: str  # the ticket's reply subject
    folder: str  # an empty one, to unpack the show in
    takes: str
    host: str
    osc_allow: list[str]


class Tenancy:
    def __init__(self, nats: str, posting: Posting, saver: Saver) -> None:
        self._nats, self._posting, self._saver = nats, posting, saver
        self._name, self._holder = posting.name, posting.record.holder
        self._is_relieved = False

    @asynccontextmanager
    async def around(
        self, on_air: AbstractAsyncContextManager[Ticker], address: URL, osc_port: int
    ) -> AsyncIterator[None]:
        """`address` is where the stage listens, with its token."""
        async with connected(self._nats) as bus:
            async with AsyncExitStack() as stack:
                await stack.enter_async_context(bus.holding(self._posting.receipt))
                await stack.enter_async_context(bus.answering(register.ping_subject(self._holder)))
                await stack.enter_async_context(answering_calls(bus, self._holder, address))
                if await patiently(lambda: register.is_relieved(bus, self._name, self._holder)):
                    raise BusError(RELIEVED)
                ticker = await stack.enter_async_context(on_air)
                live = {"is_live": True, "osc_port": osc_port, "error": ""}
                await patiently(lambda: register.amend(bus, self._name, self._holder, **live))
                chores = [asyncio.create_task(self._watch(bus)), asyncio.create_task(self._save(bus, ticker))]
                try:
                    yield
                finally:
                    for number in STOP_SIGNALS:  # a service manager's signal is followed by the worker's word
                        signal.signal(number, signal.SIG_IGN)
                    for chore in chores:
                        chore.cancel()
                if not self._is_relieved and bus.nats.is_connected:
                    with suppress(*TROUBLE):
                        await asyncio.wait_for(self._saver.save(bus, ticker), LAST_SAVE_S)
            await self._hand_on(bus)

    async def _watch(self, bus: Bus) -> None:
        try:
            while not await patiently(lambda: register.is_relieved(bus, self._name, self._holder)):
                await asyncio.sleep(LOOK_EVERY_S)
            log.info(RELIEVED)
        except (*TROUBLE, msgspec.DecodeError) as error:  # it would never learn of a second copy
            log.error("NATS will not say who holds this stage (%s), so it ends here.", explain(error))
        self._is_relieved = True
        signal.raise_signal(signal.SIGTERM)

    async def _save(self, bus: Bus, ticker: Ticker) -> None:
        while True:
            await asyncio.sleep(self._posting.record.terms.save_every_s)
            try:
                if bus.nats.is_connected:
                    await self._saver.save(bus, ticker)
            except TROUBLE as error:
                log.warning("NATS did not take the stage's save: %s", explain(error))
            except Exception:
                log.exception("A fault in Offbook cost a save.")

    async def _hand_on(self, bus: Bus) -> None:
        """Once it is off air. Without this, the stage would move only when its ticket had lapsed."""
        with suppress(*TROUBLE):
            async with asyncio.timeout(ANSWER_S):
                if await register.release(bus, self._name, self._holder):
                    await bus.nats.publish(self._posting.receipt, Msg.Ack.Nak)
