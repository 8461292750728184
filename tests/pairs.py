"""Touches between seeded pairs, judged by their meshes. Run as a module, it prints the figures."""

import random
from itertools import groupby
from typing import NamedTuple, get_args

import numpy as np
from scipy.spatial import cKDTree

from motion.humanoid.limbs.contact import is_held
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from motion.rig.skeleton import BONES, SIDE_NAMES, sign_of
from server import cues
from tests.acting import CAST, RATE, SIX_FEELINGS, Performance, cue, held, piece, run, stage_with
from tests.limits import out_of_range, pops
from tests.mesh import bound_mesh, deepest_in_each_other, deepest_in_the_set, sized, skinned

HOWS = get_args(cues.TouchKind)
SETTINGS = {
    "standing": (),
    "seated": (piece("seat", "stool", position=[0.9, 0], facing=-90), cue("sit", "theo", on="stool")),
    "kneeling": (cue("kneel", "theo", knees=2),),
    "on the floor": (cue("sit", "theo", on="floor"),),
    "lying": (cue("lie", "theo"),),
}
SETTLES_FRAMES = 12


class Touched(NamedTuple):
    giver: Performance
    taker: Performance
    felt: int | None  # the frame
    outcome: str
    holds: (
        list  # for each frame, the bone of the other that each actor's each hand has come to rest on, or None
    )


def pair(how, *more, liking=0.5, bodies=("ada", "theo"), seed=0, at=0.5):
    return stage_with(
        cue("enter", position=[-1.6, 0], facing=90, body=bodies[0]),
        cue("enter", "theo", position=[0.5, 0], facing=-90, body=bodies[1]),
        cue("like", "theo", target="ada", value=liking),
        *more,
        cue("touch", to="theo", how=how, at=at),
        seed=seed,
    )


def _holds(stage):
    bodies = [stage.world[who].body for who in ("ada", "theo")]
    hands = [(body.contacts[side], body.hand_tasks[side]) for body in bodies for side in range(2)]
    return [int(it.bone) if is_held(it, task) and it.time_s >= it.seconds else None for it, task in hands]


def played(stage):
    frames, holds, felt, ends = [], [], None, []
    while not ends or len(frames) < ends[0]["time"] * RATE + 1.5 * RATE:
        frames += run(stage, 1 / RATE)
        holds.append(_holds(stage))
        ends += [it for it in frames[-1].events if it.get("cue") == "touch" and it["event"] != "cue.started"]
        if felt is None and any("noticed" in action.steps for action in stage.world.actors["ada"].actions):
            felt = len(frames)
        assert len(frames) < 30 * RATE
    performances = Performance(frames, "ada"), Performance(frames, "theo")
    return Touched(*performances, felt, ends[0].get("reason", "done"), holds)


def random_pair(how, seed):
    """Each is 1.1 to 2.0 m tall and feels something. The one touched is fond enough not to refuse."""
    dice = random.Random(f"{how} {seed}")
    bodies = [sized(dice.choice(CAST), dice.randrange(11, 21) / 10) for _ in range(2)]
    setting = dice.choice(["standing"] * 3 * (how != "help_up") + ["seated", "kneeling", "on the floor"])
    moods = [held(dice.choice(SIX_FEELINGS), who, dice.uniform(0.0, 0.7)) for who in ("ada", "theo")]
    stage = pair(how, *SETTINGS[setting], *moods, liking=1.0, bodies=bodies, seed=seed, at=5.5)
    return played(stage), f"{setting}, {' and '.join(bodies)}"


def gaps_m(giver, taker, frames, parts=("Hand", "Proximal", "Distal")):
    """Between those parts of the giver and any of the taker's skin."""
    frames, owners = list(frames), bound_mesh(giver.avatar)[1].argmax(axis=1)
    chosen = np.isin(owners, [row for row, bone in enumerate(BONES) if bone.endswith(parts)])
    meshes = zip(skinned(giver, frames), skinned(taker, frames), strict=True)
    return [cKDTree(theirs).query(own[chosen])[0].min() for own, theirs in meshes]


def palm_of(performance, side):
    hand = SIDE_NAMES[side] + "Hand"
    middle = np.multiply(PALM_CENTRE_PALMS, (sign_of(side), 1, 1)) * performance.avatar.rig.palm_length
    return performance.place(hand) + performance.turn(hand).apply(middle)


def drift_m(touched):
    """The furthest that a held palm strays from its mean place on what it holds."""
    worst = 0.0
    for column, (own, other) in enumerate([touched[:2]] * 2 + [touched[1::-1]] * 2):
        palm, first = palm_of(own, column % 2), 0
        for bone, stretch in groupby(row[column] for row in touched.holds):
            frames = slice(first + SETTLES_FRAMES, first := first + len(list(stretch)))
            if bone is None or frames.stop - frames.start < SETTLES_FRAMES:
                continue
            theirs = [
                side for side in range(2) if touched.holds[frames.start][2 * (column < 2) + side] == bone
            ]
            if bone >= 0 or theirs:
                if bone >= 0:
                    places = other.turn(BONES[bone]).inv().apply(palm - other.place(BONES[bone]))[frames]
                else:
                    places = (palm - palm_of(other, theirs[0]))[frames]
                worst = max(worst, np.linalg.norm(places - places.mean(axis=0), axis=1).max())
    return worst


def faults(how, touched):
    """The figures of a touch that was made, in metres."""
    giver, taker, felt = touched[:3]
    frames, parts = (
        list(range(felt - 90, len(giver.frames), 9)),
        ("head",) if how == "kiss" else ("Hand", "Proximal", "Distal"),
    )
    return {
        "depth": deepest_in_each_other(giver, taker, frames),
        "set": max(deepest_in_the_set(it, 12, felt - 90) for it in (giver, taker)),
        "gap": min(gaps_m(giver, taker, [*range(felt - 6, felt + 3), *range(felt + 3, felt + 45, 3)], parts)),
        "drift": drift_m(touched),
        "pops": pops(giver, 5 * RATE) | pops(taker, 5 * RATE),
        "range": out_of_range(giver) + out_of_range(taker),
    }


def main(seeds=range(1000, 1016)):
    print("touch, played, clear, met, held, smooth; then the median and worst cm of depth, gap and drift")
    for how in HOWS:
        pairs = (random_pair(how, seed)[0] for seed in seeds)
        rows = [faults(how, it) for it in pairs if it.outcome == "done"]
        cm = 100 * np.array([(max(it["depth"][0], it["set"][0]), it["gap"], it["drift"]) for it in rows])
        smooth = sum(not (it["pops"] or it["range"]) for it in rows)
        spreads = (f"{np.median(it):.1f}/{it.max():.1f}" for it in cm.T)
        print(how, len(rows), *(cm <= (2, 2, 0.5)).sum(axis=0), smooth, *spreads, flush=True)


if __name__ == "__main__":
    main()
