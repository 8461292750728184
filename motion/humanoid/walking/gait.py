"""The clock of walking and running.

The laws are fitted to ordinary walks in the Carnegie Mellon motion capture database. Lengths are in leg
lengths, and a Froude number is speed over the square root of gravity times leg length.
"""

import math

from motion.core.chance import noise
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import unrotate, yawed
from motion.core.scalars import clamp, mix, ramp
from motion.core.springs import Glide, Spring, follow, glide
from motion.core.vectors import length, vec
from motion.humanoid.context import TickContext
from motion.humanoid.root import Root
from motion.humanoid.walking.carriage import Bearing, Carriage

GRAVITY = 9.81
STEP_LAW_SCALE, STEP_LAW_POWER = 1.39, 0.61
ORDINARY_STEP_LEGS, LONGEST_STEP_LEGS = 0.83, 1.12
SLOWEST_FROUDE, ORDINARY_FROUDE, BRISK_FROUDE, RUNNING_FROUDE = 0.05, 0.44, 0.56, 1.05
RUN_FROM_FROUDE, RUN_BY_FROUDE = 0.72, 0.84
WALK_BY_MOOD, RUN_BY_MOOD = (0.35, 1.5), (0.85, 1.3)  # the least and most that it does to the speed
RUN_STEPS_HZ, RUN_STEPS_HZ_PER_FROUDE = 2.3, 0.42
SLOW_STANCE, WALK_STANCE, RUN_STANCE = 0.7, 0.6, 0.38  # shares of a cycle
LONGEST_RUN_STANCE_LEGS = 0.95
UNEVENNESS, UNEVEN_HZ, UNEVEN_NOISE = 0.035, 0.35, 600
RATE_HALF_LIFE_S, STEP_HALF_LIFE_S, RUN_HALF_LIFE_S, GOING_HALF_LIFE_S = 0.05, 0.06, 0.12, 0.14


class Gait(NumpyRecord):
    bearing: Bearing
    carriage: Carriage
    stepping: bool
    phase: float  # 0 as the left heel strikes, 0.5 as the right does
    easy_cycle_hz: float
    hurry: float  # a multiple of that, for a step that cannot wait
    fastest_hz: float  # that the foot in the air can keep up with
    cycle_hz: Spring
    going: Glide  # 0 standing, 1 stepping
    running: Spring
    stance: float
    step_legs: Spring  # the forward length of a step at the present speed
    # For the hips, in metres.
    dip: float
    surge: float
    squat_pitch: float  # of the heels, in a squat
    sag: Spring  # how far the legs hold them below where the gait would have them


@kernel
def natural_speed(gait: Gait, leg_m: float, hurried: bool) -> float:
    unit_m_s = math.sqrt(GRAVITY * leg_m)
    if hurried:
        return RUNNING_FROUDE * unit_m_s * clamp(math.sqrt(gait.carriage.speed), *RUN_BY_MOOD)
    return ORDINARY_FROUDE * unit_m_s * clamp(gait.carriage.speed, *WALK_BY_MOOD)


@kernel
def keep_time(gait: Gait, root: Root, cruise_m_s: float, leg_m: float, ctx: TickContext) -> None:
    """Advance the cycle. Its rate comes from the cruising speed, so starts and stops shorten the steps."""
    dt = ctx.dt
    unit_m_s = math.sqrt(GRAVITY * leg_m)
    speed = length(vec(root.velocity))
    froude, urge = speed / unit_m_s, max(speed, length(vec(root.guide.velocity))) / unit_m_s
    running = follow(gait.running, ramp(urge, RUN_FROM_FROUDE, RUN_BY_FROUDE), RUN_HALF_LIFE_S, dt)

    pace = max(min(cruise_m_s / unit_m_s, RUN_FROM_FROUDE), froude, SLOWEST_FROUDE)
    step_legs = min(STEP_LAW_SCALE * math.pow(pace, STEP_LAW_POWER) * gait.carriage.stride, LONGEST_STEP_LEGS)
    walk_hz, run_hz = pace * unit_m_s / (step_legs * leg_m), RUN_STEPS_HZ + RUN_STEPS_HZ_PER_FROUDE * froude
    uneven = 1.0 + UNEVENNESS * noise(ctx.key, UNEVEN_NOISE, ctx.time * UNEVEN_HZ)
    cycle_hz = gait.easy_cycle_hz = mix(walk_hz, run_hz, running) * uneven / 2
    wanted_hz = min(cycle_hz * gait.hurry, gait.fastest_hz) if gait.stepping else 0.0
    gait.phase += follow(gait.cycle_hz, wanted_hz, RATE_HALF_LIFE_S, dt) * dt
    gait.phase -= math.floor(gait.phase)

    walk_stance = mix(SLOW_STANCE, WALK_STANCE, min(froude, BRISK_FROUDE) / ORDINARY_FROUDE)
    run_stance = min(RUN_STANCE, LONGEST_RUN_STANCE_LEGS * leg_m * cycle_hz / max(speed, 0.1))
    gait.stance = mix(walk_stance, run_stance, running)
    forward = max(unrotate(yawed(root.heading), vec(root.velocity)).z, 0.0)
    follow(gait.step_legs, min(forward / (2 * cycle_hz * leg_m), LONGEST_STEP_LEGS), STEP_HALF_LIFE_S, dt)
    glide(gait.going, 1.0 if gait.stepping else 0.0, GOING_HALF_LIFE_S, dt)
