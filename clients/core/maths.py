"""Vectors, and unit quaternions as (x, y, z, w). In a product, the rightmost turn is made first."""

from __future__ import annotations

import math
from typing import Sequence, Tuple

Vector = Tuple[float, float, float]
Quaternion = Tuple[float, float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)
TINY = 1e-9


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return sum(x * y for x, y in zip(a, b))


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Sequence[float]) -> float:
    return math.sqrt(dot(a, a))


def direction(a: Vector) -> Vector:
    return scaled(a, 1 / max(length(a), TINY))


def angle_between(a: Vector, b: Vector) -> float:
    return math.atan2(length(cross(a, b)), dot(a, b))


def unit(values: Sequence[float]) -> Quaternion:
    x, y, z, w = values
    size = math.sqrt(x * x + y * y + z * z + w * w)
    return (x / size, y / size, z / size, w / size) if size > TINY else IDENTITY


def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


def product(first: Quaternion, *others: Quaternion) -> Quaternion:
    x, y, z, w = first
    for i, j, k, r in others:
        x, y, z, w = (
            w * i + x * r + y * k - z * j,
            w * j + y * r + z * i - x * k,
            w * k + z * r + x * j - y * i,
            w * r - x * i - y * j - z * k,
        )
    return x, y, z, w


def rotate(q: Quaternion, a: Vector) -> Vector:
    return product(q, (*a, 0.0), inverse(q))[:3]


def about(axis: Vector, radians: float) -> Quaternion:
    return (*scaled(direction(axis), math.sin(radians / 2)), math.cos(radians / 2))


def swing(start: Vector, end: Vector) -> Quaternion:
    """The shortest turn from one direction to another. None, if either has no length."""
    axis = cross(direction(start), direction(end))
    if length(axis) < TINY:
        axis = max(cross(start, (1, 0, 0)), cross(start, (0, 1, 0)), key=length)
    return unit(about(axis, angle_between(start, end)))


def align(start: tuple[Vector, Vector], end: tuple[Vector, Vector]) -> Quaternion:
    """The turn that lays the first of a pair of directions on the other pair's, and the second near its."""
    aim, axis = swing(start[0], end[0]), direction(end[0])
    have, want = cross(axis, rotate(aim, start[1])), cross(axis, end[1])
    return product(about(axis, math.atan2(dot(cross(have, want), axis), dot(have, want))), aim)
