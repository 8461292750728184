from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from common.errors import UserError
from motion.world.paths import Boxes, NoPathError, find_path
from tests.acting import RATE, Performance, act, cue, outcome_events, piece, run, stage_with

WALL = piece("obstacle", "wall", position=[0, 3], size=[4, 0.4])


def gap_to_box(points, centre, size):
    return np.linalg.norm(np.maximum(np.abs(points[:, ::2] - centre) - np.divide(size, 2), 0), axis=1).min()


def test_a_path_goes_round_an_obstacle():
    walking = act(WALL, cue("walk", to=[0.5, 6]), seconds=12)
    assert walking.outcomes("walk") == ["done"]
    assert walking.place("hips")[:, 0].min() > -0.2  # by the nearer end
    assert gap_to_box(walking.place("hips"), (0, 3), (4, 0.4)) > 0.18
    assert min(gap_to_box(walking.place(f"{side}Toes"), (0, 3), (4, 0.4)) for side in ("left", "right")) > 0


def test_an_obstacle_moved_into_the_way_is_walked_round():
    late = act(
        piece("obstacle", "wall", position=[9, 9], size=[4, 0.4]),
        cue("walk", to=[0, 8]),
        piece("obstacle", "wall", position=[0, 5], at=1.5),
        seconds=14,
    )
    assert late.outcomes("walk") == ["done"]
    assert gap_to_box(late.place("hips"), (0, 5), (4, 0.4)) > 0.18


def test_a_moved_mark_is_followed_and_a_removed_one_fails_the_walk():
    mark = piece("mark", "door", position=[0, 4], facing=90)
    moved = act(
        mark, cue("walk", to="door"), piece("mark", "door", position=[-3, 2], at=1.5), seconds=10, square=True
    )
    assert moved.place("hips")[-1, ::2] == pytest.approx([-3, 2], abs=0.1)
    assert moved.angles_deg("hips")[0, -1] == pytest.approx(90, abs=8)
    assert act(mark, cue("walk", to="door"), piece("remove", "door", at=1), seconds=2).outcomes("walk") == [
        "gone"
    ]


def test_a_walled_off_goal_fails_with_no_path():
    walls = [
        piece(
            "obstacle",
            f"wall {n}",
            position=[np.sin(a).item(), 5 + np.cos(a).item()],
            size=[2.2, 0.2],
            facing=90 * n,
        )
        for n, a in enumerate(np.arange(4) * np.pi / 2)
    ]
    assert act(*walls, cue("walk", to=[0, 5]), seconds=1).outcomes("walk") == ["no_path"]
    assert act(WALL, cue("walk", to=[0, 3]), seconds=1).outcomes("walk") == ["no_path"]


def test_a_doorway_is_passed_and_someone_standing_in_it_blocks_the_walk():
    jambs = [
        piece("obstacle", f"jamb {side}", position=[side * 20.35, 2], size=[40, 0.2]) for side in (1, -1)
    ]
    jambs[1]["name"] = "other jamb"
    assert act(*jambs, cue("enter", position=[1, 0]), cue("walk", to=[-1, 4]), seconds=9).outcomes(
        "walk"
    ) == ["done"]
    guard = cue("enter", "kofi", position=[0, 2])
    assert act(*jambs, cue("enter"), guard, cue("walk", to=[0, 4]), seconds=12).outcomes("walk") == [
        "blocked"
    ]


@pytest.mark.parametrize("seed", range(6))
def test_paths_through_clutter_touch_nothing_and_are_short(seed):
    random = np.random.default_rng(seed)
    boxes = Boxes(random.uniform(-8, 8, (40, 2)), random.uniform(0.2, 0.8, (40, 2)), random.uniform(0, 3, 40))
    path = np.vstack([[-10, -9], find_path(boxes, np.array([-10.0, -9]), np.array([10.0, 9]))])
    along = np.concatenate([np.linspace(a, b, 300) for a, b in pairwise(path)])
    for centre, half, yaw in zip(*boxes, strict=True):
        local = (along - centre) @ np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
        assert (np.abs(local) - half).max(axis=1).min() > 0.22
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 1.25 * np.hypot(20, 18)


def test_a_maze_past_the_limit_is_refused():
    fence = Boxes(
        np.column_stack([np.arange(-200.0, 200), np.zeros(400)]), np.full((400, 2), 0.6), np.zeros(400)
    )
    with pytest.raises(NoPathError, match="more than 48"):
        find_path(fence, np.array([0.0, -3]), np.array([0.0, 3]))


def closest_m(*cues, seconds):
    frames = run(stage_with(*cues), seconds)
    hips = [frame.poses["hips"][:, ::2] for frame in frames]
    outcomes = [e.get("reason", "done") for e in outcome_events(frames) if e["cue"] == "walk"]
    return min(pdist(places).min() for places in hips), outcomes, pdist(hips[-1])


def test_people_who_meet_head_on_pass_as_far_apart_as_they_dislike_each_other():
    def passing_m(liking):
        meeting = cue("enter"), cue("enter", "theo", position=[0, 9], facing=180)
        likes = cue("like", target="theo", value=liking), cue("like", "theo", target="ada", value=liking)
        closest, outcomes, _ = closest_m(
            *meeting, *likes, cue("walk", to=[0, 9]), cue("walk", "theo", to=[0, 0]), seconds=13
        )
        assert outcomes == ["done", "done"]
        return closest

    assert 0.48 < passing_m(1) < passing_m(0) - 0.1 < passing_m(-1) - 0.4


def test_a_crowd_crosses_a_circle_without_a_collision():
    ring = [
        (5 * np.sin(a).item(), 5 * np.cos(a).item()) for a in np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ]
    cues = [cue("enter", f"a{n}", position=[x, z], facing=[0, 0]) for n, (x, z) in enumerate(ring)]
    closest, outcomes, _ = closest_m(
        *cues, *(cue("walk", f"a{n}", to=[-x, -z]) for n, (x, z) in enumerate(ring)), seconds=22
    )
    assert outcomes == ["done"] * 12
    assert closest > 0.42


@pytest.mark.parametrize(("liking", "distance"), [(1, 0.62), (0, 1.1), (-1, 2.2)])
def test_walking_to_someone_stops_at_a_distance_that_follows_liking(liking, distance):
    cues = cue("enter"), cue("enter", "theo", position=[3, 4]), cue("like", target="theo", value=liking)
    _, outcomes, apart = closest_m(*cues, cue("walk", to="theo"), seconds=8)
    assert (outcomes, apart[0]) == (["done"], pytest.approx(distance, abs=0.1))


def test_a_follower_keeps_up_until_the_leader_leaves():
    cues = [cue("enter"), cue("enter", "theo", position=[0, 2]), WALL | {"position": [3, 3], "facing": 90}]
    cues += [
        cue("walk", to="theo", follow=True),
        cue("walk", "theo", to=[6, 3], at=2),
        cue("exit", "theo", at=16),
    ]
    frames = run(stage_with(*cues), 17)
    ada, theo = Performance(frames, "ada"), Performance(frames[: 16 * RATE], "theo")
    assert np.linalg.norm((ada.place("hips")[16 * RATE - 1] - theo.place("hips")[-1])[::2]) == pytest.approx(
        1.1, abs=0.15
    )
    assert ada.outcomes("walk") == ["gone"]


def test_a_prop_rests_on_whatever_is_under_it():
    table = piece("obstacle", "table", position=[1, 1], shape="table")
    props = (
        piece("prop", "cup", position=[1.2, 1]),
        piece("prop", "ball", position=[3, 3]),
        piece("prop", "book", position="table"),
    )
    assert stage_with(table, *props).step().places["position"][1:, 1] == pytest.approx([0.75, 0, 0.75])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (cue("walk", to="wal"), 'Did you mean "wall"'),
        (cue("sit", on="wall"), '"wall" is an obstacle'),
        (cue("walk", to="wall", follow=True), '"wall" is an obstacle'),
        (piece("prop", "ada", position=[0, 0]), "name of the actor"),
        (cue("enter", "wall"), "already on stage"),
        (cue("gesture", name="shurg"), 'Did you mean "shrug"'),
    ],
)
def test_names_are_checked_at_the_door(bad, message):
    with pytest.raises(UserError, match=message):
        stage_with(cue("enter"), WALL, bad)


def test_a_thing_that_is_to_stand_clear_takes_the_nearest_place_with_room():
    table = piece("obstacle", "table", position=[0, 1.2], shape="table", clear=True)
    stools = [piece("seat", name, position=[0, 1.2], clear=True) for name in ("first", "second")]
    ada = act(cue("enter"), table, table, *stools, cue("sit", on="first"), seconds=10)
    assert ada.thing("table")["position"][0] == pytest.approx([0, 0, 1.2]), "It is not in its own way."
    spots = np.array([ada.thing(name)["position"][0] for name in ("first", "second")])
    assert gap_to_box(spots, (0, 1.2), (1.2, 0.7)) > 0.7 and pdist([*spots, [0, 0, 0]]).min() > 0.5
    assert np.linalg.norm(spots - [0, 0, 1.2], axis=1).max() < 2.5
    assert ada.outcomes("sit") == ["done"]
