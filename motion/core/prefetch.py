"""Asking the processor for a record's memory ahead of its use."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.extending import intrinsic, overload

from common.arrays import Ints
from motion.core.compiled import COMPILE_OPTIONS

LINE_BYTES = 64
FOR_READING, INTO_SECOND_LEVEL, OF_DATA = 0, 2, 1


def cache_lines(layout: np.dtype[Any], but: Collection[str]) -> Ints:
    """The offsets that cover a record, less the fields with these dotted names."""

    def spans(field: np.dtype[Any], start: int, name: str) -> Iterator[range]:
        if name in but:
            return
        if not any(other.startswith(name) for other in but):
            yield range(start // LINE_BYTES, (start + field.itemsize - 1) // LINE_BYTES + 1)
            return
        for item in range(start, start + field.itemsize, field.base.itemsize):
            for part, (kind, offset, *_) in (field.base.fields or {}).items():
                yield from spans(kind, item + offset, f"{name}.{part}".lstrip("."))

    return LINE_BYTES * np.array(sorted({line for span in spans(layout, 0, "") for line in span}), np.int64)


def prefetch(record: Any, offsets: Ints) -> None:
    """It changes no result, so as Python it does nothing."""


@overload(prefetch, strict=False, jit_options=COMPILE_OPTIONS)
def _compiled_prefetch(record: Any, offsets: Any) -> Any:
    def fetch_each(record: Any, offsets: Any) -> None:
        for offset in offsets:
            _fetch(record, offset)  # type: ignore[call-arg]

    return fetch_each


@intrinsic
def _fetch(typing: Any, record: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        hints = [ir.IntType(32)(hint) for hint in (FOR_READING, INTO_SECOND_LEVEL, OF_DATA)]
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, *(hint.type for hint in hints)])
        address = builder.gep(builder.bitcast(arguments[0], voidptr_t), [arguments[1]])
        fetch = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")  # type: ignore[no-untyped-call]
        builder.call(fetch, [address, *hints])

    return types.none(record, offset), emit
