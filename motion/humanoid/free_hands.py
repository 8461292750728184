"""Where a hand goes when it has no task: with what it carries, to a stance, or to its resting place."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import quat, rolled, rotate
from motion.core.scalars import ramp
from motion.core.vectors import ORIGIN, UP, Vec3, across, dot, sided, vec
from motion.humanoid.limbs.arms import (
    hang_arm,
    hovering,
    move_progress,
)
from motion.humanoid.limbs.hand_life import hand_drift, regrip
from motion.humanoid.limbs.hand_pose import HandPose, holds_other_arm, place_hand, solve_hand_pose
from motion.humanoid.limbs.hand_task import FREE, REACH
from motion.humanoid.limbs.landmarks import LANDMARKS
from motion.humanoid.limbs.stances import HANGING, MAX_STANCES, Stances
from motion.humanoid.posture.coupling import sympathy
from motion.humanoid.resting.fidgets import takes_hand
from motion.humanoid.resting.table import (
    PLAIN_AT_TABLE,
    PLAIN_SEATED,
    PLAIN_STANDING,
    RISING,
    RestingPostures,
)
from motion.humanoid.seating import lay_hand_on_table
from motion.humanoid.state import Body, is_arm_lent
from motion.rig.figure import Figure, rotation_of, to_stage
from motion.rig.skeleton import HAND, HEAD, HIPS, SPINE, UPPER_ARM, UPPER_CHEST, UPPER_LEG, on_side, sign_of

CARRYING = MAX_STANCES  # the owner that comes after the stances
OTHER_HAND_LAG_S = 0.16  # two hands never arrive together
ARMS_SETTLE_AFTER_S, LEISURE_S = 0.5, 0.35
BACK, ROUNDING_S = LANDMARKS["back"], 0.8
HANDS_ON_THIGHS_FROM, NO_LAP_FROM = 0.8, 0.03
RUBS, RUBS_HZ = Vec3(0.3, 0.9, 0.3), 2.3  # a fidgeting hand, in drifts
HOVERS_ARMS, HOVERS_FOLDING_ARMS, HOVERS_AT, HEART = 0.2, 0.07, 0.55, LANDMARKS["heart"]
THIGH, SLIDES_TO_THE_KNEE_ARMS, LAP_CLOSES_BETWEEN = LANDMARKS["thigh"], 0.17, (0.1, 0.75)  # a cosine
SNUG, SNUG_TO_THE_THIGH, SNUG_TO_THE_HEAD = 0.8, 0.5, 0.15
LAP_IN_THE_WAY = 0.65  # someone who lies has less
TABLE = LANDMARKS["table"]
RESTS_BELOW_DRIFT = 0.006  # a hand that drifts further is in the air


@kernel
def take_stance(body: Body, side: int, stances: Stances) -> tuple[int, float]:
    stance, goal, other = stances.each[body.stance.current], body.arms[side].goal, body.hand_tasks[1 - side]
    role = 0 if sign_of(side) == body.context.lead else 1
    # When the leading hand is taken, this one says what it would have said.
    if role == 1 and not stance.uses[1] and (other.kind >= REACH or other.carrying):
        role = 0
    if not stance.uses[role] or _has_nothing_to_hold(body, side, stance.hands[role]):
        hang_arm(goal, body.posture.angles, side)
        return HANGING, role * OTHER_HAND_LAG_S
    pose_hand(body, side, stance.hands[role], ORIGIN)
    return body.stance.current, role * OTHER_HAND_LAG_S


@kernel
def take_rest(body: Body, side: int, postures: RestingPostures) -> tuple[int, float]:
    """Its owners are numbered below those of the stances."""
    rest, goal, other = body.rest, body.arms[side].goal, body.hand_tasks[1 - side]
    index, role = _posture_of_hand(body, side, postures)
    alone = postures.each[index].paired and (other.kind >= REACH or other.carrying)
    alone |= _has_nothing_to_hold(body, side, postures.each[index].hands[role])
    if alone or rest.unoccupied_s < ARMS_SETTLE_AFTER_S:
        seated = PLAIN_SEATED if body.sitting.wanted else RISING
        hemmed_in = body.sitting.wanted and body.figure.by_furniture  # hanging hands would swing into a table
        index = seated if hemmed_in or body.sitting.down.value > HANDS_ON_THIGHS_FROM else PLAIN_STANDING
        index = PLAIN_AT_TABLE if body.context.qualities.at_table > 0.0 else index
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
    pose_hand(body, side, hand, moved)
    return -1 - (2 * index + role), linger_s


@kernel
def _posture_of_hand(body: Body, side: int, postures: RestingPostures) -> tuple[int, int]:
    """With its role there. One that has no part in a fidget stays where it was."""
    rest = body.rest
    if takes_hand(rest.fidget, postures, side):
        return rest.fidget.posture, side ^ rest.fidget.side
    if rest.uncrossing:
        return rest.last_posture, side ^ rest.last_side
    return rest.posture, side ^ rest.side


@kernel
def _has_nothing_to_hold(body: Body, side: int, hand: HandPose) -> bool:
    other = body.hand_tasks[1 - side]
    return holds_other_arm(hand) and (other.kind != FREE or other.carrying or is_arm_lent(body, 1 - side))


@kernel
def pose_hand(body: Body, side: int, hand: HandPose, moved: Vec3) -> None:
    arm = body.arms[side]
    if hand.landmark == TABLE:
        lay_hand_on_table(body, side, hand, across(moved, UP))
        return
    if hand.drift > 0.0:
        moved += hand_drift(side, body.posture.signals, body.context) * hand.drift
    # It comes down on the other arm or on the chest from above, and is not dragged there.
    if move_progress(arm) < 1.0 and (holds_other_arm(hand) or hand.landmark == HEART):
        moved += rotate(quat(hand.rotation), UP) * (
            hovering(arm, HOVERS_AT) * (HOVERS_FOLDING_ARMS if hand.bone == UPPER_ARM else HOVERS_ARMS)
        )
    if hand.landmark == THIGH and body.figure.lap > 0.0:
        moved += UP * -(SLIDES_TO_THE_KNEE_ARMS * body.figure.lap * _over_the_thigh(body.figure, side))
    solve_hand_pose(arm.goal, hand, moved, body.figure, body.landmarks, side)
    on_trunk = (hand.bone == HIPS or hand.bone == SPINE) and body.figure.lap < LAP_IN_THE_WAY
    arm.holds_the_other = holds_other_arm(hand)
    if hand.drift < RESTS_BELOW_DRIFT:
        less = SNUG_TO_THE_HEAD * (hand.bone == HEAD) + SNUG_TO_THE_THIGH * (hand.bone == UPPER_LEG)
        arm.wanted_snug = SNUG if on_trunk or arm.holds_the_other else less


@kernel
def _over_the_thigh(figure: Figure, side: int) -> float:
    """1 when the trunk leans so far over it that there is no room for a hand in the lap."""
    to_the_hip = rotate(rotation_of(figure, on_side(UPPER_LEG, side)), UP)
    return ramp(-dot(rotate(rotation_of(figure, UPPER_CHEST), UP), to_the_hip), *LAP_CLOSES_BETWEEN)


@kernel
def is_going_round(body: Body, side: int, owner: int, postures: RestingPostures) -> bool:
    """Between the back and the front a hand drops to the side, since the straight way is through the hips."""
    arm, posture = body.arms[side], postures.each[_posture_of_hand(body, side, postures)[0]]
    behind = owner < HANGING and posture.hands[0].landmark == BACK and body.rest.unoccupied_s > 0.0
    arm.rounding_s = ROUNDING_S if behind != arm.behind else arm.rounding_s - body.context.dt
    arm.behind = behind
    return arm.rounding_s > 0.0 and owner < CARRYING and not body.rest.unseen


@kernel
def carry(body: Body, side: int, stances: Stances) -> None:
    """A load for two hands goes with the left, and the right is held to it."""
    goal = body.arms[side].goal
    task, hand = body.hand_tasks[side], stances.carrying[body.hand_tasks[side].load]
    pose_hand(body, side, hand, vec(task.carry_shift))
    if task.span_m > 0.0:
        left = rotation_of(body.figure, HAND)
        wrist = to_stage(body.figure, HAND, UP * -task.span_m)
        elbow_way = rotate(rotation_of(body.figure, UPPER_CHEST), sided(vec(hand.elbow), sign_of(side)))
        place_hand(goal, hand, body.figure, side, wrist, left * rolled(math.pi), elbow_way)
        body.arms[side].planted = True
    for finger in range(5):
        goal.curl[finger] = task.grip_curl
