"""What each reader makes of a file: its own nodes and their motion, in its own space."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.quaternions import rotate
from server.avatars.humanoid import Humanoid
from server.avatars.nodes import NodeTree

RATE_ROUNDING = 0.0004  # less than half of the way from 29.97 to 30


class SourceMotion(NamedTuple):
    """Nothing is worked out until it is asked for."""

    name: str
    rate: float
    frames: int
    moved: frozenset[int]  # the nodes that it has keys for
    local: Callable[[int, Ints], Floats]  # a node's matrix in its parent's space, at some of the frames
    shapes: Callable[[int], Mapping[str, Callable[[Ints], Floats]]]  # the face's, on the figure of a head


class SourceFile(NamedTuple):
    kind: str
    tree: NodeTree
    # Each node's matrix in the scene, and last the scene's own, by what that pose is. The likeliest is first.
    rests: dict[str, Floats]
    motions: list[SourceMotion]
    unit_m: float | None = None  # if the format says
    up: Floats | None = None  # if the format says
    humanoid: Humanoid | None = None  # if the file says, and then it rests in a T-pose too
    tips: frozenset[int] = frozenset()  # nodes that only mark where a bone ends


def scene_matrices(
    tree: NodeTree, motion: SourceMotion, nodes: Iterable[int], frames: Ints
) -> dict[int, Floats]:
    """Of the nodes, and of all that they hang from."""
    found: dict[int, Floats] = {}

    def find(node: int) -> Floats:
        if node not in found:
            local, parent = motion.local(node, frames), tree.parents[node]
            found[node] = local if parent < 0 else find(parent) @ local
        return found[node]

    for node in nodes:
        find(node)
    return found


def pose_from(tree: NodeTree, local: Callable[[int], Floats], known: Mapping[int, Floats] = {}) -> Floats:
    """In the form of `SourceFile.rests`. `known` are matrices in the scene."""
    matrices = np.tile(np.eye(4), (len(tree.names) + 1, 1, 1))
    for node, parent in tree.parents.items():
        matrices[node] = known[node] if node in known else matrices[parent] @ local(node)
    return matrices


def composed(shifts: Floats, turns: Floats, scales: Floats) -> Floats:
    """A matrix for each frame."""
    matrices = np.tile(np.eye(4), (len(shifts), 1, 1))
    turns = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    matrices[:, :3, :3] = rotate(turns[:, None], np.eye(3)).swapaxes(1, 2) * scales[:, None]
    matrices[:, :3, 3] = shifts
    return matrices


def usual_rate(rate: float) -> float:
    """A frame time is written with few digits, so 30 comes as 29.9994."""
    near = (float(round(rate)), round(rate * 1.001) / 1.001)
    return next((it for it in near if abs(it - rate) <= RATE_ROUNDING * rate), rate)
