"""One actor's measurements, taken from its avatar so that contacts hold on any body."""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import IDENTITY, swing_between
from motion.core.scalars import clamp, mix
from motion.core.vectors import LEFT, UP, vec
from motion.rig import skeleton as bones
from motion.rig.capsules import Capsules, measure_capsules
from motion.rig.skin import RestSkin

LEVELS = 16
BEARINGS = 24
BEARING_ANGLES = np.linspace(0, 2 * np.pi, BEARINGS, endpoint=False)
SKULL_CENTRE_BEHIND_EYES = 0.65  # of half the head's width
GIRTH_BELOW_HIP_LEGS = 0.35  # hanging fingertips reach about this far down the thigh
TORSO_BONES = [
    *range(bones.HIPS, bones.HEAD),
    *(bones.on_side(bone, side) for bone in (bones.UPPER_LEG, bones.SHOULDER) for side in range(2)),
]


class Girth(NumpyRecord):
    """The outline of the clothed torso and thighs, as a radius for each level and bearing."""

    bottom: float
    level_height: float
    centre_z: float
    widest: float
    radius: Annotated[Floats, LEVELS, BEARINGS]  # bearing 0 is ahead, and grows to the left


class Skull(NumpyRecord):
    """The outline of the head and hair, as a radius for each elevation and bearing."""

    centre: Vector  # from the head bone
    widest: float
    radius: Annotated[Floats, LEVELS, BEARINGS]


class Sole(NumpyRecord):
    """A foot, measured from its ankle."""

    ankle_height: float
    heel: float  # back to where the heel strikes
    ball: float  # forward to the joint of the toes
    ball_drop: float
    ball_out: float
    toes: float  # from that joint to their tip


class Rig(NumpyRecord):
    """A body in its T-pose. Lengths are metres."""

    offset: Annotated[Floats, bones.BONE_COUNT, 3]  # from the parent bone
    rest: Annotated[Floats, bones.BONE_COUNT, 3]  # from the floor between the feet
    straightening: Annotated[Floats, bones.BONE_COUNT, 4]  # see `straightening_of`
    leg_length: float  # hip joint to ankle
    arm_length: float  # shoulder joint to wrist
    palm_length: float  # wrist to knuckles
    sole: Sole
    girth: Girth
    skull: Skull
    capsules: Capsules


def measure(shape: RestSkin) -> Rig:
    rig = Rig.new()
    rig.rest[:] = rig.offset[:] = shape.joints
    rig.offset[1:] -= shape.joints[bones.PARENTS[1:]]
    rig.straightening[:] = straightening_of(rig.offset)
    lengths = np.linalg.norm(rig.offset, axis=1)
    rig.leg_length = lengths[bones.LOWER_LEG] + lengths[bones.FOOT]
    rig.arm_length = lengths[bones.LOWER_ARM] + lengths[bones.HAND]
    rig.palm_length = lengths[bones.MIDDLE_FINGER]
    _measure_girth(rig, shape.skin[np.isin(shape.skin_bones, TORSO_BONES)])
    _measure_sole(rig, shape.skin[np.isin(shape.skin_bones, (bones.FOOT, bones.TOES))])
    head = shape.skin[shape.skin_bones == bones.HEAD] - rig.rest[bones.HEAD]
    _measure_skull(rig.skull, head, rig.offset[bones.EYE])
    measure_capsules(rig.capsules, shape)
    return rig


def straightening_of(offsets: Floats) -> Floats:
    """The turn that lays each bone of an arm or leg exactly along its axis. No two bodies' T-poses agree."""
    turns = np.tile(IDENTITY, (bones.BONE_COUNT, 1))
    for side in range(2):
        outward, down = LEFT * bones.sign_of(side), UP * -1.0
        limbs = {
            bones.UPPER_ARM: outward,
            bones.LOWER_ARM: outward,
            bones.UPPER_LEG: down,
            bones.LOWER_LEG: down,
        }
        for left_bone, axis in limbs.items():
            bone = bones.on_side(left_bone, side)
            turns[bone] = swing_between(vec(offsets[bone + 1]), axis)
    return turns


def _measure_girth(rig: Rig, torso: Floats) -> None:
    girth = rig.girth
    girth.bottom = rig.rest[bones.UPPER_LEG, 1] - GIRTH_BELOW_HIP_LEGS * rig.leg_length
    girth.level_height = (rig.rest[bones.NECK, 1] - girth.bottom) / (LEVELS - 1)
    girth.centre_z = rig.rest[bones.SPINE, 2]
    directions = np.stack([np.sin(BEARING_ANGLES), np.cos(BEARING_ANGLES)])
    for level in range(LEVELS):
        near = np.abs(torso[:, 1] - girth.bottom - level * girth.level_height) < 0.6 * girth.level_height
        girth.radius[level] = _outline(torso[near][:, [0, 2]] - (0, girth.centre_z), directions)
    girth.widest = girth.radius.max()


def _measure_sole(rig: Rig, foot: Floats) -> None:
    sole, ankle, ball = rig.sole, rig.rest[bones.FOOT], rig.rest[bones.TOES]
    sole.ankle_height = ankle[1]
    sole.ball = ball[2] - ankle[2]
    sole.ball_drop, sole.ball_out = ankle[1] - ball[1], ball[0] - ankle[0]
    sole.heel, sole.toes = ankle[2] - foot[:, 2].min(), foot[:, 2].max() - ball[2]


def _measure_skull(skull: Skull, head: Floats, eye: Floats) -> None:
    skull.centre[:] = 0.0, eye[1], eye[2] - SKULL_CENTRE_BEHIND_EYES * np.abs(head[:, 0]).max()
    elevation, bearing = np.meshgrid(
        np.linspace(-np.pi / 2, np.pi / 2, LEVELS), BEARING_ANGLES, indexing="ij"
    )
    outward = np.cos(elevation)
    directions = np.stack([outward * np.sin(bearing), np.sin(elevation), outward * np.cos(bearing)])
    # A sample of the vertices gives the same outline in a tenth of the time.
    skull.radius[:] = _outline(head[::7] - skull.centre, directions.reshape(3, -1)).reshape(LEVELS, BEARINGS)
    skull.widest = skull.radius.max()


def _outline(points: Floats, directions: Floats) -> Floats:
    """The convex hull's radius in each direction: the nearest of the planes that touch the points."""
    extent = (points @ directions).max(axis=0)
    radius: Floats = (extent / np.maximum(directions.T @ directions, 1e-6)).min(axis=1)
    return radius


@kernel
def radius_at(table: Floats, level: float, bearing: float) -> float:
    """Read an outline between its levels and bearings."""
    level = clamp(level, 0.0, LEVELS - 1.000001)
    spoke = (bearing / math.tau + 1.0) * BEARINGS
    low = int(level)
    first = int(spoke) % BEARINGS
    second = (int(spoke) + 1) % BEARINGS
    below = mix(table[low, first], table[low, second], spoke - int(spoke))
    above = mix(table[low + 1, first], table[low + 1, second], spoke - int(spoke))
    return mix(below, above, level - low)


@kernel
def girth_at(girth: Girth, height: float, bearing: float) -> float:
    return radius_at(girth.radius, (height - girth.bottom) / girth.level_height, bearing)


@kernel
def skull_at(skull: Skull, elevation: float, bearing: float) -> float:
    return radius_at(skull.radius, (elevation / math.pi + 0.5) * (LEVELS - 1), bearing)
