"""Choose the keys to keep, so that no joint strays further than a tolerance at any frame.

Each curve is first thinned alone, as in Douglas and Peucker, "Algorithms for the reduction of the number of
points required to represent a digitized line or its caricature". Errors add up along a limb, so the skeleton
is then posed from the kept keys, in each way that a reader might blend them, and keys go back where
it strays.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.kinematics import forward_kinematics
from motion.rig.quaternions import dot, unit
from server.exports.animation.motion import Motion
from server.exports.animation.skeleton import Skeleton

FIRST_SHARE = 0.35  # of the tolerance, that each curve is allowed alone
LONGEST_CHAIN = 16  # no joint is moved by more curves than this
FLESH_M = 0.1  # how far a body reaches past its last joint. This keeps the eyes and head true as well.

Keys = NDArray[np.bool_]  # (frames, curves)


class Spans(NamedTuple):
    """For each frame of each curve: the keys on either side, and the share of the way between them."""

    before: Ints
    after: Ints
    share: Floats

    def ends(self, values: Floats) -> tuple[Floats, Floats]:
        curves = np.arange(values.shape[1])
        return values[self.before, curves], values[self.after, curves]

    def blend(self, values: Floats) -> Floats:
        start, end = self.ends(values)
        return start + self.share[..., None] * (end - start)


Reading = Callable[[Spans], Floats]  # the rotations that a reader makes of the kept keys


def thin(values: Floats, tolerances: Floats | float) -> Keys:
    """Keys between which straight lines stay near `values`, which are (frames, curves, width)."""
    frames, curves, width = values.shape
    points = values.transpose(1, 0, 2).reshape(-1, width)
    allowed = np.broadcast_to(np.square(tolerances), curves)
    keep = np.zeros(len(points), bool)
    starts = np.arange(curves) * frames
    ends = starts + frames - 1
    while len(starts):
        keep[starts] = keep[ends] = True
        lengths = np.maximum(ends - starts, 1)
        firsts = np.cumsum(lengths) - lengths
        steps = np.arange(lengths.sum()) - firsts.repeat(lengths)
        slopes = (points[ends] - points[starts]) / lengths[:, None]
        gaps = points.take(starts.repeat(lengths) + steps, axis=0) - points[starts].repeat(lengths, axis=0)
        gaps -= steps[:, None] * slopes.repeat(lengths, axis=0)
        errors = dot(gaps, gaps)
        worst = np.maximum.reduceat(errors, firsts)
        splits = starts + np.maximum.reduceat(steps * (errors == worst.repeat(lengths)), firsts)
        astray = worst > allowed[starts // frames]
        starts, ends = np.append(starts[astray], splits[astray]), np.append(splits[astray], ends[astray])
    return keep.reshape(curves, frames).T


def reduce_motion(
    skeleton: Skeleton, motion: Motion, tolerance_m: float, reading: Reading
) -> tuple[Keys, Keys]:
    """The keys of the shifts and of the turns. They suit `reading`, and also a plain blend of quaternions."""
    levers_m = 2 * _reaches_m(skeleton)  # a quaternion changes by half the angle
    shift_keys = thin(motion.shifts, FIRST_SHARE * tolerance_m)
    turn_keys = thin(motion.turns, FIRST_SHARE * tolerance_m / levers_m)
    truth = forward_kinematics(skeleton.offsets, motion.shifts, motion.turns, skeleton.parents)[0]
    while True:
        kept = shift_keys.sum() + turn_keys.sum()
        shifts = _spans(shift_keys).blend(motion.shifts)
        spans = _spans(turn_keys)
        for read in (reading(spans), unit(spans.blend(motion.turns))):
            turns = read * np.copysign(1, dot(read, motion.turns))[..., None]
            places, _ = forward_kinematics(skeleton.offsets, shifts, turns, skeleton.parents)
            strays_m = _length(places - truth).max(axis=1)
            peaks = (strays_m > tolerance_m) & (strays_m >= np.roll(strays_m, 1))
            peaks = (peaks & (strays_m >= np.roll(strays_m, -1)))[:, None]
            # At least one curve must be this far out for their sum to be too far.
            shift_keys |= peaks & (_length(shifts - motion.shifts) > tolerance_m / LONGEST_CHAIN)
            turn_keys |= peaks & (_length(turns - motion.turns) * levers_m > tolerance_m / LONGEST_CHAIN)
        if shift_keys.sum() + turn_keys.sum() == kept:
            return shift_keys, turn_keys


def _spans(keys: Keys) -> Spans:
    frames = np.arange(len(keys))[:, None]
    before = np.maximum.accumulate(np.where(keys, frames, 0), axis=0)
    after = np.minimum.accumulate(np.where(keys, frames, len(keys) - 1)[::-1], axis=0)[::-1]
    return Spans(before, after, (frames - before) / np.maximum(after - before, 1))


def _reaches_m(skeleton: Skeleton) -> Floats:
    """The furthest that anything a bone carries can be from its joint."""
    reaches = np.full(len(skeleton.bones), FLESH_M)
    for bone, parent in reversed(list(enumerate(skeleton.parents))[1:]):
        reaches[parent] = max(reaches[parent], reaches[bone] + np.linalg.norm(skeleton.offsets[bone]))
    return reaches


def _length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))
