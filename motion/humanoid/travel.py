"""One tick of getting about: steering, the root, and the rhythm of the steps."""

import math

from motion.core.chance import hashed, noise
from motion.core.compiled import kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, wrap
from motion.core.vectors import FORWARD, ORIGIN, Vec3, dot, length, put_vec, unit, vec
from motion.humanoid.base.tracks import LEGS, OWN
from motion.humanoid.eyes.attention import NOTHING
from motion.humanoid.limbs.hand_task import REACH
from motion.humanoid.playing.root_motion import carries_root, follow_clip, settle_who_has_legs
from motion.humanoid.resting.fidgets import is_fidgeting
from motion.humanoid.root import follow_guide
from motion.humanoid.state import Body, BodyTables
from motion.humanoid.supported.progress import is_engaged
from motion.humanoid.walking.avoidance import step_out
from motion.humanoid.walking.carriage import find_carriage
from motion.humanoid.walking.companion import keep_abreast, wheel_slowly
from motion.humanoid.walking.flocking import keep_company
from motion.humanoid.walking.footsteps import SLOWEST_CYCLE_HZ, decide_to_step
from motion.humanoid.walking.gait import keep_time, natural_speed
from motion.humanoid.walking.pacing import pace
from motion.humanoid.walking.saddle import LEAVING, MOUNTED, OFF, STRADDLE_M, step_along, straddle
from motion.humanoid.walking.shuffle import shuffle_along
from motion.humanoid.walking.steering import has_arrived, steer, turn_guide
from motion.humanoid.walking.swing import AHEAD_SHARE, STEP_WIDTH_LEGS, fastest_cycle_hz
from motion.world.neighbours import Surroundings

AT_REST_M = 0.01
# A focus that stays this far round brings the feet after it, until this much of the turn is left.
TURN_TO_LOOK, TURN_LEAVES, TURN_AFTER_S = 72.0 * DEGREE, 22.0 * DEGREE, 0.35
# How far behind a foot may be left: past what the stride needs, at the least, and when it is turned aside.
LEEWAY_LEGS, LEAST_LEFT_LEGS, TWISTED_LEFT_LEGS = 0.09, 0.55, 0.42
MOST_HURRY, TWISTED_BETWEEN = 1.7, (15.0 * DEGREE, 40.0 * DEGREE)
SLOWEST_CADENCE = 0.6  # of the natural one, for someone who slows for a companion
AFTER_A_FIDGET_S = 0.3
PACING_CADENCE_M_S = 0.95  # at that of a full walk, its steps would be a shuffle
TALK_UNEVENNESS, TALK_PACE_HZ, TALK_PACE_NOISE = 0.5, 0.4, 610
ASTRIDE_CADENCE_M_S, SHUFFLE_CADENCE_M_S, STEPS_OFF_FROM = 1.0, 1.0, 0.08
LOOK_ROUND_S, PARTING_CHANNEL = 0.4, 620


@kernel
def travel(body: Body, tables: BodyTables, around: Surroundings) -> None:
    root, route, gait, ctx = body.root, body.route, body.gait, body.context
    leg_m, dt = body.figure.rig.leg_length, ctx.dt
    find_carriage(gait.carriage, gait.bearing, tables.carriage, ctx)
    cruise_m_s = natural_speed(gait, leg_m, route.active and route.hurried)
    if route.active and route.speed > 0.0:
        cruise_m_s = route.speed
    elif route.active and not (route.hurried or body.relations.flock.key):
        cruise_m_s *= _pace_of_talk(body)

    companion, last_heading, last_position = body.companion, root.guide.heading, vec(root.position)
    companion.natural_m_s = natural_speed(gait, leg_m, False) if companion.left_m != 0.0 else 0.0
    if companion.left_m != 0.0 and not (route.active and (route.speed > 0.0 or route.hurried)):
        cruise_m_s = min(cruise_m_s, companion.their_natural_m_s)

    carried = body.has_base and carries_root(body)
    # Whatever takes it somewhere gives it a new mark.
    moved = carried or body.external.owns_root or route.active or body.sitting.wanted
    moved |= is_engaged(body.supported) or body.shuffle.active or companion.follows
    body.pacing.active &= not moved
    body.pacing.sets_out = False
    if carried:
        follow_clip(body)
        cruise_m_s = max(length(vec(root.velocity)), SLOWEST_CADENCE * cruise_m_s)
    elif body.external.owns_root:
        _obey_owner(body)
        if body.sitting.saddle.phase != OFF and body.sitting.down.value < STEPS_OFF_FROM:
            straddle(body.sitting.saddle, body.feet, False)
    elif body.sitting.saddle.phase != OFF:
        cruise_m_s = ASTRIDE_CADENCE_M_S
        _go_astride(body)
    elif body.shuffle.active:
        cruise_m_s = SHUFFLE_CADENCE_M_S
        shuffle_along(body.shuffle, root.guide, dt)
    elif companion.follows and not _is_low(body):
        cruise_m_s = max(cruise_m_s, length(vec(root.velocity)))
        keep_abreast(companion, root.guide, body.relations, around, dt)
    else:
        _turn_to_focus(body)
        cruise_m_s = _go_freely(body, cruise_m_s, _pace(body, tables, around), around)
        if body.pacing.active:
            cruise_m_s = min(cruise_m_s, PACING_CADENCE_M_S)
    if not carried:
        turn_guide(root.guide, body.feet, dt)
        if companion.left_m != 0.0 and not companion.follows:
            wheel_slowly(root.guide, last_heading, dt)
        follow_guide(root, dt)
    if body.has_base:
        settle_who_has_legs(body, carried)
    if body.shuffle.active and body.sitting.perched and body.sitting.wanted:  # hanging feet take no steps
        for side in range(2):
            foot = body.feet[side]
            put_vec(foot.footprint, vec(foot.footprint) + vec(root.position) - last_position)
    elif not (body.has_base and body.base_pose.legs.from_clip):
        decide_to_step(gait, body.feet, root, body.posture.signals.sway)
    body.pacing.prompted, body.pacing.prompted_deg = False, 0.0
    gait.hurry = _hurry(body) if gait.stepping else 1.0
    gait.fastest_hz = min(fastest_cycle_hz(body.feet[0], leg_m), fastest_cycle_hz(body.feet[1], leg_m))
    keep_time(gait, root, cruise_m_s, leg_m, ctx)

    at_rest = not gait.stepping and length(vec(root.position) - vec(root.guide.position)) < AT_REST_M
    if body.shuffle.active and at_rest and body.shuffle.time_s >= body.shuffle.seconds:
        body.shuffle.active, body.has_event = False, True
    elif companion.follows:
        route.stalled_s = 0.0
    elif route.active and (route.blocked or (at_rest and has_arrived(root.guide, route))):
        route.active = False
        body.has_event = True
        root.guide.wished_heading = root.guide.heading


@kernel
def _pace_of_talk(body: Body) -> float:
    """A multiple, which is 1 on average. Someone who talks as they walk dawdles, and catches up."""
    ctx = body.context
    unevenness = TALK_UNEVENNESS * body.speaking.value * min(ctx.gains.talk, 1.0)
    return 1.0 + unevenness * noise(ctx.key, TALK_PACE_NOISE, ctx.time * TALK_PACE_HZ)


@kernel
def _go_freely(body: Body, natural_m_s: float, paced: Vec3, around: Surroundings) -> float:
    """Steer, and return the speed that the steps should keep time for."""
    guide, route, relations, pace_m_s = body.root.guide, body.route, body.relations, natural_m_s
    if relations.flock.key and route.active:
        keep_company(guide, route, natural_m_s, relations, around)
        pace_m_s = relations.flock.pace_m_s
    stalled_s = route.stalled_s
    aside = _part_from_others(body, around) + paced
    steer(guide, route, pace_m_s, aside, relations, around, body.context.dt)
    if route.active and (guide.remaining < route.near_m or int(route.stalled_s) > int(stalled_s)):
        body.has_event = True
        if guide.remaining < route.near_m:
            route.near_m = 0.0  # it is told only once
    return max(pace_m_s, SLOWEST_CADENCE * natural_m_s)


@kernel
def _pace(body: Body, tables: BodyTables, around: Surroundings) -> Vec3:
    posed = body.has_base and body.base_pose.sources[LEGS] != OWN
    if body.route.active or posed or _is_low_or_reaching(body):
        return ORIGIN
    guide, leg_m, fidget = body.root.guide, body.figure.rig.leg_length, body.rest.fidget
    if is_fidgeting(fidget) and not tables.postures.each[fidget.posture].uses[0]:  # it is of the whole body
        body.pacing.wait_s = max(body.pacing.wait_s, AFTER_A_FIDGET_S)
    return pace(
        body.pacing, tables.postures, guide, body.attention, body.relations, around, leg_m, body.context
    )


@kernel
def _part_from_others(body: Body, around: Surroundings) -> Vec3:
    """It looks round only now and then, each actor at its own moment, since everyone must be looked at."""
    ctx = body.context
    chance = hashed(body.context.key, PARTING_CHANNEL)
    due = (ctx.time / LOOK_ROUND_S + chance) % 1.0 < ctx.dt / LOOK_ROUND_S
    if not (due or body.relations.merged) or _is_low_or_reaching(body):
        return ORIGIN
    whim = rotate(yawed(math.tau * chance), FORWARD)
    return step_out(vec(body.root.guide.position), whim, body.relations, around)


@kernel
def _go_astride(body: Body) -> None:
    sitting, saddle, gait = body.sitting, body.sitting.saddle, body.gait
    gait.carriage.width = STRADDLE_M / (STEP_WIDTH_LEGS * body.figure.rig.leg_length)
    if saddle.phase == MOUNTED or sitting.down.value > STEPS_OFF_FROM:
        return
    there = step_along(saddle, body.root.guide, body.context.dt)
    if there and saddle.phase == LEAVING:
        straddle(saddle, body.feet, False)
    elif there and not gait.stepping:
        saddle.phase = MOUNTED
        body.has_event = True
        put_vec(body.root.guide.velocity, ORIGIN)
        put_vec(body.root.guide.wish, ORIGIN)


@kernel
def _is_low(body: Body) -> bool:
    qualities = body.context.qualities
    return (
        body.sitting.wanted or is_engaged(body.supported) or max(qualities.seated, qualities.crouched) > 0.03
    )


@kernel
def _is_low_or_reaching(body: Body) -> bool:
    return _is_low(body) or body.hand_tasks[0].kind == REACH or body.hand_tasks[1].kind == REACH


@kernel
def _hurry(body: Body) -> float:
    """A change of plan can leave a foot too far behind. A quicker step catches it, as it would a stumble."""
    root = body.root
    gait = body.gait
    leg_m = body.figure.rig.leg_length
    hurry = 1.0
    stride_legs = (1.0 - AHEAD_SHARE) * 2.0 * gait.stance * gait.step_legs.value
    speed = max(length(vec(root.velocity)), length(vec(root.guide.velocity)))
    for side in range(2):
        foot = body.feet[side]
        cycle = (gait.phase + 0.5 * side) % 1.0
        if foot.planted and cycle < gait.stance:
            twisted = ramp(abs(root.heading + foot.home_yaw - foot.footprint_yaw), *TWISTED_BETWEEN)
            furthest_legs = mix(max(stride_legs + LEEWAY_LEGS, LEAST_LEFT_LEGS), TWISTED_LEFT_LEGS, twisted)
            room_m = furthest_legs * leg_m - dot(
                vec(root.position) - vec(foot.footprint), unit(vec(root.velocity))
            )
            to_go_m = speed * (gait.stance - cycle) / max(gait.easy_cycle_hz, SLOWEST_CYCLE_HZ)
            hurry = max(hurry, to_go_m / max(room_m, 0.01))
    return mix(clamp(hurry, 1.0, MOST_HURRY), 1.0, gait.running.value)


@kernel
def _obey_owner(body: Body) -> None:
    """An engine or tracker owns the root. The feet step to keep up with it."""
    guide = body.root.guide
    velocity = vec(body.root.velocity)
    put_vec(guide.position, vec(body.external.position))
    put_vec(guide.velocity, velocity)
    put_vec(guide.wish, velocity)
    guide.wished_heading += wrap(body.external.heading - guide.wished_heading)
    guide.remaining = length(velocity)


@kernel
def _turn_to_focus(body: Body) -> None:
    attention, turn = body.attention, body.gaze.focus_yaw
    occupied = _is_low_or_reaching(body) or attention.task_focus_s > 0.0
    free = not (occupied or body.route.active or body.gait.stepping or body.pacing.active)
    wanted = attention.may_turn and attention.kind != NOTHING and abs(turn) > TURN_TO_LOOK
    attention.strained_s = attention.strained_s + body.context.dt if wanted and free else 0.0
    if attention.strained_s > TURN_AFTER_S:
        body.root.guide.wished_heading = body.root.heading + turn - math.copysign(TURN_LEAVES, turn)
