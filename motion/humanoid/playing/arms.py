"""A clip on an arm and hand: coloured by the mood, and then put back on whatever the hand was touching."""

import math

from motion.clips.frames import FAR_THIGH, PELVIS, ROOM, SHOULDERS, SKULL
from motion.clips.sampling import ClipSample, rotation_in
from motion.core.compiled import kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    about,
    blend,
    blend_as_signed,
    from_turn,
    inverse,
    mirrored,
    nearest,
    put_quat,
    quat,
    rolled,
    rotate,
    swing_between,
    yawed,
)
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_min
from motion.core.springs import follow
from motion.core.vectors import LEFT, Vec3, between, dot, length, sided, unit, vec
from motion.humanoid.base import tracks
from motion.humanoid.base.pose import join_bone
from motion.humanoid.base.tracks import ARM, LEGS, OWN, Samples
from motion.humanoid.limbs.arm_pose import ELBOW_AXIS, arm_limb
from motion.humanoid.limbs.arms import hanging_upper_arm
from motion.humanoid.limbs.ik import Limb, nudge_limb
from motion.humanoid.playing.exactness import FREEDOM_HALF_LIFE_S, freedom_of
from motion.humanoid.playing.getting_down import crouch_arm
from motion.humanoid.posture.angles import Angles
from motion.humanoid.state import Body
from motion.rig.figure import fitted, position_of, rotation_of, turn_bone
from motion.rig.skeleton import (
    FINGERTIP,
    HAND,
    HEAD,
    HIPS,
    LOWER_ARM,
    SHOULDER,
    THUMB,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
    sign_of,
)

# The share of the mood's way of hanging an arm that a busy one takes, at the joints and in the fingers.
BUSY_POSTURE, BUSY_GRIP = 0.45, 0.6
DROOP_FOLDS, FOLDS_BELOW, LIMP_PER_DROOP = 0.9, 40.0 * DEGREE, 2.2
STRAIGHTEST, TIGHTEST, ELBOW_SOFTNESS = 5.0 * DEGREE, 140.0 * DEGREE, 10.0 * DEGREE
ANYONES_TIGHTEST = 150.0 * DEGREE  # a recording that folds an elbow further is wrong
LONGEST_ARMS, REACH_SOFTNESS_ARMS = 0.995, 0.02
PASSES_BELOW, PASSING_TWIST = (0.0, -0.5), (35.0 * DEGREE, 90.0 * DEGREE)
PASSING_OUT, PASSING_OPENS = 14.0 * DEGREE, 0.8
FINGER_IMPORTANCE, WRIST_IMPORTANCE = 0.1, 0.4


@kernel
def lay_clip_on_arm(body: Body, side: int, samples: Samples, at_ease: Angles) -> None:
    """The figure holds the actor's own arm, which is kept wherever there is no clip."""
    base = body.base_pose
    of_arm, of_hand = base.sources[ARM + side], base.sources[tracks.HAND + side]
    if of_hand != OWN:
        _lay_hand(body, side, samples[of_hand], of_hand, at_ease)
    freedom = 1.0
    if of_arm != OWN:
        mood, sample = base.tracks[of_arm].mood, samples[of_arm]
        _lay_arm(body, side, sample, mood, base.tracks[of_arm].is_gait, at_ease)
        freedom = freedom_of(mood)
        can_touch = sample.anchors[side] != ROOM or base.sources[LEGS] == of_arm
        if can_touch and sample.pose.touch[side] * freedom > 0.0:
            _touch(body, side, sample, min(sample.pose.touch[side], 1.0) * freedom)
    _join_arm(body, side)
    follow(base.arm_freedom[side], freedom, FREEDOM_HALF_LIFE_S, body.context.dt)


@kernel
def _lay_arm(body: Body, side: int, sample: ClipSample, mood: float, is_gait: bool, at_ease: Angles) -> None:
    figure, pose, angles, colour = body.figure, sample.pose, body.posture.angles, body.base_pose.colouring.now
    sign, collar = sign_of(side), on_side(SHOULDER, side)
    upper_bone, lower_bone = on_side(UPPER_ARM, side), on_side(LOWER_ARM, side)
    resting = clamp(pose.resting[side], 0.0, 1.0)
    posture = mood * body.base_pose.upright * mix(BUSY_POSTURE, 1.0, resting)
    larger = math.exp2(mood * (colour.arm_swing if is_gait else colour.vigour)) - 1.0

    # In the chest's frame, so that a hunched shoulder does not swing the arm.
    upper = rotation_in(sample, collar) * rotation_in(sample, upper_bone)
    upper = from_turn(vec(pose.quick_swing[side]) * larger) * upper
    hanging = mirrored(hanging_upper_arm(angles, side), sign)
    upper = (
        blend(IDENTITY, hanging * inverse(mirrored(hanging_upper_arm(at_ease, side), sign)), posture) * upper
    )
    elbow, softness = pose.elbow[side], ELBOW_SOFTNESS * mood + 1e-9
    bend = pose.quick_elbow[side] * larger + (angles.elbow[side] - at_ease.elbow[side]) * DEGREE * posture
    tightest = mix(max(elbow, TIGHTEST), clamp(elbow, TIGHTEST, ANYONES_TIGHTEST), freedom_of(mood))
    bend = soft_clamp(elbow + bend, min(elbow, STRAIGHTEST), tightest, softness) - elbow
    lower = about(ELBOW_AXIS * sign, bend) * rotation_in(sample, lower_bone)

    droop = colour.droop * mood * body.base_pose.upright * (1.0 - resting)
    if droop != 0.0:
        # The elbow sinks, and the forearm points as it did, so that a wave is still a wave.
        sunk = rotate(blend_as_signed(nearest(upper, IDENTITY), hanging, droop), LEFT * sign)
        sunken = swing_between(rotate(upper, LEFT * sign), sunk) * upper
        folds = DROOP_FOLDS * ramp(elbow + bend, TIGHTEST, FOLDS_BELOW) if droop > 0.0 else 0.0
        upper, lower = sunken, blend(IDENTITY, inverse(sunken) * upper, folds) * lower
    turn_bone(figure, upper_bone, fitted(figure.rig, upper_bone, inverse(quat(figure.local[collar])) * upper))
    turn_bone(figure, lower_bone, fitted(figure.rig, lower_bone, lower))


@kernel
def _lay_hand(body: Body, side: int, sample: ClipSample, index: int, at_ease: Angles) -> None:
    figure, angles, track, hand = (
        body.figure,
        body.posture.angles,
        body.base_pose.tracks[index],
        on_side(HAND, side),
    )
    resting, free = clamp(sample.pose.resting[side], 0.0, 1.0), 1.0 - clamp(sample.pose.touch[side], 0.0, 1.0)
    flex = (angles.wrist_flex[side] - at_ease.wrist_flex[side]) * DEGREE * track.mood * free
    turn = rotation_in(sample, hand) * rolled(-sign_of(side) * flex)
    turn_bone(figure, hand, fitted(figure.rig, hand, turn))
    if track.has_fingers:
        # The actor's own fingers are a fist in anger, spread in fear and limp in sorrow, and show by as much.
        limp = LIMP_PER_DROOP * body.base_pose.colouring.now.droop
        grip = (
            min(max(abs(angles.grip[side]) / 100.0, limp), 1.0)
            * track.mood
            * mix(BUSY_GRIP * free, 1.0, resting)
        )
        for bone in range(on_side(THUMB, side), on_side(FINGERTIP, side) + 1):
            turn_bone(figure, bone, blend(quat(sample.pose.rotations[bone]), quat(figure.local[bone]), grip))


@kernel
def _anchor(body: Body, anchor: int, side: int) -> tuple[Vec3, Quat]:
    figure = body.figure
    if anchor == ROOM:
        return vec(body.root.position), yawed(body.root.heading)
    if anchor in (PELVIS, SHOULDERS):
        bone, joint = (HIPS, UPPER_LEG) if anchor == PELVIS else (UPPER_CHEST, UPPER_ARM)
        middle = between(position_of(figure, joint), position_of(figure, on_side(joint, 1)), 0.5)
        return middle, rotation_of(figure, bone)
    bone = HEAD if anchor == SKULL else on_side(UPPER_LEG, side ^ int(anchor == FAR_THIGH))
    return position_of(figure, bone), rotation_of(figure, bone)


@kernel
def _touch(body: Body, side: int, sample: ClipSample, share: float) -> None:
    figure, sign = body.figure, sign_of(side)
    upper_bone, lower_bone, hand_bone = (
        on_side(UPPER_ARM, side),
        on_side(LOWER_ARM, side),
        on_side(HAND, side),
    )
    left = arm_limb(figure, side)
    limb = Limb(sided(left.upper, sign), sided(left.lower, sign), left.axis * sign)
    collar = rotation_of(figure, on_side(SHOULDER, side))
    upper, lower = collar * quat(figure.local[upper_bone]), quat(figure.local[lower_bone])
    hand = upper * lower * quat(figure.local[hand_bone])

    origin, turn = _anchor(body, int(sample.anchors[side]), side)
    mark = origin + rotate(turn, vec(sample.pose.touch_at[side]) * figure.rig.leg_length)
    to_mark, arm_m = mark - position_of(figure, upper_bone), figure.rig.arm_length
    to_mark = unit(to_mark) * soft_min(length(to_mark), LONGEST_ARMS * arm_m, REACH_SOFTNESS_ARMS * arm_m)
    touching_upper, touching_lower = nudge_limb(limb, upper, lower, to_mark)
    upper, lower = blend(upper, touching_upper, share), blend(lower, touching_lower, share)
    turn_bone(figure, upper_bone, inverse(collar) * upper)
    turn_bone(figure, lower_bone, lower)
    turn_bone(figure, hand_bone, inverse(upper * lower) * hand)


@kernel
def _join_arm(body: Body, side: int) -> None:
    base, figure, hand = body.base_pose, body.figure, on_side(HAND, side)
    for bone in range(on_side(UPPER_ARM, side), on_side(FINGERTIP, side) + 1):
        importance = 1.0 if bone < hand else WRIST_IMPORTANCE if bone == hand else FINGER_IMPORTANCE
        join_bone(base, base.arm_joins[side], figure, bone, importance)
    join = base.arm_joins[side]
    if join.active:
        _pass_the_body(body, side, 4.0 * join.kept * (1.0 - join.kept))
    crouch_arm(body, side)


@kernel
def _pass_the_body(body: Body, side: int, midway: float) -> None:
    """A low arm that has far to twist would sweep its forearm through the belly, so it opens to go round."""
    figure, bones, sign = body.figure, body.base_pose.bones, sign_of(side)
    upper_bone, lower_bone = on_side(UPPER_ARM, side), on_side(LOWER_ARM, side)
    upper = quat(figure.local[upper_bone])
    way, offset = rotate(upper, LEFT * sign), vec(body.base_pose.bone_gaps[upper_bone].offset)
    low = midway * ramp(way.y, *PASSES_BELOW)
    twisting = low * ramp(abs(dot(offset, way)), *PASSING_TWIST)
    upper = rolled(sign * PASSING_OUT * low * ramp(length(offset), *PASSING_TWIST)) * upper
    lower = blend(quat(figure.local[lower_bone]), IDENTITY, PASSING_OPENS * twisting)
    for bone, turn in ((upper_bone, upper), (lower_bone, lower)):
        turn_bone(figure, bone, turn)
        put_quat(bones[bone].last, turn)
