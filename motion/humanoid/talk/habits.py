"""The table of how the manner shapes a talking body."""

from msgspec import Struct

from common.tables import read_table
from motion.core.formulas import DATA

Sum = dict[str, float]


class Habits(Struct, forbid_unknown_fields=True):
    gesturing: Sum
    vigour: Sum
    spirit: Sum
    depicting: Sum
    swinging: Sum
    placing: Sum
    echoing: Sum
    holding: Sum
    hammering: Sum
    head: Sum
    slowness: Sum
    brows: Sum
    scowl: Sum
    jaw: Sum
    averting: Sum
    answering: Sum
    hardness: Sum


HABITS = read_table(DATA / "talk.toml", Habits)


def weigh(gains: Sum, qualities: dict[str, float]) -> float:
    return max(sum(gain * qualities.get(name, 0.0) for name, gain in gains.items()), 0.0)
