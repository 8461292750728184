import numpy as np
import pytest

from tests.acting import RATE, Performance, act, angle_deg, cue, held


def miss_deg(performance, target, eye="leftEye"):
    return angle_deg(performance.turn(eye).apply([0, 0, 1]), target - performance.place(eye))


@pytest.mark.parametrize("target", [(2, 1.5, 2), (-3, 1.2, -1), (0.3, 0.6, 1.2), (0, 1.5, 0.6), (-1, 2.6, 2)])
def test_both_eyes_rest_on_the_target(target):
    looking = act(cue("look", target=list(target)), seconds=8)
    for eye in ("leftEye", "rightEye"):
        assert miss_deg(looking, np.array(target), eye)[2 * RATE :].max() < 1.5


def test_eyes_lead_the_head_and_the_head_leads_the_chest():
    turn = act(cue("gain", layer="movement", value=0), cue("look", target=[3, 1], at=1), seconds=5)

    def half_way(bone):
        yaw = turn.angles_deg(bone)[0, RATE:] - turn.angles_deg(bone)[0, RATE]
        return np.argmax(yaw > yaw[-1] / 2), yaw[-1]

    (eyes_at, eyes), (head_at, head), (chest_at, chest) = map(half_way, ("leftEye", "head", "upperChest"))
    assert eyes_at < head_at < chest_at
    assert eyes > head > 2 * chest > 20


@pytest.mark.parametrize("ticks", range(1, 9))
def test_a_new_target_waits_for_the_saccade_in_flight(ticks):
    looks = cue("look", target=[0.8, 1.5, 2], at=1), cue("look", target=[-1.2, 1.5, 2], at=1 + ticks / RATE)
    yaw = act(cue("gain", layer="movement", value=0), *looks, seconds=2).angles_deg("leftEye")[0]
    assert abs(np.diff(yaw)).max() < 700 / RATE and yaw[-1] < -25  # the fastest that eyes turn


def test_a_saccade_follows_the_main_sequence():
    sideways = float(4 * np.tan(np.radians(20)))
    quiet = cue("gain", layer="gaze", value=0)
    glance = act(quiet, cue("look", target=[0, 4]), cue("look", target=[sideways, 4], at=2), seconds=3)
    speed = np.abs(np.diff(glance.angles_deg("leftEye")[0, RATE:])) * RATE
    assert (speed > 30).sum() == round((0.021 + 0.0022 * 20) * RATE)
    assert 350 < speed.max() < 550


def test_a_listener_mostly_looks_at_the_other_and_the_ashamed_do_not():
    def share_looking(*cues):
        pair = [cue("enter"), cue("enter", "theo", position=[0.5, 1.5]), cue("look", target="theo")]
        listener = act(*pair, *cues, seconds=120)
        return np.mean(miss_deg(listener, Performance(listener.frames, "theo").place("leftEye")) < 7)

    assert 0.7 < share_looking() < 0.93
    assert share_looking(held("shame")) < 0.25


def test_a_steady_look_does_not_leave_even_in_shame():
    target = np.array([0, 1.0, 3])
    looking = act(held("shame", intensity=0.6), cue("look", target=target.tolist(), steady=True), seconds=20)
    assert miss_deg(looking, target)[2 * RATE :].max() < 2


@pytest.mark.parametrize("target", [(0, 1.5, -3), (0, 9, 0.1), (0, 1.55, 0.1), (0, 0, 0)])
def test_awkward_targets_leave_the_head_quiet(target):
    looking = act(
        cue("look", target=list(target)), cue("gain", layer="noise", value=0), seconds=20, square=True
    )
    head = looking.turn("head")[4 * RATE :]
    assert np.degrees((head[1:] * head[:-1].inv()).magnitude()).max() * RATE < 15


def test_looking_left_moves_the_lids_left():
    glance = act(cue("look", target=[3, 1.2]), seconds=2)
    assert min(glance.face("eyeLookOutLeft")[-1], glance.face("eyeLookInRight")[-1]) > 0.2
    assert glance.face("eyeLookInLeft")[-1] == glance.face("eyeLookOutRight")[-1] == 0
