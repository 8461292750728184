"""The body that a clip was made on, in every frame. Lengths are in its leg lengths."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, gaussian_filter1d, label

from common.arrays import Floats
from motion.clips.animation import Animation
from motion.rig import quaternions
from motion.rig.skeleton import BONE_COUNT, FOOT, HIPS, LOWER_LEG, PARENTS, UPPER_LEG, on_side

Mask = NDArray[np.bool_]


class Performer(NamedTuple):
    rate: float
    places: Floats  # (frames, bones, 3)
    turns: Floats  # (frames, bones, 4), in the same space
    offsets: Floats  # (bones, 3), in the T-pose

    def middle(self, left_bone: int) -> Floats:
        return (self.places[:, left_bone] + self.places[:, on_side(left_bone, 1)]) / 2

    @property
    def pelvis(self) -> Floats:
        return self.middle(UPPER_LEG)

    def carried(self, bone: int, point: tuple[float, float, float]) -> Floats:
        return self.places[:, bone] + self.way(bone, point)

    def way(self, bone: int, direction: tuple[float, float, float]) -> Floats:
        return quaternions.rotate(self.turns[:, bone], np.array(direction, float))

    def moved(self, shift: Floats) -> "Performer":
        """By one shift, or by one for each frame."""
        return self._replace(places=self.places + shift[..., None, :])

    def smoothed(self, values: Floats, seconds: float, looped: bool = False) -> Floats:
        smooth: Floats = gaussian_filter1d(
            values, seconds * self.rate, axis=0, mode="wrap" if looped else "nearest"
        )
        return smooth

    def speed(self, points: Floats) -> Floats:
        """The slower of the steps before and after each frame, so that a short rest is seen whole."""
        steps = np.linalg.norm(np.diff(points, axis=0), axis=-1) * self.rate
        slower: Floats = np.minimum(np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]]))
        return slower


def performer_of(animation: Animation) -> Performer:
    offsets = animation.rest - animation.rest[PARENTS]
    legs = [on_side(bone, side) for bone in (LOWER_LEG, FOOT) for side in range(2)]
    leg_m = np.linalg.norm(offsets[legs], axis=1).sum() / 2
    offsets /= leg_m
    turns, places = animation.rotations.astype(float), np.empty((len(animation.hips), BONE_COUNT, 3))
    places[:, HIPS] = animation.hips / leg_m
    for bone, parent in list(enumerate(PARENTS))[1:]:
        places[:, bone] = places[:, parent] + quaternions.rotate(turns[:, parent], offsets[bone])
        turns[:, bone] = quaternions.product(turns[:, parent], turns[:, bone])
    return Performer(animation.rate, places, turns, offsets)


def spells(mask: Mask) -> list[slice]:
    """Each run of true."""
    return [found[0] for found in find_objects(label(mask)[0])]


def without_short(mask: Mask, frames: float) -> Mask:
    """Less the runs of true that are shorter. One that an end of the clip cuts off is kept."""
    kept = mask.copy()
    for spell in spells(mask):
        if spell.stop - spell.start < frames and spell.start > 0 and spell.stop < len(mask):
            kept[spell] = False
    return kept


def ramps(values: Floats, start: float, end: float) -> Floats:
    """0 up to `start`, 1 from `end`, and smooth between."""
    share = np.clip((values - start) / (end - start), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)
