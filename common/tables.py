"""Reading the TOML tables that hold the tuning numbers."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from common.errors import Keys, UserError
from common.suggest import suggest

Table = TypeVar("Table")


def read_table(path: Path, shape: type[Table]) -> Table:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except msgspec.DecodeError as error:
        raise UserError(f"{path.name}: {error}") from None


def look_up(name: str, known: Mapping[str, Table], kind: str) -> Table:
    if name not in known:
        raise UserError(f'There is no {kind} "{name}". {suggest(name, known)}', name)
    return known[name]


def keys_of(error: msgspec.ValidationError) -> Keys:
    """The way to what msgspec refused, as far as it tells: it has this only in its message."""
    path = re.search(r" - at `\$([\w.\[\]]*?)(\[\.\.\.\].*)?`$", str(error))
    keys = [int(key) if key.isdigit() else key for key in re.findall(r"\w+", path[1] if path else "")]
    if isinstance(cause := error.__cause__, UserError):  # from a __post_init__
        return (*keys, *cause.keys)
    field = re.findall(r"^Object (?:contains unknown|missing required) field `(.*?)`", str(error), re.DOTALL)
    return (*keys, *field)
