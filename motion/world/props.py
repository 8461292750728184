"""A prop, as far as a hand needs to know it."""

from typing import Literal, NamedTuple

PropShape = Literal[
    "cup", "bottle", "can", "snack", "camera", "ball", "book", "box", "crate", "broom", "pole"
]

LOADS = ("small", "wide", "long")
SMALL, WIDE, LONG = range(len(LOADS))
LARGE_SHAPES = {"crate": WIDE, "broom": LONG, "pole": LONG}
IN_ONE_HAND_M = 0.5


class HeldProp(NamedTuple):
    shape: str
    size: tuple[float, float, float]  # width, height and depth in metres

    @property
    def load(self) -> int:
        """A wide one takes both hands, and a long one is held upright at the side."""
        return LARGE_SHAPES.get(self.shape, SMALL)
