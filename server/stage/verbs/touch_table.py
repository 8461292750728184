"""What each kind of touch is, from touches.toml."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from common.tables import read_table
from motion.api import HandEntry


class TouchPart(msgspec.Struct, forbid_unknown_fields=True):
    """What one actor does on a beat."""

    hand: HandEntry | str = ""  # or the name of one of the file's `hands`
    other_hand: HandEntry | str = ""
    aims: bool = False
    hits: bool = False
    lets_go: bool = False
    gesture: str = ""
    way: str = ""
    footwork: str = ""
    kisses: Literal["lips", "cheek", "crown", "back", "none", ""] = ""
    rises_to: float = 0.0
    shoved_m_s: float = 0.0
    knocked_deg_s: tuple[float, float, float] | None = None


class PartByHeight(TouchPart):
    """For whichever of the two finds the other's shoulders between these shares of the height of its own."""

    giver_only: bool = False
    answer: TouchPart | None = None
    above: float = 0.0
    below: float = math.inf


class FootworkWay(msgspec.Struct, forbid_unknown_fields=True):
    """A way for someone who finds the other's shoulders below this share of the height of its own."""

    way: str = ""
    below: float = math.inf
    steps_in: bool = False  # it needs the other on their feet, and a clear floor between
    after: list[str] = []  # if any, it is only for someone who was in one of these ways
    theirs: list[str] = []  # and only if the other is in one of these


class TouchBeat(msgspec.Struct, forbid_unknown_fields=True):
    seconds: float
    giver: TouchPart = msgspec.field(default_factory=TouchPart)
    taker: TouchPart = msgspec.field(default_factory=TouchPart)
    both: TouchPart = msgspec.field(default_factory=TouchPart)
    stiff: TouchPart | None = None
    to_the_stiff: list[PartByHeight] = []
    by_height: list[PartByHeight] = []
    felt: bool = False
    by_warmth_s: float = 0.0
    stepped_in: float = 0.5


class TouchKind(msgspec.Struct, forbid_unknown_fields=True):
    event: str
    apart_arms: float
    beat: list[TouchBeat]
    meets_arms: float = 0.0
    round_deg: float = 60.0
    standing: bool = False
    beside: bool = False
    abreast: bool = False
    holds: bool = False
    by_force: bool = False
    frees_arms: bool = True
    refused_below: float = -1e9
    stiff_below: float = -1e9
    offer: str = ""
    refusal: str = "decline"
    if_down: str = ""
    between_lovers: str = ""

    @property
    def raises(self) -> bool:
        return any(beat.taker.rises_to for beat in self.beat)

    @property
    def kisses(self) -> bool:
        return any(it.kisses for beat in self.beat for it in (beat.giver, beat.both, *beat.by_height))

    @property
    def strikes_the_face(self) -> bool:
        return any(getattr(beat.giver.hand, "on", "") == "their_cheek" for beat in self.beat)

    @property
    def walks_together(self) -> bool:
        return self.abreast and self.holds

    @property
    def is_mutual(self) -> bool:
        """The two stand face to face, and each suits itself to the other's height."""
        return self.standing and not self.beside

    def hands(self, role: str) -> int:
        """How many of them the giver or the taker uses."""
        parts = [part for beat in self.beat for part in (getattr(beat, role), beat.both)]
        if role == "giver" or self.is_mutual:
            parts += [part for beat in self.beat for part in beat.by_height]
        return 2 if any(it.other_hand for it in parts) else int(any(it.hand for it in parts))


class TouchFile(msgspec.Struct, forbid_unknown_fields=True):
    willingness: dict[str, float]
    hands: dict[str, HandEntry]
    footwork: dict[str, list[FootworkWay]]
    touch: dict[str, TouchKind]


@cache
def touch_file() -> TouchFile:
    return read_table(Path(__file__).with_name("touches.toml"), TouchFile)
