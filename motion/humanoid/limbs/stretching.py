"""The help that the trunk gives a reach: offered to the controllers first, and made exact by the spine."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import from_turn, inverse, quat, unrotate, yawed
from motion.core.scalars import DEGREE, ramp, soft_clamp, soft_max, soft_min
from motion.core.springs import follow, glide
from motion.core.vectors import Vec3, between, cross, dot, length, put_vec, unit, vec
from motion.humanoid.context import TickContext
from motion.humanoid.limbs.clearance import out_of_itself
from motion.humanoid.limbs.hand_task import REACH, HandTask
from motion.humanoid.posture.angles import Angles, Signals
from motion.humanoid.root import Root
from motion.rig.figure import Figure, place_bone, place_upper_body, position_of, rotation_of, turn_bone
from motion.rig.proportions import Rig
from motion.rig.skeleton import CHEST, HIPS, SHOULDER, SPINE, UPPER_ARM, on_side, sign_of

QUICKEST_EFFORT_S = 0.3
EASY_REACH_ARMS = 0.9  # beyond this the trunk starts to lean
FURTHEST_LEAN_LEGS = 0.4
HANGING_REACH_ARMS, FLOOR_LEGS = 0.8, 1.0  # it stoops for anything lower, and the floor is this much lower

SEATED_LEGS = Vec3(0.0, -0.42, -0.46)  # about where sitting takes the shoulders
FLOOR_TWIST = 1.8

FULL_REACH_ARMS = 0.955  # the spine keeps the shoulder within this, whatever the mood does
SLACK_M = 0.45  # added to that without effort, so that the spine joins late and lets go early
HAND_ROOM_M = 0.07  # and the trunk this far from a held wrist
LAST_RESORT_ARMS, HIPS_GIVE_MOST_M = 0.97, 0.06
TWIST_SHARE, TILT_SHARE = 0.7, 0.85  # the spine gives less in these ways than in bending
SINKING_HALF_LIFE_S = 0.04
SHOULDER_GIVES_ARMS, STRETCH_HALF_LIFE_S = 0.12, 0.05
SPINE_PASSES, SHORTEST_LEVER_M = 4, 0.12
SPINE_GIVES_MOST, TRUNK_BENDS_MOST = 26.0 * DEGREE, 78.0 * DEGREE


@kernel
def ask_trunk_to_help(
    task: HandTask,
    side: int,
    root: Root,
    spared: float,
    moved: Vec3,
    rig: Rig,
    ctx: TickContext,
    signals: Signals,
) -> None:
    """Add this hand's share to the stoop, lean and twist that the controllers are offered.

    A supported posture has `moved` the shoulders, and the controllers are `spared` that share of the work.
    """
    effort = _make_effort(task, ctx.dt) * (1.0 - spared)
    if effort == 0.0:
        return
    shoulder = vec(rig.rest[on_side(UPPER_ARM, side)]) + SEATED_LEGS * (ctx.qualities.seated * rig.leg_length)
    to_lure = unrotate(yawed(root.heading), _lure(task) - vec(root.position)) - shoulder - moved
    standing = effort * (1.0 - ctx.qualities.seated)
    level_m = math.hypot(to_lure.x, to_lure.z)
    easy_m, hanging_m = EASY_REACH_ARMS * rig.arm_length, HANGING_REACH_ARMS * rig.arm_length

    too_low = soft_clamp((-to_lure.y - hanging_m) / rig.leg_length, 0.0, FLOOR_LEGS, 0.1)
    signals.stoop = max(signals.stoop, standing * soft_min(too_low, FLOOR_LEGS / 2, 0.3))
    signals.squat = max(signals.squat, standing * ramp(too_low, 0.0, FLOOR_LEGS))

    too_far = (math.hypot(level_m, max(to_lure.y, -hanging_m)) - easy_m) / rig.leg_length
    stretch = soft_clamp(too_far, 0.0, FURTHEST_LEAN_LEGS, 0.08) * effort * ramp(too_low, FLOOR_LEGS / 2, 0.0)
    signals.stretch_forward = max(signals.stretch_forward, stretch * max(to_lure.z, 0.0) / max(level_m, 0.2))
    signals.stretch_left += stretch * to_lure.x / max(level_m, 0.2)

    # The chest turns towards a target to one side, and sends the shoulder after one ahead or below.
    aside = soft_clamp(to_lure.x / rig.arm_length, -1.0, 1.0, 0.3)
    ahead = max(ramp(to_lure.z, 0.3 * easy_m, 1.4 * easy_m), FLOOR_TWIST * ramp(too_low, 0.4, FLOOR_LEGS))
    signals.stretch_twist += effort * (aside - sign_of(side) * ahead) / 2


@kernel
def _make_effort(task: HandTask, dt: float) -> float:
    """Ease the effort in or out, and the smoothed target from one target to the next."""
    idle = task.effort.trail.value < 1e-4
    half_life_s = max(task.effort_s, QUICKEST_EFFORT_S)
    effort = glide(task.effort, 1.0 if task.kind == REACH and not task.unaided else 0.0, half_life_s, dt)
    if effort > 0.0:
        for axis in range(3):
            smoothed_target = task.smoothed_target[axis]
            if idle:
                smoothed_target.value, smoothed_target.velocity = task.target[axis], 0.0
            follow(
                smoothed_target,
                task.target[axis] + task.foreseen[axis] if task.kind == REACH else smoothed_target.value,
                0.8 * half_life_s,
                dt,
            )
    return effort


@kernel
def _lure(task: HandTask) -> Vec3:
    return Vec3(task.smoothed_target[0].value, task.smoothed_target[1].value, task.smoothed_target[2].value)


@kernel
def spare_bend(angles: Angles) -> float:
    """How much further the spine may turn for a reach, in radians."""
    bent = math.hypot(angles.waist_pitch + angles.chest_pitch, 2.0 * (angles.waist_roll + angles.chest_roll))
    return soft_clamp(TRUNK_BENDS_MOST - bent * DEGREE, 0.0, SPINE_GIVES_MOST, 0.1)


@kernel
def bend_spine_to_reach(figure: Figure, task: HandTask, side: int, spare: float, in_touch: bool) -> float:
    """Make up what the controllers left short, and return the bend to spare.

    The trunk also keeps off the hand, except in a touch, where it must stay by the other actor.
    """
    effort = task.effort.trail.value
    smoothed_target = _lure(task)
    if effort < 1e-4:
        return spare
    reach_m = FULL_REACH_ARMS * figure.rig.arm_length + (1.0 - effort) * SLACK_M
    spare, withheld = spare * effort, spare * (1.0 - effort)
    for _ in range(SPINE_PASSES):
        shoulder = position_of(figure, on_side(UPPER_ARM, side))
        short_m = soft_max(
            length(smoothed_target - shoulder) - reach_m, 0.0, 0.03 + (1.0 - effort) * SLACK_M / 2
        )
        spare -= move_by_spine(figure, shoulder, unit(smoothed_target - shoulder) * short_m, spare)
        crowding = out_of_itself(figure, smoothed_target, HAND_ROOM_M, 1.0) * task.firmness.value
        spare -= move_by_spine(figure, smoothed_target, crowding * (-0.6 * (not in_touch)), spare)
    return spare + withheld


@kernel
def sink_to_reach(figure: Figure, task: HandTask, side: int, squat: float, dt: float) -> None:
    """On bent knees the hips are free to move, and make up the last of a reach to the floor."""
    effort = task.effort.trail.value
    if effort < 1e-4 or squat == 0.0:
        task.sunk.value = task.sunk.velocity = 0.0
        return
    to_lure = _lure(task) - position_of(figure, on_side(UPPER_ARM, side))
    reach_m = LAST_RESORT_ARMS * figure.rig.arm_length + (1.0 - effort) * SLACK_M
    short_m = soft_clamp(length(to_lure) - reach_m, 0.0, HIPS_GIVE_MOST_M, 0.015) * ramp(squat, 0.2, 0.6)
    # The shoulder leaps when a clip takes or leaves the trunk, since their join comes later in the tick.
    sunk_m = follow(task.sunk, short_m * effort, SINKING_HALF_LIFE_S, dt)
    put_vec(figure.position[HIPS], position_of(figure, HIPS) + unit(to_lure) * sunk_m)
    place_upper_body(figure)


@kernel
def move_by_spine(figure: Figure, point: Vec3, move: Vec3, spare: float) -> float:
    """Turn the spine to move a point that it carries, and return the angle used."""
    if dot(move, move) < 1e-12 or spare < 1e-6:
        return 0.0
    axis = cross(point - (position_of(figure, SPINE) + position_of(figure, CHEST)) * 0.5, unit(move))
    wanted = length(axis) * length(move) / (dot(axis, axis) + SHORTEST_LEVER_M**2)
    angle = spare * math.tanh(wanted / spare)
    for bone in (SPINE, CHEST):
        half = unrotate(rotation_of(figure, bone), unit(axis) * (angle / 2))
        half = Vec3(half.x, half.y * TWIST_SHARE, half.z * TILT_SHARE)
        turn_bone(figure, bone, quat(figure.local[bone]) * from_turn(half))
    place_upper_body(figure)
    return angle


@kernel
def swing_bone(figure: Figure, bone: int, point: Vec3, move: Vec3) -> None:
    """Turn a placed bone so as to move a point that it carries."""
    lever = point - position_of(figure, bone)
    axis = cross(lever, unit(move))
    turn = from_turn(axis * (length(move) / (dot(axis, axis) + 0.1 * dot(lever, lever))))
    own = rotation_of(figure, bone)
    turn_bone(figure, bone, quat(figure.local[bone]) * inverse(own) * turn * own)
    place_bone(figure, bone)


@kernel
def stretch_shoulder(figure: Figure, task: HandTask, side: int, is_held: bool, dt: float) -> None:
    """The shoulder goes after a hand that is held to someone, who may move faster than a trunk can follow."""
    arm, arm_m = on_side(UPPER_ARM, side), figure.rig.arm_length
    to_target = vec(task.target) - position_of(figure, arm)
    short_arms = soft_clamp(length(to_target) / arm_m - EASY_REACH_ARMS, 0.0, SHOULDER_GIVES_ARMS, 0.03)
    wanted = unit(to_target) * (short_arms * arm_m * is_held)
    put_vec(task.stretch, between(wanted, vec(task.stretch), 0.5 ** (dt / STRETCH_HALF_LIFE_S)))
    swing_bone(figure, on_side(SHOULDER, side), position_of(figure, arm), vec(task.stretch))
    place_bone(figure, arm)
