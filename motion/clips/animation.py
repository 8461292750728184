"""A user's animation as every reader gives it: on the 55 bones, in the stage's space, and on its own body."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats


class Animation(NamedTuple):
    """In metres, with +Y up. The T-pose faces +Z, and the motion keeps the file's own origin and heading."""

    rate: float  # frames a second
    rest: Floats  # (bones, 3): each joint in the T-pose. The floor's height is not known.
    hips: Floats  # (frames, 3): where the hips joint is. There are at least two frames.
    rotations: Floats  # (frames, bones, 4): from the parent, and all identity in the T-pose
    has_bone: NDArray[np.bool_]  # (bones,): false for one that the file lacks, which never turns
    face: Floats  # (frames, ARKit channels)
    has_channel: NDArray[np.bool_]

    @property
    def seconds(self) -> float:
        return (len(self.hips) - 1) / self.rate
