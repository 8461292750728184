from collections import Counter

import pytest

from server.screenplay.notes.notebook import Notebook, notes_for
from server.screenplay.notes.verdicts import Verdict
from tests.acting import cue, held, stage_with
from tests.server.screenplay.notes.plays import play_of
from tests.speaking import gestures_made

SPEECH = "The morning train was terribly late, and nobody told *me*."
LINES, LINE_S = 500, 5


def tastes_after(folder, times, **verdict):
    for _ in range(times):
        Notebook(play_of(), folder / "scene.fountain").judge([Verdict(actor="ada", **verdict)])
    return notes_for(play_of(), folder / "scene.fountain")[1]


def counts(tastes, *cues, seconds=LINES * LINE_S):
    stage = stage_with(*cues, rate=10)
    for who, taste in tastes.items():
        stage.world.actors[who].taste = taste
    return {who: Counter(a.cue.name for a in made) for who, made in gestures_made(stage, seconds)[1].items()}


def monologues(tastes, act, feeling, cast=("ada",)):
    """The actors stand too far apart to hear each other."""
    cues = []
    for who, x in zip(cast, (0, 50), strict=False):
        cues += [cue("enter", who, position=[x, 0]), held(feeling, who, 0.5)]
        cues += [cue("say", who, text=SPEECH, act=act, at=1.5 + n * LINE_S) for n in range(LINES)]
    return counts(tastes, *cues)


@pytest.mark.slow
def test_twenty_dislikes_make_a_gesture_rarer_most_in_like_situations_and_for_that_actor_alone(tmp_path):
    tastes = tastes_after(tmp_path, 20, gesture="beat_open", verdict="dislike", act="chat", feeling="joy")
    left = {}
    for situation in (("chat", "gratitude", ("ada", "theo")), ("regret", "pity")):
        before, after = monologues({}, *situation), monologues(tastes, *situation)
        assert before["ada"]["beat_open"] >= 10 and after.get("theo") == before.get("theo")
        left[situation[0]] = after["ada"]["beat_open"] / before["ada"]["beat_open"]
    assert left["chat"] < 0.1 and left["chat"] + 0.2 < left["regret"] < 0.9


@pytest.mark.slow
def test_a_gesture_that_acts_out_a_word_can_be_disliked_and_a_beat_liked(tmp_path):
    tastes_after(tmp_path, 20, gesture="me", verdict="dislike", act="chat", feeling="joy")
    tastes = tastes_after(tmp_path, 5, gesture="beat_roll", verdict="like", act="chat", feeling="joy")
    before, after = (monologues(each, "chat", "joy")["ada"] for each in ({}, tastes))
    assert before["me"] >= 5 and after["me"] == 0
    assert after["beat_roll"] > before["beat_roll"]


@pytest.mark.slow
def test_a_listener_gives_up_a_disliked_answer(tmp_path):
    listening, tastes = (
        (cue("enter"), cue("listen")),
        tastes_after(tmp_path, 20, gesture="follow", verdict="dislike"),
    )
    before, after = (counts(each, *listening, seconds=300)["ada"] for each in ({}, tastes))
    assert before["follow"] >= 5 and after["follow"] == 0 and after.total() > 0


@pytest.mark.slow
def test_an_actor_gives_up_a_disliked_quirk(tmp_path):
    def quirks(taste):
        stage, made = stage_with(cue("enter"), rate=10), {}
        stage.world.actors["ada"].taste = taste
        for _ in range(6000):
            stage.step()
            made |= {action.serial: action.cue.name for action in stage.world.actors["ada"].actions}
        return Counter(made.values())

    ((habit, count),) = quirks({}).most_common(1)
    assert (
        count >= 4 and quirks(tastes_after(tmp_path, 20, gesture=habit, verdict="dislike")["ada"])[habit] == 0
    )
