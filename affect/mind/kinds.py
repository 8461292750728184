"""Recognising an unfamiliar thing by the nearest known kind."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from affect.mind.rules import ThingKind

LEAST_LEVELS = 2  # sharing only the top of the hierarchy, such as being made, says nothing


def nearest_kind(features: Sequence[str], kinds: Mapping[str, ThingKind]) -> str:
    """Agreement at a higher level outweighs any below it. Empty if no kind is near."""

    def likeness(name: str) -> tuple[int, int, int]:
        known = kinds[name].features
        levels = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(features, known, strict=False))))
        return levels, len(set(features) & set(known)), -len(known)

    nearest = max(kinds, key=likeness, default="")
    return nearest if nearest and likeness(nearest)[0] >= LEAST_LEVELS else ""
