"""Resting postures, their steps, and the stillness control."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import find_peaks

from motion.api import resting
from motion.humanoid.resting.table import postures_file
from server.library.styles import Style
from tests.acting import CAST, RATE, Performance, act, angle_deg, cue, held, piece, run, stage_with, styled
from tests.limits import out_of_range, pops
from tests.skin import deepest_arm_joint, gap_between_arms, lowest_sole_m, worst_slide_m

POSTURES = postures_file().posture
SQUARE = cue("gain", layer="resting", value=0)
STOOL = piece("seat", "stool", position=[0, -0.4])
TABLE = piece("obstacle", "table", shape="table", position=[0, 0.75])
UNDER_FIRE = ("giving_ground", "braced")
# What brings on a posture that no calm actor takes.
BROUGHT_ON_BY = {
    **dict.fromkeys(
        ("hands_ready", "holding_forth", "sat_forward_to_talk"), cue("say", text="And so on. " * 9)
    ),
    **dict.fromkeys(
        ("face_in_hands", "hand_over_the_mouth", "head_in_hands", "head_in_hands_at_the_table"),
        cue("condition", name="sobbing"),
    ),
    **dict.fromkeys(("squaring_up", "bristling", "palms_on_the_table"), held("anger")),
    "eager": cue("condition", name="excited"),
    "hugging_oneself": cue("condition", name="cold"),
    "hands_on_knees": cue("condition", name="out_of_breath"),
    **dict.fromkeys(
        ("shading_the_eyes", "kept_waiting", "throwing_up_the_hands"), cue("condition", name="impatient")
    ),
    "hand_on_the_breastbone": held("distress", intensity=0.55),
    "backing_off": held("fear"),
    **dict.fromkeys(
        UNDER_FIRE, cue("say", "theo", to="ada", text="[anger 0.9] Get out of here, now. " * 6, at=1)
    ),
    "standing_tall": held("joy"),
}


def postures_taken(stage, seconds, actor="ada"):
    frames, names = [], []
    for _ in range(round(seconds * RATE)):
        frames.append(stage.step())
        names.append(resting.posture(stage.world[actor].body))
    return Performance(frames, actor), names


@cache
def waiting(actor, seated):
    stage = stage_with(cue("enter", actor), *[STOOL, cue("sit", actor, on="stool")] * seated, seed=1)
    return postures_taken(stage, 180, actor)


def test_there_are_enough_postures():
    kept = [it for it in POSTURES.values() if not it.fidget]
    assert sum(not it.seated for it in kept) >= 15 and sum(it.seated for it in kept) >= 10


@pytest.mark.parametrize(("number", "name"), list(enumerate(POSTURES)))
def test_each_posture_can_be_taken_within_the_joints_and_outside_the_body(number, name):
    posture = POSTURES[name]
    likings = {it: float(it == name or (posture.fidget and it == "at_ease")) for it in POSTURES}
    seat = [STOOL | {"shape": "chair"}] if posture.at_table or name.startswith("sat_back") else [STOOL]
    cues = [*seat, cue("enter", body=CAST[number % 4]), *[cue("sit", on="stool")] * posture.seated]
    cues += [TABLE] * posture.at_table
    cues += [cue("enter", "theo", position=[0, 1.6])] * (name in UNDER_FIRE)
    stage = styled(Style(postures=likings), *cues, *filter(None, [BROUGHT_ON_BY.get(name)]))
    while (
        resting.posture(stage.world["ada"].body) != name
        or stage.time < 4 * posture.seated + 8 * posture.at_table
    ):
        stage.step()
        assert stage.time < 200
    taken, _ = postures_taken(stage, 4)
    assert out_of_range(taken) == [] and pops(taken) == {}
    assert deepest_arm_joint(taken)[0] < 0 and gap_between_arms(taken)[2 * RATE] > 0.01


@pytest.mark.parametrize("seated", [False, True])
@pytest.mark.parametrize("actor", CAST)
def test_a_waiting_actor_changes_posture_by_real_steps(actor, seated):
    idle, names = waiting(actor, seated)
    later = Performance(idle.frames[6 * RATE :], actor)
    assert len(set(names[6 * RATE :])) >= 2
    assert max(np.ptp(later.place(foot), axis=0).max() for foot in ("leftFoot", "rightFoot")) > 0.04
    assert worst_slide_m(later) < 0.003 and lowest_sole_m(later) > -0.005
    assert out_of_range(later) == [] and pops(later) == {} and deepest_arm_joint(later)[0] < 0


@pytest.mark.parametrize("actor", CAST)
def test_a_waiting_actor_keeps_to_its_mark(actor):
    idle, _ = waiting(actor, False)
    assert np.linalg.norm(idle.place("hips")[:, ::2], axis=1).max() < 0.25
    assert abs(np.median(idle.angles_deg("hips")[0])) < 20


def test_a_walker_arrives_into_a_footing_and_true_to_its_facing():
    staggers_m = []
    for seed in range(10):
        walking = act(cue("walk", to=[2, 2], facing=90), seconds=6, seed=seed)
        there = walking.done_at("walk") + RATE // 2
        assert walking.place("hips")[there, ::2] == pytest.approx([2, 2], abs=0.15)
        assert walking.angles_deg("hips")[0, there] == pytest.approx(90, abs=12)
        staggers_m.append(walking.place("leftFoot")[there, 0] - walking.place("rightFoot")[there, 0])
    assert np.ptp(staggers_m) > 0.08


def test_nobody_steps_into_a_wall_or_a_neighbour():
    def furthest_back_m(*around):
        afraid = act(*around, cue("enter", position=[0, 0]), held("fear", at=1), seconds=8)
        return -min(afraid.place(foot)[3 * RATE :, 2].min() for foot in ("leftFoot", "rightFoot"))

    wall = piece("obstacle", "wall", position=[0, -0.35], size=[2, 2, 0.2])
    assert furthest_back_m() > 0.15
    assert max(furthest_back_m(wall), furthest_back_m(cue("enter", "theo", position=[0, -0.6]))) < 0.06


def test_with_no_movement_an_actor_is_as_still_as_a_newsreader():
    text = "Good evening. The bridge will be closed until Friday, and the ferry is running late."
    reading = act(cue("gain", layer="movement", value=0), cue("say", text=text, at=1), seconds=20)
    assert np.ptp(reading.places, axis=0).max() < 0.03
    assert np.ptp(reading.place("leftFoot"), axis=0).max() < 1e-4
    assert reading.face("jawOpen").max() > 0.2 and reading.face("eyeBlinkLeft").max() > 0.8


def test_age_and_build_change_the_body_and_not_the_mood():
    def stood(**fields):
        stage = styled(Style(**fields), cue("enter"), cue("gain", layer="movement", value=0))
        return postures_taken(stage, 3)[0], stage.describe("ada")

    def stoop_deg(performance):
        return angle_deg(performance.place("head") - performance.place("spine"), np.array([0, 1, 0]))[-1]

    (plain, usual), (old, described), (stout, _) = stood(), stood(age=90), stood(build=1)
    assert stoop_deg(old) > stoop_deg(plain) + 15
    assert stout.place("leftHand")[-1, 0] > plain.place("leftHand")[-1, 0] + 0.04
    assert described["manner"] == usual["manner"]
    assert old.face("browInnerUp")[-1] == pytest.approx(plain.face("browInnerUp")[-1], abs=0.02)


@pytest.mark.parametrize("actor", CAST)
@pytest.mark.parametrize(
    ("name", "held_bone", "within_m"),
    [
        ("hands_clasped", "MiddleProximal", 0.08),
        ("holding_a_wrist", "Hand", 0.09),
        ("arms_folded", "LowerArm", 0.13),
    ],
)
def test_a_hand_that_holds_the_other_arm_stays_on_it(name, held_bone, within_m, actor):
    style = Style(postures={it: float(it == name) for it in POSTURES})
    stood, _ = postures_taken(styled(style, cue("enter", body=actor)), 12)
    gaps_m = [
        np.linalg.norm(stood.place(f"{own}MiddleProximal") - stood.place(other + held_bone), axis=1)[
            3 * RATE :
        ]
        for own, other in (("left", "right"), ("right", "left"))
    ]
    assert np.min(gaps_m, axis=0).max() < within_m


@pytest.mark.parametrize("actor", CAST)
def test_the_hips_are_ahead_of_the_ankles_as_peoples_are(actor):
    """By 0.05 to 0.16 of the leg's length, in CMU's, Rocketbox's and ReActIdle's people."""
    idle, _ = waiting(actor, False)
    ahead = idle.place("hips") - (idle.place("leftFoot") + idle.place("rightFoot")) / 2
    assert 0.04 < np.median(ahead[:, 2]) / idle.avatar.rig.leg_length < 0.16


def test_a_seated_actor_fidgets():
    assert any(POSTURES[name].fidget for actor in CAST for name in waiting(actor, True)[1])


def test_a_seated_actor_keeps_its_feet_out_of_what_is_in_front():
    def furthest_m(*around):
        style = Style(postures={it: float(it == "slumped") for it in POSTURES})
        sat, _ = postures_taken(styled(style, STOOL, *around, cue("enter"), cue("sit", on="stool")), 90)
        return max(sat.place(foot)[8 * RATE :, 2].max() for foot in ("leftFoot", "rightFoot"))

    assert (
        furthest_m(piece("obstacle", "desk", position=[0, 0.62], size=[1.2, 0.75, 0.5])) < furthest_m() - 0.1
    )


def test_a_narrow_stance_is_narrow():
    def apart_m(width):
        stood, _ = postures_taken(styled(Style(stance_width=width), cue("enter"), SQUARE), 1)
        return np.median(np.linalg.norm(stood.place("leftFoot") - stood.place("rightFoot"), axis=1))

    assert apart_m(0.7) < apart_m(0.85) - 0.01


@pytest.mark.parametrize("actor", CAST)
def test_arms_stay_out_of_each_other_from_one_hold_to_the_next(actor):
    holds = ("arms_folded", "hands_clasped", "holding_a_wrist", "holding_an_elbow", "hands_at_the_waist")
    style = Style(postures={it: float(it in holds) for it in POSTURES}, layers={"resting": 2})
    taken, names = postures_taken(styled(style, cue("enter", body=actor)), 100)
    assert len(set(names) & set(holds)) >= 3 and gap_between_arms(taken).min() > 0.015


def test_the_trunk_moves_with_a_change_of_posture():
    at_changes, at_other_times = [], []
    for actor in CAST:
        idle, names = waiting(actor, False)
        speed = np.linalg.norm(np.diff(idle.place("neck") - idle.place("hips"), axis=0), axis=1)
        changed = np.convolve(np.not_equal(names[1:], names[:-1]), np.ones(RATE))[: len(speed)] > 0
        at_changes += list(speed[changed])
        at_other_times += list(speed[~changed])
    assert np.median(at_changes) > 3 * np.median(at_other_times)


def test_crossed_legs_are_undone_before_the_trunk_comes_over_them():
    style = Style(postures={it: float(it in ("legs_crossed", "elbows_on_knees")) for it in POSTURES})
    sitter, names = postures_taken(
        styled(style, STOOL, cue("enter", body="kofi"), cue("sit", on="stool")), 150
    )
    later = Performance(sitter.frames[4 * RATE :], "ada")
    crossed = np.abs(later.place("leftFoot") - later.place("rightFoot"))[:, 1] > 0.14
    trunk_deg = angle_deg(later.place("neck") - later.place("hips"), np.array([0.0, 1.0, 0.0]))
    assert {("legs_crossed", "elbows_on_knees"), ("elbows_on_knees", "legs_crossed")} <= set(pairwise(names))
    assert trunk_deg.max() > 28 and trunk_deg[crossed].max() < 20
    assert deepest_arm_joint(later)[0] < 0 and pops(later) == {}


@pytest.mark.parametrize("seated", [False, True])
def test_an_impatient_foot_taps_without_sliding(seated):
    cues = STOOL, cue("enter"), *[cue("sit", on="stool")] * seated, cue("condition", name="impatient")
    waiting = Performance(run(stage_with(*cues, seed=2), 50)[4 * RATE :], "ada")
    taps = [find_peaks(waiting.angles_deg(foot)[1], prominence=6)[0] for foot in ("leftFoot", "rightFoot")]
    assert sum((np.diff(it) < 0.6 * RATE).sum() for it in taps) > 15
    assert worst_slide_m(waiting) < 0.003 and lowest_sole_m(waiting) > -0.005


def test_a_standing_actor_takes_no_seated_fidget():
    _, names = postures_taken(stage_with(cue("enter"), cue("condition", name="impatient")), 120)
    assert sum(POSTURES[name].fidget for name in set(names)) >= 3
    assert not any(POSTURES[name].seated for name in names)
