"""Where each stream goes and how, as the options, a show's outputs and the API give it."""

import re
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect

from common.names import actor_id
from common.suggest import suggest
from server.cues.parsing import describe, parse_body
from server.live.network.ports import AddressError

MAX_DELAY_S = 2.0

Gain = Annotated[float, Meta(ge=-10, le=10)]
Switch = Literal["on", "off"]
OSC_PARTS = ("body", "joints", "face", "mood", "things", "speech")

_FORM = re.compile(
    r"(?:(?P<actors>[^=,]+)=)?\s*(?P<host>[^\s:=,]+|\[[^\s\]]+\]):(?P<port>[0-9]{1,5})\s*(?P<rest>,.*)?"
)
_BEFORE_A_SETTING = re.compile(r",(?=\s*\w+\s*=)")  # a file's name may hold a comma


class Target(Struct, frozen=True):
    actors: tuple[str, ...]
    host: str
    port: int
    rate: Annotated[float, Meta(ge=1, le=240)] = 240.0
    delay: Annotated[float, Meta(ge=0, le=MAX_DELAY_S)] = 0.0


class VmcTarget(Target, frozen=True):
    avatar: str = ""
    face: Literal["auto", "arkit", "vrm0", "vrm1"] = "auto"
    rotations: Literal["own", "normalised", "normalized"] = "own"
    thumbs: Literal["unity", "vrm1"] = "unity"


class LiveLinkTarget(Target, frozen=True):
    subject: Annotated[str, Meta(max_length=64)] = ""
    gain: Annotated[float, Meta(ge=0, le=10)] = 1.0
    mirror: Switch = "off"
    head: Switch = "on"
    yaw: Gain = 1.0
    pitch: Gain = 1.0
    roll: Gain = 1.0
    eyes: Gain = 1.0


class OscTarget(Target, frozen=True):
    parts: str = "body+face+mood+things+speech"


class EchoTarget(Target, frozen=True):
    pass


Kind = TypeVar("Kind", bound=Target)
EXAMPLES: dict[type[Target], str] = {
    VmcTarget: "ACTOR=HOST:PORT, such as ada=127.0.0.1:39539",
    LiveLinkTarget: "ACTOR=HOST:PORT, such as ada=127.0.0.1:11111",
    OscTarget: "[ACTOR+ACTOR=]HOST:PORT, such as 127.0.0.1:9000",
    EchoTarget: "[ACTOR+ACTOR=]HOST:PORT, such as 127.0.0.1:9001",
}


def parse_target(kind: type[Kind], text: str, folder: Path | None) -> Kind:
    """With no `folder` it came over the network, and cannot name a file."""
    found = _FORM.fullmatch(text.strip())
    of_many = kind in (OscTarget, EchoTarget)
    if not found or not (found["actors"] or of_many):
        raise AddressError(f"Write {EXAMPLES[kind]}.")
    if "+" in (found["actors"] or "") and not of_many:
        raise AddressError("This kind of stream carries one actor. Give each an output of its own.")
    if not 0 < int(found["port"]) < 2**16:
        raise AddressError("The port must be from 1 to 65535.")
    names = (found["actors"] or "").split("+") if of_many else [found["actors"]]
    fields = {
        "actors": [actor_id(name) for name in names if name],
        "host": found["host"],
        "port": found["port"],
    }
    settings = read_settings(kind, found["rest"] or "")
    if "avatar" in settings:
        settings["avatar"] = parse_body(settings["avatar"], folder)
    for part in settings["parts"].split("+") if "parts" in settings else ():
        if part.strip() not in OSC_PARTS:
            raise AddressError(f'There is no part "{part[:40]}". {suggest(part, OSC_PARTS)}')
    return msgspec.convert(fields | settings, kind, strict=False)


def read_settings(kind: type[Struct], text: str) -> dict[str, str]:
    known = {field.name: field.type for field in msgspec.structs.fields(kind) if not field.required}
    settings = {}
    for setting in filter(None, _BEFORE_A_SETTING.split(text.rstrip(", "))):
        name, _, value = (part.strip(", ") for part in setting.partition("="))
        if (name := name.lower()) not in known:
            raise AddressError(f'There is no setting "{name[:40]}". {suggest(name, known)}')
        if name not in ("avatar", "subject"):
            value = re.sub(r"^(-?)\.", r"\g<1>0.", value.lower())  # .5 is not a number to msgspec
        try:
            msgspec.convert(value, known[name], strict=False)
        except msgspec.ValidationError:
            unit = ", in seconds" * (name == "delay")
            raise AddressError(f"{name} must be {describe(inspect.type_info(known[name]))}{unit}.") from None
        settings[name] = value
    return settings
