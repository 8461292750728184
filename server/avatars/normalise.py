"""Turn a user's VRM or humanoid GLB into an avatar that an actor can wear."""

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.glb import Glb
from motion.rig.skeleton import (
    BONE_INDEX,
    BONES,
    EYE,
    FOOT,
    HAND,
    HEAD,
    HIPS,
    LOWER_LEG,
    MIDDLE_FINGER,
    TOES,
    UPPER_ARM,
    UPPER_LEG,
    on_side,
)
from motion.rig.skin import RestSkin
from server.avatars.checking import CheckedGlb, explaining_damage
from server.avatars.errors import AvatarError
from server.avatars.face import make_face
from server.avatars.humanoid import REQUIRED, find_humanoid
from server.avatars.meshes import Primitive, carriers, read_parts
from server.avatars.origin import AvatarOrigin, own_bones
from server.avatars.skeleton import assign_slots, place_joints
from server.avatars.surface import sample_skin, shape_of
from server.avatars.t_pose import stand
from server.avatars.writer import write_vrm

ANKLE_LEGS, LOWEST_ANKLE_LEGS = 0.09, 0.02  # above the floor, for a foot with no skin to show it
WIDEST_LOOK_DEG = 35.0
SHORTEST_BONE_M, SHORTEST_PALM_M, FARTHEST_JOINT_M = 0.01, 0.002, 10.0
LEFT_OUT = {
    "VRMC_springBone": "spring bones",
    "VRMC_node_constraint": "node constraints",
    "VRMC_materials_mtoon": "toon shading",
}


def normalise(data: bytes) -> tuple[bytes, RestSkin]:
    """The file in its normal form, and the shape to measure. Raises AvatarError."""
    with explaining_damage():
        return _normalise(CheckedGlb(data))


def _normalise(glb: CheckedGlb) -> tuple[bytes, RestSkin]:
    humanoid = find_humanoid(glb)
    slots = assign_slots(humanoid)
    matrices, unit, straightened = stand(glb, humanoid)
    moved_by = carriers(glb, {node: bone for bone, node in slots.nodes.items()})
    if not (parts := read_parts(glb, matrices, moved_by)):
        raise AvatarError(
            "It has a skeleton but no mesh, so it may be an animation. Export it with its skin."
        )
    skin, skin_bones = sample_skin(parts)
    joints = place_joints(slots, matrices, skin, skin_bones)
    _check_limbs(joints)
    shift = _to_the_floor(joints, skin, skin_bones)
    for moved in (joints, skin, *(part.points for part in parts)):
        np.add(moved, shift, out=moved)

    face = make_face(glb, parts, joints)
    eye_gain = _eye_gain(glb)
    for part in parts:
        _calm_eyes(part, eye_gain)
    origin = AvatarOrigin(
        kind="VRM 1.0" if glb.vrm else "VRM 0.x" if glb.vrm0 else "glTF",
        unit=unit,
        straightened=straightened,
        bones=own_bones(glb, humanoid, slots, matrices),
        stage_to_hips=np.linalg.inv(matrices[glb.parents[humanoid["hips"]]]).tolist(),
        eye_gain=eye_gain,
        face={channel: made.kind for channel, made in face.items()},
        expressions=_expressions(glb),
        left_out=_left_out(glb),
        bare_limbs=[name for name in REQUIRED[2:] if BONE_INDEX[name] not in skin_bones],
    )
    return write_vrm(glb, joints, parts, face, origin), shape_of(joints, skin, skin_bones)


def _check_limbs(joints: Floats) -> None:
    for first in (on_side(limb, side) for limb in (UPPER_LEG, UPPER_ARM) for side in range(2)):
        if np.linalg.norm(np.diff(joints[first : first + 3], axis=0), axis=1).min() < SHORTEST_BONE_M:
            raise AvatarError("One of its limbs has a bone of no length. Check which bones are mapped.")
    for hand, knuckle in ((on_side(HAND, side), on_side(MIDDLE_FINGER, side)) for side in range(2)):
        if np.linalg.norm(joints[knuckle] - joints[hand]) < SHORTEST_PALM_M:
            raise AvatarError("One of its middle fingers starts at the wrist. Check which bones are mapped.")
    if (apart_m := np.linalg.norm(joints - joints[HIPS], axis=1)).max() > FARTHEST_JOINT_M:
        far = BONES[apart_m.argmax()]
        raise AvatarError(
            f"Its {far} is over {FARTHEST_JOINT_M:g} m from its hips. Check which bones are mapped."
        )
    if not joints[FOOT, 1] < joints[LOWER_LEG, 1] < joints[UPPER_LEG, 1] < joints[HEAD, 1]:
        raise AvatarError("It does not rest standing up. Export it in a T-pose or an A-pose.")


def _to_the_floor(joints: Floats, skin: Floats, skin_bones: Ints) -> Floats:
    """The shift that puts the soles on the floor, and the hips over the origin."""
    leg_m = joints[UPPER_LEG, 1] - joints[FOOT, 1]
    ankle_m = joints[FOOT, 1]
    soles = skin[np.isin(skin_bones, (FOOT, TOES)), 1]
    floor_m = (
        min(soles.min(), ankle_m - LOWEST_ANKLE_LEGS * leg_m) if len(soles) else ankle_m - ANKLE_LEGS * leg_m
    )
    x, _, z = joints[[UPPER_LEG, on_side(UPPER_LEG, 1)]].mean(axis=0)
    return -np.array([x, floor_m, z])


def _eye_gain(glb: Glb) -> float:
    """A drawn eye is nearly flat, and its VRM says how little it may turn."""
    if glb.vrm0:
        look = glb.vrm0.get("firstPerson", {})
        kind, most_deg = look.get("lookAtTypeName"), look.get("lookAtHorizontalOuter", {}).get("yRange")
    else:
        look = glb.vrm.get("lookAt", {})
        kind, most_deg = look.get("type"), look.get("rangeMapHorizontalOuter", {}).get("outputScale")
    if kind in ("BlendShape", "expression"):
        return 0.0
    return 1.0 if most_deg is None else float(np.clip(most_deg / WIDEST_LOOK_DEG, 0.0, 1.0))


def _calm_eyes(part: Primitive, gain: float) -> None:
    """The head takes the rest of an eye's weight, which turns the eye less with no change to the frames."""
    for side in range(2):
        rows = np.flatnonzero((part.bones[:, 0] == on_side(EYE, side)) & (gain < 1.0))
        part.bones[rows], part.weights[rows] = (on_side(EYE, side), HEAD, 0, 0), (gain, 1.0 - gain, 0.0, 0.0)


def _expressions(glb: Glb) -> list[str]:
    kinds = glb.vrm.get("expressions", {})
    groups = glb.vrm0.get("blendShapeMaster", {}).get("blendShapeGroups", ())
    return [*kinds.get("preset", ()), *kinds.get("custom", ()), *(str(group.get("name")) for group in groups)]


def _left_out(glb: Glb) -> list[str]:
    has = set(glb.json.get("extensionsUsed", ()))
    if glb.vrm0.get("secondaryAnimation", {}).get("boneGroups"):
        has.add("VRMC_springBone")
    if any(material.get("shader") == "VRM/MToon" for material in glb.vrm0.get("materialProperties", ())):
        has.add("VRMC_materials_mtoon")
    return [what for extension, what in LEFT_OUT.items() if extension in has]
