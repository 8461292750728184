"""A bake's end of the work queue: its rows go out, and their files come back."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace
from nats.aio.msg import Msg

from common.names import is_plain_name
from server.baking.job import Baked, BakeJob
from server.baking.workers import Failure
from server.cluster.baking.orders import QueuedRow, Result, clip_object, makings_of
from server.cluster.bus import (
    RESULTS,
    ROWS,
    TROUBLE,
    Bus,
    BusError,
    connected,
    discard,
    download,
    explain,
    new_id,
    patiently,
)

TIDYING_S, LONG_WAIT_S = 10.0, 30.0

Key = TypeVar("Key")
log = logging.getLogger(__name__)


def bake_on_workers(
    nats: str, most_rows: int, jobs: Iterable[tuple[Key, BakeJob]]
) -> Generator[tuple[Key, Baked | Failure], None, None]:
    """Results as they come. Closing this withdraws the rows that are still waiting."""
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        try:
            spread: _Spread[Key] = runner.run(stack.enter_async_context(_spreading(nats)))
            for key, job in jobs:
                if len(spread.out) >= most_rows:
                    yield runner.run(spread.collect())
                runner.run(spread.send(key, job))
            while spread.out:
                yield runner.run(spread.collect())
        except TROUBLE as error:
            raise BusError(f"NATS refused a row: {explain(error)}. Run it again to go on.") from None
        finally:
            runner.run(stack.aclose())


class _Spread(Generic[Key]):
    def __init__(self, bus: Bus, bake: str, draw: Callable[[], Awaitable[Msg]]) -> None:
        self._bus, self._bake, self._draw = bus, bake, draw
        self.out: dict[int, tuple[Key, QueuedRow]] = {}
        self.shared: set[str] = set()  # the objects that hold avatars and clips
        self._sent = 0

    async def send(self, key: Key, job: BakeJob) -> None:
        bus, actor = self._bus, job.player
        avatar = f"{self._bake}/avatars/{actor.entrance.body}" if actor.avatar else ""
        if avatar:
            await self._share(avatar, actor.avatar)
        for id, data in job.clips.items():
            await self._share(clip_object(self._bake, id), data)
        self._sent += 1
        order = QueuedRow(self._bake, self._sent, f"{self._bake}/jobs/{self._sent}", avatar, makings_of(job))
        self.out[order.number] = key, order
        light = msgspec.msgpack.encode(
            replace(job, player=replace(actor, avatar=b""), clips=dict.fromkeys(job.clips, b""))
        )
        await patiently(lambda: bus.bakes.put(order.job, light))
        await patiently(lambda: bus.jetstream.publish(ROWS.subject(self._bake), msgspec.json.encode(order)))

    async def collect(self) -> tuple[Key, Baked | Failure]:
        """A row may be baked twice, when a worker that was given up comes back. The first result counts."""
        while True:
            message = await self._next_message()
            result = msgspec.json.decode(message.data, type=Result)
            if result.number in self.out:
                outcome = await self._outcome(result)
                key, order = self.out.pop(result.number)
                await self._settle(message, result.baked, order.job)
                return key, outcome
            await self._settle(message, result.baked)

    async def _share(self, name: str, data: bytes) -> None:
        if name not in self.shared:
            self.shared.add(name)
            await patiently(lambda: self._bus.bakes.put(name, data))

    async def _next_message(self) -> Msg:
        while True:
            with suppress(TimeoutError):
                return await asyncio.wait_for(self._draw(), LONG_WAIT_S)
            log.warning("No row has come back for %g s. Still waiting for a worker that bakes.", LONG_WAIT_S)

    async def _outcome(self, result: Result) -> Baked | Failure:
        if not result.baked:
            return Failure(result.error)
        baked = msgspec.msgpack.decode(
            await patiently(lambda: download(self._bus.bakes, result.baked)), type=Baked
        )
        return (
            baked if all(map(is_plain_name, baked.files)) else Failure("Its worker named a file by a path.")
        )

    async def _settle(self, message: Msg, *objects: str) -> None:
        with suppress(*TROUBLE):  # what is left is forgotten in time
            await message.ack()
            for name in filter(None, objects):
                await discard(self._bus.bakes, name)


@asynccontextmanager
async def _spreading(nats: str) -> AsyncIterator[_Spread[Key]]:
    bake = new_id()
    async with connected(nats) as bus:
        await bus.require_a_worker()
        async with bus.drawing(RESULTS, bake) as draw:
            spread: _Spread[Key] = _Spread(bus, bake, draw)
            try:
                yield spread
            finally:
                with suppress(*TROUBLE):
                    async with asyncio.timeout(TIDYING_S):
                        await bus.jetstream.delete_consumer(RESULTS.stream, bake)
                        # A row without its job is thrown away by whoever draws it.
                        for name in [*(order.job for _, order in spread.out.values()), *spread.shared]:
                            await discard(bus.bakes, name)
