"""Patterns, floods and ids, against a real stage that ticks only when a test says so."""

import asyncio
import json
import random
import time
from types import SimpleNamespace

import pytest

from common.errors import UserError
from server.cues import cue_name
from server.cues.parsing import parse_cues
from server.live.live_stage import LiveStage
from server.live.network.guard import Guard
from server.live.osc import inbox, receiver
from server.live.osc.echo import Echo
from server.live.osc.patterns import expand
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.ticker import Ticker
from tests.acting import RATE, cue, piece, stage_with
from tests.server.live.serving import osc_message

CAST = [cue("enter", who) for who in ("ada", "theo", "guard_1", "guard_2")]
THINGS = piece("mark", "door", position=[3, 3]), piece("prop", "cup", position=[1, 1])


@pytest.fixture(scope="module")
def cast():
    return stage_with(*CAST, *THINGS).world.cast


@pytest.fixture
async def desk(monkeypatch):
    monkeypatch.setattr(receiver, "PARSING_A_TICK_S", 60)  # so that a busy machine changes nothing
    monkeypatch.setattr(receiver.log, "filters", [])  # which would count these warnings against later tests
    stage = LiveStage()
    stage.take(parse_cues(CAST[:2]))
    broadcaster, refusals = Broadcaster(RATE, stage.step(), 0.0), []
    broadcaster.tell = lambda events: refusals.extend(
        e["error"] for e in events if e["event"] == "cue.failed"
    )
    ticker = Ticker(stage, broadcaster.publish)
    opened = receiver.OscReceiver(ticker, broadcaster, Guard(), Echo(ticker, broadcaster, list))

    def send(address, *arguments):
        opened.datagram_received(osc_message(f"/offbook/{address}", *arguments).dgram, ("127.0.0.1", 1))

    async def ticks(count=3):
        """The cues of each."""
        given = []
        for _ in range(count):
            ticker._tick(dt=60)
            for _ in range(3):
                await asyncio.sleep(0)
            given.append(broadcaster.latest.frame.cues)
        return given

    async def cues(count=3):
        return [given for tick in await ticks(count) for given in tick]

    return SimpleNamespace(send=send, ticks=ticks, cues=cues, refusals=refusals, ticker=ticker, door=opened)


@pytest.mark.parametrize(
    ("pattern", "meant"),
    [
        ("*/feel/happy", "ada/feel/happy theo/feel/happy guard_1/feel/happy guard_2/feel/happy"),
        ("{ada,mei,ada}/enter", "ada/enter mei/enter"),
        ("guard_?/calm", "guard_1/calm guard_2/calm"),
        ("guard_[!1]/{calm,hush}", "guard_2/calm guard_2/hush"),
        ("[a-c]*/say/Hello", "ada/say/Hello"),
        ("ada/mood/*", "ada/mood/pleasure ada/mood/arousal ada/mood/dominance"),
        ("ada/feel/fear*", "ada/feel/fear ada/feel/fears_confirmed"),
        ("ada/like/*", "ada/like/theo ada/like/guard_1 ada/like/guard_2"),
        ("ada/*/arousal", "ada/mood/arousal"),
        ("*/remove", "door/remove cup/remove"),
        ("*/pause", "stage/pause"),
    ],
)
def test_a_pattern_matches_what_can_take_its_cue(cast, pattern, meant):
    assert sorted(expand(f"/offbook/{pattern}", cast)) == sorted(f"/offbook/{end}" for end in meant.split())


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("/offbook/*", "matches nothing"),
        ("/offbook/ada*joy", "matches nothing"),
        ("/offbook/[ada/calm", "matches nothing"),
        ("/offbook/" + "*a" * 100 + "b/calm", "matches nothing"),
        ("/offbook/{ada/calm,theo/calm}", "no slash"),
        ("/offbook/{a,{b,c}}/calm", "no slash"),
        ("/offbook/" + "{a,b}" * 45 + "/calm", "at most 64"),
        ("/offbook/" + "{a,b}" * 4 + "*/calm", "at most 8"),
    ],
    ids=range(8),
)
def test_a_pattern_that_cannot_be_used_is_explained(cast, pattern, hint):
    with pytest.raises(UserError, match=hint):
        expand(pattern, cast)


async def test_a_flood_gives_one_value_a_tick_and_ends_on_the_newest(desk):
    for step in range(1001):
        desk.send("*/feel/joy", step / 1000)
        desk.send("ada/feel", "fear", step / 2000)
        desk.send("ada/look", step / 100, 1.0)
        desk.send("cue", json.dumps(cue("pose", face={"jawOpen": step / 1000})))
    first, second, third = await desk.ticks()
    assert (len(first), len(second), third) == (5, 5, [])
    assert [second[1].intensity, second[2].intensity, second[3].target] == [1, 0.5, [10, 1]]
    assert second[4].face == {"jawOpen": 1}


async def test_buttons_and_lines_are_never_merged_or_passed(desk):
    chance, sent = random.Random(1), []
    for number in range(600):
        if chance.random() < 0.1:
            desk.send(*chance.choice([("ada/look/theo", 1), ("ada/say", "Yes."), ("ada/hush",)]))
            desk.send("ada/look/theo", 0)
            sent.append(None)
        else:
            desk.send(f"ada/gain/{(layer := chance.choice(['noise', 'gaze']))}", number / 1000)
            sent.append((layer, number / 1000))

    def gains_at_each_button(steps):
        gains = {}
        return [dict(gains) for step in [*steps, None] if not step or gains.update([step])]

    given = [(c.layer, c.value) if cue_name(c) == "gain" else None for c in await desk.cues(8)]
    assert gains_at_each_button(given) == gains_at_each_button(sent)
    assert len(given) < len(sent) / 2


async def test_a_flood_of_buttons_is_bounded_and_lets_other_doors_in(desk):
    for _ in range(2 * inbox.MAX_WAITING):
        desk.send("ada/calm")
    asked = desk.ticker.ask(lambda stage: stage.tick)
    assert [len(tick) for tick in await desk.ticks(2)] == [64, 64] and asked.result() == 1
    assert 0 < len(desk.refusals) < 200 and "At most 5,000 OSC messages" in desk.refusals[0]


@pytest.mark.parametrize("by", ["osc", "another door"])
async def test_a_panic_goes_ahead_of_a_flood_and_cancels_it(desk, by):
    for _ in range(inbox.MAX_WAITING + 200):
        desk.send("ada/gesture/wave", 1)
    desk.send("stage/panic", 1) if by == "osc" else desk.ticker.take(parse_cues([{"cue": "panic"}]))
    desk.send("stage/panic", 0)
    desk.send("ada/feel/joy", 0.5, "id=panic")
    assert [list(map(cue_name, tick)) for tick in await desk.ticks(2)] == [["panic", "feel"], []]


async def test_a_repeated_id_runs_once_within_its_window(desk):
    for _ in range(3):
        desk.send("*/calm", "id=12")
        desk.send("cue", json.dumps([cue("hush", id=12), cue("stop", id="other")]))
        desk.send("mei/calm", "id=early")
    assert [(cue_name(c), c.actor) for c in await desk.cues()] == [
        ("calm", "ada"),
        ("calm", "theo"),
        ("stop", "ada"),
    ]
    assert len(desk.refusals) == 1

    desk.send("ada/calm", "id=early")
    desk.send("ada/calm", "id=12")
    assert [c.id for c in await desk.cues()] == ["early"], "A refused cue has not used its id."

    later_s = time.monotonic() + receiver.ID_WINDOW_S
    desk.door._ids.expire(later_s)
    desk.send("ada/calm", "id=12")
    assert [c.id for c in await desk.cues()] == ["12"]
