"""Part a clip's travel from its pose. Lengths are in leg lengths."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.clips.performer import Performer
from motion.core.scalars import wrap
from motion.rig import quaternions
from motion.rig.skeleton import FOOT, HIPS, UPPER_CHEST

STAYS_WITHIN, FACES_WITHIN = 0.35, np.radians(50.0)  # a clip that keeps within these leaves the root alone
PATH_SMOOTHING_S, HEADING_SMOOTHING_S = 0.25, 0.3
AT_REST, UPRIGHT = 0.25, 0.6
FEET_UNDER_HIPS, ON_ITS_MARK = 0.25, 0.07
# One that begins near its file's origin and facing +Z was placed there on purpose.
PLACED_WITHIN, PLACED_FACING = 0.35, np.radians(50.0)
STRAIGHT_FROM, STRAIGHT_WITHIN = 1.0, np.radians(25.0)


class RootPath(NamedTuple):
    """In the performer's space."""

    places: Floats  # (frames, 3), on the floor
    headings: Floats

    @property
    def turns(self) -> Floats:
        return quaternions.about(quaternions.UP, self.headings)

    def local(self, points: Floats) -> Floats:
        return quaternions.rotate(quaternions.inverse(self.turns), points - self.places)

    def from_start(self) -> Floats:
        """(frames, 3): x, heading and z."""
        path = quaternions.rotate(quaternions.inverse(self.turns[0]), self.places - self.places[0])
        path[:, 1] = self.headings - self.headings[0]
        return path


def root_path(body: Performer) -> RootPath:
    under_hips = body.pelvis * (1, 0, 1)
    facing = _smoothed(body, _facing(body)[:, None], HEADING_SMOOTHING_S)[:, 0]
    path = _smoothed(body, under_hips, PATH_SMOOTHING_S)
    path -= path[0]
    if np.linalg.norm(path, axis=1).max() < STAYS_WITHIN:
        path[:] = 0.0
    turned = facing - facing[0] if np.ptp(facing) > FACES_WITHIN else np.zeros(len(facing))

    heading, travel = facing[0] if turned.any() else np.median(facing), path[-1]
    astray = wrap(np.arctan2(travel[0], travel[2]) - heading)
    if np.linalg.norm(under_hips[0]) < PLACED_WITHIN and abs(wrap(heading)) < PLACED_FACING:
        heading = 0.0
    elif not turned.any() and np.linalg.norm(travel) > STRAIGHT_FROM and abs(astray) < STRAIGHT_WITHIN:
        heading += astray

    # It starts over the feet if they are under it, since that is where the actor's are.
    feet = body.middle(FOOT)[0] * (1, 0, 1)
    standing = body.speed(under_hips)[0] < AT_REST and np.linalg.norm(feet - under_hips[0]) < FEET_UNDER_HIPS
    start = np.zeros(3) if np.linalg.norm(feet) < ON_ITS_MARK else feet
    return RootPath(path + (start if standing else under_hips[0]), heading + turned)


def _facing(body: Performer) -> Floats:
    """Of the hips, unwrapped. Someone who lies keeps the heading that they last had."""
    left = body.way(HIPS, (1.0, 0.0, 0.0))
    facing = np.arctan2(-left[:, 2], left[:, 0])
    upright = np.maximum(*(body.way(bone, (0.0, 1.0, 0.0))[:, 1] for bone in (HIPS, UPPER_CHEST))) > UPRIGHT
    if not upright.any():
        return np.full(len(facing), facing[0] if abs(left[0, 1]) < UPRIGHT else 0.0)
    return np.interp(np.arange(len(facing)), np.flatnonzero(upright), np.unwrap(facing[upright]))


def _smoothed(body: Performer, values: Floats, seconds: float) -> Floats:
    """An end that is at rest stays so, and one that is moving keeps its speed."""
    room = int(4 * seconds * body.rate) + 1
    speeds = body.speed(values)
    padded = [
        np.pad(values, ((room, room), (0, 0)), "reflect", reflect_type=kind) for kind in ("even", "odd")
    ]
    before, after = padded[int(speeds[0] > AT_REST)][:room], padded[int(speeds[-1] > AT_REST)][-room:]
    return body.smoothed(np.concatenate([before, values, after]), seconds)[room:-room]
