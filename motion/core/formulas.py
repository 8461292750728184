"""Weighted sums, which is how the tables in `data/` say what follows what."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from common.arrays import Floats
from common.errors import UserError
from common.tables import look_up, read_table
from motion.core.compiled import Codes, NumpyRecord, kernel

DATA = Path(__file__).parent.parent / "data"
MAX_TERMS = 12


class Formula(NumpyRecord):
    """A weighted sum of a few entries of an array."""

    terms: int
    source: Annotated[Codes, MAX_TERMS]
    gain: Annotated[Floats, MAX_TERMS]


def write_formula(formula: Formula, gains: Mapping[str, float], index: Mapping[str, int], kind: str) -> None:
    """Fill `formula` from a table of name = gain. `index` gives each name's place in the array."""
    if len(gains) > MAX_TERMS:
        raise UserError(f"At most {MAX_TERMS} {kind} terms fit in one line, not {len(gains)}.")
    terms = sorted((look_up(name, index, kind), gain) for name, gain in gains.items())
    formula.terms = len(terms)
    for term, (source, gain) in enumerate(terms):
        formula.source[term], formula.gain[term] = source, gain


def load_formulas(
    table: list[Formula], file_name: str, rows: Mapping[str, int], index: Mapping[str, int], kind: str
) -> None:
    """Fill each of a table's `rows` from the line of that name in a tuning file."""
    file = read_table(DATA / file_name, dict[str, dict[str, float]])
    for name, row in rows.items():
        write_formula(table[row], look_up(name, file, "line for"), index, kind)


@kernel
def evaluate(formula: Formula, values: Floats) -> float:
    total = 0.0
    for term in range(formula.terms):
        total += formula.gain[term] * values[formula.source[term]]
    return total
