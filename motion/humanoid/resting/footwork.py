"""The small steps of someone who stays where they are: from one footing to the next, a foot at a time.

A foot's home goes with it, so the gait never sees it as astray. Whenever the gait or a clip has the legs,
only the homes move, and the next steps land on them.
"""

import math
from typing import Annotated

from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, clamp, ease, mix, ramp
from motion.core.springs import Spring, follow
from motion.core.trigonometry import hypot
from motion.core.vectors import Vec3, put_vec, vec
from motion.humanoid.context import TickContext
from motion.humanoid.limbs.foot import PLACE_CHANNELS, Feet, Foot, FootPlace
from motion.humanoid.posture.angles import Signals
from motion.humanoid.resting.table import RestingFeet
from motion.rig.skeleton import sign_of

NO_FOOT, HEEL = -1, FootPlace.index["heel"]
WORTH_A_STEP_LEGS, WORTH_A_TURN = 0.035, 9.0 * DEGREE
NARROWEST_LEGS = 0.18  # between the ankles
STAYS_PUT_LEGS = 0.07  # a footing is moved by up to this much, so that its standing foot need not be
UNLOADED, LONGEST_UNLOADING_S = 0.62, 0.9  # the weight that the other foot must have before this one lifts
STEP_S, STEP_S_PER_LEG, SEATED_SLOWNESS, SLOWNESS_BY_ENERGY = 0.44, 0.75, 1.25, -0.2
LIFT_LEGS, PEEL = 0.016, 13.0 * DEGREE
AIRBORNE = (0.16, 0.86)  # the part of a step in which the foot travels
# A foot that crosses the other goes round it, and over it if it is to stay in the air.
CROSSING_LEGS, ROUND_LEGS, OVER_SHARE = (0.14, 0.26), 0.13, 0.7
TOES_UP = 29.0 * DEGREE  # as the shin comes up
HOME_HALF_LIFE_S, HEEL_HALF_LIFE_S, FOOTING_NEARS_M = 0.15, 0.2, (1.3, 0.8)
ANKLES_BEHIND_LEGS = 0.075  # the mark, since people stand over their insteps
SLIGHT_SHIFT_SHARE, FULL_SHIFT_BETWEEN = 0.62, (0.6, 1.25)
PIVOT_HEEL, PIVOTS_BETWEEN_DEG = 20.0 * DEGREE, (7.0, 26.0)
OVER_THE_STANDING_FOOT = 0.62  # how far the weight goes from between the feet, at the most


class Footwork(NumpyRecord):
    wanted: Annotated[list[FootPlace], 2]
    first: int  # the foot that moves first, if both must
    at_rest: bool  # nothing is left to do
    side: int  # of the foot that is stepping or about to, or NO_FOOT
    unloading_s: float
    progress: float
    seconds: float
    start: FootPlace
    end: FootPlace
    homing: Annotated[list[Spring], 2 * PLACE_CHANNELS]
    heels: Annotated[list[Spring], 2]


@kernel
def aim_feet(
    footwork: Footwork, feet: Feet, footing: RestingFeet, standing: int, turn: float, leg_m: float
) -> None:
    """`turn` swings the whole footing to the left."""
    spacing = (feet[0].natural[0] - feet[1].natural[0]) / leg_m + footing.feet[0].left + footing.feet[1].left
    parted = 0.0 if footing.fixed else max(NARROWEST_LEGS - spacing, 0.0) / 2
    for side in range(2):
        place, wanted, sign = footing.feet[side ^ standing], footwork.wanted[side], sign_of(side)
        natural = Vec3(feet[side].natural[0], 0.0, feet[side].natural[2])
        at = (
            rotate(yawed(turn), natural + Vec3(sign * (place.left + parted), 0.0, place.forward) * leg_m)
            - natural
        )
        wanted.left, wanted.up, wanted.forward = at.x, place.up * leg_m, at.z
        wanted.yaw, wanted.knee_yaw, wanted.heel = sign * place.yaw + turn, sign * place.knee_yaw, place.heel

    left = feet[standing].placed.left - footwork.wanted[standing].left
    forward = feet[standing].placed.forward - footwork.wanted[standing].forward
    if footing.weight > 0.0 and hypot(left, forward) < STAYS_PUT_LEGS * leg_m:
        for side in range(2):
            footwork.wanted[side].left += left
            footwork.wanted[side].forward += forward
        footwork.wanted[standing].yaw = feet[standing].placed.yaw
    footwork.first = 1 - standing if is_crossed(feet[1 - standing], 1 - standing, leg_m) else standing
    footwork.at_rest = False


@kernel
def square_feet(footwork: Footwork, feet: Feet, leg_m: float) -> None:
    for side in range(2):
        footwork.wanted[side].values.fill(0.0)
    footwork.first, footwork.at_rest = int(is_crossed(feet[1], 1, leg_m)), False


@kernel
def is_crossed(foot: Foot, side: int, leg_m: float) -> bool:
    return -sign_of(side) * foot.placed.left > CROSSING_LEGS[0] * leg_m or foot.placed.up > 0.01 * leg_m


@kernel
def step_on_the_spot(
    footwork: Footwork, feet: Feet, heading: float, weight_on_left: float, leg_m: float, ctx: TickContext
) -> None:
    if footwork.side == NO_FOOT and not footwork.at_rest:
        _begin_step(footwork, feet, leg_m, ctx)
    if footwork.side == NO_FOOT:
        return
    footwork.unloading_s += ctx.dt
    unloaded = -sign_of(footwork.side) * weight_on_left > UNLOADED or ctx.qualities.seated > 0.5
    if footwork.progress > 0.0 or unloaded or footwork.unloading_s > LONGEST_UNLOADING_S:
        _carry_foot(footwork, feet[footwork.side], heading, leg_m, ctx)


@kernel
def _begin_step(footwork: Footwork, feet: Feet, leg_m: float, ctx: TickContext) -> None:
    for turn in range(2):
        side = footwork.first ^ turn
        now, wanted = feet[side].placed, footwork.wanted[side]
        way_m = hypot(wanted.left - now.left, wanted.forward - now.forward) + abs(wanted.up - now.up)
        twist = max(abs(wanted.yaw - now.yaw), abs(wanted.knee_yaw - now.knee_yaw))
        if way_m > WORTH_A_STEP_LEGS * leg_m or twist > WORTH_A_TURN:
            footwork.side, footwork.progress, footwork.unloading_s = side, 0.0, 0.0
            slowness = (
                mix(1.0, SEATED_SLOWNESS, ctx.qualities.seated) + SLOWNESS_BY_ENERGY * ctx.manner.energy
            )
            footwork.seconds = (STEP_S + STEP_S_PER_LEG * way_m / leg_m) * slowness
            for i in range(PLACE_CHANNELS):
                footwork.start.values[i], footwork.end.values[i] = now.values[i], wanted.values[i]
            return
    footwork.at_rest = True


@kernel
def _carry_foot(footwork: Footwork, foot: Foot, heading: float, leg_m: float, ctx: TickContext) -> None:
    dt, seated = ctx.dt, ctx.qualities.seated
    start, end, placed = footwork.start, footwork.end, foot.placed
    t = footwork.progress = min(footwork.progress + dt / footwork.seconds, 1.0)
    along = ease((t - AIRBORNE[0]) / (AIRBORNE[1] - AIRBORNE[0]))
    aloft = math.sin(math.pi * t) ** 2
    crossing = ramp(abs(end.left - start.left) / leg_m, *CROSSING_LEGS)
    crossing *= ramp(-min(sign_of(footwork.side) * start.left, sign_of(footwork.side) * end.left), 0.1, 0.15)

    before = Vec3(placed.left, placed.yaw, placed.forward)
    for i in range(PLACE_CHANNELS):
        placed.values[i] = mix(start.values[i], end.values[i], along)
    placed.forward += crossing * ROUND_LEGS * leg_m * math.sin(math.pi * along) * aloft
    placed.up += LIFT_LEGS * leg_m * ramp(t, 0.0, 0.3) * ramp(t, 1.0, 0.72)
    placed.up += OVER_SHARE * max(start.up, end.up) * aloft
    placed.heel = aloft * (PEEL * (1.3 - t) * (1.0 - seated) - TOES_UP * crossing * seated)
    _move_print(foot, before, heading)
    for i in range(PLACE_CHANNELS):
        spring = footwork.homing[footwork.side * PLACE_CHANNELS + i]
        spring.velocity, spring.value = (placed.values[i] - spring.value) / dt, placed.values[i]
    if t == 1.0:
        footwork.side = NO_FOOT


@kernel
def _move_print(foot: Foot, before: Vec3, heading: float) -> None:
    """As its place has moved. `before` is what that was: left, yaw and forward."""
    moved = Vec3(foot.placed.left - before.x, 0.0, foot.placed.forward - before.z)
    put_vec(foot.footprint, vec(foot.footprint) + rotate(yawed(heading), moved))
    foot.footprint_yaw += foot.placed.yaw - before.y


@kernel
def put_feet_at_once(footwork: Footwork, feet: Feet, heading: float) -> None:
    footwork.side, footwork.at_rest = NO_FOOT, True
    for side in range(2):
        placed = feet[side].placed
        before = Vec3(placed.left, placed.yaw, placed.forward)
        for i in range(PLACE_CHANNELS):
            spring = footwork.homing[side * PLACE_CHANNELS + i]
            placed.values[i] = 0.0 if i == HEEL else footwork.wanted[side].values[i]
            spring.value, spring.velocity = placed.values[i], 0.0
        _move_print(feet[side], before, heading)


@kernel
def move_homes(footwork: Footwork, feet: Feet, to_go_m: float, dt: float) -> None:
    """While something else has the legs. A foot that was in the air comes down where it is.

    A stride takes no notice of the footing that it will end in, until there is little way `to_go_m`.
    """
    share = ramp(to_go_m, *FOOTING_NEARS_M)
    footwork.side, footwork.at_rest = NO_FOOT, False
    for side in range(2):
        wanted, placed = footwork.wanted[side], feet[side].placed
        for i in range(PLACE_CHANNELS):
            goal = 0.0 if i == HEEL else share * wanted.values[i]
            placed.values[i] = follow(footwork.homing[side * PLACE_CHANNELS + i], goal, HOME_HALF_LIFE_S, dt)


@kernel
def lift_heels(
    footwork: Footwork, feet: Feet, weight_on_left: float, hips_yaw_deg: float, free: bool, ctx: TickContext
) -> None:
    """A heel comes up once its foot is in place and bears no weight, or as the hips turn away from it."""
    for side in range(2):
        unloaded = max(ramp(-sign_of(side) * weight_on_left, 0.3, 0.7), ctx.qualities.seated)
        in_place = footwork.at_rest or (footwork.side == side and footwork.progress > AIRBORNE[1])
        turned_away_deg = -sign_of(side) * (hips_yaw_deg - feet[side].placed.yaw / DEGREE)
        pivot = PIVOT_HEEL * ramp(turned_away_deg, *PIVOTS_BETWEEN_DEG) * (1.0 - ctx.qualities.seated)
        heel = footwork.wanted[side].heel
        wanted = (heel + max(pivot - abs(heel), 0.0)) * unloaded if free and in_place else 0.0
        feet[side].raised_heel = follow(footwork.heels[side], wanted, HEEL_HALF_LIFE_S, ctx.dt)


@kernel
def tell_support(feet: Feet, weight_on_left: float, share: float, leg_m: float, signals: Signals) -> None:
    """Where between the feet the weight is, and which way they face."""
    # A slight shift is mostly a drop of the free hip. Only a full one takes the hips over the foot.
    over = weight_on_left * mix(SLIGHT_SHIFT_SHARE, 1.0, ramp(abs(weight_on_left), *FULL_SHIFT_BETWEEN))
    on_left = 0.5 + 0.5 * OVER_THE_STANDING_FOOT * clamp(over, -1.4, 1.4)
    left, right, percent = feet[0], feet[1], share * 100.0 / leg_m
    signals.support_left = percent * mix(
        right.natural[0] + right.placed.left, left.natural[0] + left.placed.left, on_left
    )
    signals.support_forward = percent * mix(right.placed.forward, left.placed.forward, on_left)
    signals.squat_astride = signals.squat * abs(left.placed.forward - right.placed.forward) / leg_m
    signals.footing_yaw = share * (left.placed.yaw + right.placed.yaw) / (2.0 * DEGREE)
