"""What an animation's own file was like, for `offbook inspect`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from motion.clips.animation import Animation
from motion.rig.skeleton import FOOT, LOWER_LEG, UPPER_LEG
from server.clips.excerpt import Excerpt


class ClipOrigin(Struct, frozen=True):
    kind: str
    bones: dict[str, str]  # the node of each
    leg_m: float  # from the hip to the ankle
    unit: str = "metres"
    up: str = "+Y"
    rest_pose: str = "a T"
    dropped_t_pose: bool = False  # from before its first frame


def leg_m(animation: Animation) -> float:
    return float(np.linalg.norm(np.diff(animation.rest[[UPPER_LEG, LOWER_LEG, FOOT]], axis=0), axis=1).sum())


class ReadAnimation(NamedTuple):
    animation: Animation
    origin: ClipOrigin


# Each animation of a file by its name, to be read when it is wanted. The number is the room, in frames.
Contents = dict[str, Callable[[Excerpt, int], ReadAnimation]]
