import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.acting import RATE, act, cue, piece
from tests.limits import pops

ARM_UP = Rotation.from_euler("z", 60, degrees=True)
TIPPED = Rotation.from_euler("x", 20, degrees=True)


def test_an_outside_pose_takes_its_bones_and_hands_them_back_softly():
    posed = act(
        cue("pose", at=1, bones={"leftUpperArm": ARM_UP.as_quat().tolist()}),
        cue("stop", at=4),
        seconds=8,
        square=True,
    )
    free = act(cue("stop", at=4), seconds=8, square=True)
    assert (posed.local("leftUpperArm")[4 * RATE - 1] * ARM_UP.inv()).magnitude() < 1e-3
    assert posed.place("rightHand") == pytest.approx(free.place("rightHand"), abs=1e-6)
    assert posed.place("leftHand")[-1] == pytest.approx(free.place("leftHand")[-1], abs=1e-4)
    assert pops(posed) == {}


def test_half_a_weight_goes_half_way():
    bones = {"head": TIPPED.as_quat().tolist()}
    half, free = act(cue("pose", bones=bones, weight=0.5), seconds=3), act(seconds=3)
    assert (half.local("head")[-1] * TIPPED.inv()).magnitude() == pytest.approx(
        (free.local("head")[-1] * TIPPED.inv()).magnitude() / 2, abs=1e-3
    )


def test_it_enters_before_ik_so_the_feet_stay_planted():
    posed = act(cue("pose", at=0.5, bones={"hips": TIPPED.as_quat().tolist()}), seconds=3, square=True)
    assert posed.angles_deg("hips")[1, -1] == pytest.approx(20, abs=0.1)
    assert np.ptp(posed.place("leftToes"), axis=0).max() < 1e-4


def test_the_root_can_be_owned_from_outside():
    carried = act(cue("pose", at=0.5, position=[0.3, 0.5, 0.2], facing=90), seconds=4, square=True)
    feet = (carried.place("leftFoot")[-1] + carried.place("rightFoot")[-1]) / 2
    assert feet - carried.place("leftFoot")[0] * (0, 1, 0) == pytest.approx([0.3, 0.5, 0.2], abs=0.06)
    assert carried.angles_deg("hips")[0, -1] == pytest.approx(90, abs=8)


def test_a_pose_of_no_weight_hands_the_root_back_and_leaves_the_rest():
    cues = cue("pose", position=[0.5, 0]), cue("say", text="Off I go, then."), cue("pose", weight=0, at=0.5)
    assert act(*cues, cue("walk", to=[0, 1], at=0.6), seconds=5).outcomes("say", "walk") == ["done", "done"]


def test_an_outside_face_takes_only_its_channels_and_hands_them_back():
    posed = act(cue("pose", at=0.5, face={"cheekpuff": 0.8}), cue("pose", weight=0, at=2.5), seconds=5)
    free = act(seconds=5)
    assert posed.face("cheekPuff")[[0, round(2.4 * RATE), -1]] == pytest.approx([0, 0.8, 0], abs=1e-3)
    assert np.abs(np.diff(posed.face("cheekPuff"))).max() < 0.05
    assert posed.face("eyeBlinkLeft") == pytest.approx(free.face("eyeBlinkLeft"))


def test_speech_keeps_the_jaw_and_lips_of_an_outside_face_and_leaves_it_the_smile():
    line = cue("say", text="Maybe my papa might bump a map.", at=2)
    posed = act(cue("pose", face={"jawOpen": 0.9, "mouthClose": 0, "mouthSmileLeft": 0.6}), line, seconds=6)
    free = act(line, seconds=6)
    words = [round(e["time"] * RATE) for e in free.events if e["event"] == "speech.word"]
    speaking = slice(words[1], words[-1])
    for channel in ("jawOpen", "mouthClose"):
        assert posed.face(channel)[speaking] == pytest.approx(free.face(channel)[speaking], abs=0.02)
    assert posed.face("mouthSmileLeft")[speaking] == pytest.approx(0.6, abs=0.01)
    assert posed.face("jawOpen")[[RATE, -1]] == pytest.approx(0.9, abs=0.01)


def test_a_held_prop_goes_with_a_posed_arm():
    cup = piece("prop", "cup", position=[0.2, 1, 0.4]), cue("take", prop="cup", hand="left")
    posed = act(*cup, cue("pose", at=4, bones={"leftUpperArm": ARM_UP.as_quat().tolist()}), seconds=6)
    assert posed.place("leftHand")[-1, 1] > 1.4
    assert np.linalg.norm(posed.thing("cup")["position"][-1] - posed.place("leftHand")[-1]) < 0.2
