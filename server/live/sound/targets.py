"""Which sound device plays whom, as --sound and a show's outputs give it."""

import re
from contextlib import suppress
from typing import NamedTuple

from common.names import actor_id
from server.live.network.ports import AddressError
from server.live.outputs.targets import MAX_DELAY_S

DEFAULT_DEVICE = "default"
LEAST_DELAY_S = -0.1  # clips are known too late to play any earlier

# ALSA's names, such as front:CARD=PCH,DEV=0, hold both signs.
_FORM = re.compile(r"(?:(?P<actor>[^=:,]+)=)?(?P<device>.*?)(?:,\s*delay\s*=(?P<delay>.*))?", re.I | re.S)


class SoundTarget(NamedTuple):
    actor: str | None  # or else everyone
    device: str
    delay_s: float = 0.0


def parse_sound_target(text: str) -> SoundTarget:
    found = _FORM.fullmatch(text.strip())
    if not found or not found["device"].strip():
        raise AddressError("Write [ACTOR=]DEVICE, such as default or ada=CABLE.")
    delay_s = 0.0 if found["delay"] is None else _read_delay(found["delay"])
    return SoundTarget(found["actor"] and actor_id(found["actor"]), found["device"].strip(), delay_s)


def _read_delay(text: str) -> float:
    with suppress(ValueError):
        if LEAST_DELAY_S <= float(text) <= MAX_DELAY_S:
            return float(text)
    raise AddressError(
        f"A delay is in seconds, from {LEAST_DELAY_S:g} to {MAX_DELAY_S:g}, such as delay=0.08."
    )
