"""What a hand does within its pose: it drifts, keeps time with speech, and shifts its grip."""

from motion.core.chance import noise, whim
from motion.core.compiled import kernel
from motion.core.rotations import quat, rotate
from motion.core.scalars import DEGREE, mix, ramp, soft_clamp
from motion.core.vectors import UP, Vec3, across
from motion.humanoid.context import TickContext
from motion.humanoid.leaks import clench
from motion.humanoid.limbs.arm_pose import EXTEND_LIMIT, FLEX_LIMIT, TURN_LIMIT, WRIST_SOFTNESS, ArmPose
from motion.humanoid.limbs.hand_pose import HandPose
from motion.humanoid.posture.angles import Signals
from motion.rig.skeleton import sign_of

FIDGET_LEAKS, LOOSELY_CLOSED = 3.0, (0.05, 0.18)
FINGER_NOISE, FINGER_NOISE_HZ, FINGER_NOISE_SIZE = 400, 0.25, 0.045
DRIFT_NOISE, DRIFT_HZ = 420, 0.45
# In drifts, for each degree of an accent's nod, turn and tilt. The turn takes both hands the same way.
WITH_A_NOD, WITH_A_TURN, WITH_A_TILT = Vec3(0.2, -0.6, 0.3), Vec3(0.55, 0.0, 0.0), Vec3(0.0, 0.3, 0.25)
WITH_A_BOUNCE = 0.7
WRIST_WITH_A_NOD, FOREARM_WITH_A_TILT = 1.7 * DEGREE, 2.4 * DEGREE
FLEX_IN_TALK = (12.0 * DEGREE, -4.0 * DEGREE)  # at ease and tense. A wrist that droops further looks limp.
SLACK_NOISE, SLACK_HZ, SLACK_SPREAD, SLACK_CURL, OPENS_BETWEEN_DEG = 474, 0.9, 0.6, 0.05, (7.0, 0.0)
DRUM_NOISE, DRUM_SPELL_HZ, DRUMS_BETWEEN = 476, 0.3, (-0.5, 0.1)
DRUM_HZ, DRUM_LIFTED_BY, DRUM_ROLL, DRUM_CURL = 1.3, 0.35, 0.13, -0.08  # the middle two are shares of a roll
LIE_NOISE, LIE_HZ = 464, 0.04
ACCENT_NOISE, ACCENT_HZ, FAINTEST_NOD_DEG = 470, 0.3, 1e-3
LISTENERS_ACCENT = 0.6
WHIM_NOISE, WHIM_HZ, REGRIP_ARMS, REGRIP_CURL = 460, 0.33, 0.06, 0.14


@kernel
def stir_fingers(pose: ArmPose, side: int, at_rest: bool, regripping: float, ctx: TickContext) -> None:
    restless = ctx.qualities.restless + FIDGET_LEAKS * max(ctx.leaks.manner.restlessness, 0.0)
    size = FINGER_NOISE_SIZE * (1.0 + 1.5 * restless) * ctx.gains.noise
    # In a gesture, only a hand that is already loosely closed, so that a wave or a point keeps its shape.
    grip = clench(ctx, side) * (1.0 if at_rest else ramp(pose.curl[1], *LOOSELY_CLOSED))
    regrip = REGRIP_CURL * regripping**2
    if at_rest and ctx.qualities.impatient > 0.0:
        _drum(pose, side, ctx)
    for finger in range(5):
        stir = noise(ctx.key, FINGER_NOISE + 5 * side + finger, ctx.time * FINGER_NOISE_HZ)
        pose.curl[finger] += (size * stir + regrip) * (1.0 - pose.curl[finger])
        pose.curl[finger] += grip * (1.0 - pose.curl[finger])


@kernel
def _drum(pose: ArmPose, side: int, ctx: TickContext) -> None:
    """The fingers lift together, and fall one by one from the little finger."""
    spell = ramp(whim(ctx.key, DRUM_NOISE + side, ctx.time * DRUM_SPELL_HZ), *DRUMS_BETWEEN)
    size = spell * ctx.qualities.impatient * min(ctx.gains.noise, ctx.gains.hands, 1.0)
    phase = (ctx.time * DRUM_HZ) % 1.0
    for finger in range(1, 5):
        falls_at = 1.0 - DRUM_ROLL * finger
        lifted = ramp(phase, 0.0, DRUM_LIFTED_BY) * ramp(
            phase, falls_at + DRUM_ROLL, falls_at - DRUM_ROLL / 2
        )
        pose.curl[finger] = mix(pose.curl[finger], DRUM_CURL, size * lifted)


@kernel
def hand_drift(side: int, signals: Signals, ctx: TickContext) -> Vec3:
    """A hand in the air wanders, rides the walk, and keeps time with the voice."""
    key, first, phase = ctx.key, DRIFT_NOISE + 3 * side, ctx.time * DRIFT_HZ
    drift = Vec3(noise(key, first, phase), noise(key, first + 1, phase), noise(key, first + 2, phase))
    riding = Vec3(
        0.0, -0.4 * signals.step_nod - WITH_A_BOUNCE * signals.bounce, 0.5 * signals.arm_swing[side]
    )
    sideways = WITH_A_TURN * signals.talk_turn + WITH_A_TILT * signals.talk_tilt
    return drift * ctx.gains.noise + riding + WITH_A_NOD * signals.talk_nod + sideways * sign_of(side)


@kernel
def mark_accents(
    pose: ArmPose, side: int, signals: Signals, speaking: float, drawn: bool, ctx: TickContext
) -> None:
    """The wrist of a hand that is in the air. Its fingers slacken, and open again with each accent."""
    slack = 0.5 + 0.5 * whim(ctx.key, SLACK_NOISE + side, ctx.time * SLACK_HZ) + ctx.qualities.listless
    slack = min(slack, 1.0) * (1.0 - ctx.qualities.tense)
    slack *= speaking * ramp(signals.talk_nod, *OPENS_BETWEEN_DEG)
    pose.spread *= 1.0 - SLACK_SPREAD * slack
    for finger in range(1, 5):
        pose.curl[finger] += SLACK_CURL * slack * (1.0 + finger) * (1.0 - pose.curl[finger])
    flex = pose.flex + WRIST_WITH_A_NOD * signals.talk_nod
    turn = pose.turn + FOREARM_WITH_A_TILT * sign_of(side) * signals.talk_tilt
    most = mix(FLEX_LIMIT, mix(*FLEX_IN_TALK, ctx.qualities.tense), speaking * drawn)
    pose.flex = soft_clamp(flex, -EXTEND_LIMIT, most, WRIST_SOFTNESS)
    pose.turn = soft_clamp(turn, -TURN_LIMIT, TURN_LIMIT, WRIST_SOFTNESS)


@kernel
def arm_whim(side: int, ctx: TickContext) -> float:
    """An arm at rest lies still, and every few seconds lies a little differently."""
    return (
        whim(ctx.key, WHIM_NOISE + side, ctx.time * WHIM_HZ) * ctx.gains.noise * (1.0 - ctx.qualities.walking)
    )


@kernel
def arm_lie(side: int, ctx: TickContext) -> float:
    """One shoulder is dropped and rolled forward as the other is drawn back, for a long while."""
    lie = sign_of(side) * whim(ctx.key, LIE_NOISE, ctx.time * LIE_HZ)
    return lie * min(ctx.gains.noise, ctx.gains.resting, 1.0) * (1.0 - ctx.qualities.walking)


@kernel
def hanging_accent(side: int, nod_deg: float, ctx: TickContext) -> float:
    """A hanging hand half makes a gesture with each nod: now the one hand, and now the other."""
    if ctx.qualities.talking == 0.0 and abs(nod_deg) < FAINTEST_NOD_DEG:
        return 0.0
    taken_up = ramp(whim(ctx.key, ACCENT_NOISE + side, ctx.time * ACCENT_HZ), -0.8, 1.0)
    return nod_deg * taken_up * min(ctx.gains.hands, 1.0) * mix(LISTENERS_ACCENT, 1.0, ctx.qualities.speaking)


@kernel
def regrip(hand: HandPose, amount: float) -> Vec3:
    """A slide along whatever the palm is on, in arm lengths."""
    return across(Vec3(0.5, 0.8, 0.35), rotate(quat(hand.rotation), UP)) * (REGRIP_ARMS * amount)
