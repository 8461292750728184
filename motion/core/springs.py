"""Critically damped springs: how every weight and target moves, so that nothing pops."""

from motion.core.compiled import NumpyRecord, kernel

# A spring released from rest has covered half its way when rate * time reaches this.
HALF_WAY = 1.678


class Spring(NumpyRecord):
    value: float
    velocity: float


@kernel
def follow(spring: Spring, goal: float, half_life_s: float, dt: float) -> float:
    """Move the spring towards `goal` for `dt` seconds, and return its new value."""
    if spring.value == goal and spring.velocity == 0.0:  # as most are, most of the time
        return goal
    rate = HALF_WAY / half_life_s
    x = rate * dt
    decay = 1.0 / (1.0 + x * (1.0 + x * (0.5 + x * (1 / 6 + x / 24))))  # exp(-x), cheaply
    offset = spring.value - goal
    drift = (spring.velocity + offset * rate) * dt
    spring.value = goal + (offset + drift) * decay
    spring.velocity = (spring.velocity - drift * rate) * decay
    # Left to shrink for ever, these become denormal numbers, which are many times slower.
    if abs(offset) + abs(spring.velocity) < 1e-12:
        spring.value, spring.velocity = goal, 0.0
    return spring.value


class Glide(NumpyRecord):
    """Two springs in series. It gathers speed gradually, as a limb or a head does."""

    lead: Spring
    trail: Spring


@kernel
def glide(springs: Glide, goal: float, half_life_s: float, dt: float) -> float:
    lead = follow(springs.lead, goal, half_life_s * 0.35, dt)
    return follow(springs.trail, lead, half_life_s * 0.6, dt)
