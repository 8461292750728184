"""The one door for poses from outside: trackers, engines and locked actors."""

from typing import Annotated

from motion.core.compiled import Floats, Record, Vector, kernel
from motion.core.rotations import Quat, blend, nearest, normalised, put_quat, quat, yawed
from motion.core.scalars import mix, wrap
from motion.core.springs import Glide, Spring, follow, glide
from motion.face.arkit import CHANNEL_COUNT
from motion.rig.figure import Figure, place_bone, turn_bone
from motion.rig.skeleton import (
    BONE_COUNT,
    EYE,
    FINGERTIP,
    HAND,
    HIPS,
    JAW,
    SHOULDER,
    TOES,
    UPPER_ARM,
    on_side,
)

HAND_OVER_HALF_LIFE_S = 0.22
TRACKING_HALF_LIFE_S = 0.04  # enough to join up poses that arrive at 30 Hz
COAST_HALF_LIFE_S = 0.3
SLACK_HALF_LIFE_S, SLACK_LASTS_S = 0.15, 0.5


class Outside(Record):
    rotation: Annotated[Floats, BONE_COUNT, 4]
    weight: Annotated[Floats, BONE_COUNT]  # 0 leaves a bone to the actor
    active: bool  # false once every weight has faded, so that an unused door costs nothing
    owns_root: bool
    position: Vector
    heading: float
    shown_rotation: Annotated[list[Spring], BONE_COUNT * 4]
    shown_weight: Annotated[list[Glide], BONE_COUNT]
    slack: float  # 1 after a gap in a stream, whose next pose may be far away
    # Legs that are posed from outside meet the floor only if the hips go with them.
    hips_height: float  # above the floor
    hips_weight: float
    shown_hips: Annotated[list[Spring], 4]  # x, height, z and heading
    shown_height_weight: Glide
    shown_place_weight: Glide
    # As for the bones. `motion/face/outside.py` plays them.
    face: Annotated[Floats, CHANNEL_COUNT]
    face_weight: Annotated[Floats, CHANNEL_COUNT]
    face_active: bool
    shown_face: Annotated[list[Spring], CHANNEL_COUNT]
    shown_face_weight: Annotated[list[Glide], CHANNEL_COUNT]


def hand_back(outside: Outside) -> None:
    outside.weight[:] = outside.face_weight[:] = outside.hips_weight = 0.0
    outside.owns_root = False


@kernel
def half_life_with_slack(outside: Outside, half_life_s: float) -> float:
    return mix(half_life_s, SLACK_HALF_LIFE_S, outside.slack)


@kernel
def follow_outside(outside: Outside, dt: float) -> None:
    outside.slack = max(outside.slack - dt / SLACK_LASTS_S, 0.0)
    if not outside.active:
        return
    outside.active, half_life_s = False, half_life_with_slack(outside, TRACKING_HALF_LIFE_S)
    for bone in range(BONE_COUNT):
        unseen = outside.shown_weight[bone].trail.value == 0.0
        if unseen and outside.weight[bone] == 0.0:
            continue
        outside.active = True
        glide(outside.shown_weight[bone], outside.weight[bone], HAND_OVER_HALF_LIFE_S, dt)
        wanted = nearest(quat(outside.rotation[bone]), _shown_rotation(outside, bone))
        for i in range(4):
            spring = outside.shown_rotation[4 * bone + i]
            if unseen:
                spring.value, spring.velocity = wanted[i], 0.0
            follow(spring, wanted[i], half_life_s, dt)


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
def carry_outside_hips(figure: Figure, outside: Outside, heading: float, dt: float) -> None:
    """Move the placed hips to their height and, since the root trails its owner, to the owner's place."""
    by_height, by_place = outside.shown_height_weight, outside.shown_place_weight
    if outside.hips_weight == 0.0 and by_height.trail.value == 0.0:
        return
    hips, shown = figure.position[HIPS], outside.shown_hips
    x, z, facing = outside.position[0], outside.position[2], outside.heading
    if not outside.owns_root:  # they coast back to the root, so that the next owner finds them there
        x, z, facing = hips[0], hips[2], heading
    wanted = (x, outside.hips_height, z, shown[3].value + wrap(facing - shown[3].value))
    half_life_s = half_life_with_slack(outside, TRACKING_HALF_LIFE_S)
    for i in range(4):
        if (by_height if i == 1 else by_place).trail.value == 0.0:
            shown[i].value, shown[i].velocity = wanted[i], 0.0
        follow(shown[i], wanted[i], half_life_s if i == 1 or outside.owns_root else COAST_HALF_LIFE_S, dt)

    height = glide(by_height, outside.hips_weight, HAND_OVER_HALF_LIFE_S, dt)
    place = glide(by_place, outside.hips_weight * outside.owns_root, HAND_OVER_HALF_LIFE_S, dt)
    hips[0], hips[2] = mix(hips[0], shown[0].value, place), mix(hips[2], shown[2].value, place)
    hips[1] = mix(hips[1], figure.floor + shown[1].value, height)
    turn = yawed(wrap(shown[3].value - heading) * place) * quat(figure.local[HIPS])
    turn_bone(figure, HIPS, turn)
    put_quat(figure.rotation[HIPS], turn)


@kernel
def blend_outside_limbs(figure: Figure, outside: Outside, side: int) -> None:
    """An eye or limb that is itself posed from outside gives up its own aim by that much."""
    _blend_bones(figure, outside, on_side(EYE, side), on_side(TOES, side))
    _blend_bones(figure, outside, on_side(UPPER_ARM, side), on_side(FINGERTIP, side))
    if outside.active:  # so that what the hand holds goes with it
        for bone in range(on_side(UPPER_ARM, side), on_side(HAND, side) + 1):
            place_bone(figure, bone)


@kernel
def _blend_bones(figure: Figure, outside: Outside, first_bone: int, last_bone: int) -> None:
    if not outside.active:
        return
    for bone in range(first_bone, last_bone + 1):
        weight = outside.shown_weight[bone].trail.value
        if weight > 0.0:
            theirs = normalised(_shown_rotation(outside, bone))
            turn_bone(figure, bone, blend(quat(figure.local[bone]), theirs, weight))
