import numpy as np
import pytest

from affect.emotions import EMOTION_WORDS, EMOTIONS
from affect.state import MAX_INSTANCES
from affect.temperament import resting_mood
from tests.acting import cue, held, run, stage_with


def after(seconds, *cues, rate=60):
    stage = stage_with(cue("enter"), *cues, rate=rate)
    run(stage, seconds)
    return stage.describe("ada")


def test_there_are_the_22_occ_emotions_and_three_more():
    assert len(set(EMOTIONS)) == 25
    assert [EMOTION_WORDS[word] for word in ("happy", "sad", "angry", "afraid")] == [
        "joy",
        "distress",
        "anger",
        "fear",
    ]


@pytest.mark.parametrize("rate", [30, 120])
def test_anger_halves_in_eight_seconds_at_any_rate(rate):
    state = after(8, cue("feel", emotion="anger", intensity=0.8), rate=rate)
    assert state["emotions"] == {"anger": pytest.approx(0.4, abs=0.002)}


def test_an_emotion_ends_unless_it_is_held():
    state = after(20, cue("feel", emotion="surprise", intensity=1), held("fear", intensity=0.6))
    assert state["emotions"] == {"fear": 0.6}


def test_instances_combine_and_a_repeat_replaces():
    state = after(
        0.1,
        held("anger", intensity=0.9, target="Theo"),
        held("anger", intensity=0.5, target="theo"),
        held("anger", intensity=0.5, cause="the rain"),
    )
    assert state["emotions"] == {"anger": 0.75}
    assert [(f["target"], f["cause"]) for f in state["feelings"]] == [("theo", ""), ("", "the rain")]


def test_zero_clears_an_emotion():
    assert after(1, held("joy"), held("joy", intensity=0, at=0.5))["emotions"] == {}


def test_a_flood_of_feelings_spares_the_held_ones():
    flood = [cue("feel", emotion="joy", cause=str(n)) for n in range(3 * MAX_INSTANCES)]
    assert after(0.1, held("shame", intensity=0.1), *flood)["emotions"]["shame"] == 0.1


@pytest.mark.parametrize(
    ("emotion", "signs"), [("anger", (-1, 1, 1)), ("fear", (-1, 1, -1)), ("relief", (1, -1, 1))]
)
def test_an_emotion_pushes_the_mood_its_own_way_and_slowly(emotion, signs):
    soon, later = (np.array(list(after(s, held(emotion))["mood"].values())) for s in (0.5, 20))
    assert np.abs(soon).max() < 0.05
    assert (later * signs > 0.15).all()


def test_the_mood_returns_to_the_temperament_except_where_held():
    nudges = cue("mood", pleasure=-0.8), cue("mood", arousal=0.9, hold=True)
    mood = after(60, cue("temperament", agreeableness=1), *nudges)["mood"]
    assert mood["pleasure"] == pytest.approx((0.59 - 0.8) / 2, abs=0.01)
    assert mood["arousal"] == 0.9


def test_calm_lets_go_of_everything():
    state = after(2, held("hate"), cue("mood", arousal=1, hold=True), cue("calm", at=1))
    assert (state["emotions"], state["mood_held"]) == ({}, [])
    assert list(state["mood"].values()) == [0, 0, 0]


def test_a_neurotic_temperament_is_unhappy_and_aroused():
    assert resting_mood([0, 0, 0, 0, 1]) == pytest.approx([-0.19, 0.57, 0])


def test_every_emotion_at_once_stays_in_range():
    state = after(60, *(held(emotion, intensity=1) for emotion in EMOTIONS))
    assert len(state["emotions"]) == 25
    assert all(abs(value) <= 1 for value in (*state["mood"].values(), *state["manner"].values()))


@pytest.mark.parametrize("level", [0.2, 0.9, 1.0])
def test_an_overall_level_is_shared_among_the_targets_and_causes_of_an_emotion(level):
    angers = held("anger", intensity=0.6, target="theo"), held("anger", intensity=0.3, cause="the rain")
    state = after(1, *angers, held("joy"), held("anger", intensity=level, overall=True))
    assert state["emotions"] == pytest.approx({"anger": level, "joy": 0.9})
    with_theo, about_rain, _ = state["feelings"]
    assert (with_theo["target"], about_rain["cause"]) == ("theo", "the rain")
    assert with_theo["intensity"] >= about_rain["intensity"]


def test_an_overall_level_begins_an_emotion_or_ends_all_of_it():
    assert after(1, held("anger", overall=True))["emotions"] == {"anger": 0.9}
    assert not after(1, held("anger", target="theo"), held("anger", intensity=0, overall=True))["feelings"]
