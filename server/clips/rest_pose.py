"""Make a T-pose from a file's rest pose or, if that is no rest pose, from one of its frames."""

import math
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.quaternions import dot, unit
from motion.rig.skeleton import SIDE_NAMES, sign_of
from server.avatars.humanoid import Humanoid, present_parent
from server.avatars.nodes import NodeTree
from server.avatars.t_pose import (
    FINGERS,
    FORWARD,
    NEAR_ENOUGH,
    UP,
    Posing,
    angle_between,
    quarter_turn,
    shortest_turn,
)

LEFT = np.array([1.0, 0.0, 0.0])
ARM, LEG = ("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot")
TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")
T_POSE, A_POSE, ARMS_DOWN = "a T", "an A", "arms down"
MOST_LEAN, MOST_SPLAY = math.radians(15), math.radians(35)  # of a rest pose's trunk and legs
MOST_LOPSIDED, MOST_LOPSIDED_HANGING = 0.12, 0.02  # how far its sides may differ, in legs
ON_AXIS = math.cos(math.radians(20))  # for a bone to count as lying along an axis of its own
LEAST_BEND = math.sin(math.radians(10))  # that shows the hinge of an elbow or a knee
PLANTED_LEGS = 0.03  # how far above its lowest an ankle may be
STANDING_SHIN = math.cos(math.radians(30))
NECK_LEAN = math.radians(15)  # up to this is taken for the build of a neck, and not for its pose
TOE_OUT = math.radians(6)  # that is left as it is

Glimpses = dict[str, Floats]  # each bone's matrix in stage space, in frames from all through the motion


def resting_turn(places: dict[str, Floats]) -> Floats | None:
    """The turn that stands a rest pose upright and facing +Z. None if it is no rest pose."""
    pairs = np.array([[places[side + bone] for side in SIDE_NAMES] for bone in (*ARM, *LEG)])
    trunk = places["head"] - pairs[3].mean(axis=0)
    turn = quarter_turn(pairs[0, 0] + pairs[3, 0] - pairs[0, 1] - pairs[3, 1], trunk)
    pairs = (pairs - pairs[3].mean(axis=0)) @ turn.T
    legs = np.diff(pairs[3:], axis=0).reshape(-1, 3)
    lopsided = np.linalg.norm(pairs[:, 0] * (-1, 1, 1) - pairs[:, 1], axis=1).max()
    # Arms that hang are more often a frame of someone standing, so then the sides must match closely.
    most_lopsided = MOST_LOPSIDED_HANGING if pose_name(places) == ARMS_DOWN else MOST_LOPSIDED
    rests = (
        angle_between(turn @ trunk, UP) < MOST_LEAN
        and all(angle_between(leg, -UP) < MOST_SPLAY for leg in legs)
        and lopsided < most_lopsided * np.linalg.norm(legs, axis=1).sum() / 2
    )
    return turn if rests else None


def pose_name(places: dict[str, Floats]) -> str:
    """By how far the arms are from the trunk's line."""
    down = places["leftUpperLeg"] + places["rightUpperLeg"] - 2 * places["head"]
    out = places["leftUpperArm"] - places["rightUpperArm"]
    arms = [places[side + "Hand"] - places[side + "UpperArm"] for side in SIDE_NAMES]
    if max(angle_between(arms[0], out), angle_between(arms[1], -out)) < 2 * NEAR_ENOUGH:
        return T_POSE
    return ARMS_DOWN if max(angle_between(arm, down) for arm in arms) < 2 * NEAR_ENOUGH else A_POSE


class ClipPosing(Posing):
    """A clip has no skin to show its shape, but its motion shows its hinges and its soles."""

    def __init__(self, tree: NodeTree, humanoid: Humanoid, matrices: Floats, glimpses: Glimpses) -> None:
        tree = _hung_as_humanoid(tree, humanoid)
        super().__init__(tree, humanoid | _tips_of(tree, humanoid, matrices), matrices)
        self.glimpses = glimpses

    def mend_rest(self) -> None:
        for side, name in enumerate(SIDE_NAMES):
            self.mend(side, "arm")
            self._mend_fingers(side)
            self._mend_leg(side)
            self._point_foot(name)

    def mend_frame(self) -> None:
        self._stand_trunk()
        for side, name in enumerate(SIDE_NAMES):
            outward = sign_of(side) * LEFT
            self._unbend([name + bone for bone in ARM], outward, FORWARD)
            self._unbend([name + bone for bone in LEG], -UP, -FORWARD)
            for bone, child in ((name + "LowerArm", name + "Hand"), (name + "Hand", name + "HandTip")):
                if child in self.humanoid and self._lies_on_axis(bone, child):
                    self.turn_onto(bone, child, outward)
                    self._square(bone)
            self.turn_onto(name + "LowerArm", name + "Hand", outward)
            self._mend_fingers(side)
            if (sole := self._sole(name)) is not None:
                self.turn(name + "Foot", shortest_turn(sole, UP))
            self._point_foot(name)

    def _stand_trunk(self) -> None:
        up = self.way("leftUpperLeg", "head") + self.way("rightUpperLeg", "head")
        whole = Rotation.align_vectors(
            [LEFT, UP], unit(np.array([self.way("rightUpperLeg", "leftUpperLeg"), up]))
        )
        self.matrices[:, :3] = whole[0].as_matrix() @ self.matrices[:, :3]
        bones = [bone for bone in TRUNK if bone in self.humanoid]
        # Bones that lie along their own axes show their twist, and which way the head looks.
        if all(self._lies_on_axis(*pair) for pair in pairwise(bones[1:])):
            lean = min(self._lean(bones[-2], "head"), NECK_LEAN)
            for bone in bones[1:]:
                self._square(bone)
            if "neck" in bones:
                pitch = Rotation.from_rotvec(max(lean - self._lean("neck", "head"), 0) * LEFT)
                self.turn("neck", pitch)
                self.turn("head", pitch.inv())

    def _lean(self, bone: str, child: str) -> float:
        _, up, forward = self.way(bone, child)
        return math.atan2(forward, up)

    def _unbend(self, limb: list[str], along: Floats, bends_to: Floats) -> None:
        upper, lower, end = limb
        self.turn_onto(lower, end, self.way(upper, lower))
        self.turn_onto(upper, lower, along)
        a, b, c = (self.glimpses[bone][:, :3, 3] for bone in limb)
        hinge = self._as_posed(upper, np.cross(unit(b - a), unit(c - b)))
        if np.linalg.norm(hinge, axis=1).max() > LEAST_BEND:
            found, wanted = hinge.sum(axis=0), np.cross(along, bends_to)
            twist = math.atan2(np.cross(found, wanted) @ along, found @ wanted)
            self.turn(upper, Rotation.from_rotvec(twist * along))

    def _mend_leg(self, side: int) -> None:
        name = SIDE_NAMES[side]
        foot, shin = self._axes(name + "Foot"), self._axes(name + "LowerLeg")
        if not (self.mend(side, "leg") | self.straighten([name + bone for bone in LEG], -UP)):
            return
        # In most rigs the soles rest flat under splayed legs. In CMU's they tilt with the legs.
        kept = foot @ self._axes(name + "Foot").T
        tilted = self._axes(name + "LowerLeg") @ shin.T @ kept
        sole = self._sole(name)
        tilts = sole is not None and (tilted @ sole)[1] > (kept @ sole)[1]
        self.turn(name + "Foot", Rotation.from_matrix(tilted if tilts else kept))

    def _mend_fingers(self, side: int) -> None:
        name, outward = SIDE_NAMES[side], sign_of(side) * LEFT
        self.mend(side, "hand")
        ends = [(f"{name}{finger}Distal", f"{name}{finger}DistalTip") for finger in FINGERS]
        if not any(f"{name}{finger}Proximal" in self.humanoid for finger in FINGERS):
            ends = [(name + "Hand", name + "HandTip")]
        for bone, tip in ends:
            if tip in self.humanoid:
                self.straighten([bone, tip], outward)

    def _sole(self, side: str) -> Floats | None:
        """Which way, in this pose, the foot's up is when it stands. None if it never does."""
        hip, knee, ankle = (self.glimpses[side + bone][:, :3, 3] for bone in LEG)
        leg = np.linalg.norm(hip[0] - knee[0]) + np.linalg.norm(knee[0] - ankle[0])
        planted = (ankle[:, 1] < ankle[:, 1].min() + PLANTED_LEGS * leg) & (
            unit(knee - ankle)[:, 1] > STANDING_SHIN
        )
        ups = self._as_posed(side + "Foot", np.broadcast_to(UP, ankle.shape))[planted]
        return unit(np.median(ups, axis=0)) if len(ups) else None

    def _point_foot(self, side: str) -> None:
        if toes := next((it for it in (side + "Toes", side + "FootTip") if it in self.humanoid), None):
            x, y, z = self.way(side + "Foot", toes)
            if math.hypot(x, z) > abs(y) / 2 and abs(heading := math.atan2(x, z)) > TOE_OUT:
                self.turn(side + "Foot", Rotation.from_rotvec(-heading * UP))

    def _as_posed(self, bone: str, ways: Floats) -> Floats:
        """A direction for each glimpse, carried with the bone from there into this pose."""
        own = dot(unit(self.glimpses[bone][:, :3, :3].swapaxes(1, 2)), ways[:, None])
        return own @ self._axes(bone).T

    def _axes(self, bone: str) -> Floats:
        return unit(self.matrices[self.humanoid[bone], :3, :3].T).T

    def _lies_on_axis(self, bone: str, child: str) -> bool:
        way = self.way(bone, child)
        return bool(abs(way @ self._axes(bone)).max() >= ON_AXIS * np.linalg.norm(way))

    def _square(self, bone: str) -> None:
        """Turn its own axes onto the nearest of the stage's."""
        x, y, _ = self._axes(bone).T
        self.turn(bone, Rotation.from_matrix(quarter_turn(x, y).T @ np.array([x, y, np.cross(x, y)])))


def _hung_as_humanoid(tree: NodeTree, humanoid: Humanoid) -> NodeTree:
    """So that turning a bone carries the bones that it would carry in a person, and no others."""
    parents = {
        node: -1 if bone == "hips" else humanoid[present_parent(bone, humanoid)]
        for bone, node in humanoid.items()
    }
    return tree._replace(parents=parents | {it: up for it, up in tree.parents.items() if it not in parents})


def _tips_of(tree: NodeTree, humanoid: Humanoid, matrices: Floats) -> Humanoid:
    """For each hand, foot and last finger bone, the node beyond it that shows which way it points."""
    tips = {}
    for bone, node in humanoid.items():
        if bone.endswith(("Hand", "Foot", "Distal")):
            below = [it for it in tree.branch(node)[1:] if "thumb" not in tree.names[it].lower()]
            below = [it for it in below if "thumb" not in tree.names[tree.parents[it]].lower()]
            reach = np.linalg.norm(matrices[below, :3, 3] - matrices[node, :3, 3], axis=1)
            if reach.any():
                tips[bone + "Tip"] = below[int(reach.argmax())]
    return tips
