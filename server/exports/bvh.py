"""BVH: centimetres, Y up, and a key on every frame."""

from collections.abc import Iterator

import numpy as np

from common.arrays import Floats
from server.exports.animation.eulers import Eulers
from server.exports.animation.motion import motions
from server.exports.animation.skeleton import Skeleton, make_skeleton
from server.exports.plan import Plan

CM = 100.0
TIPS_M = {"head": (0, 0.2, 0), "jaw": (0, -0.05, 0.06), "Eye": (0, 0, 0.02), "Toes": (0, 0, 0.06)}
FINGERTIP_SHARE = 0.9  # of the bone before it


def write_bvh(plan: Plan) -> None:
    for part, role in plan.each(plan.roles):
        skeleton = make_skeleton(plan, role)
        eulers = Eulers(skeleton.euler_orders)
        order = list(_depth_first(skeleton, 0))
        with (plan.folder / f"{role.stem}.bvh").open("w", encoding="ascii", newline="\n") as file:
            file.writelines(f"{line}\n" for line in ("HIERARCHY", *_joint(skeleton, 0)))
            file.write(f"MOTION\nFrames: {plan.frames}\nFrame Time: {float(1 / plan.fps):.12f}\n")
            for motion in motions(part, role):
                angles = eulers.follow(motion.turns)
                columns = []
                for bone in order:
                    columns += [motion.shifts[:, bone] * CM] if bone <= skeleton.hips else []
                    columns.append(angles[:, bone])
                np.savetxt(file, np.hstack(columns), "%.4f")


def _depth_first(skeleton: Skeleton, bone: int) -> Iterator[int]:
    yield bone
    for child in skeleton.children(bone):
        yield from _depth_first(skeleton, child)


def _joint(skeleton: Skeleton, bone: int) -> list[str]:
    turns = " ".join(f"{axis}rotation" for axis in skeleton.euler_orders[bone])
    if bone <= skeleton.hips:
        # Some readers add the position channels to the offset and some replace it. Zero suits both.
        inside = [_offset_line(np.zeros(3)), f"CHANNELS 6 Xposition Yposition Zposition {turns}"]
    else:
        inside = [_offset_line(skeleton.offsets[bone]), f"CHANNELS 3 {turns}"]
    for child in skeleton.children(bone):
        inside += _joint(skeleton, child)
    # The head has children, but tools find the top of a figure by its end site.
    if skeleton.bones[bone] == "head" or not skeleton.children(bone):
        inside += ["End Site", "{", f"\t{_offset_line(_tip(skeleton, bone))}", "}"]
    return [
        f"{'JOINT' if bone else 'ROOT'} {skeleton.names[bone]}",
        "{",
        *(f"\t{line}" for line in inside),
        "}",
    ]


def _tip(skeleton: Skeleton, bone: int) -> Floats:
    if skeleton.bones[bone].endswith("Distal"):
        return FINGERTIP_SHARE * skeleton.offsets[bone, :]
    return np.array(TIPS_M[skeleton.bones[bone].removeprefix("left").removeprefix("right")], float)


def _offset_line(offset: Floats) -> str:
    return "OFFSET " + " ".join(f"{value * CM:.4f}" for value in offset)
