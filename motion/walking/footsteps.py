"""When each foot lifts, where it lands, and its path between."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.vectors import FORWARD, UP, Vec3, across, between, dot, length, put_vec, unit, vec
from motion.limbs.foot import Feet, Foot, roll_foot, roll_offset, rolled_ankle
from motion.rig.proportions import Rig
from motion.rig.skeleton import sign_of
from motion.root import LAG_S, Root
from motion.walking.gait import ORDINARY_STEP_LEGS, Gait
from motion.walking.steering import ACCELERATION_M_S2, TURN_RATE

AT_HOME_M, AT_HOME_YAW = 0.05, 14.0 * DEGREE
STILL_M_S = 0.06
DRAG_LEGS, EARLIEST_LIFT, LATEST_LIFT = 0.03, 0.56, 0.8

AHEAD_SHARE = 0.375  # of a stance passes before the hips are over the foot
STEP_WIDTH_LEGS, WALKING_TOE_OUT = 0.125, 5.0 * DEGREE
NARROWEST_LEGS, PASSING_GAP_LEGS = 0.11, 0.15
TURN_OUT_MOST, TURN_IN_MOST = 80.0 * DEGREE, 18.0 * DEGREE  # against the other foot
FURTHEST_LEGS = 0.85  # a foot left further behind than this by an engine's root is dragged

LATE_ARRIVAL = 1.15  # a foot that got there before the hips would lock the knee
STRIKE_PITCH, RUN_STRIKE_PITCH = -19.0 * DEGREE, -6.0 * DEGREE
FOOT_FLAT_S = 0.13
PUSH_OFF_PITCH, PEEL_PITCH, PUSH_OFF_FROM = 62.0 * DEGREE, 9.0 * DEGREE, 0.52
HEEL_KICK_LEGS, SKIM = 0.04, 0.55
CLEARANCE_LEGS, SMALL_STEP_CLEARANCE_LEGS, RUN_KICK_LEGS = 0.016, 0.04, 0.2


@kernel
def decide_to_step(gait: Gait, feet: Feet, root: Root, weight_on: float) -> None:
    """Start stepping when the root leaves the feet, and stop in double support once they are back under it."""
    guide = root.guide
    moving = max(length(vec(guide.wish)), length(vec(root.velocity))) > STILL_M_S
    turn = guide.wished_heading - root.heading
    wanted = moving or abs(turn) > AT_HOME_YAW or _is_astray(feet[0], root) or _is_astray(feet[1], root)
    if gait.stepping:
        gait.stepping = wanted or not (feet[0].planted and feet[1].planted)
    elif wanted:
        gait.stepping = True
        if gait.going.trail.value < 0.02:
            # The foot on the side of the turn goes first, or else the one that bears less weight.
            sideways = unrotate(yawed(root.heading), vec(guide.wish)).x
            left_first = turn + 2.0 * sideways - 0.2 * weight_on > 0.0
            gait.phase = 0.53 if left_first else 0.03


@kernel
def feet_twist(feet: Feet, heading: float) -> float:
    return (feet[0].yaw - feet[0].home_yaw + feet[1].yaw - feet[1].home_yaw) / 2 - heading


@kernel
def _is_astray(foot: Foot, root: Root) -> bool:
    home = vec(root.guide.position) + rotate(yawed(root.guide.heading), vec(foot.home))
    turned = abs(foot.print_yaw - root.guide.heading - foot.home_yaw)
    return length(across(vec(foot.print) - home, UP)) > AT_HOME_M or turned > AT_HOME_YAW


@kernel
def move_foot(feet: Feet, side: int, gait: Gait, root: Root, rig: Rig, dt: float) -> None:
    foot, cycle = feet[side], (gait.phase + 0.5 * side) % 1.0
    put_vec(foot.velocity, (vec(foot.ankle) - vec(foot.last_ankle)) * (1.0 / dt))
    put_vec(foot.last_ankle, vec(foot.ankle))
    foot.print[1] = root.position[1] + foot.home[1]
    cycle_hz = max(gait.cycle_hz.value, 0.3)

    # A foot that is dragging the hips down leaves early.
    dragging = (
        feet[1 - side].planted
        and gait.going.trail.value > 0.9
        and gait.sag.value > DRAG_LEGS * rig.leg_length
    )
    due = min(gait.stance, EARLIEST_LIFT) if dragging else gait.stance
    if foot.planted and gait.stepping and due <= cycle < LATEST_LIFT:
        _lift(foot, cycle - cycle_hz * dt, cycle_hz)
    elif not foot.planted and cycle < foot.swing.lifted_at:
        foot.planted, foot.planted_s = True, cycle / cycle_hz - dt

    if foot.planted:
        foot.planted_s += dt
        _stand_on(foot, cycle / gait.stance, gait, root, rig)
    else:
        swing = foot.swing
        freedom = 1.0 if swing.progress == 0.0 else min(25.0 * dt * (1.0 - swing.progress) ** 2, 1.0)
        swing.progress = (cycle - swing.lifted_at) / (1.0 - swing.lifted_at)
        _aim_print(feet, side, gait, root, rig, (1.0 - cycle + AHEAD_SHARE * gait.stance) / cycle_hz, freedom)
        _swing_through(foot, gait, rig)
        _pass_round(foot, feet[1 - side], sign_of(side), root.heading, rig.leg_length)


@kernel
def _lift(foot: Foot, cycle: float, cycle_hz: float) -> None:
    swing = foot.swing
    foot.planted, swing.lifted_at, swing.progress, swing.seconds = False, cycle, 0.0, (1.0 - cycle) / cycle_hz
    put_vec(swing.start, vec(foot.ankle))
    put_vec(swing.start_velocity, vec(foot.velocity))
    swing.start_yaw, swing.start_pitch, swing.start_toe_bend = foot.yaw, foot.pitch, foot.toe_bend


@kernel
def trailing(foot: Foot, root: Root, leg_m: float) -> float:
    """How far a foot's print is behind the root, in leg lengths."""
    return dot(vec(root.position) - vec(foot.print), rotate(yawed(foot.print_yaw), FORWARD)) / leg_m


@kernel
def _stand_on(foot: Foot, through_stance: float, gait: Gait, root: Root, rig: Rig) -> None:
    behind = across(vec(root.position) - vec(foot.print), UP)
    put_vec(
        foot.print, vec(foot.print) + unit(behind) * max(length(behind) - FURTHEST_LEGS * rig.leg_length, 0.0)
    )

    landing = max(1.0 - foot.planted_s / FOOT_FLAT_S, 0.0)
    leaving = clamp((through_stance - PUSH_OFF_FROM) / (1.0 - PUSH_OFF_FROM), 0.0, 1.1)
    push_off = mix(PEEL_PITCH, PUSH_OFF_PITCH, ramp(trailing(foot, root, rig.leg_length), -0.05, 0.68))
    pitch = foot.strike_pitch * landing * landing * (2.0 - landing)
    pitch += push_off * math.pow(leaving, 2.2 - 0.6 * gait.running.value) * gait.going.trail.value
    roll_foot(foot, rig.sole, pitch)


@kernel
def _foresee(root: Root, seconds: float) -> tuple[Vec3, float]:
    """Where the root will be, and its heading."""
    guide, ahead_s = root.guide, max(seconds - LAG_S, 0.0)
    change = vec(guide.wish) - vec(guide.velocity)
    mean_velocity = (
        vec(guide.velocity) + unit(change) * min(length(change), ACCELERATION_M_S2 * ahead_s) * 0.5
    )
    travel = unit(mean_velocity) * min(length(mean_velocity) * ahead_s, guide.remaining)
    place = between(vec(root.position), vec(guide.position), min(seconds / LAG_S, 1.0)) + travel
    most = 0.7 * TURN_RATE * seconds
    return place, root.heading + clamp(guide.wished_heading - root.heading, -most, most)


@kernel
def _aim_print(
    feet: Feet, side: int, gait: Gait, root: Root, rig: Rig, seconds: float, freedom: float
) -> None:
    """Choose the landing, under where the root will be in `seconds`. It may change less as it nears."""
    foot, other, sign, leg_m = feet[side], feet[1 - side], sign_of(side), rig.leg_length
    place, heading = _foresee(root, seconds)
    travel = place - vec(root.position)
    striding = ramp(unrotate(yawed(heading), travel).z / seconds, 0.1, 0.55)
    striding *= ramp(
        root.guide.remaining + length(vec(root.guide.position) - vec(root.position)) - length(travel),
        0.0,
        0.25,
    )
    in_line = Vec3(sign * STEP_WIDTH_LEGS * gait.carriage.width * leg_m / 2, foot.home[1], 0.0)
    yaw = heading + mix(foot.home_yaw, sign * WALKING_TOE_OUT, striding)
    yaw = other.print_yaw + sign * clamp(sign * (yaw - other.print_yaw), -TURN_IN_MOST, TURN_OUT_MOST)
    landing = place + rotate(yawed(heading), between(vec(foot.home), in_line, striding))

    # Feet do not cross, and one that lands beside the other leaves it room.
    outward = rotate(yawed((yaw + other.print_yaw) / 2), Vec3(sign, 0.0, 0.0))
    apart = landing - vec(other.print)
    room = (
        mix(1.6 * NARROWEST_LEGS, 0.5 * NARROWEST_LEGS, ramp(length(apart), 0.25 * leg_m, 0.55 * leg_m))
        * leg_m
    )
    landing += outward * (max(room - dot(apart, outward), 0.0) * (1.0 - gait.running.value))

    put_vec(foot.print, between(vec(foot.print), landing, freedom))
    foot.print_yaw = mix(foot.print_yaw, yaw, freedom)
    reach = dot(landing - vec(other.print), rotate(yawed(yaw), FORWARD)) / (ORDINARY_STEP_LEGS * leg_m)
    strike = mix(
        STRIKE_PITCH * clamp(reach, 0.0, 1.15) * min(gait.carriage.lift, 1.15),
        RUN_STRIKE_PITCH,
        gait.running.value,
    )
    foot.strike_pitch = mix(foot.strike_pitch, strike, freedom)


@kernel
def _swing_through(foot: Foot, gait: Gait, rig: Rig) -> None:
    """A cubic that leaves at the speed of the push-off and ends at the heel strike."""
    swing, t, leg_m = foot.swing, foot.swing.progress, rig.leg_length
    size = min(gait.step_legs.value / ORDINARY_STEP_LEGS, 1.0)
    along, carried, aloft = (
        ramp(math.pow(t, LATE_ARRIVAL), 0.0, 1.0),
        t * (1.0 - t) ** 2 * swing.seconds,
        math.sin(math.pi * t),
    )
    ankle = between(vec(swing.start), rolled_ankle(foot, rig.sole, foot.strike_pitch), along)
    kick = vec(swing.start_velocity)
    ankle += Vec3(kick.x, kick.y * (1.0 - t), kick.z) * carried
    # The heel goes on rising for the first third of the swing, and then the foot skims the floor.
    arch = (
        HEEL_KICK_LEGS * size * t * (1.0 - t) ** 3 / 0.105
        - SKIM * (swing.start[1] - foot.print[1]) / leg_m * (t * (1.0 - t) * 4.0) ** 2 * t
    )
    ankle += UP * (arch * leg_m)
    foot.yaw = mix(swing.start_yaw, foot.print_yaw, along)
    foot.pitch = mix(swing.start_pitch, foot.strike_pitch, along) * 1.0 + 0.25 * swing.start_pitch * ramp(
        t, 0.0, 0.15
    ) * ramp(t, 0.55, 0.1)
    foot.toe_bend = swing.start_toe_bend * ramp(t, 0.4, 0.0)

    clearance = mix(SMALL_STEP_CLEARANCE_LEGS, CLEARANCE_LEGS, size) * gait.carriage.lift * leg_m * aloft
    lowest = (
        foot.print[1]
        + roll_offset(rig.sole, foot.pitch, min(foot.toe_bend, max(foot.pitch, 0.0))).y
        + clearance
    )
    height = soft_max(ankle.y, lowest, 0.02 * aloft + 1e-9)
    height += RUN_KICK_LEGS * leg_m * gait.running.value * aloft * aloft * (1.3 - 0.6 * t)
    put_vec(foot.ankle, Vec3(ankle.x, height, ankle.z))


@kernel
def _pass_round(foot: Foot, other: Foot, sign: float, heading: float, leg_m: float) -> None:
    """Bow the swing outward as it goes by the standing leg."""
    apart = unrotate(yawed(heading), vec(foot.ankle) - vec(other.ankle))
    beside = ramp(abs(apart.z), 0.8 * leg_m, 0.1 * leg_m) * math.sin(math.pi * foot.swing.progress) ** 2
    bow = soft_max(PASSING_GAP_LEGS * leg_m - sign * apart.x, 0.0, 0.02) * beside
    put_vec(foot.ankle, vec(foot.ankle) + rotate(yawed(heading), Vec3(sign * bow, 0.0, 0.0)))
