"""The running totals behind /metrics. A process serves one stage, so any part may add to them."""

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

TICK_BUCKETS_S = (0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.5)
SPEECH_BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)

disable_created_metrics()  # type: ignore[no-untyped-call]
TOTALS = CollectorRegistry()


def _counter(name: str, about: str, *labels: str) -> Counter:
    return Counter(f"offbook_{name}", about, labels, registry=TOTALS)


def _histogram(name: str, about: str, buckets_s: tuple[float, ...]) -> Histogram:
    return Histogram(f"offbook_{name}_seconds", about, buckets=buckets_s, registry=TOTALS)


tick_length = _histogram("tick_duration", "How long a tick took.", TICK_BUCKETS_S)
tick_lateness = _histogram("tick_lateness", "How long after its deadline a tick began.", TICK_BUCKETS_S)
speech_latency = _histogram("speech_latency", "From ordering a sentence to having it.", SPEECH_BUCKETS_S)

dropped_frames = _counter("client_frames_dropped", "Frames that a slow client was due and did not get.")
dropped_events = _counter("client_events_dropped", "Events that a slow client did not get.")
taken_cues = _counter("cues_taken", "Cues that came over HTTP, the WebSocket or OSC, and were taken.")
failed_cues = _counter("cues_failed", "Cues that were taken and could not be carried out.", "reason")
failed_takes = _counter("recording_failures", "Takes that could not start, or were cut short.")

_refusals = _counter("cues_refused", "Messages of cues that were refused, each counted once.", "door")
http_refusals, websocket_refusals, osc_refusals = map(_refusals.labels, ("http", "websocket", "osc"))
