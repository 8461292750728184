import asyncio
import threading
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

import psutil
import pytest

from server import cues
from server.live.live_stage import LiveStage
from server.live.tick.frame_queue import MAX_WAITING_TICKS
from server.live.tick.ticker import MAX_QUEUED_CUES, Busy, Overtaken, Ticker, WallClock
from server.live.tick.timing import next_deadline
from server.stage.instant import apply
from server.stage.mind import minds
from tests.server.live.serving import eventually


@asynccontextmanager
async def running(ticker):
    task = asyncio.create_task(ticker.run())
    try:
        yield
    finally:
        task.cancel()


@pytest.mark.parametrize(
    ("now_s", "deadline_s", "missed"), [(10.1, 10.25, 0), (10.3, 10.25, 1), (11.1, 11.0, 4)]
)
def test_missed_deadlines_are_counted_and_not_caught_up(now_s, deadline_s, missed):
    assert next_deadline(10.0, now_s, dt=0.25) == (deadline_s, missed)


async def test_the_stage_is_touched_only_on_the_ticks_thread():
    stepped_on = set()
    ticker = Ticker(LiveStage(), lambda *_: None, [lambda frame: stepped_on.add(threading.get_ident())])
    async with running(ticker):
        asked_on = await ticker.ask(lambda stage: threading.get_ident())
    assert stepped_on == {asked_on} != {threading.get_ident()}


async def test_the_queue_is_bounded_and_empties():
    ticker = Ticker(LiveStage(), lambda *_: None)
    full = ticker.ask(lambda stage: None, cue_count=MAX_QUEUED_CUES)
    with pytest.raises(Busy, match="more slowly"):
        await ticker.take([cues.Enter(actor="ada")])
    async with running(ticker):
        await full
        await ticker.take([cues.Enter(actor="ada")])
        assert (await ticker.ask(lambda stage: stage.describe("ada")))["name"] == "Ada"


@pytest.mark.parametrize("at", [None, 0.05])
def test_a_fault_costs_only_its_cue(monkeypatch, caplog, at):
    real = apply.apply
    monkeypatch.setattr(apply, "apply", lambda cue, *rest: 1 / 0 if cue.id == 2 else real(cue, *rest))
    stage = LiveStage()
    stage.take([cues.Enter(actor="ada", id=0), *(cues.Calm(actor="ada", id=n, at=at) for n in (1, 2, 3))])
    events = [(event["id"], event["event"]) for _ in range(10) for event in stage.step().events]
    assert events == [(0, "cue.done"), (1, "cue.done"), (2, "cue.failed"), (3, "cue.done")]
    assert "ZeroDivisionError" in caplog.text


async def test_a_fault_in_a_request_goes_to_its_asker():
    ticker = Ticker(LiveStage(), lambda *_: None)
    async with running(ticker):
        with pytest.raises(ZeroDivisionError):
            await ticker.ask(lambda stage: 1 / 0)
        assert await ticker.ask(lambda stage: stage.tick) > 0


async def test_panic_overtakes_a_full_queue_and_cancels_its_cues_but_not_its_questions():
    ticker = Ticker(LiveStage(), lambda *_: None)
    question = ticker.ask(lambda stage: [type(cue) for cue in stage.given])
    backlog = ticker.take([cues.Enter(actor="ada")] * (MAX_QUEUED_CUES - 1))
    panic = ticker.take([cues.Panic()])
    async with running(ticker):
        await panic
        with pytest.raises(Overtaken):
            await backlog
        assert cues.Enter not in await question
        await ticker.take([cues.Enter(actor="ada")])


async def test_a_panic_in_a_list_that_is_refused_cancels_nothing():
    ticker = Ticker(LiveStage(), lambda *_: None)
    entrance, panic = (
        ticker.take([cues.Enter(actor="ada")]),
        ticker.take([cues.Panic(), cues.Calm(actor="x")]),
    )
    async with running(ticker):
        await entrance
    assert "no actor" in str(panic.exception())


async def test_a_loop_that_falls_behind_is_owed_few_frames_and_loses_no_news():
    frames, ticked = [], threading.Semaphore(0)
    stage, ticks = LiveStage(rate=240), 3 * MAX_WAITING_TICKS
    stage.take(
        [cues.Enter(actor="ada"), *(cues.Calm(actor="ada", id=n, at=n / 240) for n in range(1, ticks))]
    )
    ticker = Ticker(stage, lambda frame, _: frames.append(frame), [lambda _: ticked.release()])
    async with running(ticker):
        await asyncio.sleep(0)
        for _ in range(ticks + 1):
            assert ticked.acquire(timeout=60)  # which blocks the loop
        await ticker.ask(lambda stage: None)
    assert sum(frame.tick < ticks - 1 for frame in frames) == MAX_WAITING_TICKS - 1
    assert [event.get("id") for frame in frames for event in frame.events] == [None, *range(1, ticks)]


def test_a_fault_in_a_mind_costs_only_that_thought(monkeypatch, caplog):
    monkeypatch.setattr(minds, "think", lambda *_: 1 / 0)
    stage = LiveStage(rate=20)
    stage.take([cues.Enter(actor="ada"), cues.Autonomy(actor="ada")])
    assert [stage.step().tick for _ in range(60)] == list(range(60))
    assert 2 <= caplog.text.count("ZeroDivisionError: ") <= 5, "It tries again about once a second."


def test_a_suspended_server_skips_the_time_and_says_so(server):
    process, before, began_s = psutil.Process(server.process.pid), server.get("/api/status"), time.monotonic()
    process.suspend()
    time.sleep(0.5)
    process.resume()
    eventually(lambda: "overloaded, or was held up" in server.output)
    server.run_for(0.1)
    after = server.get("/api/status")
    assert after["skipped_ticks"] - before["skipped_ticks"] >= 25
    assert after["time"] - before["time"] < time.monotonic() - began_s - 0.3, "It does not catch up."


def test_the_wall_clock_is_even_on_a_coarse_system_clock_and_follows_one_that_is_set(monkeypatch):
    counter_s, epoch_s = 0.0, 1e9
    windows = SimpleNamespace(perf_counter=lambda: counter_s, time=lambda: epoch_s + counter_s * 64 // 1 / 64)
    monkeypatch.setattr("server.live.tick.ticker.time", windows)
    clock = WallClock()
    for tick in range(100):
        counter_s = tick / 60
        assert clock.now_s() == pytest.approx(epoch_s + counter_s, abs=1e-6)
    epoch_s += 3600
    assert clock.now_s() == pytest.approx(epoch_s + counter_s, abs=1 / 64)
