"""How kernels and the flat state that they step are declared."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast, get_args, get_origin

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from common.arrays import Floats, Ints, Singles

Codes = NDArray[np.uint8]  # small indices. Having no sign, they cost no check for counting from the end.
Vector = Annotated[Floats, 3]
Rotation = Annotated[Floats, 4]

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's runtime is off, so a kernel cannot allocate and pays for no reference counting.
COMPILE_OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
KERNELS: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Mark a function as compilable. It is compiled into the tick, and stays callable as plain Python."""
    KERNELS.append(function)
    return register_jitable(**COMPILE_OPTIONS)(function)


SHARED_NAMES = ("values", "index", "length")  # of Channels, which are not fields


class NumpyRecord:
    """The layout of a NumPy record, written as annotations so that mypy checks the kernels that use it.

    A field is a float, int, bool, another record, or an array such as `Annotated[Floats, 3]` or
    `Annotated[list[Foot], 2]`. The class is never instantiated: its values are NumPy records.
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        fields = {name: kind for name, kind in cls.__annotations__.items() if name not in SHARED_NAMES}
        if hidden := [name for name in fields if hasattr(np.record, name)]:
            raise TypeError(f"{cls.__name__}: NumPy's own attributes would hide the fields {hidden}")
        cls.dtype = np.dtype([(name, _field_type(kind)) for name, kind in fields.items()], align=True)

    @classmethod
    def array(cls, length: int) -> np.recarray[Any, Any]:
        return np.zeros(length, cls.dtype).view(np.recarray)

    @classmethod
    def new(cls) -> Self:
        return cast(Self, cls.array(1)[0])


class Channels(NumpyRecord):
    """A record of floats that can be read both by name and, through `values`, as one array."""

    values: ClassVar[Floats]
    index: ClassVar[dict[str, int]]  # where each field starts in `values`
    length: ClassVar[int]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        fields = dict(cls.dtype.fields or {})
        cls.length = cls.dtype.itemsize // 8
        cls.index = {name: field[1] // 8 for name, field in fields.items()}
        overlay: Any = {**fields, "values": (np.dtype((np.float64, cls.length)), 0)}
        cls.dtype = np.dtype(overlay, align=True)


def _field_type(kind: Any) -> np.dtype[Any]:
    if get_origin(kind) is Annotated:
        container, *shape = get_args(kind)
        if container is np.record:  # a layout from elsewhere, given as `Annotated[np.record, dtype]`
            return cast(np.dtype[Any], shape[0])
        if get_origin(container) is list:
            return np.dtype((_field_type(get_args(container)[0]), tuple(shape)))
        items = {Floats: np.float64, Singles: np.float32, Ints: np.int64, Codes: np.uint8}
        return np.dtype((items[container], tuple(shape)))
    if issubclass(kind, NumpyRecord):
        return cast(np.dtype[Any], kind.dtype)
    return np.dtype({float: np.float64, int: np.int64, bool: np.bool_}[kind])
