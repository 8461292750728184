"""The table of how the manner shapes a talking body."""

from pathlib import Path

from msgspec import Struct

from motion.core.tables import read_table
from motion.moment import Qualities
from motion.state import Body

Sum = dict[str, float]


class Habits(Struct, forbid_unknown_fields=True):
    gesturing: Sum
    head: Sum
    slowness: Sum
    brows: Sum
    scowl: Sum
    jaw: Sum
    averting: Sum
    answering: Sum


HABITS = read_table(Path(__file__).with_name("talk.toml"), Habits)


def qualities_of(body: Body) -> dict[str, float]:
    return dict(zip(Qualities.index, body.moment.qualities.values.tolist(), strict=True))


def weigh(gains: Sum, qualities: dict[str, float]) -> float:
    return max(sum(gain * qualities.get(name, 0.0) for name, gain in gains.items()), 0.0)
