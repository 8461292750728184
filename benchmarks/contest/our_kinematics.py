"""The tick's own kinematics, alone: the trunk placed, the eyes aimed, four limbs solved, all 55 placed."""

import math
from typing import Any

import numpy as np

from benchmarks.contest.task import CENTRES, ENDS, RADIANS_A_TICK, RADIUS_M, RIG, seconds_each, targets
from benchmarks.kinematics import world_pose
from motion.core.compiled import kernel
from motion.core.rotations import IDENTITY, mirrored, pitched, yawed
from motion.core.vectors import FORWARD, Vec3, put_vec, sided, vec
from motion.humanoid.eyes.gaze import aim_eyes
from motion.humanoid.limbs.arm_pose import arm_limb, forearm_of, hand_of, reach_for, upper_arm_of
from motion.humanoid.limbs.legs import knee_points, pose_leg
from motion.humanoid.state import Body
from motion.rig.figure import Figure, place_bone, place_upper_body, position_of, turn_bone
from motion.rig.skeleton import BONE_COUNT, HAND, HIPS, LOWER_ARM, UPPER_ARM, on_side, sign_of
from server.stage.frame import POSE
from server.stage.kernel.compiler import compiled

ACTORS, TICKS = 100, 300


def solve(bodies: Any, centres: Any, first_phase: float) -> None:
    for row in range(len(bodies)):
        body, phase = bodies[row], first_phase + row
        circling = Vec3(math.sin(phase), math.cos(phase), 2 * math.sin(phase)) * RADIUS_M
        place_upper_body(body.figure)
        body.gaze.yaw = circling.x
        aim_eyes(body.gaze, body.figure, (0.0, 0.0), 0.0)
        for side in range(2):
            _solve_arm(body, side, vec(centres[2 * side]) + circling)
            put_vec(body.feet[side].ankle, vec(centres[2 * side + 1]) + circling)
            foot = body.feet[side]
            sole = yawed(foot.yaw) * pitched(foot.pitch)
            pose_leg(
                body.figure,
                side,
                vec(foot.ankle),
                knee_points(body.figure, foot, 0.0, 0.0),
                sole,
                foot.toe_bend,
            )
        _place_all(body.figure)


@kernel
def _place_all(figure: Figure) -> None:
    for bone in range(1, BONE_COUNT):
        place_bone(figure, bone)


@kernel
def _solve_arm(body: Body, side: int, wrist: Vec3) -> None:
    figure, pose, limb, sign = body.figure, body.arms[side].shown, arm_limb(body.figure, side), sign_of(side)
    to_wrist = sided(wrist - position_of(figure, on_side(UPPER_ARM, side)), sign)
    reach_for(pose, limb, to_wrist, FORWARD * -1.0, IDENTITY)
    turn_bone(figure, on_side(UPPER_ARM, side), mirrored(upper_arm_of(pose), sign))
    turn_bone(figure, on_side(LOWER_ARM, side), mirrored(forearm_of(pose, limb), sign))
    turn_bone(figure, on_side(HAND, side), mirrored(hand_of(pose, limb), sign))


class OurKinematics:
    def __init__(self) -> None:
        self._bodies, self._phase = np.zeros(ACTORS, Body.dtype), 0.0
        figures = self._bodies["figure"]
        figures["rig"], figures["local"], figures["rotation"] = RIG, IDENTITY, IDENTITY
        figures["position"][:, HIPS] = RIG.rest[HIPS]
        self._solve = compiled(solve, self._bodies, CENTRES, 0.0)

    def round(self) -> float:
        return seconds_each(self._step, TICKS) / ACTORS

    def error_m(self) -> float:
        poses = np.zeros(ACTORS, POSE)
        poses["hips"], poses["rotations"] = RIG.rest[HIPS], self._bodies["figure"]["local"]
        wanted = [targets(self._phase + row) for row in range(ACTORS)]
        return float(np.linalg.norm(world_pose(poses, RIG.offset)[0][:, ENDS] - wanted, axis=2).mean())

    def _step(self) -> None:
        self._phase += RADIANS_A_TICK
        self._solve(self._bodies, CENTRES, self._phase)
