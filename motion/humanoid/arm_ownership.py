"""Who has an arm: a task, else the thing that it carries, else a stance, else the resting posture."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import quat, rotate
from motion.core.scalars import mix, ramp
from motion.core.springs import follow
from motion.core.vectors import ORIGIN, UP, Vec3, length, vec
from motion.humanoid.base.external import external_weight
from motion.humanoid.gestures.hand_path import follow_path
from motion.humanoid.limbs.arms import (
    crossfade_to_owner,
    hang_arm,
    move_arm,
    move_progress,
    pose_arm,
)
from motion.humanoid.limbs.clearance import clear_arm
from motion.humanoid.limbs.crossing import NEITHER, cross_arms
from motion.humanoid.limbs.hand_life import hand_drift, mark_accents, regrip, stir_fingers
from motion.humanoid.limbs.hand_pose import HandPose, holds_other_arm, solve_hand_pose
from motion.humanoid.limbs.hand_task import FREE, GESTURE, POINT, REACH
from motion.humanoid.limbs.landmarks import LANDMARKS
from motion.humanoid.limbs.reaching import solve_point, solve_reach
from motion.humanoid.limbs.stances import HANGING, MAX_STANCES, Stances
from motion.humanoid.posture.coupling import sympathy
from motion.humanoid.resting.fidgets import takes_hand
from motion.humanoid.resting.footwork import is_crossed
from motion.humanoid.resting.table import (
    PLAIN_SEATED,
    PLAIN_STANDING,
    RISING,
    RestingPosture,
    RestingPostures,
)
from motion.humanoid.state import Body, BodyTables, Scratch, is_arm_lent
from motion.rig.figure import position_of
from motion.rig.skeleton import HAND, HEAD, HIPS, SPINE, UPPER_ARM, UPPER_LEG, on_side, sign_of

CARRYING, FIRST_TASK = MAX_STANCES, MAX_STANCES + 1  # owners, after the stances
OTHER_HAND_LAG_S = 0.16  # two hands never arrive together
ARMS_SETTLE_AFTER_S, LEISURE_S = 0.5, 0.35
BACK, ROUNDING_S = LANDMARKS["back"], 0.8
HANDS_ON_THIGHS_FROM, NO_LAP_FROM = 0.8, 0.03
HOLDER_WAITS_S, TAKES_HOLD = 0.35, (0.6, 1.0)  # for the arm under it to come or go; shares of its move
RUBS, RUBS_HZ = Vec3(0.3, 0.9, 0.3), 2.3  # a fidgeting hand, in drifts
FALL_S, FALL_BY_ENERGY = 0.78, -0.2  # after a gesture, an arm drops under its own weight
LONGEST_WAIT_S = 1.2
HOVERS_ARMS, HOVERS_AT, HEART = 0.2, 0.55, LANDMARKS["heart"]
SNUG, SNUG_TO_THE_HEAD, SNUG_HALF_LIFE_S, LEAVES_HALF_LIFE_S = 0.5, 0.15, 0.15, 0.06
RESTS_BELOW_DRIFT = 0.006  # a hand that drifts further is in the air
FIRM_FROM, FIRMNESS_HALF_LIFE_S = 0.7, 0.1


@kernel
def drive_arm(body: Body, side: int, tables: BodyTables, scratch: Scratch) -> None:
    """Pose the arm as the actor itself would have it."""
    arm, task, ctx = body.arms[side], body.hand_tasks[side], body.context
    path, gestured = body.hand_paths[side], task.kind == GESTURE
    if gestured:
        path.time_s += ctx.dt
        if path.time_s >= path.end_s:
            task.kind = FREE

    owner = FIRST_TASK + task.serial
    linger_s, signals = 0.0, body.posture.signals
    held_the_other, arm.holds_the_other = arm.holds_the_other, False
    arm.wanted_snug = 0.0
    if task.kind == GESTURE:
        drift = hand_drift(side, signals, ctx)
        follow_path(arm.goal, path, drift, body.figure, body.landmarks, side, scratch.keys)
        if path.in_the_air:
            mark_accents(arm.goal, side, signals, body.speaking.value, ctx)
    elif task.kind == REACH:
        solve_reach(arm.goal, task, body.figure, side, ctx)
    elif task.kind == POINT:
        solve_point(arm.goal, task, body.figure, side, ctx.qualities)
    elif task.carrying:
        owner = CARRYING
        _carry(body, side, tables.stances)
    elif body.stance.current != HANGING:
        owner, linger_s = _take_stance(body, side, tables.stances)
    else:
        owner, linger_s = _take_rest(body, side, tables.postures)
    if _is_going_round(body, side, owner, tables.postures):
        owner, linger_s, arm.holds_the_other, arm.wanted_snug = HANGING, LEISURE_S, False, 0.0
        hang_arm(arm.goal, body.posture.angles, side)
    if not task.carrying:
        grips = owner == HANGING or arm.wanted_snug == SNUG
        stir_fingers(arm.goal, side, owner <= HANGING, signals.arm_whim[side] * grips, ctx)
    linger_s += HOLDER_WAITS_S * (arm.holds_the_other or held_the_other)

    move_s = task.move_s if task.kind != FREE else 0.0
    if owner == HANGING and gestured:
        move_s = FALL_S * (1.0 + FALL_BY_ENERGY * ctx.manner.energy) + linger_s / 2
    crossfade_to_owner(arm, owner, move_s, linger_s, ctx)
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
    # A hand that rests on the body may come closer than one that passes it.
    wanted = arm.wanted_snug * (move_progress(arm) >= FIRM_FROM)
    snug = follow(arm.snug, wanted, SNUG_HALF_LIFE_S if wanted > 0.0 else LEAVES_HALF_LIFE_S, ctx.dt)
    cushion = (1.0 - posed) * (1.0 - snug * (1.0 - body.figure.any_pose))
    clear_arm(body.figure, side, arm.giving, mix(freedom * (1.0 - firmness), 1.0, posed), cushion, ctx.dt)
    if task.kind >= REACH and not task.arrived and arm.moving_s >= arm.move_s:
        # The trunk may still be on its way.
        task.overdue_s += ctx.dt
        miss_m = length(position_of(body.figure, on_side(HAND, side)) - vec(task.target))
        task.arrived = task.kind == POINT or miss_m < task.tolerance_m or task.overdue_s > LONGEST_WAIT_S
        body.has_event |= task.arrived


@kernel
def keep_arms_apart(body: Body, postures: RestingPostures) -> None:
    """Unless a hand must be just where it is: at work, clapping, or as someone else posed it."""
    share = 1.0 - body.figure.any_pose
    for side in range(2):
        task = body.hand_tasks[side]
        exact = task.kind == REACH or task.carrying or (task.kind == GESTURE and task.strikes)
        share *= 0.0 if exact else 1.0 - external_weight(body.external, on_side(UPPER_ARM, side))
    posture = postures.each[body.rest.posture]
    resting = posture.paired and body.arms[0].owner <= HANGING and body.arms[1].owner <= HANGING
    favoured = body.rest.side ^ posture.outer if resting else NEITHER
    lifted = 1.0
    for side in range(2):
        arm = body.arms[side]
        if arm.holds_the_other:  # it is placed just where it should be
            favoured, lifted = side, 1.0 - ramp(move_progress(arm), *TAKES_HOLD)
    cross_arms(body.crossing, body.figure, share, lifted, favoured, body.context.dt)


@kernel
def _take_stance(body: Body, side: int, stances: Stances) -> tuple[int, float]:
    stance, goal, other = stances.each[body.stance.current], body.arms[side].goal, body.hand_tasks[1 - side]
    role = 0 if sign_of(side) == body.context.lead else 1
    # When the leading hand is taken, this one says what it would have said.
    if role == 1 and not stance.uses[1] and (other.kind >= REACH or other.carrying):
        role = 0
    if not stance.uses[role] or _has_nothing_to_hold(body, side, stance.hands[role]):
        hang_arm(goal, body.posture.angles, side)
        return HANGING, role * OTHER_HAND_LAG_S
    _pose_hand(body, side, stance.hands[role], ORIGIN)
    return body.stance.current, role * OTHER_HAND_LAG_S


@kernel
def _take_rest(body: Body, side: int, postures: RestingPostures) -> tuple[int, float]:
    """Its owners are numbered below those of the stances."""
    rest, goal, other = body.rest, body.arms[side].goal, body.hand_tasks[1 - side]
    index, role = _posture_of_hand(body, side, postures)
    alone = postures.each[index].paired and (other.kind >= REACH or other.carrying)
    alone |= postures.each[index].paired and _needs_a_lap(body, postures.each[index])
    alone |= _has_nothing_to_hold(body, side, postures.each[index].hands[role])
    if alone or rest.unoccupied_s < ARMS_SETTLE_AFTER_S:
        seated = PLAIN_SEATED if body.sitting.wanted else RISING
        index = seated if body.context.qualities.seated > HANDS_ON_THIGHS_FROM else PLAIN_STANDING
    posture = postures.each[index]
    linger_s = LEISURE_S * min(rest.unoccupied_s, 1.0) + role * OTHER_HAND_LAG_S
    if body.arms[side].owner >= CARRYING:  # it comes back from a task
        linger_s = 0.0 if sign_of(side) == body.context.lead else OTHER_HAND_LAG_S
    if not posture.uses[role] or body.context.qualities.crouched > NO_LAP_FROM:
        hang_arm(goal, body.posture.angles, side)
        return HANGING, linger_s
    hand = posture.hands[role]
    moved = ORIGIN
    if posture.fidget:
        moved = RUBS * (hand.drift * math.sin(math.tau * RUBS_HZ * rest.fidget.time_s))
    elif hand.bone != HEAD:
        moved = regrip(hand, body.posture.signals.arm_whim[0 if posture.paired else side])
    if hand.drift >= RESTS_BELOW_DRIFT and not posture.fidget:
        moved += sympathy(body.couplings[1 - side])
    _pose_hand(body, side, hand, moved)
    return -1 - (2 * index + role), linger_s


@kernel
def _needs_a_lap(body: Body, posture: RestingPosture) -> bool:
    """Hands that will lie together on the thighs wait until the legs are uncrossed."""
    feet, leg_m = body.feet, body.figure.rig.leg_length
    crossed = is_crossed(feet[0], 0, leg_m) or is_crossed(feet[1], 1, leg_m)
    return crossed and posture.hands[1].bone == UPPER_LEG


@kernel
def _posture_of_hand(body: Body, side: int, postures: RestingPostures) -> tuple[int, int]:
    """With its role there. One that has no part in a fidget stays where it was."""
    rest = body.rest
    if takes_hand(rest.fidget, postures, side):
        return rest.fidget.posture, side ^ rest.fidget.side
    return rest.posture, side ^ rest.side


@kernel
def _has_nothing_to_hold(body: Body, side: int, hand: HandPose) -> bool:
    other = body.hand_tasks[1 - side]
    return holds_other_arm(hand) and (other.kind != FREE or other.carrying or is_arm_lent(body, 1 - side))


@kernel
def _pose_hand(body: Body, side: int, hand: HandPose, moved: Vec3) -> None:
    arm = body.arms[side]
    if hand.drift > 0.0:
        moved += hand_drift(side, body.posture.signals, body.context) * hand.drift
    # It comes down on the other arm or on the chest from above, and is not dragged there.
    progress = move_progress(arm)
    if progress < 1.0 and (holds_other_arm(hand) or hand.landmark == HEART):
        hovering = ramp(progress, 0.0, HOVERS_AT) * ramp(progress, 1.0, HOVERS_AT)
        moved += rotate(quat(hand.rotation), UP) * (HOVERS_ARMS * hovering)
    solve_hand_pose(arm.goal, hand, moved, body.figure, body.landmarks, side)
    on_trunk = (hand.bone == HIPS or hand.bone == SPINE) and body.figure.lap == 0.0
    arm.holds_the_other = holds_other_arm(hand)
    if hand.drift < RESTS_BELOW_DRIFT:
        arm.wanted_snug = SNUG if on_trunk or arm.holds_the_other else SNUG_TO_THE_HEAD * (hand.bone == HEAD)


@kernel
def _is_going_round(body: Body, side: int, owner: int, postures: RestingPostures) -> bool:
    """Between the back and the front a hand drops to the side, since the straight way is through the hips."""
    arm, posture = body.arms[side], postures.each[_posture_of_hand(body, side, postures)[0]]
    behind = owner < HANGING and posture.hands[0].landmark == BACK and body.rest.unoccupied_s > 0.0
    arm.rounding_s = ROUNDING_S if behind != arm.behind else arm.rounding_s - body.context.dt
    arm.behind = behind
    return arm.rounding_s > 0.0 and owner < CARRYING and not body.rest.unseen


@kernel
def _carry(body: Body, side: int, stances: Stances) -> None:
    goal = body.arms[side].goal
    _pose_hand(body, side, stances.carrying, ORIGIN)
    for finger in range(5):
        goal.curl[finger] = body.hand_tasks[side].grip_curl
