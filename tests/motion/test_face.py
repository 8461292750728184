import tomllib

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from affect.emotions import EMOTIONS
from motion.core.formulas import DATA
from motion.rig.arkit import FACE_CHANNELS
from tests.acting import RATE, act, cue, held

NO_BLINKS = cue("gain", layer="blink", value=0)


def test_the_channels_are_in_live_links_order():
    assert len(set(FACE_CHANNELS)) == 52
    marks = {0: "eyeBlinkLeft", 13: "eyeWideRight", 17: "jawOpen", 23: "mouthSmileLeft", 43: "browInnerUp"}
    assert {index: FACE_CHANNELS[index] for index in marks} == marks


def test_there_are_at_least_26_distinct_action_units():
    muscles = tomllib.loads((DATA / "face.toml").read_text(encoding="utf-8"))["muscles"]
    assert len({muscle["unit"] for muscle in muscles.values()}) == len(muscles) >= 26


@pytest.mark.parametrize(
    ("emotion", "raised", "flat"),
    [
        ("joy", "mouthSmileLeft cheekSquintRight", "browDownLeft mouthFrownLeft"),
        ("distress", "browInnerUp mouthFrownLeft", "mouthSmileLeft eyeWideLeft"),
        ("anger", "browDownLeft eyeSquintRight", "browInnerUp mouthSmileLeft"),
        ("fear", "browInnerUp eyeWideLeft mouthStretchRight", "mouthSmileLeft"),
        ("surprise", "browOuterUpLeft eyeWideRight", "browDownLeft"),
        ("disgust", "noseSneerLeft mouthUpperUpLeft", "eyeWideLeft"),
    ],
)
def test_the_basic_emotions_play_their_emfacs_units(emotion, raised, flat):
    face = act(NO_BLINKS, held(emotion), seconds=8)  # a muscle may let go for a while
    assert min(np.median(face.face(channel)) for channel in raised.split()) > 0.45
    assert max(face.face(channel)[-1] for channel in flat.split()) < 0.15


def test_every_emotion_has_a_face_of_its_own():
    faces = [act(NO_BLINKS, held(emotion), seconds=2).poses["face"][-1] for emotion in EMOTIONS]
    expressive = ["Look" not in channel for channel in FACE_CHANNELS]
    assert pdist(np.array(faces)[:, expressive], "chebyshev").min() > 0.12


def test_a_smile_comes_quickly_goes_slowly_and_is_a_little_lopsided():
    smile = act(held("joy", intensity=0.6, at=1), cue("calm", at=4), seconds=8)
    left, right = smile.face("mouthSmileLeft"), smile.face("mouthSmileRight")
    onset, decay = np.argmax(left[RATE:] > 0.35), np.argmax(left[4 * RATE :] < 0.35)
    assert 3 < onset < 0.35 * RATE < decay
    assert 0.01 < abs(left - right)[2 * RATE : 4 * RATE].mean() < 0.12
    assert np.abs(np.diff(left)).max() < 0.08
