import subprocess
import sys
import time
from contextlib import contextmanager
from unittest.mock import MagicMock

import numpy as np
import pytest

from server.live.network.ports import AddressError
from server.live.sound.device import SoundOutput, choose_device
from server.live.sound.targets import SoundTarget, parse_sound_target
from tests.programs import require_program
from tests.server.live.listening import next_event, next_frame
from tests.server.live.serving import PATIENCE_S, eventually, launched, serving
from tests.sounds import EMPTY, tone, wav_of

RATE = 44_100
# As Windows lists them: once for each interface, and cut short by the oldest.
DEVICES = [
    {"index": index, "name": name, "hostapi": interface, "max_output_channels": channels}
    for index, (name, interface, channels) in enumerate(
        [
            ("CABLE Output (VB-Audio Virtual ", 0, 0),
            ("CABLE Input (VB-Audio Virtual C", 0, 2),
            ("Speakers (Realtek)", 0, 2),
            ("Speakers", 0, 2),
            ("CABLE Input (VB-Audio Virtual Cable)", 1, 2),
            ("Speakers (Realtek)", 1, 2),
        ]
    )
]


def test_a_device_is_not_blamed_for_the_time_that_the_server_was_suspended(monkeypatch):
    library = MagicMock(query_devices=lambda: [DEVICES[2] | {"default_samplerate": RATE}])
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    output, began_s, stopped = SoundOutput(SoundTarget(None, "default", 0)), time.perf_counter(), []
    for now_s in (60, 61, 62, 62.9, 63.1):  # and it never asks for samples
        monkeypatch.setattr(time, "perf_counter", lambda now_s=now_s: began_s + now_s)
        output.send(EMPTY)
        stopped.append(bool(output.status()["problem"]))
    assert stopped == [False] * 4 + [True]


def test_targets_are_read():
    texts = ["default", "default", "Guard #2=CABLE Input, delay=0.08", "front:CARD=PCH,DEV=0,delay=-0.05"]
    assert list(dict.fromkeys(map(parse_sound_target, texts))) == [
        SoundTarget(None, "default", 0),
        SoundTarget("guard_2", "CABLE Input", 0.08),
        SoundTarget(None, "front:CARD=PCH,DEV=0", -0.05),
    ]


@pytest.mark.parametrize(("text", "hint"), [("ada=", "ACTOR="), ("default,delay=80ms", "in seconds")])
def test_a_bad_target_is_explained(text, hint):
    with pytest.raises(AddressError, match=hint):
        parse_sound_target(text)


@pytest.mark.parametrize(
    ("name", "index"), [("Default", 2), ("cable", 1), ("Virtual Cable", 4), ("realtek", 2), ("speakers", 3)]
)
def test_a_device_is_found_by_a_part_of_its_name(name, index):
    assert choose_device(name, DEVICES, 2)["index"] == index


@pytest.mark.parametrize(
    ("name", "devices", "hint"),
    [
        ("speak", DEVICES, "(?s)Several.*Realtek"),
        ("hdmi", DEVICES, "CABLE Input"),
        ("default", [], "no sound"),
    ],
)
def test_a_device_that_cannot_be_found_is_explained(name, devices, hint):
    with pytest.raises(AddressError, match=hint):
        choose_device(name, devices, 2)


def test_the_want_of_portaudio_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(AddressError, match="libportaudio2"):
        SoundOutput(SoundTarget(None, "default"))


@contextmanager
def virtual_cables(folder):
    """A sound server of our own with two null devices, which keep real time, and settings that lead to it."""
    address, names = f"unix:{folder}/socket", ("wall", "cable")
    modules = [f"module-null-sink sink_name={name} rate={RATE} norewinds=1" for name in names]
    modules.append(f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1")
    devices = [f'pcm.{name} {{ type pulse server "{address}" device {name} }}' for name in names]
    devices.append("pcm.default wall")  # PortAudio insists on one
    (folder / "alsa.conf").write_text("\n".join(devices), encoding="utf-8")
    settings = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "PULSE_SERVER": address}
    command = [require_program("pulseaudio", "PulseAudio"), "-n", "--exit-idle-time=-1", "--disable-shm"]
    with subprocess.Popen([*command, *(f"--load={module}" for module in modules)], env=settings) as daemon:
        try:
            eventually((folder / "socket").exists)
            yield daemon, settings, {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "PULSE_SERVER": address}
        finally:
            daemon.kill()


def listen(device, settings):
    command = [require_program("parec", "PulseAudio's tools"), f"--device={device}.monitor", "--channels=1"]
    return subprocess.Popen(
        [*command, f"--rate={RATE}", "--latency-msec=5"], stdout=subprocess.PIPE, env=settings
    )


def first_sound(recorder):
    """When it came, on the wall clock, and its pitch."""
    deadline_s = time.time() + PATIENCE_S
    while not any(recorder.stdout.read(256)):
        assert time.time() < deadline_s
    came_s, samples = time.time(), np.frombuffer(recorder.stdout.read(RATE // 2), "<i2")
    return came_s, abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.slow
@pytest.mark.flaky(reruns=2)  # a stall of the machine starves the device
async def test_real_devices_play_on_the_stage_clock_and_may_vanish(tmp_path, session):
    with virtual_cables(tmp_path) as (daemon, pulse, alsa):
        with launched("--sound", "hdmi", **alsa) as refused:
            assert refused.process.wait(PATIENCE_S) == 1, refused.output
            assert "\n  wall\n  cable" in refused.output
        show = tmp_path / "show.toml"
        show.write_text(
            '[cast.ada]\n[cast.theo]\n[outputs]\nsound = ["theo=cab,delay=0.5"]', encoding="utf-8"
        )
        with serving(show, "--sound", "wall", **alsa) as server:
            wall, cable = listen("wall", pulse), listen("cable", pulse)
            socket = await session.ws_connect(server.ws_url)
            server.run_for(3)
            for actor, hertz, recorder, delay_s in (("ada", 440, wall, 0), ("theo", 660, cable, 0.5)):
                server.request("POST", f"/api/actors/{actor}/say", wav_of(tone(0.5, 16_000, hertz), 16_000))
                came_s, pitch = first_sound(recorder)
                clip = await next_event(socket, "audio.clip")
                frame = await next_frame(socket, lambda frame, clip=clip: frame.time >= clip["start"])
                late_s = came_s - (frame.wall_clock - frame.time + clip["start"] + delay_s)
                assert pitch == pytest.approx(hertz, abs=5) and abs(late_s) < 0.09

            daemon.kill()
            eventually(lambda: server.output.count("has stopped") == 2)
            server.cue({"cue": "say", "actor": "ada", "id": "on", "text": "Still here."})
            while (await next_event(socket, "speech.finished"))["id"] != "on":
                pass
            assert server.stop() == 0 and "Traceback" not in server.output
        for recorder in (wall, cable):
            recorder.communicate()
