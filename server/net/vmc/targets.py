"""Where VMC streams go, as --vmc and a show's outputs give it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from server.net.delays import read_delay
from server.net.ports import AddressError
from server.net.vmc.faces import FACES
from server.stage.names import actor_id

_FORM = re.compile(
    r"(?P<actor>[^=]+)=(?P<host>[^\s:=,]+|\[[^\s\]]+\]):(?P<port>[0-9]{1,5})(?:,(?P<rest>.*))?"
)


class Target(NamedTuple):
    actor: str
    host: str
    port: int
    face: str = "arkit"
    delay_s: float = 0.0


def parse_targets(texts: Iterable[str]) -> list[Target]:
    targets: dict[tuple[str, int], Target] = {}
    for target in map(_parse, texts):
        if targets.setdefault((target.host, target.port), target) != target:
            raise AddressError(
                f"Two VMC streams go to {target.host}:{target.port}. A port carries one actor, "
                "so give each its own."
            )
    return list(targets.values())


def _parse(text: str) -> Target:
    found = _FORM.fullmatch(text.strip())
    if not found:
        raise AddressError(f'--vmc takes ACTOR=HOST:PORT, such as ada=127.0.0.1:39539, not "{text}".')
    if not 0 < int(found["port"]) < 2**16:
        raise AddressError(f"--vmc {text}: the port must be from 1 to 65535. Receivers usually use 39539.")
    target = Target(actor_id(found["actor"]), found["host"], int(found["port"]))
    for setting in filter(None, (found["rest"] or "").replace(" ", "").lower().split(",")):
        match setting.split("="):
            case ["face", face] if face in FACES:
                target = target._replace(face=face)
            case ["delay", seconds]:
                target = target._replace(delay_s=read_delay(seconds, f"--vmc {text}"))
            case _:
                faces = ", ".join(f"face={face}" for face in FACES)
                raise AddressError(f"--vmc {text}: after a comma, give delay=SECONDS or one of {faces}.")
    return target
