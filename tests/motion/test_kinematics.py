"""Forward kinematics and quaternions on arrays, against SciPy."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from benchmarks.kinematics import world_pose
from motion.rig.kinematics import forward_kinematics, posed
from motion.rig.quaternions import IDENTITY, UP, about, heading, slerp, unit
from motion.rig.skeleton import BONE_COUNT
from server.stage.frame import POSE


def test_poses_are_placed_alike_over_any_leading_axes():
    dice, poses = np.random.default_rng(0), np.zeros(6, POSE)
    poses["hips"] = dice.normal(size=(6, 3))
    poses["rotations"] = unit(dice.normal(size=(6, BONE_COUNT, 4)))
    offsets = dice.normal(size=(BONE_COUNT, 3))
    places, turns = world_pose(poses, offsets)
    axes = np.stack([turn.inv().as_matrix() for turn in turns], axis=1)
    for chosen in (4, np.arange(6), np.arange(6).reshape(2, 3)):
        found_places, found_axes = posed(offsets, poses[chosen])
        assert found_places == pytest.approx(places[chosen])
        assert found_axes == pytest.approx(axes[chosen])


def test_another_skeleton_may_move_several_of_its_first_bones():
    turns = np.array([about(UP, np.array(np.pi / 2)), IDENTITY, IDENTITY, IDENTITY])
    offsets = np.array([[9.0, 9, 9], [9, 9, 9], [0, 0, 1], [0, 1, 0]])
    places, _ = forward_kinematics(offsets, np.array([[1.0, 0, 0], [0, 0, 2]]), turns, (-1, 0, 1, 0))
    assert places == pytest.approx(np.array([[1, 0, 0], [3, 0, 0], [4, 0, 0], [1, 1, 0]]))


def test_slerp_turns_evenly_and_a_heading_ignores_a_lean():
    ends = Rotation.from_euler("YX", [(0.2, 0.0), (1.4, 0.5)])
    start, end = ends.as_quat()
    assert slerp(start, end, 0.3) == pytest.approx(Slerp([0, 1], ends)(0.3).as_quat())
    assert slerp(start, start, 0.3) == pytest.approx(start)
    assert heading(end) == pytest.approx(1.4)
