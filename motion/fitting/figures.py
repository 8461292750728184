"""What is fitted to recorded people, and the built-in fit."""

from functools import cache

from msgspec import Struct

from common.tables import read_table
from motion.core.formulas import DATA

# The controllers that are measured on a recording. Those after the first six have a left and a right.
SYMMETRIC = ("balance", "knees", "pelvis_under", "lean", "chest_lift", "head_to_focus_pitch")
SIDEWAYS = (
    "weight_between_feet", "hip_tilt", "hips_square", "shoulder_line", "chest_to_focus", "head_tilt",
    "head_to_focus_yaw",
)  # fmt: skip
TRUNK = (*SYMMETRIC, *SIDEWAYS)
COMPONENTS = 8
# A wrist is followed three ways: as it is, late, and so slowly that only a held pose is left.
LATE_HALF_LIFE_S, HELD_HALF_LIFE_S = 0.25, 2.5

Triple = tuple[float, float, float]


class FittedStrokes(Struct, forbid_unknown_fields=True):
    """Places are [outward, up, forward] from the shoulder, in arm lengths. A spread is the SD of a log."""

    per_s: float  # of the busier hand
    seconds: float
    length: float
    length_spread: float
    both_hands: float  # the share in which the other hand is raised too
    left_hand: float  # the share that the left hand makes
    place: Triple  # where they end
    place_spread: list[list[float]]  # the Cholesky factor of its covariance


class FittedWander(Struct, forbid_unknown_fields=True):
    """What the trunk does that the hands do not explain."""

    every_s: float  # from one move to the next
    move_s: float
    components: list[list[float]]  # one standard deviation of each, on the controllers of TRUNK


class FittedPeople(Struct, forbid_unknown_fields=True):
    strokes: FittedStrokes
    # How far the elbow is swung out from below the line to the wrist, for each of `swivel_terms`.
    elbow_swivel_deg: list[float]
    # What each controller wants for each arm length that a wrist goes out, up and forward: now, then late.
    couplings: dict[str, list[float]]
    waiting: FittedWander
    listening: FittedWander
    talking: FittedWander


def swivel_terms(out: float, up: float) -> tuple[float, ...]:
    """Of a wrist's place."""
    return 1.0, out, up, out * up, up * up


@cache
def people() -> FittedPeople:
    return read_table(DATA / "people.toml", FittedPeople)
