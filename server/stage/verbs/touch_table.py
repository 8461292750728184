"""What each kind of touch is, from touches.toml."""

from functools import cache
from pathlib import Path

import msgspec

from common.tables import read_table
from motion.api import HandEntry


class TouchPart(msgspec.Struct, forbid_unknown_fields=True):
    """What one actor does on a beat."""

    hand: HandEntry | None = None
    other_hand: HandEntry | None = None
    lets_go: bool = False
    gesture: str = ""
    way: str = ""
    rises_to: float = 0.0
    shoved_m_s: float = 0.0


class TouchBeat(msgspec.Struct, forbid_unknown_fields=True):
    seconds: float
    giver: TouchPart = msgspec.field(default_factory=TouchPart)
    taker: TouchPart = msgspec.field(default_factory=TouchPart)
    both: TouchPart = msgspec.field(default_factory=TouchPart)
    stiff: TouchPart | None = None
    shorter: TouchPart | None = None
    taller: TouchPart | None = None
    towering: TouchPart | None = None
    felt: bool = False
    by_warmth_s: float = 0.0
    meets_standing_arms: float | None = None


class TouchKind(msgspec.Struct, forbid_unknown_fields=True):
    event: str
    apart_arms: float
    beat: list[TouchBeat]
    meets_arms: float = 0.0
    round_deg: float = 60.0
    standing: bool = False
    holds: bool = False
    frees_arms: bool = True
    refused_below: float = -1e9
    stiff_below: float = -1e9
    refusal: str = "decline"

    @property
    def raises(self) -> bool:
        return any(beat.taker.rises_to for beat in self.beat)

    def hands(self, role: str) -> int:
        """How many of them the giver or the taker uses."""
        parts = [part for beat in self.beat for part in (getattr(beat, role), beat.both)]
        return 2 if any(it.other_hand for it in parts) else int(any(it.hand for it in parts))


class TouchFile(msgspec.Struct, forbid_unknown_fields=True):
    willingness: dict[str, float]
    touch: dict[str, TouchKind]


@cache
def touch_file() -> TouchFile:
    return read_table(Path(__file__).with_name("touches.toml"), TouchFile)
