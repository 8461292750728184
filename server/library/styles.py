"""Styles: what makes one actor move unlike another."""

from itertools import chain
from typing import Annotated

from msgspec import Meta, Struct

from affect.emotions import EMOTIONS, MOOD_AXES
from common.tables import look_up
from motion.api import Body, Manner, setup
from motion.rig.skeleton import SIDE_NAMES
from server.cues import MAX_GAIN, Signed

Gain = Annotated[float, Meta(ge=0, le=MAX_GAIN)]
Multiple = Annotated[float, Meta(ge=0.5, le=2)]


class Quirk(Struct, forbid_unknown_fields=True):
    gesture: str
    every_s: Annotated[float, Meta(ge=2, le=1e6)]


class Style(Struct, forbid_unknown_fields=True):
    handedness: str = "right"
    hesitation_s: Annotated[float, Meta(ge=0, le=5)] = 0.0
    gesture_size: Multiple = 1.0
    gesture_time: Multiple = 1.0
    gesture_rate: Gain = 1.0
    manner: dict[str, Signed] = {}
    layers: dict[str, Gain] = {}
    gains: dict[str, Gain] = {}
    habits: dict[str, Annotated[float, Meta(ge=-60, le=60)]] = {}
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
    def of_body(self) -> setup.BodyStyle:
        return setup.BodyStyle(self.lead_side, self.layers, self.gait, self.gains, self.habits)


def check_style(style: Style) -> None:
    """Raises UserError for a name that is not known."""
    for feeling in style.feelings:
        look_up(feeling, dict.fromkeys((*EMOTIONS, *MOOD_AXES)), "emotion or mood axis")
    for manner in chain(style.manner, *style.feelings.values()):
        look_up(manner, Manner.index, "manner")
    setup.apply_style(Body.new(), style.of_body)
