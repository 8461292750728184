"""Carry the hips on the legs."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import put_quat, quat, rotate, yawed
from motion.core.scalars import DEGREE, mix, ramp, soft_min
from motion.core.vectors import UP, Vec3, across, length, put_vec, vec
from motion.limbs.foot import Foot, rolled_ankle, toe_bend_at
from motion.limbs.ik import span_at
from motion.limbs.legs import STRAIGHTEST_KNEE, ease_stretch, highest_hips, leg_limb, lift_heel, solve_leg
from motion.rig.figure import turn_bone
from motion.rig.skeleton import HIPS, UPPER_LEG, sign_of
from motion.state import Body
from motion.walking.footsteps import trailing
from motion.walking.sitting import seated_hips

# The hips change from one supporting leg to the other over this much height.
HANDOVER_LEGS, STRIDING_HANDOVER_LEGS = 0.004, 0.025
WALKING_KNEE, MOOD_CROUCH_SHARE = 7.0 * DEGREE, 0.8
HIP_TILT_ALLOWANCE = 0.06  # of the half-width of the pelvis, by which the standing hip rides up
HEEL_ALLOWANCE = 42.0 * DEGREE
SQUAT_HEEL_PITCH = 30.0 * DEGREE


@kernel
def place_hips(body: Body) -> None:
    figure, angles, gait, leg_m = body.figure, body.posture.angles, body.gait, body.figure.rig.leg_length
    heading, going = yawed(body.root.heading), gait.going.trail.value
    hips = heading * quat(figure.local[HIPS])
    shift = Vec3(angles.hips_left, 0.0, angles.hips_forward) * (leg_m / 100.0)
    forward = figure.rig.rest[HIPS, 2] * (1.0 - body.moment.qualities.walking) + gait.surge
    over = vec(body.root.position) + rotate(heading, shift + Vec3(0.0, 0.0, forward))

    # Standing, the mood's bend of the knee sets the height. Walking, the gait does, as far as the legs reach.
    knee_bend = angles.knee_bend * DEGREE
    hip_joint = vec(figure.rig.offset[UPPER_LEG])
    height = figure.rig.sole.ankle_height - hip_joint.y - HIP_TILT_ALLOWANCE * hip_joint.x - gait.dip
    height += (
        span_at(leg_limb(figure, 0), mix(WALKING_KNEE, knee_bend, MOOD_CROUCH_SHARE)) + (1.0 - going) * 0.03
    )
    for side in range(2):
        foot = body.feet[side]
        if foot.planted and body.posture.signals.squat > 0.0:
            foot.pitch += SQUAT_HEEL_PITCH * ramp(body.posture.signals.squat, 0.3, 1.0)
            foot.toe_bend = toe_bend_at(foot.pitch)
            put_vec(foot.ankle, rolled_ankle(foot, figure.rig.sole, foot.pitch))
        limit = highest_hips(
            figure, side, _support(body, foot), over, hips, mix(knee_bend, STRAIGHTEST_KNEE, going)
        )
        ahead = ramp(length(across(vec(foot.ankle) - over, UP)) / leg_m, 0.1, 0.35)
        height = soft_min(height, limit, mix(HANDOVER_LEGS, STRIDING_HANDOVER_LEGS, going * ahead) * leg_m)

    turn_bone(figure, HIPS, hips)
    put_quat(figure.rotation[HIPS], hips)
    put_vec(figure.position[HIPS], seated_hips(body.sitting, over + UP * height))


@kernel
def _heel_allowance(body: Body, foot: Foot) -> float:
    """How much further a planted heel may rise, rather than hold the hips down."""
    behind = trailing(foot, body.root, body.figure.rig.leg_length)
    return (
        HEEL_ALLOWANCE * ramp(behind, -0.12, 0.45) * body.gait.going.trail.value * ramp(foot.pitch, 1.3, 0.3)
    )


@kernel
def _support(body: Body, foot: Foot) -> Vec3:
    """The highest that this ankle can be brought."""
    if foot.planted:
        highest = rolled_ankle(foot, body.figure.rig.sole, foot.pitch + _heel_allowance(body, foot))
        foot.slack = highest.y - foot.ankle[1]
        return vec(foot.ankle) + UP * foot.slack
    t = foot.swing.progress
    aloft = math.sin(math.pi * t)
    return vec(foot.ankle) + UP * (
        foot.slack * (1.0 - t) + 0.25 * body.figure.rig.leg_length * aloft * aloft
    )


@kernel
def place_leg(body: Body, side: int) -> None:
    figure, foot = body.figure, body.feet[side]
    allowed = _heel_allowance(body, foot)
    if not foot.planted:
        ease_stretch(figure, side, foot, math.sin(math.pi * foot.swing.progress))
    elif allowed > 1e-6:
        lift_heel(figure, side, foot, WALKING_KNEE, allowed)
    folded = max(body.sitting.down.value, body.posture.signals.squat)
    solve_leg(figure, side, foot, sign_of(side) * body.posture.angles.knees_out * DEGREE, 0.5 * folded)
