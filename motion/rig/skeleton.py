"""The 55 VRM 1.0 bones. Parents come before children, and the right side repeats the left."""

import numpy as np

from motion.core.compiled import kernel

LEFT_SIDE, RIGHT_SIDE = 0, 1
SIDE_NAMES = ("left", "right")

_TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head", "jaw")
_CHAINS = (
    ("head", ("Eye",)),
    ("hips", ("UpperLeg", "LowerLeg", "Foot", "Toes")),
    ("upperChest", ("Shoulder", "UpperArm", "LowerArm", "Hand")),
    ("{side}Hand", ("ThumbMetacarpal", "ThumbProximal", "ThumbDistal")),
    *(
        ("{side}Hand", (f"{finger}Proximal", f"{finger}Intermediate", f"{finger}Distal"))
        for finger in ("Index", "Middle", "Ring", "Little")
    ),
)


def _parent_names() -> dict[str, str | None]:
    parents: dict[str, str | None] = dict(zip(_TRUNK, (None, *_TRUNK), strict=False))
    for side in SIDE_NAMES:
        for root, parts in _CHAINS:
            names = [side + part for part in parts]
            parents.update(zip(names, (root.format(side=side), *names), strict=False))
    return parents


BONES = tuple(_parent_names())
BONE_COUNT = len(BONES)
BONE_INDEX = {name: index for index, name in enumerate(BONES)}
PARENTS = np.array([BONE_INDEX[name] if name else -1 for name in _parent_names().values()])

HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD, JAW = range(len(_TRUNK))

# Left bones. Pass them through `on_side`.
EYE = BONE_INDEX["leftEye"]
UPPER_LEG = BONE_INDEX["leftUpperLeg"]
LOWER_LEG = BONE_INDEX["leftLowerLeg"]
FOOT = BONE_INDEX["leftFoot"]
TOES = BONE_INDEX["leftToes"]
SHOULDER = BONE_INDEX["leftShoulder"]
UPPER_ARM = BONE_INDEX["leftUpperArm"]
LOWER_ARM = BONE_INDEX["leftLowerArm"]
HAND = BONE_INDEX["leftHand"]
THUMB = BONE_INDEX["leftThumbMetacarpal"]  # each finger is three bones in a row, thumb first
MIDDLE_FINGER = BONE_INDEX["leftMiddleProximal"]
FINGERTIP = BONE_INDEX["leftLittleDistal"]  # the last bone of a side
BONES_PER_SIDE = BONE_INDEX["rightEye"] - EYE
MIRRORED_BONES = [*range(EYE), *range(EYE + BONES_PER_SIDE, BONE_COUNT), *range(EYE, EYE + BONES_PER_SIDE)]


@kernel
def on_side(left_bone: int, side: int) -> int:
    return left_bone + side * BONES_PER_SIDE


@kernel
def sign_of(side: int) -> float:
    """The direction of a side along X: 1 for the left, -1 for the right."""
    return 1.0 - 2.0 * side
