"""Chance and noise as pure hashes, so that a performance repeats and no actor disturbs another."""

import hashlib
import math

from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import ease, mix

MASK = 0xFFFFFFFF
WHIM_MOVES_IN = 0.2  # of a unit of phase


def channel_key(*names: object) -> int:
    """A 32-bit key for one stream of chance, such as (seed, actor id, "blink")."""
    return int.from_bytes(hashlib.blake2b(repr(names).encode(), digest_size=4).digest())


@kernel
def hashed(key: int, index: int) -> float:
    """A uniform number in [0, 1). The multipliers are below 2^31, so no product overflows an int64."""
    h = (index & MASK) * 0x61C88647 & MASK
    h = ((h ^ (h >> 15) ^ key) * 0x2C1B3C6D) & MASK
    h = ((h ^ (h >> 13)) * 0x297A2D39) & MASK
    h = ((h ^ (h >> 16)) * 0x45D9F3B5) & MASK
    return (h ^ (h >> 15)) / (MASK + 1.0)


class Dice(NumpyRecord):
    """One stream of chance: a key, and how many numbers it has given."""

    key: int
    throws: int


@kernel
def uniform(dice: Dice, low: float, high: float) -> float:
    dice.throws += 1
    return mix(low, high, hashed(dice.key, dice.throws))


@kernel
def happens(dice: Dice, probability: float) -> bool:
    return uniform(dice, 0.0, 1.0) < probability


@kernel
def either_way(dice: Dice) -> float:
    return 1.0 if happens(dice, 0.5) else -1.0


@kernel
def bell(dice: Dice) -> float:
    """Nearly normal, with an SD of 1. Three uniform numbers leave it no far tail, so nothing is absurd."""
    return uniform(dice, -1.0, 1.0) + uniform(dice, -1.0, 1.0) + uniform(dice, -1.0, 1.0)


@kernel
def around(dice: Dice, median: float, spread: float) -> float:
    """A log-normal number, the shape of most human timing. `spread` is the SD of its logarithm."""
    return median * math.exp(spread * bell(dice))


@kernel
def _place_in_stream(key: int, channel: int, phase: float) -> tuple[int, int, float]:
    """A channel's own key, the unit of phase that it is in, and how far through that it is."""
    stream = (key + channel * 0x3C6EF372) & MASK
    # Gradient noise is zero at whole phases. Shifting each channel keeps them from resting together.
    shifted = phase + stream / (MASK + 1.0)
    cell = math.floor(shifted)
    return stream, cell, shifted - cell


@kernel
def noise(key: int, channel: int, phase: float) -> float:
    """Gradient noise in about [-1, 1], with its energy between 0.3 and 1 cycles per unit of phase."""
    stream, cell, t = _place_in_stream(key, channel, phase)
    leaving = (hashed(stream, cell) * 4.0 - 2.0) * t
    arriving = (hashed(stream, cell + 1) * 4.0 - 2.0) * (t - 1.0)
    return mix(leaving, arriving, ease(t))


@kernel
def whim(key: int, channel: int, phase: float) -> float:
    """A number in [-1, 1] that holds still, and moves to another at some moment in each unit of phase."""
    stream, cell, t = _place_in_stream(key, channel, phase)
    moves_at = hashed(stream, 2 * cell + 1) * (1.0 - WHIM_MOVES_IN)
    moved = ease((t - moves_at) / WHIM_MOVES_IN)
    return 2.0 * mix(hashed(stream, 2 * cell), hashed(stream, 2 * cell + 2), moved) - 1.0


@kernel
def wander(key: int, channel: int, phase: float) -> float:
    """Two octaves of noise, at a ratio that never brings them back into step."""
    return noise(key, 2 * channel, phase) + 0.35 * noise(key, 2 * channel + 1, phase * 2.371)
