"""Carry the hips on the legs."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import Quat, pitched, put_quat, quat, rotate, yawed
from motion.core.scalars import DEGREE, mix, ramp, soft_max, soft_min
from motion.core.springs import follow
from motion.core.vectors import UP, Vec3, across, length, put_vec, vec
from motion.humanoid.limbs.foot import Foot, rolled_ankle
from motion.humanoid.limbs.ik import span_at
from motion.humanoid.limbs.legs import (
    STRAIGHTEST_KNEE,
    ease_stretch,
    highest_hips,
    knee_points,
    leg_limb,
    lift_heel,
    pose_leg,
)
from motion.humanoid.seating import seat_foot
from motion.humanoid.state import Body
from motion.humanoid.walking.footsteps import trailing
from motion.humanoid.walking.saddle import OFF
from motion.humanoid.walking.sitting import seated_hips
from motion.rig.figure import turn_bone
from motion.rig.skeleton import HIPS, UPPER_LEG, sign_of

WALKING_KNEE, MOOD_CROUCH_SHARE = 8.0 * DEGREE, 0.8
HIP_TILT_ALLOWANCE = 0.085  # of the half-width of the pelvis, by which the standing hip rides up
STANDING_HEADROOM_M = 0.03  # lifts the gait's height clear, so that standing is left to the knees
# The hips pass from one limit to another over this much height: more when the foot is out in a stride.
HANDOVER_LEGS, STRIDING_HANDOVER_LEGS = 0.004, 0.02
# A step that lands far out brings them down a long way, and must begin to do so gently.
LUNGE_HANDOVER_LEGS, LUNGE_FROM_LEGS = 0.06, (0.01, 0.03)
SWING_HEADROOM_LEGS = 0.22  # how far above its landing's limit the hips may be as a swing begins
HEEL_ALLOWANCE, HEEL_ALLOWANCE_USED = 45.0 * DEGREE, 0.75
# Standing and walking. A walker whose hips hung back could not reach its next landing.
FURTHEST_BEHIND_PERCENT, BEHIND_SOFTNESS = (-30.0, -6.0), 2.0
SAG_HALF_LIFE_S = 0.09
SQUAT_HEEL_PITCH, SQUATS_FROM_KNEE = 36.0 * DEGREE, (30.0 * DEGREE, 55.0 * DEGREE)
FOLDED_KNEE_UP, ASTRIDE_KNEE_OUT = 0.5, 14.0 * DEGREE


@kernel
def place_hips(body: Body) -> None:
    """Standing, the mood's bend of the knee sets the height. Walking, the gait does, if the legs reach."""
    figure, angles, gait, leg_m = body.figure, body.posture.angles, body.gait, body.figure.rig.leg_length
    heading = yawed(body.root.heading)
    going = gait.going.trail.value
    hips = heading * quat(figure.local[HIPS])
    behind = soft_max(
        angles.hips_forward, mix(*FURTHEST_BEHIND_PERCENT, body.context.qualities.walking), BEHIND_SOFTNESS
    )
    shift = Vec3(angles.hips_left, 0.0, behind) * (leg_m / 100.0)
    forward = figure.rig.rest[HIPS, 2] * (1.0 - body.context.qualities.walking) + gait.surge
    over = seated_hips(
        body.sitting, vec(body.root.position) + rotate(heading, shift + Vec3(0.0, 0.0, forward))
    )

    knee_bend = angles.knee_bend * DEGREE
    hip_joint = vec(figure.rig.offset[UPPER_LEG])
    height = figure.rig.sole.ankle_height - hip_joint.y - HIP_TILT_ALLOWANCE * hip_joint.x - gait.dip
    height += span_at(leg_limb(figure, 0), mix(WALKING_KNEE, knee_bend, MOOD_CROUCH_SHARE))
    height += (1.0 - going) * STANDING_HEADROOM_M
    wanted = height
    gait.squat_pitch = SQUAT_HEEL_PITCH * ramp(body.posture.signals.squat, 0.3, 1.0)
    for side in range(2):
        foot = body.feet[side]
        striding = going * ramp(length(across(vec(foot.ankle) - over, UP)) / leg_m, 0.1, 0.35)
        # Someone who steps while still down in a squat does not spring up out of it.
        unbending = going * (1.0 - max(body.posture.signals.squat, ramp(knee_bend, *SQUATS_FROM_KNEE)))
        limit = _height_limit(body, side, over, hips, mix(knee_bend, STRAIGHTEST_KNEE, unbending))
        handover_legs = mix(HANDOVER_LEGS, STRIDING_HANDOVER_LEGS, striding)
        if not foot.planted:
            lunging = ramp(gait.sag.value / leg_m, *LUNGE_FROM_LEGS) * ramp(foot.swing.progress, 0.8, 0.45)
            handover_legs += LUNGE_HANDOVER_LEGS * lunging
        height = soft_min(height, limit, handover_legs * leg_m)

    # Legs may hold the hips down at once, but let them up gently.
    if follow(gait.sag, wanted - height, SAG_HALF_LIFE_S, body.context.dt) < wanted - height:
        gait.sag.value = wanted - height
        gait.sag.velocity = 0.0
    height = mix(height, wanted - gait.sag.value, going)

    turn_bone(figure, HIPS, hips)
    put_quat(figure.rotation[HIPS], hips)
    put_vec(
        figure.position[HIPS], over + UP * mix(height, body.sitting.hips[1] - over.y, body.sitting.down.value)
    )
    figure.floor = over.y


@kernel
def _heel_allowance(body: Body, foot: Foot) -> float:
    """How much further a planted heel may rise, rather than hold the hips down."""
    behind = ramp(trailing(foot, body.root, body.figure.rig.leg_length), -0.02, 0.48)
    return (
        HEEL_ALLOWANCE * behind * body.gait.going.trail.value * ramp(foot.pitch, 80.0 * DEGREE, 15.0 * DEGREE)
    )


@kernel
def _height_limit(body: Body, side: int, over: Vec3, hips: Quat, knee_bend: float) -> float:
    figure, foot, rig = body.figure, body.feet[side], body.figure.rig
    if foot.planted:
        raised = foot.pitch + HEEL_ALLOWANCE_USED * _heel_allowance(body, foot)
        foot.slack = max(rolled_ankle(foot, rig.sole, raised).y - foot.ankle[1], 0.0)
        return highest_hips(figure, side, vec(foot.ankle) + UP * foot.slack, over, hips, knee_bend)

    # A swinging leg lets go of the hips as it leaves, and brings them down in good time for its landing.
    t = foot.swing.progress
    headroom_m = SWING_HEADROOM_LEGS * rig.leg_length
    leaving = highest_hips(
        figure, side, vec(foot.ankle) + UP * (foot.slack * (1.0 - t) ** 4), over, hips, knee_bend
    )
    over_then = over + across(vec(body.root.velocity), UP) * ((1.0 - t) * foot.swing.seconds)
    landing = highest_hips(
        figure, side, rolled_ankle(foot, rig.sole, foot.strike_pitch), over_then, hips, knee_bend
    )
    far_off = ramp(t, 0.5, 0.0)  # early on, the landing is only a guess
    return min(leaving + 4.0 * headroom_m * t * t, landing + headroom_m * ((1.0 - t) ** 2 + 2.0 * far_off))


@kernel
def place_leg(body: Body, side: int) -> None:
    figure, foot = body.figure, body.feet[side]
    allowed = _heel_allowance(body, foot)
    if not foot.planted:
        ease_stretch(figure, side, foot, math.sin(math.pi * foot.swing.progress))
    elif allowed > 1e-6:
        lift_heel(figure, side, foot, WALKING_KNEE, allowed)
    if body.sitting.down.value > 0.0 and foot.planted:
        seat_foot(body, side)
    sole = yawed(foot.yaw) * pitched(foot.pitch)
    pose_leg(figure, side, vec(foot.ankle), knee_direction(body, side), sole, foot.toe_bend)


@kernel
def knee_direction(body: Body, side: int) -> Vec3:
    foot, knee_out = body.feet[side], body.posture.angles.knees_out * DEGREE
    folded = max(body.sitting.down.value, body.posture.signals.squat)
    going = body.gait.going.trail.value
    if body.sitting.saddle.phase == OFF:  # a step that turns has already opened the hips
        knee_out -= going * max(knee_out, 0.0) * (1.0 - folded)
    elif foot.planted:
        knee_out += ASTRIDE_KNEE_OUT * body.sitting.down.value
    knee_yaw = sign_of(side) * knee_out + foot.placed.knee_yaw * (1.0 - going)
    return knee_points(body.figure, foot, knee_yaw, FOLDED_KNEE_UP * folded)
