import asyncio
import json
import weakref

import numpy as np
import pytest

from server.avatars.registry import avatar_named
from server.live.stream.broadcaster import MAX_QUEUED_EVENTS, Broadcaster, ClientQueue
from server.live.stream.subscriptions import Subscription
from server.stage.frame import POSE, Cast, CastMember
from tests.server.live.listening import decode, named
from tests.sounds import EMPTY, clip_of


def seat_in(broadcaster):
    seat = ClientQueue(broadcaster)
    broadcaster.clients.add(seat)
    return seat.messages()


async def test_a_stalled_client_loses_the_oldest_events_and_is_told():
    broadcaster = Broadcaster(60, EMPTY, 0.0)
    messages = seat_in(broadcaster)
    broadcaster.tell([{"event": "cue.done", "id": number} for number in range(MAX_QUEUED_EVENTS + 3)])
    _, notice, oldest = [json.loads(await anext(messages)) for _ in range(3)]
    assert notice == {"event": "events.dropped", "count": 3} and oldest["id"] == 3


async def test_clients_share_one_encoding():
    broadcaster = Broadcaster(60, EMPTY, 0.0)
    one, other = [
        [await anext(messages) for _ in range(2)] for messages in (seat_in(broadcaster), seat_in(broadcaster))
    ]
    assert isinstance(one[1], bytes) and one[1] is other[1]


def crowd_frame(tick, *ids, cut=False):
    members = tuple(CastMember(name, name, avatar_named("ada"), 0) for name in ids)
    poses = np.zeros(len(ids), POSE)
    return EMPTY._replace(tick=tick, cut=cut, cast=Cast(len(ids), members), poses=poses)


async def heard_over(frames, **wish):
    """All that a client is sent after the hello, if it keeps up with these frames."""

    async def listen():
        async for message in seat.messages():
            heard.append(decode(message))

    broadcaster, heard = Broadcaster(60, frames[0], 0.0), []
    broadcaster.clients.add(seat := ClientQueue(broadcaster, subscription=Subscription(**wish)))
    listening = asyncio.create_task(listen())
    for frame in frames[1:]:
        await asyncio.sleep(0)
        broadcaster.publish(frame, 0.0)
    await asyncio.sleep(0)
    listening.cancel()
    return heard[1:]


@pytest.mark.parametrize(("rate", "gaps"), [(None, {1}), (500, {1}), (24, {2, 3}), (10, {6}), (0.5, {120})])
async def test_frames_are_thinned_evenly(rate, gaps):
    heard = await heard_over([crowd_frame(tick, "a") for tick in range(241)], rate=rate)
    assert set(np.diff([frame.tick for frame in heard])) == gaps
    assert len(heard) == 1 + 4 * min(rate or 60, 60)


async def test_a_cut_or_a_cast_does_not_wait_for_the_rate():
    frames = [crowd_frame(tick, *("ab" if tick < 5 else "abc"), cut=tick == 3) for tick in range(8)]
    heard = await heard_over(frames, actors=frozenset("a"), rate=1, others="places", others_rate=1)
    assert [m["event"] if isinstance(m, dict) else (m.magic, m.tick, m.flags, m.count) for m in heard] == [
        *[(b"OC", 0, 0, 1), (b"OB", 0, 0, 1), (b"OC", 3, 1, 1), (b"OB", 3, 1, 1)],
        *["cast", (b"OC", 5, 0, 2), (b"OB", 5, 0, 1)],
    ]


async def test_only_clients_with_the_same_wish_share_a_selection_which_goes_with_them():
    broadcaster = Broadcaster(60, crowd_frame(0, "a", "b"), 0.0)
    streams = [
        ClientQueue(broadcaster, subscription=Subscription(frozenset(name))).messages() for name in "aab"
    ]
    one, same, other = [[await anext(stream) for _ in range(2)][1] for stream in streams]
    assert one is same and one is not other
    kept = weakref.ref(broadcaster.selection(frozenset("a"), "none"))
    for stream in streams:
        await stream.aclose()
    assert kept() is None


async def test_sound_follows_the_choice_of_events():
    frames = [EMPTY, EMPTY._replace(clips=[clip := clip_of(np.zeros(800), 8000, 1.0)])]
    for actor, events, clips in [(clip.actor, "actors", 1), ("other", "actors", 0), ("other", "all", 1)]:
        heard = await heard_over(frames, actors=frozenset([actor]), events=events)
        assert len(named(heard, "audio.clip")) == clips


@pytest.mark.parametrize(("rate", "is_read", "dropped"), [(None, True, 0), (10, True, 0), (10, False, 9)])
async def test_only_frames_that_were_due_count_as_dropped(rate, is_read, dropped):
    broadcaster = Broadcaster(60, EMPTY, 0.0)
    broadcaster.clients.add(seat := ClientQueue(broadcaster, subscription=Subscription(rate=rate)))
    messages = seat.messages()
    await anext(messages)
    for tick in range(59):
        if is_read and tick % (60 // (rate or 60)) == 0:
            await anext(messages)
        broadcaster.publish(EMPTY, 0.0)
    assert seat.dropped_frames == dropped


async def test_frames_that_the_server_publishes_together_are_not_held_against_a_ready_client():
    broadcaster = Broadcaster(60, EMPTY, 0.0)
    broadcaster.clients.add(seat := ClientQueue(broadcaster))
    messages = seat.messages()
    await anext(messages), await anext(messages)
    ready = asyncio.ensure_future(anext(messages))
    await asyncio.sleep(0)
    for tick in (1, 2, 3):
        broadcaster.publish(EMPTY._replace(tick=tick), 0.0)
    assert decode(await ready).tick == 3 and seat.dropped_frames == 0


@pytest.mark.parametrize(("answers", "is_slow"), [(0, False), (1, True)])
async def test_a_client_that_never_answers_a_frame_is_not_slow(answers, is_slow):
    async def read(messages):
        async for _ in messages:
            pass

    broadcaster = Broadcaster(60, EMPTY, 0.0)
    broadcaster.clients.add(seat := ClientQueue(broadcaster, acks=True))
    reading = asyncio.create_task(read(seat.messages()))
    for tick in range(20):
        await asyncio.sleep(0)
        if tick < answers:
            seat.acknowledge()
        broadcaster.publish(EMPTY, 0.0)
    reading.cancel()
    assert bool(seat.dropped_frames) == is_slow
