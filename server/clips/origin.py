"""What an animation's own file was like, for `offbook inspect`."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from motion.clips.animation import Animation
from server.clips.excerpt import Excerpt


class ClipOrigin(Struct, frozen=True):
    kind: str
    bones: dict[str, str]  # the node of each
    unit: str = "metres"
    up: str = "+Y"
    rest_pose: str = "a T"
    dropped_t_pose: bool = False  # from before its first frame


class ReadAnimation(NamedTuple):
    animation: Animation
    origin: ClipOrigin


# Each animation of a file by its name, to be read when it is wanted. The number is the room, in frames.
Contents = dict[str, Callable[[Excerpt, int], ReadAnimation]]
