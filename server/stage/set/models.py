"""Shapes that are built of plain solids. The browser stage reads the same file."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

Metres = tuple[float, float, float]


class ModelPart(msgspec.Struct, forbid_unknown_fields=True):
    form: Literal["block", "ball", "rod_x", "rod_y", "rod_z"]
    clay: str
    base: Metres  # the middle of its own base
    size: Metres
    lean: float = 0.0  # forward, for each metre that it rises


class Model(msgspec.Struct, forbid_unknown_fields=True):
    size: Metres  # at which its parts are measured
    parts: list[ModelPart]


@cache
def models() -> dict[str, Model]:
    return msgspec.json.decode(Path(__file__).with_suffix(".json").read_bytes(), type=dict[str, Model])
