"""What each step asks of the hips, chest and arms. The controllers in posture.toml give it its size."""

import math

from motion.core.chance import noise
from motion.core.compiled import kernel
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_max
from motion.humanoid.context import TickContext
from motion.humanoid.posture.angles import Signals
from motion.humanoid.root import Root, acceleration_in_own_frame
from motion.humanoid.walking.gait import GRAVITY, ORDINARY_STEP_LEGS, UNEVEN_HZ, UNEVEN_NOISE, Gait
from motion.rig.skeleton import sign_of

SLOW_STEP_LEGS, FAST_STEP_LEGS = 0.66, 0.98

# For a slow walk, a fast one and a run.
ROCK = (1.45, 0.7, 0.35)  # from foot to foot
SPEED_RIPPLE = (0.52, 0.35, 0.0)  # the hips never glide: they hurry from foot to foot and linger over each
LEAD_ARM_MORE = (0.27, 0.12, 0.12)
HIP_TWIST = (1.0, 1.0, 0.6)
CHEST_TWIST = (1.0, 1.0, 1.8)
FOREARM_FOLD = (0.3, 0.3, 0.7)  # it folds on the way forward more than it opens on the way back

# Radians of the cycle by which each trails the left heel's strike.
SWAY_LAG, ROLL_LAG, CHEST_LAG, NOD_LAG, ARM_LAG, FOREARM_LAG = 0.2, -0.7, 0.1, 0.7, -0.05, 0.45
HAND_LAG = 1.7
SHORT_STEP_SWING, SWING_GROWS = 0.6, 1.5  # a few steps about a room swing the arms too
ARM_UNEVENNESS, RUN_ARM_SWING, WIDEST_ARM_SWING, WIDEST_FOREARM_SWING = 0.16, 1.3, 3.6, 3.0

RISE_PER_STEP_LEG, RISE_OFFSET_LEGS, LEAST_RISE_PER_STEP_LEG, RUN_RISE_LEGS = 0.12, -0.067, 0.03, 0.085
LOWEST_AT, LOWEST_LATER_PER_LEG, RUN_LOWEST_STANCES = 0.028, 0.7, 0.45  # in the cycle
MOST_BOUNCE_LEGS, ON_TOES_FROM_LEGS, ON_TOES_SHARE = 0.076, 0.012, 0.5
LEAN_SHARE, MOST_LEAN_DEG = 0.55, 14.0  # of the lean that would wholly balance an acceleration


@kernel
def _at_pace(values: tuple[float, float, float], gait: Gait) -> float:
    walking = mix(values[0], values[1], ramp(gait.step_legs.value, SLOW_STEP_LEGS, FAST_STEP_LEGS))
    return mix(walking, values[2], gait.running.value)


@kernel
def swing_with_the_step(gait: Gait, root: Root, leg_m: float, ctx: TickContext, signals: Signals) -> None:
    going = gait.going.trail.value
    size = gait.step_legs.value / ORDINARY_STEP_LEGS
    ctx.qualities.walking = going * min(1.5 * size, 1.0)
    ctx.qualities.running = gait.running.value
    gait.dip = gait.surge = 0.0
    if going > 0.0:
        _swing_trunk(gait, going, size, signals)
        _swing_arms(gait, going * max(size * size, min(SHORT_STEP_SWING, SWING_GROWS * size)), ctx, signals)
        _rise_and_surge(gait, going * leg_m)

    lean = acceleration_in_own_frame(root) * (LEAN_SHARE / GRAVITY / DEGREE)
    signals.lean_forward = soft_clamp(lean.z, -MOST_LEAN_DEG / 2, MOST_LEAN_DEG, 3.0)
    signals.lean_left = soft_clamp(lean.x, -MOST_LEAN_DEG, MOST_LEAN_DEG, 3.0)


@kernel
def _swing_trunk(gait: Gait, going: float, size: float, signals: Signals) -> None:
    carriage = gait.carriage
    cycle = math.tau * gait.phase
    twist = min(size, 1.05) * carriage.twist * _at_pace(CHEST_TWIST, gait)
    signals.step_sway = going * _at_pace(ROCK, gait) * carriage.sway * math.sin(cycle - SWAY_LAG)
    signals.step_roll = going * mix(0.2, 1.0, size) * math.sqrt(carriage.sway) * math.sin(cycle - ROLL_LAG)
    signals.step_hip_twist = -going * size * size * _at_pace(HIP_TWIST, gait) * math.cos(cycle)
    signals.step_chest_twist = going * twist * math.cos(cycle - CHEST_LAG)
    signals.step_nod = going * size * math.sqrt(carriage.bounce) * math.cos(2.0 * (cycle - NOD_LAG))


@kernel
def _swing_arms(gait: Gait, vigour: float, ctx: TickContext, signals: Signals) -> None:
    cycle = math.tau * gait.phase
    by_mood = gait.carriage.arm_swing
    vigour *= mix(by_mood, RUN_ARM_SWING * math.sqrt(by_mood), gait.running.value)
    for side in range(2):
        uneven = ARM_UNEVENNESS * noise(ctx.key, UNEVEN_NOISE + 1 + side, ctx.time * UNEVEN_HZ)
        reach = vigour * (1.0 + _at_pace(LEAD_ARM_MORE, gait) * sign_of(side) * ctx.lead + uneven)
        signals.arm_swing[side] = -sign_of(side) * min(reach, WIDEST_ARM_SWING) * math.cos(cycle - ARM_LAG)
        trailing = -sign_of(side) * math.cos(cycle - FOREARM_LAG)
        fold = trailing + _at_pace(FOREARM_FOLD, gait) * trailing * trailing
        signals.forearm_swing[side] = min(reach, WIDEST_FOREARM_SWING) * fold
        signals.hand_drag[side] = (
            -sign_of(side) * min(reach, WIDEST_FOREARM_SWING) * math.cos(cycle - HAND_LAG)
        )


@kernel
def _rise_and_surge(gait: Gait, scale_m: float) -> None:
    """A walk is lowest just after the heel strikes. A run is lowest in mid-stance, and flies between."""
    running, step_legs = gait.running.value, gait.step_legs.value
    rise = max(RISE_PER_STEP_LEG * step_legs + RISE_OFFSET_LEGS, LEAST_RISE_PER_STEP_LEG * step_legs)
    bounce = clamp(rise * (gait.carriage.bounce - 1.0), -0.3 * rise, MOST_BOUNCE_LEGS) * (1.0 - running)
    walk_lowest_at = LOWEST_AT + LOWEST_LATER_PER_LEG * max(bounce, 0.0)
    wave = 2.0 * math.tau * (gait.phase - mix(walk_lowest_at, RUN_LOWEST_STANCES * gait.stance, running))
    low = 0.5 + 0.5 * math.cos(wave)
    on_toes = ON_TOES_SHARE * soft_max(bounce - ON_TOES_FROM_LEGS, 0.0, 0.01)
    gait.dip = scale_m * mix((rise + bounce) * low - on_toes, RUN_RISE_LEGS * low, running)
    gait.surge = scale_m * _at_pace(SPEED_RIPPLE, gait) / 2 * step_legs / math.tau * math.sin(wave)
