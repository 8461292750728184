"""The nearest other actor, as the capsules that the last tick left it in."""

from typing import NamedTuple

from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import quat, rotate
from motion.core.scalars import mix, soft_max
from motion.core.segments import nearest_shares
from motion.core.vectors import ORIGIN, UP, Vec3, across, between, dot, length, put_vec, unit, vec
from motion.rig.capsules import CAPSULE_BONES, CAPSULE_COUNT, FIRST_OF_ARMS, FIRST_OF_LEGS, Capsules
from motion.rig.figure import Figure, offset_of, position_of, rotation_of, to_stage
from motion.rig.skeleton import HIPS
from motion.world.neighbours import Surroundings, rows_near

NO_ONE = -1
NOTICED_M, WITHIN_REACH_ARMS = 1.7, 2.3  # between two roots, and between two pelvises
CUSHION_M = 0.012  # the push grows gradually over this depth, so that touching makes no jolt
# What a part that has given way does when it is let alone, and the fastest that it can be pushed.
RETURNS_HALF_LIFE_S, FORGOTTEN, FASTEST_PUSH_M_S = 0.12, 1e-4, 0.6


class SolidNeighbour(NumpyRecord):
    slot: int  # or NO_ONE
    near: bool  # enough to be touched, and only then are the capsules current
    capsules: Capsules  # in stage space


class Rod(NamedTuple):
    """A capsule of one's own, in stage space."""

    start: Vec3
    end: Vec3
    start_radius: float
    end_radius: float


@kernel
def nearest_slot(position: Vec3, own_slot: int, around: Surroundings) -> int:
    slot, least = NO_ONE, NOTICED_M**2
    for row in rows_near(around, position, NOTICED_M):
        apart = across(vec(around.actors[row].position) - position, UP)
        if around.actors[row].slot != own_slot and dot(apart, apart) < least:
            slot, least = around.actors[row].slot, dot(apart, apart)
    return slot


@kernel
def feel_neighbour(neighbour: SolidNeighbour, own: Figure, other: Figure) -> None:
    apart_m = length(across(position_of(own, HIPS) - position_of(other, HIPS), UP))
    reach_m = WITHIN_REACH_ARMS * max(own.rig.arm_length, other.rig.arm_length)
    neighbour.near = neighbour.slot != NO_ONE and apart_m < reach_m
    for index in range(CAPSULE_COUNT if neighbour.near else 0):
        rod, capsule = rod_of(other, index), neighbour.capsules[index]
        put_vec(capsule.start, rod.start)
        put_vec(capsule.end, rod.end)
        capsule.radii[0], capsule.radii[1] = rod.start_radius, rod.end_radius


@kernel
def rod_of(figure: Figure, index: int) -> Rod:
    bone, capsule = CAPSULE_BONES[index], figure.rig.capsules[index]
    origin, turn = position_of(figure, bone), rotation_of(figure, bone)
    if FIRST_OF_LEGS <= index < FIRST_OF_ARMS:  # nothing else needs the legs placed
        thigh = bone - (index - FIRST_OF_LEGS) % 2
        origin = to_stage(figure, HIPS, offset_of(figure, thigh))
        turn = rotation_of(figure, HIPS) * quat(figure.local[thigh])
        if bone != thigh:
            origin, turn = origin + rotate(turn, offset_of(figure, bone)), turn * quat(figure.local[bone])
    start, end = origin + rotate(turn, vec(capsule.start)), origin + rotate(turn, vec(capsule.end))
    return Rod(start, end, capsule.radii[0], capsule.radii[1])


@kernel
def push_on(rod: Rod, neighbour: SolidNeighbour, count: int) -> tuple[float, Vec3]:
    """How far along it the first `count` capsules touch it, and the move that would free it.

    Deeper touches count for more, so that it passes smoothly from one capsule to the next.
    """
    share, push, weights = 0.0, ORIGIN, 1e-12
    own, middle = rod.end - rod.start, between(rod.start, rod.end, 0.5)
    reach_m = length(own) / 2 + max(rod.start_radius, rod.end_radius) + CUSHION_M
    for index in range(count):
        capsule = neighbour.capsules[index]
        theirs = vec(capsule.end) - vec(capsule.start)
        apart, within_m = middle - vec(capsule.start) - theirs * 0.5, reach_m + capsule.radii[0]
        if dot(apart, apart) > 2.0 * within_m**2 + 0.5 * dot(theirs, theirs):
            continue
        s, t = nearest_shares(own, theirs, rod.start - vec(capsule.start))
        apart = rod.start + own * s - vec(capsule.start) - theirs * t
        solid_m = mix(rod.start_radius, rod.end_radius, s) + mix(capsule.radii[0], capsule.radii[1], t)
        depth_m = soft_max(solid_m - length(apart) - CUSHION_M, 0.0, CUSHION_M)
        share += s * depth_m**2
        push += unit(apart) * depth_m**3
        weights += depth_m**2
    return share / weights, push * (1.0 / weights)
