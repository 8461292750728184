"""Plays the speech on one of this machine's sound devices, through PortAudio."""

import logging
import time
from typing import Any

from server.live.network.ports import AddressError
from server.live.sound.mixer import Mixer
from server.live.sound.targets import DEFAULT_DEVICE, SoundTarget
from server.stage.frame import Frame
from voice.speech import Samples

# The callback is Python, and needs room to wait for the GIL. A line is announced 160 ms ahead.
LATENCY_S, BLOCK_S = 0.06, 0.02
GONE_S = 3.0  # without a request for samples

Device = dict[str, Any]
log = logging.getLogger(__name__)


class SoundOutput:
    def __init__(self, target: SoundTarget) -> None:
        library = _portaudio()
        device = choose_device(target.device, list(library.query_devices()), library.default.device[1])
        self.target, self.device_name = target, device["name"]
        self.label = f"Sound of {target.actor or 'everyone'} on {self.device_name}"
        self.is_muted, self._blocks = False, 0
        self._rate = round(device["default_samplerate"])
        self._mixer = Mixer(self._rate, target.actor)
        self._asked_s = self._sent_s = time.perf_counter()
        self._gone = False
        self._actor_checked = target.actor is None
        try:
            self._stream = library.OutputStream(
                self._rate,
                round(BLOCK_S * self._rate),
                device["index"],
                channels=min(2, device["max_output_channels"]),
                latency=LATENCY_S,
                callback=self._fill,
            )
            self._latency_s = self._stream.latency
            self._stream.start()
        except library.PortAudioError as error:
            raise AddressError(
                f'The sound device "{self.device_name}" cannot be opened ({error.args[0]}). '
                "Close any program that holds it, or choose another."
            ) from None

    def send(self, frame: Frame) -> None:
        now_s = time.perf_counter()
        if now_s - self._sent_s > GONE_S / 2 and not self._gone:
            self._asked_s = now_s  # it was this process that stood still, and the device could not ask
        self._sent_s = now_s
        was_gone = self._gone
        self._gone = now_s - self._asked_s > GONE_S
        if not self._gone:
            self._mixer.hear(frame, now_s + self.target.delay_s)
        elif not was_gone:
            self._mixer = Mixer(self._rate, self.target.actor)
        if not self._actor_checked:
            self._actor_checked = True
            if all(member.id != self.target.actor for member in frame.cast.members):
                log.warning('"%s" is not on stage, so "%s" is silent.', self.target.actor, self.device_name)

    def status(self) -> dict[str, Any]:
        problem = "The device has stopped. Remove this output, and add it again." if self._gone else None
        return {"packets": self._blocks, "problem": problem}

    def close(self) -> None:
        self._stream.close()

    def _fill(self, block: Samples, count: int, *_: object) -> None:
        # PortAudio's own times are zero with some drivers.
        self._asked_s = time.perf_counter()
        self._blocks += 1
        block[:] = self._mixer.render(count, self._asked_s + self._latency_s)[:, None]
        if self.is_muted:
            block[:] = 0


def default_device_name() -> str:
    library = _portaudio()
    return str(
        choose_device(DEFAULT_DEVICE, list(library.query_devices()), library.default.device[1])["name"]
    )


def choose_device(name: str, devices: list[Device], default_index: int) -> Device:
    """By its name or a part of it. Windows lists each device once for each of its sound interfaces."""
    outputs = [device for device in devices if device["max_output_channels"]]
    if not outputs:
        raise AddressError("This machine has no sound device. Listen on the page instead.")
    default = next((device for device in outputs if device["index"] == default_index), outputs[0])
    if name.lower() == DEFAULT_DEVICE:
        return default
    near = [device for device in outputs if name.casefold() in device["name"].casefold()]
    near = [device for device in near if name.casefold() == device["name"].casefold()] or near
    near = [device for device in near if device["hostapi"] == default["hostapi"]] or near
    if len({device["name"] for device in near}) == 1:
        return near[0]
    problem = "Several sound devices match" if near else "No sound device matches"
    names = "".join(f"\n  {name}" for name in dict.fromkeys(device["name"] for device in near or outputs))
    raise AddressError(f'{problem} "{name}". Give "default", or a part of one of these names:{names}')


def _portaudio() -> Any:
    """Imported only when it is wanted, because it looks at every device as it loads."""
    try:
        import sounddevice  # type: ignore[import-untyped]
    except Exception as error:  # which includes its own class of error
        raise AddressError(
            f"A sound output needs PortAudio, which did not load ({error}). "
            "On Debian or Ubuntu, run `sudo apt install libportaudio2`."
        ) from None
    return sounddevice
