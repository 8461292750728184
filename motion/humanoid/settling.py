"""One tick of resting: the posture, the footing that goes with it, and the weight on the feet."""

from typing import NamedTuple

from common.arrays import Floats
from motion.core.chance import happens, uniform
from motion.core.compiled import kernel
from motion.core.scalars import DEGREE, clamp, mix, ramp
from motion.core.springs import follow, glide
from motion.core.vectors import unit, vec
from motion.humanoid.base.tracks import LEGS, OWN, TORSO
from motion.humanoid.context import TickContext
from motion.humanoid.eyes.attention import NOTHING, mind_the_task
from motion.humanoid.limbs.crossing import NEITHER
from motion.humanoid.limbs.foot import find_home
from motion.humanoid.limbs.hand_task import FREE, REACH
from motion.humanoid.posture.idle import rock, shift_weight
from motion.humanoid.resting.choice import (
    CHANGE_S,
    draw_footing,
    fidget_now_and_then,
    has_room,
    hold_trunk,
    keeps_footing,
    reconsider,
)
from motion.humanoid.resting.fidgets import is_fidgeting
from motion.humanoid.resting.footwork import (
    ANKLES_BEHIND_LEGS,
    NO_FOOT,
    aim_feet,
    is_crossed,
    lift_heels,
    move_homes,
    put_feet_at_once,
    square_feet,
    step_on_the_spot,
    tell_support,
)
from motion.humanoid.resting.table import PLAIN_FOOTING, RestingPostures
from motion.humanoid.resting.tapping import tap_feet
from motion.humanoid.state import Body
from motion.humanoid.stirring import spread_changes
from motion.humanoid.supported.progress import is_engaged
from motion.humanoid.walking.avoidance import NOWHERE, find_furniture, room_to_shift
from motion.humanoid.walking.saddle import OFF
from motion.humanoid.yielding.neighbour import nearest_slot
from motion.rig.skeleton import HEAD, sign_of
from motion.world.neighbours import Surroundings

ON_THE_MOVE, CROUCHED, SAT_DOWN, STOOD_UP = 0.3, 0.03, 0.93, 0.04
PRESENCE_HALF_LIFE_S, AT_WORK_SUPPORT = 0.3, 0.5
SHIFT_TAKES_A_STEP, CHANGES_LEGS = 0.35, 0.3
FEET_FOLLOW_S = (0.2, 1.6)  # the arms, in someone calm
SEATED_FEET_FOLLOW_S, OVER_THE_KNEE_LEGS = 0.7, 0.1  # the trunk must be up before a knee comes over
FOOTING_TURN, SEATED_TURN, FURTHEST_TURN, FEET_FOLLOW_TRUNK = 20.0 * DEGREE, 5.0 * DEGREE, 26.0 * DEGREE, 0.45
ATTENTIVE_TURN = 0.4  # of that, for someone who is attending to something
NEARS_THE_SEAT = 0.1  # of the way down to it
ARRIVES_INTO_FROM_M = 1.5  # a shorter walk is all turning and stopping, and ends square
LONG_AGO = 4.0
SITS_UP_TO_SPEAK = 0.5  # what is left of a seated posture's lean, so that the hands have room
AMPLE_ROOM_LEGS, LOOKS_ROUND_S, CRAMPED_SWAY = 0.35, 0.3, 0.4
ARMS_MEET_WITHIN_LEGS = 1.3
NEARLY_SQUARE_LEGS = 0.13  # a foot that is further off is brought back for a walk or a task
PACES_INTO_LEGS, PEERS_BY_IMPATIENCE = 0.17, 1.3
STOOPED_LEGS, STOOPED_SWAY, STEPS_UP_TO_SQUAT = 0.25, 0.4, 0.05
TURNS_SQUARE_FROM = 35.0 * DEGREE
GETS_OVER_IT_S, SINKS_IN_HALF_LIFE_S, TOO_WARY_TO_CROSS_FEET = 22.0, 0.5, 0.2
ON_THE_HEELS_KNEE_DEG = (55.0, 100.0)
STEPS_OFF_HALF_LIFE_S = 0.26
HIPS_FOLLOW_HALF_LIFE_S = 0.05  # so that they do not start with a jolt when the feet are given new places
STEPS_FROM = 0.3  # of the gains


class Doing(NamedTuple):
    """What keeps a body from resting."""

    legs_lent: bool  # to a clip
    posed: bool  # by a clip or a saddle
    walking: bool
    in_transit: bool  # between standing and sitting
    busy: bool  # in any way but walking
    at_leisure: bool
    hands_busy: bool


@kernel
def settle_in(body: Body, table: RestingPostures, around: Surroundings, held: Floats) -> None:
    """Writes into `held` what the posture asks of each controller."""
    rest, ctx, doing = body.rest, body.context, _find_doing(body)
    occupied = doing.busy or doing.walking or rest.arms_aside or is_engaged(body.supported)
    rest.unoccupied_s = 0.0 if occupied else rest.unoccupied_s + ctx.dt
    rest.unseen = rest.sudden_s > 0.0
    if rest.unseen:
        rest.sudden_s -= ctx.dt
        rest.held_s, rest.unoccupied_s = max(rest.held_s, CHANGE_S), rest.unoccupied_s * LONG_AGO

    rest.blows = max(rest.blows - ctx.dt / GETS_OVER_IT_S, 0.0)
    ctx.qualities.under_fire = follow(rest.under_fire, rest.blows, SINKS_IN_HALF_LIFE_S, ctx.dt)
    _find_room(body, around)
    _choose(body, table, doing)
    if not rest.square and _must_stand_square(body, table, doing):
        _stand_square(body)
        body.sitting.held_back = body.sitting.down.value > SAT_DOWN
    _move_feet(body, doing.legs_lent or body.gait.stepping, doing.at_leisure)
    rest.uncrossing = rest.held_s <= ctx.dt and _is_uncrossing(body)
    rest.held_s *= not rest.uncrossing

    fidgeting = is_fidgeting(rest.fidget)
    posture = table.each[rest.fidget.posture if fidgeting else rest.posture]
    absorbed = (not doing.busy and not doing.walking) * min(ctx.gains.gaze, 1.0)
    mind_the_task(
        body.attention, doing.hands_busy or doing.walking or fidgeting or posture.hands[0].bone == HEAD
    )
    body.attention.absorbed_yaw = (
        absorbed * sign_of(rest.fidget.side if fidgeting else rest.side) * posture.eyes_aside
    )
    body.attention.absorbed_pitch = absorbed * posture.eyes_down
    sits_up = rest.arms_aside and body.sitting.wanted
    presence = follow(rest.presence, 0.0 if doing.busy or sits_up else 1.0, PRESENCE_HALF_LIFE_S, ctx.dt)
    _bear_weight(body, doing)
    spread_changes(body, doing.at_leisure)
    standing_still = ramp(ctx.qualities.walking, 2.0 * ON_THE_MOVE, 0.0)
    sat_up = mix(1.0, SITS_UP_TO_SPEAK, ctx.qualities.seated * ctx.qualities.speaking)
    hold_trunk(rest, table, presence * standing_still * sat_up * min(ctx.gains.resting, 1.0), held)


@kernel
def _find_doing(body: Body) -> Doing:
    sitting, qualities, tasks = body.sitting, body.context.qualities, body.hand_tasks
    lent = body.has_base and body.base_pose.sources[LEGS] != OWN
    posed = lent or (body.has_base and body.base_pose.sources[TORSO] != OWN) or sitting.saddle.phase != OFF
    walking = body.route.active or (qualities.walking > ON_THE_MOVE and not body.pacing.active)
    walking &= not sitting.slides
    in_transit = sitting.down.value < SAT_DOWN if sitting.wanted else sitting.down.value > STOOD_UP
    aiming = max(tasks[0].kind, tasks[1].kind) >= REACH
    busy = posed or in_transit or aiming or body.supported.active or qualities.crouched > CROUCHED
    at_leisure = not (busy or walking or body.gait.stepping)
    return Doing(
        lent, posed, walking, in_transit, busy, at_leisure, max(tasks[0].kind, tasks[1].kind) != FREE
    )


@kernel
def _choose(body: Body, table: RestingPostures, doing: Doing) -> None:
    """A walker chooses as it sets out, and its last steps land in the footing."""
    rest, seated, qualities, dt = body.rest, body.sitting.wanted, body.context.qualities, body.context.dt
    rest.step_in_s = max(rest.step_in_s - dt, 0.0)
    sets_out = doing.walking and not rest.walking
    if sets_out or (doing.hands_busy and not doing.walking and _has_left_its_place(body, table)):
        rest.left_s = 0.0
    rest.walking = doing.walking
    if body.pacing.sets_out:  # its last steps land in a new footing
        rest.step_in_s = dt
    intent = body.attention.kind != NOTHING and qualities.talking == 0.0
    free = rest.unoccupied_s > CHANGE_S and not (intent or doing.hands_busy or rest.in_touch)
    fidget_now_and_then(rest, table, free, body.context)
    rest.footed &= not doing.in_transit and table.each[rest.posture].seated == seated
    changed = reconsider(rest, table, seated, not doing.hands_busy, body.context)
    if changed and table.each[rest.posture].paired and body.crossing.on_top != NEITHER:
        rest.side = body.crossing.on_top ^ table.each[rest.posture].outer
    if changed and (doing.walking or not (rest.footed and keeps_footing(rest, table))):
        calm = doing.at_leisure and rest.footed and not (rest.unseen or _is_leg_over_the_other(body))
        follow_s = uniform(rest.dice, *FEET_FOLLOW_S) * (1.0 - max(qualities.stirred, qualities.under_fire))
        rest.step_in_s = dt + calm * (SEATED_FEET_FOLLOW_S if seated else follow_s)
    if 0.0 < rest.step_in_s <= dt and (doing.walking or not doing.busy):
        keeps_leg = not happens(rest.dice, CHANGES_LEGS)
        _take_footing(body, table, int((body.sway.goal > 0.0) != keeps_leg), doing.at_leisure)
    elif doing.at_leisure and (not rest.footed or _shift_takes_a_step(body, table)):
        _take_footing(body, table, int(body.sway.goal < 0.0), True)


@kernel
def _has_left_its_place(body: Body, table: RestingPostures) -> bool:
    """Whether a busy hand was one that the posture had put away."""
    posture, lead, tasks = table.each[body.rest.posture], body.rest.side, body.hand_tasks
    by_lead = posture.stowed[0] != 0 and tasks[lead].kind != FREE
    return posture.entwined or by_lead or (posture.stowed[1] != 0 and tasks[1 - lead].kind != FREE)


@kernel
def _is_leg_over_the_other(body: Body) -> bool:
    sides = body.feet[0].placed.up, body.feet[1].placed.up
    return body.sitting.down.value > SAT_DOWN and max(sides) > OVER_THE_KNEE_LEGS * body.figure.rig.leg_length


@kernel
def _is_uncrossing(body: Body) -> bool:
    return _is_leg_over_the_other(body) and max(body.footwork.wanted[0].up, body.footwork.wanted[1].up) == 0.0


@kernel
def _must_stand_square(body: Body, table: RestingPostures, doing: Doing) -> bool:
    rest, sitting, footing = body.rest, body.sitting, table.footings[body.rest.footing]
    if sitting.saddle.phase != OFF or is_engaged(body.supported):
        return True
    if not (_may_step(body.context) and has_room(rest, table, rest.footing)):
        return True
    if doing.at_leisure or (sitting.wanted and sitting.down.value > SAT_DOWN):
        return False
    if body.pacing.active and not doing.busy:
        return footing.fixed or footing.reach > PACES_INTO_LEGS
    turning = abs(body.root.guide.wished_heading - body.root.heading) > TURNS_SQUARE_FROM
    return footing.fixed or footing.reach > NEARLY_SQUARE_LEGS or (turning and not body.route.active)


@kernel
def _stand_square(body: Body) -> None:
    body.rest.footing, body.rest.square = PLAIN_FOOTING, True
    square_feet(body.footwork, body.feet, body.figure.rig.leg_length)


@kernel
def _bear_weight(body: Body, doing: Doing) -> None:
    signals, stepping = body.posture.signals, body.footwork.side
    upright = (1.0 - body.sitting.down.value) * mix(STOOPED_SWAY, 1.0, ramp(signals.stoop, STOOPED_LEGS, 0.0))
    standing = upright * (1.0 - body.gait.going.trail.value)
    must_bear = 0.0 if stepping == NO_FOOT else -sign_of(stepping)
    roomy = mix(CRAMPED_SWAY, 1.0, ramp(body.rest.room_legs, 0.0, NEARLY_SQUARE_LEGS))
    on_left = shift_weight(body.sway, must_bear, roomy, body.context)
    signals.sway = on_left * standing
    signals.seated_sway = on_left * body.sitting.down.value * body.rest.presence.value
    _stand_by(body, standing * body.rest.presence.value, roomy)
    _stay_over_the_feet(body, doing, upright)


@kernel
def _stand_by(body: Body, share: float, roomy: float) -> None:
    """Someone who stands at leisure rocks, and looks round with the whole body."""
    signals, ctx = body.posture.signals, body.context
    signals.rocking = rock(body.sway, roomy, ctx) * share
    signals.standing_attention_yaw = signals.attention_yaw * share
    looks_round = abs(signals.standing_attention_yaw) * (body.attention.kind == NOTHING) * roomy
    looks_round *= 1.0 + PEERS_BY_IMPATIENCE * ctx.qualities.impatient
    signals.peering = follow(body.rest.peering, looks_round, PRESENCE_HALF_LIFE_S, ctx.dt)


@kernel
def _stay_over_the_feet(body: Body, doing: Doing, upright: float) -> None:
    rest, signals, dt = body.rest, body.posture.signals, body.context.dt
    share = 0.0 if doing.posed else AT_WORK_SUPPORT if doing.busy else 1.0
    share = follow(rest.support, share, PRESENCE_HALF_LIFE_S, dt) * upright
    # Hips that were far out over a foot come back more slowly than the stepping begins.
    share *= 1.0 - glide(rest.stepping_off, 1.0 * body.gait.stepping, STEPS_OFF_HALF_LIFE_S, dt)
    tell_support(body.feet, signals.sway, share, body.figure.rig.leg_length, signals)
    if rest.unseen:
        rest.over_feet[0].value, rest.over_feet[1].value = signals.support_left, signals.support_forward
    signals.support_left = follow(rest.over_feet[0], signals.support_left, HIPS_FOLLOW_HALF_LIFE_S, dt)
    signals.support_forward = follow(rest.over_feet[1], signals.support_forward, HIPS_FOLLOW_HALF_LIFE_S, dt)
    # On bent knees the hips go back over the heels, or the ankles would fold too far.
    bent = max(ramp(body.posture.angles.knee_bend, *ON_THE_HEELS_KNEE_DEG), signals.rising)
    signals.support_forward -= 100.0 * ANKLES_BEHIND_LEGS * bent


@kernel
def _find_room(body: Body, around: Surroundings) -> None:
    rest, route, leg_m = body.rest, body.route, body.figure.rig.leg_length
    rest.look_round_s -= body.context.dt
    if rest.look_round_s <= 0.0:
        nearest = nearest_slot(vec(body.root.guide.position), body.relations.slot, around)
        body.neighbour.slot = body.touched if rest.in_touch else nearest
    # A support, a table or a backrest is given to it as it settles there.
    furnished = is_engaged(body.supported) and body.supported.top_m > 0.0
    furnished |= body.sitting.wanted and max(body.sitting.table_top_m, body.sitting.back_m) > 0.0
    here, figure, within_m = vec(body.root.position), body.figure, ARMS_MEET_WITHIN_LEGS * leg_m
    if rest.look_round_s <= 0.0 and not furnished:
        figure.by_furniture = find_furniture(figure.furniture, here, within_m, False, around)
    if body.sitting.wanted or body.sitting.down.value > NEARS_THE_SEAT:
        figure.by_a_seat = body.sitting.saddle.phase == OFF
    elif rest.look_round_s <= 0.0:
        figure.by_a_seat = find_furniture(figure.seat, here, within_m, True, around)
    if body.relations.seat >= 0 and not body.sitting.wanted:  # it is about to sit
        rest.room_legs, rest.look_round_s = 0.0, rest.look_round_s % LOOKS_ROUND_S
    elif rest.look_round_s <= 0.0 or (route.active and not rest.walking):
        rest.look_round_s = LOOKS_ROUND_S
        position = vec(body.root.position)
        if route.active:  # where it will stop
            end = vec(route.berth) if route.has_berth else vec(route.points[route.count - 1])
            position = end + unit(position - end) * (0.0 if route.has_berth else route.stop_short)
        seat = vec(body.sitting.hips) if body.sitting.wanted else NOWHERE
        rest.room_legs = (
            room_to_shift(position, AMPLE_ROOM_LEGS * leg_m, seat, body.relations, around) / leg_m
        )


@kernel
def _may_step(ctx: TickContext) -> bool:
    return min(ctx.gains.sway, ctx.gains.resting) >= STEPS_FROM


@kernel
def _shift_takes_a_step(body: Body, table: RestingPostures) -> bool:
    if not body.sway.shifted or body.sitting.wanted:
        return False
    # A speaker's feet go with the thoughts.
    chance = SHIFT_TAKES_A_STEP * (1.0 - body.context.qualities.speaking)
    return table.footings[body.rest.footing].fixed or happens(body.rest.dice, chance)


@kernel
def _take_footing(body: Body, table: RestingPostures, standing: int, may_be_fixed: bool) -> None:
    rest, sitting, leg_m = body.rest, body.sitting, body.figure.rig.leg_length
    perched = sitting.wanted and sitting.perched
    rest.footed = True
    if perched or is_engaged(body.supported) or not _may_step(body.context):
        return
    if body.route.active and body.root.guide.remaining < ARRIVES_INTO_FROM_M:
        _stand_square(body)
        return
    may_be_fixed &= sitting.wanted or body.context.qualities.under_fire < TOO_WARY_TO_CROSS_FEET
    rest.footing, rest.square = draw_footing(rest, table, may_be_fixed), False
    if sitting.wanted and sitting.skirted and table.footings[rest.footing].feet[1].forward < 0.0:
        rest.footing = PLAIN_FOOTING
    footing = table.footings[rest.footing]
    turn = uniform(rest.dice, -1.0, 1.0) * (SEATED_TURN if sitting.wanted else FOOTING_TURN)
    turn *= ATTENTIVE_TURN if body.attention.kind != NOTHING else 1.0
    if not sitting.wanted:  # the feet go round after the trunk
        turned = (body.wander.aside_deg + body.posture.signals.attention_yaw) * DEGREE
        turn = clamp(turn + FEET_FOLLOW_TRUNK * turned, -FURTHEST_TURN, FURTHEST_TURN)
    turn *= ramp(rest.room_legs, 0.0, NEARLY_SQUARE_LEGS)
    # A facing that was just asked for is kept.
    if rest.unoccupied_s == 0.0 or rest.unseen or body.pacing.active:
        turn = 0.0
    aim_feet(body.footwork, body.feet, footing, standing, turn, leg_m)
    body.sway.goal = sign_of(standing) * max(footing.weight, 0.01)


@kernel
def _move_feet(body: Body, taken: bool, at_leisure: bool) -> None:
    footwork, feet, ctx, leg_m = body.footwork, body.feet, body.context, body.figure.rig.leg_length
    weight_on_left = body.sway.shown.trail.value
    tangled = body.sitting.held_back or is_crossed(feet[0], 0, leg_m) or is_crossed(feet[1], 1, leg_m)
    tangled |= (
        body.rest.square
        and max(abs(feet[0].placed.forward), abs(feet[1].placed.forward)) > NEARLY_SQUARE_LEGS * leg_m
    )
    if taken:
        move_homes(footwork, feet, body.root.guide.remaining * body.route.active, ctx.dt)
    elif body.rest.unseen:
        put_feet_at_once(footwork, feet, body.root.heading)
    elif (
        at_leisure or (tangled and body.posture.signals.squat < STEPS_UP_TO_SQUAT) or footwork.side != NO_FOOT
    ):
        step_on_the_spot(footwork, feet, body.root.heading, weight_on_left, leg_m, ctx)
    body.sitting.held_back &= not (footwork.at_rest or taken)
    heels_free = at_leisure or body.sitting.wanted
    lift_heels(footwork, feet, weight_on_left, body.posture.angles.hips_yaw, heels_free, ctx)
    tap_feet(body.tapping, footwork, feet, weight_on_left, at_leisure and not body.rest.unseen, ctx)
    for side in range(2):
        find_home(feet[side], body.sitting.saddle.widened_m[side])
