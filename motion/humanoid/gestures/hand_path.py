"""The path of one hand through a gesture's keys."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import quat
from motion.core.vectors import FORWARD, ORIGIN, Vec3, cross, vec
from motion.humanoid.gestures.space import is_in_the_air
from motion.humanoid.gestures.timing import MAX_KEYS, Key, KeyTiming, share_done, write_timing
from motion.humanoid.limbs.arm_pose import ARM_CHANNELS, ELBOW_CHANNEL, FIRST_HAND_CHANNEL, ArmPose
from motion.humanoid.limbs.grips import curl_round, grip_shape, tip_in_hand
from motion.humanoid.limbs.hand_pose import HandPose, HandShape, solve_hand_pose, write_hand_pose
from motion.humanoid.limbs.hand_task import GESTURE, HandTask
from motion.humanoid.limbs.landmarks import Landmarks
from motion.rig.figure import Figure
from motion.world.props import HeldProp

# The joints move in turn, from the shoulder outward, so a stroke and its return make a loop.
SHOULDER_LEADS, WRIST_TRAILS_S = 0.6, 0.06
OTHER_HAND_LAG_S = 0.05  # two hands that keep exact time look like a puppet's
FIRST_MOVE_STRETCH = 1.3  # the arm is still arriving as the second movement begins


class HandPath(NumpyRecord):
    """A gesture's keys for one hand. The first is reached by the arm's own move, from wherever it was."""

    time_s: float
    end_s: float
    keys: int
    shoulder_leads: float
    in_the_air: bool  # all the way
    drawn: bool  # for speech, and not as it is written
    timings: Annotated[list[KeyTiming], MAX_KEYS]
    poses: Annotated[list[HandPose], MAX_KEYS]
    bows: Annotated[Floats, MAX_KEYS, 3]  # how far the middle of the way to each is from the straight


def write_path(
    task: HandTask, path: HandPath, role: int, keys: list[Key], end_s: float, shapes: dict[str, HandShape]
) -> None:
    # Hands that strike each other must keep time.
    task.strikes = any(key.impact for key in keys)
    lag_s = OTHER_HAND_LAG_S if role and not task.strikes else 0.0
    task.kind = GESTURE
    task.serial += 1
    task.move_s = keys[0].end_s * FIRST_MOVE_STRETCH + lag_s
    path.time_s, path.end_s = -lag_s, end_s
    path.shoulder_leads = 0.0 if task.strikes else SHOULDER_LEADS
    path.keys, path.in_the_air = len(keys), all(key.hands[role].drift > 0.0 for key in keys)
    path.drawn = any(key.bend for key in keys)
    for index, key in enumerate(keys):
        write_timing(path.timings[index], key)
        write_hand_pose(path.poses[index], key.hands[role], shapes)
        start, end = keys[max(index - 1, 0)].hands[role], key.hands[role]
        bend = key.bend if is_in_the_air(start) and is_in_the_air(end) else 0.0
        path.bows[index] = cross(FORWARD, Vec3(*end.at) - Vec3(*start.at)) * bend


def lead_with_prop(path: HandPath, prop: HeldProp, palm_m: float) -> None:
    """Have a path place the prop, and not the palm."""
    shape = grip_shape(curl_round(prop, palm_m))
    for pose in path.poses[: path.keys]:
        pose.has_tip = True
        pose.tip[:] = tip_in_hand(prop, palm_m, quat(pose.rotation))
        pose.curl[:], pose.spread = shape.curl, shape.spread


@kernel
def follow_path(
    goal: ArmPose,
    path: HandPath,
    drift: Vec3,
    figure: Figure,
    landmarks: Landmarks,
    side: int,
    scratch: list[ArmPose],
) -> None:
    """Start from the last key that is wholly reached, and add the share that is done of each move since."""
    key = 0
    while key + 1 < path.keys and path.timings[key + 1].end_s <= path.time_s - WRIST_TRAILS_S:
        key += 1
    bow = _bow_now(path, key)
    moved = bow + drift * path.poses[key].drift
    solve_hand_pose(scratch[key % 2], path.poses[key], moved, figure, landmarks, side)
    for i in range(ARM_CHANNELS):
        goal.values[i] = scratch[key % 2].values[i]
    while key + 1 < path.keys and path.timings[key + 1].start_s < path.time_s:
        key += 1
        before, after, timing = scratch[(key + 1) % 2], scratch[key % 2], path.timings[key]
        solve_hand_pose(after, path.poses[key], bow + drift * path.poses[key].drift, figure, landmarks, side)
        arm_share = share_done(timing, path.time_s)
        hand_share = arm_share if timing.impact else share_done(timing, path.time_s - WRIST_TRAILS_S)
        shoulder_share = arm_share * (1.0 + path.shoulder_leads * (1.0 - arm_share) * (not timing.stressed))
        for i in range(ARM_CHANNELS):
            share = (
                shoulder_share if i < ELBOW_CHANNEL else arm_share if i < FIRST_HAND_CHANNEL else hand_share
            )
            goal.values[i] += (after.values[i] - before.values[i]) * share


@kernel
def _bow_now(path: HandPath, reached: int) -> Vec3:
    bow = ORIGIN
    for key in range(reached + 1, path.keys):
        if path.timings[key].start_s < path.time_s:
            share = share_done(path.timings[key], path.time_s)
            bow += vec(path.bows[key]) * (4.0 * share * (1.0 - share))
    return bow
