"""Fit where people carry an elbow, for each place of the wrist."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from common.arrays import Floats
from motion.fitting.figures import swivel_terms
from motion.fitting.measures import Measured
from motion.rig.quaternions import unit

IN_FRONT_ARMS, BENT_WITHIN_ARMS = 0.25, 0.92  # a straight arm's elbow is nowhere in particular
STRAYS_FROM_DEG = 10.0  # one that is further from the fit counts for less, since mime has its extremes


def fit_elbow_swivel(recordings: Sequence[Measured]) -> list[float]:
    wrists = np.concatenate([it.wrists for it in recordings]).reshape(-1, 3)
    elbows = np.concatenate([it.elbows for it in recordings]).reshape(-1, 3)
    telling = (wrists[:, 2] > IN_FRONT_ARMS) & (np.linalg.norm(wrists, axis=1) < BENT_WITHIN_ARMS)
    wrists, elbows = wrists[telling], elbows[telling]
    way = unit(wrists)
    outward = unit((1, 0, 0) - way * way[:, :1])
    below = np.cross(outward, way)
    swivels = np.degrees(np.arctan2((elbows * outward).sum(axis=1), (elbows * below).sum(axis=1)))
    terms = np.array([swivel_terms(out, up) for out, up, _ in wrists])

    def misses(gains: Floats) -> Floats:
        degrees: Floats = terms @ gains - swivels
        return degrees

    fit = least_squares(misses, np.zeros(terms.shape[1]), loss="cauchy", f_scale=STRAYS_FROM_DEG)
    return [float(gain) for gain in fit.x]
