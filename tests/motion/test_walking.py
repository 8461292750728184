from functools import cache

import numpy as np
import pytest

from benchmarks import gait
from tests.acting import CAST, RATE, act, cue

# From the Oxford Metrics normal-gait data, at every 5% of the cycle from heel strike.
LAB_KNEE_DEG = [0, 4, 12, 15, 15, 12, 8, 4, 2, 1, 3, 8, 21, 41, 57, 64, 61, 49, 31, 12]


@cache
def measured(actor, speed=None, emotion=None):
    return gait.measure(gait.walk(actor, speed, emotion))


def footfalls(performance, side):
    """The frames in which a foot comes back to the floor."""
    ankle = performance.place(f"{side}Foot")[:, 1]
    return np.flatnonzero(np.diff((ankle < ankle[0] + 0.012).astype(int)) == 1)


@pytest.mark.parametrize("actor", CAST)
@pytest.mark.parametrize(("column", "speed"), list(enumerate(gait.SPEEDS_M_S)))
def test_the_walk_measures_like_peoples(actor, column, speed):
    ours = measured(actor, speed)
    assert ours["Speed, m/s"] == pytest.approx(speed, rel=0.01)
    assert ours["Step length / fitted law"] == pytest.approx(1, abs=0.08)
    assert 0.58 < ours["Stance fraction"] < 0.70
    assert ours["Foot slide, cm"] < 0.3
    # Cadence is left out: at a given speed it follows from the law and the length of the leg.
    for name, columns in gait.PEOPLE.items():
        mean, sd = columns[column]
        if sd and not name.startswith(("Cadence", "Foot slide")):
            assert abs(ours[name] - mean) < 2.2 * sd, name
        elif not sd:
            assert ours[name] == pytest.approx(mean, rel=0.27), name


def test_the_knee_follows_the_gait_labs_curve():
    walking = act(cue("walk", to=[0, 20], speed=1.25), seconds=8)
    lead = (walking.place("leftFoot") - walking.place("hips"))[:, 2]
    start, end = [i for i in range(240, 400) if lead[i] == lead[i - 20 : i + 20].max()][:2]
    knee = walking.bend_deg("leftUpperLeg", "leftLowerLeg", "leftFoot")
    cycle = np.interp(np.linspace(start, end, 21)[:-1], np.arange(len(knee)), knee)
    assert np.sqrt(np.mean((cycle - LAB_KNEE_DEG) ** 2)) < 8  # real strides lie 4 to 10 from their mean


def test_mood_changes_the_walk_as_it_does_an_actors():
    plain, glad, sad, angry, afraid = (
        measured("ada", None, e) for e in (None, "joy", "distress", "anger", "fear")
    )

    def against_plain(walk, name):
        return walk[name] / plain[name]

    assert against_plain(glad, "Pelvis vertical, L") > 2
    assert against_plain(glad, "Upper-arm swing, deg") > 1.7
    assert against_plain(sad, "Speed, m/s") < 0.6
    assert against_plain(sad, "Upper-arm swing, deg") < 0.3
    assert against_plain(angry, "Speed, m/s") > 1.25
    assert against_plain(afraid, "Step length, L") < 0.8 < 1.2 < against_plain(afraid, "Cadence, steps/min")


def test_the_cast_walk_each_in_their_own_way():
    def in_one_body(style):
        cues = cue("enter", body="ada", style=style), cue("walk", to=[0, 30])
        return gait.measure(act(*cues, seconds=10).places[3 * RATE :])

    walks = [in_one_body(style) for style in CAST]
    names = "Speed, m/s", "Upper-arm swing, deg", "Step width, L", "Pelvis vertical, L"
    for i, one in enumerate(walks):
        for other in walks[:i]:
            assert sum(abs(np.log(one[name] / other[name])) > 0.15 for name in names) >= 2


@pytest.mark.parametrize(
    ("to", "facing"),
    [([0, 5], None), ([3, -4], 90), ([0.3, 0], 0), ([0, -0.4], 0), ([0.1, 0.9], 180), ([-900, 0], 0)],
)
def test_an_actor_arrives_on_the_mark_facing_the_right_way(to, facing):
    start = [to[0] + 3, 0] if abs(to[0]) > 100 else [0, 0]
    walking = act(cue("enter", position=start), cue("walk", to=to, facing=facing), seconds=10, square=True)
    assert walking.outcomes("walk") == ["done"]
    feet = (walking.place("leftFoot")[-1] + walking.place("rightFoot")[-1]) / 2
    assert feet[::2] == pytest.approx(to, abs=0.07)
    assert abs((walking.angles_deg("hips")[0, -1] - (facing or 0) + 180) % 360 - 180) < 8
    assert np.ptp(walking.place("leftToes")[walking.done_at("walk") + 30 :], axis=0).max() < 0.001


def test_a_start_leans_forward_and_a_curve_leans_in():
    def trunk(veering_to):
        walking = act(cue("walk", to=[0, 30], at=1), cue("walk", to=[veering_to, 30], at=5), seconds=7)
        return walking.place("neck") - walking.place("hips")

    straight, left, right = trunk(0), trunk(20), trunk(-20)
    assert straight[80:110, 2].max() > straight[240:300, 2].mean() + 0.02
    assert (left - straight)[305:340, 0].mean() > 0.012
    assert (right - straight)[305:340, 0].mean() < -0.012


@pytest.mark.parametrize(
    "order", [cue("turn", by=180), cue("turn", to=[-5, -1]), cue("look", target=[1, -5])]
)
def test_turning_takes_real_steps(order):
    turning = act(order, seconds=6)
    assert abs(turning.angles_deg("hips")[0, -1]) > 95
    for side in ("left", "right"):
        ball = turning.place(f"{side}Toes")
        down = ball[1:, 1] < ball[0, 1] + 0.0005
        assert len(footfalls(turning, side)) >= 1
        assert np.linalg.norm(np.diff(ball, axis=0), axis=1)[down & np.roll(down, 1)].sum() < 0.01


def test_a_small_look_moves_no_foot_and_a_told_facing_is_kept():
    assert (
        np.ptp(act(cue("look", target=[2, 2]), seconds=4, square=True).place("leftFoot"), axis=0).max() < 1e-4
    )
    stubborn = act(cue("look", target=[0, 5]), cue("turn", to=180), seconds=9)
    assert abs(stubborn.angles_deg("hips")[0, -1]) > 150


def test_a_run_has_flight_and_a_stop_is_unhurried():
    running = act(cue("run", to=[0, 99]), cue("stop", at=6), seconds=10)
    lowest = np.minimum(*(running.place(f"{side}Toes")[:, 1] for side in ("left", "right")))
    speed = np.diff(running.place("hips")[:, 2]) * RATE
    assert np.mean(lowest[240:360] > lowest[0] + 0.01) > 0.15
    assert 2.6 < speed[240:360].mean() < 3.4
    assert speed[380] > 1 > 0.05 > abs(speed[-1])
    assert running.outcomes("run") == ["interrupted"]


def test_an_engine_that_owns_the_root_gets_steps_not_a_slide():
    path = [cue("pose", position=[0, n / 30], at=n / 30) for n in range(180)]
    led = act(*path, seconds=8)
    ball = led.place("leftToes")
    assert np.mean(np.linalg.norm(np.diff(ball[120:340], axis=0), axis=1) < 1e-3) > 0.35
    assert ball[-1, 2] == pytest.approx(6.1, abs=0.1)
