"""Reading the TOML tables that hold the tuning numbers."""

import difflib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from motion.core.compiled import Codes, Floats, Record, kernel

DATA = Path(__file__).parent.parent / "data"
MAX_TERMS = 12

Table = TypeVar("Table")


class TableError(ValueError):
    """A table cannot be used. The message says why."""


def read_table(path: Path, shape: type[Table]) -> Table:
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except msgspec.DecodeError as error:
        raise TableError(f"{path.name}: {error}") from None


def suggest(name: str, known: Collection[str]) -> str:
    """The end of an error message about an unknown name: the nearest known one, or else all of them."""
    if close := difflib.get_close_matches(name[:64], known, n=1):
        return f'Did you mean "{close[0]}"?'
    shown = list(known)[:30]
    return f"Choose from: {', '.join(shown)}{', ...' * (len(known) > len(shown))}."


def look_up(name: str, known: Mapping[str, Table], kind: str) -> Table:
    if name not in known:
        raise TableError(f'There is no {kind} "{name}". {suggest(name, known)}')
    return known[name]


class Formula(Record):
    """A weighted sum of a few entries of an array."""

    terms: int
    source: Annotated[Codes, MAX_TERMS]
    gain: Annotated[Floats, MAX_TERMS]


def write_formula(formula: Formula, gains: Mapping[str, float], index: Mapping[str, int], kind: str) -> None:
    """Fill `formula` from a table of name = gain. `index` gives each name's place in the array."""
    if len(gains) > MAX_TERMS:
        raise TableError(f"At most {MAX_TERMS} {kind} terms fit in one line, not {len(gains)}.")
    terms = sorted((look_up(name, index, kind), gain) for name, gain in gains.items())
    formula.terms = len(terms)
    for term, (source, gain) in enumerate(terms):
        formula.source[term], formula.gain[term] = source, gain


@kernel
def evaluate(formula: Formula, values: Floats) -> float:
    total = 0.0
    for term in range(formula.terms):
        total += formula.gain[term] * values[formula.source[term]]
    return total
