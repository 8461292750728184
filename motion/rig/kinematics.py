"""Forward kinematics on arrays, for all that is not the tick. `figure.py` has the tick's own."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from common.arrays import Floats, Ints
from motion.rig.skeleton import PARENTS


def forward_kinematics(
    offsets: Floats, shifts: Floats, turns: Floats, parents: tuple[int, ...] = tuple(PARENTS.tolist())
) -> tuple[Floats, Floats]:
    """Each bone's place, and its X, Y and Z axes as rows. `turns` are (..., bones, 4), with the root first.

    `shifts` stand in for the offsets of as many of the first bones as there are of them.
    """
    # Stored with the frames innermost, NumPy's loops are long and contiguous, and twice as fast.
    stored = np.empty((3, 4, *turns.shape[-2::-1]))
    places, axes = stored.T[..., 3, :], stored.T[..., :3, :]
    axes[:] = Rotation.from_quat(turns.reshape(-1, 4)).as_matrix().swapaxes(1, 2).reshape(axes.shape)
    places[:] = offsets
    places[..., : shifts.shape[-2], :] = shifts
    for bones, above in _generations(parents):
        carrying = stored.take(above, axis=2)
        placed = np.einsum("ij...,jk...->ik...", carrying[:, :3], stored.take(bones, axis=2))
        placed[:, 3] += carrying[:, 3]
        stored[:, :, bones] = placed
    return places, axes


def posed(offsets: Floats, poses: NDArray[np.void] | np.void) -> tuple[Floats, Floats]:
    """The same, for one or many of a frame's poses."""
    return forward_kinematics(offsets, poses["hips"][..., None, :], poses["rotations"])


@cache
def _generations(parents: tuple[int, ...]) -> list[tuple[Ints, Ints]]:
    """Bones of one depth, with their parents. For a single frame, the number of calls is the whole cost."""
    found = [np.array([0])]
    while len(children := np.flatnonzero(np.isin(parents, found[-1]))):
        found.append(children)
    return [(bones, np.take(parents, bones)) for bones in found[1:]]
