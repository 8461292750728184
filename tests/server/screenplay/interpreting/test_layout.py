import random

import pytest

from server import cues
from server.screenplay.words.lexicon import word_lists
from server.screenplay.words.phrases import listed
from server.stage.stage import Stage
from tests.scripts import play_of, unclear

FURNITURE, PROPS = (
    [listed(each["words"])[0] for each in word_lists("things")["things"] if (each["kind"] == "prop") == held]
    for held in (False, True)
)


def errand(piece):
    if isinstance(piece, cues.Seat):
        return cues.Sit("ada", piece.name)
    if isinstance(piece, cues.Prop):
        return cues.Take("ada", piece.name)
    return cues.Walk("ada", piece.name)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_an_actor_can_get_from_the_door_to_all_of_a_set(seed):
    chance = random.Random(seed)
    nouns = [*chance.sample(FURNITURE, 3 + seed), *chance.sample(PROPS, 1 + seed), "chair", "window"]
    (scene,) = play_of(" ".join(f"There is a {noun}." for noun in nouns) + "\n\nADA\nSo.").scenes
    assert len(scene.set) >= len(set(nouns))
    for piece in scene.set:
        assert piece.position[-1] < 0.5 and abs(piece.facing or 0) <= 30
        stage, events = Stage(seed, 20), []
        stage.take([*scene.set, cues.Enter("ada", position="door"), errand(piece)])
        while not events or (stage.is_busy() and stage.time < 60):
            events += stage.step().events
        assert not stage.is_busy() and not [each for each in events if each["event"] == "cue.failed"], piece
        assert stage.describe("ada")["position"][1] == pytest.approx(0, abs=0.01)


def test_a_prop_rests_on_what_the_action_says():
    (scene,) = play_of("There is a table. A key lies on the counter.\n\nADA\nSo.").scenes
    places = {piece.name: piece.position for piece in scene.set}
    assert places["key"] == pytest.approx(places["counter"], abs=0.2)


def test_a_full_set_says_so():
    play = play_of("ADA\nSo.\n\n" + " ".join(f"Ada walks to the statue{number}." for number in range(12)))
    assert unclear(play) == [(4, "Ada walks to the statue11")]
