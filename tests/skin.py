"""Whether a joint is inside the body, judged by the avatar's own mesh and not by the solver's outline."""

import numpy as np
from scipy.spatial import ConvexHull

from motion.rig.skeleton import BONE_INDEX
from motion.rig.skin import read_rest_skin

SOLID_PARTS = ("hips", "spine", "chest", "upperChest", "head")
ARM_JOINTS = ("LowerArm", "Hand", "MiddleProximal", "MiddleDistal", "IndexDistal", "LittleDistal")


def deepest_arm_joint(performance, parts=SOLID_PARTS):
    """(metres, joint, part, frame) of the worst entry into the convex hull of a part. Negative is clear."""
    shape, worst = read_rest_skin(performance.avatar.vrm), []
    points = {
        side + joint: performance.place(side + joint) for side in ("left", "right") for joint in ARM_JOINTS
    }
    points |= {f"{s} forearm": (points[s + "LowerArm"] + points[s + "Hand"]) / 2 for s in ("left", "right")}
    for part in parts:
        skin = shape.skin[shape.skin_bones == BONE_INDEX[part]] - shape.joints[BONE_INDEX[part]]
        if part == "head":
            skin = skin[: len(skin) // 2]  # the face comes first in the file; hair may be touched
        # Every tenth plane of a dense hull bounds nearly the same solid, and a slightly larger one.
        planes = ConvexHull(skin).equations
        planes = planes[:: max(1, len(planes) // 300)]
        for name, point in points.items():
            local = performance.turn(part).inv().apply(point - performance.place(part))
            depth = -(local @ planes[:, :3].T + planes[:, 3]).max(axis=1)
            worst.append((float(depth.max()), name, part, int(np.argmax(depth))))
    return max(worst)


def lowest_sole_m(performance):
    """The lowest that a heel, ball or toe of a shoe goes, against where it rests."""
    shape, lowest = read_rest_skin(performance.avatar.vrm), []
    for bone in ("leftFoot", "leftToes", "rightFoot", "rightToes"):
        skin = shape.skin[shape.skin_bones == BONE_INDEX[bone]]
        sole = skin[skin[:, 1] < skin[:, 1].min() + 0.003]
        if bone.endswith("Foot"):
            sole = sole[sole[:, 2] < shape.joints[BONE_INDEX[bone.replace("Foot", "Toes")], 2] - 0.03]
        for end in (sole[sole[:, 2].argmin()], sole[sole[:, 2].argmax()]):
            heights = (
                performance.place(bone) + performance.turn(bone).apply(end - shape.joints[BONE_INDEX[bone]])
            )[:, 1]
            lowest.append(heights.min() - end[1])
    return min(lowest)
