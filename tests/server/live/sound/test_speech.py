"""Speech from a real server, through real sockets."""

import base64
import io
import json
import os
import signal
import socket as sockets
import subprocess
import wave
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
import soundfile

from server.cues import MAX_AUDIO_BYTES, MAX_TEXT_LENGTH
from tests.programs import require_program
from tests.server.live.listening import messages_until, named, next_event, next_frame
from tests.server.live.serving import WINDOWS, eventually, serving
from tests.sounds import tone, wav_of
from voice.speech import to_pcm

FIXTURES = Path(__file__).parents[3] / "fixtures" / "audio"
BEEP = wav_of(tone(0.3, 16_000), 16_000)


def fetched(server, clip):
    response = server.request("GET", clip["audio"])
    assert (response.status, response.headers["Content-Type"]) == (200, "audio/wav")
    with wave.open(io.BytesIO(response.body)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, clip["sample_rate"])
        assert file.getnframes() == round(clip["seconds"] * clip["sample_rate"])
        return file.readframes(file.getnframes())


def is_same_sound(pcm, other):
    """A file's samples are rounded once on the way through."""
    return abs(np.frombuffer(pcm, "<i2") - np.frombuffer(other, "<i2")).max() <= 1


def upload(server, body, actor="ada", **fields):
    return server.request("POST", f"/api/actors/{actor}/say?{urlencode(fields)}", body)


async def test_a_clip_arrives_before_its_start(server, session):
    plain, inline = [await session.ws_connect(server.ws_url + query) for query in ("", "?audio=1")]
    server.osc("/offbook/ada/say", "*Hello*, café!", "theo")
    heard = await messages_until(inline, "speech.finished")
    [clip], [started], pieces = (named(heard, name) for name in ("audio.clip", "speech.started", "samples"))
    assert (started["text"], started["to"]) == ("Hello, café!", "theo")
    assert (clip["utterance"], clip["actor"]) == (started["utterance"], "ada")
    assert clip["start"] == pytest.approx(started["time"], abs=1 / 60)
    assert [word["text"] for word in clip["words"]] == ["Hello,", "café!"]
    spoken_s = [word["time"] for word in named(heard, "speech.word")]
    assert [word["start"] for word in clip["words"]] == pytest.approx(spoken_s, abs=1 / 60)
    next_one = next(m for m in heard[heard.index(pieces[0]) :] if not isinstance(m, dict))
    assert next_one.time < clip["start"] - 0.05
    assert b"".join(piece["pcm"] for piece in pieces) == fetched(server, clip)

    told = await messages_until(plain, "speech.finished")
    assert [c["audio"] for c in named(told, "audio.clip")] == [clip["audio"]] and not named(told, "samples")


async def test_a_latecomer_gets_the_rest_of_a_line_until_it_is_hushed(server, session):
    assert upload(server, wav_of(tone(8, 8000), 8000)).status == 200
    eventually(lambda: server.get("/api/actors/ada")["speaking"])
    server.run_for(0.2)
    socket = await session.ws_connect(f"{server.ws_url}?audio=1")
    *_, clip, piece = await messages_until(socket, "samples")
    assert piece["start"] == pytest.approx(clip["time"], abs=0.001) and piece["first"] > 1000
    server.osc("/offbook/ada/hush", 1.0)
    *_, silence = await messages_until(socket, "audio.silenced")
    after = await messages_until(socket, "speech.cancelled")
    assert (silence["utterance"], silence["time"]) == (clip["utterance"], after[-1]["time"])
    server.run_for(0.6)
    server.cue({"cue": "calm", "actor": "ada", "id": "last"})
    while (done := await messages_until(socket, "cue.done"))[-1].get("id") != "last":
        after += done
    assert not named(after + done, "samples")


async def test_a_stream_comes_back_whole_and_back_to_back(server, session):
    socket, pcm = await session.ws_connect(f"{server.ws_url}?audio=1"), to_pcm(tone(1.4, 16_000))
    await socket.send_json({"cue": "say", "actor": "ada", "open": True, "pcm_rate": 16_000})
    for start in range(0, len(pcm), 6400):
        audio = base64.b64encode(pcm[start : start + 6400]).decode()
        await socket.send_json({"cue": "append", "actor": "ada", "audio": audio})
    await socket.send_json({"cue": "append", "actor": "ada", "end": True})
    pieces = named(await messages_until(socket, "speech.finished"), "samples")
    assert b"".join(piece["pcm"] for piece in pieces) == pcm and pieces[0]["clip"] != pieces[-1]["clip"]
    for one, following in pairwise(pieces):
        assert following["start"] == pytest.approx(one["start"] + len(one["pcm"]) / 32_000, abs=1e-6)


async def test_curl_sends_a_file_too_large_for_json_with_the_fields_of_say(server, session, tmp_path):
    file, samples = tmp_path / "line.wav", np.zeros(45 * 48_000)
    samples[:48_000] = tone(1, 48_000)
    file.write_bytes(wav_of(samples, 48_000))
    socket = await session.ws_connect(server.ws_url)
    timings = json.dumps([{"word": "Да & no", "start": 0.1, "end": 0.9}])
    query = urlencode({"id": "7", "to": "Theo", "gestures": "0", "at": "0.5", "timings": timings})
    url = f"{server.url}api/actors/ada/say?{query}"
    curl = [require_program("curl", "curl"), "--silent", "--noproxy", "*", "--data-binary", f"@{file}", url]
    assert json.loads(subprocess.run(curl, capture_output=True, check=True).stdout) == {"taken": 1}
    clip, started = await next_event(socket, "audio.clip"), await next_event(socket, "speech.started")
    assert (started["id"], started["to"], started["text"]) == ("7", "theo", "Да & no")
    assert is_same_sound(fetched(server, clip), to_pcm(samples))


@pytest.mark.parametrize("name", ["browser.webm", "memo.m4a"])
async def test_a_browsers_or_a_phones_recording_can_be_uploaded(server, session, name):
    socket = await session.ws_connect(server.ws_url)
    assert upload(server, (FIXTURES / name).read_bytes()).status == 200
    assert (await next_event(socket, "audio.clip"))["seconds"] == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize(
    ("body", "fields", "hint"),
    [
        (b"line.wav", {}, "--data-binary @line.wav"),
        (b"", {}, "empty"),
        (b"", {"text": "You knew."}, "empty"),
        (BEEP, {"actor": "adda"}, 'no actor "adda"'),
        (BEEP, {"txet": "Hi"}, 'Did you mean "text"'),
        (BEEP, {"queue": "perhaps"}, "true or false"),
        (BEEP, {"at": "NaN"}, "a number from"),
        (BEEP, {"timings": "[{"}, '"start" and "end"'),
        (BEEP, {"text": "你" * (MAX_TEXT_LENGTH + 1)}, "5000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_explained(server, body, fields, hint):
    response = upload(server, body, **fields)
    assert response.status == 400 and hint in response.json["error"]


def test_an_upload_past_the_limit_is_refused_unread_and_an_unknown_clip_explained(server):
    response = server.request("POST", "/api/actors/ada/say", None, {"Content-Length": MAX_AUDIO_BYTES + 1})
    assert response.status == 413 and "64 MB" in response.json["error"]
    response = server.request("GET", "/audio/999999.wav")
    assert response.status == 404 and "no such clip" in response.json["error"]


def test_sound_is_behind_the_guard(server):
    for method, path in (("GET", "/audio/1.wav"), ("POST", "/api/actors/ada/say")):
        assert server.request(method, path, BEEP, {"Origin": "http://example.com"}).status == 403


def voice_processes(parent):
    pgrep = [require_program("pgrep", "procps"), "-P", str(parent)]
    found = subprocess.run(pgrep, capture_output=True, check=False)
    return [int(pid) for pid in found.stdout.split()]


def memory_mb(pid):
    return (
        int(subprocess.check_output([require_program("ps", "procps"), "-o", "rss=", "-p", str(pid)])) / 1000
    )


@pytest.mark.slow
@pytest.mark.skipif(WINDOWS, reason="It needs POSIX signals.")
async def test_killing_the_voice_mid_line_fails_only_that_cue(session):
    with serving("--token", "sesame") as server:
        assert server.output.count("offbook voices install") == 1
        [voice] = eventually(lambda: voice_processes(server.process.pid))
        socket = await session.ws_connect(f"{server.ws_url}?token=sesame")
        await socket.send_json(
            {"cue": "say", "actor": "ada", "id": "doomed", "text": "Listen. ", "open": True}
        )
        clip = await next_event(socket, "audio.clip")
        assert server.request("GET", clip["audio"]).status == 401
        await next_event(socket, "speech.started")
        # The voice is caught at work on the line's second piece by the memory that decoding it takes.
        silence, idle_mb = io.BytesIO(), memory_mb(voice)
        soundfile.write(silence, np.zeros(590 * 48_000, np.int16), 48_000, format="FLAC")
        audio = base64.b64encode(silence.getvalue()).decode()
        await socket.send_json({"cue": "append", "actor": "ada", "audio": audio, "end": True})
        eventually(lambda: memory_mb(voice) > idle_mb + 80)
        os.kill(voice, signal.SIGKILL)
        messages = await messages_until(socket, "cue.failed")
        assert (messages[-1]["id"], messages[-1]["reason"]) == ("doomed", "voice")

        await socket.send_json({"cue": "say", "actor": "theo", "text": "Go on."})
        messages += await messages_until(socket, "speech.finished")
        assert messages[-1]["spoken"] == "Go on." and len(named(messages, "cue.failed")) == 1
        frames_s = [message.wall_clock for message in messages if not isinstance(message, dict)]
        assert np.diff(frames_s).max() < 0.5

        [successor] = voice_processes(server.process.pid)
        assert server.stop() == 0 and "Traceback" not in server.output
        with pytest.raises(ProcessLookupError):
            os.kill(successor, 0)


@pytest.mark.slow
async def test_a_ten_minute_clip_and_a_stalled_download_hold_up_nobody(server, session):
    socket = await session.ws_connect(f"{server.ws_url}?audio=1")
    file = wav_of(tone(599, 48_000), 48_000)
    async with session.post(f"{server.url}api/actors/ada/say", data=io.BytesIO(file)) as response:
        assert response.status == 200
    clip = await next_event(socket, "audio.clip")
    with sockets.create_connection(("127.0.0.1", server.port)) as stalled:
        stalled.sendall(f"GET {clip['audio']} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        await next_frame(socket, lambda frame: frame.time > clip["start"] + 1)
        assert (await next_event(socket, "samples"))["start"] < clip["start"] + 10
    assert is_same_sound(fetched(server, clip), file[44:])
