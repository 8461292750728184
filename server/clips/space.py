"""Which way is up in a file, and how long its unit is."""

import math

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import UP, unit
from server.avatars.t_pose import TALLEST_M, shortest_turn
from server.clips.errors import ClipError

AXES = dict(zip(("+X", "+Y", "+Z", "-X", "-Y", "-Z"), np.vstack([np.eye(3), -np.eye(3)]), strict=True))
UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
OTHER_UNITS_M = {"decimetres": 0.1, "inches": 0.0254, "feet": 0.3048}  # believed only if the file says so
UNKNOWN_UNIT = "an unknown unit"
# From the ankles to the head bone. A tall person in CMU's unit must not pass for a doll in centimetres.
SHORTEST_M, USUAL_M = 0.35, 1.48
UPRIGHT = math.cos(math.radians(35))
# In heights: how far a body that lies on the floor may sink into it, and how high its joints may be.
LYING_DEPTH, LYING_HEIGHT = 0.03, 0.2

Tracks = dict[str, Floats]  # where each bone is, in some frames


def nearest_axis(way: Floats) -> str:
    return max(AXES, key=lambda name: AXES[name] @ way)


def unit_of(height: float, stated_m: float | None) -> tuple[str, float]:
    """Its name, and its length in metres. A stated unit is often wrong, so it must give a likely height."""
    if not 0 < height < math.inf:
        raise ClipError("Its skeleton has no size. Export it again.")
    stated = {
        name: m
        for name, m in (UNITS_M | OTHER_UNITS_M).items()
        if math.isclose(m, stated_m or 0, rel_tol=1e-3)
    }
    likely = ((name, m) for name, m in (stated | UNITS_M).items() if SHORTEST_M <= m * height <= TALLEST_M)
    return next(likely, (UNKNOWN_UNIT, USUAL_M / height))


def up_axis(tracks: Tracks, height: float, rest_up: str | None, stated: Floats | None) -> str:
    """A file may rest along one axis and move along another. A body may also lie down throughout."""
    usual = nearest_axis(UP if stated is None else stated)
    if stated is not None and rest_up in (usual, None):
        return usual
    expected = rest_up or usual
    way = np.median(unit(tracks["head"] - (tracks["leftFoot"] + tracks["rightFoot"]) / 2), axis=0)
    along = nearest_axis(way)
    heights = np.stack(list(tracks.values())) @ AXES[expected] / height
    lies = np.median(heights.min(axis=0)) > -LYING_DEPTH and np.median(heights) < LYING_HEIGHT
    stands = along in (usual, "+Z") and way @ AXES[along] > UPRIGHT
    feet = np.median(np.minimum(tracks["leftFoot"] @ AXES[along], tracks["rightFoot"] @ AXES[along]))
    on_floor = along == usual or abs(feet) < LYING_HEIGHT * height
    return along if stands and on_floor and not lies else expected


def upright_turn(up: str) -> Floats:
    """The least turn that makes it +Y, so that the file's heading is kept."""
    if up == "-Y":
        return np.diag([1.0, -1.0, -1.0])
    return np.round(shortest_turn(AXES[up], UP).as_matrix())
