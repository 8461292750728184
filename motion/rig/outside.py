"""The one door for poses from outside: trackers, engines and locked actors."""

from typing import Annotated

from motion.core.compiled import Floats, Record, Vector, kernel
from motion.core.rotations import Quat, blend, nearest, normalised, quat
from motion.core.springs import Spring, follow
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import BONE_COUNT, EYE, FINGERTIP, HIPS, JAW, SHOULDER, TOES, UPPER_ARM, on_side

HAND_OVER_HALF_LIFE_S = 0.15
TRACKING_HALF_LIFE_S = 0.04  # enough to join up poses that arrive at 30 Hz


class Outside(Record):
    rotation: Annotated[Floats, BONE_COUNT, 4]
    weight: Annotated[Floats, BONE_COUNT]  # 0 leaves a bone to the actor
    active: bool  # false once every weight has faded, so that an unused door costs nothing
    owns_root: bool
    position: Vector
    heading: float
    shown_rotation: Annotated[list[Spring], BONE_COUNT * 4]
    shown_weight: Annotated[list[Spring], BONE_COUNT]


@kernel
def follow_outside(outside: Outside, dt: float) -> None:
    if not outside.active:
        return
    outside.active = False
    for bone in range(BONE_COUNT):
        unseen = outside.shown_weight[bone].value == 0.0
        if unseen and outside.weight[bone] == 0.0:
            continue
        outside.active = True
        follow(outside.shown_weight[bone], outside.weight[bone], HAND_OVER_HALF_LIFE_S, dt)
        wanted = nearest(quat(outside.rotation[bone]), _shown_rotation(outside, bone))
        for i in range(4):
            spring = outside.shown_rotation[4 * bone + i]
            if unseen:
                spring.value, spring.velocity = wanted[i], 0.0
            follow(spring, wanted[i], TRACKING_HALF_LIFE_S, dt)


@kernel
def _shown_rotation(outside: Outside, bone: int) -> Quat:
    springs, at = outside.shown_rotation, 4 * bone
    return Quat(springs[at].value, springs[at + 1].value, springs[at + 2].value, springs[at + 3].value)


@kernel
def blend_outside_trunk(figure: Figure, outside: Outside) -> None:
    """Before IK, so that planted feet and held hands stay where they are."""
    _blend_bones(figure, outside, HIPS, JAW)
    for side in range(2):
        _blend_bones(figure, outside, on_side(SHOULDER, side), on_side(SHOULDER, side))


@kernel
def blend_outside_limbs(figure: Figure, outside: Outside, side: int) -> None:
    """An eye or limb that is itself posed from outside gives up its own aim by that much."""
    _blend_bones(figure, outside, on_side(EYE, side), on_side(TOES, side))
    _blend_bones(figure, outside, on_side(UPPER_ARM, side), on_side(FINGERTIP, side))


@kernel
def _blend_bones(figure: Figure, outside: Outside, first_bone: int, last_bone: int) -> None:
    if not outside.active:
        return
    for bone in range(first_bone, last_bone + 1):
        weight = outside.shown_weight[bone].value
        if weight > 0.0:
            theirs = normalised(_shown_rotation(outside, bone))
            turn_bone(figure, bone, blend(quat(figure.local[bone]), theirs, weight))
