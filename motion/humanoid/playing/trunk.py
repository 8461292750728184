"""A clip on the spine and head, with what the controllers add to it."""

from common.arrays import Floats
from motion.clips.sampling import ClipSample, rotation_in
from motion.core.compiled import kernel
from motion.core.rotations import IDENTITY, Quat, blend, nearest, quat, rotate
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp
from motion.core.springs import follow
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, between, put_vec, vec
from motion.humanoid.base import tracks
from motion.humanoid.base.pose import BasePose, join_bone
from motion.humanoid.base.tracks import ARM, LEGS, OWN, TORSO, Samples
from motion.humanoid.eyes.attention import NOTHING
from motion.humanoid.playing.exactness import freedom_of
from motion.humanoid.state import Body
from motion.rig.figure import turn_bone
from motion.rig.skeleton import CHEST, HEAD, HIPS, NECK, SHOULDER, SPINE, UPPER_CHEST, on_side, sign_of

LYING, UPRIGHT = 0.2, 0.75  # the height of the chest's own up
ROOM_HALF_LIFE_S = 0.12
# The head is turned to its mark more slowly than it nods or shakes, so that those stay in the clip.
AIM_HALF_LIFE_S, MOST_AIM = 0.35, 70.0 * DEGREE
EYES_HALF_LIFE_S = 0.15
LYING_MOOD = 0.3  # the share of its posture that a mood keeps when the trunk is not upright
COLLAR_DROOP, COLLAR_IS_RAISED = 2.0, (0.1, 0.55)  # the second is the height of its outer end
COLLAR_IS_SHRUGGED, SHRUG_EASED = (0.2, 0.75), 0.45  # any higher drags the skin of the ribs with it
IDLE_SWAY_PERCENT = 5.4  # of a leg, by which a shift of weight moves the hips of a clip that only stands
TRUNK_IMPORTANCE = 2.5  # a turn of the spine moves more than one of an arm


@kernel
def _clip_bone(base: BasePose, samples: Samples, bone: int) -> Quat:
    """A bone from the hips to the head, or no turn if it has no clip."""
    index = base.sources[LEGS if bone == HIPS else TORSO if bone < NECK else tracks.HEAD]
    if index == OWN:
        return IDENTITY
    turn = rotation_in(samples[index], bone)
    if bone == SPINE and base.sources[LEGS] != index:
        # On other hips, the chest must still lean and turn as it did.
        return rotation_in(samples[index], HIPS) * turn
    return turn


@kernel
def tell_posture(body: Body, samples: Samples) -> None:
    """Before the controllers meet: how far the clip has already turned each joint, and the head."""
    base, ctx, signals, taken = body.base_pose, body.context, body.posture.signals, body.posture.taken
    spine, chest, upper = (
        _clip_bone(base, samples, SPINE),
        _clip_bone(base, samples, CHEST),
        _clip_bone(base, samples, UPPER_CHEST),
    )
    neck, head = _clip_bone(base, samples, NECK), _clip_bone(base, samples, HEAD)
    ribs = _clip_bone(base, samples, HIPS) * spine * chest * upper
    base.upright = ramp(rotate(ribs, UP).y, LYING, UPRIGHT)

    share, middle = min(ctx.dt / ROOM_HALF_LIFE_S, 1.0), _degrees(chest) * 0.5
    _take(taken.waist, _degrees(spine) + middle, share)
    _take(taken.chest, _degrees(upper) + middle, share)
    _take(taken.neck, _degrees(neck), share)
    _take(taken.head, _degrees(head), share)

    index = base.sources[tracks.HEAD]
    mood = 1.0 if index == OWN else base.tracks[index].mood
    attending = body.attention.kind != NOTHING or body.attention.task_focus_s > 0.0
    aiming = base.upright if attending else 0.0
    sight = rotate(ribs * neck * head, FORWARD)
    yaw = soft_clamp(atan2(sight.x, sight.z), -MOST_AIM, MOST_AIM, 0.2) * ramp(sight.z, -0.6, 0.0)
    pitch = atan2(-sight.y, hypot(sight.x, sight.z))
    signals.gaze_yaw -= follow(base.head_yaw, yaw * aiming, AIM_HALF_LIFE_S, ctx.dt) / DEGREE
    signals.gaze_pitch -= follow(base.head_pitch, pitch * aiming, AIM_HALF_LIFE_S, ctx.dt) / DEGREE
    carried = index != OWN or base.sources[TORSO] != OWN or base.sources[LEGS] != OWN
    follow(base.eyes_with_head, 1.0 - aiming * mood if carried else 0.0, EYES_HALF_LIFE_S, ctx.dt)

    _leave_out_own_rhythms(body)


@kernel
def _leave_out_own_rhythms(body: Body) -> None:
    """A clip has its own swing, and unless it only stands, its own shifts of weight. Joins hide this."""
    base, signals = body.base_pose, body.posture.signals
    colour, gain = base.colouring.now, body.context.gains.sway
    idle_sway = signals.sway * colour.sway + colour.weight_on_one_leg * body.context.lead * gain
    signals.sway = signals.sway * (1.0 - base.legs.mood.value) + idle_sway * base.legs.idling.value
    signals.support_left += IDLE_SWAY_PERCENT * idle_sway * base.legs.idling.value
    if base.sources[LEGS] != OWN:
        signals.step_sway = signals.step_roll = signals.step_hip_twist = signals.lean_forward = 0.0
    if base.sources[TORSO] != OWN:
        signals.step_chest_twist = signals.step_nod = 0.0
    for side in range(2):
        if base.sources[ARM + side] != OWN:
            signals.arm_swing[side] = signals.forearm_swing[side] = signals.hand_drag[side] = 0.0
            signals.arm_lift[side] = signals.arm_ahead[side] = 0.0
    qualities = body.context.qualities
    if base.sources[LEGS] != OWN and base.sources[TORSO] != OWN:  # it has its own lean and bent arms too
        qualities.walking = qualities.running = 0.0


@kernel
def tell_stances(body: Body) -> None:
    """After the controllers have met. A stance should suit what the clip is doing."""
    base, qualities = body.base_pose, body.context.qualities
    qualities.walking = max(qualities.walking, base.legs.gait.value)
    qualities.playing = (
        1.0 if max(base.sources[ARM], base.sources[ARM + 1], base.sources[TORSO]) != OWN else 0.0
    )


@kernel
def _degrees(turn: Quat) -> Vec3:
    """Roughly its pitch, yaw and roll."""
    short = nearest(turn, IDENTITY)
    return Vec3(short.x, short.y, short.z) * (2.0 / DEGREE)


@kernel
def _take(taken: Floats, degrees: Vec3, share: float) -> None:
    put_vec(taken, between(vec(taken), degrees, share))


@kernel
def lay_clip_on_trunk(body: Body, samples: Samples) -> None:
    """The figure holds the controllers' turns. Each becomes the clip's, and then that turn as well."""
    base, figure = body.base_pose, body.figure
    for bone in range(SPINE, HEAD + 1):
        index = base.sources[TORSO if bone < NECK else tracks.HEAD]
        if index != OWN:
            mood = base.tracks[index].mood * mix(LYING_MOOD, 1.0, base.upright)
            added = blend(IDENTITY, quat(figure.local[bone]), mood)
            turn_bone(figure, bone, _clip_bone(base, samples, bone) * added)
    for side in range(2):
        index = base.sources[ARM + side]
        if index != OWN:
            _lay_collar(body, side, samples[index], base.tracks[index].mood)


@kernel
def _lay_collar(body: Body, side: int, sample: ClipSample, mood: float) -> None:
    """A shoulder sinks with an arm that droops, and one that is raised already can be hunched no further."""
    base, figure, collar = body.base_pose, body.figure, on_side(SHOULDER, side)
    sunk = clamp(COLLAR_DROOP * base.colouring.now.droop, 0.0, 1.0) * mood * base.upright
    theirs = rotation_in(sample, collar)
    shrugged = ramp(rotate(theirs, LEFT * sign_of(side)).y, *COLLAR_IS_SHRUGGED)
    theirs = blend(theirs, IDENTITY, mix(sunk, 1.0, SHRUG_EASED * shrugged * freedom_of(mood)))
    room = 1.0 - ramp(rotate(theirs, LEFT * sign_of(side)).y, *COLLAR_IS_RAISED)
    turn_bone(figure, collar, theirs * blend(IDENTITY, quat(figure.local[collar]), mood * room))


@kernel
def join_trunk(body: Body) -> None:
    """After a reach has bent it, since that too is lost when a clip takes the legs."""
    base, figure = body.base_pose, body.figure
    for bone in range(SPINE, HEAD + 1):
        join_bone(base, base.trunk_join, figure, bone, TRUNK_IMPORTANCE)
    for side in range(2):
        join_bone(base, base.arm_joins[side], figure, on_side(SHOULDER, side), 1.0)


@kernel
def eyes_in_head(body: Body, samples: Samples) -> tuple[float, float]:
    """Where the eyes turn, to the left and down, when they go along with a clip's head."""
    gaze, index = body.gaze, body.base_pose.sources[tracks.HEAD]
    yaw = gaze.yaw - body.root.heading - gaze.head_yaw.trail.value
    pitch = gaze.pitch - gaze.head_pitch.trail.value
    if index == OWN or not body.base_pose.tracks[index].has_eyes:
        return yaw, pitch
    eyes, mood = samples[index].pose.eyes, body.base_pose.tracks[index].mood
    return eyes[0] + yaw * mood, eyes[1] + pitch * mood
