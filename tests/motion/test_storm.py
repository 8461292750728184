"""Whatever an actor is made to feel, and however suddenly, its body must hold together."""

import random

import numpy as np
import pytest

from affect.emotions import EMOTIONS, MOOD_AXES
from tests.acting import CAST, SIX_FEELINGS, act, cue
from tests.skin import deepest_arm_joint, lowest_sole_m, worst_slide_m

SECONDS = 90


def storm_of_feelings(actor):
    dice, time = random.Random(actor), 0.0
    while (time := time + dice.expovariate(1 / 1.5)) < SECONDS:
        emotion, intensity = dice.choice(EMOTIONS + 3 * SIX_FEELINGS), dice.choice([1, dice.random()])
        yield from dice.choice(
            [
                [cue("calm", actor, at=time), cue("feel", actor, at=time, emotion=emotion, intensity=1)],
                [cue("feel", actor, at=time, emotion=emotion, intensity=intensity)],
                [cue("mood", actor, at=time, **{axis: dice.uniform(-1, 1) for axis in MOOD_AXES})],
                [
                    cue(
                        "look",
                        actor,
                        at=time,
                        target=[dice.uniform(-3, 3), dice.uniform(0, 3), dice.uniform(1, 3)],
                    )
                ],
            ]
        )


@pytest.fixture(scope="module", params=CAST)
def storm(request):
    return act(*storm_of_feelings(request.param), seconds=SECONDS, actor=request.param)


def test_the_feet_step_and_never_slide(storm):
    assert np.ptp(storm.place("leftFoot"), axis=0).max() > 0.1
    assert worst_slide_m(storm) < 0.003 and lowest_sole_m(storm) > -0.005


def test_no_arm_enters_the_body(storm):
    assert deepest_arm_joint(storm)[0] < 0


def test_nothing_pops(storm):
    assert storm.acceleration().max() < 80


def test_frames_are_well_formed(storm):
    rotations, face = storm.poses["rotations"], storm.poses["face"]
    assert np.abs(np.linalg.norm(rotations, axis=2) - 1).max() < 1e-5
    assert np.sum(rotations[1:] * rotations[:-1], axis=2).min() > 0.9
    assert face.min() >= 0
    assert face.max() <= 1
