"""Forward kinematics by SciPy, to measure frames with code that did not make them."""

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.skeleton import PARENTS
from server.stage.frame import Poses


def world_pose(poses: Poses, offsets: Floats) -> tuple[Floats, list[Rotation]]:
    """Stage-space positions (frames, bones, 3), and each bone's rotations."""
    places, turns = [poses["hips"].astype(float)], [Rotation.from_quat(poses["rotations"][:, 0])]
    for bone, parent in enumerate(PARENTS[1:], 1):
        places.append(places[parent] + turns[parent].apply(offsets[bone].copy()))
        turns.append(turns[parent] * Rotation.from_quat(poses["rotations"][:, bone]))
    return np.stack(places, axis=1), turns
