"""Our walk beside recorded people's: `uv run python -m benchmarks.gait`.

The people are 146 straight strides by eight subjects of the Carnegie Mellon motion capture database. Ours are
measured in the same way, from joint positions alone. L is the leg's length from hip joint to ankle.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from benchmarks.kinematics import world_pose
from common.arrays import Floats
from motion.rig.skeleton import BONE_INDEX
from server.cues.parsing import parse_cues
from server.stage.stage import Stage

RATE, SECONDS, WARM_UP_S = 60, 14, 3
SPEEDS_M_S = (0.95, 1.3, 1.6)
SHORT, TALL = "mei", "kofi"
X, Y, Z = range(3)

# Mean and SD of people walking slowly, normally and fast. An SD of 0 was not measured.
PEOPLE = {
    "Step length, L": ((0.75, 0.04), (0.83, 0.06), (0.99, 0.06)),
    "Step length / fitted law": ((1, 0.047), (1, 0.047), (1, 0.047)),
    "Cadence, steps/min": ((95, 5), (106, 4), (119, 5)),
    "Step width, L": ((0.13, 0.03), (0.11, 0.03), (0.12, 0.03)),
    "Stance fraction": ((0.67, 0), (0.66, 0), (0.64, 0)),
    "Pelvis vertical, L": ((0.026, 0.008), (0.038, 0.010), (0.059, 0.014)),
    "Pelvis lateral, L": ((0.083, 0.008), (0.069, 0.011), (0.065, 0.011)),
    "Pelvis yaw, deg": ((7, 2), (9, 3), (13, 2)),
    "Pelvis roll, deg": ((11, 2), (11, 2), (14, 1)),
    "Shoulder yaw, deg": ((9, 2), (9, 2), (10, 5)),
    "Speed ripple / speed": ((0.47, 0), (0.38, 0), (0.32, 0)),
    "Upper-arm swing, deg": ((18, 6), (20, 11), (38, 18)),
    "Smaller swing falls short by": ((0.42, 0), (0.25, 0), (0.21, 0)),
    "Arm and thigh, correlation": ((-0.86, 0), (-0.91, 0), (-0.93, 0)),
    "Elbow flexion, deg": ((29, 3), (28, 3), (33, 4)),
    "Ankle lift, L": ((0.20, 0), (0.21, 0), (0.22, 0)),
    "Foot slide, cm": ((1.0, 0.6), (1.2, 0.4), (1.2, 0.4)),
}


def walk(actor: str, speed_m_s: float | None, emotion: str | None = None) -> Floats:
    """Joint positions of a steady walk along +Z."""
    cues = [
        {"cue": "enter", "actor": actor},
        {"cue": "walk", "actor": actor, "to": [0, 99], "speed": speed_m_s},
    ]
    feeling = [{"cue": "feel", "actor": actor, "emotion": emotion, "intensity": 0.9, "hold": True}]
    stage = Stage(rate=RATE)
    stage.take(parse_cues([*cues, *(feeling if emotion else [])]))
    frames = [stage.step() for _ in range(SECONDS * RATE)][WARM_UP_S * RATE :]
    return world_pose(np.concatenate([f.poses for f in frames]), frames[0].cast.members[0].avatar.rig.offset)[
        0
    ]


def measure(places: Floats) -> dict[str, float]:
    """The mean over the strides of both legs."""
    strides = [
        _measure_stride(*stride) for stride in _strides(gaussian_filter1d(places, 0.015 * RATE, axis=0))
    ]
    return {name: float(np.mean([stride[name] for stride in strides])) for name in strides[0]}


def _strides(places: Floats) -> Iterator[tuple[dict[str, Floats], float, float]]:
    """Each as joints at 101 moments, with `own` for the leg that strikes, then its seconds and its stance.

    A heel strikes when it is furthest ahead of the pelvis, and the toes leave when furthest behind (Zeni and
    colleagues, "Two simple methods for determining gait events").
    """
    pelvis_z = (places[:, BONE_INDEX["leftUpperLeg"], Z] + places[:, BONE_INDEX["rightUpperLeg"], Z]) / 2
    for own, other in (("left", "right"), ("right", "left")):
        strikes = _peaks(places[:, BONE_INDEX[own + "Foot"], Z] - pelvis_z)
        toe_offs = _peaks(pelvis_z - places[:, BONE_INDEX[own + "Toes"], Z])
        for start, end in pairwise(strikes[1:-1]):
            at = np.linspace(start, end, 101)
            before, share = at.astype(int), (at % 1)[:, None, None]
            cycle = places[before] * (1 - share) + places[before + 1] * share
            joints = {
                name.replace(own, "own").replace(other, "other"): cycle[:, i]
                for name, i in BONE_INDEX.items()
            }
            yield joints, (end - start) / RATE, (toe_offs[toe_offs > start][0] - start) / (end - start)


def _peaks(values: Floats) -> Floats:
    """In fractions of a frame, by the parabola through each peak."""
    at = find_peaks(values, prominence=0.05)[0]
    before, peak, after = values[at - 1], values[at], values[at + 1]
    refined: Floats = at + (before - after) / (2 * (before - 2 * peak + after))
    return refined


def _measure_stride(joint: dict[str, Floats], seconds: float, stance: float) -> dict[str, float]:
    def swing_deg(root: str, end: str) -> Floats:
        bone = joint[end] - joint[root]
        return np.degrees(np.arctan2(bone[:, Z], -bone[:, Y]), dtype=np.float64)

    def line_range_deg(part: str, axis: int) -> float:
        line = joint["own" + part] - joint["other" + part]
        return float(np.ptp(np.degrees(np.arctan(line[:, axis] / line[:, X]))))

    def elbow_deg(side: str) -> float:
        upper, lower = (
            joint[side + b] - joint[side + a] for a, b in pairwise(("UpperArm", "LowerArm", "Hand"))
        )
        sine, cosine = np.linalg.norm(np.cross(upper, lower), axis=1), np.sum(upper * lower, axis=1)
        return float(np.degrees(np.arctan2(sine, cosine)).mean())

    bones = pairwise(("ownUpperLeg", "ownLowerLeg", "ownFoot"))
    leg = sum(np.linalg.norm(joint[a] - joint[b], axis=1).mean() for a, b in bones)
    pelvis = (joint["ownUpperLeg"] + joint["otherUpperLeg"]) / 2
    speed = (pelvis[-1, Z] - pelvis[0, Z]) / seconds
    arms = [swing_deg(side + "UpperArm", side + "LowerArm") for side in ("own", "other")]
    smaller, larger = sorted(float(np.ptp(arm)) for arm in arms)
    step = speed * seconds / 2 / leg
    return {
        "Speed, m/s": speed,
        "Step length, L": step,
        "Step length / fitted law": step / (1.39 * (speed / np.sqrt(9.81 * leg)) ** 0.61),
        "Cadence, steps/min": 120 / seconds,
        "Step width, L": abs(joint["ownFoot"][25, X] - joint["otherFoot"][75, X]) / leg,
        "Stance fraction": stance,
        "Pelvis vertical, L": np.ptp(pelvis[:, Y]) / leg,
        "Pelvis lateral, L": np.ptp(pelvis[:, X]) / leg,
        "Pelvis yaw, deg": line_range_deg("UpperLeg", Z),
        "Pelvis roll, deg": line_range_deg("UpperLeg", Y),
        "Shoulder yaw, deg": line_range_deg("UpperArm", Z),
        "Speed ripple / speed": np.ptp(np.gradient(pelvis[:, Z])) * 100 / seconds / speed,
        "Upper-arm swing, deg": (smaller + larger) / 2,
        "Smaller swing falls short by": 1 - smaller / larger,
        "Arm and thigh, correlation": np.corrcoef(arms[0], swing_deg("ownUpperLeg", "ownLowerLeg"))[0, 1],
        "Elbow flexion, deg": (elbow_deg("own") + elbow_deg("other")) / 2,
        "Ankle lift, L": np.ptp(joint["ownFoot"][:, Y]) / leg,
        "Foot slide, cm": 100 * float(np.linalg.norm((joint["ownToes"][45] - joint["ownToes"][15])[::2])),
    }


def main() -> None:
    ours = [[measure(walk(actor, speed)) for actor in (SHORT, TALL)] for speed in SPEEDS_M_S]
    print("| |", " | ".join(f"People | Ours at {speed} m/s" for speed in SPEEDS_M_S), "|")
    print("|---" * (1 + 2 * len(SPEEDS_M_S)) + "|")
    for name, columns in PEOPLE.items():
        digits = 0 if abs(columns[0][0]) > 5 else 3 if abs(columns[0][0]) < 0.1 else 2
        cells = []
        for (mean, sd), pair in zip(columns, ours, strict=True):
            cells.append(f"{mean:.{digits}f}" + f" ± {sd:.{digits}f}" * (sd > 0))
            cells.append(", ".join(f"{body[name]:.{digits}f}" for body in pair))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
