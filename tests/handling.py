"""Scenes in which an actor uses furniture and props. Run as a module, it prints how they go for any body."""

import random

from server.cues.parsing import parse_cues
from tests.acting import CAST, SIX_FEELINGS, Performance, cue, held, piece, run, stage_with, until_ended
from tests.limits import out_of_range, pops
from tests.mesh import deepest_in_the_set, sized

TABLE = piece("obstacle", "table", shape="table", position=[0, 1.5])
CHAIR = piece("seat", "chair", shape="chair", position=[0, 1.05])
DOOR = piece("obstacle", "door", shape="door", position=[0, 2], facing=180)
CUPBOARD = piece("obstacle", "cupboard", shape="cupboard", position=[0, 2], facing=180)
CUP, BOTTLE = (
    piece("prop", "cup", position=[0.1, 1.33]),
    piece("prop", "bottle", shape="bottle", position=[-0.25, 1.3]),
)
BALL = piece("prop", "ball", shape="ball", position=[0.3, 1.3])
THEO = cue("enter", "theo", position=[2.5, -1], facing=-45)
SIT, STAND = cue("sit", on="chair"), cue("stand")


def seat(shape):
    return piece("seat", "chair", shape=shape, position=[0, 1.5], facing=180)


def swung(name):
    return cue("open", thing=name), cue("close", thing=name)


def carried(shape):
    prop = piece("prop", shape, shape=shape, position=[1.2, 0])
    return (TABLE, prop), (cue("take", prop=shape), cue("walk", to=[-1.5, 0]), cue("put"))


# What is on the stage, and what Ada does there in turn.
SCENES = {
    "chair": ((TABLE, CHAIR), (SIT, cue("wait", seconds=4), STAND)),
    "sofa": ((seat("sofa"),), (SIT, cue("wait", seconds=3), STAND)),
    "bar stool": ((seat("bar_stool"),), (SIT, cue("wait", seconds=3), STAND)),
    "door": ((DOOR,), swung("door")),
    "door from behind": ((DOOR | {"facing": 0},), swung("door")),
    "cupboard": ((CUPBOARD,), swung("cupboard")),
    "pour": ((TABLE, CUP, BOTTLE), (cue("pour", into="cup", prop="bottle"), cue("put", on="table"))),
    "toss": ((TABLE, BALL, THEO), (cue("throw", prop="ball", target="theo", hard=False),)),
    "hurl": ((TABLE, BALL, THEO), (cue("throw", prop="ball", target="theo", hard=True),)),
    "drop": ((TABLE, BOTTLE), (cue("take", prop="bottle"), cue("walk", to=[-1, 0]), cue("drop"))),
    "strike": ((TABLE, CUP), (cue("strike", on="table"),)),
    "strike, seated": ((TABLE, CHAIR), (SIT, cue("strike", on="table"))),
    "crate": carried("crate"),
    "broom": carried("broom"),
}


def stage_for(name, *more, body="ada", seed=0):
    return stage_with(*SCENES[name][0], cue("enter", position=[-1, -0.5], body=body), *more, seed=seed)


def in_turn(stage, *orders):
    """Ada's performance, and how each cue ended. It stops at the first that fails."""
    frames, outcomes = run(stage, 0.5), []
    for order in orders:
        stage.take(parse_cues([order]))
        outcomes.append(until_ended(stage, frames, order["cue"], within_s=40).get("reason", "done"))
        if outcomes[-1] != "done":
            break
    return Performance(frames + run(stage, 1), "ada"), outcomes


def random_scene(name, seed):
    """Played by a body of 1.1 to 2.0 m that feels something."""
    dice = random.Random(f"{name} {seed}")
    body, emotion = sized(dice.choice(CAST), dice.randrange(11, 21) / 10), dice.choice(SIX_FEELINGS)
    stage = stage_for(name, held(emotion, intensity=dice.uniform(0.0, 0.7)), body=body, seed=seed)
    return *in_turn(stage, *SCENES[name][1]), f"{body} in {emotion}"


def faults(ada):
    return {"set": deepest_in_the_set(ada, 6), "pops": pops(ada), "range": out_of_range(ada)}


def main(seeds=range(1000, 1012)):
    print("scene, played, clear, smooth, worst cm of depth")
    for name in SCENES:
        scenes = (random_scene(name, seed) for seed in seeds)
        rows = [faults(ada) for ada, outcomes, _ in scenes if outcomes[-1] == "done"]
        depths_cm = [100 * it["set"][0] for it in rows]
        smooth = sum(not (it["pops"] or it["range"]) for it in rows)
        print(name, len(rows), sum(cm <= 2 for cm in depths_cm), smooth, f"{max(depths_cm):.1f}", flush=True)


if __name__ == "__main__":
    main()
