"""A rig in a pose, and the forward kinematics that place its bones."""

from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import Quat, inverse, put_quat, quat, rotate, unrotate
from motion.core.vectors import Vec3, put_vec, vec
from motion.rig.proportions import Rig
from motion.rig.skeleton import BONE_COUNT, HEAD, PARENTS, SHOULDER, SPINE, UPPER_ARM, on_side

PARENT_CODES = PARENTS.astype(np.uint8)


class FurnitureBox(NumpyRecord):
    """An upright box, in stage space."""

    centre: Vector
    half_size: Vector
    sine: float  # of its yaw
    cosine: float


class Figure(NumpyRecord):
    rig: Rig
    floor: float  # its height
    by_furniture: bool
    furniture: FurnitureBox  # that the arms must keep out of
    by_a_seat: bool
    seat: FurnitureBox  # that only the hands keep out of
    lap: float  # 1 while it sits, and its thighs are in the way of its arms
    any_pose: float  # 1 under a clip or a tracker, when the outline of a standing body is not enough
    local: Annotated[Floats, BONE_COUNT, 4]  # normalised rotations, relative to the parent
    # In stage space. Only bones that have been through `place_bone` this tick are current.
    position: Annotated[Floats, BONE_COUNT, 3]
    rotation: Annotated[Floats, BONE_COUNT, 4]


@kernel
def turn_bone(figure: Figure, bone: int, local: Quat) -> None:
    put_quat(figure.local[bone], local)


@kernel
def fitted(rig: Rig, bone: int, local: Quat) -> Quat:
    """A rotation that was made for limbs which lie exactly along the axes, as this rig needs it."""
    return inverse(quat(rig.straightening[PARENT_CODES[bone]])) * local * quat(rig.straightening[bone])


@kernel
def position_of(figure: Figure, bone: int) -> Vec3:
    return vec(figure.position[bone])


@kernel
def rotation_of(figure: Figure, bone: int) -> Quat:
    return quat(figure.rotation[bone])


@kernel
def offset_of(figure: Figure, bone: int) -> Vec3:
    return vec(figure.rig.offset[bone])


@kernel
def to_stage(figure: Figure, bone: int, point: Vec3) -> Vec3:
    """A point fixed to a bone, in stage space."""
    return position_of(figure, bone) + rotate(rotation_of(figure, bone), point)


@kernel
def from_stage(figure: Figure, bone: int, point: Vec3) -> Vec3:
    return unrotate(rotation_of(figure, bone), point - position_of(figure, bone))


@kernel
def place_bone(figure: Figure, bone: int) -> None:
    """Forward kinematics for one bone whose parent is already placed."""
    parent = PARENT_CODES[bone]
    put_vec(figure.position[bone], to_stage(figure, parent, offset_of(figure, bone)))
    put_quat(figure.rotation[bone], rotation_of(figure, parent) * quat(figure.local[bone]))


@kernel
def place_upper_body(figure: Figure) -> None:
    """From the placed hips up to the head and the shoulder joints."""
    for bone in range(SPINE, HEAD + 1):
        place_bone(figure, bone)
    for side in range(2):
        place_bone(figure, on_side(SHOULDER, side))
        place_bone(figure, on_side(UPPER_ARM, side))
