"""Styles: what makes one actor move unlike another."""

from typing import Annotated

from msgspec import Meta, Struct

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.core.tables import look_up
from motion.gestures.pulls import MAX_CONTROLLERS
from motion.moment import Gains, Manner
from motion.rig.skeleton import SIDE_NAMES
from motion.walking.carriage import Carriage
from server.stage.cues import MAX_GAIN, Signed
from server.stage.library.gesture_keys import pull_targets
from server.stage.tick import Actor, built_in_tables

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

    def __post_init__(self) -> None:
        sides = {side: side for side in SIDE_NAMES}
        self.handedness = look_up(self.handedness.strip().lower(), sides, "handedness")

    @property
    def lead_side(self) -> int:
        return SIDE_NAMES.index(self.handedness)


def apply_style(actor: Actor, style: Style) -> None:
    """Write a style into a new actor's record. Raises TableError for a name that is not known."""
    posture, gait = actor.body.posture, actor.body.gait
    actor.manner_map = built_in_tables().manner_map
    posture.gain[:] = gait.bearing.style.values[:] = actor.body.moment.wanted_gains.values[:] = 1.0
    for values, index, kind, settings in (
        (actor.manner_map.at_ease, Manner.index, "manner", style.manner),
        (actor.body.moment.wanted_gains.values, Gains.index, "layer", style.layers),
        (gait.bearing.style.values, Carriage.index, "part of a gait", style.gait),
    ):
        for name, value in settings.items():
            values[look_up(name, index, kind)] = value

    targets = pull_targets(style.lead_side)
    controllers = {name: rows for name, rows in targets.items() if rows[0][0] < MAX_CONTROLLERS}
    for name, gain in style.gains.items():
        for row, _ in look_up(name, controllers, "controller"):
            posture.gain[row] = gain
    for name, habit in style.habits.items():
        for row, sign in look_up(name, controllers, "controller"):
            posture.habit[row] += habit * sign

    lines = dict(
        zip((*EMOTIONS, *MOOD_AXES), (*actor.manner_map.by_emotion, *actor.manner_map.by_mood), strict=True)
    )
    for feeling, changes in style.feelings.items():
        for manner, gain in changes.items():
            look_up(feeling, lines, "emotion or mood axis")[look_up(manner, Manner.index, "manner")] = gain
