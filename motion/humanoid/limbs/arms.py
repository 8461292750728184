"""An arm on its way to whatever pose is wanted of it, from wherever it is and however it is moving."""

import math

import numpy as np

from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import (
    Quat,
    inverse,
    mirrored,
    pitched,
    quat,
    rolled,
    rotate,
)
from motion.core.scalars import DEGREE, clamp, ease, mix, ramp
from motion.core.springs import Spring
from motion.core.vectors import LEFT, length, vec
from motion.humanoid.context import TickContext
from motion.humanoid.limbs.arm_pose import (
    ARM_CHANNELS,
    ELBOW_CHANNEL,
    FIRST_HAND_CHANNEL,
    HANGING,
    LEAST,
    MOST,
    ArmPose,
    arm_limb,
    forearm_of,
    hand_of,
    set_upper_arm,
    upper_arm_of,
)
from motion.humanoid.limbs.clearance import Giving
from motion.humanoid.limbs.fingers import pose_fingers
from motion.humanoid.posture.angles import Angles, Signals
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import HAND, LOWER_ARM, SHOULDER, UPPER_ARM, on_side, sign_of

RELAXED_CURL = np.array([0.2, 0.2, 0.28, 0.34, 0.4])  # a resting hand curls more towards the little finger
RELAXED_SPREAD = 0.2

MOVE_BASE_S, MOVE_S_PER_RADIAN = 0.5, 0.22
QUICKEST_S_PER_ROOT_RADIAN = 0.27  # no move is hurried past what a shoulder can do
MOVE_TIME_BY_ENERGY = -0.35
HAND_TRAILS = 0.15  # the wrist and fingers start this share of a move later than the arm
# On its way, a long arm folds and a folded one opens, which lifts the hand off the body and round it.
PASSING_ELBOW, PASSING_SHARE = 80.0 * DEGREE, 0.42
# As an arm comes down to hang, its elbow leads, so that the hand does not go back the way that it came.
OPENING_ELBOW_LEADS, HANGING_ELBOW = 0.6, 40.0 * DEGREE
FIRST_FINGER_CHANNEL = ArmPose.index["curl"]
FASTEST_GOAL = 25.0  # radians a second
COAST_S = 0.12  # how long the speed that an arm had takes to die away


class Arm(NumpyRecord):
    goal: ArmPose
    last_goal: ArmPose
    shown: ArmPose
    velocity: ArmPose
    # The move in progress: where it began, and how fast the arm was going then.
    origin: ArmPose
    momentum: ArmPose
    moving_s: float
    move_s: float
    elbow_leads: float
    passing_elbow: float
    passing: float  # how far the elbow goes towards that, half way through
    giving: Giving
    from_below: bool  # the move began under the top of the nearest furniture
    behind: bool  # its resting place is behind the back
    rounding_s: float
    holds_the_other: bool
    planted: bool  # its goal is on the floor or a support
    propped: Spring  # follows that
    wanted_snug: float  # the share of its cushion from the body that it gives up, once it is there
    snug: Spring
    owner: int  # whatever the goal comes from; a change of owner starts a move


@kernel
def hanging_upper_arm(angles: Angles, side: int) -> Quat:
    lift = pitched(-angles.arm_forward[side] * DEGREE) * rolled(angles.arm_out[side] * DEGREE)
    return lift * HANGING * pitched(angles.arm_twist[side] * DEGREE)


@kernel
def hang_arm(pose: ArmPose, angles: Angles, side: int) -> None:
    """The pose that the postural controllers settled on."""
    set_upper_arm(pose, hanging_upper_arm(angles, side))
    pose.elbow, pose.turn = angles.elbow[side] * DEGREE, angles.forearm_turn[side] * DEGREE
    pose.flex, pose.deviation = angles.wrist_flex[side] * DEGREE, angles.wrist_side[side] * DEGREE
    grip = angles.grip[side] / 100.0
    for finger in range(5):
        pose.curl[finger] = mix(RELAXED_CURL[finger], 1.0 if grip > 0.0 else 0.0, abs(grip))
    pose.spread = RELAXED_SPREAD + 0.6 * max(-grip, 0.0)


@kernel
def signal_arm(signals: Signals, pose: ArmPose, side: int) -> None:
    """Tell the posture where the arm points, so that the shoulder goes with it."""
    along = rotate(upper_arm_of(pose), LEFT)
    signals.arm_lift[side] = ramp(along.y, -0.8, 1.0)
    signals.arm_ahead[side] = along.z


@kernel
def crossfade_to_owner(arm: Arm, owner: int, move_s: float, linger_s: float, ctx: TickContext) -> None:
    """Start a move if the goal has a new owner. A `move_s` of 0 times it by its distance."""
    leap = 0.0
    for i in range(FIRST_FINGER_CHANNEL):
        leap = max(leap, abs(arm.goal.values[i] - arm.last_goal.values[i]))
        arm.last_goal.values[i] = arm.goal.values[i]
    # A goal can also leap, as when a target passes behind the shoulder, and is then met like a new one.
    if owner == arm.owner and leap < FASTEST_GOAL * ctx.dt:
        return
    for i in range(ARM_CHANNELS):
        arm.origin.values[i] = arm.shown.values[i]
        arm.momentum.values[i] = arm.velocity.values[i]
    distance = length(vec(arm.goal.swing) - vec(arm.shown.swing)) + abs(arm.goal.elbow - arm.shown.elbow)
    pace = 1.0 + MOVE_TIME_BY_ENERGY * ctx.manner.energy
    arm.owner = owner
    arm.moving_s = 0.0
    arm.passing = PASSING_SHARE * ramp(distance, 0.2, 1.2)
    arm.elbow_leads = OPENING_ELBOW_LEADS * (arm.goal.elbow < min(arm.shown.elbow, HANGING_ELBOW))
    folding = arm.shown.elbow < PASSING_ELBOW < arm.goal.elbow
    arm.passing_elbow = arm.goal.elbow if folding else PASSING_ELBOW
    natural_s = MOVE_BASE_S * pace + MOVE_S_PER_RADIAN * distance * max(pace, 1.0) + linger_s
    arm.move_s = max(move_s, QUICKEST_S_PER_ROOT_RADIAN * math.sqrt(distance)) if move_s > 0.0 else natural_s


@kernel
def move_progress(arm: Arm) -> float:
    return arm.moving_s / arm.move_s if arm.moving_s < arm.move_s else 1.0


@kernel
def hovering(arm: Arm, highest_at: float) -> float:
    """From 0 at each end of its move to 1 at that share of it, for a hand that comes down from above."""
    progress = move_progress(arm)
    return ramp(progress, 0.0, highest_at) * ramp(progress, 1.0, highest_at)


@kernel
def move_arm(arm: Arm, dt: float) -> None:
    """Let the old motion coast to rest while the goal takes over, so that speed is never broken."""
    arm.moving_s = min(arm.moving_s + dt, arm.move_s)
    progress = move_progress(arm)
    coasted_s = COAST_S * (1.0 - math.exp(-arm.moving_s / COAST_S))
    arm_share = ease(progress / (1.0 - HAND_TRAILS))
    hand_share = ease((progress - HAND_TRAILS) / (1.0 - HAND_TRAILS))
    for i in range(ARM_CHANNELS):
        coasting = clamp(arm.origin.values[i] + arm.momentum.values[i] * coasted_s, LEAST[i], MOST[i])
        value = mix(coasting, arm.goal.values[i], arm_share if i < FIRST_HAND_CHANNEL else hand_share)
        if i == ELBOW_CHANNEL:
            value = mix(value, arm.goal.elbow, arm.elbow_leads * arm_share)
            value = mix(value, arm.passing_elbow, arm.passing * 4.0 * arm_share * (1.0 - arm_share))
        arm.velocity.values[i] = (value - arm.shown.values[i]) / dt
        arm.shown.values[i] = value


@kernel
def pose_arm(figure: Figure, side: int, pose: ArmPose) -> None:
    """Write the pose into the bones."""
    sign, limb = sign_of(side), arm_limb(figure, side)
    collar = quat(figure.local[on_side(SHOULDER, side)])
    turn_bone(figure, on_side(UPPER_ARM, side), inverse(collar) * mirrored(upper_arm_of(pose), sign))
    turn_bone(figure, on_side(LOWER_ARM, side), mirrored(forearm_of(pose, limb), sign))
    turn_bone(figure, on_side(HAND, side), mirrored(hand_of(pose, limb), sign))
    pose_fingers(figure, side, pose)
