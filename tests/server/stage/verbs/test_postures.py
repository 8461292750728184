"""Kneeling, crouching, sitting on the floor, lying and leaning, judged by the avatars' own meshes."""

import random
from functools import cache

import numpy as np
import pytest
from scipy.spatial import cKDTree

from common.errors import UserError
from motion.api import supports
from motion.rig.skeleton import BONES, SIDE_NAMES
from server.cues.parsing import parse_cues
from server.stage.rebuilding import cues_that_rebuild
from server.stage.stage import Stage
from tests.acting import (
    CAST,
    RATE,
    Performance,
    act,
    angle_deg,
    cue,
    held,
    piece,
    run,
    stage_with,
    until_ended,
)
from tests.limits import out_of_range, pops
from tests.mesh import bound_mesh, deepest_in_the_set, gap_to_the_set_m, sized, skinned
from tests.skin import worst_slide_m
from tests.speaking import gestures_made

KITCHEN = (
    piece("obstacle", "counter", shape="counter", position=[0, 1.6], facing=180),
    piece("obstacle", "wall", size=[3, 2.4, 0.15], position=[0, -2.2]),
    piece("seat", "bed", shape="bed", position=[2.6, 0], facing=-90),
)
KNEES, BACK = ("leftLowerLeg", "rightLowerLeg", "leftUpperLeg", "rightUpperLeg"), ("chest", "upperChest")
SEAT = ("hips", "spine", "leftUpperLeg", "rightUpperLeg")
HANDS, FOREARMS = ("leftHand", "rightHand"), ("leftLowerArm", "rightLowerArm")
# Each cue, and the bones whose skin should then bear weight.
POSTURES = {
    "crouch": (cue("crouch"), ("leftToes",)),
    "one knee": (cue("kneel", knees=1), KNEES),
    "both knees": (cue("kneel", knees=2), KNEES),
    "floor": (cue("sit", on="floor"), SEAT),
    "against a wall": (cue("sit", on="floor", against="wall"), SEAT),
    "lying": (cue("lie"), BACK),
    "in bed": (cue("lie", on="bed"), BACK),
    "hands on a counter": (cue("lean", on="counter", by="hands"), HANDS),
    "elbows on a counter": (cue("lean", on="counter", by="elbows"), FOREARMS),
    "hip to a counter": (cue("lean", on="counter", by="hip"), SEAT),
    "back to a counter": (cue("lean", on="counter", by="back"), SEAT),
    "hand on a wall": (cue("lean", on="wall", by="hands"), HANDS),
    "shoulder to a wall": (cue("lean", on="wall", by="hip"), ("leftUpperArm", "rightUpperArm")),
    "back to a wall": (cue("lean", on="wall", by="back"), BACK),
}
MOST_IN_M, MOST_DRIFT_M = 0.02, 0.005


def until_done(stage, frames, kind):
    end = until_ended(stage, frames, kind, within_s=120)
    assert end["event"] == "cue.done", end
    return len(frames) - 1


@cache
def down_and_up(name):
    """The performance, and the frames in which it had settled and began to rise."""
    number, (order, _) = list(POSTURES).index(name), POSTURES[name]
    stage, frames = stage_with(*KITCHEN, cue("enter", body=CAST[number % 4]), order, seed=number), []
    settled = until_done(stage, frames, order["cue"])
    frames += run(stage, 3)
    rising = len(frames)
    stage.take(parse_cues([cue("stand")]))
    until_done(stage, frames, "stand")
    return Performance(frames + run(stage, 0.5), "ada"), settled, rising


@pytest.mark.parametrize("name", POSTURES)
def test_a_posture_is_taken_and_left_within_the_joints_with_no_pop(name):
    ada, _, _ = down_and_up(name)
    assert out_of_range(ada) == [] and pops(ada) == {}
    assert ada.place("head")[-1, 1] > 0.93 * ada.place("head")[0, 1]


@pytest.mark.parametrize("name", POSTURES)
def test_the_body_rests_on_its_support_and_never_enters_it(name):
    ada, settled, rising = down_and_up(name)
    assert gap_to_the_set_m(ada, (settled + rising) // 2, POSTURES[name][1]) < 0.015
    assert deepest_in_the_set(ada, every=8, start=max(settled - 4 * RATE, 0))[0] <= MOST_IN_M


@pytest.mark.parametrize(
    ("name", "joints"),
    [
        ("both knees", ("leftLowerLeg", "rightLowerLeg", "leftToes", "rightToes")),
        ("hands on a counter", (*HANDS, "leftToes", "rightToes")),
        ("elbows on a counter", (*HANDS, *FOREARMS)),
        ("lying", ("leftFoot", "rightFoot")),
    ],
)
def test_a_contact_holds_while_the_body_goes_on_living(name, joints):
    ada, settled, rising = down_and_up(name)
    held_frames = slice(settled + RATE // 2, rising)
    assert max(np.ptp(ada.place(joint)[held_frames], axis=0).max() for joint in joints) < MOST_DRIFT_M
    if name == "lying":  # a head that rests on the floor can roll, but not nod
        head = ada.turn("head")[held_frames]
        assert np.degrees((head * head[0].inv()).magnitude()).max() > 0.5
    else:
        assert np.ptp(ada.angles_deg("head")[1, held_frames]) > 0.5


@pytest.mark.parametrize("name", ["lying", "in bed"])
def test_the_trunk_is_lowered_on_to_an_elbow(name):
    ada, settled, _ = down_and_up(name)
    back = ada.place("neck") - ada.place("hips")
    reclined = int(np.argmax(angle_deg(back[:settled], np.array([0, 1, 0])) > 68))
    assert (
        gap_to_the_set_m(ada, reclined, FOREARMS) < 0.015 < 0.03 < gap_to_the_set_m(ada, reclined, ["head"])
    )


@pytest.mark.parametrize(("name", "body"), [("lying", "ada"), ("in bed", "theo")])
def test_someone_in_tears_curls_up_on_one_side(name, body):
    cues = cue("enter", body=body), held("distress", intensity=0.9), POSTURES[name][0]
    ada = act(*KITCHEN, *cues, seconds=18)
    across_the_hips = ada.place("leftUpperLeg")[-1] - ada.place("rightUpperLeg")[-1]
    assert abs(across_the_hips[1]) > 0.9 * np.linalg.norm(across_the_hips)
    assert pops(ada) == {} and out_of_range(ada) == []
    assert deepest_in_the_set(ada, 12, 6 * RATE)[0] <= MOST_IN_M


def test_elbows_stay_on_a_counter_as_the_weight_changes_legs():
    stage, frames = stage_with(*KITCHEN, cue("enter", body="kofi"), POSTURES["elbows on a counter"][0]), []
    settled, positions = until_done(stage, frames, "lean"), set()
    while len(positions) < 2 and len(frames) < 90 * RATE:
        positions.add(stage.describe("ada")["posture"])
        frames += run(stage, 2)
    ada = Performance(frames, "ada")
    assert len(positions) == 2 and max(np.ptp(ada.place(it)[settled:, 1]) for it in FOREARMS) < 0.015


def test_hands_on_a_counter_prop_the_shoulders_on_straight_arms():
    ada, settled, _ = down_and_up("hands on a counter")
    elbows_deg = (
        ada.bend_deg(*(side + it for it in ("UpperArm", "LowerArm", "Hand"))) for side in SIDE_NAMES
    )
    assert all(it[settled + RATE] < 35 for it in elbows_deg)


@pytest.mark.parametrize("body", CAST)
def test_a_forearm_lies_on_a_raised_knee(body):
    ada = act(*KITCHEN, cue("enter", body=body), POSTURES["against a wall"][0], seconds=12)
    skin, owners = skinned(ada, [len(ada.frames) - 1])[0], bound_mesh(ada.avatar)[1].argmax(axis=1)
    forearms, legs = (skin[np.isin(owners, [BONES.index(it) for it in bones])] for bones in (FOREARMS, KNEES))
    assert cKDTree(legs).query(forearms)[0].min() < 0.02


@pytest.mark.parametrize(
    ("name", "body", "height_m", "emotion"),
    [("shoulder to a wall", "theo", 2.0, "pride"), ("in bed", "theo", 1.4, "distress")],
)
def test_a_mood_or_short_legs_bring_no_pop_and_no_arm_in_a_wall(name, body, height_m, emotion):
    ada = act(
        *KITCHEN, cue("enter", body=sized(body, height_m)), held(emotion), POSTURES[name][0], seconds=14
    )
    assert pops(ada) == {} and deepest_in_the_set(ada, 12, 6 * RATE)[0] <= MOST_IN_M


@pytest.mark.parametrize("height_m", [1.1, 2.0])
@pytest.mark.parametrize("name", ["one knee", "both knees", "against a wall", "lying", "back to a wall"])
def test_a_child_and_a_tall_man_rest_on_the_same_things(name, height_m):
    order, bones = POSTURES[name]
    stage, frames = stage_with(*KITCHEN, cue("enter", body=sized("kofi", height_m)), order), []
    settled = until_done(stage, frames, order["cue"])
    ada = Performance(frames, "ada")
    assert gap_to_the_set_m(ada, settled, bones) < 0.015 and out_of_range(ada) == []
    assert deepest_in_the_set(ada, every=8, start=max(settled - 4 * RATE, 0))[0] <= MOST_IN_M


@pytest.mark.parametrize("seed", range(4))
def test_any_posture_can_be_broken_off_for_any_other(seed):
    dice, orders = random.Random(seed), [order for order, _ in POSTURES.values()] + [cue("stand")]
    stage, frames = stage_with(*KITCHEN, cue("enter", body=CAST[seed]), seed=seed), []
    for _ in range(10):
        stage.take(parse_cues([dice.choice(orders)]))
        while not stage.world["ada"].body.supported.active and len(frames) % (8 * RATE) != RATE:
            frames.append(stage.step())
        frames += run(stage, dice.uniform(0.1, 3.5))
    stage.take(parse_cues([cue("walk", to=[-1, 0])]))
    until_done(stage, frames, "walk")
    ada = Performance(frames, "ada")
    assert pops(ada) == {} and out_of_range(ada) == []


def test_one_floor_posture_leads_to_another_without_standing_up():
    stage, frames = stage_with(cue("enter"), cue("kneel", knees=2)), []
    knelt = until_done(stage, frames, "kneel")
    for order in (cue("sit", on="floor"), cue("lie"), cue("crouch")):
        stage.take(parse_cues([order]))
        until_done(stage, frames, order["cue"])
    ada = Performance(frames, "ada")
    assert ada.place("hips")[knelt:, 1].max() < 0.65 * ada.place("hips")[0, 1]
    assert worst_slide_m(ada) < MOST_DRIFT_M


def test_grief_drops_to_its_knees_and_is_slow_to_rise():
    def seconds(*mood):
        stage, frames = stage_with(cue("enter"), *mood, cue("kneel", knees=2, at=4), cue("stand", at=12)), []
        until_done(stage, frames, "stand")
        heights = Performance(frames, "ada").place("hips")[:, 1]
        between = (heights < 0.9 * heights[0]) & (heights > 0.6 * heights[0])
        return between[: 12 * RATE].sum() / RATE, between[12 * RATE :].sum() / RATE

    (calm_down, calm_up), (down, up) = seconds(), seconds(held("distress", intensity=1.0))
    assert down < 0.85 * calm_down and up > 1.15 * calm_up


def test_someone_on_the_floor_changes_position_now_and_then():
    stage, poses = stage_with(cue("enter"), cue("sit", on="floor")), set()
    for _ in range(90):
        run(stage, 1)
        poses.add(stage.describe("ada")["posture"])
    assert {"knees_up", "one_leg_out"} <= poses and stage.describe("ada")["resting_on"] == "floor"


@pytest.mark.parametrize("name", ["both knees", "floor", "lying", "elbows on a counter", "hip to a counter"])
def test_an_actor_talks_and_gestures_without_getting_up(name):
    line = "I told him twice that the roof would not last the winter, and he laughed at me. Now look at it."
    cues = cue("enter", "theo", position=[-1.5, 0.4]), cue("say", text=line, to="theo", queue=True)
    stage = stage_with(*KITCHEN, cue("enter"), POSTURES[name][0], *cues)
    frames, made = gestures_made(stage, 15)
    ada = Performance(frames, "ada")
    assert any(it.sides for it in made["ada"]) and supports.way_of(stage.world["ada"].body)
    assert pops(ada) == {} and deepest_in_the_set(ada, every=6)[0] <= MOST_IN_M


def test_someone_who_lies_in_the_way_is_walked_round():
    cues = cue("enter"), cue("lie"), cue("enter", "theo", position=[-2.5, -0.9], facing=90)
    theo = act(*cues, cue("walk", "theo", to=[2.5, -0.9], at=7), seconds=15, actor="theo")
    ada = Performance(theo.frames, "ada")
    apart_m = np.linalg.norm((theo.place("hips")[:, None] - ada.places)[..., ::2], axis=-1)
    assert theo.outcomes("walk") == ["done"] and apart_m[7 * RATE :].min() > 0.2


def test_an_actor_finds_room_to_lie_down():
    ada = act(*KITCHEN, cue("enter", position=[0, -1.7]), cue("lie"), seconds=10)
    assert ada.outcomes("lie") == ["done"] and deepest_in_the_set(ada, every=8)[0] <= MOST_IN_M
    assert angle_deg(ada.place("head")[-1] - ada.place("hips")[-1], np.array([0, 1.0, 0])) > 80


def failure(*cues):
    events = act(*cues, seconds=2).events
    return next((e["reason"], e["error"]) for e in events if e["event"] == "cue.failed")


def test_what_cannot_be_done_fails_with_the_true_reason():
    walls = [
        piece("obstacle", f"wall{n}", size=[1.6, 2.4, 0.1], position=[x, z], facing=90 * bool(x))
        for n, (x, z) in enumerate([(0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6)])
    ]
    reason, error = failure(*walls, cue("enter", position=[0, 0]), cue("lie"))
    assert reason == "no_room" and "clear floor" in error
    child = cue("enter", body=sized("kofi", 1.1))
    reason, error = failure(*KITCHEN, child, cue("lean", on="counter", by="elbows"))
    assert reason == "unsuitable" and "0.92 m high" in error
    reason, error = failure(*KITCHEN, child, cue("lie", on="bed"))
    assert reason == "unsuitable" and "lower" in error
    stool = piece("seat", "stool", position=[0, -1])
    reason, error = failure(stool, cue("enter", body=sized("kofi", 0.7)), cue("sit", on="stool"))
    assert reason == "unsuitable" and "0.45 m high" in error
    assert failure(stool, cue("enter"), cue("lie", on="stool"))[0] == "unsuitable"
    with pytest.raises(UserError, match="floor"):
        stage_with(*KITCHEN, cue("enter"), cue("sit", on="bed", against="wall"))


def test_a_seat_that_is_named_floor_is_still_sat_on():
    stage = stage_with(piece("seat", "floor", position=[0, -1]), cue("enter"), cue("sit", on="floor"))
    until_done(stage, [], "sit")
    assert stage.describe("ada")["seat"] == "floor"


@pytest.mark.parametrize(("name", "support"), [("elbows on a counter", "counter"), ("in bed", "bed")])
def test_an_actor_gets_up_when_its_support_is_taken_away(name, support):
    stage = stage_with(*KITCHEN, cue("enter"), POSTURES[name][0])
    until_done(stage, [], POSTURES[name][0]["cue"])
    stage.take(parse_cues([piece("remove", support)]))
    ada = Performance(run(stage, 5), "ada")
    assert ada.place("head")[-1, 1] > 1.4 and stage.describe("ada")["resting_on"] is None


@pytest.mark.parametrize("name", ["lying", "in bed", "back to a wall"])
def test_a_rebuilt_stage_takes_up_the_posture_again(name):
    stage, again = stage_with(*KITCHEN, cue("enter"), POSTURES[name][0]), Stage(0, RATE)
    before = Performance(run(stage, 14), "ada")
    again.take(cues_that_rebuild(stage.world))
    assert (
        np.linalg.norm(Performance(run(again, 10), "ada").place("hips")[-1] - before.place("hips")[-1]) < 0.05
    )
