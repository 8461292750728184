"""One actor touching another, judged by their meshes."""

import random
from functools import cache

import numpy as np
import pytest

from motion.api import supports
from motion.rig.skeleton import RIGHT_SIDE
from server.cues.parsing import parse_cues
from tests.acting import (
    CAST,
    RATE,
    Performance,
    act,
    angle_deg,
    contents,
    cue,
    held,
    piece,
    run,
    run_with_saves,
    stage_with,
)
from tests.limits import out_of_range, pops
from tests.mesh import deepest_in_each_other, deepest_in_the_set, sized
from tests.pairs import HOWS, SETTINGS, faults, gaps_m, pair, palm_of, played


@cache
def touched(how, setting="standing", heights=None):
    number = HOWS.index(how)
    bodies = (
        (sized("kofi", heights[0]), sized("mei", heights[1]))
        if heights
        else (CAST[number % 4], CAST[(number + 1) % 4])
    )
    return played(pair(how, *SETTINGS[setting], bodies=bodies, at=0.5 if setting == "standing" else 5.5))


CASES = [
    *((how, "standing", None) for how in HOWS if how != "help_up"),
    *((how, "seated", None) for how in ("handshake", "shoulder", "help_up", "hug")),
    *((how, "kneeling", None) for how in ("high_five", "help_up")),
    *(("help_up", setting, None) for setting in ("on the floor", "lying")),
    *((how, "standing", (2.0, 1.1)) for how in ("handshake", "high_five", "shoulder", "hug")),
    *((how, "standing", (1.1, 2.0)) for how in ("handshake", "hug")),
]


@pytest.mark.parametrize(("how", "setting", "heights"), CASES)
def test_a_touch_lands_within_the_joints_and_with_no_pop(how, setting, heights):
    giver, taker, felt, outcome, _ = touched(how, setting, heights)
    assert outcome == "done" and min(gaps_m(giver, taker, range(felt - 6, felt + 45, 3))) < 0.02
    assert [pops(giver), pops(taker)] == [{}, {}] and out_of_range(giver) + out_of_range(taker) == []


@pytest.mark.parametrize("heights", [None, (2.0, 1.1)])
def test_hands_that_shake_stay_together(heights):
    giver, taker, felt, *_ = touched("handshake", "standing", heights)
    clasped = slice(felt + 24, felt + 75)
    apart = (palm_of(giver, 1) - palm_of(taker, 1))[clasped]
    assert np.ptp(apart, axis=0).max() < 0.005 and np.ptp(giver.place("rightHand")[clasped, 1]) > 0.04


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setting", ["seated", "kneeling", "on the floor", "lying"])
def test_a_helping_hand_is_kept_all_the_way_up(setting, seed):
    giver, taker, felt, *_ = played(
        pair("help_up", *SETTINGS[setting], bodies=CAST[seed : seed + 2], seed=seed, at=5.5)
    )
    hips_m = taker.place("hips")[:, 1]
    is_up = felt + np.argmax(hips_m[felt:] > 0.97 * hips_m[-1])
    assert max(gaps_m(giver, taker, range(felt + 30, is_up, 10))) < 0.02
    assert taker.place("head")[-1, 1] > 1.3
    rising_m = hips_m[felt + np.argmax(hips_m[felt:] > 0.6 * hips_m[-1]) :]
    assert (np.maximum.accumulate(rising_m) - rising_m).max() < 0.05, "It sank again."


@pytest.mark.parametrize("how", ["handshake", "high_five", "shoulder", "grab", "push", "slap"])
def test_a_touch_is_made_from_a_split_stance_with_the_weight_going_forward(how):
    giver, _, felt, *_ = touched(how)
    left_m, right_m = (giver.place(side + "Foot")[felt + 12, 0] for side in ("left", "right"))
    assert abs(left_m - right_m) > 0.12 and giver.place("hips")[felt + 12, 0] > min(left_m, right_m) + 0.05


def test_nobody_steps_in_across_a_table_or_back_into_a_wall():
    table = piece("obstacle", "table", shape="table", position=[0.05, 0], size=[0.4, 0.75, 5])
    wall = piece("obstacle", "wall", position=[0.85, 0], size=[0.15, 2.4, 5])
    giver, taker, felt, outcome, _ = played(pair("handshake", table, wall))
    assert outcome == "done" and min(gaps_m(giver, taker, range(felt, felt + 45, 3))) < 0.02
    assert max(deepest_in_the_set(it, 12, felt - 60)[0] for it in (giver, taker)) <= 0.02


@pytest.mark.parametrize(("how", "bone"), [("shoulder", "leftShoulder"), ("grab", "leftLowerArm")])
def test_a_hand_goes_with_what_it_holds(how, bone):
    giver, taker, felt, *_ = touched(how)
    holding = slice(felt + 30, felt + 110)
    in_bone = taker.turn(bone).inv().apply(palm_of(giver, RIGHT_SIDE) - taker.place(bone))[holding]
    assert (
        np.ptp(in_bone, axis=0).max() < 0.005
        and np.ptp(taker.place("leftUpperArm")[holding], axis=0).max() > 0.01
    )


@pytest.mark.parametrize("how", ["high_five", "push", "slap"])
def test_a_blow_does_not_go_through(how):
    giver, taker, felt, *_ = touched(how)
    assert deepest_in_each_other(giver, taker, list(range(felt - 12, felt + 24, 3)))[0] <= 0.02


def test_a_hug_is_returned_or_endured_or_refused_by_liking():
    (_, warm, felt, *_), (_, stiff, stiffly_felt, *_) = (played(pair("hug", liking=it)) for it in (0.9, -0.3))
    assert warm.place("leftHand")[felt + RATE, 0] < warm.place("hips")[felt + RATE, 0] - 0.2
    assert stiff.place("leftHand")[stiffly_felt + RATE, 0] > stiff.place("hips")[stiffly_felt + RATE, 0] - 0.1
    assert len(warm.frames) > len(stiff.frames) + RATE
    ada, theo, _, outcome, _ = played(pair("hug", liking=-0.9))
    assert (
        outcome == "refused" and np.linalg.norm(ada.place("chest") - theo.place("chest"), axis=1).min() > 0.45
    )


def test_an_angry_friend_will_not_shake_hands():
    assert played(pair("handshake", held("anger", "theo"), liking=0.0, at=2))[3] == "refused"


@pytest.mark.parametrize(
    ("how", "liking", "who", "emotions"),
    [
        ("hug", 0.9, "theo", {"joy", "gratitude"}),
        ("slap", 0, "theo", {"anger", "distress"}),
        ("hug", -0.9, "ada", {"anger", "distress"}),
    ],
)
def test_both_make_something_of_it(how, liking, who, emotions):
    stage = pair(how, liking=liking)
    played(stage)
    assert emotions & {it["emotion"] for it in stage.describe(who)["feelings"]}


def test_someone_tall_kneels_to_hug_a_child():
    giver, _, felt, *_ = touched("hug", "standing", (2.0, 1.1))
    assert giver.place("leftLowerLeg")[felt, 1] < 0.08 and giver.place("head")[-1, 1] > 1.6
    assert giver.place("rightLowerLeg")[felt + 20, 1] < 0.08


def test_a_slap_goes_through_at_speed_and_turns_the_head_before_the_chest():
    giver, taker, felt, *_ = touched("slap")
    speeds_m_s = RATE * np.linalg.norm(np.diff(giver.place("rightHand"), axis=0), axis=1)
    assert speeds_m_s[felt - 5 : felt + 5].min() > 0.4
    head_deg, chest_deg = (
        np.degrees((taker.turn(it)[felt + 6] * taker.turn(it)[felt - 4].inv()).magnitude())
        for it in ("head", "chest")
    )
    assert head_deg > 25 and head_deg > 2 * chest_deg


def test_someone_seated_bends_to_a_childs_kiss():
    assert faults("kiss", touched("kiss", "seated", (1.1, 2.0)))["gap"] < 0.02


def test_a_helper_comes_up_with_the_other_and_does_not_sink_again():
    giver, taker, felt, *_ = touched("help_up", "on the floor")
    heights_m = taker.place("hips")[:, 1]
    risen = felt + int(np.argmax(heights_m[felt:] > 0.95 * heights_m[-1]))
    hips_m = giver.place("hips")[risen:, 1]
    assert (np.maximum.accumulate(hips_m) - hips_m).max() < 0.03


def test_a_push_sends_the_other_back():
    _, taker, felt, *_ = touched("push")
    assert 0.4 < taker.place("hips")[-1, 0] - taker.place("hips")[felt - 1, 0] < 1.3


@pytest.mark.parametrize("ending", [cue("release"), cue("walk", "theo", to=[3, 0]), cue("exit", "theo")])
def test_a_grab_holds_until_either_ends_it(ending):
    stage = pair("grab")
    played(stage)
    ada = Performance(run(stage, 4), "ada")
    assert ada.place("rightHand")[:, 1].min() > 1.05
    stage.take(parse_cues([ending]))
    run(stage, 0.1)
    assert not any(
        it.kind in ("touch", "be_touched") for state in stage.world.actors.values() for it in state.actions
    )
    assert pops(Performance(ada.frames + run(stage, 0), "ada")) == {}


@pytest.mark.parametrize("seed", range(len(HOWS)))
def test_a_touch_can_be_broken_off_at_any_moment_by_either(seed):
    dice, how = random.Random(seed), HOWS[seed]
    stage = pair(how, *SETTINGS["seated"] * (how == "help_up"), seed=seed, at=2)
    frames = run(stage, dice.uniform(4, 7.5))
    stage.take(
        parse_cues([dice.choice([cue("stop"), cue("walk", "theo", to=[2, 2]), cue("walk", to=[-3, 1])])])
    )
    frames += run(stage, 6)
    assert [pops(Performance(frames, who)) for who in ("ada", "theo")] == [{}, {}]
    for who, state in stage.world.actors.items():
        assert not any(it.kind in ("touch", "be_touched") for it in state.actions)
        assert not supports.is_off_its_feet(stage.world[who].body) and not stage.world[who].body.rest.in_touch


def test_what_cannot_be_done_fails_with_the_true_reason():
    assert played(pair("help_up"))[3] == "unsuitable"
    assert played(pair("slap", bodies=(sized("mei", 1.1), sized("kofi", 2.0))))[3] == "out_of_reach"
    cups = [piece("prop", name, position=[5, 5]) for name in ("cup", "mug")]
    entrances = (
        cue("enter", position=[0, 0]),
        cue("enter", "theo", position=[0, 1.5], left_hand="cup", right_hand="mug"),
    )
    assert act(*cups, *entrances, cue("touch", to="theo", how="handshake"), seconds=2).outcomes("touch") == [
        "hands_full"
    ]


def test_two_who_make_for_each_other_round_a_third_do_not_circle_for_ever():
    stage = stage_with(
        *(
            cue("enter", who, position=at)
            for who, at in (("ada", [0, -0.5]), ("theo", [0.1, 0.5]), ("mei", [0, 0]))
        ),
        cue("touch", to="theo", how="handshake"),
        cue("touch", "theo", to="ada", how="handshake"),
    )
    ends = [it["event"] for frame in run(stage, 20) for it in frame.events if it.get("cue") == "touch"]
    assert sorted(ends) == ["cue.done", "cue.failed", "cue.started", "cue.started"]


@pytest.mark.parametrize("how", HOWS)
def test_a_save_in_the_middle_of_a_touch_runs_on_with_the_same_frames(how):
    def begun():
        return pair(how, *SETTINGS["seated"] * (how == "help_up"), liking=0.9)

    assert contents(run_with_saves(begun(), 1, 9)) == contents(run(begun(), 9))


@pytest.mark.parametrize("how", HOWS)
def test_two_of_the_cast_keep_their_hold_and_keep_out_of_each_other(how):
    found = faults(how, touched(how, "seated" if how == "help_up" else "standing"))
    assert found["depth"][0] <= 0.02 and found["set"][0] <= 0.02 and found["drift"] < 0.005


def test_a_kiss_is_on_the_lips_only_between_two_adults_in_love():
    def kind_of_kiss(*more, **settings):
        giver, taker, felt, *_ = played(pair("kiss", *more, liking=0.9, **settings))
        own, theirs = (it.turn("head")[felt + 20].apply([0, 0, 1]) for it in (giver, taker))
        return "lips" if angle_deg(own, -theirs) < 25 else "cheek"

    loves = cue("like", target="theo", value=0.9)
    assert kind_of_kiss(loves) == "lips"
    assert kind_of_kiss() == kind_of_kiss(loves, bodies=("ada", sized("theo", 1.3))) == "cheek"


@pytest.mark.parametrize("walker", ["ada", "theo"])
def test_two_who_hold_hands_walk_together(walker):
    stage = pair("hold_hands")
    played(stage)
    stage.take(parse_cues([cue("walk", walker, to=[-5, 3])]))
    frames = run(stage, 12)
    ada, theo = Performance(frames, "ada"), Performance(frames, "theo")
    assert max(gaps_m(ada, theo, range(0, len(frames), 30))) < 0.02
    assert all(np.linalg.norm(it.place("hips")[-1, ::2] - (-5, 3)) < 1 for it in (ada, theo))
    assert [pops(ada), pops(theo)] == [{}, {}]


@pytest.mark.parametrize("how", ["hug", "kiss"])
def test_someone_who_is_seated_stays_so_for_a_hug_or_a_kiss(how):
    _, taker, felt, *_ = touched(how, "seated")
    assert taker.place("hips")[felt:, 1].max() < 0.7


def test_a_child_helps_a_tall_man_up():
    bodies = sized("mei", 1.1), sized("kofi", 2.0)
    assert played(pair("help_up", *SETTINGS["on the floor"], bodies=bodies, at=5.5)).outcome == "done"
