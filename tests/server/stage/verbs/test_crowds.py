"""Actors who share a floor: in groups, in flight, and left to themselves."""

import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.casts import directed
from server.cues.parsing import parse_cues
from tests.acting import CAST, RATE, cue, held, outcome_events, piece, run, squared, stage_with

SQUARE = (
    piece("obstacle", "arcade", position=[-2, -3], shape="machine"),
    piece("obstacle", "pinball", position=[-1.1, -3], shape="machine"),
    piece("obstacle", "kiosk", position=[2, -3], shape="vending"),
    piece("obstacle", "table", position=[3, 0.5], facing=70, shape="table"),
    piece("seat", "bench", position=[-3.2, 0], facing=90, shape="bench"),
    piece("seat", "seesaw", position=[0, 2.5], facing=90, shape="seesaw"),
    piece("prop", "cup", position=[2.9, 0.4]),
    piece("mark", "fountain", position=[0, -0.5]),
)


def tracks(frames):
    """(frames, actors, 2) of the hips over the floor."""
    return np.stack([frame.poses["hips"][:, ::2] for frame in frames])


def gaps(spots):
    """(frames, pairs) between actors."""
    pairs = combinations(range(spots.shape[1]), 2)
    return np.stack([np.linalg.norm(spots[:, a] - spots[:, b], axis=1) for a, b in pairs], axis=1)


def outcomes(frames, kind):
    return [event.get("reason", "done") for event in outcome_events(frames) if event["cue"] == kind]


def clearance_m(spots, thing):
    """From the nearest of some points to a thing's outline. Negative inside."""
    size = stage_with(thing).world.set.things[thing["name"]].size
    offsets = (spots - thing["position"]).reshape(-1, 2)
    turn = Rotation.from_euler("y", -thing.get("facing", 0), degrees=True)
    local = turn.apply(np.insert(offsets, 1, 0, axis=1))[:, ::2]
    return (abs(local) - np.divide(size[::2], 2)).max(axis=1).min()


def stroll(grouped, *more, starts=((0, 0), (0.2, -1), (-1.5, 0.3)), seconds=24):
    three = dict(zip(("kofi", "mei", "ada"), starts, strict=True))
    cues = [cue("enter", who, position=list(start)) for who, start in three.items()]
    cues += [held("joy", "kofi"), held("distress", "mei", 0.5), *more]
    cues += [cue("join", who, group="friends") for who in three if grouped]
    return run(stage_with(*cues, *(cue("walk", who, to=[0, 16], at=1) for who in three)), seconds)


def test_companions_of_different_speeds_walk_abreast_and_arrive_together():
    apart, together = stroll(False), stroll(True)
    under_way = slice(6 * RATE, 11 * RATE)
    assert gaps(tracks(apart))[under_way].max() > 4
    spots = tracks(together)
    assert gaps(spots)[under_way].max() < 2 and gaps(spots).min() > 0.5
    assert np.ptp(spots[under_way, :, 1], axis=1).max() < 0.5
    assert outcomes(together, "walk") == outcomes(apart, "walk") == ["done"] * 3
    assert np.ptp([event["time"] for event in outcome_events(together) if event["cue"] == "walk"]) < 2
    assert np.linalg.norm(spots[-1] - (0, 16), axis=1).max() < 1


def test_companions_wait_for_a_straggler():
    starts = (0, 0), (0, -7), (1, 0)
    apart, together = (tracks(stroll(grouped, starts=starts, seconds=4)) for grouped in (False, True))
    assert apart[-1, 0, 1] > 3 and together[-1, 0, 1] < 0.3


@pytest.mark.slow
def test_companions_take_a_doorway_in_file():
    jambs = [
        piece("obstacle", name, position=[x, 7], size=[10, 0.2]) for name, x in (("a", 5.45), ("b", -5.45))
    ]
    frames = stroll(True, *jambs, seconds=33)
    assert outcomes(frames, "walk") == ["done"] * 3 and gaps(tracks(frames)).min() > 0.45
    assert min(clearance_m(tracks(frames), jamb) for jamb in jambs) > 0.12


def test_one_who_has_left_its_group_walks_as_if_it_had_never_joined():
    left = [cue("join", who, at=0.5) for who in ("kofi", "mei", "ada")]
    assert (tracks(stroll(True, *left, seconds=5)) == tracks(stroll(False, seconds=5))).all()


def test_a_crowd_flees_together_round_obstacles():
    names, wall = (
        [f"extra {n}" for n in range(8)],
        piece("obstacle", "wall", position=[0, 6], size=[2.5, 0.4]),
    )
    crowd = [
        cue("enter", who, position=[n % 4 - 1.5, 1.5 + n // 4], facing=180) for n, who in enumerate(names)
    ]

    def flight(threat_of):
        flights = [cue("flee", who, target=threat_of(n), distance=14) for n, who in enumerate(names)]
        return run(stage_with(wall, *crowd, *flights), 13)

    together, singly = flight(lambda n: [0, 0]), flight(lambda n: [0, n / 1000])
    assert outcomes(together, "flee") == outcomes(singly, "flee") == ["done"] * 8
    spots = tracks(together)
    assert np.linalg.norm(spots[-1], axis=1).min() > 14
    assert gaps(spots).min() > 0.42 and clearance_m(spots, wall) > 0.12
    assert gaps(spots)[-1].mean() < 0.5 * gaps(tracks(singly))[-1].mean()


@pytest.mark.slow
def test_someone_cornered_gets_as_far_as_it_can_and_says_so():
    walls = [
        piece("obstacle", f"wall {n}", position=at, size=[6.2, 2, 0.2], facing=90 * (n // 2))
        for n, at in enumerate(([0, 3], [0, -3], [3, 0], [-3, 0]))
    ]
    frames = run(stage_with(*walls, cue("enter", position=[0, 0]), cue("flee", target=[-1, -1])), 10)
    assert outcomes(frames, "flee") == ["no_path"] and np.linalg.norm(tracks(frames)[-1, 0] + 1) > 4


@pytest.mark.parametrize("side", [1, -1])
def test_nobody_is_squeezed_through_a_gap_that_is_too_narrow(side):
    stage = stage_with(
        cue("enter", position=[-0.42 * side, 0]),
        cue("enter", "theo", position=[0.42 * side, 0]),
        cue("enter", "kofi", position=[0.03, -0.45]),
        cue("walk", "kofi", to=[0, 0.7]),
    )
    gaps_m = []
    for _ in range(12 * RATE):
        stage.step()
        ada, theo, kofi = (stage.world[who].body.root.guide.position for who in ("ada", "theo", "kofi"))
        gaps_m += math.dist(kofi, ada), math.dist(kofi, theo)
    assert min(gaps_m) > 0.48
    assert math.dist(kofi[::2], (0, 0.7)) < 0.05, "it goes round"


def test_actors_who_enter_on_one_point_step_apart():
    frames = run(stage_with(*squared(cue("enter", who, position=[1, 1]) for who in CAST)), 5)
    spots = tracks(frames)
    assert gaps(spots)[-1].min() > 0.45 and abs(spots[-1] - spots[-60]).max() < 0.1  # they only sway


@pytest.mark.parametrize("to", ["ada", [3, 3]])
def test_many_who_head_for_one_person_or_one_spot_all_arrive(to):
    names = [f"extra {n}" for n in range(9)]
    cues = [cue("enter", position=[3, 3] if to == "ada" else [9, 9])]
    cues += [cue("enter", who, position=[n % 3, -2 - n // 3]) for n, who in enumerate(names)]
    frames = run(stage_with(*cues, *(cue("walk", who, to=to) for who in names)), 20)
    assert outcomes(frames, "walk") == ["done"] * 9 and gaps(tracks(frames)).min() > 0.42
    assert np.linalg.norm(tracks(frames)[-1, 1:] - (3, 3), axis=1).max() < 2.5


def test_someone_idle_makes_way_at_a_machine_and_for_an_unattended_actor_in_a_doorway():
    idler = cue("enter", "kofi", position=[-2, -2.3])
    frames = run(stage_with(*SQUARE, idler, cue("enter"), cue("operate", target="arcade", seconds=1)), 10)
    assert outcomes(frames, "operate") == ["done"]
    jambs = [
        piece("obstacle", name, position=[x, 2], size=[40, 0.2]) for name, x in (("a", 20.35), ("b", -20.35))
    ]
    guard, walk = cue("enter", "kofi", position=[0, 2]), cue("walk", to=[0, 5], priority="will")
    assert outcomes(run(stage_with(*jambs, cue("enter"), guard, walk), 14), "walk") == ["done"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 6])
def test_sixty_who_head_for_one_spot_gather_round_it(seed):
    names = [f"extra {n}" for n in range(60)]
    cues = [cue("enter", who, position=[n % 10 * 1.5 - 7, n // 10 * 1.5 + 2]) for n, who in enumerate(names)]
    frames = run(stage_with(*cues, *(cue("walk", who, to=[0, -5]) for who in names), seed=seed), 30)
    assert outcomes(frames, "walk") == ["done"] * 60


def errand(dice, who, names):
    lasting = {"seconds": dice.uniform(1, 8)}
    kind, fields = dice.choice(
        [
            ("operate", {"target": dice.choice(["arcade", "pinball"]), **lasting}),
            (dice.choice(["drink", "eat"]), {"target": "kiosk", **lasting}),
            ("drink", {"target": "cup", **lasting}),
            ("put", {"on": "table"}),
            ("ride", {"on": "seesaw", **lasting}),
            ("ride", {"on": "seesaw", **lasting}),
            ("sit", {"on": "bench"}),
            ("walk", {"to": dice.choice(["fountain", dice.choice([n for n in names if n != who])])}),
            ("flee", {"target": "fountain", "distance": 4}),
            ("join", dice.choice([{}, {"group": "friends"}])),
            ("wait", lasting),
        ]
    )
    return cue(kind, who, priority="will", **fields)


def soak(seed, seconds, actors=7):
    """Each takes up something new when it is idle, and now and then when it is not."""
    dice, names = random.Random(seed), [*CAST, *(f"extra_{n}" for n in range(actors - len(CAST)))]
    stage = stage_with(
        *SQUARE,
        *(cue("enter", who, position=[n % 4 - 1.5, n // 4 - 1]) for n, who in enumerate(names)),
        seed=seed,
    )
    frames = []
    for _ in range(2 * seconds):
        for who in names:
            if not stage.world.actors[who].actions or dice.random() < 0.012:
                stage.take(parse_cues([errand(dice, who, names)]))
        frames += run(stage, 0.5)
    stage.take(parse_cues([cue("stop", who) for who in names]))
    return frames + run(stage, 4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_crowded_square_left_to_itself_has_nobody_stuck_or_colliding(seed):
    frames = soak(seed, 240)
    spots, events = tracks(frames), outcome_events(frames)
    assert {"blocked", "no_path", "out_of_reach"}.isdisjoint(event.get("reason") for event in events)
    assert all(
        "done" in outcomes(frames, kind) for kind in ("drink", "eat", "operate", "ride", "sit", "flee")
    )
    assert gaps(spots).min() > 0.35
    assert min(clearance_m(spots, thing) for thing in SQUARE if thing["cue"] == "obstacle") > 0.1
    hips = np.stack([frame.poses["hips"] for frame in frames])
    speed_m_s, climb_m_s = (
        np.linalg.norm(np.gradient(spots, axis=0), axis=2) * RATE,
        np.gradient(hips[..., 1], axis=0) * RATE,
    )
    walking = (speed_m_s > 0.8) & (abs(climb_m_s) < 0.15)
    assert min(clearance_m(spots[walking], thing) for thing in SQUARE if thing["cue"] == "seat") > 0.1
    assert len(frames[-1].cast.things) == len(SQUARE)


def test_a_large_cast_gives_the_same_frames_on_any_number_of_threads():
    def frames(threads):
        leaders = [cue("autonomy", f"a{n}") for n in range(0, 300, 10)]
        groups = [cue("join", f"a{n}", group=f"g{n % 7}") for n in range(1, 300, 4)]
        cues = directed(300)
        stage = stage_with(*cues[:300], *groups, *cues[300:], *leaders)
        stage.world.runner.most_threads = threads
        return [(frame.poses.tobytes(), frame.events) for frame in run(stage, 1.5)]

    assert frames(1) == frames(3)
