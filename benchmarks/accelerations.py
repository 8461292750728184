"""How hard recorded people accelerate each joint: `uv run python -m benchmarks.accelerations FOLDER...`.

It prints the table that tests/limits.py holds Offbook to. Runs and claps are left out, as impacts.
"""

import math
import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from common.arrays import Floats
from motion.clips.animation import Animation
from motion.rig.kinematics import forward_kinematics
from motion.rig.skeleton import BONES, PARENTS
from server.importing.reading import read_animation

RATE, SMOOTHING_S = 60, 0.015
IMPACTS = ("run", "clap")
PERCENTILE = 99  # of the clips' peaks, since about one clip in a hundred has a glitch
ROUNDED_TO = 5
# The first of these words that is in a bone's name gives its joint.
JOINTS = {
    "fingers": ("Thumb", "Index", "Middle", "Ring", "Little"),
    "wrist": ("Hand",),
    "elbow": ("LowerArm",),
    "shoulder": ("UpperArm",),
    "toes": ("Toes",),
    "ankle": ("Foot",),
    "knee": ("LowerLeg",),
    "hip": ("UpperLeg",),
    "head": ("neck", "head", "jaw", "Eye", "Shoulder"),
    "spine": ("hips", "spine", "chest", "Chest"),
}
JOINT_OF = [next(joint for joint, words in JOINTS.items() if any(w in bone for w in words)) for bone in BONES]


def acceleration(places: Floats) -> Floats:
    """(frames, bones) in m/s², from places at 60 Hz. Its first row is that of frame 4."""
    smooth = gaussian_filter1d(places, SMOOTHING_S * RATE, axis=0, mode="nearest")
    sizes: Floats = np.linalg.norm(np.diff(smooth, 2, axis=0), axis=2)[3:-3] * RATE**2
    return sizes


def peaks(sizes: Floats) -> dict[str, float]:
    return {joint: float(sizes[:, np.equal(JOINT_OF, joint)].max()) for joint in JOINTS}


def places_of(animation: Animation) -> Floats:
    offsets = animation.rest - animation.rest[PARENTS]
    places = forward_kinematics(offsets, animation.hips[:, None], animation.rotations)[0]
    times_s = np.arange(len(places)) / animation.rate
    return CubicSpline(times_s, places)(np.arange(0, animation.seconds, 1 / RATE))


def main() -> None:
    paths = [path for folder in sys.argv[1:] for path in sorted(Path(folder).rglob("*.bvh"))]
    if not (paths := [path for path in paths if not any(word in path.name for word in IMPACTS)]):
        sys.exit(__doc__)
    found = [peaks(acceleration(places_of(read_animation(path)))) for path in paths]
    print(f"{len(paths)} clips. The peak of each, in m/s²:\n{'':10} median   bound")
    for joint in JOINTS:
        median, high = np.percentile([clip[joint] for clip in found], (50, PERCENTILE))
        print(f"{joint:10}{median:7.0f}{ROUNDED_TO * math.ceil(high / ROUNDED_TO):8}")


if __name__ == "__main__":
    main()
