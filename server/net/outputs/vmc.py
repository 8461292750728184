"""One actor in the Virtual Motion Capture protocol, on the bones of the avatar that receives it."""

import math
import struct
from collections.abc import Iterator

import numpy as np

from motion.core.compiled import Floats
from motion.core.rotations import Quat, pitched, quat
from motion.face.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, BONES, EYE, HIPS, JAW, on_side
from server.avatars.face import FULL_JAW, JAW_BONE
from server.avatars.origin import Origin, OwnBone
from server.avatars.presets import FACES
from server.net.outputs.targets import VmcTarget
from server.net.outputs.template import Blank, Template, blank, strings
from server.net.outputs.udp import Stream
from server.stage.avatars import Avatar, avatar_named
from server.stage.frame import Cast, Frame, Member

# Unity is left-handed. Its importer mirrors X of a VRM 1.0, and Z of a VRM 0.x, which faces the other way.
MIRRORED_X, MIRRORED_Z = (-1, 1, 1, 1, -1, -1, 1), (1, 1, -1, -1, -1, 1, 1)
NO_TURN = [0.0, 0.0, 0.0, 1.0]
PERFECT_SYNC_FROM = 20  # of the ARKit names among an avatar's expressions
EYES = [EYE, on_side(EYE, 1)]


class VmcStream(Stream):
    def __init__(self, target: VmcTarget) -> None:
        self._target = target
        self._row: int | None = None
        self._worn: Avatar | None = None

    def recast(self, members: dict[int, Member], cast: Cast) -> None:
        self._row = next(iter(members), None)
        if self._row is not None and (worn := members[self._row].avatar) is not self._worn:
            self._worn, self._encoder = worn, VmcEncoder(self._target, worn)

    def encode(self, frame: Frame) -> list[bytes]:
        return [] if self._row is None else self._encoder.encode(frame.poses[self._row], frame.time)


class VmcEncoder:
    def __init__(self, target: VmcTarget, worn: Avatar) -> None:
        shown = avatar_named(target.avatar) if target.avatar else worn
        origin = shown.origin
        self._face = FACES[_face_for(origin) if target.face == "auto" else target.face]
        self._hips_scale = shown.rig.offset[HIPS, 1] / worn.rig.offset[HIPS, 1]
        self._eye_gain = origin.eye_gain if origin else 1.0
        self._jaw_by_bone = origin is not None and origin.face.get("jawOpen") == JAW_BONE
        # Only a VRM's own bones can be known to a receiver.
        if origin and origin.kind != "glTF" and target.rotations == "own":
            bones, self._to_hips = origin.bones, np.array(origin.stage_to_hips)
            self._signs = MIRRORED_Z if origin.kind == "VRM 0.x" else MIRRORED_X
        else:
            bones, self._to_hips, self._signs = _normalised_bones(shown), np.eye(4), MIRRORED_X
        self._chains = [[BONE_INDEX[name] for name in bone.turned_by] for bone in bones]
        self._sources = np.array([chain[-1] for chain in self._chains])
        self._folded = [chain for chain in self._chains if len(chain) > 1]
        self._into_own = np.array([_sandwich(bone.before, bone.after) for bone in bones])
        # Most receivers apply every bone's position, so zeros would collapse the avatar.
        self._values = np.array([[*bone.translation, *NO_TURN] for bone in bones])
        names = [unity_name(bone.name, target.thumbs) for bone in bones]
        self._template = Template(_messages(names, self._face.names))

    def encode(self, pose: np.void, time_s: float) -> list[bytes]:
        rotations, face = pose["rotations"].astype(np.float64), pose["face"]
        if self._eye_gain < 1.0:
            eyes = self._eye_gain * rotations[EYES] + (1 - self._eye_gain) * np.array(NO_TURN)
            rotations[EYES] = eyes / np.linalg.norm(eyes, axis=1, keepdims=True)
        if self._jaw_by_bone:
            rotations[JAW] = pitched(
                FULL_JAW * (face[CHANNEL_INDEX["jawOpen"]] - face[CHANNEL_INDEX["mouthClose"]])
            )
        for chain in self._folded:
            rotations[chain[-1]] = math.prod(map(quat, rotations[chain[1:]]), start=quat(rotations[chain[0]]))
        self._values[0, :3] = self._to_hips[:3, :3] @ pose["hips"] * self._hips_scale + self._to_hips[:3, 3]
        self._values[:, 3:] = np.einsum("bij,bj->bi", self._into_own, rotations[self._sources])
        bones = (self._values * self._signs).ravel()
        return self._template.fill(np.concatenate([bones, self._face.weights(face), [time_s]]))


def unity_name(bone: str, thumbs: str) -> str:
    if thumbs == "unity":
        bone = bone.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal")
    return bone[0].upper() + bone[1:]


def _face_for(origin: Origin | None) -> str:
    if not origin or origin.kind == "glTF":
        return "arkit"
    shared = {name.lower() for name in origin.expressions} & {name.lower() for name in FACE_CHANNELS}
    # The protocol asks for VRM 0's names whatever the avatar, and receivers map them.
    return "arkit" if len(shared) >= PERFECT_SYNC_FROM else "vrm0"


def _normalised_bones(avatar: Avatar) -> list[OwnBone]:
    offsets = avatar.rig.offset.tolist()
    return [
        OwnBone(name, name, [name], at, NO_TURN, NO_TURN) for name, at in zip(BONES, offsets, strict=True)
    ]


def _sandwich(before: list[float], after: list[float]) -> Floats:
    """The matrix that takes a quaternion q to before · q · after."""
    return np.array([Quat(*before) * Quat(*axis) * Quat(*after) for axis in np.eye(4).tolist()]).T


def _messages(bones: list[str], expressions: tuple[str, ...]) -> Iterator[Blank]:
    # Some receivers ignore the root, so the hips carry all travel.
    yield blank("/VMC/Ext/Root/Pos", 7, "root")[0] + struct.pack(">7f", 0, 0, 0, *NO_TURN), 0
    yield from (blank("/VMC/Ext/Bone/Pos", 7, name) for name in bones)
    yield from (blank("/VMC/Ext/Blend/Val", 1, name) for name in expressions)
    yield blank("/VMC/Ext/Blend/Apply", 0)
    yield strings("/VMC/Ext/OK", ",i") + struct.pack(">i", 1), 0
    yield blank("/VMC/Ext/T", 1)
