import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks, welch
from scipy.spatial.distance import pdist

from motion.humanoid.context import Gains
from tests.acting import RATE, act, cue, held

MINUTES = 6


@pytest.fixture(scope="module")
def idle():
    return act(seconds=60 * MINUTES)


def test_no_second_is_frozen(idle):
    for bone in ("head", "leftHand", "rightHand"):
        seconds = idle.place(bone).reshape(-1, RATE, 3)
        assert np.linalg.norm(np.ptp(seconds, axis=1), axis=1).min() > 0.0004


def test_no_stretch_repeats(idle):
    motion = idle.poses["rotations"][::6, :15].reshape(MINUTES * 600, -1)
    stretches = np.lib.stride_tricks.sliding_window_view(motion, 20, axis=0)[::2].reshape(-1, 20 * 60)
    starts_s = np.arange(len(stretches))[:, None] / 5
    apart = pdist(starts_s) >= 2
    # Of all pairs of two-second stretches, the most alike still differ by over half a degree somewhere.
    assert pdist(stretches, "chebyshev")[apart].min() > np.radians(0.5) / 2


def test_weight_shifts_are_few_and_come_in_bursts(idle):
    """As it was counted in people: the pelvis goes 0.04 leg lengths across the feet, and later turns back."""
    over_feet = idle.place("hips") - (idle.place("leftFoot") + idle.place("rightFoot")) / 2
    sideways = gaussian_filter1d(over_feet[:, 0] / idle.avatar.rig.leg_length, 0.4 * RATE)
    shifts = np.concatenate([find_peaks(sign * sideways, prominence=0.04)[0] for sign in (1, -1)])
    gaps_s = np.diff(np.sort(shifts)) / RATE
    assert 1 < len(shifts) / MINUTES < 6  # waiting people: 2.5
    assert gaps_s.min() < 4
    assert gaps_s.max() > 20


def test_breathing_is_at_a_resting_rate_and_quickens_with_fear():
    def per_minute(*cues):
        quiet = [cue("gain", layer=layer, value=0) for layer in ("noise", "sway", "gaze", "hands")]
        shoulder = act(*quiet, *cues, seconds=70).local("leftShoulder").as_rotvec()[10 * RATE :, 2]
        return len(find_peaks(shoulder, prominence=0.01)[0])

    assert 12 <= per_minute() <= 20 < per_minute(held("fear"))


def test_blinks_are_timed_like_peoples(idle):
    lids = idle.face("eyeBlinkLeft")
    peaks, found = find_peaks(lids, prominence=0.5, width=1, rel_height=0.9)
    closing_ms = np.median(peaks - found["left_ips"]) * 1000 / RATE
    opening_ms = np.median(found["right_ips"] - peaks) * 1000 / RATE
    assert 14 < len(peaks) / MINUTES < 24
    assert 45 < closing_ms < 100
    assert 1.4 < opening_ms / closing_ms < 3
    assert np.diff(peaks).std() > 0.5 * np.diff(peaks).mean()
    assert np.array_equal(lids, idle.face("eyeBlinkRight"))


def test_idle_motion_is_slow(idle):
    hertz, power = welch(idle.place("head")[:, 2], RATE, nperseg=2048)
    assert power[hertz > 2].sum() < 0.002 * power.sum()


def test_with_every_gain_at_zero_an_actor_is_still():
    silent = act(held("joy"), *(cue("gain", layer=layer, value=0) for layer in Gains.index), seconds=15)
    assert np.ptp(silent.places[10 * RATE :], axis=0).max() < 1e-5
    assert silent.poses["face"][10 * RATE :].max() < 0.1


@pytest.mark.parametrize("layer", Gains.index)
def test_each_gain_changes_the_performance(layer):
    line = cue("say", text="It was nothing.", at=10)
    usual, muted = (
        act(held("pride"), cue("gain", layer=layer, value=value), line, seconds=12).poses for value in (1, 0)
    )
    assert max(np.abs(usual[part] - muted[part]).max() for part in ("rotations", "face")) > 0.005
