"""Unit quaternions (x, y, z, w) as values. `a * b` turns by `b` first. Angles are radians."""

import math
import operator
from typing import NamedTuple

from common.arrays import Floats
from motion.core.compiled import kernel
from motion.core.trigonometry import atan2, sine_and_cosine
from motion.core.vectors import Vec3, across, compile_operator, cross, dot, length, unit


class Quat(NamedTuple):
    x: float
    y: float
    z: float
    w: float

    def __mul__(self, other: "Quat") -> "Quat":  # type: ignore[override]
        a, b = self, other
        return Quat(
            a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
            a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        )


compile_operator(operator.mul, Quat.__mul__, Quat)

IDENTITY = Quat(0.0, 0.0, 0.0, 1.0)


@kernel
def quat(field: Floats) -> Quat:
    return Quat(field[0], field[1], field[2], field[3])


@kernel
def put_quat(field: Floats, q: Quat) -> None:
    field[0], field[1], field[2], field[3] = q.x, q.y, q.z, q.w


@kernel
def inverse(q: Quat) -> Quat:
    return Quat(-q.x, -q.y, -q.z, q.w)


@kernel
def normalised(q: Quat) -> Quat:
    scale = 1.0 / math.sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)
    return Quat(q.x * scale, q.y * scale, q.z * scale, q.w * scale)


@kernel
def nearest(q: Quat, to: Quat) -> Quat:
    """The same rotation as `q`, with the sign that lies on the same side as `to`."""
    sign = math.copysign(1.0, q.x * to.x + q.y * to.y + q.z * to.z + q.w * to.w)
    return Quat(q.x * sign, q.y * sign, q.z * sign, q.w * sign)


@kernel
def blend(start: Quat, end: Quat, share: float) -> Quat:
    """The short way round."""
    return blend_as_signed(start, nearest(end, start), share)


@kernel
def blend_as_signed(a: Quat, b: Quat, share: float) -> Quat:
    """The way round that their signs give, which does not change as they pass half a turn apart."""
    keep = 1.0 - share
    x, y = a.x * keep + b.x * share, a.y * keep + b.y * share
    return normalised(Quat(x, y, a.z * keep + b.z * share, a.w * keep + b.w * share))


@kernel
def mirrored(q: Quat, sign: float) -> Quat:
    """`q` for the left side (sign 1), or its mirror image for the right (-1)."""
    return Quat(q.x, q.y * sign, q.z * sign, q.w)


@kernel
def rotate(q: Quat, v: Vec3) -> Vec3:
    axis = Vec3(q.x, q.y, q.z)
    twice = cross(axis, v) * 2.0
    return v + twice * q.w + cross(axis, twice)


@kernel
def unrotate(q: Quat, v: Vec3) -> Vec3:
    return rotate(inverse(q), v)


@kernel
def about(axis: Vec3, angle: float) -> Quat:
    sine, cosine = sine_and_cosine(angle / 2)
    return Quat(axis.x * sine, axis.y * sine, axis.z * sine, cosine)


@kernel
def pitched(angle: float) -> Quat:
    """About +X: what faced forward tips down."""
    sine, cosine = sine_and_cosine(angle / 2)
    return Quat(sine, 0.0, 0.0, cosine)


@kernel
def yawed(angle: float) -> Quat:
    """About +Y: what faced forward turns to the left."""
    sine, cosine = sine_and_cosine(angle / 2)
    return Quat(0.0, sine, 0.0, cosine)


@kernel
def rolled(angle: float) -> Quat:
    """About +Z: the left side rises."""
    sine, cosine = sine_and_cosine(angle / 2)
    return Quat(0.0, 0.0, sine, cosine)


@kernel
def turned(yaw: float, pitch: float, roll: float) -> Quat:
    return yawed(yaw) * pitched(pitch) * rolled(roll)


@kernel
def from_turn(turn: Vec3) -> Quat:
    """The rotation about `turn` by its length."""
    return about(unit(turn), length(turn))


@kernel
def to_turn(q: Quat) -> Vec3:
    """The shortest rotation vector that equals `q`."""
    short = nearest(q, IDENTITY)
    axis = Vec3(short.x, short.y, short.z)
    return unit(axis) * (2.0 * atan2(length(axis), short.w))


@kernel
def swing_between(start: Vec3, end: Vec3) -> Quat:
    """The least rotation that takes one direction to another."""
    a, b = unit(start), unit(end)
    axis = cross(a, b)
    return normalised(Quat(axis.x, axis.y, axis.z, max(1.0 + dot(a, b), 1e-9)))


@kernel
def from_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat:
    """The rotation that takes X, Y and Z to these orthonormal axes."""
    # Each branch divides by a component that is far from zero.
    if x.x + y.y + z.z > 0.0:
        q = Quat(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z)
    elif x.x > y.y and x.x > z.z:
        q = Quat(1.0 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y)
    elif y.y > z.z:
        q = Quat(y.x + x.y, 1.0 + y.y - x.x - z.z, z.y + y.z, z.x - x.z)
    else:
        q = Quat(z.x + x.z, z.y + y.z, 1.0 + z.z - x.x - y.y, x.y - y.x)
    return normalised(q)


@kernel
def aimed(x_towards: Vec3, y_towards: Vec3) -> Quat:
    """The rotation that points X along the first vector, and Y as near to the second as it can."""
    x = unit(x_towards)
    y = across(y_towards, x)
    if dot(y, y) < 1e-12:  # parallel vectors leave the choice free
        y = across(Vec3(x.y, x.z, -x.x) + Vec3(0.3, 0.5, 0.7), x)
    y = unit(y)
    return from_axes(x, y, cross(x, y))
