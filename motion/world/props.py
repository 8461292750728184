"""A prop, as far as a hand needs to know it."""

from typing import Literal, NamedTuple

PropShape = Literal["cup", "bottle", "can", "snack", "camera", "ball", "book", "box"]


class HeldProp(NamedTuple):
    shape: str
    size: tuple[float, float, float]  # width, height and depth in metres
