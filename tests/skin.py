"""Whether a joint is inside the body, judged by the avatar's own mesh and not by the solver's outline."""

import numpy as np
from scipy.ndimage import find_objects, label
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


def gap_between_arms(performance):
    """The least distance, in each frame, between the two lines from elbow to wrist to fingertip."""
    shares, lines = np.linspace(0, 1, 9)[:, None, None], []
    for side in ("left", "right"):
        elbow, wrist, tip = (performance.place(side + bone) for bone in ("LowerArm", "Hand", "MiddleDistal"))
        lines.append(np.concatenate([elbow + (wrist - elbow) * shares, wrist + (tip - wrist) * shares]))
    return np.linalg.norm(lines[0][:, None] - lines[1][None], axis=-1).min(axis=(0, 1))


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


def soles(performance, side):
    """(frames, 3, 3): the heel, ball and tip of a shoe, from its mesh."""
    shape, points = read_rest_skin(performance.avatar.vrm), []
    for bone, ends in (("Foot", [np.min]), ("Toes", [None, np.max])):
        joint = shape.joints[BONE_INDEX[side + bone]]
        along = shape.skin[shape.skin_bones == BONE_INDEX[side + bone]][:, 2] - joint[2]
        for end in ends:
            point = (0, -joint[1], end(along) if end else 0)
            points.append(performance.place(side + bone) + performance.turn(side + bone).apply(point))
    return np.stack(points, axis=1)


def worst_slide_m(performance):
    """The furthest that a shoe moves while it is within 2 mm of the floor, by the point that it pivots on."""
    worst = 0.0
    for side in ("left", "right"):
        points = soles(performance, side)
        down = np.maximum(points[1:, :, 1], points[:-1, :, 1]) < 0.002
        moves = np.diff(points[..., ::2], axis=0)
        pivots = np.where(down, np.linalg.norm(moves, axis=2), np.inf).argmin(axis=1)
        steps = moves[np.arange(len(moves)), pivots]
        for (contact,) in find_objects(label(down.any(axis=1))[0]):
            worst = max(worst, np.linalg.norm(np.cumsum(steps[contact], axis=0), axis=1).max())
    return worst
