"""Bring one figure of a file into the stage's space, and find its T-pose there."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from server.avatars.humanoid import REQUIRED, Humanoid
from server.clips.errors import ClipError
from server.clips.rest_pose import LEG, T_POSE, ClipPosing, pose_name, resting_turn
from server.clips.source import SourceFile, SourceMotion, pose_from, scene_matrices
from server.clips.space import Tracks, nearest_axis, unit_of, up_axis, upright_turn

GLIMPSES = 120  # frames from all through a motion, so that every excerpt of it stands the same
# A calibration pose is one from which a hand leaps this far, in heights, and this many times its next step.
LEAP_HEIGHTS, LEAP_STEPS = 0.15, 5.0


class StoodFigure(NamedTuple):
    to_stage: Floats  # a matrix, from the file's scene
    t_pose: Floats  # each node's matrix in stage space
    unit: str
    up: str
    rest_pose: str
    first_frame: int  # 1, if a calibration pose comes before it


def stand_figure(source: SourceFile, humanoid: Humanoid, motion: SourceMotion) -> StoodFigure:
    frames = np.union1d(np.linspace(0, motion.frames - 1, GLIMPSES).astype(int), range(min(3, motion.frames)))
    limbs = {bone: humanoid[bone] for bone in REQUIRED}
    seen = checked_matrices(source, limbs, motion, frames)
    tracks = {bone: seen[node][:, :3, 3] for bone, node in limbs.items()}
    height = _height(tracks)
    unit, unit_m = unit_of(height, source.unit_m)
    rests = ((name, pose, resting_turn(_places(pose, humanoid))) for name, pose in source.rests.items())
    rest_name, rest, turn = next((it for it in rests if it[2] is not None), ("", np.empty(0), None))
    up = up_axis(tracks, height, None if turn is None else nearest_axis(turn[1]), source.up)
    to_stage = _matrix(unit_m * upright_turn(up))
    first_frame = int(_starts_with_calibration(tracks, height))
    glimpses = {bone: to_stage @ seen[node][first_frame:] for bone, node in limbs.items()}
    if turn is None:
        frame = frames[[_straightest(tracks)]]
        t_pose = to_stage @ pose_from(source.tree, lambda node: motion.local(node, frame)[0])
        ClipPosing(source.tree, humanoid, t_pose, glimpses).mend_frame()
        rest_pose = f"none, so one is made from frame {frame[0]}"
    else:
        places = _places(rest, humanoid)
        # A bind pose may be in another unit than the motion.
        scale = _leg_length(tracks) / _leg_length(places)
        t_pose = _matrix(unit_m * scale * turn) @ rest
        if source.humanoid is None:
            ClipPosing(source.tree, humanoid, t_pose, glimpses).mend_rest()
        rest_pose = f"{pose_name(places)}, from its {rest_name}"
    return StoodFigure(to_stage, t_pose, unit, up, rest_pose, first_frame)


def checked_matrices(
    source: SourceFile, humanoid: Humanoid, motion: SourceMotion, frames: Ints
) -> dict[int, Floats]:
    matrices = scene_matrices(source.tree, motion, humanoid.values(), frames)
    for node, found in matrices.items():
        sizes = np.einsum("fij,fij->fj", found, found)
        sound = np.all(np.isfinite(sizes) & (sizes > 0), axis=1)
        if not sound.all():
            place = f'At {frames[sound.argmin()] / motion.rate:.2f} s, "{source.tree.names[node]}"'
            raise ClipError(f"{place} has a value that is not a number, or a scale of 0. Export it again.")
    return matrices


def _places(pose: Floats, humanoid: Humanoid) -> Tracks:
    return {bone: pose[node, :3, 3] for bone, node in humanoid.items()}


def _matrix(linear: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    return matrix


def _distance(tracks: Tracks, start: str, end: str) -> Floats:
    return np.atleast_1d(np.linalg.norm(tracks[end] - tracks[start], axis=-1))


def _leg_length(tracks: Tracks) -> float:
    hip, knee, ankle = ("left" + bone for bone in LEG)
    if not (length := float(np.median(_distance(tracks, hip, knee) + _distance(tracks, knee, ankle)))):
        raise ClipError("Its legs have no length. Mend its skeleton.")
    return length


def _height(tracks: Tracks) -> float:
    """From the ankles to the head bone, whatever the pose."""
    return _leg_length(tracks) + float(np.median(_distance(tracks, "leftUpperLeg", "head")))


def _is_t_pose(tracks: Tracks, frame: int) -> bool:
    return pose_name({bone: track[frame] for bone, track in tracks.items()}) == T_POSE


def _starts_with_calibration(tracks: Tracks, height: float) -> bool:
    if len(tracks["hips"]) < 3:
        return False
    hands = np.stack([tracks[hand][:3] - tracks["hips"][:3] for hand in ("leftHand", "rightHand")])
    leap, step = np.linalg.norm(np.diff(hands, axis=1), axis=2).max(axis=0)
    return bool(leap > max(LEAP_HEIGHTS * height, LEAP_STEPS * step)) and _is_t_pose(tracks, 0)


def _straightest(tracks: Tracks) -> int:
    if _is_t_pose(tracks, 0):
        return 0
    return int(
        np.minimum(_distance(tracks, "leftFoot", "head"), _distance(tracks, "rightFoot", "head")).argmax()
    )
