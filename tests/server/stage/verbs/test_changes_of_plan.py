"""Actions that meet one another, or a set that changes under them."""

import numpy as np
import pytest

from server.cues.parsing import parse_cues
from server.shows.perform import perform
from tests.acting import RATE, Performance, act, cue, piece, run, squared, stage_with
from tests.limits import pops

TABLE = piece("obstacle", "table", position=[0, 2], shape="table")
IN_HAND = piece("prop", "cup", position=[-0.1, 1, 0.4]), cue("enter"), cue("take", prop="cup")
THEO = cue("enter", "theo", position=[2, 0], facing=-90)


@pytest.mark.parametrize("second", [cue("walk", to=[0, 3], at=3), cue("turn", by=90, at=3)])
def test_a_runner_can_be_sent_elsewhere(second):
    running = act(cue("run", to=[0, 40], speed=4), second, seconds=20)
    assert running.outcomes(second["cue"]) == ["done"]
    assert running.place("hips")[:, 2].max() < running.place("hips")[3 * RATE, 2] + 6


def test_a_sprint_arrives_at_a_low_rate():
    frames = run(stage_with(cue("enter"), cue("run", to=[9, 9], speed=6), rate=10), 12)
    assert Performance(frames, "ada").outcomes("run") == ["done"]


def test_fetching_from_the_floor_to_give_rises_before_it_walks():
    giving = act(
        piece("prop", "ball", position=[0, 1]),
        cue("enter"),
        THEO,
        cue("give", prop="ball", to="theo"),
        seconds=15,
    )
    assert giving.outcomes("give") == ["done"]
    assert giving.acceleration()[:, 0].max() < 20


def test_props_ride_a_moved_table_and_fall_from_a_removed_one():
    cues = piece("obstacle", "table", position=[3, 2], facing=90, at=1), piece("remove", "table", at=2)
    cup = act(TABLE, piece("prop", "cup", position=[0, 1.8]), *cues, seconds=3).thing("cup")["position"]
    assert cup[90] == pytest.approx([2.8, 0.75, 2], abs=1e-4)
    assert cup[-1] == pytest.approx([2.75, 0.035, 2], abs=1e-4)  # on its side, about the same middle


def test_putting_follows_a_moved_table_and_fails_on_a_removed_one():
    errand = TABLE, *IN_HAND, cue("put", on="table", at=2)
    moved = act(*errand, piece("obstacle", "table", position=[-3, 0], at=2.5), seconds=12)
    assert moved.thing("cup")["position"][-1] == pytest.approx([-2.6, 0.75, 0], abs=0.3)
    assert act(*errand, piece("remove", "table", at=2.5), seconds=4).outcomes("put") == ["gone"]


def test_a_prop_is_put_beside_another_and_not_in_it():
    putting = act(
        TABLE, piece("prop", "ball", position=[0, 1.77]), *IN_HAND, cue("put", on="table", at=2), seconds=9
    )
    apart = putting.thing("cup")["position"][-1] - putting.thing("ball")["position"][-1]
    assert (abs(apart[1]), np.linalg.norm(apart)) == (
        pytest.approx(0, abs=1e-4),
        pytest.approx(0.18, abs=0.02),
    )


def test_a_walk_follows_a_thing_that_moves_and_keeps_a_distance_if_told():
    moved = act(
        piece("obstacle", "crate", position=[0, 5]),
        cue("walk", to="crate"),
        piece("obstacle", "crate", position=[5, 0], at=2),
        seconds=12,
    )
    assert np.linalg.norm(moved.place("hips")[-1, ::2] - (5, 0)) < 1.1
    short = act(piece("mark", "door", position=[0, 5]), cue("walk", to="door", distance=2), seconds=7)
    assert short.place("hips")[-1, 2] == pytest.approx(3, abs=0.08)


def test_a_seated_actor_leans_for_a_cup_and_a_cramped_seat_says_what_it_needs():
    cup = piece("prop", "cup", position=[-0.1, 1.7])
    seated = act(
        TABLE,
        cup,
        piece("seat", "stool", position=[0, 0.98]),
        cue("sit", on="stool"),
        cue("take", prop="cup", queue=True),
        seconds=16,
    )
    assert seated.outcomes("sit", "take") == ["done", "done"]
    assert seated.place("hips")[seated.done_at("sit") :, 1].max() < 0.62
    cramped = act(TABLE, piece("seat", "stool", position=[0, 1.15]), cue("sit", on="stool"), seconds=1)
    assert 'seat "stool". A seat needs 0.7 m clear' in cramped.events[-1]["error"]


def test_nothing_is_taken_through_a_wall():
    wall = piece("obstacle", "wall", position=[0, 0.35], size=[2, 2.5, 0.05])
    taking = act(wall, piece("prop", "cup", position=[0, 1, 0.55]), cue("take", prop="cup"), seconds=14)
    assert taking.place("hips")[taking.done_at("take"), 2] > 0.5


def test_two_hands_share_one_walk():
    reaches = (cue("reach", target=[x, 1.2, 3], hand=hand) for x, hand in ((0.1, "left"), (-0.15, "right")))
    reaching = act(*reaches, seconds=10)
    assert reaching.outcomes("reach") == ["done", "done"]
    assert reaching.place("leftHand")[-1] == pytest.approx([0.1, 1.2, 3], abs=0.001)


@pytest.mark.parametrize(
    "busy", [cue("walk", "theo", to="ada", follow=True), cue("pose", "theo", facing=-30)]
)
def test_a_busy_receiver_takes_a_prop_and_carries_on(busy):
    stage = stage_with(*IN_HAND, THEO, busy, cue("give", to="theo", at=3))
    frames = run(stage, 14)
    assert Performance(frames, "theo").outcomes("walk") == []
    assert stage.describe("theo")["holding"] == {"right": "cup"}


def test_stand_leaves_a_walker_alone():
    assert act(cue("walk", to=[0, 3]), cue("stand", at=1), seconds=6).outcomes("stand", "walk") == [
        "done",
        "done",
    ]


@pytest.mark.parametrize(
    "jump", [piece("seat", "stool", position=[3, 3], at=8), cue("pose", position=[20, 0], at=8)]
)
def test_whatever_moves_an_actor_at_once_flags_a_cut(jump):
    sitting = act(piece("seat", "stool", position=[0, -1]), cue("sit", on="stool"), jump, seconds=9)
    assert [frame.tick for frame in sitting.frames if frame.cut] == [8 * RATE]
    assert pops(sitting, 8 * RATE + 5) == {}


def test_a_performance_sees_its_actions_out_and_lists_what_failed(tmp_path):
    stage = stage_with(
        cue("enter"), cue("walk", to=[0, 10]), cue("put", queue=True), cue("gesture", name="bow", queue=True)
    )
    failures = perform(stage, None, tmp_path / "long.take", lambda share: None)
    assert [failure["reason"] for failure in failures] == ["empty_handed"]
    assert not stage.is_busy()
    assert 11 < stage.time < 15


def done_after_s(who, order, every_ticks):
    """`order` gives the cue for each moment."""
    scene = piece("seat", "stool", position=[2, 2]), piece("prop", "cup", position=[0.3, 1, 0.5])
    stage = stage_with(*scene, cue("enter", "kofi", position=[-1, 1]), *squared([cue("enter", who)]), rate=30)
    for tick in range(20 * 30):
        if tick % every_ticks == 0:
            stage.take(parse_cues([{"actor": who, **order(min(tick / 30, 2) if every_ticks < 30 else 2)}]))
        if any(event["event"] == "cue.done" and "action" in event for event in stage.step().events):
            return tick / 30
    raise AssertionError("It was never done.")


ORDERS = {
    "walk": lambda _: {"cue": "walk", "to": [0, 3]},
    "chase": lambda seconds: {"cue": "walk", "to": [0.3 * seconds, 3]},
    "turn": lambda _: {"cue": "turn", "to": 150},
    "sit": lambda _: {"cue": "sit", "on": "stool"},
    "give": lambda _: {"cue": "give", "prop": "cup", "to": "kofi"},
    "gesture": lambda _: {"cue": "gesture", "name": "wave"},
    "routine": lambda _: {"cue": "routine", "name": "greet", "target": "kofi"},
}


@pytest.mark.parametrize("who", ["theo", "mei"])
@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_an_action_that_is_sent_ten_times_a_second_takes_no_longer_than_if_sent_once(who, order):
    assert done_after_s(who, order, 3) < done_after_s(who, order, 10**6) + 0.3
