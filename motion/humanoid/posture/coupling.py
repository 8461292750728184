"""The body follows its hands: each wrist's travel is fed to the hips, spine, head, knees and other arm."""

from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import ramp
from motion.core.springs import Spring, follow
from motion.core.trigonometry import hypot
from motion.core.vectors import Vec3
from motion.fitting.figures import HELD_HALF_LIFE_S, LATE_HALF_LIFE_S, SYMMETRIC, TRUNK, people
from motion.humanoid.posture.angles import Signals

CHANNELS, FIRST_SIDEWAYS, TERMS = len(TRUNK), len(SYMMETRIC), 6
# The figures are mostly of people who mime alone. A talker's head stays more with the listener.
# The back gets more than its figures, since other controllers hold it back.
SHARES = {
    "head_to_focus_yaw": 0.8,
    "head_tilt": 0.55,
    "head_to_focus_pitch": 1.5,
    "lean": 1.25,
    "chest_lift": 1.25,
    "shoulder_line": 1.6,
    "hip_tilt": 2.0,
    "chest_to_focus": 0.8,
    "hips_square": 1.3,
    "knees": 1.0,
}
SHARE = np.array([SHARES.get(name, 1.15) for name in TRUNK])
RAISED_BETWEEN, RAISED_HALF_LIFE_S = (-0.45, 0.6), 0.14
SWINGS_PAST_DEG = 45.0  # an arm that falls, for each arm length that it has come back
COUNTER_SWING_DEG = 24.0  # of a hanging arm, for each arm length that the other goes out
SYMPATHY = Vec3(0.45, 0.3, 0.25)
PROMPT_HALF_LIFE_S, RESTED_HALF_LIFE_S, FORGETTING_HALF_LIFE_S = 0.045, 0.25, 0.15


class CouplingTable(NumpyRecord):
    gains: Annotated[Floats, CHANNELS, TERMS]


class Coupling(NumpyRecord):
    """Of one wrist, as [outward, up, forward] in arm lengths."""

    held: Annotated[list[Spring], 3]
    now: Annotated[list[Spring], 3]  # from where it is held
    late: Annotated[list[Spring], 3]
    raised: Spring  # 1 for a gesture over the head


@kernel
def follow_wrist(coupling: Coupling, wrist: Vec3, gain: float, gesturing: bool, dt: float) -> None:
    """A `gain` of 0 is for a hand whose movement the trunk has from elsewhere, such as a reach or a clip."""
    held_half_life_s = HELD_HALF_LIFE_S if gesturing else RESTED_HALF_LIFE_S
    held_half_life_s = held_half_life_s if gain > 0.0 else FORGETTING_HALF_LIFE_S
    follow(coupling.raised, gain * gesturing * ramp(wrist.y, *RAISED_BETWEEN), RAISED_HALF_LIFE_S, dt)
    for axis in range(3):
        travel = wrist[axis] - follow(coupling.held[axis], wrist[axis], held_half_life_s, dt)
        now = follow(coupling.now[axis], gain * travel, PROMPT_HALF_LIFE_S, dt)
        follow(coupling.late[axis], now, LATE_HALF_LIFE_S, dt)


@kernel
def couple_trunk(couplings: list[Coupling], table: CouplingTable, signals: Signals, trunk: Floats) -> None:
    """Adds to `trunk`, by the channels of TRUNK."""
    left, right = couplings[0], couplings[1]
    for i in range(CHANNELS):
        sign = 1.0 if i < FIRST_SIDEWAYS else -1.0
        for axis in range(3):
            trunk[i] += table.gains[i, axis] * (left.now[axis].value + sign * right.now[axis].value)
            trunk[i] += table.gains[i, 3 + axis] * (left.late[axis].value + sign * right.late[axis].value)
    raised = left.raised.value, right.raised.value
    signals.arms_high, signals.left_arm_higher = raised[0] + raised[1], raised[0] - raised[1]
    for side in range(2):
        signals.arm_trails_forward[side] += SWINGS_PAST_DEG * min(couplings[side].late[2].value, 0.0)
        far = couplings[1 - side].late
        signals.arm_trails_forward[side] -= COUNTER_SWING_DEG * far[2].value
        signals.arm_trails_out[side] += COUNTER_SWING_DEG * max(far[0].value, 0.0)
        signals.hand_lift[side] = couplings[side].now[1].value
        signals.other_hand[side] = max(couplings[1 - side].late[1].value, 0.0) ** 2 * 2.0


@kernel
def sympathy(far: Coupling) -> Vec3:
    """How far a hand that waits in the air goes along with the `far` one. It never goes towards the body."""
    out, up, forward = far.late[0].value, far.late[1].value, far.late[2].value
    return Vec3(SYMPATHY.x * hypot(out, up), SYMPATHY.y * up, SYMPATHY.z * hypot(forward, up))


def load_couplings(table: CouplingTable) -> None:
    table.gains[:] = np.array([people().couplings[name] for name in TRUNK]) * SHARE[:, None]
