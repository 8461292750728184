"""The tuning tables in `data/`."""

from importlib.resources import files
from typing import TypeVar

import msgspec

Table = TypeVar("Table")


def read_table(name: str, shape: type[Table]) -> Table:
    return msgspec.toml.decode((files("voice") / "data" / f"{name}.toml").read_bytes(), type=shape)
