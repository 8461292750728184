"""An arm that reaches for, or points at, a place on the stage."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import (
    Quat,
    aimed,
    inverse,
    mirrored,
    normalised,
    put_quat,
    quat,
    rotate,
    turned,
    unrotate,
)
from motion.core.scalars import DEGREE, clamp, mix, soft_clamp, wrap
from motion.core.vectors import FORWARD, UP, Vec3, cross, dot, length, no_longer_than, sided, unit, vec
from motion.humanoid.context import Qualities, TickContext
from motion.humanoid.limbs.arm_pose import (
    ELBOW_STRAIGHTEST,
    ArmPose,
    arm_limb,
    hand_turn,
    keep_palm,
    reach_for,
    upper_arm_of,
)
from motion.humanoid.limbs.clearance import out_of_body
from motion.humanoid.limbs.controls import tap, work_offset
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from motion.humanoid.limbs.hand_task import HandTask
from motion.humanoid.limbs.ik import span_at
from motion.rig.figure import Figure, position_of, rotation_of
from motion.rig.skeleton import UPPER_ARM, UPPER_CHEST, on_side, sign_of

EASIEST_WAY = unit(Vec3(0.25, -0.3, 0.9))  # for an arm to point, in arm space
ELBOW_OUT, ELBOW_OUT_BY_FORCE, ELBOW_OUT_BY_OPENNESS = 0.55, 0.5, 0.2
STRAIGHTENS_HALF_LIFE_S, SNAPS_FROM = 0.05, 12.0 * DEGREE
ELBOW_ROOM_ARMS, ELBOW_SWINGS_PER_M = 0.08, 12.0
OPEN_TURN, OPEN_FLEX, OPEN_DEVIATION = 55.0 * DEGREE, -12.0 * DEGREE, -5.0 * DEGREE
POINT_ARMS, TIMID_POINT_ARMS, NEAREST_POINT_ARMS = 0.94, 0.72, 0.6
FINGERTIP_PALMS = 2.2
POINT_DROOP = 0.12  # the wrist rides below the line of sight
ACROSS_MOST, OUTWARD_MOST, DOWN_MOST, UP_MOST = 45.0 * DEGREE, 108.0 * DEGREE, 60.0 * DEGREE, 75.0 * DEGREE
POINT_SOFTNESS = 8.0 * DEGREE


@kernel
def _in_arm_space(figure: Figure, side: int, point: Vec3) -> Vec3:
    from_shoulder = point - position_of(figure, on_side(UPPER_ARM, side))
    return sided(unrotate(rotation_of(figure, UPPER_CHEST), from_shoulder), sign_of(side))


@kernel
def _elbow_direction(to_wrist: Vec3, qualities: Qualities) -> Vec3:
    """Down and out for the easiest way, and carried round from there, so that it never lies along the arm."""
    out = ELBOW_OUT + ELBOW_OUT_BY_FORCE * qualities.forceful
    out += ELBOW_OUT_BY_OPENNESS * (qualities.open - qualities.closed)
    outward = unit(cross(UP, EASIEST_WAY))
    way = unit(to_wrist)
    axis = cross(EASIEST_WAY, way)
    swing = normalised(Quat(axis.x, axis.y, axis.z, 1.001 + dot(EASIEST_WAY, way)))
    return rotate(swing, unit(outward * out + cross(outward, EASIEST_WAY)))


@kernel
def solve_reach(
    pose: ArmPose,
    task: HandTask,
    figure: Figure,
    side: int,
    target: Vec3,
    touches: bool,
    ctx: TickContext,
) -> None:
    limb = arm_limb(figure, side)
    sign = sign_of(side)
    chest = rotation_of(figure, UPPER_CHEST)
    to_wrist = _in_arm_space(figure, side, target + work_offset(task, ctx) if task.control else target)
    if touches:  # a quick hand must not snap its elbow straight
        least = mix(ELBOW_STRAIGHTEST, pose.elbow, 0.5 ** (ctx.dt / STRAIGHTENS_HALF_LIFE_S))
        if least > SNAPS_FROM:
            to_wrist = no_longer_than(to_wrist, span_at(limb, least))
    pole = unit(vec(task.elbow_way)) if task.has_elbow else _elbow_direction(to_wrist, ctx.qualities)
    hand = mirrored(inverse(chest) * quat(task.rotation), sign)
    reach_for(pose, limb, to_wrist, pole, hand)

    # The hand may not move, so an elbow that meets the body swings round the line from shoulder to wrist.
    elbow = rotate(chest, sided(rotate(upper_arm_of(pose), limb.upper), sign))
    elbow += position_of(figure, on_side(UPPER_ARM, side))
    push_m = length(out_of_body(figure, elbow, ELBOW_ROOM_ARMS * figure.rig.arm_length))
    if push_m > 0.0:
        upward = unit(cross(to_wrist, pole))
        pole += upward * min(push_m * ELBOW_SWINGS_PER_M, 1.5)
        reach_for(pose, limb, to_wrist, pole, hand)
    if touches:
        keep_palm(pose, limb, to_wrist, pole, hand, PALM_CENTRE_PALMS * figure.rig.palm_length)

    if not task.has_rotation:
        pose.turn, pose.flex, pose.deviation = OPEN_TURN, OPEN_FLEX, OPEN_DEVIATION
        put_quat(task.rotation, chest * mirrored(hand_turn(pose, limb), sign))
        task.has_rotation = task.arrived
    _shape_hand(pose, task)
    tap(pose, task, ctx)


@kernel
def solve_point(pose: ArmPose, task: HandTask, figure: Figure, side: int, qualities: Qualities) -> None:
    """A timid actor points with a bent arm. Nobody points through themselves."""
    rig = figure.rig
    to_target = _in_arm_space(figure, side, vec(task.target))
    middle = (OUTWARD_MOST - ACROSS_MOST) / 2
    down = math.asin(clamp(-unit(to_target).y, -1.0, 1.0))
    outward = middle + wrap(math.atan2(to_target.x, to_target.z) - middle)
    outward = soft_clamp(outward, -ACROSS_MOST, OUTWARD_MOST, POINT_SOFTNESS)
    way = rotate(turned(outward, soft_clamp(down, -UP_MOST, DOWN_MOST, POINT_SOFTNESS), 0.0), FORWARD)
    longest_m = mix(POINT_ARMS, TIMID_POINT_ARMS, max(qualities.closed, qualities.heavy)) * rig.arm_length
    short_of_target_m = length(to_target) - FINGERTIP_PALMS * rig.palm_length
    to_wrist = unit(way - UP * POINT_DROOP) * clamp(
        short_of_target_m, NEAREST_POINT_ARMS * rig.arm_length, longest_m
    )
    pole = _elbow_direction(to_wrist, qualities)
    # The back of the hand faces up and out.
    hand = aimed(way * max(length(to_target), 1.0) - to_wrist, unit(cross(to_wrist, pole)) - pole * 0.6)
    reach_for(pose, arm_limb(figure, side), to_wrist, pole, hand)
    _shape_hand(pose, task)


@kernel
def _shape_hand(pose: ArmPose, task: HandTask) -> None:
    for finger in range(5):
        pose.curl[finger] = task.curl[finger]
    pose.spread = task.spread
