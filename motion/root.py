"""Where an actor stands on the floor, and which way it faces."""

from typing import Annotated

from motion.core.compiled import Record, Vector, kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.springs import Spring, follow
from motion.core.vectors import Vec3, put_vec, vec
from motion.limbs.legs import Feet
from motion.rig.outside import Outside

OWNER_HALF_LIFE_S = 0.06


class Root(Record):
    position: Vector
    heading: float  # radians to the left of +Z, never wrapped, so that the hips' rotation never flips
    towards_owner: Annotated[list[Spring], 4]  # x, y, z and heading


@kernel
def move_root(root: Root, feet: Feet, position: Vec3, heading: float) -> None:
    """Put the root somewhere else, carrying the feet with it."""
    turn = heading - root.heading
    for foot in feet:
        put_vec(foot.ankle, position + rotate(yawed(turn), vec(foot.ankle) - vec(root.position)))
        foot.yaw += turn
    put_vec(root.position, position)
    root.heading = heading


@kernel
def follow_owner(root: Root, feet: Feet, outside: Outside, dt: float) -> None:
    """Go where an engine or tracker says, if one owns the root."""
    springs = root.towards_owner
    if not outside.owns_root:
        return
    for axis in range(3):
        springs[axis].value = root.position[axis]
        follow(springs[axis], outside.position[axis], OWNER_HALF_LIFE_S, dt)
    springs[3].value = root.heading
    heading = follow(springs[3], root.heading + wrap(outside.heading - root.heading), OWNER_HALF_LIFE_S, dt)
    move_root(root, feet, Vec3(springs[0].value, springs[1].value, springs[2].value), heading)
