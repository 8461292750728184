"""Benches, drinking and eating, machines and the seesaw."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONE_INDEX
from motion.rig.skin import read_rest_skin
from server.cues.parsing import parse_cues
from server.exports.bodies.things import mesh_of
from server.saves.snapshot import restore, save
from server.stage.state.occupancy import astride_of, places_in, things_used
from tests.acting import CAST, RATE, Performance, act, angle_deg, cue, held, piece, run, stage_with
from tests.limits import out_of_range
from tests.skin import deepest_arm_joint, lowest_sole_m

BENCH = piece("seat", "bench", position=[0, 1.5], facing=180, shape="bench")
MACHINE = piece("obstacle", "machine", position=[0, 1.5], facing=180, shape="machine")
VENDING = piece("obstacle", "kiosk", position=[0, 1.5], facing=180, shape="vending")
SEESAW = piece("seat", "seesaw", position=[0, 1.5], facing=90, shape="seesaw")
PAIR = cue("enter", "mei", position=[-2, 1]), cue("enter", "kofi", position=[2, 0.5])
RIDE = (
    SEESAW,
    *PAIR,
    cue("ride", "mei", on="seesaw", seconds=7),
    cue("wait", "kofi", seconds=6),
    cue("ride", "kofi", on="seesaw", queue=True),
)


def users_of(world, name):
    astride = astride_of(world, name)
    return [who for who, state in world.actors.items() if name in things_used(state) or who in astride]


def places_free(world, name):
    return places_in(world, name) - len(users_of(world, name))


def using(stage, seconds):
    """The frames, and for each actor whether its activity proper was going on in each."""
    frames, flags = [], {who: [] for who in stage.world.actors}
    for _ in range(seconds * RATE):
        frames.append(stage.step())
        for who, state in stage.world.actors.items():
            flags[who].append(any(action.steps.get("using") for action in state.actions))
    return frames, {who: np.array(flag) for who, flag in flags.items()}


def in_own_frame(performance, thing, points):
    placed = performance.thing(thing)
    return Rotation.from_quat(placed["rotation"]).inv().apply(points - placed["position"])


def lips_of(performance):
    """By the avatar's own mesh: the front of the face at the deepest crease below the nose."""
    shape = read_rest_skin(performance.avatar.vrm)
    middle = shape.skin[abs(shape.skin[:, 0]) < 0.008]
    height = shape.joints[BONE_INDEX["leftEye"], 1] - LIPS_BELOW_EYES_M[performance.avatar.name]
    lips = np.array([0, height, middle[abs(middle[:, 1] - height) < 0.005, 2].max()])
    return performance.place("head") + performance.turn("head").apply(lips - shape.joints[BONE_INDEX["head"]])


LIPS_BELOW_EYES_M = {"ada": 0.074, "kofi": 0.078, "mei": 0.073, "theo": 0.079}  # read from their profiles


def test_a_bench_seats_two_each_on_the_nearer_side():
    stage = stage_with(BENCH, *PAIR, cue("enter", position=[0, -2]))
    assert (places_free(stage.world, "bench"), users_of(stage.world, "bench")) == (2, [])
    stage.take(
        parse_cues([cue("sit", who, on="bench") for who in ("kofi", "mei")] + [cue("sit", on="bench", at=1)])
    )
    assert (places_free(stage.world, "bench"), users_of(stage.world, "bench")) == (0, ["mei", "kofi"])
    frames = run(stage, 9)
    assert frames[-1].poses["hips"][:2, ::2] == pytest.approx(np.array([[-0.36, 1.5], [0.36, 1.5]]), abs=0.03)
    assert Performance(frames, "ada").outcomes("sit") == ["seat_taken"]
    stage.take(parse_cues([cue("stand", "mei")]))
    run(stage, 1)
    assert (places_free(stage.world, "bench"), users_of(stage.world, "bench")) == (1, ["kofi"])


@pytest.mark.parametrize(
    ("actor", "kind", "shape", "seated"),
    [
        *((actor, "drink", "cup", actor == "theo") for actor in CAST),
        ("mei", "drink", "bottle", False),
        ("kofi", "drink", "can", False),
        ("mei", "eat", "snack", True),
        ("kofi", "eat", "snack", False),
    ],
)
def test_the_rim_or_the_food_meets_the_lips(actor, kind, shape, seated):
    cues = [BENCH, piece("prop", "it", position=[0.1, 1.1, 0.4], shape=shape), cue("take", actor, prop="it")]
    cues += [cue("sit", actor, on="bench", queue=True)] * seated
    meal = act(
        *cues, cue(kind, actor, target="it", seconds=4, queue=True), seconds=8 + 7 * seated, actor=actor
    )
    assert meal.outcomes(kind) == ["done"] and out_of_range(meal) == []
    prop = meal.frames[0].cast.things[-1]
    points = np.vstack([part.points for part in mesh_of(prop).parts])
    lips = in_own_frame(meal, "it", lips_of(meal))
    rim_m = np.linalg.norm(points[points[:, 1] > 0.99 * prop.size[1]][:, ::2], axis=1).max()
    off_axis_m = np.linalg.norm(lips[:, ::2], axis=1) - rim_m
    gap_m = np.hypot(
        abs(off_axis_m) if shape == "cup" else np.maximum(off_axis_m, 0), lips[:, 1] - prop.size[1]
    )
    touching = gap_m < 0.015
    assert touching.sum() > 0.3 * RATE
    assert deepest_arm_joint(Performance(meal.frames[::6], actor))[0] < 0
    assert (meal.place("hips")[touching, 1].max() < 0.65) == seated
    if kind == "drink":
        axis = Rotation.from_quat(meal.thing("it")["rotation"]).apply([0, 1, 0])
        assert angle_deg(axis, np.array([0, 1, 0]))[touching].max() > 55
        assert meal.angles_deg("head")[1][touching].min() < -10
    else:
        assert meal.face("jawOpen")[touching].max() > 0.25
        assert (np.diff(meal.face("mouthClose") > 0.15, prepend=False).sum()) >= 6  # it chews


def test_two_take_turns_at_a_vending_machine_and_nothing_is_left():
    orders = (
        cue("drink", "mei", target="kiosk", seconds=5),
        cue("eat", "kofi", target="kiosk", seconds=5, at=0.5),
    )
    frames, flags = using(stage_with(VENDING, *PAIR, *orders), 27)
    shapes = [{thing.shape for thing in frame.cast.things} for frame in frames]
    assert set.union(*shapes) == {"vending", "can", "snack"} and shapes[-1] == {"vending"}
    assert flags["mei"].argmax() < flags["kofi"].argmax()
    for who, order in zip(("mei", "kofi"), orders, strict=True):
        performance = Performance(frames, who)
        assert performance.outcomes(order["cue"]) == ["done"] and performance.acceleration().max() < 100
        assert np.linalg.norm(performance.place("hips")[flags[who], ::2] - (0, 0.7), axis=1).min() > 0.9
        fingers = (performance.place(f"{side}IndexDistal") for side in ("left", "right"))
        assert min(np.linalg.norm(tip - (-0.3, 1.25, 1.2), axis=1).min() for tip in fingers) < 0.04


@pytest.mark.parametrize("actor", ["mei", "kofi"])
def test_a_player_works_the_controls_and_watches_the_screen(actor):
    orders = cue("operate", actor, target="machine", seconds=6), cue("operate", target="machine", at=1)
    entrances = cue("enter", actor, position=[0, 0]), cue("enter", position=[3, 0])
    frames, flags = using(stage_with(MACHINE, *entrances, *orders), 11)
    player, on = Performance(frames, actor), flags[actor]
    assert player.outcomes("operate") == ["done"] and on.sum() == pytest.approx(6 * RATE, abs=3)
    assert Performance(frames, "ada").outcomes("operate") == ["thing_taken"]
    for bone, control in (
        ("leftMiddleProximal", (0.15, 1.075, 1.2)),
        ("rightMiddleDistal", (-0.14, 1.01, 1.24)),
    ):
        assert np.linalg.norm(player.place(bone)[on] - control, axis=1).max() < 0.08
        assert np.linalg.norm(np.diff(player.place(bone)[on], axis=0), axis=1).sum() > 0.3
    sight = player.turn("leftEye").apply([0, 0, 1])
    assert np.median(angle_deg(sight, (0, 1.33, 1.5) - player.place("leftEye"))[on]) < 10
    assert np.ptp(player.place("head")[on], axis=0).max() > 0.05 and out_of_range(player) == []


@cache
def ride():
    frames, flags = using(stage_with(*RIDE), 28)
    return Performance(frames, "mei"), Performance(frames, "kofi"), flags


def test_a_seesaw_waits_low_then_swings_under_two_and_comes_to_rest():
    mei, kofi, flags = ride()
    assert mei.outcomes("ride") == kofi.outcomes("ride") == ["done"]
    placed = mei.thing("seesaw")
    turn, both = Rotation.from_quat(placed["rotation"]), flags["mei"] & flags["kofi"]
    seat_m = (placed["position"] + turn.apply([0, 0.55, -1.28]))[:, 1]
    assert seat_m[8 * RATE] < 0.35 and not flags["mei"][: 9 * RATE].any()
    assert both.sum() == pytest.approx(7 * RATE, abs=0.4 * RATE)
    assert seat_m[both].min() < 0.35 and seat_m[both].max() > 0.75
    assert seat_m[-1] == pytest.approx(0.55, abs=0.01) and abs(np.diff(seat_m, 2)).max() * RATE**2 < 5
    assert np.ptp(placed["position"] + turn.apply([0, 0.24, 0]), axis=0).max() < 1e-5  # the axle is still
    assert np.corrcoef(mei.place("hips")[both, 1], kofi.place("hips")[both, 1])[0, 1] < -0.99


@pytest.mark.parametrize("which", range(2))
def test_a_rider_keeps_to_the_seat_and_handle_pushes_off_and_steps_clear(which):
    rider = ride()[which]
    on = ride()[2][rider.actor] & np.roll(ride()[2][rider.actor], RATE)
    assert np.ptp(in_own_frame(rider, "seesaw", rider.place("hips"))[on], axis=0).max() < 0.005
    for side in ("left", "right"):
        knuckles = abs(in_own_frame(rider, "seesaw", rider.place(f"{side}MiddleProximal"))[on])
        assert np.linalg.norm(knuckles - (0.09, 0.835, 0.88), axis=1).max() < 0.05
        assert np.ptp(rider.bend_deg(f"{side}UpperLeg", f"{side}LowerLeg", f"{side}Foot")[on]) > 40
        assert np.ptp(rider.place(f"{side}Foot")[on, 1]) > 0.03
    assert abs(rider.place("hips")[-1, 0]) > 1.55
    assert lowest_sole_m(rider) > -0.005 and rider.acceleration().max() < 100 and out_of_range(rider) == []


@pytest.mark.slow
def test_a_lone_rider_gives_up_and_a_wrong_thing_is_named():
    alone = act(SEESAW, cue("enter", position=[-2, 1]), cue("ride", on="seesaw"), seconds=25)
    assert alone.outcomes("ride") == ["alone"] and alone.place("hips")[-1, 1] > 0.85
    wrong = [
        cue("sit", on="seesaw"),
        cue("ride", on="bench"),
        cue("operate", target="kiosk"),
        cue("eat", target="machine"),
    ]
    muddle = act(SEESAW, BENCH, MACHINE, VENDING, *({**order, "queue": True} for order in wrong), seconds=2)
    assert muddle.outcomes("sit", "ride", "operate", "eat") == ["unsuitable"] * 4


@pytest.mark.slow
def test_the_mood_sets_the_pace_of_a_drink():
    def sips(*mood):
        meal = act(
            *mood,
            piece("prop", "it", position=[0, 1.1, 0.4]),
            cue("drink", target="it", seconds=40),
            seconds=30,
        )
        return np.diff(meal.thing("it")["position"][:, 1] > 1.35).sum()

    assert sips(held("joy")) > sips(held("distress"))


def test_a_rider_is_approached_from_beside_the_seesaw():
    orders = cue("ride", "mei", on="seesaw"), cue("walk", "kofi", to="mei", at=5)
    entrances = PAIR[0], cue("enter", "kofi", position=[2, 1.5])
    assert act(SEESAW, *entrances, *orders, seconds=11, actor="kofi").outcomes("walk") == ["done"]


def test_a_camera_comes_to_the_eye_and_points_where_the_head_does():
    camera = piece("prop", "it", position=[0, 1.1, 0.4], shape="camera")
    shot = act(camera, cue("take", prop="it"), cue("gesture", name="photograph", queue=True), seconds=7)
    eyes = (in_own_frame(shot, "it", shot.place(eye)) for eye in ("leftEye", "rightEye"))
    raised = (
        np.minimum(*(np.linalg.norm(eye[:, :2] - (0, 0.072), axis=1) + (eye[:, 2] < -0.12) for eye in eyes))
        < 0.02
    )
    lens = Rotation.from_quat(shot.thing("it")["rotation"]).apply([0, 0, 1])
    assert raised.sum() > RATE and np.median(angle_deg(lens, shot.turn("head").apply([0, 0, 1]))[raised]) < 12


ACTIVITIES = {
    "kiosk": ((VENDING, *PAIR, cue("drink", "mei", target="kiosk")), 14),
    "machine": ((MACHINE, *PAIR, cue("operate", "mei", target="machine")), 6),
    "seesaw": (RIDE, 18),
}


def interruptions(thing):
    placed = next(c for c in ACTIVITIES[thing][0] if c.get("name") == thing)
    return [
        cue("stop", "mei"),
        cue("walk", "mei", to=[-2, -1]),
        cue("gesture", "mei", name="wave", hand="left"),
        piece("remove", thing),
        {**placed, "position": [0.05, 1.5]},
        {**placed, "shape": "stool" if thing == "seesaw" else "box"},
        cue("cut", "mei", position=[-3, 0]),
        cue("wear", "mei", body="theo"),
        cue("exit", "mei"),
    ]


@pytest.mark.parametrize("every_s", [4.7, pytest.param(0.9, marks=pytest.mark.slow)])
@pytest.mark.parametrize("thing", ACTIVITIES)
def test_an_activity_is_cut_short_at_any_moment_with_no_pop_and_nothing_left_over(thing, every_s):
    cues, seconds = ACTIVITIES[thing]
    stage = stage_with(*cues)
    for moment in range(int(seconds / every_s)):
        before, saved = run(stage, every_s)[-10:], save(stage)
        for interruption in interruptions(thing)[moment % 3 :: 3]:
            other = restore(saved)
            stops = [cue("stop", who, at=other.time + 1.5) for who in ("mei", "kofi")]
            other.take(parse_cues([interruption, *stops]))
            frames = before + run(other, 5)
            assert not any(t.kind == "prop" for t in frames[-1].cast.things)
            assert not any(any(state.holding) for state in other.world.actors.values())
            assert frames[-1].poses["hips"][:, 1].min() > 0.78
            assert users_of(other.world, thing) == []
            if interruption["cue"] in ("stop", "walk", "gesture", "remove"):
                assert max(Performance(frames, who).acceleration().max() for who in ("mei", "kofi")) < 100
