"""Sitting down and getting up, over planted feet."""

from motion.core.compiled import Record, Vector, kernel
from motion.core.scalars import mix, ramp, soft_min
from motion.core.springs import Glide, Spring, follow, glide
from motion.core.vectors import Vec3, between, vec
from motion.moment import Moment
from motion.posture.angles import Signals

URGE_HALF_LIFE_S, HIPS_HALF_LIFE_S = 0.3, 0.24
SLOWNESS_BY_ENERGY = -0.3
SETTLED = 0.012


class Sitting(Record):
    wanted: bool
    hips: Vector  # where the hips bone goes on the seat
    urge: Glide
    down: Spring  # 0 standing, 1 seated
    settled: bool


@kernel
def sit_or_rise(sitting: Sitting, moment: Moment, signals: Signals) -> None:
    slowness, goal = 1.0 + SLOWNESS_BY_ENERGY * moment.manner.energy, 1.0 if sitting.wanted else 0.0
    urge = glide(sitting.urge, goal, URGE_HALF_LIFE_S * slowness, moment.dt)
    down = follow(sitting.down, urge, HIPS_HALF_LIFE_S * slowness, moment.dt)
    # The trunk tips forward before the hips move and straightens after, which keeps the weight over the feet.
    signals.rising = soft_min(
        3.0 * mix(urge, down, 0.5) * (1.0 - mix(urge, down, 0.5)) + 0.6 * (urge - down) ** 2 * 4.0, 1.0, 0.3
    )
    moment.qualities.seated = down
    sitting.settled = abs(down - goal) < SETTLED


@kernel
def seated_hips(sitting: Sitting, standing: Vec3) -> Vec3:
    """The hips go back first, and then down."""
    down = sitting.down.value
    place = between(standing, vec(sitting.hips), mix(down, ramp(down, 0.0, 1.0) + down * (1.0 - down), 0.6))
    return Vec3(place.x, mix(standing.y, sitting.hips[1], down), place.z)
