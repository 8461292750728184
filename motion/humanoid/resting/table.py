"""The resting postures and their footings, from postures.toml."""

import math
from functools import cache
from typing import Annotated

import msgspec

from common.arrays import Floats, Ints
from common.tables import look_up, read_table
from motion.core.compiled import NumpyRecord
from motion.core.formulas import DATA, Formula, write_formula
from motion.core.scalars import DEGREE
from motion.humanoid.context import Qualities
from motion.humanoid.gestures.keys import controller_targets
from motion.humanoid.limbs.foot import FootPlace
from motion.humanoid.limbs.hand_pose import HandEntry, HandPose, write_hand_pose
from motion.humanoid.limbs.stances import hands_file
from motion.humanoid.posture.controllers import MAX_CONTROLLERS

MAX_POSTURES, MAX_FOOTINGS, MOST_FOOTINGS_EACH = 72, 28, 6
# The first of each in the file, which are what is left when nothing else may be chosen.
PLAIN_STANDING, PLAIN_SEATED, RISING, PLAIN_AT_TABLE, PLAIN_FOOTING = 0, 1, 2, 3, 0
STOWED_ON = ("hip", "pocket", "back", "heart")


class RestingFeet(NumpyRecord):
    weight: float  # 0 on both feet, 1 on the standing one
    fixed: bool
    reach: float  # the furthest that it takes a foot from its square place, in leg lengths
    feet: Annotated[list[FootPlace], 2]  # the standing foot, then the free one, each as a left foot


class RestingPosture(NumpyRecord):
    appeal: Formula  # of Qualities
    seated: bool
    at_table: bool
    hold_s: float
    eyes_down: float
    eyes_aside: float
    fidget: bool
    paired: bool
    entwined: bool
    outer: int  # the hand that lies over the other: 0 for the leading one
    footing_count: int
    footings: Annotated[Ints, MOST_FOOTINGS_EACH]
    pulls: Annotated[Floats, 2, MAX_CONTROLLERS]  # by the side that leads
    # The leading hand, then the other.
    uses: Annotated[Ints, 2]
    stowed: Annotated[Ints, 2]  # too far away to go back to between one gesture and the next
    hands: Annotated[list[HandPose], 2]


class RestingPostures(NumpyRecord):
    # How much an actor wants to leave its mark, each a formula of Qualities.
    paces_alone: Formula
    paces_in_talk: Formula
    count: int
    each: Annotated[list[RestingPosture], MAX_POSTURES]
    footings: Annotated[list[RestingFeet], MAX_FOOTINGS]


class FootEntry(msgspec.Struct, forbid_unknown_fields=True):
    out: float = 0.0
    up: float = 0.0
    ahead: float = 0.0
    toe_out: float = 0.0
    heel: float = 0.0
    knee_out: float = 0.0


class FootingEntry(msgspec.Struct, forbid_unknown_fields=True):
    weight: float = 0.0
    fixed: bool = False
    standing: FootEntry = msgspec.field(default_factory=FootEntry)
    free: FootEntry = msgspec.field(default_factory=FootEntry)


class PostureEntry(msgspec.Struct, forbid_unknown_fields=True):
    appeal: dict[str, float]
    hold_s: float
    footings: Annotated[list[str], msgspec.Meta(max_length=MOST_FOOTINGS_EACH)] = []
    seated: bool = False
    at_table: bool = False
    eyes_down: float = 0.0
    eyes_aside: float = 0.0
    fidget: bool = False
    paired: bool = False
    entwined: bool = False
    pulls: dict[str, float] = {}
    lead: HandEntry | None = None
    other: HandEntry | None = None


class PosturesFile(msgspec.Struct, forbid_unknown_fields=True):
    paces_alone: dict[str, float]
    paces_in_talk: dict[str, float]
    footings: Annotated[dict[str, FootingEntry], msgspec.Meta(max_length=MAX_FOOTINGS)]
    posture: Annotated[dict[str, PostureEntry], msgspec.Meta(max_length=MAX_POSTURES)]


@cache
def postures_file() -> PosturesFile:
    return read_table(DATA / "postures.toml", PosturesFile)


@cache
def posture_rows() -> dict[str, int]:
    return {name: row for row, name in enumerate(postures_file().posture)}


def load_postures(table: RestingPostures) -> None:
    file = postures_file()
    write_formula(table.paces_alone, file.paces_alone, Qualities.index, "quality")
    write_formula(table.paces_in_talk, file.paces_in_talk, Qualities.index, "quality")
    for footing, feet in zip(table.footings, file.footings.values(), strict=False):
        footing.weight, footing.fixed = feet.weight, feet.fixed
        footing.reach = max(math.hypot(max(it.out, 0.0), it.ahead) for it in (feet.standing, feet.free))
        for place, foot in zip(footing.feet, (feet.standing, feet.free), strict=True):
            place.left, place.up, place.forward = foot.out, foot.up, foot.ahead
            place.yaw, place.heel = foot.toe_out * DEGREE, foot.heel * DEGREE
            place.knee_yaw = foot.knee_out * DEGREE

    table.count = len(file.posture)
    footing_rows = {name: row for row, name in enumerate(file.footings)}
    for posture, entry in zip(table.each, file.posture.values(), strict=False):
        write_formula(posture.appeal, entry.appeal, Qualities.index, "quality")
        posture.seated, posture.hold_s, posture.entwined = entry.seated, entry.hold_s, entry.entwined
        posture.eyes_down, posture.eyes_aside = entry.eyes_down * DEGREE, entry.eyes_aside * DEGREE
        posture.fidget, posture.at_table = entry.fidget, entry.at_table
        posture.paired = entry.paired or entry.entwined
        if entry.lead and entry.other:
            further_out = abs(entry.other.at[2]) > abs(entry.lead.at[2])
            posture.outer = further_out and not entry.lead.on.startswith("other_")
        posture.footing_count = len(entry.footings)
        for i, name in enumerate(entry.footings):
            posture.footings[i] = look_up(name, footing_rows, "footing")
        for side in range(2):
            for name, pull in entry.pulls.items():
                for row, sign in look_up(name, controller_targets(side), "controller"):
                    posture.pulls[side, row] += pull * sign
        for role, hand in enumerate((entry.lead, entry.other)):
            if hand:
                posture.uses[role], posture.stowed[role] = True, entry.entwined or hand.on in STOWED_ON
                write_hand_pose(posture.hands[role], hand, hands_file().shapes)
