"""The arithmetic of Maya's joints, with no call to Maya.

Maya multiplies row vectors: a joint's matrix is scale, rotateAxis, rotate, jointOrient, then translate.
Lengths are centimetres and angles radians, whatever the scene shows.
"""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

from ..core.errors import Trouble
from ..core.maths import (
    IDENTITY,
    Quaternion,
    Vector,
    about,
    add,
    align,
    cross,
    dot,
    inverse,
    product,
    rotate,
    subtract,
)
from ..core.retarget import Joint

ROTATE_ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")  # by rotateOrder; the first axis turns first
AXES: tuple[Vector, ...] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
LOCKED_WITHIN = 1e-7  # radians of gimbal lock


class Reading(NamedTuple):
    """A joint's attributes, as they were found."""

    name: str
    parent: int  # the nearest joint above, or -1
    world: Sequence[float]  # worldMatrix
    local: Sequence[float]  # matrix
    bind: Sequence[float] | None  # bindPose: the world matrix when skin was bound, if any was
    translate: Vector
    rotate: Vector
    rotate_axis: Vector
    rotate_order: int


def rest_joints(readings: Sequence[Reading], hips: int) -> list[Joint]:
    """In the bind pose if there is one, with today's bone lengths. Parents must come before children."""
    if _volume(*_rows(readings[hips].world)[:3]) <= 0:
        raise Trouble("It is mirrored, or scaled to nothing. Give it a positive scale.")
    joints: list[Joint] = []
    below = {hips}
    for index, reading in enumerate(readings):
        matrix = reading.bind if index == hips and reading.bind else reading.world
        place, facing = _rows(matrix)[3], _facing(matrix)
        if reading.parent in below:
            below.add(index)
            rest, now = joints[reading.parent], readings[reading.parent].world
            to_rest = product(rest.facing, inverse(_facing(now)))
            place = add(rest.place, rotate(to_rest, subtract(place, _rows(now)[3])))
            facing = product(to_rest, facing)
            # The hips, or a joint between, may have no skin of its own, and so no bind pose.
            if reading.bind and readings[reading.parent].bind:
                within = product(inverse(_facing(readings[reading.parent].bind or ())), _facing(reading.bind))
                facing = product(rest.facing, within)
        joints.append(Joint(reading.name, reading.parent, place, facing))
    return joints


class Driver:
    """Finds the rotate and translate values that give a joint a turn from its rest, and a place."""

    def __init__(self, readings: Sequence[Reading], rests: Sequence[Joint], index: int) -> None:
        own = self._reading = readings[index]
        above = IDENTITY
        if own.parent >= 0:  # from how the parent rests to how it is now
            above = product(_facing(readings[own.parent].world), inverse(rests[own.parent].facing))
        self._undo_axis = inverse(from_angles(own.rotate_axis, 0))
        # What lies outside `rotate`: jointOrient, offsetParentMatrix, and all that is above the joint.
        outside = product(
            _facing(own.world), self._undo_axis, inverse(from_angles(own.rotate, own.rotate_order))
        )
        self._at_rest = product(inverse(outside), above, rests[index].facing)
        self._last = own.rotate

    def rotate(self, turn: Quaternion) -> Vector:
        """Near to the last, so that curves run on through whole turns."""
        wanted = product(self._at_rest, turn, self._undo_axis)
        self._last = to_angles(wanted, self._reading.rotate_order, self._last)
        return self._last

    def translate(self, place: Vector) -> Vector:
        x, y, z, now = _rows(self._reading.world)
        way, whole = subtract(place, now), _volume(x, y, z)
        own = [_volume(*axes) / whole for axes in ((way, y, z), (x, way, z), (x, y, way))]  # Cramer's rule
        a, b, c = (dot(own, column) for column in zip(*_rows(self._reading.local)[:3]))
        return add(self._reading.translate, (a, b, c))


def from_angles(angles: Vector, order: int) -> Quaternion:
    axes = ["xyz".index(axis) for axis in reversed(ROTATE_ORDERS[order])]
    return product(*(about(AXES[axis], angles[axis]) for axis in axes))


def to_angles(turn: Quaternion, order: int, near: Vector) -> Vector:
    first, middle, last = ("xyz".index(axis) for axis in ROTATE_ORDERS[order])
    sign = 1 if (middle - first) % 3 == 1 else -1
    aim = rotate(turn, AXES[first])  # which the first turn does not move
    level = math.hypot(aim[first], aim[middle])
    outer = math.atan2(sign * aim[middle], aim[first]) if level > LOCKED_WITHIN else near[last]
    tilt = math.atan2(-sign * aim[last], level)
    left = product(about(AXES[middle], -tilt), about(AXES[last], -outer), turn)
    inner = 2 * math.atan2(left[first], left[3])

    def nearest(*ordered: float) -> Vector:
        by_axis = dict(zip((first, middle, last), ordered))
        x, y, z = (near[axis] + math.remainder(by_axis[axis] - near[axis], math.tau) for axis in range(3))
        return x, y, z

    both = nearest(inner, tilt, outer), nearest(inner + math.pi, math.pi - tilt, outer + math.pi)
    return min(both, key=lambda angles: sum(map(abs, subtract(angles, near))))


def _rows(matrix: Sequence[float]) -> list[Vector]:
    """The X, Y and Z axes, and the origin."""
    return [(matrix[row], matrix[row + 1], matrix[row + 2]) for row in range(0, 16, 4)]


def _facing(matrix: Sequence[float]) -> Quaternion:
    x, y, _, _ = _rows(matrix)
    return align((AXES[0], AXES[1]), (x, y))


def _volume(x: Vector, y: Vector, z: Vector) -> float:
    return dot(x, cross(y, z))
