"""When each foot lifts and lands, and what it does on the floor between."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.vectors import FORWARD, UP, across, dot, length, put_vec, unit, vec
from motion.humanoid.limbs.foot import Feet, Foot, roll_foot, swivel_shift
from motion.humanoid.root import Root
from motion.humanoid.walking.gait import Gait
from motion.humanoid.walking.swing import aim_print, lift_foot, swing_foot
from motion.rig.proportions import Rig

AT_HOME_M, AT_HOME_YAW, STILL_M_S = 0.05, 14.0 * DEGREE, 0.06
JUST_LANDED = 0.03  # the phase from which stepping starts, so that the weight shifts before a foot lifts
SLOWEST_CYCLE_HZ, RESUMED_PACE = 0.3, 0.85
# A foot that holds the hips down by this much leaves early.
DRAG_LEGS, EARLIEST_LIFT, LATEST_LIFT = 0.025, 0.55, 0.8
FURTHEST_LEGS = 0.95  # one left further behind than this, by an engine's root, is dragged along

EASY_BEHIND_LEGS = 0.42
FOOT_FLAT_S = 0.15
PEEL_PITCH, PUSH_OFF_PITCH = 12.0 * DEGREE, 62.0 * DEGREE  # for a step on the spot, and a full stride
PUSH_OFF_FROM, FULL_PUSH_OFF_LEGS = 0.57, 0.68
PUSH_OFF_CURVE, RUN_PUSH_OFF_CURVE = 2.4, 1.5
# In a turn, a foot whose heel is up swivels on its ball.
SWIVEL_RATE, SWIVEL_FROM, SWIVEL_BY = 240.0 * DEGREE, 18.0 * DEGREE, 45.0 * DEGREE


@kernel
def root_is_moving(root: Root) -> bool:
    """Or is about to, by more than the feet can stay put for."""
    moving = max(length(vec(root.guide.wish)), length(vec(root.velocity))) > STILL_M_S
    return moving or abs(root.guide.wished_heading - root.heading) > AT_HOME_YAW


@kernel
def decide_to_step(gait: Gait, feet: Feet, root: Root, weight_on_left: float) -> None:
    """Start stepping when the root leaves the feet, and stop on both once they are back under it."""
    guide = root.guide
    turn = guide.wished_heading - root.heading
    wanted = root_is_moving(root) or _is_astray(feet[0], root) or _is_astray(feet[1], root)
    if gait.stepping:
        gait.stepping = wanted or not (feet[0].planted and feet[1].planted)
    elif wanted:
        gait.stepping = True
        if gait.going.trail.value < 0.02:
            # The foot on the side of the turn goes first, or else the one that bears less weight.
            sideways = unrotate(yawed(root.heading), vec(guide.wish)).x
            left_first = turn + 2.0 * sideways - 0.2 * weight_on_left > 0.0
            if max(feet[0].raised_heel, feet[1].raised_heel) > PEEL_PITCH:  # it may lie across the other
                left_first = feet[0].raised_heel > feet[1].raised_heel
            gait.phase = JUST_LANDED + (0.5 if left_first else 0.0)


@kernel
def _is_astray(foot: Foot, root: Root) -> bool:
    home = vec(root.guide.position) + rotate(yawed(root.guide.heading), vec(foot.home))
    turned = abs(foot.footprint_yaw - root.guide.heading - foot.home_yaw)
    return length(across(vec(foot.footprint) - home, UP)) > AT_HOME_M or turned > AT_HOME_YAW


@kernel
def turn_of(foot: Foot, heading: float) -> float:
    return foot.yaw - foot.natural_yaw - heading


@kernel
def overstride(feet: Feet, root: Root, leg_m: float) -> float:
    back = rotate(yawed(root.heading), FORWARD) * (-1.0 / leg_m)
    left = dot(vec(feet[0].ankle) - vec(root.position), back)
    right = dot(vec(feet[1].ankle) - vec(root.position), back)
    return soft_max(max(left, right) - EASY_BEHIND_LEGS, 0.0, 0.15)


@kernel
def trailing(foot: Foot, root: Root, leg_m: float) -> float:
    """How far a foot's print is behind the root, in leg lengths."""
    return dot(vec(root.position) - vec(foot.footprint), rotate(yawed(foot.footprint_yaw), FORWARD)) / leg_m


@kernel
def move_foot(feet: Feet, side: int, gait: Gait, root: Root, rig: Rig, dt: float) -> None:
    foot = feet[side]
    cycle = (gait.phase + 0.5 * side) % 1.0
    put_vec(foot.velocity, (vec(foot.ankle) - vec(foot.last_ankle)) * (1.0 / dt))
    put_vec(foot.last_ankle, vec(foot.ankle))
    foot.footprint[1] = root.position[1] + foot.home[1] + foot.placed.up
    cycle_hz = max(gait.cycle_hz.value, SLOWEST_CYCLE_HZ)

    dragging = gait.going.trail.value > 0.9 and gait.sag.value > DRAG_LEGS * rig.leg_length
    due = min(gait.stance, EARLIEST_LIFT) if dragging and feet[1 - side].planted else gait.stance
    if foot.planted and gait.stepping and due <= cycle < LATEST_LIFT:
        # A walk that resumes in mid-cycle has yet to gather pace, and must not plan a slow, long step.
        lift_foot(foot, cycle - cycle_hz * dt, max(cycle_hz, RESUMED_PACE * gait.easy_cycle_hz))
    elif not foot.planted and cycle < foot.swing.lifted_at:
        foot.planted = True
        foot.planted_s = cycle / cycle_hz - dt

    if foot.planted:
        foot.planted_s += dt
        _keep_up(foot, side, root, rig, gait, dt)
        _roll_over(foot, cycle / gait.stance, gait, root, rig)
    else:
        aim_print(feet, side, gait, root, rig, dt)
        swing_foot(feet, side, gait, root, rig)


@kernel
def _keep_up(foot: Foot, side: int, root: Root, rig: Rig, gait: Gait, dt: float) -> None:
    twist = root.heading + foot.home_yaw - foot.footprint_yaw
    unweighted = ramp(foot.pitch, 2.0 * DEGREE, PEEL_PITCH)
    eagerness = gait.going.trail.value * unweighted * ramp(abs(twist), SWIVEL_FROM, SWIVEL_BY)
    foot.swivel = math.copysign(SWIVEL_RATE * eagerness, twist)
    swivel = foot.swivel * dt
    moved = swivel_shift(rig.sole, side, foot.pitch, foot.footprint_yaw, swivel)
    behind = across(vec(root.position) - vec(foot.footprint), UP)
    moved += unit(behind) * max(length(behind) - FURTHEST_LEGS * rig.leg_length, 0.0)
    put_vec(foot.footprint, vec(foot.footprint) + moved)
    foot.footprint_yaw += swivel


@kernel
def _roll_over(foot: Foot, through_stance: float, gait: Gait, root: Root, rig: Rig) -> None:
    landing = max(1.0 - foot.planted_s / FOOT_FLAT_S, 0.0)
    leaving = clamp((through_stance - PUSH_OFF_FROM) / (1.0 - PUSH_OFF_FROM), 0.0, 1.1)
    leaving = math.pow(leaving, mix(PUSH_OFF_CURVE, RUN_PUSH_OFF_CURVE, gait.running.value))
    stride = ramp(trailing(foot, root, rig.leg_length), -0.05, FULL_PUSH_OFF_LEGS)
    pitch = mix(gait.squat_pitch, foot.strike_pitch, landing * landing * (2.0 - landing))
    pitch += mix(PEEL_PITCH, PUSH_OFF_PITCH, stride) * leaving * gait.going.trail.value
    roll_foot(foot, rig.sole, pitch + foot.placed.heel + foot.raised_heel + foot.tap)
