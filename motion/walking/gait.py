"""The rhythm of walking and running, and what it asks of the hips, chest and arms.

The laws are fitted to ordinary walks in the Carnegie Mellon motion capture database. Lengths are in leg
lengths, and `froude` is speed over the square root of gravity times leg length.
"""

import math
from typing import Annotated

from motion.core.chance import noise
from motion.core.compiled import Channels, Record, kernel
from motion.core.rotations import unrotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp
from motion.core.springs import Glide, Spring, follow, glide
from motion.core.tables import DATA, Formula, evaluate, look_up, read_table, write_formula
from motion.core.vectors import Vec3, length, vec
from motion.moment import Moment, Qualities
from motion.posture.angles import Signals
from motion.rig.skeleton import sign_of
from motion.root import Root

GRAVITY = 9.81
STEP_LAW_SCALE, STEP_LAW_POWER = 1.39, 0.61
ORDINARY_FROUDE, ORDINARY_STEP_LEGS, RUNNING_FROUDE = 0.44, 0.83, 1.05
RUN_FROM_FROUDE, RUN_BY_FROUDE = 0.72, 0.84
LONGEST_STEP_LEGS = 1.12
RUN_STEPS_HZ, RUN_STEPS_HZ_PER_FROUDE = 2.3, 0.42
WALK_STANCE, SLOW_STANCE, RUN_STANCE = 0.6, 0.7, 0.38  # shares of a cycle
LONGEST_RUN_STANCE_LEGS = 0.95
RISE_PER_STEP_LEG, RISE_OFFSET_LEGS, RUN_RISE_LEGS = 0.136, -0.075, 0.085
SPEED_RIPPLE = 0.36  # the hips never glide: they hurry over the feet and linger between
LEAD_ARM_MORE = 0.14
LEAN_SHARE, MOST_LEAN_DEG = 0.55, 14.0  # of the lean that would wholly balance an acceleration
UNEVENNESS, UNEVEN_HZ, UNEVEN_NOISE = 0.035, 0.35, 600


class Carriage(Channels):
    """What mood and style do to a walk, as multiples of the ordinary."""

    speed: float
    stride: float
    bounce: float
    arm_swing: float
    sway: float
    twist: float
    width: float
    lift: float


CARRIAGES = Carriage.length


class CarriageTable(Record):
    doublings: Annotated[list[Formula], CARRIAGES]  # of Qualities


class Gait(Record):
    style: Carriage
    carriage: Carriage
    shown_carriage: Annotated[list[Spring], CARRIAGES]
    stepping: bool
    phase: float  # 0 as the left heel strikes, 0.5 as the right does
    easy_cycle_hz: float
    hurry: float  # a multiple of that, for a step that cannot wait
    cycle_hz: Spring
    going: Glide  # 0 standing, 1 stepping
    running: Spring
    stance: float
    step_legs: Spring  # the forward length of a step at the present speed
    # For the hips, in metres.
    dip: float
    surge: float
    sag: Spring  # how far the legs hold them below where the gait would have them


@kernel
def find_carriage(gait: Gait, table: CarriageTable, moment: Moment) -> None:
    for i in range(CARRIAGES):
        doublings = evaluate(table.doublings[i], moment.qualities.values)
        gait.carriage.values[i] = gait.style.values[i] * math.exp2(
            follow(gait.shown_carriage[i], doublings, 0.3, moment.dt)
        )


@kernel
def natural_speed(gait: Gait, leg_m: float, hurried: bool) -> float:
    unit_m_s = math.sqrt(GRAVITY * leg_m)
    if hurried:
        return RUNNING_FROUDE * unit_m_s * clamp(math.sqrt(gait.carriage.speed), 0.85, 1.3)
    return ORDINARY_FROUDE * unit_m_s * clamp(gait.carriage.speed, 0.35, 1.5)


@kernel
def keep_time(gait: Gait, root: Root, cruise_m_s: float, leg_m: float, moment: Moment) -> None:
    """Advance the cycle. Its rate comes from the cruising speed, so starts and stops shorten the steps."""
    dt, unit_m_s, speed = moment.dt, math.sqrt(GRAVITY * leg_m), length(vec(root.velocity))
    froude = speed / unit_m_s
    urge = max(speed, length(vec(root.guide.velocity))) / unit_m_s
    running = follow(gait.running, ramp(urge, RUN_FROM_FROUDE, RUN_BY_FROUDE), 0.12, dt)

    pace = max(min(cruise_m_s / unit_m_s, RUN_FROM_FROUDE), froude, 0.05)
    step_legs = min(STEP_LAW_SCALE * math.pow(pace, STEP_LAW_POWER) * gait.carriage.stride, LONGEST_STEP_LEGS)
    steps_hz = mix(
        pace * unit_m_s / (step_legs * leg_m), RUN_STEPS_HZ + RUN_STEPS_HZ_PER_FROUDE * froude, running
    )
    steps_hz *= 1.0 + UNEVENNESS * noise(moment.key, UNEVEN_NOISE, moment.time * UNEVEN_HZ)
    gait.easy_cycle_hz = steps_hz / 2
    gait.phase += follow(gait.cycle_hz, gait.easy_cycle_hz * gait.hurry * gait.stepping, 0.05, dt) * dt
    gait.phase -= math.floor(gait.phase)

    walk_stance = mix(SLOW_STANCE, WALK_STANCE, min(froude / ORDINARY_FROUDE, 1.28))
    run_stance = min(RUN_STANCE, LONGEST_RUN_STANCE_LEGS * leg_m * steps_hz / 2 / max(speed, 0.1))
    gait.stance = mix(walk_stance, run_stance, running)
    forward = max(unrotate(yawed(root.heading), vec(root.velocity)).z, 0.0)
    follow(gait.step_legs, min(forward / steps_hz / leg_m, LONGEST_STEP_LEGS), 0.06, dt)
    glide(gait.going, 1.0 if gait.stepping else 0.0, 0.14, dt)


@kernel
def swing_with_the_step(gait: Gait, root: Root, leg_m: float, moment: Moment, signals: Signals) -> None:
    carriage, going, running = gait.carriage, gait.going.trail.value, gait.running.value
    cycle, step_legs = math.tau * gait.phase, gait.step_legs.value
    size = step_legs / ORDINARY_STEP_LEGS
    moment.qualities.walking, moment.qualities.running = going * min(1.5 * size, 1.0), running

    # Slow steps rock further from foot to foot.
    rock = mix(mix(1.5, 1.0, ramp(size, 0.55, 1.05)), 0.35, running)
    signals.step_sway = going * rock * carriage.sway * math.sin(cycle - 0.2)
    signals.step_roll = going * mix(0.3, 1.0, size) * math.sqrt(carriage.sway) * math.sin(cycle + 0.7)
    signals.step_hip_twist = -going * size * size * mix(1.0, 0.6, running) * math.cos(cycle)
    signals.step_chest_twist = (
        going * min(size, 1.05) * carriage.twist * mix(1.0, 1.8, running) * math.cos(cycle - 0.1)
    )
    signals.step_nod = going * size * math.sqrt(carriage.bounce) * math.cos(2.0 * cycle - 1.4)
    for side in range(2):
        unevenness = 0.2 * noise(moment.key, UNEVEN_NOISE + 1 + side, moment.time * UNEVEN_HZ)
        reach = 1.0 + LEAD_ARM_MORE * sign_of(side) * moment.lead + unevenness
        reach *= going * size * size * mix(carriage.arm_swing, 1.3 * math.sqrt(carriage.arm_swing), running)
        signals.arm_swing[side] = -sign_of(side) * min(reach, 3.6) * math.cos(cycle + 0.05)
        # The forearm trails the upper arm, and folds on the way forward more than it opens on the way back.
        trailing = -sign_of(side) * math.cos(cycle - 0.45)
        signals.forearm_swing[side] = min(reach, 3.0) * (
            trailing + mix(0.3, 0.7, running) * trailing * trailing
        )

    _rise_and_surge(gait, leg_m)
    push = Vec3(root.acceleration[0].value, 0.0, root.acceleration[2].value)
    lean = unrotate(yawed(root.heading), push) * (LEAN_SHARE / GRAVITY / DEGREE)
    signals.lean_forward = soft_clamp(lean.z, -0.5 * MOST_LEAN_DEG, MOST_LEAN_DEG, 3.0)
    signals.lean_left = soft_clamp(lean.x, -MOST_LEAN_DEG, MOST_LEAN_DEG, 3.0)


@kernel
def _rise_and_surge(gait: Gait, leg_m: float) -> None:
    """A walk is lowest just after the heel strikes. A run is lowest in mid-stance, and flies between."""
    going, running, step_legs = gait.going.trail.value, gait.running.value, gait.step_legs.value
    rise = max(RISE_PER_STEP_LEG * step_legs + RISE_OFFSET_LEGS, 0.02 * step_legs)
    extra = clamp(rise * (gait.carriage.bounce - 1.0), -0.3 * rise, 0.08) * (1.0 - running)
    lowest_at = mix(0.015 + 0.7 * max(extra, 0.0), 0.45 * gait.stance, running)
    wave = 2.0 * math.tau * (gait.phase - lowest_at)
    low = 0.5 + 0.5 * math.cos(wave)
    # Part of an extra bounce goes upward, on to the toes.
    dip = mix((rise + extra) * low - 0.3 * max(extra, 0.0), RUN_RISE_LEGS * low, running)
    gait.dip = going * dip * leg_m
    gait.surge = going * (1.0 - running) * SPEED_RIPPLE / 2 * step_legs * leg_m / math.tau * math.sin(wave)


def load_carriage(table: CarriageTable) -> None:
    file = read_table(DATA / "gait.toml", dict[str, dict[str, float]])
    for name, index in Carriage.index.items():
        write_formula(table.doublings[index], look_up(name, file, "line for"), Qualities.index, "quality")
