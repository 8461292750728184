"""The skeleton as it is exported: its names, its root and its T-pose."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.kinematics import forward_kinematics
from motion.rig.quaternions import IDENTITY
from motion.rig.skeleton import BONES, PARENTS
from server.exports.options import Bones, RootMotion
from server.exports.plan import ExportedActor, Plan

# VRM's name without its side, then HumanIK's (which Mixamo's follow) and the Unreal 5 mannequin's.
_NAMES = {
    "root": ("Reference", "root"),
    "hips": ("Hips", "pelvis"),
    "spine": ("Spine", "spine_01"),
    "chest": ("Spine1", "spine_03"),
    "upperChest": ("Spine2", "spine_05"),
    "neck": ("Neck", "neck_01"),
    "head": ("Head", "head"),
    "jaw": ("Jaw", "jaw"),
    "Eye": ("Eye", "eye"),
    "UpperLeg": ("UpLeg", "thigh"),
    "LowerLeg": ("Leg", "calf"),
    "Foot": ("Foot", "foot"),
    "Toes": ("ToeBase", "ball"),
    "Shoulder": ("Shoulder", "clavicle"),
    "UpperArm": ("Arm", "upperarm"),
    "LowerArm": ("ForeArm", "lowerarm"),
    "Hand": ("Hand", "hand"),
    **{
        f"Thumb{joint}": (f"HandThumb{number}", f"thumb_0{number}")
        for number, joint in enumerate(("Metacarpal", "Proximal", "Distal"), 1)
    },
    **{
        f"{finger}{joint}": (f"Hand{name}{number}", f"{name.lower()}_0{number}")
        for finger, name in (("Index", "Index"), ("Middle", "Middle"), ("Ring", "Ring"), ("Little", "Pinky"))
        for number, joint in enumerate(("Proximal", "Intermediate", "Distal"), 1)
    },
}

# A joint locks when its middle angle reaches 90 degrees, so the middle axis is the one it turns least about.
# The first entry that a bone's name contains gives its order.
_EULER_ORDERS = {
    **dict.fromkeys(("UpperArm", "Hand", "Index", "Middle", "Ring", "Little"), "ZYX"),
    "": "YZX",
}


class Skeleton(NamedTuple):
    """Parents come before children, and in the T-pose no bone is rotated."""

    bones: tuple[str, ...]  # by VRM's names, after `root` if there is one
    names: tuple[str, ...]  # as the user wants them
    parents: tuple[int, ...]
    offsets: Floats  # from the parent, in metres

    @property
    def hips(self) -> int:
        """Only the bones up to this one change their offsets."""
        return self.bones.index("hips")

    @property
    def euler_orders(self) -> list[str]:
        return [next(order for part, order in _EULER_ORDERS.items() if part in bone) for bone in self.bones]

    @property
    def rest(self) -> Floats:
        """Where each joint is in the T-pose."""
        unturned = np.tile(IDENTITY, (len(self.bones), 1))
        return forward_kinematics(self.offsets, self.offsets[:1], unturned, self.parents)[0]

    def children(self, bone: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == bone]


def make_skeleton(plan: Plan, role: ExportedActor) -> Skeleton:
    bones, parents, offsets = BONES, tuple(PARENTS.tolist()), plan.take.offsets(role.tracks[0])
    if plan.options.root_motion != RootMotion.HIPS:
        bones, parents = ("root", *bones), (-1, *(parent + 1 for parent in parents))
        offsets = np.vstack([np.zeros(3), offsets])
    return Skeleton(bones, tuple(bone_name(bone, plan.options.bones) for bone in bones), parents, offsets)


def bone_name(bone: str, naming: Bones) -> str:
    side = next((side for side in ("left", "right") if bone.startswith(side)), "")
    humanik, unreal = _NAMES[bone.removeprefix(side)]
    return {
        Bones.VRM: bone,
        Bones.HUMANIK: side.title() + humanik,
        Bones.MIXAMO: f"mixamorig:{side.title()}{humanik}",
        Bones.UNREAL: f"{unreal}_{side[0]}" if side else unreal,
    }[naming]
