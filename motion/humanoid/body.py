"""One actor's body, stepped in the order of Ken Perlin's "Building Virtual Actors Who Can Really Act"."""

from typing import Any

from motion.core.compiled import kernel
from motion.core.joins import keep_together
from motion.core.scalars import DEGREE, ramp
from motion.core.springs import follow
from motion.core.vectors import length, vec
from motion.humanoid.arm_ownership import drive_arm, finish_arm, is_touching, keep_arms_apart
from motion.humanoid.base.external import (
    blend_external_arm,
    blend_external_eye,
    blend_external_leg,
    blend_external_trunk,
    carry_external_hips,
    follow_external_pose,
)
from motion.humanoid.base.tracks import LEGS
from motion.humanoid.conditions import act_conditions
from motion.humanoid.eyes.attention import attend
from motion.humanoid.eyes.gaze import aim_eyes, direct_gaze
from motion.humanoid.gestures.pulls import GLANCE_DOWN, GLANCE_LEFT, play_pulls
from motion.humanoid.limbs.arms import signal_arm
from motion.humanoid.limbs.hand_life import arm_lie, arm_whim, hanging_accent
from motion.humanoid.limbs.stances import choose_stance
from motion.humanoid.limbs.stretching import (
    ask_trunk_to_help,
    bend_spine_to_reach,
    sink_to_reach,
    spare_bend,
    stretch_shoulder,
)
from motion.humanoid.liveliness import live
from motion.humanoid.playing.arms import lay_clip_on_arm
from motion.humanoid.playing.feet import keep_feet
from motion.humanoid.playing.getting_down import crouch_legs_and_back
from motion.humanoid.playing.legs import join_legs, lay_clip_on_legs
from motion.humanoid.playing.sources import play_clips
from motion.humanoid.playing.trunk import (
    eyes_in_head,
    join_trunk,
    lay_clip_on_trunk,
    tell_posture,
    tell_stances,
)
from motion.humanoid.posture.breath import breathe
from motion.humanoid.posture.controllers import negotiate
from motion.humanoid.posture.idle import bounce, tremble
from motion.humanoid.posture.trunk import pose_trunk
from motion.humanoid.seating import lean_on_backrest
from motion.humanoid.state import Body, BodyTables, Scratch
from motion.humanoid.support import place_hips, place_leg
from motion.humanoid.supported.progress import is_engaged
from motion.humanoid.supported_pose import advance_support, lay_keys_on_leg, lay_keys_on_trunk
from motion.humanoid.talk.curves import play_score
from motion.humanoid.talk.following import nod_along
from motion.humanoid.travel import travel
from motion.humanoid.walking.footsteps import move_foot, overstride, turn_of
from motion.humanoid.walking.rhythm import swing_with_the_step
from motion.humanoid.walking.sitting import sit_or_rise
from motion.humanoid.yielding.trunk import go_with_a_taut_arm, yield_trunk
from motion.rig.figure import place_upper_body
from motion.world.neighbours import Surroundings

PROPPED_LIFT, PROPPED_HALF_LIFE_S = 0.55, 0.3  # a shoulder rides up on an arm that bears weight
KEYS_LEAN_FOR_IT = 0.4  # the share of the help that a touch does without, since its footwork leans too
SLACK_M = 1e-5  # a shoulder that is stretched less is at rest
LAP_FORMS = (0.7, 0.95)  # of the way down to a seat


@kernel
def step_body(body: Body, tables: BodyTables, around: Surroundings, clips: Any, scratch: Scratch) -> None:
    figure, ctx, samples = body.figure, body.context, scratch.samples

    # 1. The base pose, of whichever parts a clip or a tracker has.
    if body.has_base:
        play_clips(body, samples, tables.colours, clips)
    follow_external_pose(body.external, ctx.dt)

    # 2. Position and heading.
    travel(body, tables, around)

    # 3. Joint angles and weight shift, negotiated by the competing controllers and added to the base pose.
    play_pulls(body.pulls, ctx.dt)
    play_score(body.score, ctx.dt)
    act_conditions(body.conditions, tables.conditions, body.pulls, ctx)
    _gather_signals(body)
    if is_engaged(body.supported):
        advance_support(body, tables.support_keys)
    live(body, tables, around, scratch)
    if body.has_base:
        tell_posture(body, samples)
    negotiate(body.posture, tables.controllers, scratch.lived, body.pulls.total, ctx, scratch.equations)
    pose_trunk(figure, body.posture.angles)
    if body.has_base:
        lay_clip_on_trunk(body, samples)
        tell_stances(body)
    blend_external_trunk(figure, body.external)

    # 4. The legs and the trunk, each placed from the hips.
    if body.has_base and body.base_pose.legs.from_clip:
        lay_clip_on_legs(body, samples[body.base_pose.sources[LEGS]])
        carry_external_hips(figure, body.external, body.root.heading, ctx.dt)
    else:
        _stand_on_own_legs(body, tables, scratch)
    for side in range(2):
        blend_external_leg(figure, body.external, side)

    if body.has_base:
        join_legs(body)
        join_trunk(body)
        crouch_legs_and_back(body)
        # A spine undoes much of what its hips do, so neither may arrive before the other.
        keep_together(body.base_pose.trunk_join, body.base_pose.legs_join)

    # 5. Contacts, last, because they are hard constraints: the feet, the eyes and then the hands.
    if body.has_base:
        keep_feet(body, samples)
        place_upper_body(figure)
    yield_trunk(body.yielding_trunk, figure, body.neighbour, 1.0 - figure.any_pose, ctx.dt)
    for side in range(2):
        if is_touching(body, side) and body.contacts[side].bone >= 0 and body.contacts[side].gripped:
            wrist = vec(body.hand_tasks[side].target)
            go_with_a_taut_arm(body.yielding_trunk, figure, side, wrist, 1.0 - figure.any_pose, ctx.dt)
    in_head = eyes_in_head(body, samples) if body.has_base else (0.0, 0.0)
    with_head = body.base_pose.eyes_with_head.value if body.has_base else 0.0
    if body.supported.active:
        with_head = max(with_head, (1.0 - body.supported.level) * (1.0 - body.supported.attending.value))
    aim_eyes(body.gaze, figure, in_head, with_head)
    choose_stance(body.stance, tables.stances, body.rest.arms_aside, ctx)
    for side in range(2):
        blend_external_eye(figure, body.external, side)
        task, is_on_them = body.hand_tasks[side], is_touching(body, side)
        if is_on_them or length(vec(task.stretch)) > SLACK_M:
            stretch_shoulder(figure, task, side, is_on_them, ctx.dt)
        drive_arm(body, side, tables, scratch)
        if body.has_base:
            lay_clip_on_arm(body, side, samples, tables.controllers.at_ease)
        blend_external_arm(figure, body.external, side)
        finish_arm(body, side)
    keep_arms_apart(body, tables.postures)


@kernel
def _stand_on_own_legs(body: Body, tables: BodyTables, scratch: Scratch) -> None:
    """The gait says where the feet must be. The trunk helps a reach before the legs are solved."""
    figure, dt = body.figure, body.context.dt
    for side in range(2):
        move_foot(body.feet, side, body.gait, body.root, figure.rig, dt)
    place_hips(body)
    if body.supported.active:
        lay_keys_on_trunk(body, tables.support_keys, scratch.supported)
    carry_external_hips(figure, body.external, body.root.heading, dt)
    place_upper_body(figure)
    if body.sitting.back_m > 0.0 and not body.supported.active:
        lean_on_backrest(body)
    spare = spare_bend(body.posture.angles)
    for side in range(2):
        spare = bend_spine_to_reach(figure, body.hand_tasks[side], side, spare, body.rest.in_touch)
        sink_to_reach(figure, body.hand_tasks[side], side, body.posture.signals.squat, dt)
    for side in range(2):
        if body.supported.active:
            lay_keys_on_leg(body, scratch.supported, side)
        else:
            place_leg(body, side)


@kernel
def _gather_signals(body: Body) -> None:
    ctx, signals, rig = body.context, body.posture.signals, body.figure.rig
    signals.values.fill(0.0)
    swing_with_the_step(body.gait, body.root, rig.leg_length, ctx, signals)
    was_settled = body.sitting.settled
    body.sitting.held_back |= body.supported.active and body.sitting.down.value > 0.5  # it lies on its seat
    sit_or_rise(body.sitting, ctx, signals)
    body.has_event |= body.sitting.settled and not was_settled

    body.figure.lap = ramp(body.sitting.down.value, *LAP_FORMS)
    at_leisure = (1.0 - body.gait.going.trail.value) * (1.0 - body.sitting.down.value)
    signals.bounce = bounce(ctx) * at_leisure
    talk = body.score.now
    signals.breath = breathe(body.breath, talk, ctx)
    signals.tremble = tremble(ctx)
    ctx.qualities.swell = talk.swell
    signals.talk_nod, signals.talk_turn, signals.talk_tilt = talk.nod, talk.turn, talk.tilt
    signals.talk_nod += nod_along(body.following, ctx)
    for side in range(2):
        signal_arm(signals, body.arms[side].shown, side)
        arm = body.arms[side]
        propped = follow(arm.propped, body.supported.share * arm.planted, PROPPED_HALF_LIFE_S, ctx.dt)
        signals.arm_lift[side] = max(signals.arm_lift[side], PROPPED_LIFT * propped)
        signals.arm_whim[side] = arm_whim(side, ctx)
        signals.arm_lie[side] = arm_lie(side, ctx)
        signals.hand_accent[side] = hanging_accent(side, signals.talk_nod, ctx)
        ask_trunk_to_help(
            body.hand_tasks[side],
            side,
            body.root,
            max(body.supported.low, KEYS_LEAN_FOR_IT * body.supported.share * body.rest.in_touch),
            vec(body.supported.moved),
            rig,
            ctx,
            signals,
        )
    ctx.qualities.crouched = signals.squat
    signals.overstride = overstride(body.feet, body.root, rig.leg_length)
    yaws = (
        turn_of(body.feet[0], body.root.heading) / DEGREE,
        turn_of(body.feet[1], body.root.heading) / DEGREE,
    )
    signals.leftmost_foot_yaw, signals.rightmost_foot_yaw = max(yaws), min(yaws)
    footing_yaw = body.feet[0].placed.yaw + body.feet[1].placed.yaw
    signals.feet_yaw = (yaws[0] + yaws[1] - footing_yaw / DEGREE) / 2

    attend(body.attention, ctx, body.pulls.total[GLANCE_LEFT], body.pulls.total[GLANCE_DOWN])
    direct_gaze(body.gaze, body.attention, body.root, ctx, signals)
