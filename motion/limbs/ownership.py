"""Who has an arm: a job, else the thing that it carries, else a stance, else the posture."""

from motion.core.compiled import kernel
from motion.core.springs import follow
from motion.core.vectors import Vec3, length, vec
from motion.gestures.timing import share_done
from motion.limbs.arm_pose import ARM_CHANNELS, FIRST_HAND_CHANNEL
from motion.limbs.arms import hand_drift, hand_over, hang_arm, move_arm, pose_arm, stir_fingers
from motion.limbs.hand_pose import solve_hand_pose
from motion.limbs.job import FREE, GESTURE, POINT, REACH
from motion.limbs.reaching import solve_point, solve_reach
from motion.limbs.stances import HANGING, MAX_STANCES, Stances
from motion.rig.figure import position_of
from motion.rig.skeleton import HAND, on_side, sign_of
from motion.state import Body, Scratch

CARRYING, FIRST_JOB = MAX_STANCES, MAX_STANCES + 1  # owners, after the stances
OTHER_HAND_LAG_S = 0.16  # two hands never arrive together
LONGEST_WAIT_S = 1.2
WRIST_TRAILS_S = 0.06
FIRM_FROM, FIRMNESS_HALF_LIFE_S = 0.7, 0.1


@kernel
def drive_arm(body: Body, side: int, stances: Stances, scratch: Scratch) -> None:
    arm, job, moment = body.arms[side], body.jobs[side], body.moment
    if job.kind == GESTURE:
        job.path.time_s += moment.dt
        if job.path.time_s >= job.path.end_s:
            job.kind = FREE

    owner, linger_s = FIRST_JOB + job.serial, 0.0
    if job.kind == GESTURE:
        _follow_path(body, side, scratch)
    elif job.kind == REACH:
        solve_reach(arm.goal, job, body.figure, side, moment)
    elif job.kind == POINT:
        solve_point(arm.goal, job, body.figure, side, moment.qualities)
    elif job.carrying:
        owner = CARRYING
        _carry(body, side, stances)
    else:
        owner, linger_s = _take_stance(body, side, stances)
    if not job.carrying:
        stir_fingers(arm.goal, side, moment)

    hand_over(arm, owner, job.move_s if job.kind != FREE else 0.0, linger_s, moment)
    move_arm(arm, moment.dt)
    # A hand is firm once it is nearly there, and stays so while only its fingers move.
    firm = job.kind == REACH and (arm.moving_s > FIRM_FROM * arm.move_s or arm.passing == 0.0)
    firmness = follow(job.firmness, 1.0 if firm else 0.0, FIRMNESS_HALF_LIFE_S, moment.dt)
    pose_arm(body.figure, side, arm, firmness, moment.dt)
    if job.kind >= REACH and not job.arrived and arm.moving_s >= arm.move_s:
        # The trunk may still be on its way.
        job.overdue_s += moment.dt
        miss_m = length(position_of(body.figure, on_side(HAND, side)) - vec(job.target))
        job.arrived = job.kind == POINT or miss_m < job.tolerance_m or job.overdue_s > LONGEST_WAIT_S
        body.news |= job.arrived


@kernel
def _take_stance(body: Body, side: int, stances: Stances) -> tuple[int, float]:
    stance, goal, other = stances.each[body.stance.current], body.arms[side].goal, body.jobs[1 - side]
    role = 0 if sign_of(side) == body.moment.lead else 1
    # When the leading hand is taken, this one says what it would have said.
    if role == 1 and not stance.uses[1] and (other.kind >= REACH or other.carrying):
        role = 0
    if not stance.uses[role]:
        hang_arm(goal, body.posture.angles, side)
        return HANGING, role * OTHER_HAND_LAG_S
    solve_hand_pose(goal, stance.hands[role], _drift(body, side), body.figure, body.landmarks, side)
    return body.stance.current, role * OTHER_HAND_LAG_S


@kernel
def _drift(body: Body, side: int) -> Vec3:
    """A hand in the air wanders, and rides the walk."""
    signals = body.posture.signals
    return hand_drift(side, body.moment) + Vec3(0.0, -0.4 * signals.step_nod, 0.5 * signals.arm_swing[side])


@kernel
def _carry(body: Body, side: int, stances: Stances) -> None:
    goal = body.arms[side].goal
    solve_hand_pose(goal, stances.carrying, _drift(body, side), body.figure, body.landmarks, side)
    for finger in range(5):
        goal.curl[finger] = body.jobs[side].grip_curl


@kernel
def _follow_path(body: Body, side: int, scratch: Scratch) -> None:
    """Start from the last key that is wholly reached, and add the share that is done of each move since."""
    path, goal, drift = body.jobs[side].path, body.arms[side].goal, _drift(body, side)
    key = 0
    while key + 1 < path.keys and path.beats[key + 1].end_s <= path.time_s - WRIST_TRAILS_S:
        key += 1
    solve_hand_pose(scratch.keys[key % 2], path.poses[key], drift, body.figure, body.landmarks, side)
    for i in range(ARM_CHANNELS):
        goal.values[i] = scratch.keys[key % 2].values[i]
    while key + 1 < path.keys and path.beats[key + 1].start_s < path.time_s:
        key += 1
        before, after, beat = scratch.keys[(key + 1) % 2], scratch.keys[key % 2], path.beats[key]
        solve_hand_pose(after, path.poses[key], drift, body.figure, body.landmarks, side)
        arm_share = share_done(beat, path.time_s)
        hand_share = arm_share if beat.impact else share_done(beat, path.time_s - WRIST_TRAILS_S)
        for i in range(ARM_CHANNELS):
            goal.values[i] += (after.values[i] - before.values[i]) * (
                arm_share if i < FIRST_HAND_CHANNEL else hand_share
            )
