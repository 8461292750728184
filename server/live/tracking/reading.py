"""What a tracker last said, in our space and our names, whichever protocol brought it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.core.rotations import IDENTITY, Quat, quat, rotate, turned
from motion.core.vectors import FORWARD
from motion.rig import arkit
from motion.rig.arkit import CHANNEL_COUNT, FACE_CHANNELS, FULL_LOOK, MIRRORED_CHANNELS
from motion.rig.skeleton import BONE_COUNT, BONES, EYE, MIRRORED_BONES, on_side, sign_of
from server.cues import ZONES

Flags = NDArray[np.bool_]

# A tracker may carry each bone, each face channel, and the root. These are its controls, in that order.
OF_BONES, OF_FACE, OF_ROOT = slice(BONE_COUNT), slice(BONE_COUNT, -1), -1
CONTROLS = (*BONES, *FACE_CHANNELS, "root")

# The first of these that is part of a control's name gives its zone.
_ZONE_BY_WORD = {
    "gaze": ("eyeLook", "leftEye", "rightEye"),
    "lids": ("eye",),
    "brows": ("brow", "cheekSquint", "nose"),
    "mouth": ("jaw", "mouth", "tongue", "cheekPuff"),
    "head": ("neck", "head"),
    "torso": ("spine", "chest", "Chest"),
    "legs": ("hips", "Leg", "Foot", "Toes"),
    "left_arm": ("leftShoulder", "leftUpperArm", "leftLowerArm"),
    "right_arm": ("rightShoulder", "rightUpperArm", "rightLowerArm"),
    "left_hand": ("left",),
    "right_hand": ("right",),
    "root": ("root",),
}
ZONE_OF = np.array(
    [
        next(ZONES.index(zone) for zone, words in _ZONE_BY_WORD.items() if any(w in name for w in words))
        for name in CONTROLS
    ]
)

_OTHER_CONTROL = [*MIRRORED_BONES, *(BONE_COUNT + channel for channel in MIRRORED_CHANNELS), OF_ROOT]
_LOOKS = np.array([name.startswith("eyeLook") for name in FACE_CHANNELS])
_EYES = [EYE, on_side(EYE, 1)]
_GAZE = np.equal(ZONE_OF, ZONES.index("gaze"))
_AT_REST = np.tile(IDENTITY, (BONE_COUNT, 1))


class NotTracking(ValueError):
    """A packet is not of the protocol that its port takes."""


@dataclass
class TrackerReading:
    carried: Flags = field(default_factory=lambda: np.zeros(len(CONTROLS), bool))
    rotations: Floats = field(default_factory=_AT_REST.copy)  # the hips' is relative to the heading
    face: Floats = field(default_factory=lambda: np.zeros(CHANNEL_COUNT))
    # In the tracker's own room.
    hips: Floats = field(default_factory=lambda: np.zeros(3))
    heading: float = 0.0
    leg_drops_m: Floats = field(
        default_factory=lambda: np.zeros(4)
    )  # down each bone, from the hips to the toes

    def mirror(self) -> None:
        self.carried, self.face = self.carried[_OTHER_CONTROL], self.face[MIRRORED_CHANNELS]
        self.rotations = self.rotations[MIRRORED_BONES] * (1, -1, -1, 1)
        self.hips[0], self.heading = -self.hips[0], -self.heading

    def match_the_eyes(self) -> None:
        """Some avatars look with bones and some with shapes, and a tracker may move only one of the two."""
        by_shapes = self.face[_LOOKS].any() or not self.carried[_EYES].any()
        for side, bone in enumerate(_EYES):
            eye = self.face[side * arkit.CHANNELS_PER_EYE :]
            if by_shapes:
                self.rotations[bone] = _eye_turn(eye, side)
            else:
                _write_looks(eye, side, quat(self.rotations[bone]))
        self.carried[_GAZE] = self.carried[_GAZE].any()


def _eye_turn(eye: Floats, side: int) -> Quat:
    outward, down = eye[arkit.LOOK_OUT] - eye[arkit.LOOK_IN], eye[arkit.LOOK_DOWN] - eye[arkit.LOOK_UP]
    return turned(float(sign_of(side) * outward * FULL_LOOK), float(down * FULL_LOOK), 0.0)


def _write_looks(eye: Floats, side: int, turn: Quat) -> None:
    sight = rotate(turn, FORWARD)
    outward = sign_of(side) * np.arctan2(sight.x, sight.z) / FULL_LOOK
    down = np.arctan2(-sight.y, np.hypot(sight.x, sight.z)) / FULL_LOOK
    channels = [arkit.LOOK_OUT, arkit.LOOK_IN, arkit.LOOK_DOWN, arkit.LOOK_UP]
    eye[channels] = np.clip([outward, -outward, down, -down], 0, 1)
