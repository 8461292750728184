"""When a hosted stage's work goes to the bus: every so often, before a change is acknowledged, and last."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import parse_qs, unquote

from aiohttp import hdrs

from server.cluster.bus import TROUBLE, Bus, connected, explain, patiently
from server.cluster.relay.calls import Call
from server.cluster.stages import register
from server.cluster.stages.checkpoints import Saver
from server.cluster.stages.mirror import Mirror
from server.cluster.stages.uploaded import send_uploaded
from server.live.live_stage import LiveStage
from server.live.output_manager import OutputManager
from server.live.tick.ticker import Ticker

MIRROR_EVERY_S, AFTER_FAILURE_S = 1.0, 10.0
LAST_FILES_S, LAST_SAVE_S = 120.0, 10.0  # together within `register.CLOSING_S`
READING_FILES = ("/api/takes", "/api/saves", "/api/script/retake", "/api/script/verdicts")
SAVE, FILES = "The stage's save", "The stage's takes and named saves"

log = logging.getLogger(__name__)


class Autosave:
    def __init__(
        self,
        name: str,
        record: register.StageRecord,
        stage: LiveStage,
        outputs: OutputManager,
        mirror: Mirror,
    ) -> None:
        self._record, self._stage, self._mirror = record, stage, mirror
        self._saver = Saver(name, record, stage, outputs)
        self._arrived = asyncio.Event()

    async def run(self, bus: Bus, ticker: Ticker, nats: str) -> None:
        """Until cancelled."""
        await asyncio.gather(self._keep_saving(bus, ticker), self._keep_mirroring(bus, nats))

    async def before(self, call: Call) -> None:
        if unquote(call.path).startswith(READING_FILES) or "take" in parse_qs(call.query):
            await self._arrived.wait()

    async def after(self, bus: Bus, call: Call) -> None:
        path = unquote(call.path)
        if path == "/api/show":
            await patiently(partial(send_uploaded, bus, self._record.opening))
        elif path.startswith("/api/script/") and call.method != hdrs.METH_GET:
            await patiently(partial(self._saver.save_notes, bus))
        elif (call.method, path) == (hdrs.METH_POST, "/api/saves") or (
            call.method in (hdrs.METH_PATCH, hdrs.METH_DELETE) and path.startswith("/api/takes/")
        ):
            await patiently(partial(self._mirror.send, bus))

    async def finish(self, bus: Bus, ticker: Ticker) -> None:
        """The stage plays on while its last take travels, so a long one makes the move no longer."""

        def end_take(_: object) -> None:
            recorder = self._stage.recorder
            assert recorder
            self._saver.was_recording = recorder.status()["on"]
            recorder.close()

        async with _trying(FILES, LAST_FILES_S):
            await ticker.ask(end_take, cue_count=0)
            await self._mirror.send(bus)
        async with _trying(SAVE, LAST_SAVE_S):
            await self._saver.save(bus, ticker)

    async def _keep_saving(self, bus: Bus, ticker: Ticker) -> None:
        while True:
            await asyncio.sleep(self._record.terms.save_every_s)
            if bus.nats.is_connected:
                async with _trying(SAVE):
                    await self._saver.save(bus, ticker)

    async def _keep_mirroring(self, bus: Bus, nats: str) -> None:
        while True:
            if self._mirror.is_behind:
                # On a connection of its own, or the lease's answers would queue behind a long take.
                async with _trying(FILES), connected(nats) as own:
                    await self._mirror.fetch(own)
            self._arrived.set()  # or cannot, for now
            rest_s = AFTER_FAILURE_S
            async with _trying(FILES):
                await patiently(partial(self._mirror.send, bus))
                rest_s = AFTER_FAILURE_S if self._mirror.is_behind else MIRROR_EVERY_S
            await asyncio.sleep(rest_s)


@asynccontextmanager
async def _trying(what: str, patience_s: float | None = None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(patience_s):
            yield
    except (*TROUBLE, OSError) as error:
        log.warning("%s could not be copied: %s", what, explain(error))
    except Exception:
        log.exception("%s could not be copied, for a fault in Offbook.", what)
