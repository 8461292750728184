"""Run minds, and read what they felt and did from the stage's own events."""

from server.cues.parsing import parse_cues
from tests.acting import cue, run, stage_with

RATE = 20  # minds do not depend on it, and the bodies cost less


def event(name, **fields):
    return {"cue": "event", "name": name, **fields}


def trio(*cues, seed=0):
    """Ada, Theo and Mei in a triangle, each in sight of the others."""
    places = {"ada": [0, 0], "theo": [2, 0], "mei": [1, 1.7]}
    entrances = (cue("enter", who, position=place, facing=[1, 0.6]) for who, place in places.items())
    return stage_with(*entrances, *cues, seed=seed, rate=RATE)


def after(stage, *cues, seconds=0.6):
    """The events of the seconds that follow these cues."""
    stage.take(parse_cues(list(cues)))
    return [event for frame in run(stage, seconds) for event in frame.events]


def felt(stage, who="ada"):
    return stage.describe(who)["emotions"]


def strongest(stage, who="ada"):
    """The emotion, apart from surprise, and its target."""
    feelings = (f for f in stage.describe(who)["feelings"] if f["emotion"] != "surprise")
    best = max(feelings, key=lambda f: f["intensity"])
    return best["emotion"], best["target"]


def goals(events, who, what="started"):
    return [e["goal"] for e in events if e["event"] == f"goal.{what}" and e["actor"] == who]


def in_order(items, wanted):
    remaining = iter(items)
    return all(item in remaining for item in wanted)
