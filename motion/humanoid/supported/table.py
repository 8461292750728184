"""The key poses of kneeling, crouching, sitting, lying and leaning, from supported.toml."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal

import msgspec
import numpy as np

from common.arrays import Floats, Ints
from common.tables import look_up, read_table
from motion.core.compiled import Channels, NumpyRecord, Vector
from motion.core.formulas import DATA, Formula, write_formula
from motion.core.scalars import DEGREE
from motion.humanoid.context import Qualities
from motion.humanoid.limbs.hand_pose import HandEntry, HandPose, Triple, write_hand_pose
from motion.humanoid.limbs.stances import hands_file

MAX_KEYS, STANDING, NO_WAY = 128, -1, -1
MOST_UPRIGHT = 0.955  # the cosine of the least that a propped trunk tips
# What a hand is placed from, if not from the body.
ON_ITSELF, ON_THE_FLOOR, ON_THE_TOP, ON_THE_SIDE = range(4)
SURFACES = {"floor": ON_THE_FLOOR, "top": ON_THE_TOP, "side": ON_THE_SIDE}
# The way out from the face of a support, with the leading side on the left.
FACES = {"ahead": (0, 0, -1), "behind": (0, 0, 1), "beside": (-1, 0, 0), "below": (0, 1, 0), "": (0, 0, 0)}


class TrunkPose(Channels):
    """From the root, with the leading side on the left. Turns are yaw, pitch and roll, in radians."""

    pelvis: Vector  # between the hip joints
    pelvis_turn: Vector
    spine: Vector
    neck: Vector
    low: float  # 1 when the thighs make a lap, as in sitting
    level: float  # the share of the trunk's tipping that the head undoes
    freedom: float  # the share of its mood and its talk that the trunk shows


class LegPose(Channels):
    """In the same space."""

    footprint: Vector  # under the ankle, with the sole flat
    yaw: float
    pitch: float
    roll: float
    knee: Vector  # the way that it points


class LegKey(NumpyRecord):
    pose: LegPose  # in leg lengths
    given: LegPose  # 1 for each channel that this key sets
    tops: float  # the share of the support's height that is added to the foot's
    during: Annotated[Floats, 2]  # the part of the move in which the leg moves
    lift_legs: float


class HandKey(NumpyRecord):
    pose: HandPose
    used: bool
    surface: int
    forearm: bool  # `at` places the elbow, and the forearm lies along `fingers`. On a knee, it lies over that
    props: bool  # it holds the shoulder up, on a straight arm
    straight: bool  # it goes as much further out along a top as straightens the arm
    put_down_in: int  # the key since which it has only slid


class SupportKey(NumpyRecord):
    parent: int
    way: int  # of which it is a resting place, or NO_WAY
    appeal: Formula  # of Qualities
    hold_s: float
    seconds: float
    back_s: float
    overlap: float  # the share of the move before it that is still to go when it begins
    hurries: float  # how much faster the keys that are left for it are undone
    hands_by: float  # the share of its move that the hands take
    trunk: TrunkPose  # in leg lengths
    given: TrunkPose
    tops: float
    propped: bool  # the trunk tips until the shoulders are at this place
    shoulders: Annotated[Floats, 2]  # in arm lengths above the support's top, and in from its face
    legs: Annotated[list[LegKey], 2]  # the leading one, then the other
    hands: Annotated[list[HandKey], 2]
    hand_from: Annotated[Ints, 2]  # the key that last placed each hand, or STANDING


class SupportKeys(NumpyRecord):
    down_pace: Formula  # of Qualities
    up_pace: Formula
    count: int
    each: Annotated[list[SupportKey], MAX_KEYS]


class LegEntry(msgspec.Struct, forbid_unknown_fields=True):
    at: Triple | None = None
    tops: float = 0.0
    toe_out: float | None = None
    heel: float | None = None
    roll: float | None = None
    knee: Triple | None = None
    during: tuple[float, float] = (0.0, 1.0)
    lift: float = 0.05


class SupportedHand(HandEntry):
    forearm: bool = False
    straight: bool = False
    props: bool = False
    slides: bool = False


class SupportKeyEntry(msgspec.Struct, forbid_unknown_fields=True):
    seconds: float
    after: str = ""
    back_s: float | None = None
    overlap: float = 0.3
    hurries: float = 1.0
    hands_by: float = 0.8
    way: str = ""
    appeal: dict[str, float] = msgspec.field(default_factory=lambda: {"always": 1.0})
    hold_s: float = 20.0
    pelvis: Triple | None = None
    tops: float = 0.0
    turn: Triple | None = None
    spine: Triple | None = None
    neck: Triple | None = None
    low: float | None = None
    level: float | None = None
    freedom: float | None = None
    shoulders: tuple[float, float] | None = None
    lead_leg: LegEntry | None = None
    other_leg: LegEntry | None = None
    lead: SupportedHand | Literal["hangs"] | None = None
    other: SupportedHand | Literal["hangs"] | None = None


class Way(msgspec.Struct, forbid_unknown_fields=True):
    room: tuple[float, float, float] = (0.0, 0.0, 0.0)
    face: Literal["ahead", "behind", "beside", "below", ""] = ""
    stand_off: float = 0.0
    sinks: float = 0.0
    heights: tuple[float, float] = (0.0, 1e9)


class SupportedFile(msgspec.Struct, forbid_unknown_fields=True):
    down_pace: dict[str, float]
    up_pace: dict[str, float]
    ways: dict[str, Way]
    key: Annotated[dict[str, SupportKeyEntry], msgspec.Meta(max_length=MAX_KEYS)]


@cache
def supported_file() -> SupportedFile:
    return read_table(DATA / "supported.toml", SupportedFile)


def load_support_keys(table: SupportKeys) -> None:
    file = supported_file()
    write_formula(table.down_pace, file.down_pace, Qualities.index, "quality")
    write_formula(table.up_pace, file.up_pace, Qualities.index, "quality")
    table.count = len(file.key)
    ways, earlier = {name: row for row, name in enumerate(file.ways)} | {"": NO_WAY}, {"": STANDING}
    shoulders: dict[str, tuple[float, float] | None] = {}
    for row, (name, entry) in enumerate(file.key.items()):
        key = table.each[row]
        key.parent, key.way = look_up(entry.after, earlier, "earlier key"), look_up(entry.way, ways, "way")
        earlier[name] = row
        write_formula(key.appeal, entry.appeal, Qualities.index, "quality")
        key.hold_s, key.overlap, key.tops = entry.hold_s, entry.overlap, entry.tops
        key.seconds, key.back_s, key.hands_by = entry.seconds, entry.back_s or entry.seconds, entry.hands_by
        key.hurries = entry.hurries
        shoulders[name] = entry.shoulders or shoulders.get(entry.after)
        key.propped, key.shoulders[:] = shoulders[name] is not None, shoulders[name] or 0.0
        turns = {"pelvis_turn": entry.turn, "spine": entry.spine, "neck": entry.neck}
        shares = {"pelvis": entry.pelvis, "low": entry.low, "level": entry.level, "freedom": entry.freedom}
        _write_channels(key.trunk, key.given, turns, shares)
        for role, (leg, hand) in enumerate(((entry.lead_leg, entry.lead), (entry.other_leg, entry.other))):
            _write_leg(key.legs[role], leg or LegEntry())
            inherited = STANDING if key.parent == STANDING else table.each[key.parent].hand_from[role]
            key.hand_from[role] = inherited if hand is None else row
            if isinstance(hand, SupportedHand):
                _write_hand(key.hands[role], hand)
                before = table.each[inherited].hands[role]
                key.hands[role].put_down_in = before.put_down_in if hand.slides else row


Given = Mapping[str, Triple | float | None]


def _write_channels(pose: Channels, given: Channels, degrees: Given, others: Given) -> None:
    for values, unit in ((degrees, DEGREE), (others, 1.0)):
        for name, value in values.items():
            if value is not None:
                setattr(pose, name, np.multiply(value, unit))
                setattr(given, name, 1.0)


def _write_leg(leg: LegKey, entry: LegEntry) -> None:
    turns: Given = {"yaw": entry.toe_out, "pitch": entry.heel, "roll": entry.roll}
    _write_channels(leg.pose, leg.given, turns, {"footprint": entry.at, "knee": entry.knee})
    leg.tops, leg.during[:], leg.lift_legs = entry.tops, entry.during, entry.lift


def _write_hand(hand: HandKey, entry: SupportedHand) -> None:
    hand.used, hand.forearm, hand.surface = True, entry.forearm, SURFACES.get(entry.on, ON_ITSELF)
    hand.straight, hand.props = entry.straight, entry.props
    placed = msgspec.structs.replace(entry, on="lap") if hand.surface else entry
    write_hand_pose(hand.pose, placed, hands_file().shapes)
