"""An actor who is worked up leaves its mark, and goes back to it."""

import numpy as np
import pytest

from tests.acting import CAST, RATE, Performance, act, cue, held, piece, stage_with
from tests.limits import out_of_range, pops
from tests.skin import deepest_arm_joint, worst_slide_m

MARK = {"position": [1, 2], "facing": 40}
TIRADE = "I asked you on Monday, and I asked you again. You promised! And now the whole street knows. " * 4


def impatient(actor="ada", amount=1, **timing):
    return cue("condition", actor, name="impatient", amount=amount, **timing)


def followed(stage, seconds, actor="ada"):
    """The performance, and where the actor was said to be on the floor, each half second."""
    frames, places = [], []
    for tick in range(seconds * RATE):
        frames.append(stage.step())
        if tick % (RATE // 2) == 0:
            places.append(stage.describe(actor)["position"][::2])
    return Performance(frames, actor), np.array(places)


def strayed_m(places, mark=MARK["position"]):
    return np.linalg.norm(places - mark, axis=1)


@pytest.mark.parametrize("actor", CAST)
def test_an_impatient_actor_paces_and_comes_back_to_its_mark(actor):
    stage = stage_with(cue("enter", actor, **MARK), impatient(actor), impatient(actor, 0, at=30))
    paced, places = followed(stage, 42, actor)
    assert 0.2 < strayed_m(places).max() < 0.9
    assert strayed_m(places)[-1] < 0.005 and stage.describe(actor)["facing"] == pytest.approx(40, abs=0.5)
    assert out_of_range(paced) == [] and pops(paced) == {} and deepest_arm_joint(paced)[0] < 0
    assert worst_slide_m(paced) < 0.005


def test_an_angry_speaker_closes_in_but_keeps_off_the_listener():
    pair = cue("enter", position=[0, 0]), cue("enter", "theo", position=[0, 1.3], facing="ada")
    stage = stage_with(*pair, held("anger", intensity=0.7), cue("say", text=TIRADE, to="theo"))
    _, places = followed(stage, 40)
    assert places[:, 1].max() > 0.2 and strayed_m(places, [0, 1.3]).min() > 0.7
    assert strayed_m(places, [0, 0])[-1] < 0.005


@pytest.mark.parametrize(
    "cues",
    [
        [],
        [cue("say", text=TIRADE)],
        [impatient(), cue("gain", layer="resting", value=0.5)],
        [impatient(), cue("gain", layer="movement", value=0.5)],
        [impatient(), cue("look", target=[3, 1.6, 4])],
        [impatient(), cue("point", target=[3, 1.6, 4], hold=True)],
    ],
    ids=["calm", "calm talk", "resting", "movement", "watching", "pointing"],
)
def test_any_other_keeps_to_its_mark(cues):
    assert strayed_m(followed(stage_with(cue("enter", **MARK), *cues), 20)[1]).max() < 0.001


def test_nobody_paces_into_the_set():
    walls = [piece("obstacle", f"wall{x}", position=[x, 0], size=[0.2, 2, 4]) for x in (-0.6, 0.6)]
    _, places = followed(stage_with(*walls, cue("enter", position=[0, 0]), impatient()), 60)
    assert np.abs(places[:, 0]).max() < 0.2


def test_a_walk_gives_a_new_mark_and_a_turn_only_a_new_facing():
    def ended(*cues):
        stage = stage_with(cue("enter", **MARK), impatient(), *cues, impatient(amount=0, at=20))
        _, places = followed(stage, 34)
        assert strayed_m(places)[2 * 20] > 0.1
        return *places[-1], stage.describe("ada")["facing"]

    assert ended(cue("walk", to=[-1, 0], facing=0, at=20)) == pytest.approx((-1, 0, 0), abs=0.02)
    assert ended(cue("turn", to=-90, at=20)) == pytest.approx((1, 2, -90), abs=0.02)


@pytest.mark.parametrize("actor", CAST)
def test_someone_who_paces_does_not_topple_sideways(actor):
    pacing = act(cue("condition", actor, name="impatient"), seconds=60, actor=actor)
    left, right, hips = (pacing.place(bone)[:, ::2] for bone in ("leftFoot", "rightFoot", "hips"))
    between = (np.sum((hips - left) * (right - left), axis=1) / np.sum((right - left) ** 2, axis=1)).clip(
        0, 1
    )
    beyond = hips - left - (right - left) * between[:, None]
    sideways = np.sum(beyond * pacing.turn("hips").apply([1, 0, 0])[:, ::2], axis=1)
    assert abs(sideways).max() < 0.2 * pacing.avatar.rig.leg_length
