import numpy as np
import pytest
from scipy.signal import welch

from common.errors import UserError
from motion.api import resting
from tests.acting import CAST, RATE, act, cue, held, piece, run, stage_with
from tests.limits import out_of_range, pops
from tests.skin import deepest_arm_joint, worst_slide_m


def condition(name, actor="ada", **fields):
    return cue("condition", actor, name=name, **fields)


def shaking(performance, between_hz):
    """The power of the shoulders' rise and turn in a band."""
    hz, power = welch(performance.place("leftUpperArm")[2 * RATE :], RATE, nperseg=4 * RATE, axis=0)
    return power[(between_hz[0] < hz) & (hz < between_hz[1])].sum()


@pytest.mark.parametrize("seated", [False, True])
@pytest.mark.parametrize(("number", "name"), list(enumerate(resting.CUED_CONDITIONS)))
def test_each_comes_and_goes_within_the_joints(number, name, seated):
    actor = CAST[number % 4]
    sitting = [piece("seat", "stool", position=[0, -0.4]), cue("sit", actor, on="stool")] * seated
    coming = condition(name, actor, amount=1, at=4), condition(name, actor, amount=0, at=16)
    acted = act(*sitting, *coming, seconds=20, actor=actor)
    assert out_of_range(acted) == [] and pops(acted) == {} and deepest_arm_joint(acted)[0] < 0
    assert seated or worst_slide_m(acted) < 0.003


@pytest.mark.parametrize(
    ("brought_on_by", "between_hz"),
    [
        (held("distress", intensity=1), (2.8, 4.5)),
        (condition("laughing"), (3.8, 5.6)),
        (condition("cold"), (7, 10)),
        (condition("out_of_breath"), (0.6, 1.1)),
        (held("anger", intensity=1), (6.5, 10)),
    ],
)
def test_a_fit_shakes_the_shoulders_at_its_own_rate(brought_on_by, between_hz):
    mild = {**brought_on_by, "intensity": 0.6} if brought_on_by["cue"] == "feel" else cue("calm")
    fit, plain = (act(it, cue("gain", layer="movement", value=0), seconds=16) for it in (brought_on_by, mild))
    assert shaking(fit, between_hz) > 5 * shaking(plain, between_hz)


def test_a_chin_near_tears_quivers_and_is_mastered():
    chin = act(held("distress", intensity=0.8), seconds=20).face("mouthShrugLower")[2 * RATE :]
    quiver = np.abs(np.diff(chin, 2))[: 17 * RATE].reshape(-1, RATE // 2).max(axis=1)
    assert quiver.max() > 0.02 and quiver.min() < 0.002


def test_conditions_are_described_until_they_end():
    stage = stage_with(cue("enter"), condition("Out of breath"), condition("cold", amount=0.3))
    run(stage, 0.1)
    assert stage.describe("ada")["conditions"] == {"cold": 0.3, "out_of_breath": 0.8}
    with pytest.raises(UserError, match="tired"):
        stage_with(cue("enter"), condition("tyred"))


@pytest.mark.parametrize("brought_on_by", [held("joy"), condition("laughing", amount=1)])
def test_the_hands_of_joy_and_laughter_hold_no_one_pose(brought_on_by):
    acted = act(brought_on_by, seconds=20)
    hand = acted.turn("upperChest").inv().apply(acted.place("rightHand") - acted.place("upperChest"))
    in_four_seconds = np.ptp(hand.reshape(-1, 4 * RATE, 3), axis=1).max(axis=1)
    assert in_four_seconds.min() > 0.1
