"""Speech from a real server: live through the component, and to the sample on a made-up clock."""

import base64
import json
import struct
import subprocess

import aiohttp
import numpy as np
import pytest

from tests.avatars import Remade
from tests.clients.unity.playing import imported
from tests.server.live.listening import decode, named
from tests.server.live.serving import PATIENCE_S, eventually

pytestmark = pytest.mark.slow

RATE, DEVICE_RATE, BLOCK = 22050, 48000, 1024
AHEAD_S, LOCAL_OVER_STAGE_S = 0.02, 5000


def sweep(times_s):
    """It never repeats, so only the right moment matches."""
    return 0.5 * np.sin(2 * np.pi * (200 + 60 * times_s) * times_s)


def line_of(samples):
    pcm = base64.b64encode(np.round(samples * 32767).astype("<i2").tobytes()).decode()
    return {"cue": "say", "actor": "ada", "audio": pcm, "pcm_rate": RATE}


def test_a_line_sounds_from_its_start_on_its_own_actor_until_it_is_cancelled(server, player):
    for name in ("ada", "theo"):
        player.add(name, imported(Remade()), server.port, delay=0.3)
    player.next("theo", "peak")
    times_s = np.arange(40 * RATE) / RATE
    server.cue(line_of(sweep(times_s % 1) * np.where(times_s < 0.3, 0.4, 1)))
    player.next("ada", "peak", lambda peak: peak > 0.45)
    assert any(0.19 < line["peak"] < 0.21 for line in player.all("ada", "peak")), "Its quiet start was heard."

    player.call("ada", "Hush")
    player.next("ada", "event", lambda event: event == "speech.cancelled", since=0)
    since = len(player.told)
    eventually(lambda: len(player.all("ada", "peak", since)) > 70)
    assert not any(line["peak"] for line in player.all("ada", "peak", since)[35:])
    assert not any(line["peak"] for line in player.all("theo", "peak"))


async def recorded(server):
    """The messages of a line that is cancelled after 1.5 s."""
    async with aiohttp.ClientSession() as session, session.ws_connect(server.ws_url + "?audio=1") as socket:
        raw, messages, end_s = [], [], np.inf
        await socket.send_json(line_of(sweep(np.arange(20 * RATE) / RATE)))
        while not messages or getattr(messages[-1], "time", 0) < end_s:
            raw.append((await socket.receive(PATIENCE_S)).data)
            messages.append(decode(raw[-1]))
            for clip in named(messages[-1:], "audio.clip"):
                await socket.send_json({"cue": "hush", "actor": "ada", "at": clip["start"] + 1.5})
            for silenced in named(messages[-1:], "audio.silenced"):
                end_s = silenced["time"] + 0.4
        return raw, messages


def heard(built, raw, messages):
    """Messages come up to 30 ms late, and the device asks for its blocks two at a time."""
    times_s = [message.time for message in messages if not isinstance(message, dict)]
    steps, now_s, chance = [], times_s[0], np.random.default_rng(1)
    for data, message in zip(raw, messages, strict=True):
        if isinstance(message, dict):
            now_s = max(now_s, message.get("time", 0))
        else:
            late_s = chance.uniform(0, 0.03) if len(steps) % 8 > 1 else 0
            now_s = max(now_s, message.time + late_s)
            data = data[:24] + struct.pack("<d", 1e6 + message.time) + data[32:]  # noqa: PLW2901
        content = {"text": data} if isinstance(data, str) else {"bytes": base64.b64encode(data).decode()}
        steps.append({"at": now_s + LOCAL_OVER_STAGE_S, **content})
    for block in range(int((times_s[-1] - times_s[0]) * DEVICE_RATE / BLOCK)):
        asked_s = times_s[0] + (block + block % 2) * BLOCK / DEVICE_RATE
        steps.append({"at": asked_s + LOCAL_OVER_STAGE_S, "ahead": AHEAD_S})
    script = "\n".join(map(json.dumps, sorted(steps, key=lambda step: step["at"])))
    command = ["mono", built / "Listener.exe", "Ada"]
    samples = np.frombuffer(
        subprocess.run(command, input=script.encode(), capture_output=True, check=True).stdout, "<f4"
    )
    return times_s[0] + AHEAD_S + np.arange(len(samples)) / DEVICE_RATE, samples


async def test_samples_come_early_sound_at_their_stage_time_and_fade_on_a_cancel(server, built):
    raw, messages = await recorded(server)
    start_s, cancel_s = (
        named(messages, "audio.clip")[0]["start"],
        named(messages, "audio.silenced")[0]["time"],
    )
    stage_s, samples = heard(built, raw, messages)
    assert not samples[stage_s < start_s - 0.001].any()
    spoken = (stage_s > start_s + 0.001) & (stage_s < cancel_s)
    assert abs(samples - sweep(stage_s - start_s))[spoken].max() < 0.002
    assert not samples[stage_s > cancel_s + 0.1].any()
    assert abs(np.diff(samples)).max() < 0.03, "There is no click."
