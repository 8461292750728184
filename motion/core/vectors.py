"""3D vectors as values, so that kernels can write `a + b * 0.5` without allocating."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from common.arrays import Floats
from motion.core.compiled import COMPILE_OPTIONS, kernel


class Vec3(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * other, self.y * other, self.z * other)


def compile_operator(symbol: Callable[..., Any], method: Callable[..., Any], owner: type) -> None:
    """Teach Numba that `symbol` on a named tuple of class `owner` means `method`."""

    def choose(self: Any, other: Any) -> Any:
        return method if getattr(self, "instance_class", None) is owner else None

    # Not strict, because Numba would otherwise demand equal annotations on `choose` and `method`.
    overload(symbol, strict=False, jit_options=COMPILE_OPTIONS)(choose)


compile_operator(operator.add, Vec3.__add__, Vec3)
compile_operator(operator.iadd, Vec3.__add__, Vec3)
compile_operator(operator.sub, Vec3.__sub__, Vec3)
compile_operator(operator.mul, Vec3.__mul__, Vec3)

ORIGIN = Vec3(0.0, 0.0, 0.0)
LEFT = Vec3(1.0, 0.0, 0.0)
UP = Vec3(0.0, 1.0, 0.0)
FORWARD = Vec3(0.0, 0.0, 1.0)


@kernel
def vec(field: Floats) -> Vec3:
    return Vec3(field[0], field[1], field[2])


@kernel
def put_vec(field: Floats, v: Vec3) -> None:
    field[0], field[1], field[2] = v.x, v.y, v.z


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def length(v: Vec3) -> float:
    return math.sqrt(dot(v, v))


@kernel
def unit(v: Vec3) -> Vec3:
    """The direction of `v`. A zero vector stays zero."""
    return v * (1.0 / max(length(v), 1e-12))


@kernel
def no_longer_than(v: Vec3, most: float) -> Vec3:
    return v * min(most / max(length(v), 1e-12), 1.0)


@kernel
def across(v: Vec3, axis: Vec3) -> Vec3:
    """The part of `v` at right angles to the unit vector `axis`."""
    return v - axis * dot(v, axis)


@kernel
def between(start: Vec3, end: Vec3, share: float) -> Vec3:
    return start + (end - start) * share


@kernel
def sided(v: Vec3, sign: float) -> Vec3:
    """`v` for the left side (sign 1), or its mirror image for the right (-1)."""
    return Vec3(v.x * sign, v.y, v.z)


@kernel
def heading_to(start: Vec3, end: Vec3) -> float:
    return math.atan2(end.x - start.x, end.z - start.z)
