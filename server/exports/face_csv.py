"""Each actor's face, in the CSV that the Live Link Face app records."""

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, HEAD, NECK
from server.exports.plan import Plan
from server.exports.sampling import actor_stretches, poses_in
from server.stage.frame import Poses

# The app's file has these two pairs the other way round from its stream.
SWAPPED = {"jawLeft": "jawRight", "jawRight": "jawLeft", "mouthLeft": "mouthRight", "mouthRight": "mouthLeft"}
SHAPES = [SWAPPED.get(name, name) for name in FACE_CHANNELS]
TURNS = [part + axis for part in ("Head", "LeftEye", "RightEye") for axis in ("Yaw", "Pitch", "Roll")]
COLUMNS = [*(name[0].upper() + name[1:] for name in SHAPES), *TURNS]
# Ours are positive to the left, down, and tilting right. The app's head pitches up, and its eyes yaw right.
HEAD_SIGNS, EYE_SIGNS = (1, -1, 1), (-1, 1, 1)
ROW = f"%s.000,{len(COLUMNS)}" + ",%.6f" * len(COLUMNS) + "\n"  # the thousandths are of a frame


def write_face_csv(plan: Plan) -> None:
    for part, actor in plan.each(list(plan.actors)):
        with (plan.folder / f"{plan.stems[actor]}.csv").open("w", encoding="ascii", newline="\n") as file:
            file.write(",".join(["Timecode", "BlendShapeCount", *COLUMNS]) + "\n")
            sampled = (poses_in(part, *stretch) for stretch in actor_stretches(part, plan.actors[actor]))
            rows = (row for poses in sampled for row in _values(poses).tolist())
            for frame, row in enumerate(rows):
                # Unreal's importer skips a row that has drop-frame's semicolon.
                file.write(ROW % (plan.clock.timecode(frame).replace(";", ":"), *row))


def _values(poses: Poses) -> Floats:
    return np.hstack([poses["face"][:, [CHANNEL_INDEX[name] for name in SHAPES]], head_and_eye_angles(poses)])


def head_and_eye_angles(poses: Poses) -> Floats:
    """The head turns from the upper chest, as before a camera that is worn there. Angles are radians."""
    neck, head, *eyes = (
        Rotation.from_quat(poses["rotations"][:, bone])
        for bone in (NECK, HEAD, BONE_INDEX["leftEye"], BONE_INDEX["rightEye"])
    )
    angles = [(neck * head).as_euler("YXZ") * HEAD_SIGNS, *(eye.as_euler("YXZ") * EYE_SIGNS for eye in eyes)]
    return np.hstack(angles)
