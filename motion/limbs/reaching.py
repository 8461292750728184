"""Reaching and pointing at places on the stage, and the help that the trunk gives."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import (
    aimed,
    from_turn,
    inverse,
    mirrored,
    put_quat,
    quat,
    rotate,
    unrotate,
    yawed,
)
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_max, soft_min
from motion.core.springs import follow, glide
from motion.core.vectors import UP, Vec3, cross, dot, length, sided, unit, vec
from motion.limbs.arm_pose import ArmPose, arm_limb, forearm_of, hand_of, reach_for, upper_arm_of
from motion.limbs.clearance import out_of_body
from motion.limbs.job import REACH, Job
from motion.moment import Moment
from motion.posture.angles import Signals
from motion.rig.figure import Figure, place_upper_body, position_of, rotation_of, turn_bone
from motion.rig.proportions import Rig
from motion.rig.skeleton import CHEST, SPINE, UPPER_ARM, UPPER_CHEST, on_side, sign_of
from motion.root import Root

EASY_REACH_ARMS = 0.9  # beyond this the trunk starts to lean
HANGING_REACH_ARMS, FLOOR_LEGS = 0.8, 1.1  # it stoops for anything lower, and the floor is this much lower
FULL_REACH_ARMS = 0.955  # the spine keeps the shoulder within this, whatever the mood does
MOST_STRETCH_M = 0.3
HAND_ROOM_M = 0.07  # the trunk keeps this far from a held wrist
QUICKEST_EFFORT_S = 0.3
OPEN_TURN, OPEN_FLEX = 55.0 * DEGREE, -12.0 * DEGREE
POINT_ARMS = 0.93


@kernel
def ask_trunk_to_help(job: Job, side: int, root: Root, rig: Rig, moment: Moment, signals: Signals) -> None:
    """Add this hand's share to the stoop, lean and twist that the controllers are offered."""
    idle = job.effort.trail.value < 1e-4
    half_life_s = max(job.effort_s, QUICKEST_EFFORT_S)
    effort = glide(job.effort, 1.0 if job.kind == REACH else 0.0, half_life_s, moment.dt)
    if effort == 0.0:
        return
    for axis in range(3):
        if idle:
            job.lure[axis].value, job.lure[axis].velocity = job.target[axis], 0.0
        follow(
            job.lure[axis],
            job.target[axis] if job.kind == REACH else job.lure[axis].value,
            0.8 * half_life_s,
            moment.dt,
        )

    to_lure = unrotate(yawed(root.heading), _lure(job) - vec(root.position)) - vec(
        rig.rest[on_side(UPPER_ARM, side)]
    )
    standing, easy_m = effort * (1.0 - moment.qualities.seated), EASY_REACH_ARMS * rig.arm_length
    level_m, hanging_m = math.hypot(to_lure.x, to_lure.z), HANGING_REACH_ARMS * rig.arm_length
    too_low = soft_clamp((-to_lure.y - hanging_m) / rig.leg_length, 0.0, FLOOR_LEGS, 0.1)
    too_far = soft_clamp(
        (math.hypot(level_m, max(to_lure.y, -hanging_m)) - easy_m) / rig.leg_length, 0.0, 0.4, 0.08
    )
    stretch = too_far * standing * ramp(too_low, 0.5 * FLOOR_LEGS, 0.0) / max(level_m, 0.2)
    signals.stoop = max(signals.stoop, standing * soft_min(too_low, 0.5 * FLOOR_LEGS, 0.3))
    signals.squat = max(signals.squat, standing * ramp(too_low, 0.0, FLOOR_LEGS))
    signals.stretch_forward += stretch * max(to_lure.z, 0.0)
    signals.stretch_left += stretch * to_lure.x
    # The chest turns towards a target that is off to one side, and sends the shoulder after one that is ahead.
    aside, ahead = (
        soft_clamp(to_lure.x / rig.arm_length, -1.0, 1.0, 0.3),
        ramp(to_lure.z, 0.3 * easy_m, 1.4 * easy_m),
    )
    signals.stretch_twist += effort * (aside - sign_of(side) * ahead) / 2


@kernel
def _lure(job: Job) -> Vec3:
    return Vec3(job.lure[0].value, job.lure[1].value, job.lure[2].value)


@kernel
def bend_spine_to_reach(figure: Figure, job: Job, side: int) -> None:
    """Make up whatever the controllers left short, and keep the trunk off the hand. The upper body is placed."""
    effort, lure = job.effort.trail.value, _lure(job)
    if effort < 1e-4:
        return
    for _ in range(3):
        shoulder = position_of(figure, on_side(UPPER_ARM, side))
        short_m = soft_max(length(lure - shoulder) - FULL_REACH_ARMS * figure.rig.arm_length, 0.0, 0.03)
        _move_by_spine(
            figure, shoulder, unit(lure - shoulder) * (min(short_m, MOST_STRETCH_M / 3) * effort**2)
        )
        _move_by_spine(figure, lure, out_of_body(figure, lure, HAND_ROOM_M) * (-0.6 * job.firmness.value))


@kernel
def _move_by_spine(figure: Figure, point: Vec3, move: Vec3) -> None:
    if dot(move, move) < 1e-12:
        return
    lever = point - (position_of(figure, SPINE) + position_of(figure, CHEST)) * 0.5
    axis = cross(lever, unit(move))
    half = axis * (0.5 * length(move) / (dot(axis, axis) + 0.12**2))
    for bone in (SPINE, CHEST):
        turn_bone(
            figure, bone, quat(figure.local[bone]) * from_turn(unrotate(rotation_of(figure, bone), half))
        )
    place_upper_body(figure)


@kernel
def _in_arm_space(figure: Figure, side: int, point: Vec3) -> Vec3:
    from_shoulder = point - position_of(figure, on_side(UPPER_ARM, side))
    return sided(unrotate(rotation_of(figure, UPPER_CHEST), from_shoulder), sign_of(side))


@kernel
def _elbow_direction(to_wrist: Vec3, moment: Moment) -> Vec3:
    """Down for a high hand, back for a low one, and further out across the body or in a forceful mood."""
    way, qualities = unit(to_wrist), moment.qualities
    out = 0.55 + 0.5 * qualities.forceful + 0.2 * qualities.open - 0.2 * qualities.closed + max(-way.x, 0.0)
    return Vec3(
        out * (1.0 - 0.8 * max(way.x, 0.0)),
        -1.0 + 0.7 * abs(way.y),
        0.9 * way.y + 0.5 * max(-way.x, 0.0) - 0.1,
    )


@kernel
def solve_reach(pose: ArmPose, job: Job, figure: Figure, side: int, moment: Moment) -> None:
    limb, sign, chest = arm_limb(figure, side), sign_of(side), rotation_of(figure, UPPER_CHEST)
    to_wrist = _in_arm_space(figure, side, vec(job.target))
    hand = mirrored(inverse(chest) * quat(job.rotation), sign)
    reach_for(pose, limb, to_wrist, _elbow_direction(to_wrist, moment), hand)
    # The hand may not move, so an elbow that meets the body swings round the line from shoulder to wrist.
    elbow = rotate(upper_arm_of(pose), limb.upper)
    on_stage = position_of(figure, on_side(UPPER_ARM, side)) + rotate(chest, sided(elbow, sign))
    push = sided(unrotate(chest, out_of_body(figure, on_stage, 0.08 * figure.rig.arm_length)), sign)
    if dot(push, push) > 0.0:
        pole = unit(_elbow_direction(to_wrist, moment)) + push * 12.0
        reach_for(pose, limb, to_wrist, pole, hand)

    if not job.has_rotation:
        pose.turn, pose.flex, pose.deviation = OPEN_TURN, OPEN_FLEX, -5.0 * DEGREE
        put_quat(
            job.rotation,
            chest * mirrored(upper_arm_of(pose) * forearm_of(pose, limb) * hand_of(pose, limb), sign),
        )
        job.has_rotation = job.arrived
    _shape_hand(pose, job)


@kernel
def solve_point(pose: ArmPose, job: Job, figure: Figure, side: int, moment: Moment) -> None:
    """A timid actor points with a bent arm. Nobody points through themselves."""
    to_target = _in_arm_space(figure, side, vec(job.target))
    behind = ramp(-unit(to_target).z, -0.3, 0.6)
    way = unit(to_target)
    way = unit(Vec3(mix(max(way.x, -0.65), 1.0, behind), clamp(way.y, -0.8, 0.9), max(way.z, -0.15)))
    extent = (
        POINT_ARMS
        - 0.22 * max(moment.qualities.closed, moment.qualities.heavy)
        + 0.04 * moment.qualities.forceful
    )
    extent_m = clamp(
        length(to_target) - 2.2 * figure.rig.palm_length,
        0.6 * figure.rig.arm_length,
        extent * figure.rig.arm_length,
    )
    to_wrist = unit(way - UP * 0.12) * extent_m
    line = unit(way * max(length(to_target), 1.0) - to_wrist)
    back_of_hand = UP + unit(cross(UP, way)) * 0.6
    reach_for(
        pose, arm_limb(figure, side), to_wrist, _elbow_direction(to_wrist, moment), aimed(line, back_of_hand)
    )
    _shape_hand(pose, job)


@kernel
def _shape_hand(pose: ArmPose, job: Job) -> None:
    for finger in range(5):
        pose.curl[finger] = job.curl[finger]
    pose.spread = job.spread
