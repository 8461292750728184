"""Which sound device plays whom, as --sound and a show's outputs give it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from server.net.delays import read_delay
from server.net.ports import AddressError
from server.stage.names import actor_id

DEFAULT_DEVICE = "default"
LEAST_DELAY_S = -0.1  # clips are known too late to play any earlier

# ALSA's names, such as front:CARD=PCH,DEV=0, hold both signs.
_FORM = re.compile(r"(?:(?P<actor>[^=:,]+)=)?(?P<device>.*?)(?:,\s*delay\s*=(?P<delay>.*))?", re.I | re.S)


class SoundTarget(NamedTuple):
    actor: str | None  # or else everyone
    device: str
    delay_s: float = 0.0


def parse_sound_targets(texts: Iterable[str]) -> list[SoundTarget]:
    return list(dict.fromkeys(map(_parse, texts)))


def _parse(text: str) -> SoundTarget:
    found = _FORM.fullmatch(text.strip())
    if not found or not found["device"].strip():
        raise AddressError(f'--sound takes [ACTOR=]DEVICE, such as default or ada=CABLE, not "{text}".')
    delay_s = 0.0 if found["delay"] is None else read_delay(found["delay"], f"--sound {text}", LEAST_DELAY_S)
    return SoundTarget(found["actor"] and actor_id(found["actor"]), found["device"].strip(), delay_s)
