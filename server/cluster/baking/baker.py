"""A worker's part in bakes: it draws a row, bakes it in a process of its own, and then acknowledges it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError

from common.names import is_plain_name
from server.baking.job import Baked, BakeJob
from server.baking.line import bake_line
from server.baking.workers import Failure, TaskProcess
from server.cluster.baking.orders import QueuedRow, Result, clip_object, makings_of
from server.cluster.bus import RESULTS, ROWS, TROUBLE, Bus, download, explain, new_id, patiently

MOST_TRIES = 10  # of a row whose workers keep dying
IDLE_S = 30.0  # until an idle process gives its memory back

log = logging.getLogger(__name__)


class Baker:
    """Bakes one row at a time."""

    def __init__(self, bus: Bus, worker: str, scratch: Path) -> None:
        self._bus, self._worker, self._scratch = bus, worker, scratch
        self._bake = ""
        self._process: TaskProcess | None = None
        self._shared: dict[str, bytes] = {}  # avatars and clips, by their objects

    async def run(self) -> None:
        """Until cancelled."""
        with closing(self):
            async with self._bus.drawing(ROWS) as draw:
                while message := await self._next(draw):
                    try:
                        await self._attend(message)
                    except (*TROUBLE, msgspec.DecodeError) as error:  # it will come round again
                        log.warning("A row was left unfinished: %s", explain(error))

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._shared = None, {}

    async def _next(self, draw: Callable[[], Awaitable[Msg]]) -> Msg:
        with suppress(TimeoutError):
            return await asyncio.wait_for(draw(), IDLE_S)
        self.close()
        return await draw()

    async def _attend(self, message: Msg) -> None:
        bus = self._bus
        order = msgspec.json.decode(message.data, type=QueuedRow)
        if order.bake != self._bake:  # a process knows avatars by name, and another bake's may differ
            self.close()
            self._bake = order.bake
        async with bus.holding(message.reply):
            try:
                result = await self._result(order, message.metadata.num_delivered)
            except NotFoundError:  # it has been done by another, or withdrawn
                return await message.ack()
            except TROUBLE as error:
                result = Result(order.number, error=f"NATS refused its files: {explain(error)}.")
            await patiently(
                lambda: bus.jetstream.publish(RESULTS.subject(order.bake), msgspec.json.encode(result))
            )
        await message.ack()

    async def _result(self, order: QueuedRow, tries: int) -> Result:
        if tries > MOST_TRIES:
            return Result(order.number, error=f"It was begun {MOST_TRIES} times, and no worker finished it.")
        outcome = await self._outcome(order)
        if isinstance(outcome, Failure):
            return Result(order.number, error=f"{outcome.error} (On {self._worker}.)")
        name = f"{order.bake}/baked/{new_id()}"
        data = msgspec.msgpack.encode(outcome)
        await patiently(lambda: self._bus.bakes.put(name, data))
        return Result(order.number, name)

    async def _outcome(self, order: QueuedRow) -> Baked | Failure:
        store = self._bus.bakes
        try:
            job = msgspec.msgpack.decode(await patiently(lambda: download(store, order.job)), type=BakeJob)
        except msgspec.DecodeError as error:
            return Failure(f"The worker cannot read it ({error}). Give both machines the same Offbook.")
        if (ours := makings_of(job)) != order.makings:
            return Failure(f"It needs {order.makings}, but the worker has {ours}. Install the same on both.")
        if not is_plain_name(job.stem):
            return Failure("Its files are named by a path.")
        avatar = await self._fetch_shared(order.avatar) if order.avatar else b""
        clips = {id: await self._fetch_shared(clip_object(order.bake, id)) for id in job.clips}
        job = replace(job, player=replace(job.player, avatar=avatar), clips=clips)
        self._process = process = self._process or TaskProcess(self._scratch)
        log.info("Baking row %d of the bake %s.", order.number, order.bake)
        outcome: Baked | Failure = await asyncio.to_thread(process.run, bake_line, job)
        if process.poll() is not None:
            self.close()
        return outcome

    async def _fetch_shared(self, name: str) -> bytes:
        if name not in self._shared:
            self._shared[name] = await patiently(lambda: download(self._bus.bakes, name))
        return self._shared[name]
