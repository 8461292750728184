"""A role's motion on its exported skeleton, a stretch at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import IDENTITY, inverse, product, rotate, without_flips
from server.exports.animation.root import root_path
from server.exports.options import RootMotion
from server.exports.plan import ExportedActor, Plan
from server.exports.sampling import Stretch, actor_stretches, poses_in


class Motion(NamedTuple):
    stretch: Stretch
    shifts: Floats  # (frames, 1 or 2, 3): the offsets of the root, if there is one, and the hips
    turns: Floats  # (frames, bones, 4), relative to the parent
    face: Floats  # (frames, 52)


def motions(plan: Plan, role: ExportedActor) -> Iterator[Motion]:
    previous = IDENTITY
    for track, stretch in actor_stretches(plan, role.tracks):
        poses = poses_in(plan, track, stretch)
        shifts, turns = poses["hips"][:, None].astype(float), poses["rotations"].astype(float)
        if plan.options.root_motion != RootMotion.HIPS:
            place, heading = (values[:, None] for values in root_path(plan, track, stretch))
            hips = rotate(inverse(heading), shifts - place)
            turns[:, :1] = product(inverse(heading), turns[:, :1])
            if plan.options.root_motion == RootMotion.IN_PLACE:
                place[:] = 0
                heading[:] = IDENTITY
            shifts, turns = np.hstack([place, hips]), np.hstack([heading, turns])
        turns = without_flips(turns, previous)
        previous = turns[-1]
        yield Motion(stretch, shifts, turns, poses["face"].astype(float))
