"""One actor's measurements, taken from its avatar so that contacts hold on any body."""

from typing import Annotated

import numpy as np

from motion.core.compiled import Floats, Record, Vector
from motion.rig import skeleton as bones
from motion.rig.avatar import Shape

GIRTH_LEVELS = 16
GIRTH_BEARINGS = 24
GIRTH_BELOW_HIP_LEGS = 0.35  # hanging fingertips reach about this far down the thigh
TORSO_BONES = [
    *range(bones.HIPS, bones.HEAD),
    *(bones.on_side(bone, side) for bone in (bones.UPPER_LEG, bones.SHOULDER) for side in range(2)),
]


class Girth(Record):
    """The outline of the clothed torso and thighs, as a radius for each level and bearing."""

    bottom: float
    level_height: float
    centre_z: float
    widest: float
    radius: Annotated[Floats, GIRTH_LEVELS, GIRTH_BEARINGS]  # bearing 0 is ahead, and grows to the left


class Rig(Record):
    """A body in its T-pose. Lengths are metres."""

    offset: Annotated[Floats, bones.BONE_COUNT, 3]  # from the parent bone
    rest: Annotated[Floats, bones.BONE_COUNT, 3]  # from the floor between the feet
    leg_length: float  # hip joint to ankle
    arm_length: float  # shoulder joint to wrist
    palm_length: float  # wrist to knuckles
    girth: Girth
    skull_centre: Vector  # from the head bone
    skull_radii: Vector


def measure(shape: Shape) -> Rig:
    rig = Rig.new()
    rig.rest[:] = rig.offset[:] = shape.joints
    rig.offset[1:] -= shape.joints[bones.PARENTS[1:]]
    lengths = np.linalg.norm(rig.offset, axis=1)
    rig.leg_length = lengths[bones.LOWER_LEG] + lengths[bones.FOOT]
    rig.arm_length = lengths[bones.LOWER_ARM] + lengths[bones.HAND]
    rig.palm_length = lengths[bones.MIDDLE_FINGER]
    _measure_girth(rig, shape.skin[np.isin(shape.skin_bones, TORSO_BONES)])
    _measure_skull(rig, shape.skin[shape.skin_bones == bones.HEAD] - rig.rest[bones.HEAD])
    return rig


def _measure_girth(rig: Rig, torso: Floats) -> None:
    girth = rig.girth
    girth.bottom = rig.rest[bones.UPPER_LEG, 1] - GIRTH_BELOW_HIP_LEGS * rig.leg_length
    girth.level_height = (rig.rest[bones.NECK, 1] - girth.bottom) / (GIRTH_LEVELS - 1)
    girth.centre_z = rig.rest[bones.SPINE, 2]
    bearings = np.linspace(0, 2 * np.pi, GIRTH_BEARINGS, endpoint=False)
    directions = np.stack([np.sin(bearings), np.cos(bearings)])
    alignment = np.maximum(directions.T @ directions, 1e-6)
    for level in range(GIRTH_LEVELS):
        near = np.abs(torso[:, 1] - girth.bottom - level * girth.level_height) < 0.6 * girth.level_height
        extent = ((torso[near][:, [0, 2]] - (0, girth.centre_z)) @ directions).max(axis=0)
        # The convex outline: along each bearing, the nearest of the lines that touch the slice.
        girth.radius[level] = (extent / alignment).min(axis=1)
    girth.widest = girth.radius.max()


def _measure_skull(rig: Rig, head: Floats) -> None:
    """An ellipsoid that is as deep as the face, leaving out what sticks out of it, such as a bun."""
    eye = rig.offset[bones.EYE]
    half_width = np.percentile(np.abs(head[:, 0]), 99)
    chin, nose = head[:, 1].min(), head[:, 2].max()
    brow = (nose + eye[2]) / 2
    rig.skull_radii[:] = half_width, eye[1] - chin, 1.15 * half_width
    rig.skull_centre[:] = 0.0, eye[1], brow - rig.skull_radii[2]
