"""A pose from a tracker or an engine, which is blended over the actor's own before its contacts are kept."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import Quat, blend, nearest, normalised, put_quat, quat, yawed
from motion.core.scalars import mix, wrap
from motion.core.springs import Glide, Spring, follow, glide
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import (
    BONE_COUNT,
    EYE,
    FINGERTIP,
    HIPS,
    JAW,
    SHOULDER,
    TOES,
    UPPER_ARM,
    UPPER_LEG,
    on_side,
)

CROSSFADE_HALF_LIFE_S = 0.22
TRACKING_HALF_LIFE_S = 0.04  # enough to join up poses that arrive at 30 Hz
COAST_HALF_LIFE_S = 0.3
SLACK_HALF_LIFE_S, SLACK_LASTS_S = 0.15, 0.5


class ExternalPose(NumpyRecord):
    rotation: Annotated[Floats, BONE_COUNT, 4]
    weight: Annotated[Floats, BONE_COUNT]  # 0 leaves a bone to the actor
    active: bool  # false once every weight has faded, so that an unused pose costs nothing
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
    # As for the bones. `motion/humanoid/face/external.py` plays them.
    face: Annotated[Floats, CHANNEL_COUNT]
    face_weight: Annotated[Floats, CHANNEL_COUNT]
    face_active: bool
    shown_face: Annotated[list[Spring], CHANNEL_COUNT]
    shown_face_weight: Annotated[list[Glide], CHANNEL_COUNT]


@kernel
def half_life_with_slack(external: ExternalPose, half_life_s: float) -> float:
    return mix(half_life_s, SLACK_HALF_LIFE_S, external.slack)


@kernel
def follow_external_pose(external: ExternalPose, dt: float) -> None:
    external.slack = max(external.slack - dt / SLACK_LASTS_S, 0.0)
    if not external.active:
        return
    external.active = False
    half_life_s = half_life_with_slack(external, TRACKING_HALF_LIFE_S)
    for bone in range(BONE_COUNT):
        unseen = external.shown_weight[bone].trail.value == 0.0
        if unseen and external.weight[bone] == 0.0:
            continue
        external.active = True
        glide(external.shown_weight[bone], external.weight[bone], CROSSFADE_HALF_LIFE_S, dt)
        wanted = nearest(quat(external.rotation[bone]), _shown_rotation(external, bone))
        for i in range(4):
            spring = external.shown_rotation[4 * bone + i]
            if unseen:
                spring.value, spring.velocity = wanted[i], 0.0
            follow(spring, wanted[i], half_life_s, dt)


@kernel
def _shown_rotation(external: ExternalPose, bone: int) -> Quat:
    springs = external.shown_rotation
    at = 4 * bone
    return Quat(springs[at].value, springs[at + 1].value, springs[at + 2].value, springs[at + 3].value)


@kernel
def blend_external_trunk(figure: Figure, external: ExternalPose) -> None:
    _blend_bones(figure, external, HIPS, JAW)
    for side in range(2):
        _blend_bones(figure, external, on_side(SHOULDER, side), on_side(SHOULDER, side))


@kernel
def carry_external_hips(figure: Figure, external: ExternalPose, heading: float, dt: float) -> None:
    """Move the placed hips to their height and, since the root trails its owner, to the owner's place."""
    by_height, by_place = external.shown_height_weight, external.shown_place_weight
    if external.hips_weight == 0.0 and by_height.trail.value == 0.0:
        return
    hips, shown = figure.position[HIPS], external.shown_hips
    x, z, facing = external.position[0], external.position[2], external.heading
    if not external.owns_root:  # they coast back to the root, so that the next owner finds them there
        x, z, facing = hips[0], hips[2], heading
    wanted = (x, external.hips_height, z, shown[3].value + wrap(facing - shown[3].value))
    half_life_s = half_life_with_slack(external, TRACKING_HALF_LIFE_S)
    for i in range(4):
        if (by_height if i == 1 else by_place).trail.value == 0.0:
            shown[i].value, shown[i].velocity = wanted[i], 0.0
        follow(shown[i], wanted[i], half_life_s if i == 1 or external.owns_root else COAST_HALF_LIFE_S, dt)

    height = glide(by_height, external.hips_weight, CROSSFADE_HALF_LIFE_S, dt)
    place = glide(by_place, external.hips_weight if external.owns_root else 0.0, CROSSFADE_HALF_LIFE_S, dt)
    hips[0], hips[2] = mix(hips[0], shown[0].value, place), mix(hips[2], shown[2].value, place)
    hips[1] = mix(hips[1], figure.floor + shown[1].value, height)
    turn = yawed(wrap(shown[3].value - heading) * place) * quat(figure.local[HIPS])
    turn_bone(figure, HIPS, turn)
    put_quat(figure.rotation[HIPS], turn)


@kernel
def blend_external_eye(figure: Figure, external: ExternalPose, side: int) -> None:
    _blend_bones(figure, external, on_side(EYE, side), on_side(EYE, side))


@kernel
def blend_external_leg(figure: Figure, external: ExternalPose, side: int) -> None:
    _blend_bones(figure, external, on_side(UPPER_LEG, side), on_side(TOES, side))


@kernel
def blend_external_arm(figure: Figure, external: ExternalPose, side: int) -> None:
    _blend_bones(figure, external, on_side(UPPER_ARM, side), on_side(FINGERTIP, side))


@kernel
def external_weight(external: ExternalPose, bone: int) -> float:
    return external.shown_weight[bone].trail.value if external.active else 0.0


@kernel
def _blend_bones(figure: Figure, external: ExternalPose, first_bone: int, last_bone: int) -> None:
    if not external.active:
        return
    for bone in range(first_bone, last_bone + 1):
        weight = external.shown_weight[bone].trail.value
        if weight > 0.0:
            theirs = normalised(_shown_rotation(external, bone))
            turn_bone(figure, bone, blend(quat(figure.local[bone]), theirs, weight))
