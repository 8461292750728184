"""Keep the feet of a clip or a tracker: hold each that is planted, and let it go or step when it must."""

import math

from motion.clips.frames import LIFTED, ON_FLOOR, ON_STEP
from motion.core.compiled import kernel
from motion.core.rotations import (
    Quat,
    quat,
    rotate,
    yawed,
)
from motion.core.scalars import DEGREE, ramp, soft_max, wrap
from motion.core.springs import follow
from motion.core.trigonometry import hypot
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, between, dot, length, put_vec, vec
from motion.humanoid.base.footing import (
    EDGE_PER_BALL,
    HOVER_LEGS,
    Footing,
    gap_legs,
    hold,
    hold_if_landed,
    let_go,
    looks_planted,
    move_footing,
    sole_is_down,
    swivel,
    take_over,
    want_foot,
)
from motion.humanoid.base.tracks import LEGS, OWN, Samples
from motion.humanoid.playing.exactness import FREEDOM_HALF_LIFE_S, freedom_of
from motion.humanoid.playing.leg_fitting import carry_hips, fit_leg, keep_knee, stepped_out
from motion.humanoid.playing.root_motion import stride_of
from motion.humanoid.state import Body
from motion.rig.figure import (
    Figure,
    place_bone,
    position_of,
    rotation_of,
)
from motion.rig.skeleton import FOOT, TOES, UPPER_LEG, on_side

FADED, EXACT_ENOUGH_M = 1e-4, 0.002
ENGAGE_HALF_LIFE_S, RELEASE_HALF_LIFE_S, MOOD_HALF_LIFE_S = 0.025, 0.08, 0.22
# A foot that is held this far from where it is wanted takes a step, and at the last does so come what may.
STEP_GAP_LEGS, STEP_TWIST, TORN_GAP_LEGS = 0.11, 26.0 * DEGREE, 0.4
PATIENCE_IF_LOW, PATIENCE_IN_FAR_JOIN, FAR_JOIN, DRAGS_FROM_LEGS = 1.7, 0.3, 1.8, 0.05
STEP_AFTER_S, OTHER_FOOT_DOWN_S, STEPS_BELOW_LEGS_S = 0.2, 0.06, 0.35
ADOPTING_RATE = 6.0  # a second: how fast the gait's print comes to a foot that is held elsewhere
AT_ONE_M, GUARD_SOFTNESS_M, ANKLE_RADIUS_SHARE = 1e-4, 0.002, 0.5


@kernel
def feet_are_the_gaits(body: Body) -> bool:
    base = body.base_pose
    faded = base.legs.engaged.value + base.legs.mood.value + base.legs.gait.value < FADED
    return faded and base.sources[LEGS] == OWN and not (base.legs_join.active or _is_tracked(body))


@kernel
def _is_tracked(body: Body) -> bool:
    return body.external.hips_weight > 0.0 or body.external.shown_height_weight.trail.value > 1e-3


@kernel
def keep_feet(body: Body, samples: Samples) -> None:
    """The figure's hips and legs are as their source wants them."""
    legs = body.base_pose.legs
    resting = feet_are_the_gaits(body)
    if resting:
        for side in range(2):
            legs.feet[side].held = body.feet[side].planted
    else:
        _keep_feet(body, samples)
    legs.resting = resting


@kernel
def _keep_feet(body: Body, samples: Samples) -> None:
    base, legs, figure, dt = body.base_pose, body.base_pose.legs, body.figure, body.context.dt
    index, tracked = base.sources[LEGS], _is_tracked(body)
    mood = 0.0 if index == OWN else base.tracks[index].mood * (1.0 - body.external.hips_weight)
    is_gait = index != OWN and base.tracks[index].is_gait
    stillness = 0.0 if index == OWN else base.tracks[index].stillness
    is_own = index == OWN and not tracked and not base.legs_join.active
    astray_m = max(_held_gap_m(legs.feet[0]), _held_gap_m(legs.feet[1]))
    done = is_own and astray_m < AT_ONE_M
    engaged = follow(
        legs.engaged, 0.0 if done else 1.0, RELEASE_HALF_LIFE_S if done else ENGAGE_HALF_LIFE_S, dt
    )
    wanted_freedom = 1.0 if index == OWN or tracked else freedom_of(base.tracks[index].mood)
    polish = engaged * follow(legs.freedom, wanted_freedom, FREEDOM_HALF_LIFE_S, dt)
    follow(legs.mood, mood * base.upright, MOOD_HALF_LIFE_S, dt)
    follow(legs.idling, mood * stillness, MOOD_HALF_LIFE_S, dt)
    follow(legs.settling, mood * stillness if base.tracks[index].loop else 0.0, MOOD_HALF_LIFE_S, dt)
    follow(legs.gait, mood if is_gait else 0.0, MOOD_HALF_LIFE_S, dt)
    follow(legs.striding, mood if is_gait and base.tracks[index].loop else 0.0, MOOD_HALF_LIFE_S, dt)

    for side in range(2):
        turn = _want(body, side)
        footing = legs.feet[side]
        if legs.resting:
            take_over(footing, length(vec(body.feet[side].velocity)) / figure.rig.leg_length)
            turn = 0.0
        contact = _contact(body, side, samples, tracked, polish)
        if footing.held:
            swivel(footing, side, turn, figure.rig.sole)
            _let_go_if_due(body, side, contact, is_own)
        keep_knee(body, side)
        move_footing(footing, vec(legs.belt), polish, figure.rig.leg_length, dt)
        if not footing.held and contact != LIFTED:
            _hold_if_due(body, side, contact, is_own)
        getting_up = legs.low and base.legs_join.active
        if index == OWN and not (tracked or getting_up) and footing.held and body.feet[side].planted:
            _adopt(body, side)

    softness = polish * (1.0 - body.external.shown_height_weight.trail.value)
    carry_hips(body, samples[index].pose.dip if index != OWN else 0.0, softness)
    for side in range(2):
        fit_leg(body, side, softness)


@kernel
def _held_gap_m(footing: Footing) -> float:
    """A foot in the air needs no help once what it left the floor with has died away."""
    return gap_legs(footing, 1.0) if footing.held or footing.since_s < footing.length_s else 0.0


@kernel
def _want(body: Body, side: int) -> float:
    """Read the foot from the posed leg. Returns how far it has turned since the last tick."""
    figure, legs, colour = body.figure, body.base_pose.legs, body.base_pose.colouring.now
    footing, foot_bone = legs.feet[side], on_side(FOOT, side)
    wanted, leg_m = footing.wanted, figure.rig.leg_length
    for bone in range(on_side(UPPER_LEG, side), foot_bone + 1):
        place_bone(figure, bone)
    ankle, turn = position_of(figure, foot_bone), rotation_of(figure, foot_bone)
    if legs.striding.value > 0.0:
        ahead = rotate(yawed(body.root.heading), FORWARD)
        ankle += ahead * (dot(ankle - vec(body.root.position), ahead) * (stride_of(body) - 1.0))
    if legs.settling.value > 0.0:
        ankle += rotate(yawed(body.root.heading), stepped_out(body, side))
    toes = quat(figure.local[on_side(TOES, side)])
    depth_m = figure.floor - _lowest(figure, ankle, turn, toes, sole_is_down(wanted))
    # A foot that is tipped too far to be held would otherwise scrape along the floor.
    depth_m += HOVER_LEGS * leg_m * legs.freedom.value * ramp(sole_is_down(wanted), 1.0, 0.5)
    footing.raised_m = soft_max(depth_m, 0.0, GUARD_SOFTNESS_M) * legs.engaged.value
    ankle += UP * footing.raised_m

    last_x, last_z, last_yaw = wanted.x + legs.belt[0], wanted.z + legs.belt[2], wanted.yaw
    want_foot(footing, ankle, turn, figure.rig, figure.floor)
    wanted.height *= math.exp2(colour.lift * legs.gait.value)
    footing.wanted_speed = hypot(wanted.x - last_x, wanted.z - last_z) / (body.context.dt * leg_m)
    return wrap(wanted.yaw - last_yaw)


@kernel
def _lowest(figure: Figure, ankle: Vec3, turn: Quat, toes: Quat, standing: float) -> float:
    """Of a foot at any tilt. Toes that point down are bent by the floor, unless the instep is on it."""
    sole = figure.rig.sole
    heel = rotate(turn, Vec3(0.0, -sole.ankle_height, -sole.heel)).y
    ball = rotate(turn, Vec3(0.0, -sole.ball_drop, sole.ball)).y - (sole.ankle_height - sole.ball_drop)
    upturned = ramp(rotate(turn, UP).y, 0.1, -0.4)
    tip = ball + rotate(turn * toes, FORWARD * sole.toes).y * max(upturned, 1.0 - standing)
    edge = EDGE_PER_BALL * sole.ball * abs(rotate(turn, LEFT).y) * (1.0 - standing)
    return ankle.y + min(min(heel, ball, tip) - edge, -ANKLE_RADIUS_SHARE * sole.ankle_height)


@kernel
def _contact(body: Body, side: int, samples: Samples, tracked: bool, polish: float) -> int:
    index, footing = body.base_pose.sources[LEGS], body.base_pose.legs.feet[side]
    posed = tracked or body.external.weight[on_side(UPPER_LEG, side)] > 0.0
    if index == OWN and not posed:
        return ON_FLOOR if body.feet[side].planted else LIFTED
    contact = LIFTED if posed else int(samples[index].feet[side])
    if contact == LIFTED and polish > 0.5 and looks_planted(footing, body.figure.rig.leg_length):
        return ON_FLOOR
    return contact


@kernel
def _is_exact(body: Body) -> bool:
    index = body.base_pose.sources[LEGS]
    return index != OWN and freedom_of(body.base_pose.tracks[index].mood) < 0.5


@kernel
def _let_go_if_due(body: Body, side: int, contact: int, is_own: bool) -> None:
    legs, leg_m = body.base_pose.legs, body.figure.rig.leg_length
    footing, other = legs.feet[side], legs.feet[1 - side]
    gap = gap_legs(footing, leg_m)
    joining_exactly = _is_exact(body) and body.base_pose.legs_join.active
    sitting_down = legs.crouches > 0.0 and legs.from_clip and body.base_pose.legs_join.active
    torn_legs = STEP_GAP_LEGS if sitting_down else TORN_GAP_LEGS
    if contact == LIFTED or joining_exactly or sole_is_down(footing.wanted) < 1.0:
        let_go(footing, False, leg_m)
    elif gap > torn_legs or footing.offset.height > STEP_GAP_LEGS * leg_m:
        let_go(footing, True, leg_m)
    elif not (is_own or _is_exact(body)) and _wants_to_step(body, side):
        ready = other.held and other.since_s > OTHER_FOOT_DOWN_S and footing.since_s > STEP_AFTER_S
        strolling = length(vec(body.root.velocity)) < STEPS_BELOW_LEGS_S * leg_m
        dragging = legs.sag.value > DRAGS_FROM_LEGS * leg_m and gap > STEP_GAP_LEGS
        first = gap >= gap_legs(other, leg_m) or not _wants_to_step(body, 1 - side)
        if first and (dragging or (ready and strolling)):
            let_go(footing, True, leg_m)


@kernel
def _wants_to_step(body: Body, side: int) -> bool:
    """On its way to a very different pose it steps early, and once it is down low, only if it must."""
    base, leg_m = body.base_pose, body.figure.rig.leg_length
    footing, join = base.legs.feet[side], base.legs_join
    patience = PATIENCE_IF_LOW if base.legs.low and base.legs.from_clip else 1.0
    if join.active and join.distance > FAR_JOIN and join.kept > 0.5:
        patience = PATIENCE_IN_FAR_JOIN
    return (
        gap_legs(footing, leg_m) > STEP_GAP_LEGS * patience or abs(footing.offset.yaw) > STEP_TWIST * patience
    )


@kernel
def _hold_if_due(body: Body, side: int, contact: int, is_own: bool) -> None:
    footing, leg_m = body.base_pose.legs.feet[side], body.figure.rig.leg_length
    if is_own and footing.since_s >= footing.length_s:
        hold(footing, 0.0)
    elif not (_is_exact(body) and (body.base_pose.legs_join.active or _held_gap_m(footing) > EXACT_ENOUGH_M)):
        speed = length(vec(body.root.velocity) - vec(body.base_pose.legs.belt) * (1.0 / body.context.dt))
        hold_if_landed(footing, contact == ON_STEP, speed / leg_m, leg_m)


@kernel
def _adopt(body: Body, side: int) -> None:
    """The gait must know where the foot really is."""
    held, foot = body.base_pose.legs.feet[side].hold, body.feet[side]
    share = min(ADOPTING_RATE * body.context.dt, 1.0)
    put_vec(foot.footprint, between(vec(foot.footprint), Vec3(held.x, foot.footprint[1], held.z), share))
    foot.footprint_yaw += wrap(held.yaw - foot.footprint_yaw) * share
