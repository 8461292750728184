"""A clip that is easy to see in a performance: it stands still, and puts one hand high over its head."""

from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONE_INDEX, BONES
from server.avatars.registry import built_in_avatar
from tests.clip_files import RATE, Acted, played, saved

HANGING_DEG, RAISED_DEG, RISE_S = -75, 80, 0.4


def raising(side="right", seconds=1.5):
    times_s = np.arange(round(seconds * RATE) + 1) / RATE
    share = np.sin(np.clip(np.minimum(times_s, seconds - times_s) / RISE_S, 0, 1) * np.pi / 2) ** 2
    turns = np.zeros((len(times_s), len(BONES), 3))
    for arm, sign in (("left", 1), ("right", -1)):
        lift_deg = share * (RAISED_DEG - HANGING_DEG) * (arm == side)
        turns[:, BONE_INDEX[f"{arm}UpperArm"], 2] = sign * (HANGING_DEG + lift_deg)
    rest = built_in_avatar("ada").rig.rest.astype(float)
    rotations = Rotation.from_rotvec(turns.reshape(-1, 3), degrees=True).as_quat()
    acted = Acted(frames=len(times_s))
    acted.truth = played(SimpleNamespace(rest=rest, hips=rest[[0] * len(times_s)], rotations=rotations))
    return acted


def clip_file(path, side="right", seconds=1.5):
    path.parent.mkdir(exist_ok=True)
    return saved(path, raising(side, seconds).bvh())


def raised_s(performance, side="right"):
    """How long that hand is well above the head, where no built-in gesture takes it."""
    over_m = performance.place(f"{side}Hand")[:, 1] - performance.place("head")[:, 1]
    return np.count_nonzero(over_m > 0.2) / 60
