"""Angles that never flip, and reduction that keeps its bound, on motion wilder than any actor's."""

from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from benchmarks.kinematics import world_pose
from motion.rig.quaternions import IDENTITY, slerp, without_flips
from motion.rig.skeleton import BONES, PARENTS
from server.avatars.registry import built_in_avatar
from server.exports.animation.eulers import Eulers
from server.exports.animation.motion import Motion
from server.exports.animation.reduction import reduce_motion, thin
from server.exports.animation.skeleton import Skeleton
from server.stage.frame import POSE, UNIT_STEPS

ORDERS = ["".join(axes) for axes in permutations("XYZ")]


def followed(order, turns):
    """In several stretches, after the rounding that a take gives, and with either sign."""
    signs = np.random.default_rng(0).choice([-1, 1], (len(turns), 1))
    stored = Rotation.from_quat(np.rint(turns.as_quat() * UNIT_STEPS) * signs).as_quat()
    eulers = Eulers([order])
    return np.vstack([eulers.follow(stretch[:, None])[:, 0] for stretch in np.array_split(stored, 7)])


@pytest.mark.parametrize("order", ORDERS)
def test_angles_run_on_through_gimbal_lock_and_many_turns(order):
    steps = np.arange(1800.0)
    # The middle angle lands exactly on 90 and 270 degrees, again and again.
    angles = np.stack([20 + 0.7 * steps, 2 * steps, -30 - 1.3 * steps], axis=1)
    found = followed(order, Rotation.from_euler(order, angles, degrees=True))
    assert found == pytest.approx(angles, abs=1)


@pytest.mark.parametrize("order", ORDERS)
def test_angles_hold_still_in_gimbal_lock(order):
    angles = np.stack([np.full(300, 40.0), np.minimum(np.arange(300.0), 90), np.full(300, 10.0)], axis=1)
    noise = Rotation.from_rotvec(np.random.default_rng(1).normal(0, 4e-5, (300, 3)))
    found = followed(order, Rotation.from_euler(order, angles, degrees=True) * noise)
    assert found == pytest.approx(angles, abs=1)


@pytest.mark.parametrize("order", ORDERS)
def test_angles_give_back_any_rotation(order):
    turns = Rotation.from_quat(np.random.default_rng(2).normal(size=(500, 4)))
    found = followed(order, turns)
    assert (Rotation.from_euler(order, found, degrees=True) * turns.inv()).magnitude().max() < 1e-4
    assert (Rotation.from_quat(Eulers([order]).turns(found)) * turns.inv()).magnitude().max() < 1e-4


def test_quaternions_stay_on_one_side_through_many_turns():
    turns = Rotation.from_rotvec(np.outer(np.arange(2000), [0.01, 0.05, 0])).as_quat(canonical=True)
    first = without_flips(turns[:700], IDENTITY)
    found = np.vstack([first, without_flips(turns[700:], first[-1])])
    assert abs(found) == pytest.approx(abs(turns)) and abs(np.diff(found, axis=0)).max() < 0.03


def test_thinning_keeps_only_the_corners():
    bent = np.interp(np.arange(100), [0, 30, 31, 99], [0, 3, -1, -1])
    keys = thin(np.stack([bent, np.ones(100)], axis=1)[..., None], 1e-6)
    assert [np.flatnonzero(column).tolist() for column in keys.T] == [[0, 30, 31, 99], [0, 99]]
    assert thin(np.zeros((1, 2, 3)), 1).all()


@pytest.mark.parametrize("tolerance_m", [0.0005, 0.01])
def test_reduction_holds_when_every_bone_errs_the_same_way(tolerance_m):
    offsets, frames = np.array(built_in_avatar("kofi").rig.offset), np.arange(240)
    wave = 0.2 * np.sin(frames / 40)
    turns = np.repeat(Rotation.from_rotvec(np.outer(wave, [0, 0, 1])).as_quat()[:, None], len(BONES), axis=1)
    shifts = np.outer(wave, [1, 0, 0])[:, None]
    skeleton = Skeleton(BONES, BONES, tuple(PARENTS.tolist()), offsets)
    shift_keys, turn_keys = reduce_motion(
        skeleton,
        Motion(None, shifts, turns, None),
        tolerance_m,
        lambda spans: slerp(*spans.ends(turns), spans.share),
    )
    whole, reduced = np.zeros((2, len(frames)), POSE)
    whole["hips"], whole["rotations"] = shifts[:, 0], turns
    reduced["hips"][:, 0] = np.interp(frames, frames[shift_keys[:, 0]], wave[shift_keys[:, 0]])
    for bone, keys in enumerate(turn_keys.T):
        kept = Slerp(frames[keys], Rotation.from_quat(turns[keys, bone]))
        reduced["rotations"][:, bone] = kept(frames).as_quat()
    strays_m = np.linalg.norm(world_pose(whole, offsets)[0] - world_pose(reduced, offsets)[0], axis=2)
    assert 0.5 * tolerance_m < strays_m.max() < tolerance_m + 1e-6
    assert turn_keys.mean() < 0.5
