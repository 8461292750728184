"""A few steps to a set place in a set time, whichever way the body faces, as with a door or a chair."""

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.scalars import mix, ramp
from motion.core.vectors import between, length, put_vec, vec
from motion.humanoid.root import Guide


class Shuffle(NumpyRecord):
    active: bool  # until the feet have stopped
    time_s: float
    seconds: float
    start: Vector
    corner: Vector  # that the way curves towards
    end: Vector
    start_heading: float
    end_heading: float


@kernel
def shuffle_along(shuffle: Shuffle, guide: Guide, dt: float) -> None:
    """Whoever planned it has seen that the way is clear."""
    shuffle.time_s += dt
    share, corner = ramp(shuffle.time_s, 0.0, shuffle.seconds), vec(shuffle.corner)
    place = between(
        between(vec(shuffle.start), corner, share), between(corner, vec(shuffle.end), share), share
    )
    velocity = (place - vec(guide.position)) * (1.0 / dt)
    put_vec(guide.position, place)
    put_vec(guide.velocity, velocity)
    put_vec(guide.wish, velocity)
    guide.wished_heading = mix(shuffle.start_heading, shuffle.end_heading, share)
    guide.remaining = length(vec(shuffle.end) - place)
