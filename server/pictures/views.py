"""Where the camera stands for each view of one actor."""

import numpy as np

from common.arrays import Floats
from motion.rig.kinematics import posed
from motion.rig.quaternions import UP, about, rotate, unit
from motion.rig.skeleton import EYE, HEAD, HIPS
from server.pictures.studio import Camera

BEARINGS_DEG = {"front": 0, "side": -90, "quarter": -35, "back": 180, "face": 0}
FIELD_OF_VIEW_DEG = 20.0
FRAMED_EYE_HEIGHTS, FRAMED_FACE_M = 1.24, 0.42
ABOVE_HIPS_M = 0.25  # the camera aims no higher, so that a sitter's feet stay in the picture
FACE_CAMERA_FOLLOWS = 0.5  # of the head's turn and tilt, so that the face shows and so does its attitude


def frame_view(view: str, offsets: Floats, pose: np.void) -> Camera:
    """A camera on one actor, placed by the way that its hips face."""
    places, axes = posed(offsets, pose)
    ahead = unit(axes[HIPS, 2] * (1, 0, 1))
    if view == "face":
        height = FRAMED_FACE_M
        target = places[HEAD] + (offsets[EYE] * (0, 0.8, 0.5)) @ axes[HEAD]
        towards = ahead + FACE_CAMERA_FOLLOWS * (axes[HEAD, 2] - ahead)
    else:
        height = FRAMED_EYE_HEIGHTS * offsets[[*range(HEAD + 1), EYE], 1].sum()
        x, y, z = places[HIPS]
        target = np.array([x, min(0.47 * height, y + ABOVE_HIPS_M), z])
        towards = rotate(about(UP, np.radians(BEARINGS_DEG[view])), ahead) + 0.08 * UP
    distance = height / 2 / np.tan(np.radians(FIELD_OF_VIEW_DEG / 2))
    position = target + unit(towards) * distance
    return Camera(tuple(position), tuple(target), FIELD_OF_VIEW_DEG)
