"""Load the controllers and joint limits from posture.toml."""

from functools import cache

import msgspec

from common.tables import look_up, read_table
from motion.core.formulas import DATA, write_formula
from motion.humanoid.context import Qualities
from motion.humanoid.posture.angles import JOINT_COUNT, Angles, Signals
from motion.humanoid.posture.controllers import Controller, Controllers
from motion.rig.skeleton import SIDE_NAMES, sign_of

Terms = dict[str, float]

ACTIVITIES = ("walking", "running", "seated", "crouched")
PAIRED = {name for kind in (Angles, Signals) for name in kind.index if kind.dtype[name].shape}
# On the right side these change sign, so that one line describes both arms.
LEFTWARD = {name for name in Angles.index if name.endswith(("_roll", "_yaw", "_left"))} | {
    "sway",
    "step_sway",
}


class ControllerEntry(msgspec.Struct, forbid_unknown_fields=True):
    measure: Terms
    rest: float = 0.0
    wants: Terms = {}
    wants_on_lead: Terms = {}
    follows: Terms = {}
    weight: Terms = msgspec.field(default_factory=lambda: {"always": 1.0})
    yields: float = 0.0
    most: float = 0.0
    half_life_s: float = 0.3
    noise: float = 0.0
    noise_hz: float = 0.2


class PostureFile(msgspec.Struct, forbid_unknown_fields=True):
    limits: dict[str, tuple[float, float]]
    controller: dict[str, ControllerEntry]


@cache
def _posture_file() -> PostureFile:
    return read_table(DATA / "posture.toml", PostureFile)


def is_sideways(controller: str) -> bool:
    """Whether what a controller of the trunk wants has a left and a right."""
    return LEFTWARD.issuperset(_posture_file().controller[controller].measure)


@cache
def load_controllers() -> tuple[Controllers, list[str]]:
    """The table, and the names of its rows. A controller of an arm gets a row for each side."""
    controllers = Controllers.new()
    file = _posture_file()
    joints = controllers.joints
    for name, first in Angles.index.items():
        span = slice(first, first + (2 if name in PAIRED else 1))
        joints.low[span], joints.high[span] = look_up(name, file.limits, "limit for")

    names: list[str] = []
    joints.first_partner[:] = range(JOINT_COUNT)
    for name, entry in file.controller.items():
        paired = not PAIRED.isdisjoint(entry.measure)
        for side in range(2 if paired else 1):
            controller = controllers.each[len(names)]
            _write_controller(controller, entry, side)
            names.append(f"{SIDE_NAMES[side]}_{name}" if paired else name)
            for joint in PAIRED.intersection(entry.measure):
                controllers.at_ease.values[Angles.index[joint] + side] += entry.rest
            partners = controller.measure.source[: controller.measure.terms]
            joints.first_partner[partners] = joints.first_partner[partners].clip(max=partners[0])
    controllers.count = len(names)
    return controllers, names


def _write_controller(controller: Controller, entry: ControllerEntry, side: int) -> None:
    def on_this_side(terms: Terms) -> Terms:
        return {name: gain * sign_of(side) if name in LEFTWARD else gain for name, gain in terms.items()}

    joints, signals = (
        {name: first + side if name in PAIRED else first for name, first in kind.index.items()}
        for kind in (Angles, Signals)
    )
    on_lead = {name: gain * sign_of(side) for name, gain in entry.wants_on_lead.items()}
    write_formula(controller.measure, on_this_side(entry.measure), joints, "joint")
    for formula, by_activity in ((controller.wants, False), (controller.by_activity, True)):
        terms = {name: gain for name, gain in entry.wants.items() if (name in ACTIVITIES) == by_activity}
        write_formula(formula, terms, Qualities.index, "quality")
    write_formula(controller.wants_on_lead, on_lead, Qualities.index, "quality")
    write_formula(controller.follows, on_this_side(entry.follows), signals, "signal")
    write_formula(controller.weight, entry.weight, Qualities.index, "quality")
    controller.rest, controller.yields, controller.half_life_s = entry.rest, entry.yields, entry.half_life_s
    controller.noise, controller.noise_hz, controller.most = entry.noise, entry.noise_hz, entry.most
