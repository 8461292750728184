from functools import cache

import numpy as np
import pytest
from scipy.signal import find_peaks

from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from server.library.catalogue import built_in_library
from tests.acting import RATE, Performance, act, cue, held, outcome_events, run, squared, stage_with
from tests.skin import deepest_arm_joint, gap_between_arms

GESTURES = sorted(built_in_library().gesture)
SHORT_AND_TALL = ("mei", "kofi")
SIDES = ("left", "right")
SETTLING_S = 1.5  # the trunk and a hanging arm go on for a moment after a gesture is done


def gesture(name, actor="ada", **fields):
    return cue("gesture", actor, name=name, id="gesture", **fields)


def outcomes(events, label="gesture"):
    return [event.get("reason", event["event"]) for event in events if event.get("id") == label]


def until_done(name, actor, *before, seed=0, **fields):
    """A gesture to its end and a little after, with the eyes kept to the front."""
    look = cue("look", actor, target=[0, 4], steady=True)
    stage = stage_with(
        *squared([cue("enter", actor)]), look, *before, gesture(name, actor, **fields), seed=seed
    )
    frames = [stage.step()]
    while not outcomes(outcome_events(frames[-1:])):
        assert stage.time < 12
        frames.append(stage.step())
    return Performance(frames + run(stage, SETTLING_S), actor)


@cache
def undisturbed(actor):
    return act(cue("look", actor, target=[0, 4], steady=True), seconds=13, actor=actor, square=True)


def height_above_hips(performance, side):
    return (performance.place(f"{side}Hand") - performance.place("hips"))[:, 1]


def palm(performance, side):
    centre = np.multiply(PALM_CENTRE_PALMS, (1 if side == "left" else -1, 1, 1))
    hand = f"{side}Hand"
    return performance.place(hand) + performance.turn(hand).apply(centre * performance.avatar.rig.palm_length)


FACIAL = {
    "acknowledge",
    "ponder",
    "pucker",
    "kiss_long",
    "beam",
    "chew",
    "swallow",
    *(name for name, gesture in built_in_library().gesture.items() if gesture.as_answer),
}


@pytest.mark.parametrize("actor", SHORT_AND_TALL)
@pytest.mark.parametrize("name", GESTURES)
def test_every_gesture_moves_smoothly_outside_the_body_and_returns_to_rest(name, actor):
    performance = until_done(name, actor)
    at_rest = undisturbed(actor).places[: len(performance.frames)]
    away_m = np.linalg.norm(performance.places - at_rest, axis=2).max(axis=1)
    assert outcomes(performance.events) == ["cue.done"]
    # A listener's answers are mostly in the face.
    face = performance.poses["face"] - undisturbed(actor).poses["face"][: len(away_m)]
    assert away_m.max() > 0.02 or (name in FACIAL and abs(face).max() > 0.2)
    assert away_m[-1] < 0.01
    assert performance.acceleration().max() < 75
    assert deepest_arm_joint(Performance(performance.frames[::4], actor))[0] < 0


@pytest.mark.parametrize("emotion", ["anger", "joy"])
@pytest.mark.parametrize("name", ["flinch", "cheer", "clap", "me"])
def test_the_briskest_gestures_are_not_flung_at_full_feeling(name, emotion):
    performance = until_done(name, "kofi", held(emotion, "kofi", 1.0), size=1.5, at=1)
    assert performance.acceleration().max() < 100


@pytest.mark.parametrize("name", ["facepalm", "think", "adjust_glasses"])
def test_a_hand_comes_to_theos_face_and_not_through_it(name):
    depth = deepest_arm_joint(Performance(until_done(name, "theo").frames[::2], "theo"), ["head"])[0]
    assert -0.05 < depth < 0  # measured at the last joints of the fingers, not their tips


def test_no_two_performances_are_alike_but_a_seed_repeats():
    def two_offers(seed):
        still = cue("gain", layer="noise", value=0)
        return act(still, gesture("offer", at=1), gesture("offer", at=5), seconds=9, seed=seed)

    performance = two_offers(1)
    wrist = (
        performance.turn("upperChest").inv().apply(performance.place("rightHand") - performance.place("neck"))
    )
    assert 0.01 < np.linalg.norm(wrist[round(2.1 * RATE)] - wrist[round(6.1 * RATE)]) < 0.12
    assert np.array_equal(two_offers(1).places, performance.places)


def test_a_wave_has_the_pace_and_sweep_of_recorded_ones_and_the_wrist_trails():
    periods, sweeps, lags = [], [], []
    for seed in range(4):
        performance = until_done("wave", "ada", seed=seed)
        arm_out = -performance.place("rightHand")[:, 0]
        hand_out = performance.local("rightHand").apply([1, 0, 0])[:, 2]
        first, second = find_peaks(arm_out, prominence=0.08)[0][:2]
        periods.append((second - first) / RATE)
        sweeps.append(np.ptp(arm_out[first:second]))
        lags.append(np.argmax(hand_out[first - 10 : first + 10]) - 10)
    assert 1.4 < 1 / np.mean(periods) < 1.9
    assert 0.15 < np.mean(sweeps) < 0.30
    assert 2 <= np.mean(lags) <= 7


@pytest.mark.parametrize("name", ["big", "cheer", "beckon"])
def test_a_stroke_is_an_arc_with_a_bell_of_speed(name):
    performance = until_done(name, "ada", cue("gain", layer="talk", value=0))  # the arm alone
    wrist = performance.place("rightHand") - performance.place("upperChest")
    speed = np.linalg.norm(np.diff(wrist, axis=0), axis=1)
    start, end = find_peaks(-speed, prominence=0.3 / RATE)[0][:2]
    end = start + np.flatnonzero(speed[start:end] > 0.06 * speed[start:end].max())[-1] + 1  # before any hold
    assert speed[start:end].sum() / np.linalg.norm(wrist[end] - wrist[start]) > 1.03
    assert 1.4 < speed[start:end].max() / speed[start:end].mean() < 2.0


@pytest.mark.parametrize("name", ["shrug", "big", "cheer", "hands_on_hips"])
def test_two_hands_are_not_mirror_images(name):
    performance = until_done(name, "ada")
    to_chest = performance.turn("upperChest").inv()
    left, right = (to_chest.apply(performance.place(f"{s}Hand") - performance.place("neck")) for s in SIDES)
    assert np.linalg.norm(left - right * (-1, 1, 1), axis=1)[RATE] > 0.02


@pytest.mark.parametrize("actor", SHORT_AND_TALL)
def test_palms_meet_in_a_clap_and_do_not_pass(actor):
    performance = until_done("clap", actor)
    between = palm(performance, "right") - palm(performance, "left")
    distance = np.linalg.norm(between, axis=1)
    claps = find_peaks(-distance, height=-0.05, prominence=0.05)[0]
    assert 4 <= len(claps) <= 7
    assert distance[claps].max() < 0.015
    assert np.sum(between * performance.turn("leftHand").apply([0, -1, 0]), axis=1)[claps].min() > -0.003


@pytest.mark.parametrize("actor", SHORT_AND_TALL)
def test_crossed_forearms_lie_one_over_the_other(actor):
    performance = until_done("cross_arms", actor)
    gap, folded = gap_between_arms(performance), round(2.5 * RATE)
    assert palm(performance, "left")[folded, 0] < palm(performance, "right")[folded, 0] - 0.15
    assert 0.05 < gap[folded] < 0.09
    assert gap.min() > 0.04


@pytest.mark.parametrize("name", ["cross_arms", "hands_on_hips"])
def test_a_held_pose_outlasts_a_nod_and_ends_on_release(name):
    performance = act(
        gesture(name, hold=True),
        cue("gesture", name="nod", at=4),
        cue("release", at=10),
        seconds=12,
        square=True,
    )
    assert outcomes(performance.events) == ["cue.done"]
    for side in SIDES:
        height = height_above_hips(performance, side)
        assert height[2 * RATE : 10 * RATE].min() > height[0] + 0.1
        assert height[-1] == pytest.approx(height[0], abs=0.03)


def test_an_actor_waves_without_breaking_step():
    walk = cue("walk", to=[0, 5], id="walk")
    waving, plain = act(walk, gesture("wave", at=1), seconds=7), act(walk, seconds=7)
    assert outcomes(waving.events) == outcomes(waving.events, "walk") == ["cue.done"]
    assert (waving.place("rightHand") - waving.place("rightUpperArm"))[2 * RATE, 1] > 0
    assert np.abs(waving.place("leftFoot") - plain.place("leftFoot")).max() < 0.03


def test_a_full_hand_sits_a_gesture_out():
    cup = {"cue": "prop", "name": "cup", "position": [-0.2, 1.0, 0.4]}
    take = cue("take", prop="cup", hand="right")
    clap = cue("gesture", name="clap", id="clap", at=3)
    performance = act(cup, take, clap, gesture("cheer", at=4), seconds=8)
    assert outcomes(performance.events, "clap") == ["hands_full"]
    assert outcomes(performance.events) == ["cue.done"]
    assert height_above_hips(performance, "left").max() > 0.7
    assert np.ptp(height_above_hips(performance, "right")[4 * RATE :]) < 0.06


def test_a_gesture_cut_short_by_another_makes_no_jolt():
    performance = act(gesture("cheer"), cue("gesture", name="facepalm", id="next", at=0.7), seconds=5)
    assert outcomes(performance.events) == ["interrupted"]
    assert outcomes(performance.events, "next") == ["cue.done"]
    assert performance.acceleration().max() < 100
