"""The skeleton as it is exported: its names, its root and its T-pose."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.kinematics import forward_kinematics
from motion.rig.quaternions import IDENTITY
from motion.rig.skeleton import BONES, PARENTS
from server.avatars.bone_names import NAMES_OF
from server.exports.options import Bones, RootMotion
from server.exports.plan import ExportedActor, Plan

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
    bones = BONES
    parents = tuple(PARENTS.tolist())
    offsets = plan.take.offsets(role.tracks[0])
    if plan.options.root_motion != RootMotion.HIPS:
        bones, parents = ("root", *bones), (-1, *(parent + 1 for parent in parents))
        offsets = np.vstack([np.zeros(3), offsets])
    return Skeleton(bones, tuple(bone_name(bone, plan.options.bones) for bone in bones), parents, offsets)


def bone_name(bone: str, naming: Bones) -> str:
    side, names = NAMES_OF[bone]
    return {
        Bones.VRM: bone,
        Bones.HUMANIK: side.title() + names.humanik,
        Bones.MIXAMO: f"mixamorig:{side.title()}{names.humanik}",
        Bones.UNREAL: f"{names.unreal}_{side[0]}" if side else names.unreal,
    }[naming]
