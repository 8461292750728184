"""The example shows, left to themselves. OFFBOOK_SEEDS=20 tries more seeds."""

import os
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from server.saves.snapshot import restore, save
from server.shows.show import read_show
from server.stage.stage import Stage
from tests.acting import contents, run
from tests.minds import goals, in_order

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[4] / "examples"
SEEDS = range(int(os.environ.get("OFFBOOK_SEEDS", "1")))
RATE, MINUTES, SAMPLES_A_SECOND = 30, 10, 5


class Day(NamedTuple):
    stage: Stage
    events: list
    hips: np.ndarray  # (samples, actors, xz)


def live_through(name, seed):
    show = read_show(EXAMPLES / f"{name}.toml")
    assert not any(cue.at for cue in show.cues), "there is no script"
    stage, events, hips = Stage(seed, RATE), [], []
    stage.take(show.cues)
    for tick in range(MINUTES * 60 * RATE):
        frame = stage.step()
        events += frame.events
        if tick % (RATE // SAMPLES_A_SECOND) == 0:
            hips.append(frame.poses["hips"][:, ::2])
    return Day(stage, events, np.array(hips))


def check_nobody_collides(day):
    for one, other in combinations(range(day.hips.shape[1]), 2):
        assert np.linalg.norm(day.hips[:, one] - day.hips[:, other], axis=1).min() > 0.4
    for thing, place in zip(day.stage.world.cast.things, day.stage.step().places, strict=True):
        if thing.kind == "obstacle":
            assert (
                np.linalg.norm(day.hips - place["position"][::2], axis=2).min()
                > min(thing.size[::2]) / 2 + 0.1
            )


def check_nobody_is_stuck_or_dithers(day):
    for who in day.stage.world.actors:
        turns = [e for e in day.events if e["event"].startswith("goal.") and e["actor"] == who]
        assert [e for e in turns if e.get("reason") in ("blocked", "no_path", "fault", "out_of_reach")] == []
        # The longest plan is 100 s at a machine.
        assert np.diff([0, *(e["time"] for e in turns), MINUTES * 60]).max() < 125
        starts = [e for e in turns if e["event"] == "goal.started"]
        for first, second, third in zip(starts, starts[1:], starts[2:], strict=False):
            # Looking round at a call, and then going on, is no change of mind.
            is_reaction = bool(day.stage.world.library.goal[second["goal"]].when)
            swapped_back = first["goal"] == third["goal"] != second["goal"] and not is_reaction
            assert not (swapped_back and third["time"] - first["time"] < 10), (who, first, second)
        spans = [(a, b) for a, b in pairwise(turns) if a["event"] == "goal.started"]
        given_up_at_once = [
            a for a, b in spans if b["event"] != "goal.finished" and b["time"] - a["time"] < 3
        ]
        assert len(given_up_at_once) <= 3, given_up_at_once
        assert len(goals(turns, who, "finished")) >= 5


@pytest.mark.parametrize("name", ["mall", "park"])
def test_saving_and_restoring_at_any_moment_changes_no_frame(name):
    whole, stopped = Stage(0, RATE), Stage(0, RATE)
    for stage in (whole, stopped):
        stage.take(read_show(EXAMPLES / f"{name}.toml").cues)
    expected, frames = contents(run(whole, 99)), []
    for _ in range(90):
        stopped = restore(save(stopped))
        frames += run(stopped, 1.1)
    assert contents(frames) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_the_mall_story_arises_from_needs(seed):
    day = live_through("mall", seed)
    check_nobody_collides(day)
    check_nobody_is_stuck_or_dithers(day)
    kofi = [e for e in day.events if e["event"] == "goal.started" and e["actor"] == "kofi"]
    story = [e["goal"] for e in kofi if e["goal"] in ("play", "drink", "rest")]
    assert story[:3] == ["play", "drink", "play"]
    assert in_order(story[3:], ["rest", "play"])
    assert [e["resumed"] for e in kofi if e["goal"] == "play"][:2] == [False, True]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_park_has_a_seesaw_for_two_and_an_unwanted_chat(seed):
    day = live_through("park", seed)
    check_nobody_collides(day)
    check_nobody_is_stuck_or_dithers(day)
    assert all("ride" in goals(day.events, who, "finished") for who in ("kofi", "mei"))
    chat = [(e["actor"], e["event"], e["goal"]) for e in day.events if "goal" in e]
    assert in_order(
        chat,
        [
            ("theo", "goal.started", "sit_with"),
            ("ada", "goal.suspended", "rest"),
            ("ada", "goal.started", "excuse_oneself"),
            ("theo", "goal.failed", "sit_with"),
        ],
    )
    assert "disappointment" in {e.get("emotion") for e in day.events if e.get("actor") == "theo"}
