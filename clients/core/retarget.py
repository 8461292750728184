"""Put an actor's pose on a rig of any proportions, units, axes and rest pose."""

from __future__ import annotations

import math
from typing import NamedTuple

from .bones import ancestors, find_bones
from .errors import Trouble
from .face import FaceMap
from .maths import IDENTITY, TINY, Quaternion, Vector, about, add, inverse, product, rotate, scaled, subtract
from .t_pose import between, is_same_body, leg_length, turns_to_t_pose
from .wire import Build, Pose

Y_UP_TO_Z_UP = about((1, 0, 0), math.pi / 2)
HIGHEST_ANKLE_LEGS = 0.3  # a rig whose ankles are higher, or under the floor, was not stood on it


class Joint(NamedTuple):
    """At rest, in the scene's world space and units."""

    name: str
    parent: int  # or -1
    place: Vector
    facing: Quaternion


class Anatomy(NamedTuple):
    joints: list[Joint]
    shapes: list[str]
    z_up: bool


class RigPose(NamedTuple):
    hips: Vector  # in world space
    turns: dict[int, Quaternion]  # of each driven joint from its rest, in its own axes; the hips are first
    weights: dict[int, float]  # of each driven shape


class Retarget:
    """The stage's origin and floor are the scene's, and an actor who faces +Z faces the scene's front."""

    def __init__(self, anatomy: Anatomy, build: Build) -> None:
        joints, self.build = anatomy.joints, build
        parents = [joint.parent for joint in joints]
        bones = find_bones([joint.name for joint in joints], parents)
        self.face = FaceMap(anatomy.shapes, build.channels)
        self._to_world = Y_UP_TO_Z_UP if anatomy.z_up else IDENTITY
        to_stage = inverse(self._to_world)
        rig = {bone: rotate(to_stage, joints[joint].place) for bone, joint in bones.items()}
        if leg_length(rig) < TINY:
            raise Trouble("Its legs have no length. Check its scale.")
        to_t_pose, order = turns_to_t_pose(rig, build.places), list(build.places)
        self._fit_travel(rig, to_t_pose["hips"])

        # A joint follows its bone's turn on the stage, so a bone that the rig lacks folds into its child.
        self._followers = {
            joint: (order.index(bone), product(to_t_pose[bone], to_stage, joints[joint].facing))
            for bone, joint in bones.items()
        }
        self.hips = bones["hips"]
        lines = [[*ancestors(joint, parents), joint] for joint in bones.values()]
        self.driven = sorted(
            {joint for line in lines for joint in line[line.index(self.hips) :]},
            key=lambda joint: len(ancestors(joint, parents)),
        )
        # Each follower's nearest follower above, and the inverse of how it rests within that.
        self._rests = {self.hips: (-1, product(inverse(joints[self.hips].facing), self._to_world))}
        for *line, joint in lines:
            for above in [above for above in line if above in self._followers][-1:]:
                self._rests[joint] = above, product(inverse(joints[joint].facing), joints[above].facing)

    def apply(self, pose: Pose) -> RigPose:
        facings = {joint: product(pose.facings[bone], own) for joint, (bone, own) in self._followers.items()}
        facings[-1] = IDENTITY
        turns = dict.fromkeys(self.driven, IDENTITY)  # joints between the bones stay at rest
        for joint, (above, from_rest) in self._rests.items():
            turns[joint] = product(from_rest, inverse(facings[above]), facings[joint])
        hips = add(scaled(pose.hips, self._scale), rotate(pose.facings[0], self._hips_shift))
        return RigPose(rotate(self._to_world, add(hips, self._lift)), turns, self.face.weights(pose.face))

    def _fit_travel(self, rig: dict[str, Vector], standing: Quaternion) -> None:
        """Travel goes by the legs' length and from where they start, so that the feet slide least."""
        actor = self.build.places
        self._scale = leg_length(rig) / leg_length(actor)
        own, actors = (subtract(places["hips"], between(places, "UpperLeg")) for places in (rig, actor))
        self._hips_shift = subtract(rotate(standing, own), scaled(actors, self._scale))
        ankle = between(rig, "Foot")[1]
        on_own_soles = 0 < ankle < HIGHEST_ANKLE_LEGS * leg_length(rig) and not is_same_body(rig, actor)
        self._lift = (0.0, ankle - self._scale * between(actor, "Foot")[1] if on_own_soles else 0.0, 0.0)
