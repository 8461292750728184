"""GET /metrics, for Prometheus. Whatever is kept anyway is read at the scrape, and costs the tick nothing."""

from collections.abc import Iterator
from importlib.metadata import version

import psutil
from aiohttp import hdrs, web
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from server.live.output_manager import KINDS, OutputManager
from server.live.stream.broadcaster import Broadcaster
from server.live.tick import counters
from server.live.tick.ticker import Ticker
from server.stage.frame import Frame
from voice.worker import VoiceWorker


def count_failures(frame: Frame) -> None:
    for event in frame.events:
        if event["event"] == "cue.failed":
            counters.failed_cues.labels(event.get("reason", "refused")).inc()
        elif event["event"] == "recording.failed":
            counters.failed_takes.inc()


def time_tick(length_s: float, lateness_s: float) -> None:
    counters.tick_length.observe(length_s)
    counters.tick_lateness.observe(lateness_s)


class Metrics(Collector):
    def __init__(
        self, ticker: Ticker, broadcaster: Broadcaster, outputs: OutputManager, voices: VoiceWorker | None
    ) -> None:
        self._ticker, self._broadcaster, self._outputs, self._voices = ticker, broadcaster, outputs, voices
        self._version = version("offbook")
        self._process = psutil.Process()

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/metrics", self.scrape)]

    async def scrape(self, request: web.Request) -> web.Response:
        encode, content_type = choose_encoder(request.headers.get(hdrs.ACCEPT, ""))
        return web.Response(body=encode(self), headers={hdrs.CONTENT_TYPE: content_type})

    def collect(self) -> Iterator[Metric]:
        yield _gauges("build_info", "The version that is running.", "version", {self._version: 1})
        yield from counters.TOTALS.collect()
        yield from self._of_stage()
        yield from self._of_recording()
        yield from self._of_outputs()
        yield from self._of_voices()
        yield from self._of_process()

    def _of_stage(self) -> Iterator[Metric]:
        timing, actors = self._ticker.timing, self._broadcaster.latest.frame.cast.members
        yield _counter("ticks_skipped", "Deadlines that passed with no tick.", timing.skipped_ticks)
        yield _gauge("overloaded", "1 while ticks are often skipped.", timing.overloaded)
        yield _gauge("paused", "1 while the stage's clock is held.", self._ticker.status["paused"])
        yield _gauge("actors", "Actors on stage.", len(actors))
        yield _gauge("clients", "WebSocket clients of the stage.", len(self._broadcaster.clients))

    def _of_recording(self) -> Iterator[Metric]:
        take = self._ticker.status.get("recording", {})
        yield _gauge("recording", "1 while a take is being recorded.", take.get("on", False))
        yield _gauge("recording_error", "1 while the latest take has an error.", bool(take.get("error")))
        yield _gauge(
            "recording_saved_seconds", "How much of the latest take is on disk.", take.get("seconds", 0)
        )

    def _of_outputs(self) -> Iterator[Metric]:
        opened, failing = dict.fromkeys(KINDS, 0), dict.fromkeys(KINDS, 0)
        for line in self._outputs.open:
            opened[line.kind] += 1
            failing[line.kind] += bool(line.output.status()["problem"])
        yield _gauges("outputs", "Outputs that are open.", "kind", opened)
        yield _gauges("outputs_failing", "Outputs that have a problem.", "kind", failing)

    def _of_voices(self) -> Iterator[Metric]:
        restarts, pid = (self._voices.restarts, self._voices.pid) if self._voices else (0, None)
        try:
            memory = psutil.Process(pid).memory_info().rss if pid else 0
        except psutil.Error:  # it has just died
            memory = 0
        yield _counter("voice_restarts", "Times that the voice process was replaced.", restarts)
        yield _gauge("voice_resident_memory_bytes", "The voice process's memory.", memory)

    def _of_process(self) -> Iterator[Metric]:
        """Under Prometheus's usual names. Its own collector of these works only on Linux."""
        process = self._process
        yield GaugeMetricFamily(
            "process_resident_memory_bytes", "Resident memory.", process.memory_info().rss
        )
        yield CounterMetricFamily(
            "process_cpu_seconds", "User and system time.", sum(process.cpu_times()[:2])
        )
        yield GaugeMetricFamily("process_start_time_seconds", "In Unix time.", process.create_time())


def _counter(name: str, about: str, value: float) -> Metric:
    return CounterMetricFamily(f"offbook_{name}", about, value)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"offbook_{name}", about, value)


def _gauges(name: str, about: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(f"offbook_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
