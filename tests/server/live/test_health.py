import logging
from contextlib import closing
from types import SimpleNamespace

import pytest

from server.live.health import CALM_LOOKS, HealthMonitor
from server.live.output_manager import OutputManager
from server.live.tick.timing import TickTiming
from tests.acting import cue
from tests.server.live.serving import WINDOWS, receiver
from tests.taking import frames_of


@pytest.fixture
def show(caplog):
    caplog.set_level(logging.INFO, "server.live.health")
    timing, events = TickTiming(60), []
    broadcaster = SimpleNamespace(
        rate=60, tell=events.extend, latest=SimpleNamespace(frame=SimpleNamespace(time=7))
    )
    with closing(OutputManager(60)) as outputs:
        yield SimpleNamespace(
            timing=timing, events=events, outputs=outputs, watch=HealthMonitor(timing, broadcaster, outputs)
        )


def test_an_overload_is_told_once_and_so_is_its_end(show, caplog):
    states = []
    for skipped in (2, 30, 0, 30, *[1] * CALM_LOOKS):
        show.timing.note(0.5, 0.0, missed=skipped + 1)
        show.watch.look(since_s=1)
        states.append(show.timing.status()["overloaded"])
    assert states == [False, *[True] * (2 + CALM_LOOKS), False]
    assert show.events == [
        {"time": 7, "event": "stage.overloaded", "skipped": 30},
        {"time": 7, "event": "stage.recovered", "skipped": 60 + CALM_LOOKS},
    ]
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]


def test_the_status_has_the_percentiles_of_lateness():
    timing = TickTiming(60)
    for late_ms in range(101):
        timing.note(0.002, late_ms / 1000, missed=0)
    assert timing.status()["lateness_ms"] == {"median": 50, "p99": 99, "worst": 100}


@pytest.mark.skipif(WINDOWS, reason="Windows does not tell a sender that nothing is listening.")
def test_a_receiver_that_goes_and_returns_is_logged_once_each_way(show, caplog):
    frames = frames_of(cue("enter"), seconds=2)

    def play():
        for _ in range(2):
            for frame in frames:
                show.outputs.send(frame)
            show.watch.look(since_s=1)

    with receiver() as first:
        port = first.getsockname()[1]
        label = show.outputs.add("livelink", f"ada=127.0.0.1:{port}", None).output.label
        play()
    play()
    with receiver(port):
        play()
    assert caplog.messages == [f"{label}: Nothing is listening on that port.", f"{label} is working."]
