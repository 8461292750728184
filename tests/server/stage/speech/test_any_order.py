import random
from collections import Counter
from itertools import pairwise

import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.saves.snapshot import restore, save
from tests.acting import cue, run, stage_with
from tests.speaking import PAIR, clips, end_s, events

TEXTS = [
    "No.",
    "[sad] I don't know. [shrug]",
    "Yes, *you* there! [laugh] Stop.",
    "[pause 2] Big.",
    "Well ",
    "?!",
]


def any_cue(dice, now_s):
    who, other = dice.sample(["ada", "theo"], 2)
    text = dice.choice(TEXTS)
    chosen = dice.choice(
        [
            cue("say", who, text=text, to=other),
            cue("say", who, text=text, interrupt=dice.random() < 0.5),
            cue("say", who, text=text, open=True),
            cue("say", who, open=True, pcm_rate=16000),
            cue("append", who, audio=bytes(dice.randrange(1, 9000)), end=dice.random() < 0.3),
            cue("append", who, text=text, end=dice.random() < 0.5),
            cue("listen", who, to=other, seconds=1),
            cue("look", who, target=other),
            cue("gesture", who, name="cross_arms", hold=True),
            cue(dice.choice(["hush", "listen", "think", "stop", "release"]), who),
            cue("exit", who) if dice.random() < 0.2 else cue("enter", who),
            cue("enter", who),
        ]
    )
    at = now_s + dice.choice([0, 0, 0, 0.01, 0.05, 0.5, 1.2, 3])
    return chosen | {"at": at, "queue": dice.random() < 0.15, "priority": dice.choice(["script", "operator"])}


@pytest.mark.parametrize(("seed", "rate"), [(0, 10), (1, 24), (2, 60)])
def test_every_cue_is_answered_once_and_an_actor_never_talks_over_itself(seed, rate):
    dice, stage, frames, taken = random.Random(seed), stage_with(*PAIR, rate=rate), [], []
    for number in range(90):
        try:
            stage.take(parse_cues([any_cue(dice, stage.time) | {"id": number}]))
            taken.append(number)
        except UserError:
            stage = restore(save(stage))
        frames += run(stage, dice.uniform(0, 0.6))
    frames += run(stage, 3.1)
    stage.take(parse_cues([cue("stop", who) for who in stage.world.actors]))
    frames += run(stage, 0.2)

    answers = Counter(event.get("id") for event in events(frames, "cue.done") + events(frames, "cue.failed"))
    assert {answers[number] for number in taken} == {1}
    started = Counter(event["utterance"] for event in events(frames, "speech.started"))
    ended = Counter(
        e["utterance"] for e in events(frames, "speech.finished") + events(frames, "speech.cancelled")
    )
    assert len(started) > 3 and {(started[name], ended[name]) for name in started} == {(1, 1)}
    cut_s = {name: frame.time for frame in frames for name in frame.silenced}
    for who in ("ada", "theo"):
        spans = [
            (c.start_s, min(end_s(c), cut_s.get(c.utterance, 1e9))) for c in clips(frames) if c.actor == who
        ]
        sounding = sorted(span for span in spans if span[1] - span[0] > 1.01 / rate)
        assert all(first[1] <= second[0] + 1e-9 for first, second in pairwise(sounding))
    assert not any(state.lines for state in stage.world.actors.values())
