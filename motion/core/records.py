"""The kernels' records as Python reads and writes them."""

from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np


def with_attributes(records: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """The same memory, whose items take `record.field` as in a kernel. `np.recarray` is ten times slower."""
    return records.view(_attributed(records.dtype))


@cache
def _attributed(layout: np.dtype[Any]) -> np.dtype[Any]:
    if layout.subdtype:
        return np.dtype((_attributed(layout.subdtype[0]), layout.subdtype[1]))
    if not layout.fields:
        return layout
    fields = {
        "names": list(layout.fields),
        "formats": [_attributed(field[0]) for field in layout.fields.values()],
        "offsets": [field[1] for field in layout.fields.values()],
        "itemsize": layout.itemsize,
    }
    scalar = type(
        "record", (np.void,), {"__slots__": (), **{name: _attribute(name) for name in layout.fields}}
    )
    return np.dtype((scalar, np.dtype(fields)))  # type: ignore[call-overload]


def _attribute(name: str) -> property:
    return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))
