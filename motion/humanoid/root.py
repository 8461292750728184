"""Where an actor stands on the floor, and which way it faces.

Steering moves a guide, which may turn and stop as sharply as it likes. The root follows it through springs,
so it is always smooth and comes to rest exactly where the guide did.
"""

from typing import Annotated

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import unrotate, yawed
from motion.core.springs import HALF_WAY, Spring, follow
from motion.core.vectors import Vec3

FOLLOW_HALF_LIFE_S = 0.2
TURN_HALF_LIFE_S = 0.13
LAG_S = 2 * FOLLOW_HALF_LIFE_S / HALF_WAY  # how far the root trails a steadily moving guide
LEAN_HALF_LIFE_S = 0.1


class Guide(NumpyRecord):
    position: Vector
    velocity: Vector
    heading: float
    wish: Vector  # the velocity that it is changing towards
    wished_heading: float
    ahead_of_feet: float  # radians of turn that the feet have yet to make up
    remaining: float  # metres until it stops


class Root(NumpyRecord):
    position: Vector
    velocity: Vector
    heading: float  # radians to the left of +Z, never wrapped, so that the hips' rotation never flips
    guide: Guide
    travel: Annotated[list[Spring], 3]
    turn: Spring
    acceleration: Annotated[list[Spring], 3]


@kernel
def follow_guide(root: Root, dt: float) -> None:
    for axis in range(3):
        spring = root.travel[axis]
        spring.value = root.position[axis]
        root.position[axis] = follow(spring, root.guide.position[axis], FOLLOW_HALF_LIFE_S, dt)
        follow(root.acceleration[axis], (spring.velocity - root.velocity[axis]) / dt, LEAN_HALF_LIFE_S, dt)
        root.velocity[axis] = spring.velocity
    root.turn.value = root.heading
    root.heading = follow(root.turn, root.guide.heading, TURN_HALF_LIFE_S, dt)


@kernel
def acceleration_in_own_frame(root: Root) -> Vec3:
    """Along the floor."""
    return unrotate(yawed(root.heading), Vec3(root.acceleration[0].value, 0.0, root.acceleration[2].value))
