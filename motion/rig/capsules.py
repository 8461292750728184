"""A body as tapered capsules, which is how it is solid to another."""

from itertools import accumulate
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector
from motion.rig import skeleton as bones
from motion.rig.skin import RestSkin

_TRUNK = (bones.HIPS, bones.SPINE, bones.CHEST, bones.CHEST, bones.UPPER_CHEST)
_HEAD = (bones.HEAD,) * 4  # the last lies across the brow, where glasses stand out from a round head
_LEGS = tuple(bones.on_side(bone, side) for side in range(2) for bone in (bones.UPPER_LEG, bones.LOWER_LEG))
_ARMS = tuple(bones.on_side(bone, side) for side in range(2) for bone in (bones.UPPER_ARM, bones.LOWER_ARM))
_COLLARS = (bones.SHOULDER, bones.on_side(bones.SHOULDER, 1))
_ARMPITS = (bones.UPPER_CHEST,) * 2
_GROUPS = _TRUNK, _COLLARS, _ARMPITS, (bones.NECK,), _HEAD, _LEGS, _ARMS
CAPSULE_BONES = np.concatenate(_GROUPS)
FIRST_COLLAR, FIRST_ARMPIT, NECK_CAPSULE, FIRST_OF_HEAD, FIRST_OF_LEGS, FIRST_OF_ARMS, CAPSULE_COUNT = (
    accumulate(map(len, _GROUPS))
)
SLAB_SHARE, STRAYS_PERCENT = 0.09, 1.5  # half of a slab's thickness, of its stack's height
ROUND_ENDS = 0.8  # of its radius: how far within the end of a stack its last capsule lies
BROW_SHARE = 0.08  # its radius, of the head's height
COLLAR_FROM = 0.6  # of the way from the middle to the shoulder joint
ARMPIT_ACROSS, ARMPIT_DOWN, ARMPIT_RADIUS = 0.78, 0.26, 0.32  # shares of that way
LIMB_HALVES, LIMB_PERCENT = ((0.1, 0.5), (0.5, 0.95)), 70


class Capsule(NumpyRecord):
    start: Vector
    end: Vector
    radii: Annotated[Floats, 2]  # at the start and the end


Capsules = Annotated[list[Capsule], CAPSULE_COUNT]


def measure_capsules(capsules: Capsules, shape: RestSkin) -> None:
    """Each is from its bone."""

    def skin_of(*owners: int) -> Floats:
        return shape.skin[np.isin(shape.skin_bones, owners)]

    joints, trunk = shape.joints, skin_of(*_TRUNK, *_COLLARS, *_LEGS[::2])
    _stack(capsules[:FIRST_COLLAR], trunk[trunk[:, 1] < joints[bones.NECK, 1]], joints[bones.UPPER_LEG, 1])
    for side, collar in enumerate(_COLLARS):
        round_it = np.vstack([trunk, skin_of(collar + 1)])
        _over_shoulder(capsules[FIRST_COLLAR + side], round_it, joints[collar + 1])
        _through_armpit(capsules[FIRST_ARMPIT + side], round_it, joints[collar + 1])
    head = skin_of(bones.HEAD, bones.JAW)
    _stack(capsules[FIRST_OF_HEAD : FIRST_OF_LEGS - 1], head, None)
    _across_the_brow(capsules[FIRST_OF_LEGS - 1], head, joints[bones.EYE])
    for index, bone in enumerate(CAPSULE_BONES):
        if index == NECK_CAPSULE or index >= FIRST_OF_LEGS:
            _along_bone(capsules[index], skin_of(bone), joints[bone], joints[bone + 1])
        capsules[index].start -= joints[bone]
        capsules[index].end -= joints[bone]


def _stack(capsules: list[Capsule], skin: Floats, lowest_m: float | None) -> None:
    """Level capsules, one above another, each as wide and as deep as the skin at its height."""
    bottom_m, top_m = np.percentile(skin[:, 1], (STRAYS_PERCENT, 100 - STRAYS_PERCENT))
    half_m = SLAB_SHARE * (top_m - (lowest_m or bottom_m))

    def fit(capsule: Capsule, height_m: float) -> float:
        away_m = np.abs(skin[:, 1] - height_m)
        least, most = np.percentile(skin[away_m <= max(half_m, away_m.min())], (0.5, 99.5), axis=0)
        half_size = (most - least) / 2
        radius_m = float(half_size[::2].min())
        middle = (least + most) / 2 * (1, 0, 1) + (0, height_m, 0)
        half_way = (half_size - radius_m) * (1, 0, 1)
        capsule.start[:], capsule.end[:], capsule.radii[:] = middle - half_way, middle + half_way, radius_m
        return radius_m

    first_m = lowest_m or bottom_m + ROUND_ENDS * fit(capsules[0], bottom_m + half_m)
    last_m = top_m - ROUND_ENDS * fit(capsules[0], top_m - 2 * half_m)
    for capsule, height_m in zip(capsules, np.linspace(first_m, last_m, len(capsules)), strict=True):
        fit(capsule, height_m)


def _across_the_brow(capsule: Capsule, head: Floats, eye: Floats) -> None:
    radius_m = BROW_SHARE * np.ptp(head[:, 1])
    near = head[np.linalg.norm((head - eye)[:, 1:], axis=1) < 2 * radius_m]
    if len(near):
        half_m, front_m = np.abs(near[near[:, 2] >= near[:, 2].max() - radius_m, 0]).max(), near[:, 2].max()
        middle, half_way = np.array([0.0, eye[1], front_m - radius_m]), (max(half_m - radius_m, 0.0), 0, 0)
        capsule.start[:], capsule.end[:], capsule.radii[:] = middle - half_way, middle + half_way, radius_m
    else:
        capsule.start[:] = capsule.end[:] = eye


def _over_shoulder(capsule: Capsule, skin: Floats, joint: Floats) -> None:
    """From under the neck to the joint, and as thick as the skin is high above it."""
    capsule.start[:], capsule.end[:] = joint * (COLLAR_FROM, 1, 1), joint
    for end, place in enumerate((capsule.start, capsule.end)):
        away_m = np.abs(skin[:, 0] - place[0])
        near = away_m <= max(SLAB_SHARE * abs(joint[0]), away_m.min())
        capsule.radii[end] = max(skin[near, 1].max() - joint[1], 0.0)


def _through_armpit(capsule: Capsule, skin: Floats, joint: Floats) -> None:
    """From the shoulder blade to the breast, at the corners that a round trunk leaves out."""
    width_m = abs(joint[0])
    middle, radius_m = joint * (ARMPIT_ACROSS, 1, 0) - (0, ARMPIT_DOWN * width_m, 0), ARMPIT_RADIUS * width_m
    away_m = np.linalg.norm((skin - middle)[:, :2], axis=1)
    depths_m = skin[away_m <= max(radius_m / 2, away_m.min()), 2]
    ends_m = np.sort([depths_m.min() + radius_m, depths_m.max() - radius_m])
    capsule.start[:], capsule.end[:] = middle + np.outer(ends_m, (0, 0, 1))
    capsule.radii[:] = radius_m


def _along_bone(capsule: Capsule, skin: Floats, start: Floats, end: Floats) -> None:
    """A bone with no skin of its own is left thin."""
    way = end - start
    along = (skin - start) @ way / max(float(way @ way), 1e-9)
    outward = skin - start - along[:, None] * way
    capsule.start[:], capsule.end[:] = start, end
    for half, (place, (least, most)) in enumerate(
        zip((capsule.start, capsule.end), LIMB_HALVES, strict=True)
    ):
        if len(ring := outward[(along > least) & (along < most)]):
            middle = (ring.min(axis=0) + ring.max(axis=0)) / 2
            place[:] += middle
            capsule.radii[half] = np.percentile(np.linalg.norm(ring - middle, axis=1), LIMB_PERCENT)
