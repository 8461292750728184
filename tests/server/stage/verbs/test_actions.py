import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.acting import (
    CAST,
    RATE,
    SIX_FEELINGS,
    Performance,
    act,
    angle_deg,
    cue,
    held,
    outcome_events,
    piece,
    run,
    stage_with,
)
from tests.skin import deepest_arm_joint

TABLE = piece("obstacle", "table", position=[1.5, 1.5], shape="table")
CUP = piece("prop", "cup", position=[1.4, 1.3])
STOOL = piece("seat", "stool", position=[-1.5, 1], facing=90)
THEO = cue("enter", "theo", position=[-2, -1.5], facing=200)


def then(kind, actor="ada", **fields):
    return cue(kind, actor, queue=True, **fields)


@pytest.mark.parametrize("seed", range(12))
def test_a_held_hand_keeps_its_place_and_turn_while_the_mood_reshapes_the_body(seed):
    dice = random.Random(seed)
    actor, hand = CAST[seed % 4], dice.choice(["left", "right"])
    target = [dice.uniform(-0.8, 0.8), 0.2 + 1.35 * seed / 11, dice.uniform(-0.3, 1)]
    moods = [
        c
        for n, e in enumerate(SIX_FEELINGS)
        for c in (cue("calm", actor, at=8 + 2 * n), held(e, actor, 1, at=8 + 2 * n))
    ]
    holding = act(cue("reach", actor, target=target, hand=hand), *moods, seconds=20, actor=actor)
    since = holding.done_at("reach")
    turns = holding.turn(f"{hand}Hand")[since:]
    assert np.linalg.norm(holding.place(f"{hand}Hand")[since:] - target, axis=1).max() < 0.001
    assert np.degrees((turns * turns[0].inv()).magnitude()).max() < 0.5
    assert np.ptp(holding.place("head")[since:], axis=0).max() > 0.04
    assert deepest_arm_joint(holding)[0] < 0


def test_the_spine_helps_a_long_reach_and_a_step_a_longer_one():
    near, long, longer = (
        act(cue("reach", target=[-0.15, 1.15, z]), seconds=6, square=True) for z in (0.35, 0.57, 1.3)
    )
    assert long.place("neck")[-1, 2] > near.place("neck")[-1, 2] + 0.06
    assert np.ptp(long.place("leftFoot"), axis=0).max() < 0.001
    assert longer.place("leftFoot")[-1, 2] > 0.7
    assert longer.place("rightHand")[-1] == pytest.approx([-0.15, 1.15, 1.3], abs=0.001)


def test_both_hands_hold_unless_the_second_would_tear_the_actor_in_two():
    high = cue("reach", target=[0.2, 1.35, 0.35], hand="left")
    both = act(high, cue("reach", target=[-0.25, 1.1, 0.35], hand="right", at=2), seconds=5)
    torn = act(high, cue("reach", target=[-0.15, 0.65, 0.33], hand="right", at=2), seconds=6)
    assert both.place("leftHand")[-1] == pytest.approx([0.2, 1.35, 0.35], abs=0.001)
    assert both.place("rightHand")[-1] == pytest.approx([-0.25, 1.1, 0.35], abs=0.001)
    assert torn.place("leftHand")[-1, 1] < 1
    assert deepest_arm_joint(torn)[0] < 0


def test_a_reach_that_is_too_high_says_so():
    (failure,) = [
        e for e in act(cue("reach", target=[0, 3, 1]), seconds=1).events if e["event"] == "cue.failed"
    ]
    assert failure["reason"] == "out_of_reach"
    assert '"ada" reaches 0.15 to 1.' in failure["error"]


@pytest.mark.parametrize("ender", [cue("release", at=3), cue("stop", at=3), cue("walk", to=[0, -1], at=3)])
def test_a_held_hand_is_let_go(ender):
    reaching = act(cue("reach", target=[0.2, 1.2, 0.4], hand="left"), ender, seconds=8, square=True)
    assert reaching.outcomes("reach") == ["done"]
    assert reaching.place("leftHand")[-1, 1] < 0.95


@pytest.mark.parametrize("target", [(3, 1.5, 4), (-4, 3, 1), (0.5, 0, 3), (1, 1, -5)])
def test_the_finger_points_at_the_target(target):
    pointing = act(cue("point", target=list(target), hold=True), seconds=5)
    misses = [
        angle_deg(
            pointing.place(f"{side}IndexDistal") - pointing.place(f"{side}IndexProximal"),
            target - pointing.place(f"{side}Hand"),
        )[-1]
        for side in ("left", "right")
    ]
    assert min(misses) < 15


@pytest.mark.parametrize("actor", ["mei", "kofi"])
def test_sitting_and_standing_are_timed_and_tipped_like_a_persons(actor):
    sitting = act(
        STOOL, cue("sit", actor, on="stool"), cue("stand", actor, at=9), seconds=12, actor=actor, square=True
    )
    hips, seated = sitting.place("hips"), 9 * RATE - 1
    assert sitting.outcomes("sit", "stand") == ["done", "done"]
    assert hips[seated] == pytest.approx([-1.5, 0.58, 1], abs=0.03)
    assert np.ptp(sitting.place("leftToes")[sitting.done_at("sit") :], axis=0).max() < 0.001
    share = (hips[:, 1] - hips[seated, 1]) / (hips[-1, 1] - hips[seated, 1])
    tip = angle_deg(sitting.place("neck") - hips, np.array([0, 1, 0]))
    for span in (slice(sitting.done_at("sit") - 120, seated), slice(seated, None)):
        assert 0.6 <= np.sum((share[span] > 0.1) & (share[span] < 0.9)) / RATE <= 1.3
        assert 33 < tip[span].max() < 69


def test_a_seat_holds_one_and_a_walk_begins_by_getting_up():
    cues = STOOL, cue("enter"), THEO, cue("sit", on="stool"), cue("sit", "theo", on="stool", at=0.5)
    frames = run(stage_with(*cues, cue("walk", to=[2, 0], at=7), cue("sit", "theo", on="stool", at=10)), 20)
    assert Performance(frames, "ada").outcomes("sit", "walk") == ["done", "done"]
    assert Performance(frames, "theo").outcomes("sit") == ["seat_taken", "done"]


def test_a_sitter_rides_a_moving_seat_and_rises_from_a_removed_one():
    moves = piece("seat", "stool", position=[-1.5, 1.02], at=7), piece("remove", "stool", at=8)
    hips = act(STOOL, cue("sit", on="stool"), *moves, seconds=11).place("hips")
    assert hips[7 * RATE + 30, 2] == pytest.approx(1.02, abs=0.005)
    assert hips[-1, 1] > 0.85


@pytest.mark.parametrize("actor", CAST)
def test_a_prop_is_taken_carried_and_put_down_without_a_jump(actor):
    errand = cue("take", actor, prop="cup"), then("walk", actor, to=[-1, 3]), then("put", actor, on=[-1, 4])
    errand += then("take", actor, prop="cup"), then("put", actor, on="table")
    carrying = act(TABLE, CUP, *errand, seconds=30, actor=actor)
    cup, taken, walked = carrying.thing("cup"), carrying.done_at("take"), carrying.done_at("walk")
    assert carrying.outcomes("take", "walk", "put") == ["done"] * 5
    assert np.ptp(cup["position"][:taken], axis=0).max() < 1e-4
    assert cup["position"][carrying.done_at("put")] == pytest.approx([-1, 0, 4], abs=1e-4)
    assert cup["position"][-1, 1] == pytest.approx(0.75)
    assert np.linalg.norm(np.diff(cup["position"], 2, axis=0), axis=1).max() * RATE**2 < 40
    palm = carrying.place("leftMiddleProximal"), carrying.place("rightMiddleProximal")
    assert (
        min(np.linalg.norm(p - cup["position"] - (0, 0.05, 0), axis=1)[taken:walked].max() for p in palm)
        < 0.09
    )
    assert (
        angle_deg(Rotation.from_quat(cup["rotation"]).apply([0, 1, 0]), np.array([0, 1, 0]))[
            taken + 90 : walked
        ].max()
        < 20
    )


def test_told_to_hand_over_a_cup_that_she_holds_she_does_not_put_it_down_first():
    frames = run(
        stage := stage_with(
            TABLE, CUP, cue("enter"), THEO, cue("take", prop="cup"), cue("give", prop="cup", to="theo", at=6)
        ),
        16,
    )
    ada = Performance(frames, "ada")
    assert ada.outcomes("take", "give") == ["done", "done"]
    assert ada.thing("cup")["position"][6 * RATE :, 1].min() > 0.75 + 0.1  # clear of the table
    assert (stage.describe("ada")["holding"], stage.describe("theo")["holding"]) == ({}, {"right": "cup"})
    hands = ada.place("rightMiddleProximal") - Performance(frames, "theo").place("rightMiddleProximal")
    assert np.linalg.norm(hands, axis=1).min() < 0.14


def test_told_to_hand_over_a_cup_on_the_table_she_fetches_it_even_for_someone_seated():
    stage = stage_with(
        TABLE,
        CUP,
        STOOL,
        cue("enter"),
        THEO,
        cue("sit", "theo", on="stool"),
        cue("give", prop="cup", to="theo", at=3),
    )
    assert Performance(run(stage, 20), "ada").outcomes("give") == ["done"]
    assert (stage.describe("theo")["holding"], stage.describe("theo")["seat"]) == ({"right": "cup"}, "stool")


def test_handling_fails_with_its_reason():
    ball, book = piece("prop", "ball", position=[1.7, 1.3]), piece("prop", "book", position=[1.1, 1.3])
    cues = [cue("put"), cue("take", prop="cup"), then("take", prop="ball"), then("take", prop="book")]
    frames = run(
        stage_with(TABLE, CUP, ball, book, cue("enter"), THEO, *cues, cue("take", "theo", prop="cup", at=9)),
        14,
    )
    assert Performance(frames, "ada").outcomes("put", "take") == [
        "empty_handed",
        "done",
        "done",
        "hands_full",
    ]
    assert Performance(frames, "theo").outcomes("take") == ["prop_taken"]


def test_the_eyes_follow_a_prop_that_someone_carries():
    errand = cue("take", "theo", prop="cup"), then("walk", "theo", to=[-2, 2])
    cues = TABLE, CUP, cue("enter", position=[0, -2]), cue("enter", "theo", position=[1, 0])
    watching = act(*cues, *errand, cue("look", target="cup"), seconds=12)
    cup = watching.thing("cup")["position"] + (0, 0.05, 0)
    miss = angle_deg(watching.turn("leftEye").apply([0, 0, 1]), cup - watching.place("leftEye"))
    assert cup[-1, 0] < -1.5
    assert miss[RATE:].max() < 2


@pytest.mark.parametrize("rate", [10, 30, 240])
def test_an_errand_works_at_any_rate(rate):
    stage = stage_with(
        TABLE, CUP, STOOL, cue("enter"), cue("take", prop="cup"), then("sit", on="stool"), rate=rate
    )
    events = [event["event"] for event in outcome_events(run(stage, 14))]
    assert events == ["cue.done"] * 6
    assert stage.step().poses["hips"][0] == pytest.approx([-1.5, 0.58, 1], abs=0.03)


def test_a_prop_falls_when_its_holder_leaves():
    frames = run(
        stage_with(
            piece("prop", "cup", position=[0, 1, 0.4]),
            cue("enter"),
            cue("take", prop="cup"),
            cue("exit", at=4),
        ),
        5,
    )
    assert frames[3 * RATE].places["position"][0, 1] > 0.9
    assert frames[-1].places["position"][0, 1] == pytest.approx(0.035)  # on its side


def test_an_actor_walks_carries_looks_and_gestures_at_once():
    busy = act(
        piece("prop", "cup", position=[-0.1, 1, 0.4]),
        cue("take", prop="cup"),
        cue("walk", to=[0, 12], at=3),
        cue("look", target=[30, 1.5, 30], steady=True, at=3),
        cue("gesture", name="wave", at=5),
        seconds=16,
    )
    at = 6 * RATE
    assert busy.outcomes("take", "gesture", "walk") == ["done"] * 3
    assert busy.place("hips")[at + 30, 2] - busy.place("hips")[at, 2] > 0.55
    assert busy.place("leftHand")[at, 1] > busy.place("leftUpperArm")[at, 1]
    assert np.linalg.norm(busy.thing("cup")["position"][at] - busy.place("rightHand")[at]) < 0.15
    assert busy.angles_deg("leftEye")[0, at] == pytest.approx(48, abs=4)


def test_queued_cues_run_in_turn_and_go_on_after_a_failure():
    queued = act(
        cue("walk", to=[0, 2]),
        then("feel", emotion="joy"),
        then("put"),
        then("wait", seconds=1),
        then("gesture", name="nod"),
        seconds=8,
    )
    events = [(e["cue"], e["time"]) for e in queued.events[1:]]
    assert [name for name, _ in events] == ["walk", "feel", "put", "wait", "gesture"]
    assert events[0][1] == events[2][1] == pytest.approx(events[3][1] - 1)


def test_an_action_tells_when_its_turn_came():
    frames = act(cue("wait", seconds=1), then("turn", by=90, id="x"), cue("stop", at=1.2), seconds=2).frames
    about = {"cue": "turn", "actor": "ada", "id": "x", "action": 2}
    started, failed = (event for frame in frames for event in frame.events if "id" in event)
    assert started == {"time": 1, "event": "cue.started", **about, "fields": {"by": 90}}
    assert failed.items() >= {"time": 1.2, "event": "cue.failed", **about}.items()


def test_a_new_action_replaces_the_old_and_stop_empties_the_queue():
    cues = (
        cue("walk", to=[0, 9], id=1),
        cue("walk", to=[9, 0], id=2, at=1),
        then("turn", by=90, id=3, at=1),
        cue("stop", at=2),
    )
    events = [(e["id"], e["reason"], e["time"]) for e in act(*cues, seconds=3).events if "id" in e]
    assert events == [(1, "interrupted", 1), (2, "interrupted", 2), (3, "interrupted", 2)]


def test_the_operator_outranks_the_script():
    cues = (
        cue("walk", to=[0, 2], id="operator"),
        cue("walk", to=[2, 2], priority="script", id="script", at=0.5),
    )
    ranked = act(*cues, cue("stop", priority="will", at=1), seconds=9, square=True)
    assert [(e["id"], e["event"]) for e in ranked.events if "id" in e] == [
        ("operator", "cue.done"),
        ("script", "cue.done"),
    ]
    assert ranked.place("hips")[-1, ::2] == pytest.approx([2, 2], abs=0.1)


def test_a_hesitant_style_waits_before_it_moves():
    def sets_off(style):
        return np.argmax(
            act(cue("enter", style=style), cue("walk", to=[0, 5]), seconds=2).place("hips")[:, 2] > 0.1
        )

    assert sets_off("theo") > sets_off("plain") + 0.15 * RATE
