"""Where the camera stands for each view of one actor."""

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.skeleton import EYE, HEAD, HIPS, PARENTS
from server.pictures.studio import Camera

BEARINGS_DEG = {"front": 0, "side": -90, "quarter": -35, "back": 180, "face": 0}
FIELD_OF_VIEW_DEG = 20.0
FRAMED_EYE_HEIGHTS, FRAMED_FACE_M = 1.24, 0.42
ABOVE_HIPS_M = 0.25  # the camera aims no higher, so that a sitter's feet stay in the picture
FACE_CAMERA_FOLLOWS = 0.5  # of the head's turn and tilt, so that the face shows and so does its attitude


def frame_view(view: str, offsets: Floats, pose: np.void) -> Camera:
    """A camera on one actor, placed by the way that its hips face."""
    turn, place = Rotation.from_quat(pose["rotations"][HIPS]), pose["hips"].astype(float)
    ahead = _level(turn.apply([0.0, 0.0, 1.0]))
    chain = _chain_to(EYE)
    if view == "face":
        for bone in chain[1 : chain.index(HEAD) + 1]:
            place, turn = (
                place + turn.apply(offsets[bone]),
                turn * Rotation.from_quat(pose["rotations"][bone]),
            )
        target, height = place + turn.apply(offsets[EYE] * (0, 0.8, 0.5)), FRAMED_FACE_M
        towards = ahead + FACE_CAMERA_FOLLOWS * (turn.apply([0.0, 0.0, 1.0]) - ahead)
    else:
        height = FRAMED_EYE_HEIGHTS * offsets[chain, 1].sum()
        target = np.array([place[0], min(0.47 * height, place[1] + ABOVE_HIPS_M), place[2]])
        towards = Rotation.from_euler("y", BEARINGS_DEG[view], degrees=True).apply(ahead) + np.array(
            [0, 0.08, 0]
        )
    distance = height / 2 / np.tan(np.radians(FIELD_OF_VIEW_DEG / 2))
    position = target + towards / np.linalg.norm(towards) * distance
    return Camera(tuple(position), tuple(target), FIELD_OF_VIEW_DEG)


def _chain_to(bone: int) -> list[int]:
    return [*_chain_to(PARENTS[bone]), bone] if bone >= 0 else []


def _level(direction: Floats) -> Floats:
    flat: Floats = direction * (1, 0, 1)
    return flat / np.linalg.norm(flat)
