import numpy as np
import pytest
from scipy.optimize import lsq_linear

from motion.core import solver
from motion.humanoid.posture.angles import JOINT_COUNT
from motion.humanoid.posture.table import load_controllers
from tests.acting import CAST, SIX_FEELINGS, act, cue, held

AHEAD = cue("look", target=[0, 4])


@pytest.mark.parametrize("seed", range(8))
def test_the_solver_finds_scipys_bounded_least_squares_answer(seed):
    random, controllers, equations = (
        np.random.default_rng(seed),
        load_controllers()[0],
        solver.Equations.new(),
    )
    rows, targets = list(np.sqrt(solver.EASE_WEIGHT) * np.eye(JOINT_COUNT)), [0.0] * JOINT_COUNT
    solver.clear_wishes(equations, controllers.joints)
    for controller in controllers.each[: controllers.count]:
        measure, wanted, weight = controller.measure, random.normal(0, 5 + 6 * seed), random.uniform(0.05, 20)
        solver.add_wish(equations, measure, wanted, weight)
        rows.append(np.bincount(measure.source, measure.gain, JOINT_COUNT) * np.sqrt(weight))
        targets.append(wanted * np.sqrt(weight))
    angles, limits = (
        np.zeros(JOINT_COUNT),
        (controllers.joints.low, controllers.joints.high),
    )
    solver.settle(equations, controllers.joints, angles)
    assert angles == pytest.approx(lsq_linear(np.array(rows), targets, limits, "bvls", 1e-14).x, abs=0.02)


def test_each_feeling_carries_the_body_in_the_published_way():
    calm, joy, distress, anger, fear, pride, shame = (
        act(AHEAD, *cues, seconds=3) for cues in ([], *([held(emotion)] for emotion in SIX_FEELINGS))
    )

    def head_down(performance):
        return performance.angles_deg("head")[1, -1] - calm.angles_deg("head")[1, -1]

    def chest_forward(performance):
        return performance.place("neck")[-1, 2] - calm.place("neck")[-1, 2]

    assert max(head_down(joy), head_down(pride)) < -5
    assert min(head_down(distress), head_down(shame)) > 18
    assert chest_forward(anger) > 0.07
    assert max(chest_forward(fear), chest_forward(pride)) < -0.015
    assert fear.bend_deg("leftUpperLeg", "leftLowerLeg", "leftFoot")[-1] > 22
    for side in ("left", "right"):
        assert joy.place(f"{side}Hand")[-1, 1] > joy.place("neck")[-1, 1]
        assert fear.place(f"{side}Hand")[-1, 1] > fear.place(f"{side}LowerArm")[-1, 1]
        assert anger.bend_deg(f"{side}Hand", f"{side}MiddleProximal", f"{side}MiddleIntermediate")[-1] > 70


@pytest.mark.parametrize("actor", CAST)
def test_at_ease_the_arms_hang_and_the_fingers_curl(actor):
    idle = act(seconds=20, actor=actor, square=True)
    for side in ("left", "right"):
        upper_arm = idle.place(f"{side}LowerArm") - idle.place(f"{side}UpperArm")
        assert (upper_arm[:, 1] / np.linalg.norm(upper_arm, axis=1)).max() < -np.cos(np.radians(18))
        assert idle.bend_deg(f"{side}UpperArm", f"{side}LowerArm", f"{side}Hand").min() > 10
        assert idle.bend_deg(f"{side}Hand", f"{side}RingProximal", f"{side}RingIntermediate").min() > 12


def test_the_weight_stays_over_the_feet_in_every_lean():
    for emotion in SIX_FEELINGS:
        leaning = act(AHEAD, held(emotion, intensity=1), seconds=3)
        # Dempster's shares of body mass, at the middle of each segment.
        mass = {"spine": 0.25, "upperChest": 0.35, "head": 0.08, "hips": 0.1}
        mass |= {"leftLowerLeg": 0.11, "rightLowerLeg": 0.11}
        centre = sum(share * leaning.place(bone)[-1, 2] for bone, share in mass.items())
        along = [leaning.place(side + bone)[-1, 2] for side in ("left", "right") for bone in ("Foot", "Toes")]
        assert min(along) - 0.05 < centre < max(along), emotion
