"""One tracker's stream for one actor: how the options and a show ask for it, and what it last said."""

import math
import re
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from common.names import actor_id
from common.suggest import suggest
from server.cues import REGIONS, ZONES
from server.live.network.ports import AddressError
from server.live.outputs.targets import Switch, read_settings
from server.live.tracking.live_link import LiveLinkReader
from server.live.tracking.reading import ZONE_OF, TrackerReading
from server.live.tracking.vmc import VmcReader

LOST_AFTER_S = 0.5
PROTOCOLS = {"vmc": "VMC", "livelink": "Live Link Face"}
USUAL_PORTS = {"vmc": 39539, "livelink": 11111}

_FORM = re.compile(r"(?P<actor>[^=,]+)=\s*(?P<port>[0-9]{1,5})\s*(?P<rest>,.*)?")


class _TrackerOptions(Struct, frozen=True):
    actor: str
    port: int
    regions: str = "all"
    mirror: Switch = "off"

    def reader(self) -> VmcReader | LiveLinkReader:
        raise NotImplementedError


class VmcOptions(_TrackerOptions, frozen=True):
    thumbs: Literal["unity", "vrm1"] = "unity"

    def reader(self) -> VmcReader:
        return VmcReader(self.thumbs)


class LiveLinkOptions(_TrackerOptions, frozen=True):
    subject: Annotated[str, Meta(max_length=64)] = ""

    def reader(self) -> LiveLinkReader:
        return LiveLinkReader(self.subject)


class TrackerFeed:
    """`hear` is for the event loop's thread, and `read` for the tick's."""

    def __init__(self, kind: str, written: str) -> None:
        self.kind = kind
        self.wish = _parse(kind, written)
        self._reader = self.wish.reader()
        zones = [ZONES.index(zone) for region in _regions(self.wish) for zone in REGIONS[region]]
        self._wanted = np.isin(ZONE_OF, zones)
        self.sender = ""
        self.packets = 0
        self.heard_s = -math.inf
        self._read_packets = 0
        self._reading = TrackerReading()

    def is_live(self, now_s: float) -> bool:
        return now_s - self.heard_s < LOST_AFTER_S

    def hear(self, packet: bytes, sender: str, now_s: float) -> None:
        if self.is_live(now_s):
            if sender != self.sender:  # two senders would shake the actor between their poses
                return
        elif self.heard_s > -math.inf:
            self._reader.forget()
            self.heard_s = -math.inf
        if self._reader.hear(packet):
            self.sender, self.heard_s = sender, now_s
            self.packets += 1

    def read(self) -> TrackerReading:
        """The same object until there is news."""
        if self._read_packets != self.packets:
            self._read_packets = self.packets
            self._reading = self._reader.read()
            if self.wish.mirror == "on":
                self._reading.mirror()
            self._reading.match_the_eyes()
            self._reading.carried &= self._wanted
        return self._reading


def _parse(kind: str, written: str) -> _TrackerOptions:
    if not (found := _FORM.fullmatch(written.strip())) or int(found["port"]) >= 2**16:
        raise AddressError(f"Write ACTOR=PORT, such as ada={USUAL_PORTS[kind]}.")
    form = VmcOptions if kind == "vmc" else LiveLinkOptions
    fields = {"actor": actor_id(found["actor"]), "port": found["port"]}
    wish = msgspec.convert(fields | read_settings(form, found["rest"] or ""), form, strict=False)
    for region in _regions(wish):
        if region not in REGIONS:
            raise AddressError(f'There is no region "{region[:40]}". {suggest(region, REGIONS)}')
    return wish


def _regions(wish: _TrackerOptions) -> list[str]:
    return [region.strip() for region in wish.regions.split("+")]
