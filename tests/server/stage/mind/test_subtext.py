import numpy as np
import pytest
from scipy.signal import find_peaks, periodogram

from tests.acting import RATE, act, cue, held
from tests.minds import after, trio

SMILE = cue("mask", emotion="anger", behind="joy")


@pytest.fixture(scope="module")
def scenes():
    look = cue("look", target=[0, 3])
    cues = {
        "hidden": [held("anger"), SMILE],
        "bare": [held("anger")],
        "front": [SMILE],
        "glad": [held("joy", intensity=0.62)],
    }
    return {name: act(look, *own, seconds=25, square=True) for name, own in cues.items()}


def settled(values):
    return values[2 * RATE :]


def test_it_smiles_and_the_anger_only_flashes(scenes):
    frown, smile = (settled(scenes["hidden"].face(name)) for name in ("browDownLeft", "mouthSmileLeft"))
    assert np.median(smile) > 0.5
    assert np.median(frown) < 0.25 * np.median(scenes["bare"].face("browDownLeft"))
    flashes, shape = find_peaks(frown, prominence=0.35, width=1)
    assert 3 <= len(flashes) <= 9
    assert shape["widths"].max() < 0.5 * RATE  # Ekman's bound for a micro expression
    assert smile[flashes].max() < 0.3


def test_with_nothing_to_hide_nothing_flashes(scenes):
    assert settled(scenes["front"].face("browDownLeft")).max() < 0.1


def test_a_put_on_smile_does_not_reach_the_eyes(scenes):
    put_on, real = (np.median(scenes[name].face("cheekSquintLeft")) for name in ("front", "glad"))
    assert put_on < 0.5 * real


def test_the_hands_clench_but_stay_down(scenes):
    hidden, front = scenes["hidden"], scenes["front"]
    for side in ("left", "right"):
        curls = [np.degrees(s.local(f"{side}MiddleProximal").magnitude()).mean() for s in (hidden, front)]
        assert curls[0] > curls[1] + 25
        assert (hidden.place(f"{side}Hand")[:, 1] < hidden.place("spine")[:, 1]).all()


def test_the_breath_quickens(scenes):
    def breaths_a_minute(scene):
        hz, power = periodogram(scene.local("upperChest").as_rotvec()[2 * RATE :, 0], RATE, nfft=8192)
        return 60 * hz[hz > 0.15][power[hz > 0.15].argmax()]

    assert breaths_a_minute(scenes["hidden"]) > 1.3 * breaths_a_minute(scenes["front"])


def test_the_eyes_drop_after_each_flash(scenes):
    hidden = scenes["hidden"]
    flashes, _ = find_peaks(hidden.face("browDownLeft")[:-RATE], prominence=0.35)
    pitch = hidden.angles_deg("leftEye")[1]
    assert (pitch[flashes + RATE // 3] > np.median(pitch) + 5).all()


def test_felt_and_shown_are_told_apart_until_the_mask_drops():
    stage = trio(held("anger"), held("reproach"), held("hope"), SMILE)
    after(stage)
    ada = stage.describe("ada")
    assert (set(ada["emotions"]), set(ada["shown"])) == ({"anger", "reproach", "hope"}, {"joy", "hope"})
    assert stage.why("ada", "joy") == ["Ada was directed to show joy, to hide anger."]
    after(stage, cue("mask", effort=0))
    ada = stage.describe("ada")
    assert (ada["shown"], ada["mask"]) == (ada["emotions"], None)
