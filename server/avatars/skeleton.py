"""Fill a file's skeleton out to the 55 bones that the actors move."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.skeleton import (
    BONE_COUNT,
    BONE_INDEX,
    BONES,
    EYE,
    FOOT,
    HEAD,
    PARENTS,
    TOES,
    on_side,
    sign_of,
)
from server.avatars.humanoid import Humanoid

# A missing end bone moves nothing, so a rough place will do. In arm lengths from its parent, on the left.
USUAL_OFFSETS = {
    "jaw": (0, 0, 0.05),
    "Eye": (0.06, 0.12, 0.14),
    "Toes": (0, -0.1, 0.25),
    "ThumbMetacarpal": (0.05, -0.01, 0.04),
    "IndexProximal": (0.17, 0, 0.05),
    "MiddleProximal": (0.18, 0, 0.01),
    "RingProximal": (0.17, 0, -0.02),
    "LittleProximal": (0.15, 0, -0.05),
}
FINGER_BONE = (0.05, 0, 0)
# Missing eyes and toes go within the skin of the head or the foot if it has any, as shares of its box.
EYE_IN_HEAD, TOES_IN_FOOT = (0.68, 0.55, 0.82), (0.5, 0.05, 0.92)


class Slots(NamedTuple):
    """A missing bone sits on its child and turns it, so a receiver that lacks it lands on the same places."""

    nodes: dict[int, int]  # the node that each bone moves, if any
    turned_by: dict[str, list[int]]  # the bones whose rotations, multiplied in order, turn each of the file's


def assign_slots(humanoid: Humanoid) -> Slots:
    own = {BONE_INDEX[name]: name for name in humanoid}
    # The arms and neck hang from the last bone of the spine, so the file's last one must play it.
    top = max(bone for bone in own if bone <= BONE_INDEX["upperChest"])
    own[BONE_INDEX["upperChest"]] = own.pop(top)
    turned_by = {}
    for bone, name in own.items():
        turned_by[name] = chain = [bone]
        while PARENTS[chain[0]] >= 0 and PARENTS[chain[0]] not in own:
            chain.insert(0, int(PARENTS[chain[0]]))
    return Slots({bone: humanoid[name] for bone, name in own.items()}, turned_by)


def place_joints(slots: Slots, matrices: Floats, skin: Floats, skin_bones: Ints) -> Floats:
    joints = np.full((BONE_COUNT, 3), np.nan)
    for chain in slots.turned_by.values():
        joints[chain] = matrices[slots.nodes[chain[-1]], :3, 3]
    arm_m = float(np.linalg.norm(joints[BONE_INDEX["leftHand"]] - joints[BONE_INDEX["leftUpperArm"]]))
    for side in range(2):
        for bone, parent, shares in (
            (on_side(EYE, side), HEAD, np.array(EYE_IN_HEAD)),
            (on_side(TOES, side), on_side(FOOT, side), np.array(TOES_IN_FOOT)),
        ):
            if bone not in slots.nodes and len(points := skin[skin_bones == parent]):
                shares[0] = 0.5 + sign_of(side) * (shares[0] - 0.5)
                joints[bone] = points.min(axis=0) + shares * np.ptp(points, axis=0)
    for bone in np.flatnonzero(np.isnan(joints[:, 0])).tolist():
        offset = USUAL_OFFSETS.get(BONES[bone].removeprefix("left").removeprefix("right"), FINGER_BONE)
        mirror = (-1 if BONES[bone].startswith("right") else 1, 1, 1)
        joints[bone] = joints[PARENTS[bone]] + arm_m * np.multiply(offset, mirror)
    return joints
