"""Styles: what makes one actor move unlike another."""

from itertools import chain
from typing import Annotated

from msgspec import Meta, Struct

from affect.emotions import EMOTIONS, MOOD_AXES
from common.tables import look_up
from motion.api import Body, Manner, setup
from motion.core.scalars import ramp
from motion.rig.skeleton import SIDE_NAMES
from server.cues import MAX_GAIN, Signed

Gain = Annotated[float, Meta(ge=0, le=MAX_GAIN)]
Multiple = Annotated[float, Meta(ge=0.5, le=2)]
Shift = Annotated[float, Meta(ge=-0.5, le=0.5)]
# Age does not show in movement between the first two, and shows fully at the others.
PRIME_YEARS, CHILD_YEARS, OLD_YEARS = (18.0, 50.0), 5.0, 90.0
ADULT_YEARS = 18


class Quirk(Struct, forbid_unknown_fields=True):
    gesture: str
    every_s: Annotated[float, Meta(ge=2, le=1e6)]


class Style(Struct, forbid_unknown_fields=True):
    handedness: str = "right"
    hesitation_s: Annotated[float, Meta(ge=0, le=5)] = 0.0
    gesture_size: Multiple = 1.0
    gesture_time: Multiple = 1.0
    gesture_rate: Gain = 1.0
    gesture_place: tuple[Shift, Shift, Shift] = (0.0, 0.0, 0.0)
    gesture_spread: Gain = 1.0
    gesture_both_hands: Signed = 0.0
    age: Annotated[float, Meta(ge=3, le=110)] = PRIME_YEARS[0]
    build: Annotated[float, Meta(ge=0, le=1)] = 0.0
    stance_width: Multiple = 1.0
    manner: dict[str, Signed] = {}
    layers: dict[str, Gain] = {}
    gains: dict[str, Gain] = {}
    habits: dict[str, Annotated[float, Meta(ge=-60, le=60)]] = {}
    postures: dict[str, Annotated[float, Meta(ge=0, le=100)]] = {}
    gait: dict[str, Multiple] = {}
    feelings: dict[str, dict[str, Signed]] = {}
    quirks: list[Quirk] = []
    idle: str = ""  # a clip

    def __post_init__(self) -> None:
        sides = {side: side for side in SIDE_NAMES}
        self.handedness = look_up(self.handedness.strip().lower(), sides, "handedness")

    @property
    def lead_side(self) -> int:
        return SIDE_NAMES.index(self.handedness)

    @property
    def is_adult(self) -> bool:
        return self.age >= ADULT_YEARS

    @property
    def of_body(self) -> setup.BodyStyle:
        physique = {
            "young": ramp(self.age, PRIME_YEARS[0], CHILD_YEARS),
            "aged": ramp(self.age, PRIME_YEARS[1], OLD_YEARS),
            "stout": self.build,
        }
        tables = self.layers, self.gait, self.gains, self.habits, self.postures, physique
        return setup.BodyStyle(self.lead_side, self.stance_width, *tables)


def check_style(style: Style) -> None:
    """Raises UserError for a name that is not known."""
    for feeling in style.feelings:
        look_up(feeling, dict.fromkeys((*EMOTIONS, *MOOD_AXES)), "emotion or mood axis")
    for manner in chain(style.manner, *style.feelings.values()):
        look_up(manner, Manner.index, "manner")
    setup.apply_style(Body.new(), style.of_body)
