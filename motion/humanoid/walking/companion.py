"""Two who are hand in hand. When either walks, the other keeps abreast."""

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, clamp, wrap
from motion.core.vectors import LEFT, length, no_longer_than, put_vec, vec
from motion.humanoid.root import Guide
from motion.humanoid.walking.avoidance import Relations, keep_out
from motion.world.neighbours import Surroundings

CATCHES_UP_S, FASTEST_CATCHING_M_S, ACCELERATION_M_S2, IN_PLACE_M = 0.3, 0.9, 2.6, 0.02
# The leader goes round no faster than the other can be swung after it.
WHEELS_A_SECOND = 55.0 * DEGREE


class Companion(NumpyRecord):
    left_m: float  # where it keeps, from the other. 0 if it has no companion.
    defers: bool  # when both have somewhere to go
    follows: bool
    natural_m_s: float  # the speed that it would go alone
    # Of the other.
    their_natural_m_s: float
    place: Vector
    velocity: Vector
    heading: float
    remaining: float


@kernel
def watch_companion(
    own: Companion, guide: Guide, walks: bool, theirs: Companion, their_guide: Guide, they_walk: bool
) -> None:
    place = vec(their_guide.position) + rotate(yawed(their_guide.heading), LEFT * own.left_m)
    behind = own.follows and length(place - vec(guide.position)) > IN_PLACE_M
    own.follows = (they_walk and (own.defers or not walks)) or (behind and not walks)
    own.their_natural_m_s, own.heading = theirs.natural_m_s, their_guide.heading
    own.remaining = their_guide.remaining
    put_vec(own.place, place)
    put_vec(own.velocity, vec(their_guide.velocity))


@kernel
def keep_abreast(own: Companion, guide: Guide, relations: Relations, around: Surroundings, dt: float) -> None:
    position = vec(guide.position)
    gap = vec(own.place) - position
    wish = vec(own.velocity) + no_longer_than(gap * (1.0 / CATCHES_UP_S), FASTEST_CATCHING_M_S)
    velocity = vec(guide.velocity) + no_longer_than(wish - vec(guide.velocity), ACCELERATION_M_S2 * dt)
    velocity = keep_out(position, velocity, relations, around)
    put_vec(guide.wish, wish)
    put_vec(guide.velocity, velocity)
    put_vec(guide.position, position + velocity * dt)
    guide.wished_heading = guide.heading + wrap(own.heading - guide.heading)
    guide.remaining = own.remaining + length(gap)


@kernel
def wheel_slowly(guide: Guide, last_heading: float, dt: float) -> None:
    most = WHEELS_A_SECOND * dt
    guide.heading = last_heading + clamp(guide.heading - last_heading, -most, most)
