"""BVH export: centimetres, VRM bone names, and a T-pose rest."""

import warnings
from collections.abc import Iterable, Iterator
from typing import TextIO

import numpy as np
from scipy.spatial.transform import Rotation

from motion.core.compiled import Floats
from motion.rig.skeleton import BONE_COUNT, BONES, HEAD, HIPS, PARENTS
from server.exports.plan import Plan
from server.exports.sampling import sample
from server.stage.frame import Poses

CM = 100.0
ROTATION_CHANNELS = "Zrotation Xrotation Yrotation"
TIPS_M = {
    "head": (0.0, 0.2, 0.0),
    "jaw": (0.0, -0.05, 0.06),
    "Eye": (0.0, 0.0, 0.02),
    "Toes": (0.0, 0.0, 0.06),
}


def _children(bone: int) -> list[int]:
    return np.flatnonzero(np.equal(PARENTS, bone)).tolist()


def _depth_first(bone: int = HIPS) -> Iterator[int]:
    yield bone
    for child in _children(bone):
        yield from _depth_first(child)


def write_bvh(plan: Plan) -> None:
    for part, role in plan.each(plan.roles):
        with (plan.folder / f"{role.stem}.bvh").open("w", encoding="ascii", newline="\n") as file:
            _write(
                file,
                plan.take.offsets(role.tracks[0]),
                sample(part, role.tracks),
                plan.frames,
                float(plan.fps),
            )


def _write(file: TextIO, offsets: Floats, stretches: Iterable[Poses], frames: int, fps: float) -> None:
    file.write("HIERARCHY\n")
    file.writelines(f"{line}\n" for line in _joint(HIPS, offsets))
    file.write(f"MOTION\nFrames: {frames}\nFrame Time: {1 / fps:.10f}\n")
    order, previous = list(_depth_first()), np.zeros((BONE_COUNT, 3))
    for poses in stretches:
        angles = _continuous_eulers(poses["rotations"][:, order], previous)
        previous = angles[-1]
        np.savetxt(
            file, np.hstack([poses["hips"].astype(float) * CM, angles.reshape(len(poses), -1)]), "%.4f"
        )


def _joint(bone: int, offsets: Floats) -> list[str]:
    if bone == HIPS:
        # Some readers add the position channels to the offset and some replace it. Zero suits both.
        title, offset, channels = "ROOT", np.zeros(3), f"6 Xposition Yposition Zposition {ROTATION_CHANNELS}"
    else:
        title, offset, channels = "JOINT", offsets[bone], f"3 {ROTATION_CHANNELS}"
    inside = [_offset_line(offset), f"CHANNELS {channels}"]
    for child in _children(bone):
        inside += _joint(child, offsets)
    # The head has children, but tools find the top of a figure by its end site.
    if bone == HEAD or not _children(bone):
        inside += ["End Site", "{", f"\t{_offset_line(_tip(bone, offsets))}", "}"]
    return [f"{title} {BONES[bone]}", "{", *(f"\t{line}" for line in inside), "}"]


def _tip(bone: int, offsets: Floats) -> Floats:
    if BONES[bone].endswith("Distal"):
        return 0.9 * offsets[bone, :]
    return np.array(TIPS_M[BONES[bone].removeprefix("left").removeprefix("right")])


def _offset_line(offset: Floats) -> str:
    return "OFFSET " + " ".join(f"{value * CM:.4f}" for value in offset)


def _continuous_eulers(rotations: Floats, previous: Floats) -> Floats:
    """ZXY angles in degrees. Each rotation is written in the way nearest to the frame before."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # the angles given are still right
        plain = Rotation.from_quat(rotations.reshape(-1, 4)).as_euler("ZXY", degrees=True)
    angles = plain.reshape(len(rotations), -1, 3)
    for frame in angles:
        both = np.stack([frame, frame * (1, -1, 1) + 180])
        both -= 360 * np.round((both - previous) / 360)
        flipped = np.abs(both - previous).sum(axis=2).argmin(axis=0)
        frame[:] = previous = both[flipped, np.arange(len(frame))]
    return angles
