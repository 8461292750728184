"""How much of the body takes part, beside recorded people: `uv run python -m benchmarks.life [FOLDER]`.

FOLDER holds the recordings that PEOPLE names, as BVH. Without it, only Offbook's figures are given.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.accelerations import RATE, places_of
from benchmarks.kinematics import world_pose
from common.arrays import Floats
from motion.rig.skeleton import BONE_INDEX
from server.cues.parsing import parse_cues
from server.importing.reading import read_animation
from server.stage.stage import Stage

CAST = ("ada", "kofi", "mei", "theo")
WINDOW_S, SMOOTHING_S = 8, 0.08
SPEECH_S, WAIT_S, SEEDS = 40, 120, 3
MEASURES = ("hips °/s", "shoulders °/s", "spine °/s", "hand L/s", "its spread L", "feet L")
# The least and most that would pass for a person, in the order of MEASURES.
AIMS = {
    "talking": ((3.5, 20), (6, 27), (3, 10), (0.2, 0.8), (0.13, 0.35)),
    "listening": ((0.7, 9), (2, 10), (1, 5), (0.025, 0.3)),
    "waiting": ((0.6, 5), (0.65, 7), (0.3, 2.6), (0.008, 0.11)),
}
PEOPLE = {
    "talking": ("**/1[89]_10.bvh", "**/19_08.bvh", "**/talk_other/80_*.bvh", "**/*presentation*.bvh"),
    "listening": ("**/18_08.bvh", "**/*gestic_listen*.bvh"),
    "waiting": ("**/*_genuine.bvh",),
}
SPEECH = Path(__file__).with_name("life_speech.txt")


def life_of(places: Floats) -> Floats:
    """A row of MEASURES for each window. L is the leg's length, and `places` are at RATE."""
    smooth = gaussian_filter1d(places, SMOOTHING_S * RATE, axis=0, mode="nearest")

    def pair(bone: str) -> Floats:
        return smooth[:, [BONE_INDEX[side + bone] for side in ("left", "right")]]

    hips, shoulders, ankles = pair("UpperLeg"), pair("UpperArm"), pair("Foot")
    leg_m = np.median(_size(hips - pair("LowerLeg")) + _size(pair("LowerLeg") - ankles))
    across, spine = _unit(shoulders[:, 0] - shoulders[:, 1]), _unit((shoulders - hips).mean(axis=1))
    trunk = np.stack([across, spine, np.cross(across, spine)], axis=1)
    hands = np.einsum("tij,tsj->tsi", trunk, pair("Hand") - shoulders.mean(axis=1, keepdims=True)) / leg_m
    turning = np.degrees(_speed(np.stack([_unit(hips[:, 0] - hips[:, 1]), across, spine], axis=1)))
    rows, frames = [], WINDOW_S * RATE
    for start in range(0, len(places) - frames + 1, frames // 2):
        span = slice(start, start + frames)
        busier = max(zip(_speed(hands[span]).mean(axis=0), _size(hands[span].std(axis=0)), strict=True))
        feet = _size(np.ptp(ankles[span, :, ::2], axis=0)).max() / leg_m
        rows.append([*turning[span].mean(axis=0), *busier, feet])
    return np.array(rows).reshape(-1, len(MEASURES))


def _size(vectors: Floats) -> Floats:
    sizes: Floats = np.linalg.norm(vectors, axis=-1)
    return sizes


def _unit(vectors: Floats) -> Floats:
    return vectors / _size(vectors)[..., None]


def _speed(points: Floats) -> Floats:
    return _size(np.gradient(points, axis=0)) * RATE


def performed(cues: list[dict[str, Any]], seconds: float, seed: int) -> dict[str, Floats]:
    stage = Stage(seed, RATE)
    stage.take(parse_cues(cues))
    frames = [stage.step() for _ in range(round(seconds * RATE))]
    return {
        member.id: life_of(world_pose(np.stack([f.poses[row] for f in frames]), member.avatar.rig.offset)[0])
        for row, member in enumerate(frames[0].cast.members)
    }


def our_life(text: str, seeds: range) -> dict[str, dict[str, Floats]]:
    """By activity, and then by actor."""
    rows: dict[str, dict[str, list[Floats]]] = {doing: {who: [] for who in CAST} for doing in AIMS}
    for seed in seeds:
        for speaker, listener in zip(CAST, (*CAST[1:], CAST[0]), strict=True):
            cues: list[dict[str, Any]] = [
                {"cue": "enter", "actor": speaker, "position": [0, 0]},
                {"cue": "enter", "actor": listener, "position": [0, 1.4], "facing": speaker},
                {"cue": "say", "actor": speaker, "to": listener, "text": text},
            ]
            both = performed(cues, SPEECH_S, seed)
            rows["talking"][speaker].append(both[speaker])
            rows["listening"][listener].append(both[listener])
        for who, life in performed([{"cue": "enter", "actor": who} for who in CAST], WAIT_S, seed).items():
            rows["waiting"][who].append(life)
    return {doing: {who: np.concatenate(it) for who, it in cast.items()} for doing, cast in rows.items()}


def _print_row(name: str, rows: Floats) -> None:
    """Medians, and for the feet the mean, since most windows have no step."""
    figures = [*np.median(rows, axis=0)[:-1], rows[:, -1].mean()]
    print(f"{name:12}" + "".join(f"{figure:15.3g}" for figure in figures))


def main() -> None:
    for doing, cast in our_life(SPEECH.read_text(encoding="utf-8"), range(SEEDS)).items():
        print(f"\n{doing:12}" + "".join(f"{name:>15}" for name in MEASURES))
        print(f"{'aim':12}" + "".join(f"{f'{low} to {high}':>15}" for low, high in AIMS[doing]))
        for folder in sys.argv[1:2]:
            paths = {path.name: path for pattern in PEOPLE[doing] for path in Path(folder).glob(pattern)}
            _print_row(
                "people", np.concatenate([life_of(places_of(read_animation(p))) for p in paths.values()])
            )
        for who, rows in cast.items():
            _print_row(who, rows)


if __name__ == "__main__":
    main()
