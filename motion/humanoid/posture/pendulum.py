"""A hanging arm is left behind when its shoulder moves, and swings a little before it settles."""

import math

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.scalars import DEGREE
from motion.core.vectors import Vec3, length, put_vec, vec

SWING_HZ, DAMPING = 0.85, 0.33
LENGTH_ARMS, FURTHEST_ARMS = 0.6, 0.15
LONGEST_STEP_S = 1 / 30  # a longer one could make it gain energy


class Pendulum(NumpyRecord):
    """The arm's middle on the floor, in the frame of the root."""

    place: Vector
    velocity: Vector


@kernel
def swing_arm(pendulum: Pendulum, shoulder: Vec3, carried: Vec3, arm_m: float, dt: float) -> Vec3:
    """Returns the degrees by which it trails to the left and forward. `carried` is the root's push."""
    rate, dt = math.tau * SWING_HZ, min(dt, LONGEST_STEP_S)
    trailing = vec(pendulum.place) - shoulder
    trailing = trailing * min(FURTHEST_ARMS * arm_m / max(length(trailing), 1e-9), 1.0)
    velocity = vec(pendulum.velocity)
    velocity = velocity - (trailing * (rate * rate) + velocity * (2.0 * DAMPING * rate) + carried) * dt
    put_vec(pendulum.velocity, velocity)
    put_vec(pendulum.place, shoulder + trailing + velocity * dt)
    return trailing * (1.0 / (LENGTH_ARMS * arm_m * DEGREE))
