"""Gather what the resting posture, the wander and the hands ask of the controllers."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import unrotate, yawed
from motion.core.scalars import mix, ramp
from motion.core.springs import follow
from motion.core.vectors import UP, Vec3, across, cross, sided, vec
from motion.fitting.figures import TRUNK
from motion.humanoid.eyes.attention import NOTHING
from motion.humanoid.limbs.hand_task import FREE, GESTURE
from motion.humanoid.posture.coupling import couple_trunk, follow_wrist
from motion.humanoid.posture.pendulum import swing_arm
from motion.humanoid.posture.wander import (
    CHANNELS,
    SEATED_SHARE,
    TALKING_WALKER_SHARE,
    WALKING_SHARE,
    centre_trunk,
    wander_trunk,
)
from motion.humanoid.root import acceleration_in_own_frame
from motion.humanoid.settling import settle_in
from motion.humanoid.state import Body, BodyTables, Scratch, is_arm_lent
from motion.rig.figure import position_of, rotation_of
from motion.rig.skeleton import HAND, UPPER_ARM, UPPER_CHEST, on_side, sign_of
from motion.world.neighbours import Surroundings

TURN_DRAGS_HZ, SPEAKING_HALF_LIFE_S = 4.0, 0.4
FLUNG_OUT_DEG, FLUNG_BY_TURN = 16.0, 2.4  # by a quick turn, in radians a second
NOD, TILT = TRUNK.index("head_to_focus_pitch"), TRUNK.index("head_tilt")
AFTER_THE_NOD_S, AFTER_THE_TILT_S = 0.07, 0.22  # half-lives
PACING_IS_WALKING = 0.6  # a step on the spot leaves the trunk some of its own life
ARRIVING_M, AT_WORK_WANDER, SUPPORTED_WANDER = 0.8, 0.6, 0.9
AT_REST_SHARE = 0.45  # a hand that only finds a place to rest takes less of the body with it


@kernel
def live(body: Body, tables: BodyTables, around: Surroundings, scratch: Scratch) -> None:
    ctx, signals, lived, trunk = body.context, body.posture.signals, scratch.lived, scratch.trunk
    settle_in(body, tables.postures, around, lived.held)
    if body.rest.unseen or (body.gait.stepping and body.root.guide.remaining < ARRIVING_M):
        centre_trunk(body.wander)
    wander_trunk(
        body.wander, tables.wander, body.attention.steady, body.attention.kind != NOTHING, ctx, trunk
    )
    going = body.gait.going.trail.value * mix(PACING_IS_WALKING, 1.0, ctx.qualities.walking)
    at_ease = body.supported.active and body.supported.settled
    presence = mix(AT_WORK_WANDER * body.rest.support.value, 1.0, body.rest.presence.value)
    presence = max(presence, SUPPORTED_WANDER * follow(body.supported.at_ease, 1.0 * at_ease, 0.4, ctx.dt))
    for i in range(CHANNELS):
        trunk[i] *= presence
    push = acceleration_in_own_frame(body.root)
    for side in range(2):
        _trail_arm(body, side, push, (1.0 - ctx.qualities.walking**2) * body.rest.presence.value)
        _follow_hand(body, side)
    _follow_head(body, tables)
    couple_trunk(body.couplings, tables.couplings, signals, trunk)

    gesturing = follow(body.speaking, ctx.qualities.speaking, SPEAKING_HALF_LIFE_S, ctx.dt)
    lived.moving.fill(0.0)
    for i in range(CHANNELS):
        walking_share = mix(WALKING_SHARE[i], TALKING_WALKER_SHARE[i], gesturing)
        share = mix(1.0, SEATED_SHARE[i], ctx.qualities.seated) * mix(1.0, walking_share, going)
        lived.moving[tables.wander.rows[i]] = trunk[i] * share


@kernel
def _trail_arm(body: Body, side: int, push: Vec3, share: float) -> None:
    figure, root, signals = body.figure, body.root, body.posture.signals
    from_root = across(position_of(figure, on_side(UPPER_ARM, side)) - vec(body.root.position), UP)
    shoulder = unrotate(yawed(body.root.heading), from_root)
    carried = push + cross(UP, shoulder) * (TURN_DRAGS_HZ * root.turn.velocity)
    trailing = swing_arm(body.pendulums[side], shoulder, carried, figure.rig.arm_length, body.context.dt)
    share *= 0.0 if body.rest.unseen else min(body.context.gains.sway, 1.0)
    flung_deg = FLUNG_OUT_DEG * math.tanh((root.turn.velocity / FLUNG_BY_TURN) ** 2)
    signals.arm_trails_out[side] = share * (sign_of(side) * trailing.x + flung_deg)
    signals.arm_trails_forward[side] = share * trailing.z


@kernel
def _follow_head(body: Body, tables: BodyTables) -> None:
    signals, pulls, rows, dt = body.posture.signals, body.pulls.total, tables.wander.rows, body.context.dt
    share = body.rest.presence.value * min(body.context.gains.resting, 1.0)
    signals.gesture_nod = share * follow(body.head_pulls[0], pulls[rows[NOD]], AFTER_THE_NOD_S, dt)
    signals.gesture_tilt = share * follow(body.head_pulls[1], pulls[rows[TILT]], AFTER_THE_TILT_S, dt)


@kernel
def _follow_hand(body: Body, side: int) -> None:
    figure, ctx, arm, kind = body.figure, body.context, body.arms[side], body.hand_tasks[side].kind
    reach = position_of(figure, on_side(HAND, side)) - position_of(figure, on_side(UPPER_ARM, side))
    wrist = sided(unrotate(rotation_of(figure, UPPER_CHEST), reach), sign_of(side))
    own = not is_arm_lent(body, side)
    expressive = kind == GESTURE or (kind == FREE and body.rest.unoccupied_s > 0.0)
    gain = min(ctx.gains.talk, 1.0) if own and expressive and not body.rest.unseen else 0.0
    gain *= (
        1.0 if kind == GESTURE else AT_REST_SHARE * ramp(arm.moving_s, arm.move_s, 0.5 * arm.move_s - ctx.dt)
    )
    follow_wrist(body.couplings[side], wrist * (1.0 / figure.rig.arm_length), gain, kind == GESTURE, ctx.dt)
