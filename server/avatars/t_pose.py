"""Stand a file's skeleton in the stage's space: in metres, upright, facing +Z, and in a T-pose."""

import math
from itertools import pairwise, permutations, product
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.glb import Glb
from motion.rig.skeleton import SIDE_NAMES, sign_of
from server.avatars.errors import AvatarError
from server.avatars.humanoid import Humanoid
from server.avatars.nodes import NodeTree, tree_of

SHORTEST_M, TALLEST_M = 0.3, 4.0  # from the ankles to the head bone
UNITS_M = {
    "metres": 1.0,
    "centimetres": 0.01,
    "millimetres": 0.001,
    "decimetres": 0.1,
    "hundreds of metres": 100.0,
}
NEAR_ENOUGH = math.radians(12)  # a limb this near to its T-pose is left as its maker posed it
PALM_NEAR_ENOUGH = math.radians(25)
FINGERS = ("Index", "Middle", "Ring", "Little")
UP, FORWARD = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])


class Standing(NamedTuple):
    matrices: Floats  # of each node in stage space, and last of the file's scene
    unit: str
    straightened: list[str]  # the limbs that did not rest in a T-pose


def stand(glb: Glb, humanoid: Humanoid) -> Standing:
    def place(*names: str) -> Floats:
        return np.array(glb.rest[[humanoid[name] for name in names], :3, 3].mean(axis=0), np.float64)

    up = place("head") - place("leftFoot", "rightFoot")
    left = place("leftUpperArm", "leftUpperLeg") - place("rightUpperArm", "rightUpperLeg")
    unit = next(
        (name for name, m in UNITS_M.items() if SHORTEST_M <= m * np.linalg.norm(up) <= TALLEST_M), ""
    )
    if not unit or not left.any():
        raise AvatarError(f"It is {np.linalg.norm(up):.3g} units tall, or has no width. Export it in metres.")
    to_stage = np.diag([*[UNITS_M[unit]] * 3, 1.0])
    to_stage[:3, :3] @= quarter_turn(left, up)
    posing = Posing(tree_of(glb), humanoid, to_stage @ glb.rest)
    # A VRM rests in its own T-pose by definition, and its receivers count on that.
    limbs = [] if glb.vrm or glb.vrm0 else list(product(range(2), ("arm", "hand", "leg")))
    return Standing(
        posing.matrices, unit, [f"{SIDE_NAMES[s]} {limb}" for s, limb in limbs if posing.mend(s, limb)]
    )


def quarter_turn(left: Floats, up: Floats) -> Floats:
    """Files differ in their axes, but are not askew."""
    axes = np.vstack([np.eye(3), -np.eye(3)])
    square = ((x, y) for x, y in permutations(axes, 2) if x @ y == 0)
    x, y = max(square, key=lambda pair: pair[0] @ unit_vector(left) + pair[1] @ unit_vector(up))
    return np.array([x, y, np.cross(x, y)])


class Posing:
    """Turns the bones of `matrices`, which are in stage space, in place."""

    def __init__(self, tree: NodeTree, humanoid: Humanoid, matrices: Floats) -> None:
        self.tree, self.humanoid, self.matrices = tree, humanoid, matrices

    def mend(self, side: int, limb: str) -> bool:
        """Whether it needed it."""
        outward = np.array([sign_of(side), 0.0, 0.0])
        side_name = SIDE_NAMES[side]
        if limb == "arm":
            return self.straighten([side_name + bone for bone in ("UpperArm", "LowerArm", "Hand")], outward)
        if limb == "hand":
            return self._mend_hand(side_name, outward)
        # Only the splay is taken out of a leg, and the foot stays flat.
        hip, foot = side_name + "UpperLeg", side_name + "Foot"
        if angle_between(way := self.way(hip, foot) * (1, 1, 0), -UP) < NEAR_ENOUGH / 3:
            return False
        self.turn(hip, turn := shortest_turn(way, -UP))
        self.turn(foot, turn.inv())
        return True

    def _mend_hand(self, side: str, outward: Floats) -> bool:
        knuckles = [name for finger in FINGERS if (name := f"{side}{finger}Proximal") in self.humanoid]
        if not knuckles:
            return False
        mended = self.straighten([side + "Hand", knuckles[min(1, len(knuckles) - 1)]], outward)
        across = self.way(knuckles[-1], knuckles[0]) * (0, 1, 1)
        if across.any() and angle_between(across, FORWARD) > PALM_NEAR_ENOUGH:
            # The forearm rolls the palm down, about its own length, so that the wrist stays where it is.
            roll = math.atan2(across[1], across[2]) * outward[0]
            forearm = side + "LowerArm"
            self.turn(forearm, Rotation.from_rotvec(roll * unit_vector(self.way(forearm, side + "Hand"))))
            mended = True
        for finger in FINGERS:
            bones = [f"{side}{finger}{part}" for part in ("Proximal", "Intermediate", "Distal")]
            mended |= self.straighten([bone for bone in bones if bone in self.humanoid], outward)
        return mended

    def straighten(self, chain: list[str], wanted: Floats) -> bool:
        if all(angle_between(self.way(*bones), wanted) < NEAR_ENOUGH for bones in pairwise(chain)):
            return False
        for bone, child in pairwise(chain):
            self.turn_onto(bone, child, wanted)
        return True

    def turn_onto(self, bone: str, child: str, wanted: Floats) -> None:
        self.turn(bone, shortest_turn(self.way(bone, child), wanted))

    def way(self, start: str, end: str) -> Floats:
        way: Floats = self.matrices[self.humanoid[end], :3, 3] - self.matrices[self.humanoid[start], :3, 3]
        return way

    def turn(self, bone: str, turn: Rotation) -> None:
        moved = self.tree.branch(self.humanoid[bone])
        matrix = np.eye(4)
        pivot = self.matrices[self.humanoid[bone], :3, 3]
        matrix[:3, :3] = turn.as_matrix()
        matrix[:3, 3] = pivot - turn.apply(pivot)
        self.matrices[moved] = matrix @ self.matrices[moved]


def unit_vector(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def angle_between(a: Floats, b: Floats) -> float:
    along = float(a @ b)
    return math.atan2(math.sqrt(max(0.0, float(a @ a) * float(b @ b) - along**2)), along)


def shortest_turn(start: Floats, end: Floats) -> Rotation:
    return Rotation.from_rotvec(unit_vector(np.cross(start, end)) * angle_between(start, end))
