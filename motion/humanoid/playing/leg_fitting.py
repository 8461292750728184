"""Bring the hips and legs to the feet that are kept, with the knees bent as the source had them."""

import math

from motion.core.compiled import kernel
from motion.core.joins import join_point
from motion.core.rotations import (
    IDENTITY,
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
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_min
from motion.core.springs import follow
from motion.core.vectors import FORWARD, UP, Vec3, dot, length, put_vec, unit
from motion.humanoid.base.footing import (
    HOVER_LEGS,
    Footing,
    ankle_of,
    gap_legs,
    let_go,
    sole_is_down,
    turn_of,
)
from motion.humanoid.limbs.foot import toe_bend_at
from motion.humanoid.limbs.ik import nudge_limb, span_at
from motion.humanoid.limbs.legs import leg_limb
from motion.humanoid.playing.exactness import allowed_turn, within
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
from motion.rig.skeleton import FOOT, HIPS, LOWER_LEG, TOES, UPPER_LEG, on_side, sign_of

STANCE_HALF_LIFE_S, MOST_RISE_LEGS = 0.05, 0.07
EASY_FORWARD = 1.1  # percent of a leg: where the controllers put the hips of an actor at ease
RISE_HALF_LIFE_S, SAG_HALF_LIFE_S = 0.1, 0.07
EASY_KNEE, SOFTEST_KNEE = 6.0 * DEGREE, 8.0 * DEGREE  # the controllers' at rest, and the least that is kept
STRETCH_SOFTNESS_LEGS, SWING_HEADROOM = 0.006, 2.5  # the hips may be this many times a foot's height higher
HEEL_UP_MOST, STEEPEST_HEEL, HEEL_IS_UP = 38.0 * DEGREE, 75.0 * DEGREE, 15.0 * DEGREE
HEEL_BEHIND_LEGS, HEEL_SHARE, KNEE_HALF_LIFE_S = (0.1, 0.35), 0.7, 0.035
REACH_AHEAD_LEGS, REACH_PER_RISE, MOST_REACH_LEGS = (0.1, 0.35), 1.8, 0.1
TOES_ON_FLOOR_LEGS = (0.1, 0.025)
ASTRAY_SOFTNESS, SWINGING_BY_S, SWINGING_LEGS_S = 0.4, 0.12, (0.9, 2.5)
ALOFT_LEGS, OUT_OF_REACH_M = 0.05, 0.0005
STANDING_LEGS = (0.5, 0.8)  # the height of the hips, as the legs come to bear the body


@kernel
def keep_knee(body: Body, side: int) -> None:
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
        cramped_m += legs.bounce.last[1]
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
def stepped_out(body: Body, side: int) -> Vec3:
    """How far the mood moves a foot from where a looped idle has it, in the root's frame."""
    base, sign = body.base_pose, sign_of(side)
    leads = 1.0 if sign == body.context.lead else 0.0
    step = Vec3(sign * base.colouring.now.step_out, 0.0, base.colouring.now.step_forward)
    return step * (leads * base.legs.settling.value * body.figure.rig.leg_length)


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
    shift += (stepped_out(body, 0) + stepped_out(body, 1)) * 0.5
    put_vec(figure.position[HIPS], position_of(figure, HIPS) + rotate(yawed(body.root.heading), shift))


@kernel
def carry_hips(body: Body, dip: float, softness: float) -> None:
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
    bounce_m = join_point(body.base_pose.legs_join, legs.bounce, legs.bounce_gap, UP * bounce_m, 0.0).y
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
def _astray_legs(footing: Footing, leg_m: float) -> float:
    """A foot that swings far from where its source has it meets full stretch harder, so gives way sooner."""
    swinging = ramp(footing.since_s, 0.0, SWINGING_BY_S) * ramp(footing.speed.value, *SWINGING_LEGS_S)
    return 0.0 if footing.held else ASTRAY_SOFTNESS * gap_legs(footing, leg_m) * swinging


@kernel
def fit_leg(body: Body, side: int, softness: float) -> None:
    figure, legs = body.figure, body.base_pose.legs
    shown, leg_m = legs.feet[side].shown, figure.rig.leg_length
    thigh_bone, knee_bone, toe_bone = on_side(UPPER_LEG, side), on_side(LOWER_LEG, side), on_side(TOES, side)
    to_ankle = _ankle_to_hip(body, side) * -1.0
    # A lifted foot gives way near full stretch, so that the knee never snaps straight.
    aloft = ramp(shown.height - legs.feet[side].hold.height, 0.0, ALOFT_LEGS * leg_m)
    softness_legs = 3.0 * STRETCH_SOFTNESS_LEGS * aloft + _astray_legs(legs.feet[side], leg_m)
    softness_m = softness_legs * leg_m * softness + 1e-9
    reachable = unit(to_ankle) * soft_min(length(to_ankle), _longest_span(figure, side, softness), softness_m)
    # The thigh is still as it was placed, before the mood turned the hips.
    limb, posed = leg_limb(figure, side), (rotation_of(figure, thigh_bone), quat(figure.local[knee_bone]))
    solved = nudge_limb(limb, posed[0], posed[1], reachable)
    lying = legs.low and -to_ankle.y < STANDING_LEGS[0] * leg_m  # so the hips will not come to the foot
    if lying and legs.feet[side].held and softness > 0.5:
        reached = rotate(solved[0], limb.upper + rotate(solved[1], limb.lower))
        short_m = length(to_ankle - reached) * (1.0 - ramp(aloft, 0.0, 0.05))
        if short_m > OUT_OF_REACH_M:  # it is lifted rather than dragged
            let_go(legs.feet[side], True, leg_m)
            solved = nudge_limb(limb, posed[0], posed[1], reached + UP * min(short_m, HOVER_LEGS * leg_m))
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
