"""Keep the feet of a clip or a tracker: hold each that is planted, and bring the hips and legs to them."""

import math

from motion.clips.frames import LIFTED, ON_FLOOR, ON_STEP
from motion.core.compiled import kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    blend,
    from_turn,
    inverse,
    nearest,
    pitched,
    put_quat,
    quat,
    rotate,
    yawed,
)
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_max, soft_min, wrap
from motion.core.springs import follow
from motion.core.trigonometry import hypot
from motion.core.vectors import FORWARD, UP, Vec3, between, dot, length, put_vec, unit, vec
from motion.humanoid.base.footing import (
    Footing,
    ankle_of,
    gap_legs,
    hold,
    hold_if_landed,
    let_go,
    looks_planted,
    move_footing,
    sole_is_down,
    swivel,
    take_over,
    turn_of,
    want_foot,
)
from motion.humanoid.base.tracks import LEGS, OWN, Samples
from motion.humanoid.limbs.foot import toe_bend_at
from motion.humanoid.limbs.ik import nudge_limb, span_at
from motion.humanoid.limbs.legs import leg_limb
from motion.humanoid.playing.exactness import FREEDOM_HALF_LIFE_S, allowed_turn, freedom_of, within
from motion.humanoid.playing.root_motion import stride_of
from motion.humanoid.state import Body
from motion.rig.figure import (
    Figure,
    offset_of,
    place_bone,
    position_of,
    rotation_of,
    to_stage,
    turn_bone,
)
from motion.rig.skeleton import FOOT, HIPS, LOWER_LEG, TOES, UPPER_LEG, on_side

STANCE_HALF_LIFE_S, MOST_RISE_LEGS = 0.05, 0.07
EASY_FORWARD = 1.1  # percent of a leg: where the controllers put the hips of an actor at ease
FADED, EXACT_ENOUGH_M = 1e-4, 0.002
ENGAGE_HALF_LIFE_S, RELEASE_HALF_LIFE_S = 0.025, 0.08
MOOD_HALF_LIFE_S, RISE_HALF_LIFE_S, SAG_HALF_LIFE_S = 0.22, 0.1, 0.07
# A foot that is held this far from where it is wanted takes a step, and at the last does so come what may.
STEP_GAP_LEGS, STEP_TWIST, TORN_GAP_LEGS = 0.11, 26.0 * DEGREE, 0.4
PATIENCE_IF_LOW, PATIENCE_IN_FAR_JOIN, FAR_JOIN, DRAGS_FROM_LEGS = 1.7, 0.3, 1.8, 0.05
STEP_AFTER_S, OTHER_FOOT_DOWN_S, STEPS_BELOW_LEGS_S = 0.2, 0.06, 0.35
ADOPTING_RATE, AT_ONE_M = (
    6.0,
    1e-4,
)  # a second: how fast the gait's print comes to a foot that is held elsewhere
EASY_KNEE, SOFTEST_KNEE = 6.0 * DEGREE, 8.0 * DEGREE  # the controllers' at rest, and the least that is kept
STRETCH_SOFTNESS_LEGS, SWING_HEADROOM = 0.006, 2.5  # the hips may be this many times a foot's height higher
HEEL_UP_MOST, STEEPEST_HEEL, HEEL_IS_UP = 38.0 * DEGREE, 75.0 * DEGREE, 15.0 * DEGREE
HEEL_BEHIND_LEGS, HEEL_SHARE, KNEE_HALF_LIFE_S = (0.1, 0.35), 0.7, 0.035
REACH_AHEAD_LEGS, REACH_PER_RISE, MOST_REACH_LEGS = (0.1, 0.35), 1.8, 0.07
TOES_ON_FLOOR_LEGS = (0.1, 0.025)
ALOFT_LEGS, GUARD_SOFTNESS_M, ANKLE_RADIUS_SHARE = 0.05, 0.002, 0.5
STANDING_LEGS = (0.5, 0.8)  # the height of the hips, as the legs come to bear the body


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
    is_own = index == OWN and not tracked and not base.legs_join.active
    astray_m = max(_held_gap_m(legs.feet[0]), _held_gap_m(legs.feet[1]))
    done = is_own and astray_m < AT_ONE_M
    engaged = follow(
        legs.engaged, 0.0 if done else 1.0, RELEASE_HALF_LIFE_S if done else ENGAGE_HALF_LIFE_S, dt
    )
    wanted_freedom = 1.0 if index == OWN or tracked else freedom_of(base.tracks[index].mood)
    polish = engaged * follow(legs.freedom, wanted_freedom, FREEDOM_HALF_LIFE_S, dt)
    follow(legs.mood, mood * base.upright, MOOD_HALF_LIFE_S, dt)
    follow(legs.gait, mood if is_gait else 0.0, MOOD_HALF_LIFE_S, dt)
    follow(legs.striding, mood if is_gait and base.tracks[index].loop else 0.0, MOOD_HALF_LIFE_S, dt)

    for side in range(2):
        turn = _want(body, side)
        footing = legs.feet[side]
        if legs.resting:
            take_over(footing)
            turn = 0.0
        contact = _contact(body, side, samples, tracked, polish)
        if footing.held:
            swivel(footing, turn, figure.rig.sole)
            _let_go_if_due(body, side, contact, is_own)
        _keep_knee(body, side)
        move_footing(footing, vec(legs.belt), polish, figure.rig.leg_length, dt)
        if not footing.held and contact != LIFTED:
            _hold_if_due(body, side, contact, is_own)
        getting_up = legs.low and base.legs_join.active
        if index == OWN and not (tracked or getting_up) and footing.held and body.feet[side].planted:
            _adopt(body, side)

    softness = polish * (1.0 - body.external.shown_height_weight.trail.value)
    _carry_hips(body, samples[index].pose.dip if index != OWN else 0.0, softness)
    for side in range(2):
        _fit_leg(body, side, softness)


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
    depth_m = figure.floor - _lowest(figure, ankle, turn, quat(figure.local[on_side(TOES, side)]))
    footing.raised_m = soft_max(depth_m, 0.0, GUARD_SOFTNESS_M) * legs.engaged.value
    ankle += UP * footing.raised_m

    last_x, last_z, last_yaw = wanted.x + legs.belt[0], wanted.z + legs.belt[2], wanted.yaw
    want_foot(footing, ankle, turn, figure.rig, figure.floor)
    wanted.height *= math.exp2(colour.lift * legs.gait.value)
    footing.wanted_speed = hypot(wanted.x - last_x, wanted.z - last_z) / (body.context.dt * leg_m)
    return wrap(wanted.yaw - last_yaw)


@kernel
def _lowest(figure: Figure, ankle: Vec3, turn: Quat, toes: Quat) -> float:
    """Of a foot at any tilt. Toes that point down are bent by the floor, unless the instep is on it."""
    sole = figure.rig.sole
    heel = rotate(turn, Vec3(0.0, -sole.ankle_height, -sole.heel)).y
    ball = rotate(turn, Vec3(0.0, -sole.ball_drop, sole.ball)).y - (sole.ankle_height - sole.ball_drop)
    upturned = ramp(rotate(turn, UP).y, 0.1, -0.4)
    tip = ball + rotate(turn * toes, FORWARD * sole.toes).y * upturned
    return ankle.y + min(heel, ball, tip, -ANKLE_RADIUS_SHARE * sole.ankle_height)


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
    if contact == LIFTED or joining_exactly or sole_is_down(footing.wanted) < 1.0:
        let_go(footing, False, leg_m)
    elif gap > TORN_GAP_LEGS or footing.offset.height > STEP_GAP_LEGS * leg_m:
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


@kernel
def _keep_knee(body: Body, side: int) -> None:
    """A heel rises rather than drag the hips, and a leg reaches out rather than bend to clear the floor."""
    figure, legs, dt = body.figure, body.base_pose.legs, body.context.dt
    footing, leg_m = legs.feet[side], figure.rig.leg_length
    wanted, held, heel, reach_m = footing.wanted, footing.hold, 0.0, 0.0
    leg = position_of(figure, on_side(UPPER_LEG, side)) - ankle_of(wanted, figure.rig.sole, figure.floor)
    forward = rotate(yawed(wanted.yaw), FORWARD)
    if footing.held:
        leg += Vec3(
            wanted.x - held.x, wanted.height - held.height + max(legs.rise.value, 0.0), wanted.z - held.z
        )
        behind = ramp(dot(leg, forward) / leg_m, *HEEL_BEHIND_LEGS)
        willing = max(behind * ramp(wanted.pitch, -HEEL_IS_UP, 0.0), ramp(wanted.pitch, 0.0, HEEL_IS_UP))
        short = HEEL_SHARE * (length(leg) - _posed_span(figure, side)) / figure.rig.sole.ball
        heel = clamp(short, 0.0, clamp(STEEPEST_HEEL - wanted.pitch, 0.0, HEEL_UP_MOST)) * willing
    elif legs.from_clip:
        cramped_m = footing.raised_m + footing.offset.height + legs.sag.value - legs.rise.value
        ahead = ramp(-dot(leg, forward) / leg_m, *REACH_AHEAD_LEGS) * ramp(leg.y / leg_m, *STANDING_LEGS)
        reach_m = clamp(REACH_PER_RISE * cramped_m, 0.0, MOST_REACH_LEGS * leg_m) * ahead
    follow(footing.heel, heel, KNEE_HALF_LIFE_S, dt)
    follow(footing.reach, reach_m, KNEE_HALF_LIFE_S, dt)


@kernel
def _posed_span(figure: Figure, side: int) -> float:
    knee = quat(figure.local[on_side(LOWER_LEG, side)])
    limb = leg_limb(figure, side)
    return length(limb.upper + rotate(knee, limb.lower))


@kernel
def _longest_span(figure: Figure, side: int, softness: float) -> float:
    posed, softest = _posed_span(figure, side), span_at(leg_limb(figure, side), SOFTEST_KNEE)
    return mix(max(posed, softest), softest, softness)


@kernel
def _ankle_to_hip(body: Body, side: int) -> Vec3:
    figure = body.figure
    hip = to_stage(figure, HIPS, offset_of(figure, on_side(UPPER_LEG, side)))
    return hip - ankle_of(body.base_pose.legs.feet[side].shown, figure.rig.sole, figure.floor)


@kernel
def _shift_hips(body: Body, mood: float) -> None:
    """The gait's hips have all this already, so there it only dies away."""
    figure, legs, a = body.figure, body.base_pose.legs, body.posture.angles
    wanted, stance = (
        (a.hips_pitch, a.hips_yaw, a.hips_roll, a.hips_left, a.hips_forward - EASY_FORWARD),
        legs.stance,
    )
    for i in range(len(wanted)):
        follow(
            stance[i], wanted[i] if legs.from_clip else stance[i].value, STANCE_HALF_LIFE_S, body.context.dt
        )
    turn = Vec3(stance[0].value, stance[1].value, stance[2].value) * (mood * DEGREE)
    hips = quat(figure.local[HIPS]) * from_turn(turn)
    turn_bone(figure, HIPS, hips)
    put_quat(figure.rotation[HIPS], hips)
    shift = Vec3(stance[3].value, 0.0, stance[4].value) * (mood * figure.rig.leg_length / 100.0)
    put_vec(figure.position[HIPS], position_of(figure, HIPS) + rotate(yawed(body.root.heading), shift))


@kernel
def _carry_hips(body: Body, dip: float, softness: float) -> None:
    """Add the mood's stance, at a height that bends the standing knee as the source did."""
    figure, legs, angles, dt = body.figure, body.base_pose.legs, body.posture.angles, body.context.dt
    leg_m = figure.rig.leg_length
    standing = ramp((figure.position[HIPS, 1] - figure.floor) / leg_m, *STANDING_LEGS)
    mood = legs.mood.value * standing
    _shift_hips(body, mood)

    rise, held, most_m = 0.0, 0, MOST_RISE_LEGS * leg_m
    for side in range(2):
        if legs.feet[side].held:
            leg = _ankle_to_hip(body, side)
            rise += (_posed_span(figure, side) - length(leg)) * unit(leg).y
            held += 1
    rise = follow(
        legs.rise,
        soft_clamp(rise / held, -most_m, most_m, most_m / 2) if held else legs.rise.value / 2,
        RISE_HALF_LIFE_S,
        dt,
    )
    limb = leg_limb(figure, 0)
    crouch_m = (span_at(limb, EASY_KNEE) - span_at(limb, angles.knee_bend * DEGREE)) * mood
    bounce_m = dip * leg_m * (math.exp2(body.base_pose.colouring.now.bounce * legs.gait.value) - 1.0)
    figure.position[HIPS, 1] += rise * standing * legs.engaged.value - crouch_m - bounce_m

    # Legs may hold the hips down at once, but prepare for a foot that is settling, and let them up gently.
    now_m, soon_m, softness_m = 0.0, 0.0, STRETCH_SOFTNESS_LEGS * leg_m * softness + 1e-9
    for side in range(2):
        footing, leg, span = legs.feet[side], _ankle_to_hip(body, side), _longest_span(figure, side, softness)
        room_m = math.sqrt(max(span * span - leg.x * leg.x - leg.z * leg.z, 0.25 * span * span)) - leg.y
        aloft_m = max(footing.shown.height - footing.hold.height, 0.0)
        now_m = soft_min(now_m, room_m + SWING_HEADROOM * aloft_m, softness_m)
        soon_m = soft_min(soon_m, room_m - aloft_m if footing.held else room_m, softness_m)
    if follow(legs.sag, -soon_m, SAG_HALF_LIFE_S, dt) < -now_m:
        legs.sag.value = -now_m
    figure.position[HIPS, 1] -= legs.sag.value * standing * legs.engaged.value


@kernel
def _fit_leg(body: Body, side: int, softness: float) -> None:
    figure, legs = body.figure, body.base_pose.legs
    shown, leg_m = legs.feet[side].shown, figure.rig.leg_length
    thigh_bone, knee_bone, toe_bone = on_side(UPPER_LEG, side), on_side(LOWER_LEG, side), on_side(TOES, side)
    to_ankle = _ankle_to_hip(body, side) * -1.0
    # A lifted foot gives way near full stretch, so that the knee never snaps straight.
    aloft = ramp(shown.height - legs.feet[side].hold.height, 0.0, ALOFT_LEGS * leg_m)
    softness_m = 3.0 * STRETCH_SOFTNESS_LEGS * leg_m * softness * aloft + 1e-9
    to_ankle = unit(to_ankle) * soft_min(length(to_ankle), _longest_span(figure, side, softness), softness_m)
    # The thigh is still as it was placed, before the mood turned the hips.
    limb, posed = leg_limb(figure, side), (rotation_of(figure, thigh_bone), quat(figure.local[knee_bone]))
    solved = nudge_limb(limb, posed[0], posed[1], to_ankle)
    thigh, knee = within(limb, posed, solved, allowed_turn(legs.freedom.value))
    turn_bone(figure, thigh_bone, nearest(inverse(rotation_of(figure, HIPS)) * thigh, IDENTITY))
    turn_bone(figure, knee_bone, knee)
    turn_bone(figure, on_side(FOOT, side), nearest(inverse(thigh * knee) * turn_of(shown), IDENTITY))
    toes_down = ramp((shown.height - legs.feet[side].hold.height) / leg_m, *TOES_ON_FLOOR_LEGS)
    on_floor = toes_down * sole_is_down(shown) * legs.engaged.value
    turn_bone(
        figure, toe_bone, blend(quat(figure.local[toe_bone]), pitched(-toe_bend_at(shown.pitch)), on_floor)
    )
    place_bone(figure, thigh_bone)
