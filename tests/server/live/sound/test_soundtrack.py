import numpy as np

from server.live.stream.broadcaster import Broadcaster, ClientQueue
from server.live.stream.soundtrack import KEPT_BYTES, Soundtrack
from server.stage.frame import Clip
from tests.server.live.listening import decode, named
from tests.sounds import EMPTY, clip_of, frame_at
from voice.speech import SpeechAudio

RATE = 8000
NOISE = np.random.default_rng(1).uniform(-1, 1, 10 * RATE)


async def seated(broadcaster, audio=True):
    """A client that reads up to the next frame each time it is asked."""
    seat = ClientQueue(broadcaster, audio=audio)
    broadcaster.clients.add(seat)
    stream = seat.messages()
    await anext(stream)

    async def read():
        messages = []
        while isinstance(message := decode(await anext(stream)), dict):
            messages.append(message)
        return messages

    return read


async def test_a_long_clip_comes_whole_and_early_in_small_pieces_between_frames():
    broadcaster, clip = Broadcaster(10, EMPTY, 0.0), clip_of(NOISE, RATE, 0.16)
    read, plain = await seated(broadcaster), await seated(broadcaster, audio=False)
    pcm = b""
    for tick in range(100):
        broadcaster.publish(frame_at(tick / 10, *[clip][tick:]), 0.0)
        assert [message["event"] for message in await plain()] == ["audio.clip"][tick:]
        pieces = named(await read(), "samples")
        assert len(pieces) <= 1
        for piece in pieces:
            assert piece["first"] == len(pcm) // 2 and piece["start"] == 0.16 + piece["first"] / RATE
            assert 0.15 < piece["start"] - tick / 10 <= 2 and len(piece["pcm"]) <= RATE
            pcm += piece["pcm"]
    assert pcm == clip.speech.pcm


async def test_a_new_or_slow_client_gets_what_is_still_to_sound():
    broadcaster, long = Broadcaster(60, EMPTY, 0.0), clip_of(NOISE, RATE, 1.0, "long")
    slow = await seated(broadcaster)
    broadcaster.publish(
        frame_at(0.5, clip_of(NOISE[:RATE], RATE, 1, "over"), long, long._replace(utterance="cut")), 0
    )
    broadcaster.publish(frame_at(4.0, clip_of(NOISE, RATE, 5, "stillborn"), silenced=["cut", "stillborn"]), 0)
    for read in (slow, await seated(broadcaster)):
        messages = await read()
        assert [clip["utterance"] for clip in named(messages, "audio.clip")] == ["long"]
        [piece] = named(messages, "samples")
        assert piece["start"] == 4 and long.speech.pcm[2 * 3 * RATE :].startswith(piece["pcm"])


async def test_a_line_that_a_replay_announces_again_comes_after_its_silence():
    broadcaster = Broadcaster(60, frame_at(2, clip_of(NOISE, RATE, 2)), 0.0)
    read = await seated(broadcaster, audio=False)
    [before] = await read()
    broadcaster.publish(frame_at(1, silenced=["ada-1-1"]), 0.0)
    broadcaster.publish(frame_at(1.1, clip_of(NOISE, RATE, 2)), 0.0)
    silence, again = await read()
    assert silence == {"time": 1, "event": "audio.silenced", "utterance": "ada-1-1"}
    assert again["utterance"] == before["utterance"] and again["clip"] != before["clip"]


def test_old_clips_give_way_but_never_one_that_is_still_to_sound():
    soundtrack, speech = Soundtrack(), SpeechAudio(bytes(KEPT_BYTES // 20), 48_000)
    soundtrack.follow(frame_at(0, Clip("far ahead", "ada", 1e6, speech)))
    for number in range(2, 40):
        soundtrack.follow(frame_at(100 * number, Clip("near", "ada", 100 * number, speech)))
    assert [number for number in range(1, 40) if soundtrack.find(number)] == [1, *range(21, 40)]
