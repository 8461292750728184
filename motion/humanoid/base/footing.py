"""Keep a foot from sliding, whatever pose it comes from: it is held to the floor, or else it is in the air.

A foot is described by its print, as in the gait: where it would be with the sole flat, and how it is tilted.
So a foot that is held still rolls over its heel and ball.
"""

import math
from typing import Annotated

from motion.core.compiled import Channels, NumpyRecord, kernel
from motion.core.joins import coasted, join_length_s
from motion.core.rotations import Quat, inverse, rolled, rotate, turned, yawed
from motion.core.scalars import DEGREE, clamp, ease, ramp, soft_max, wrap
from motion.core.springs import Spring, follow
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, length
from motion.humanoid.limbs.foot import roll_offset, swivel_shift, toe_bend_at
from motion.rig.proportions import Rig, Sole

HEEL_DOWN_MOST, HEEL_UP_MOST, SOLE_UP_FROM = -60.0 * DEGREE, 85.0 * DEGREE, 110.0 * DEGREE
MOST_ROLL = 40.0 * DEGREE  # of a foot that can be stood on
EDGE_PER_BALL = 0.45  # half of a sole's width, by the distance from its ankle to its ball
# With nothing to say that it is planted, a foot is held and let go by its height and speed, in leg lengths.
LOW_TO_HOLD, LOW_TO_KEEP, SLOW_TO_HOLD, SLOW_TO_KEEP = 0.035, 0.055, 0.28, 0.55
# One that is said to be planted may still be on its way there in a join.
LOW_IF_PLANTED, SLOW_IF_PLANTED, SLOW_PER_ROOT_SPEED = 0.12, 0.5, 0.35
SETTLE_S, SETTLE_S_PER_M = 0.1, 4.0
FLAT_WITHIN, TRUE_FROM = 3.0 * DEGREE, 9.0 * DEGREE  # recorded feet rock a little when they are really flat
SWIVEL_FROM, SWIVEL_BY = 1.0 * DEGREE, 4.0 * DEGREE  # of pitch. With its heel up, it may turn on the ball.
# A foot that is not held is clear of the floor, and more so as it goes faster.
HOVER_LEGS, HOVER_BY_S = 0.006, 0.025
SKIM_LEGS, SKIM_FROM, SKIM_BY, SPEED_HALF_LIFE_S = 0.006, 0.2, 1.2, 0.02
STEP_LIFT_LEGS, STEP_LANDS_AT = 0.035, 0.85


class Print(Channels):
    """In stage space."""

    x: float
    z: float
    yaw: float
    height: float  # of the sole's lowest point, above the floor
    pitch: float
    roll: float


PRINT_CHANNELS, FIRST_SETTLING = Print.length, Print.index["height"]


class Footing(NumpyRecord):
    wanted: Print
    wanted_speed: float  # leg lengths a second, over the ground
    shown: Print
    speed: Spring
    # What keeps the knee as it was in the source: a held heel rises, and a lifted foot in front goes further.
    heel: Spring
    reach: Spring
    raised_m: float  # by the floor, above where the source has it
    held: bool
    hold: Print  # where it is held
    # What is added to the wanted print, and what that was when the foot was last held or let go.
    offset: Print
    velocity: Print
    start: Print
    start_velocity: Print
    since_s: float
    length_s: float
    stepping: bool  # to mend a gap between its hold and where it is wanted


Footings = Annotated[list[Footing], 2]


@kernel
def _ankle_from_print(foot: Print, sole: Sole) -> Vec3:
    pitch = clamp(foot.pitch, HEEL_DOWN_MOST, HEEL_UP_MOST)
    upright = UP * sole.ankle_height + roll_offset(sole, pitch, toe_bend_at(pitch))
    on_edge_m = EDGE_PER_BALL * sole.ball * min(abs(foot.roll), MOST_ROLL)
    return rotate(yawed(foot.yaw) * rolled(foot.roll), upright) + UP * on_edge_m


@kernel
def ankle_of(foot: Print, sole: Sole, floor: float) -> Vec3:
    return Vec3(foot.x, floor + foot.height, foot.z) + _ankle_from_print(foot, sole)


@kernel
def turn_of(foot: Print) -> Quat:
    return yawed(foot.yaw) * rolled(foot.roll) * turned(0.0, foot.pitch, 0.0)


@kernel
def want_foot(footing: Footing, ankle: Vec3, turn: Quat, rig: Rig, floor: float) -> None:
    wanted, left = footing.wanted, rotate(turn, LEFT)
    wanted.yaw, wanted.roll = atan2(-left.z, left.x), atan2(left.y, hypot(left.x, left.z))
    tipped = inverse(yawed(wanted.yaw) * rolled(wanted.roll)) * turn
    wanted.pitch = wrap(2.0 * atan2(tipped.x, tipped.w))
    flat = ankle - _ankle_from_print(wanted, rig.sole)
    wanted.x, wanted.z, wanted.height = flat.x, flat.z, flat.y - floor


@kernel
def sole_is_down(foot: Print) -> float:
    """1 while it could bear weight, and 0 for someone who kneels or lies."""
    pitched = ramp(foot.pitch, SOLE_UP_FROM, HEEL_UP_MOST) * ramp(
        foot.pitch, 1.3 * HEEL_DOWN_MOST, HEEL_DOWN_MOST
    )
    return pitched * ramp(abs(foot.roll), 1.5 * MOST_ROLL, MOST_ROLL)


@kernel
def gap_legs(footing: Footing, leg_m: float) -> float:
    return length(Vec3(footing.offset.x, footing.offset.height, footing.offset.z)) / leg_m


@kernel
def looks_planted(footing: Footing, leg_m: float) -> bool:
    """As far as can be told without knowing what comes next."""
    low, slow = (LOW_TO_KEEP, SLOW_TO_KEEP) if footing.held else (LOW_TO_HOLD, SLOW_TO_HOLD)
    return footing.wanted.height < low * leg_m and footing.wanted_speed < slow


@kernel
def let_go(footing: Footing, stepping: bool, leg_m: float) -> None:
    distance = 2.0 * gap_legs(footing, leg_m) + abs(footing.offset.yaw) / 2
    _change(footing, False, join_length_s(distance))
    footing.stepping = stepping


@kernel
def _change(footing: Footing, held: bool, length_s: float) -> None:
    footing.held, footing.since_s, footing.length_s = held, 0.0, length_s
    for i in range(PRINT_CHANNELS):
        footing.start.values[i] = footing.offset.values[i]
        footing.start_velocity.values[i] = footing.velocity.values[i]


@kernel
def hold_if_landed(footing: Footing, on_step: bool, root_speed_legs: float, leg_m: float) -> None:
    """For a foot that is planted in its source. On a step, it is held at the height that it has."""
    low = on_step or footing.wanted.height < LOW_IF_PLANTED * leg_m
    slow = footing.speed.value < SLOW_IF_PLANTED + SLOW_PER_ROOT_SPEED * root_speed_legs
    landed = not footing.stepping or footing.since_s > STEP_LANDS_AT * footing.length_s
    if low and slow and landed and sole_is_down(footing.wanted) == 1.0:
        hold(footing, footing.wanted.height if on_step else 0.0)


@kernel
def hold(footing: Footing, height: float) -> None:
    _change(footing, True, SETTLE_S + SETTLE_S_PER_M * abs(footing.wanted.height - height))
    footing.stepping = False
    footing.hold.x, footing.hold.z, footing.hold.yaw = footing.shown.x, footing.shown.z, footing.shown.yaw
    footing.hold.height = height
    footing.reach.value = footing.reach.velocity = 0.0


@kernel
def take_over(footing: Footing, speed_legs: float) -> None:
    """Begin with the foot just as it is wanted, and held if it was planted."""
    for i in range(PRINT_CHANNELS):
        footing.shown.values[i] = footing.wanted.values[i]
        footing.offset.values[i] = footing.velocity.values[i] = 0.0
    footing.stepping, footing.speed.velocity, footing.hold.height = False, 0.0, 0.0
    footing.wanted_speed = footing.speed.value = 0.0 if footing.held else max(speed_legs, SLOW_TO_KEEP)
    if footing.held:
        hold(footing, 0.0)
    else:
        _change(footing, False, 0.0)


@kernel
def swivel(footing: Footing, side: int, turn: float, sole: Sole) -> None:
    held = footing.hold
    turn *= ramp(footing.shown.pitch, SWIVEL_FROM, SWIVEL_BY)
    steepest = max(footing.shown.pitch, footing.wanted.pitch + footing.heel.value)
    moved = swivel_shift(sole, side, steepest, held.yaw, turn)
    held.x, held.z, held.yaw = held.x + moved.x, held.z + moved.z, held.yaw + turn


@kernel
def move_footing(footing: Footing, belt: Vec3, polish: float, leg_m: float, dt: float) -> None:
    """Find the print that is shown. `belt` is how far the ground has moved under it.

    `polish` is 0 to leave the wanted foot alone but for its hold, and 1 to flatten it and lift it too.
    """
    heel = footing.heel.value
    wanted, shown, held = footing.wanted, footing.shown, footing.hold
    last_x, last_z = shown.x + belt.x, shown.z + belt.z
    footing.since_s += dt
    progress = min(footing.since_s / footing.length_s, 1.0) if footing.length_s > 0.0 else 1.0
    kept, coasted_s = 1.0 - ease(progress), coasted(footing.since_s) if progress < 1.0 else 0.0

    lift_m = 0.0
    if footing.held:
        held.x, held.z = held.x + belt.x, held.z + belt.z
        flat = polish * ramp(abs(wanted.pitch), TRUE_FROM, FLAT_WITHIN) * ramp(heel, FLAT_WITHIN, 0.0)
        held.pitch = wanted.pitch * (1.0 - flat)
        held.pitch = min(held.pitch + heel * polish, HEEL_UP_MOST)
        held.yaw = wanted.yaw + wrap(held.yaw - wanted.yaw)
    elif footing.stepping:
        lift_m = STEP_LIFT_LEGS * leg_m * math.pow(abs(math.sin(math.pi * progress)), 1.5)

    for i in range(PRINT_CHANNELS):
        offset = (footing.start.values[i] + footing.start_velocity.values[i] * coasted_s) * kept
        if footing.held:
            to_hold = held.values[i] - wanted.values[i]
            offset = to_hold if i < FIRST_SETTLING else offset + to_hold * (1.0 - kept)
        shown.values[i] = wanted.values[i] + offset
    if not footing.held:
        ahead = rotate(yawed(wanted.yaw), FORWARD) * (footing.reach.value * polish)
        shown.x, shown.z = shown.x + ahead.x, shown.z + ahead.z
    speed = hypot(shown.x - last_x, shown.z - last_z) / (dt * leg_m)
    speed = follow(footing.speed, speed, SPEED_HALF_LIFE_S, dt)
    shown.height = max(shown.height, min(wanted.height, 0.0) * (1.0 - polish * sole_is_down(wanted))) + lift_m
    if not footing.held:
        skim_legs = HOVER_LEGS * min(footing.since_s / HOVER_BY_S, 1.0) + SKIM_LEGS * ramp(
            speed, SKIM_FROM, SKIM_BY
        )
        skim_m = skim_legs * leg_m * polish * sole_is_down(wanted)
        shown.height += soft_max(skim_m - max(shown.height, 0.0), 0.0, skim_m + 1e-9)

    for i in range(PRINT_CHANNELS):
        offset = shown.values[i] - wanted.values[i]
        footing.velocity.values[i] = (offset - footing.offset.values[i]) / dt
        footing.offset.values[i] = offset
