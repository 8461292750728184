"""A foot in the air: where it will land, and its path there."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, between, dot, length, put_vec, unit, vec
from motion.humanoid.limbs.foot import Feet, Foot, roll_offset, rolled_ankle
from motion.humanoid.root import LAG_S, Root
from motion.humanoid.walking.gait import ORDINARY_STEP_LEGS, Gait
from motion.humanoid.walking.steering import ACCELERATION_M_S2, TURN_RATE
from motion.rig.proportions import Rig
from motion.rig.skeleton import sign_of

AHEAD_SHARE = 0.375  # of a stance passes before the hips are over the foot
AIMING_RATE = 25.0  # how fast, a second, the landing follows a change of plan as the swing begins
STEP_WIDTH_LEGS, WALKING_TOE_OUT = 0.125, 5.0 * DEGREE
# The room between the feet across the way: side by side, a stride apart, and as one passes the other.
ABREAST_LEGS, IN_LINE_LEGS, PASSING_LEGS = 0.18, 0.055, 0.15
TURN_OUT_MOST, TURN_IN_MOST = 75.0 * DEGREE, 18.0 * DEGREE  # against the other foot
STRIKE_PITCH, RUN_STRIKE_PITCH, STEEPEST_STRIKE = -19.0 * DEGREE, -6.0 * DEGREE, 1.15

MOST_HURRIED, LONG_SWING_LEGS = (2.5, 1.2), (0.4, 0.9)  # multiples of its planned pace
LATE_ARRIVAL = 1.15  # a foot that got there before the hips would lock the knee
SHORT_STEP_ARRIVES, SHORT_STEPS_BELOW = 0.96, (0.65, 0.9)  # it comes in low, and would scuff the floor
FOLLOW_THROUGH = 0.25  # the foot goes on tipping after the toes leave
HEEL_KICK_LEGS, RUN_KICK_LEGS, SKIM = 0.04, 0.2, 0.55
SKIMS = (1.1, 1.5)  # a small step leaves and meets the floor more steeply than a stride
CLEARANCE_LEGS, SMALL_STEP_CLEARANCE_LEGS = 0.016, 0.04


@kernel
def lift_foot(foot: Foot, cycle: float, cycle_hz: float) -> None:
    swing = foot.swing
    foot.planted = False
    swing.lifted_at = cycle
    swing.progress = 0.0
    swing.seconds = (1.0 - cycle) / cycle_hz
    put_vec(swing.start, vec(foot.ankle))
    put_vec(swing.start_velocity, vec(foot.velocity))
    swing.start_swivel = foot.swivel
    swing.start_yaw, swing.start_pitch, swing.start_toe_bend = foot.yaw, foot.pitch, foot.toe_bend


@kernel
def fastest_cycle_hz(foot: Foot, leg_m: float) -> float:
    """A long swing that was hurried in mid-air would have to be stopped with a jolt."""
    if foot.planted:
        return math.inf
    swing = foot.swing
    way_legs = length(vec(foot.footprint) - vec(swing.start)) / leg_m
    return (1.0 - swing.lifted_at) / swing.seconds * mix(*MOST_HURRIED, ramp(way_legs, *LONG_SWING_LEGS))


@kernel
def _foresee(root: Root, seconds: float) -> tuple[Vec3, float]:
    """Where the root will be, and its heading."""
    guide = root.guide
    ahead_s = max(seconds - LAG_S, 0.0)
    change = vec(guide.wish) - vec(guide.velocity)
    velocity = vec(guide.velocity) + unit(change) * (min(length(change), ACCELERATION_M_S2 * ahead_s) / 2)
    travel = unit(velocity) * min(length(velocity) * ahead_s, guide.remaining)
    place = between(vec(root.position), vec(guide.position), min(seconds / LAG_S, 1.0)) + travel
    most = 0.7 * TURN_RATE * seconds
    return place, root.heading + clamp(guide.wished_heading - root.heading, -most, most)


@kernel
def aim_print(feet: Feet, side: int, gait: Gait, root: Root, rig: Rig, dt: float) -> None:
    """Choose the landing, under where the root will be in mid-stance. It may change less as it nears."""
    foot = feet[side]
    other = feet[1 - side]
    sign = sign_of(side)
    leg_m = rig.leg_length
    swing = foot.swing
    cycle = (gait.phase + 0.5 * side) % 1.0
    freedom = 1.0 if swing.progress == 0.0 else min(AIMING_RATE * dt * (1.0 - swing.progress) ** 2, 1.0)
    swing.progress = (cycle - swing.lifted_at) / (1.0 - swing.lifted_at)
    seconds = (1.0 - cycle + AHEAD_SHARE * gait.stance) * swing.seconds / (1.0 - swing.lifted_at)
    place, heading = _foresee(root, seconds)

    # A walker's feet fall nearly in line. They go back to their standing places for the last steps.
    travel = place - vec(root.position)
    beyond_m = root.guide.remaining + length(vec(root.guide.position) - vec(root.position)) - length(travel)
    striding = ramp(unrotate(yawed(heading), travel).z / seconds, 0.1, 0.55) * ramp(beyond_m, 0.0, 0.25)
    in_line = Vec3(sign * STEP_WIDTH_LEGS * gait.carriage.width * leg_m / 2, foot.home[1], 0.0)
    landing = place + rotate(yawed(heading), between(vec(foot.home), in_line, striding))
    yaw = heading + mix(foot.home_yaw, sign * WALKING_TOE_OUT, striding)
    yaw = other.footprint_yaw + sign * clamp(sign * (yaw - other.footprint_yaw), -TURN_IN_MOST, TURN_OUT_MOST)

    outward = rotate(yawed((yaw + other.footprint_yaw) / 2), LEFT * sign)
    apart = landing - vec(other.footprint)
    room_m = mix(ABREAST_LEGS, IN_LINE_LEGS, ramp(length(apart) / leg_m, 0.25, 0.55)) * leg_m
    landing += outward * (max(room_m - dot(apart, outward), 0.0) * (1.0 - gait.running.value))
    put_vec(foot.footprint, between(vec(foot.footprint), landing, freedom))
    foot.footprint_yaw = mix(foot.footprint_yaw, yaw, freedom)

    stride = dot(apart, rotate(yawed(yaw), FORWARD)) / (ORDINARY_STEP_LEGS * leg_m)
    strike = STRIKE_PITCH * clamp(stride, 0.0, STEEPEST_STRIKE) * min(gait.carriage.lift, STEEPEST_STRIKE)
    strike += gait.squat_pitch
    foot.strike_pitch = mix(foot.strike_pitch, mix(strike, RUN_STRIKE_PITCH, gait.running.value), freedom)


@kernel
def swing_foot(feet: Feet, side: int, gait: Gait, root: Root, rig: Rig) -> None:
    """A cubic that leaves at the speed of the push-off and ends at the heel strike."""
    foot, swing = feet[side], feet[side].swing
    t = swing.progress
    kick = vec(swing.start_velocity)
    size = gait.step_legs.value / ORDINARY_STEP_LEGS
    along = ramp(math.pow(t, LATE_ARRIVAL), 0.0, mix(SHORT_STEP_ARRIVES, 1.0, ramp(size, *SHORT_STEPS_BELOW)))
    foot.yaw = mix(swing.start_yaw, foot.footprint_yaw, along)
    carried_s = t * (1.0 - t) ** 2 * swing.seconds
    foot.yaw += swing.start_swivel * carried_s  # or the heel would go on round, and drag the toes
    foot.pitch = mix(swing.start_pitch, foot.strike_pitch, along)
    foot.pitch += FOLLOW_THROUGH * swing.start_pitch * ramp(t, 0.0, 0.15) * ramp(t, 0.55, 0.1)
    foot.toe_bend = swing.start_toe_bend * ramp(t, 0.4, 0.0)

    ankle = between(vec(swing.start), rolled_ankle(foot, rig.sole, foot.strike_pitch), along)
    ankle += Vec3(kick.x, kick.y * (1.0 - t), kick.z) * carried_s
    ankle += UP * (_height(foot, ankle.y, gait, rig) - ankle.y)

    # The swing bows outward as it goes by the standing leg.
    outward = rotate(yawed(root.heading), LEFT * sign_of(side))
    apart = ankle - vec(feet[1 - side].ankle)
    beside = ramp(abs(unrotate(yawed(root.heading), apart).z) / rig.leg_length, 0.8, 0.1)
    bow_m = soft_max(PASSING_LEGS * rig.leg_length - dot(apart, outward), 0.0, 0.02)
    put_vec(foot.ankle, ankle + outward * (bow_m * beside * math.sin(math.pi * t) ** 2))


@kernel
def _height(foot: Foot, straight_m: float, gait: Gait, rig: Rig) -> float:
    """The heel goes on rising for a quarter of the swing, and then the foot skims the floor."""
    t = foot.swing.progress
    leg_m = rig.leg_length
    size = min(gait.step_legs.value / ORDINARY_STEP_LEGS, 1.0)
    aloft, early = math.sin(math.pi * t), t * (1.0 - t) ** 3 * 256 / 27  # each peaks at 1
    height = straight_m + HEEL_KICK_LEGS * leg_m * size * early
    height -= SKIM * (foot.swing.start[1] - foot.footprint[1]) * aloft * aloft * t
    clearance_m = mix(SMALL_STEP_CLEARANCE_LEGS, CLEARANCE_LEGS, size) * gait.carriage.lift * leg_m
    touching = (
        foot.footprint[1] + roll_offset(rig.sole, foot.pitch, min(foot.toe_bend, max(foot.pitch, 0.0))).y
    )
    height = soft_max(
        height, touching + clearance_m * math.pow(aloft, mix(*SKIMS, size)), 0.02 * aloft + 1e-9
    )
    return height + RUN_KICK_LEGS * leg_m * gait.running.value * aloft * aloft * (1.3 - 0.6 * t)
