"""Chairs, doors and props in use, judged by the avatars' own meshes and by where the things go."""

import random
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.saves.snapshot import restore, save
from server.stage.rebuilding import cues_that_rebuild
from server.stage.stage import Stage
from tests.acting import CAST, RATE, Performance, contents, cue, held, piece, run, run_with_saves, stage_with
from tests.handling import (
    BALL,
    CUP,
    CUPBOARD,
    DOOR,
    SCENES,
    SIT,
    TABLE,
    THEO,
    in_turn,
    random_scene,
    stage_for,
)
from tests.limits import out_of_range, pops
from tests.mesh import deepest_in_the_set, gap_to_the_set_m, sized


@cache
def scene(name):
    number = list(SCENES).index(name)
    stage = stage_for(name, body=CAST[number % 4], seed=number)
    return *in_turn(stage, *SCENES[name][1]), stage


def outcome(*cues, order):
    return in_turn(stage_with(*cues), order)[1][0]


def degrees_open(ada, name):
    frame, leaf = (Rotation.from_quat(ada.thing(it)["rotation"]) for it in (name, f"{name}__leaf"))
    return np.degrees((frame.inv() * leaf).magnitude())


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_is_played_within_the_joints_with_no_pop_and_outside_the_furniture(name):
    ada, outcomes, _ = scene(name)
    assert set(outcomes) == {"done"} and deepest_in_the_set(ada, 6)[0] <= 0.02
    assert pops(ada) == {} and out_of_range(ada) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_a_save_at_any_moment_runs_on_with_the_same_frames(name):
    orders = [order | {"queue": True} for order in SCENES[name][1]]
    expected = contents(run(stage_for(name, *orders), 12))
    assert contents(run_with_saves(stage_for(name, *orders), 1.5, 8)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_a_scene_can_be_broken_off_at_any_moment(name):
    stage = stage_for(name, *(order | {"queue": True} for order in SCENES[name][1]))
    frames = run(stage, random.Random(name).uniform(3, 9))
    stage.take(parse_cues([cue("stop"), cue("walk", to=[-2, -2])]))
    ada = Performance(frames + run(stage, 12), "ada")
    assert pops(ada) == {} and np.linalg.norm(ada.place("hips")[-1, ::2] + 2) < 0.25
    assert "stream" not in [thing.shape for thing in ada.frames[-1].cast.things]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seed"),
    [("chair", 208), ("chair", 209), ("pour", 209), ("strike", 203), ("strike, seated", 206)],
)
def test_a_child_or_a_giant_keeps_out_of_a_table(name, seed):
    ada, outcomes, _ = random_scene(name, seed)
    assert set(outcomes) == {"done"} and deepest_in_the_set(ada, 6)[0] <= 0.02


def test_short_legs_push_a_chair_back_within_the_ankles():
    assert out_of_range(random_scene("chair", 509)[0]) == []


def test_a_chair_is_drawn_out_pulled_in_and_tucked_away_again():
    ada, _, _ = scene("chair")
    chair_m, seated = ada.thing("chair")["position"][:, 2], ada.done_at("wait")
    assert chair_m[:seated].min() < chair_m[seated] - 0.2 < chair_m[0] - 0.3
    assert chair_m[-1] == pytest.approx(chair_m[0], abs=0.05)
    wrists = np.array([ada.place(hand)[seated] for hand in ("leftHand", "rightHand")])
    assert ((wrists[:, 1] > 0.75) & (wrists[:, 2] > 1.05)).any()


@pytest.mark.parametrize("name", ["sofa", "bar stool"])
def test_the_weight_goes_on_to_the_seat(name):
    ada, _, _ = scene(name)
    assert gap_to_the_set_m(ada, ada.done_at("wait"), ("hips", "leftUpperLeg", "rightUpperLeg")) < 0.01


@pytest.mark.parametrize("name", ["door", "door from behind", "cupboard"])
def test_a_leaf_swings_with_the_hand_on_its_handle(name):
    ada, _, _ = scene(name)
    thing = name.split()[0]
    swung, hands = degrees_open(ada, thing), ("leftHand", "rightHand")
    assert swung[ada.done_at("open")] > 80 and swung[-1] < 0.1
    closing = np.flatnonzero((np.arange(len(swung)) > ada.done_at("open")) & (swung > 5) & (swung < 80))
    assert max(gap_to_the_set_m(ada, frame, hands) for frame in closing[::6]) < 0.015


def test_anger_slams_a_door_and_startles_whoever_hears():
    def closed(*mood):
        stage = stage_with(DOOR | {"open": True}, cue("enter", position=[-1, 0]), THEO, *mood)
        ada, _ = in_turn(stage, cue("wait", seconds=2), cue("close", thing="door"))
        surprise = [stage.describe(who)["emotions"].get("surprise", 0) for who in ("ada", "theo")]
        return -np.diff(degrees_open(ada, "door")).min() * RATE, surprise

    (calm_deg_s, calmly), (angry_deg_s, angrily) = closed(), closed(held("anger"))
    assert angry_deg_s > 2.5 * calm_deg_s and calmly == [0, 0]
    assert angrily[0] == 0 and angrily[1] > 0.1


def test_a_shut_door_bars_the_way_and_an_open_one_does_not():
    walls = [piece("obstacle", f"wall{x}", size=[4, 2.4, 0.1], position=[x, 2]) for x in (-2.5, 2.5)]
    for is_open in (False, True):
        stage = stage_with(DOOR | {"open": is_open}, *walls, cue("enter", position=[0, 0]))
        ada, _ = in_turn(stage, cue("walk", to=[0, 4]))
        assert (np.abs(ada.place("hips")[:, 0]).max() < 1) == is_open


def test_what_is_in_a_cupboard_is_taken_only_once_it_is_open():
    cues = CUPBOARD, piece("prop", "cup", position="cupboard"), cue("enter")
    assert outcome(*cues, order=cue("take", prop="cup")) == "out_of_reach"
    assert in_turn(stage_with(*cues), cue("open", thing="cupboard"), cue("take", prop="cup"))[1][-1] == "done"


def test_a_rebuilt_stage_keeps_a_door_open():
    stage, again = stage_with(DOOR | {"open": True}), Stage(0, RATE)
    again.take(cues_that_rebuild(stage.world))
    assert again.world.set.is_open("door")


def test_a_bottle_is_tipped_over_the_cup_while_it_flows():
    ada, _, _ = scene("pour")
    flows = [any(thing.shape == "stream" for thing in frame.cast.things) for frame in ada.frames]
    bottle, cup = ada.thing("bottle")[flows], ada.thing("cup")["position"][-1]
    spout = bottle["position"] + Rotation.from_quat(bottle["rotation"]).apply([0, 0.24, 0])
    assert sum(flows) == pytest.approx(1.6 * RATE, abs=3) and (spout[:, 1] < bottle["position"][:, 1]).all()
    assert np.linalg.norm((spout - cup)[:, ::2], axis=1).max() < 0.03  # within its rim


def test_a_tossed_ball_falls_as_things_do_and_is_caught():
    ada, _, stage = scene("toss")
    height_m = ada.thing("ball")["position"][:, 1]
    top = height_m.argmax()
    times_s = np.arange(-12, 13) / RATE
    assert 2 * np.polyfit(times_s, height_m[top - 12 : top + 13], 2)[0] == pytest.approx(-9.8, rel=0.25)
    assert list(stage.describe("theo")["holding"].values()) == ["ball"]


def test_a_hurled_ball_is_not_caught_and_is_resented():
    stage = scene("hurl")[2]
    ball = Performance(run(restore(save(stage)), 2), "ada").thing("ball")["position"][-1]
    assert stage.describe("theo")["holding"] == {} and ball[1] < 0.1
    assert {"anger", "reproach"} & set(stage.describe("theo")["emotions"])


@pytest.mark.parametrize("seed", range(6))
def test_what_is_thrown_about_a_furnished_room_comes_to_rest_on_something(seed):
    dice, counter = (
        random.Random(seed),
        piece("obstacle", "counter", shape="counter", position=[2.5, 0], facing=90),
    )
    stage = stage_with(CUPBOARD | {"position": [-2, 2]}, counter, TABLE, BALL, cue("enter"))
    target = dice.choice(["cupboard", "counter", "table", [dice.uniform(-4, 4), dice.uniform(2, 4)]])
    ada, outcomes = in_turn(
        stage, cue("throw", prop="ball", target=target, hard=seed % 2 == 0), cue("wait", seconds=3)
    )
    middle_m = (ball := ada.thing("ball")[-1])["position"][1] + Rotation.from_quat(ball["rotation"]).apply(
        [0, 0.045, 0]
    )[1]
    assert outcomes == ["done"] * 2 and round(middle_m - 0.045, 3) in (0, 0.75, 0.92)


def test_a_dropped_bottle_ends_on_its_side_on_the_floor():
    bottle = scene("drop")[0].thing("bottle")[-1]
    assert bottle["position"][1] == pytest.approx(0.03, abs=1e-3)
    assert Rotation.from_quat(bottle["rotation"]).apply([0, 1, 0])[1] == pytest.approx(0, abs=1e-3)


def test_a_blow_lands_on_the_table_and_makes_the_cup_jump():
    ada, _, _ = scene("strike")
    cup_m = ada.thing("cup")["position"][:, 1]
    fists = [f"{side}{bone}" for side in ("left", "right") for bone in ("Hand", "LittleProximal")]
    assert cup_m.max() > 0.755 and cup_m[-1] == pytest.approx(0.75)
    assert gap_to_the_set_m(ada, cup_m.argmax(), fists) < 0.02


def test_a_crate_is_carried_between_two_hands():
    ada, _, _ = scene("crate")
    carrying = slice(ada.done_at("take") + RATE, ada.done_at("walk"))
    left, right = ada.place("leftHand")[carrying], ada.place("rightHand")[carrying]
    assert np.linalg.norm(left - right, axis=1) == pytest.approx(0.46, abs=0.05)
    assert (
        np.linalg.norm(((left + right) / 2 - ada.thing("crate")["position"][carrying]), axis=1).max() < 0.25
    )


def test_what_cannot_be_done_fails_with_the_true_reason():
    ada, child = cue("enter", position=[-1, -0.5]), cue("enter", body=sized("mei", 1.1))
    bar_stool = piece("seat", "chair", shape="bar_stool", position=[0, 2])
    in_the_way = piece("obstacle", "box", position=[0, 1.3], size=[0.6, 0.6, 0.6])
    hemmed = piece("obstacle", "wall", position=[0, 0.6], size=[3, 2, 0.1])
    assert outcome(bar_stool, child, order=SIT) == "unsuitable"
    assert outcome(*SCENES["chair"][0], hemmed, ada, order=SIT) == "no_room"
    assert outcome(TABLE, ada, order=cue("open", thing="table")) == "unsuitable"
    assert outcome(DOOR, in_the_way, ada, order=cue("open", thing="door")) == "no_room"
    assert outcome(TABLE, CUP, ada, order=cue("pour", into="cup")) == "empty_handed"
    assert outcome(TABLE, BALL, ada, order=cue("throw", prop="ball", target=[0, 50])) == "out_of_reach"
    assert outcome(*SCENES["crate"][0], ada, order=cue("throw", prop="crate", target=[0, 4])) == "unsuitable"


@pytest.mark.parametrize("order", [cue("open", thing="door__leaf"), cue("walk", to="door__leaf")])
def test_a_leaf_that_is_named_in_a_cue_is_said_to_be_part_of_its_door(order):
    stage = stage_for("door")
    run(stage, 0.1)
    with pytest.raises(UserError, match='only a part of "door"'):
        stage.take(parse_cues([order]))


@pytest.mark.parametrize("height_m", [1.1, 1.2])
def test_a_childs_hand_comes_up_round_the_edge_of_a_table(height_m):
    stage = stage_for("drop", body=sized("kofi", height_m))
    ada, outcomes = in_turn(stage, cue("take", prop="bottle"))
    assert outcomes == ["done"] and deepest_in_the_set(ada, 2)[0] <= 0.02
