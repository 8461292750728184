"""A plank that tilts under its riders."""

import math
from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import mix
from motion.core.springs import Spring, follow

CYCLE_HZ, CYCLE_BY_ENERGY, SWING_BY_ENERGY = 0.38, 0.25, 0.25
SHARPNESS = 0.88  # towards 1, it coasts at a steady speed and is turned round by a short push
TILT_HALF_LIFE_S, SETTLING_HALF_LIFE_S, GATHERS_S, DIES_S = 0.1, 0.3, 0.6, 0.25


class Seesaw(NumpyRecord):
    most_tilt: float  # radians; 0 for anything that is not a seesaw
    tilt: Spring  # positive lowers the +Z end
    acceleration: float
    resting: Spring
    swing: Spring  # how much of the tilt is the ride's
    phase: float
    # Gathered from its riders each tick, for the +Z end and the other.
    present: Annotated[Ints, 2]
    seated: Annotated[Ints, 2]
    keen: Annotated[Ints, 2]
    energy: Annotated[Floats, 2]


@kernel
def rock(seesaw: Seesaw, dt: float) -> None:
    """One rider sinks, and holds it level while another gets on or off. Two take turns to push."""
    riding = seesaw.keen[0] and seesaw.keen[1]
    energy = (seesaw.energy[0] + seesaw.energy[1]) / 2
    sinks = 1.0 * (seesaw.seated[0] and not seesaw.present[1]) - (seesaw.seated[1] and not seesaw.present[0])
    resting = follow(seesaw.resting, sinks, SETTLING_HALF_LIFE_S * (1.0 + abs(sinks)), dt)
    vigour = min(1.0 + SWING_BY_ENERGY * energy, 1.0) if riding else 0.0
    swing = follow(seesaw.swing, vigour, GATHERS_S if riding else DIES_S, dt)
    seesaw.phase = seesaw.phase + CYCLE_HZ * (1.0 + CYCLE_BY_ENERGY * energy) * dt if swing > 1e-4 else 0.0
    wave = math.asin(SHARPNESS * math.sin(math.tau * seesaw.phase)) / math.asin(SHARPNESS)
    speed = seesaw.tilt.velocity
    follow(seesaw.tilt, seesaw.most_tilt * mix(resting, wave, swing), TILT_HALF_LIFE_S, dt)
    seesaw.acceleration = (seesaw.tilt.velocity - speed) / dt
    for end in range(2):
        seesaw.present[end] = seesaw.seated[end] = seesaw.keen[end] = False
