"""Who has an arm: a task, else the thing that it carries, else a stance, else the resting posture."""

from motion.core.compiled import kernel
from motion.core.rotations import pitched
from motion.core.scalars import mix, ramp
from motion.core.springs import follow
from motion.core.vectors import length, vec
from motion.humanoid.base.external import external_weight
from motion.humanoid.free_hands import (
    CARRYING,
    LEISURE_S,
    SNUG,
    SNUG_TO_THE_HEAD,
    carry,
    is_going_round,
    take_rest,
    take_stance,
)
from motion.humanoid.gestures.hand_path import follow_path
from motion.humanoid.limbs.arm_pose import set_upper_arm, upper_arm_of
from motion.humanoid.limbs.arms import (
    crossfade_to_owner,
    hang_arm,
    move_arm,
    move_progress,
    pose_arm,
)
from motion.humanoid.limbs.clearance import clear_arm
from motion.humanoid.limbs.contact import CLASPS, is_held
from motion.humanoid.limbs.crossing import NEITHER, cross_arms
from motion.humanoid.limbs.hand_life import hand_drift, mark_accents, stir_fingers
from motion.humanoid.limbs.hand_task import FREE, GESTURE, POINT, REACH
from motion.humanoid.limbs.reaching import solve_point, solve_reach
from motion.humanoid.limbs.stances import HANGING
from motion.humanoid.resting.table import (
    RestingPostures,
)
from motion.humanoid.state import Body, BodyTables, Scratch
from motion.humanoid.supported_hands import is_supported_hand, take_support
from motion.humanoid.yielding.arm import (
    CLASPING_ARM,
    HOLDING_ARM,
    LADEN_ARM,
    LANDING_ARM,
    STRIKING_ARM,
    Freedom,
    yield_arm,
)
from motion.humanoid.yielding.scenery import is_below_the_top, is_by_the_set, past_the_edge, surfacing_share
from motion.rig.capsules import CAPSULE_COUNT
from motion.rig.figure import position_of
from motion.rig.skeleton import HAND, UPPER_ARM, on_side
from motion.world.props import WIDE

FIRST_TASK = CARRYING + 1  # of the owners
HOLDER_WAITS_S, TAKES_HOLD = 0.35, (0.6, 1.0)  # for the arm under it to come or go; shares of its move
FALL_S, FALL_BY_ENERGY = 0.78, -0.2  # after a gesture, an arm drops under its own weight
LONGEST_WAIT_S, TAKES_THE_LOAD_S = 1.2, 0.1
SNUG_HALF_LIFE_S, LEAVES_HALF_LIFE_S = 0.15, 0.06
FIRM_FROM, PLANTED_FROM, FIRMNESS_HALF_LIFE_S = 0.7, 0.9, 0.1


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
    linger_s, supported_s, signals = 0.0, 0.0, body.posture.signals
    held_the_other, arm.holds_the_other = arm.holds_the_other, False
    arm.wanted_snug, arm.planted = 0.0, False
    if task.carrying and task.span_m > 0.0:
        owner, supported_s = CARRYING, TAKES_THE_LOAD_S
        carry(body, side, tables.stances)
    elif task.kind == GESTURE:
        drift = hand_drift(side, signals, ctx)
        follow_path(arm.goal, path, drift, body.figure, body.landmarks, side, scratch.keys)
        if path.in_the_air:
            mark_accents(arm.goal, side, signals, body.speaking.value, path.drawn, ctx)
        if path.in_the_air and body.supported.tipped > 0.0:  # a bent speaker still gestures to the front
            set_upper_arm(arm.goal, pitched(-body.supported.tipped) * upper_arm_of(arm.goal))
    elif task.kind == REACH:
        target = past_the_edge(arm, body.figure, side, vec(task.target))
        solve_reach(arm.goal, task, body.figure, side, target, is_touching(body, side), ctx)
    elif task.kind == POINT:
        solve_point(arm.goal, task, body.figure, side, ctx.qualities)
    elif task.carrying:
        owner = CARRYING
        carry(body, side, tables.stances)
    elif is_supported_hand(body, side, tables.support_keys):
        owner, supported_s = take_support(body, side, tables.support_keys)
    elif body.stance.current != HANGING:
        owner, linger_s = take_stance(body, side, tables.stances)
    else:
        owner, linger_s = take_rest(body, side, tables.postures)
    if is_going_round(body, side, owner, tables.postures):
        owner, linger_s, arm.holds_the_other, arm.wanted_snug = HANGING, LEISURE_S, False, 0.0
        hang_arm(arm.goal, body.posture.angles, side)
    if not (task.carrying or arm.planted):
        grips = owner == HANGING or arm.wanted_snug == SNUG
        stir_fingers(arm.goal, side, owner <= HANGING, signals.arm_whim[side] * grips, ctx)
    linger_s += HOLDER_WAITS_S * (arm.holds_the_other or held_the_other)

    move_s = task.move_s if owner >= FIRST_TASK else supported_s
    if owner == HANGING and gestured:
        move_s = FALL_S * (1.0 + FALL_BY_ENERGY * ctx.manner.energy) + linger_s / 2
    crossfade_to_owner(arm, owner, move_s, linger_s, ctx)
    if arm.moving_s == 0.0:
        arm.from_below = is_below_the_top(body.figure, side)
    move_arm(arm, ctx.dt)
    pose_arm(body.figure, side, arm.shown)
    figure, yielding, neighbour = body.figure, body.yielding_arms[side], body.neighbour
    surfacing = surfacing_share(arm, figure, side) * (not task.carrying)
    by_the_set = surfacing > 0.0 or is_by_the_set(figure, position_of(figure, on_side(HAND, side)))
    if neighbour.near or by_the_set or yielding.active:
        freedom = _freedom_to_yield(body, side, surfacing)
        yield_arm(yielding, figure, side, arm.shown, neighbour, by_the_set, freedom, scratch.keys, ctx.dt)


@kernel
def is_touching(body: Body, side: int) -> bool:
    """That hand is held to another actor, or is on its way to them."""
    return body.rest.in_touch and is_held(body.contacts[side], body.hand_tasks[side])


@kernel
def _freedom_to_yield(body: Body, side: int, surfacing: float) -> Freedom:
    """A hand that is at work or bears weight stays where it is, and only its elbow gives way."""
    task = body.hand_tasks[side]
    if is_touching(body, side):
        if body.contacts[side].meets == CLASPS:  # or it would leave the other's hand
            return CLASPING_ARM
        if body.contacts[side].bone < 0:  # it is not to rest on them
            return STRIKING_ARM
        return HOLDING_ARM if body.contacts[side].gripped else LANDING_ARM
    if task.carrying and task.load == WIDE:
        return LADEN_ARM
    shifts = surfacing if task.kind == REACH or body.arms[side].planted else 1.0
    return Freedom(shifts, shifts, 1.0, False, 1.0, CAPSULE_COUNT, surfacing)


@kernel
def finish_arm(body: Body, side: int) -> None:
    """Keep it out of the body, wherever its pose came from, and see whether it has arrived."""
    arm, task, ctx = body.arms[side], body.hand_tasks[side], body.context
    # A hand is firm once it is nearly there, and stays so while only its fingers move.
    firm = task.kind == REACH and (arm.moving_s > FIRM_FROM * arm.move_s or arm.passing == 0.0)
    firm |= arm.planted and move_progress(arm) > PLANTED_FROM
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
        exact |= body.arms[side].planted
        share *= 0.0 if exact else 1.0 - external_weight(body.external, on_side(UPPER_ARM, side))
    posture = postures.each[body.rest.posture]
    resting = posture.paired and body.arms[0].owner <= HANGING and body.arms[1].owner <= HANGING
    favoured = body.rest.side ^ posture.outer if resting else NEITHER
    lifted = 1.0
    for side in range(2):
        arm = body.arms[side]
        if arm.holds_the_other:  # it is placed just where it should be
            favoured, lifted = side, 1.0 - ramp(move_progress(arm), *TAKES_HOLD)
    if body.crossing.on_top != NEITHER and body.arms[body.crossing.on_top].wanted_snug == SNUG_TO_THE_HEAD:
        lifted = 0.0  # it would be lifted into the face
    cross_arms(body.crossing, body.figure, share, lifted, favoured, body.context.dt)
