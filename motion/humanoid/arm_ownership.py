"""Who has an arm: a task, else the thing that it carries, else a stance, else the posture."""

from motion.core.compiled import kernel
from motion.core.scalars import mix
from motion.core.springs import follow
from motion.core.vectors import Vec3, length, vec
from motion.humanoid.base.external import external_weight
from motion.humanoid.gestures.hand_path import follow_path
from motion.humanoid.limbs.arms import (
    crossfade_to_owner,
    hand_drift,
    hang_arm,
    move_arm,
    pose_arm,
    stir_fingers,
)
from motion.humanoid.limbs.clearance import clear_arm
from motion.humanoid.limbs.hand_pose import solve_hand_pose
from motion.humanoid.limbs.hand_task import FREE, GESTURE, POINT, REACH
from motion.humanoid.limbs.reaching import solve_point, solve_reach
from motion.humanoid.limbs.stances import HANGING, MAX_STANCES, Stances
from motion.humanoid.state import Body, Scratch
from motion.rig.figure import position_of
from motion.rig.skeleton import HAND, UPPER_ARM, on_side, sign_of

CARRYING, FIRST_TASK = MAX_STANCES, MAX_STANCES + 1  # owners, after the stances
OTHER_HAND_LAG_S = 0.16  # two hands never arrive together
LONGEST_WAIT_S = 1.2
FIRM_FROM, FIRMNESS_HALF_LIFE_S = 0.7, 0.1


@kernel
def drive_arm(body: Body, side: int, stances: Stances, scratch: Scratch) -> None:
    """Pose the arm as the actor itself would have it."""
    arm, task, ctx = body.arms[side], body.hand_tasks[side], body.context
    path = body.hand_paths[side]
    if task.kind == GESTURE:
        path.time_s += ctx.dt
        if path.time_s >= path.end_s:
            task.kind = FREE

    owner = FIRST_TASK + task.serial
    linger_s = 0.0
    if task.kind == GESTURE:
        follow_path(arm.goal, path, _drift(body, side), body.figure, body.landmarks, side, scratch.keys)
    elif task.kind == REACH:
        solve_reach(arm.goal, task, body.figure, side, ctx)
    elif task.kind == POINT:
        solve_point(arm.goal, task, body.figure, side, ctx.qualities)
    elif task.carrying:
        owner = CARRYING
        _carry(body, side, stances)
    else:
        owner, linger_s = _take_stance(body, side, stances)
    if not task.carrying:
        stir_fingers(arm.goal, side, ctx)

    crossfade_to_owner(arm, owner, task.move_s if task.kind != FREE else 0.0, linger_s, ctx)
    move_arm(arm, ctx.dt)
    pose_arm(body.figure, side, arm.shown)


@kernel
def finish_arm(body: Body, side: int) -> None:
    """Keep it out of the body, wherever its pose came from, and see whether it has arrived."""
    arm, task, ctx = body.arms[side], body.hand_tasks[side], body.context
    # A hand is firm once it is nearly there, and stays so while only its fingers move.
    firm = task.kind == REACH and (arm.moving_s > FIRM_FROM * arm.move_s or arm.passing == 0.0)
    firmness = follow(task.firmness, 1.0 if firm else 0.0, FIRMNESS_HALF_LIFE_S, ctx.dt)
    freedom = body.base_pose.arm_freedom[side].value if body.has_base else 1.0
    posed = external_weight(body.external, on_side(UPPER_ARM, side))
    clear_arm(body.figure, side, arm.giving, mix(freedom * (1.0 - firmness), 1.0, posed), 1.0 - posed, ctx.dt)
    if task.kind >= REACH and not task.arrived and arm.moving_s >= arm.move_s:
        # The trunk may still be on its way.
        task.overdue_s += ctx.dt
        miss_m = length(position_of(body.figure, on_side(HAND, side)) - vec(task.target))
        task.arrived = task.kind == POINT or miss_m < task.tolerance_m or task.overdue_s > LONGEST_WAIT_S
        body.has_event |= task.arrived


@kernel
def _take_stance(body: Body, side: int, stances: Stances) -> tuple[int, float]:
    stance, goal, other = stances.each[body.stance.current], body.arms[side].goal, body.hand_tasks[1 - side]
    role = 0 if sign_of(side) == body.context.lead else 1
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
    return hand_drift(side, body.context) + Vec3(0.0, -0.4 * signals.step_nod, 0.5 * signals.arm_swing[side])


@kernel
def _carry(body: Body, side: int, stances: Stances) -> None:
    goal = body.arms[side].goal
    solve_hand_pose(goal, stances.carrying, _drift(body, side), body.figure, body.landmarks, side)
    for finger in range(5):
        goal.curl[finger] = body.hand_tasks[side].grip_curl
