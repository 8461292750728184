"""A storm of actions that cut each other short at any tick."""

import random

import numpy as np
import pytest

from affect.emotions import EMOTIONS
from motion.api import seats
from server.cues.parsing import parse_cues
from server.library.catalogue import built_in_library
from tests.acting import CAST, SIX_FEELINGS, Performance, act, cue, piece, run, stage_with
from tests.limits import out_of_range, pops
from tests.skin import deepest_arm_joint, lowest_sole_m

SECONDS = 90
SET = (
    piece("obstacle", "table", position=[2, 1], shape="table"),
    piece("seat", "stool", position=[-2, 1], facing=90),
    piece("prop", "cup", position=[1.7, 0.85]),
    piece("prop", "ball", position=[0, -1.5], shape="ball"),
)


def storm_of_actions(actor, seed, seconds=SECONDS):
    dice, time = random.Random(seed), 0.0
    u, gestures = dice.uniform, sorted(set(built_in_library().gesture) - {"clap"})  # a clap is an impact
    yield from (*SET, cue("enter", actor), cue("enter", "extra", position=[0, 3]))
    while (time := time + dice.expovariate(1 / dice.choice([0.4, 1.2, 3]))) < seconds - 1:
        kind, fields = dice.choice(
            [
                ("walk", {"to": [u(-3, 3), u(-3, 0)]}),
                ("walk", {"to": [u(-3, 3), u(-3, 0)], "speed": u(0.4, 1.7), "facing": u(-180, 180)}),
                ("turn", {"by": u(-180, 180)}),
                ("sit", {"on": "stool"}),
                ("stand", {}),
                ("reach", {"target": [u(-1, 1), u(0.2, 1.6), u(-1, 1)]}),
                ("point", {"target": [u(-4, 4), u(0, 3), u(-4, 4)]}),
                ("take", {"prop": dice.choice(["cup", "ball"])}),
                ("put", dice.choice([{}, {"on": "table"}])),
                ("give", {"to": "extra"}),
                ("gesture", {"name": dice.choice(gestures)}),
                ("gesture", {"name": dice.choice(gestures), "hold": True}),
                ("feel", {"emotion": dice.choice(EMOTIONS), "intensity": dice.random()}),
                ("feel", {"emotion": dice.choice(SIX_FEELINGS), "intensity": 1}),
                ("look", {"target": [u(-4, 4), u(0, 2), u(-4, 4)]}),
                *((name, {}) for name in ("calm", "stop", "release")),
            ]
        )
        yield cue(kind, actor, at=time, id=f"{time}", queue=dice.random() < 0.15, **fields)
    yield cue("stop", actor, at=seconds - 0.5)


@pytest.fixture(scope="module", params=range(8))
def storm(request):
    actor = CAST[request.param % 4]
    cues = list(storm_of_actions(actor, request.param))
    performance = act(*cues, seconds=SECONDS, actor=actor, seed=request.param)
    performance.ids = [c["id"] for c in cues if "id" in c]
    return performance


def test_no_joint_leaves_its_range(storm):
    assert np.isfinite(storm.places).all()
    assert out_of_range(storm) == []


def test_nothing_accelerates_past_what_people_do(storm):
    assert pops(storm) == {}


def test_no_knee_snaps_straight(storm):
    for side in ("left", "right"):
        knee = storm.bend_deg(f"{side}UpperLeg", f"{side}LowerLeg", f"{side}Foot")
        # An ordinary swing straightens the knee at up to 7 degrees a frame.
        assert (-np.diff(knee)[knee[1:] < 6]).max() < 12


def test_no_foot_enters_the_floor(storm):
    assert lowest_sole_m(storm) > -0.005


def test_no_hand_enters_the_torso_or_head(storm):
    assert deepest_arm_joint(storm)[0] < 0


def test_every_cue_is_answered_once(storm):
    assert sorted(event["id"] for event in storm.events if "id" in event) == sorted(storm.ids)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_hand_at_the_head_does_not_follow_it_behind_the_neck(side):
    aside = 2 if side == "left" else -2
    performance = act(
        cue("enter"),
        cue("gesture", name="tuck_hair", hand=side, at=1),
        cue("look", target=[aside, 1.7, -3], at=1.7),
        seconds=4,
    )
    wrist = (
        performance.turn("upperChest")
        .inv()
        .apply(performance.place(f"{side}Hand") - performance.place("neck"))
    )
    assert wrist[90:150, 2].min() > 0 and deepest_arm_joint(performance)[0] < 0 and pops(performance) == {}


@pytest.mark.parametrize("after_s", [0.05, 0.15, 0.3])
def test_someone_who_had_just_begun_to_sit_is_up_again_before_walking(after_s):
    stage = stage_with(*SET, cue("enter"), cue("sit", on="stool"))
    while not seats.is_sitting(stage.world["ada"].body):
        stage.step()
    frames = run(stage, after_s)
    stage.take(parse_cues([cue("walk", to=[1, 0])]))
    ada = Performance(frames + run(stage, 4), "ada")
    moved_m = np.maximum(
        *(np.linalg.norm(ada.place(it) - ada.place(it)[0], axis=1) for it in ("leftFoot", "rightFoot"))
    )
    hips_m = ada.place("hips")[:, 1]
    assert hips_m[np.argmax(moved_m > 0.2)] > hips_m[0] - 0.04
