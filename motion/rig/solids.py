"""The trunk and head as a few ellipsoids, for what they rest on or press against."""

import math
from typing import Annotated

import numpy as np

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import unrotate
from motion.core.vectors import Vec3, length, vec
from motion.rig.figure import Figure, rotation_of, to_stage
from motion.rig.proportions import Rig, girth_at, skull_at
from motion.rig.skeleton import CHEST, HEAD, HIPS, UPPER_ARM, UPPER_CHEST, UPPER_LEG

PELVIS, RIBS, SHOULDERS, SKULL = range(4)
SOLID_BONES = np.array([HIPS, CHEST, UPPER_CHEST, HEAD])
SEAT_LEGS, RIBS_LEGS, SHOULDERS_LEGS = 0.04, 0.16, 0.12  # half of each one's height
SHOULDERS_BELOW_LEGS, ARM_RADIUS_ARMS = 0.07, 0.135  # from the joint


class Ellipsoid(NumpyRecord):
    centre: Vector  # from its bone
    radii: Vector


Solids = Annotated[list[Ellipsoid], 4]


def measure_solids(solids: Solids, rig: Rig) -> None:
    leg_m, heights = rig.leg_length, rig.rest[:, 1]
    levels = heights[UPPER_LEG], heights[CHEST], heights[UPPER_ARM] - SHOULDERS_BELOW_LEGS * leg_m
    for part, (height, half_legs) in enumerate(
        zip(levels, (SEAT_LEGS, RIBS_LEGS, SHOULDERS_LEGS), strict=True)
    ):
        front, side, back = (girth_at(rig.girth, height, turns * math.tau) for turns in (0.0, 0.25, 0.5))
        middle = 0.0, height, rig.girth.centre_z + (front - back) / 2
        solids[part].centre[:] = middle - rig.rest[SOLID_BONES[part]]
        solids[part].radii[:] = side, half_legs * leg_m, (front + back) / 2
    solids[SHOULDERS].radii[0] = rig.rest[UPPER_ARM, 0] + ARM_RADIUS_ARMS * rig.arm_length
    front, side = skull_at(rig.skull, 0.0, 0.0), skull_at(rig.skull, 0.0, math.pi / 2)
    back = max(
        skull_at(rig.skull, up, math.pi) * math.cos(up / 2) for up in np.radians(np.arange(0, 50, 10))
    )  # a bun
    solids[SKULL].centre[:] = np.add(rig.skull.centre, (0.0, 0.0, (front - back) / 2))
    solids[SKULL].radii[:] = side, skull_at(rig.skull, math.pi / 2, 0.0), (front + back) / 2


@kernel
def centre_of(figure: Figure, solids: Solids, part: int) -> Vec3:
    return to_stage(figure, SOLID_BONES[part], vec(solids[part].centre))


@kernel
def extent_m(figure: Figure, solids: Solids, part: int, way: Vec3) -> float:
    """How far it reaches from its centre in a direction."""
    own, radii = unrotate(rotation_of(figure, SOLID_BONES[part]), way), solids[part].radii
    return length(Vec3(own.x * radii[0], own.y * radii[1], own.z * radii[2]))
