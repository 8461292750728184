"""Puts a stage on the network."""

import asyncio
import gc
import logging
import socket
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from aiohttp import web

from server.live.health import HealthMonitor
from server.live.http.app import guarded_app, make_app
from server.live.http.clip_routes import ClipRoutes
from server.live.http.metrics import Metrics, count_failures, time_tick
from server.live.http.note_routes import NoteRoutes
from server.live.http.save_routes import SaveRoutes
from server.live.http.script_routes import script_routes
from server.live.http.show_routes import show_routes
from server.live.http.take_routes import TakeRoutes
from server.live.jobs.runner import JobRunner
from server.live.live_stage import LiveStage
from server.live.network.accepting import start_accepting
from server.live.network.guard import Guard
from server.live.osc.echo import Echo
from server.live.osc.query import OscQuery
from server.live.osc.receiver import OscReceiver
from server.live.output_manager import OutputManager
from server.live.script_reloader import ScriptReloader
from server.live.show_reloader import ShowReloader
from server.live.stream.broadcaster import Broadcaster
from server.live.tick import counters
from server.live.tick.ticker import Source, Ticker
from server.live.tracking.trackers import Trackers
from server.screenplay.notes.choices import Choices

# The tick waits this long for the GIL each time it has let go of it. Python's own is 5 ms.
SWITCH_INTERVAL_S = 0.0005
SHUTDOWN_S = 0.5  # how long requests in progress have to finish
MAX_ADDRESS_BYTES = 100_000  # an upload's transcript and timings are in its query

log = logging.getLogger(__name__)


@asynccontextmanager
async def on_air(
    stage: Source,
    http_port: socket.socket,
    osc_port: socket.socket,
    guard: Guard,
    outputs: OutputManager,
    takes: Path | None,
    trackers: Trackers | None = None,
    query_port: socket.socket | None = None,
) -> AsyncIterator[Ticker]:
    """Tick and serve for the length of the block. A fault in the tick itself ends the block."""
    first = stage.step()
    outputs.send(first)
    broadcaster = Broadcaster(stage.rate, first, time.time())
    choices = Choices()
    job_runner = JobRunner()
    ticker = Ticker(stage, broadcaster.publish, [outputs.send, choices.follow, count_failures])
    ticker.timing.on_tick = time_tick
    if voices := stage.voice_queue.voices if isinstance(stage, LiveStage) else None:
        voices.on_answer = counters.speech_latency.observe
    take_routes = TakeRoutes(takes, lambda: stage.production if isinstance(stage, LiveStage) else None)
    app = make_app(ticker, broadcaster, guard, take_routes, outputs, job_runner)
    show = ShowReloader(stage, ticker, outputs) if isinstance(stage, LiveStage) else None
    app.add_routes([*show_routes(show), *ClipRoutes(show).routes(), *script_routes(stage)])
    app.add_routes(Metrics(ticker, broadcaster, outputs, voices).routes())
    script = None
    if isinstance(stage, LiveStage) and takes:
        app.add_routes(SaveRoutes(stage, ticker, takes).routes())
        script = ScriptReloader(stage, ticker, stage.production) if stage.production else None
        app.add_routes(NoteRoutes(stage, script, choices, job_runner, takes, take_routes).routes())
    _favour_the_tick()
    async with asyncio.TaskGroup() as tasks, AsyncExitStack() as stack:
        stack.callback(tasks.create_task(ticker.run()).cancel)
        stack.callback(tasks.create_task(HealthMonitor(ticker.timing, broadcaster, outputs).run()).cancel)
        if show:
            stack.callback(tasks.create_task(show.keep_up()).cancel)
        if script:
            stack.callback(tasks.create_task(script.keep_up()).cancel)
        await serve_app(app, http_port, stack)
        echo = Echo(ticker, broadcaster, lambda: [line.output for line in outputs.open])
        stack.callback(tasks.create_task(echo.run()).cancel)
        receiver = OscReceiver(ticker, broadcaster, guard, echo)
        osc, _ = await asyncio.get_running_loop().create_datagram_endpoint(lambda: receiver, sock=osc_port)
        stack.callback(osc.close)
        if query_port:
            query = guarded_app(guard)
            query.add_routes(
                OscQuery(ticker, broadcaster, receiver, echo, osc_port.getsockname()[1]).routes()
            )
            await serve_app(query, query_port, stack)
        if trackers:
            await trackers.listen(stack)
        about = version("offbook"), http_port.getsockname()[1], len(first.cast.members), stage.rate
        log.info("Offbook %s is on air, on port %d, with %d actors at %g Hz.", *about)
        try:
            yield ticker
        finally:
            ran = broadcaster.latest.frame.time, ticker.timing.skipped_ticks
            log.info("Going off air at %.1f s of stage time. Ticks skipped: %d.", *ran)


async def serve_app(app: web.Application, port: socket.socket, stack: AsyncExitStack) -> None:
    # An access log would hold the token.
    runner = web.AppRunner(
        app, access_log=None, logger=log, shutdown_timeout=SHUTDOWN_S, max_line_size=MAX_ADDRESS_BYTES
    )
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await start_accepting(runner, port, stack)


def _favour_the_tick() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    # A full collection over all that Numba and aiohttp have loaded would last several ticks.
    gc.collect()
    gc.freeze()
    gc.enable()
