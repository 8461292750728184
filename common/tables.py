"""Reading the TOML tables that hold the tuning numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from common.suggest import suggest

Table = TypeVar("Table")


class TableError(ValueError):
    """A table cannot be used. The message says why."""


def read_table(path: Path, shape: type[Table]) -> Table:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except msgspec.DecodeError as error:
        raise TableError(f"{path.name}: {error}") from None


def look_up(name: str, known: Mapping[str, Table], kind: str) -> Table:
    if name not in known:
        raise TableError(f'There is no {kind} "{name}". {suggest(name, known)}')
    return known[name]
