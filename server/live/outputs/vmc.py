"""One actor in the Virtual Motion Capture protocol, on the bones of the avatar that receives it."""

import struct
from collections.abc import Iterator

import numpy as np

from motion.core.formulas import write_formula
from motion.core.records import with_attributes
from motion.rig.arkit import CHANNEL_INDEX, FACE_CHANNELS
from motion.rig.skeleton import BONE_INDEX, BONES, HIPS
from server.avatars.bone_names import VRM0_BONES
from server.avatars.face import FULL_JAW, JAW_BONE
from server.avatars.origin import AvatarOrigin, OwnBone
from server.avatars.presets import FACES, Vocabulary
from server.avatars.registry import Avatar, avatar_named
from server.live.outputs.targets import VmcTarget
from server.live.outputs.template import Blank, Template, blank, strings
from server.live.outputs.udp import Stream
from server.live.outputs.vmc_filling import Receiver, compiled_fill
from server.stage.frame import Cast, CastMember, Frame, Poses

# Unity is left-handed. Its importer mirrors X of a VRM 1.0, and Z of a VRM 0.x, which faces the other way.
MIRRORED_X, MIRRORED_Z = (-1, 1, 1, 1, -1, -1, 1), (1, 1, -1, -1, -1, 1, 1)
NO_TURN = [0.0, 0.0, 0.0, 1.0]
PERFECT_SYNC_FROM = 20  # of the ARKit names among an avatar's expressions


class VmcStream(Stream):
    def __init__(self, target: VmcTarget) -> None:
        self._target = target
        self._row: int | None = None
        self._worn: Avatar | None = None
        compiled_fill()  # now, so that the tick does not wait for it

    def recast(self, members: dict[int, CastMember], cast: Cast) -> None:
        self._row = next(iter(members), None)
        if self._row is not None and (worn := members[self._row].avatar) is not self._worn:
            self._worn = worn
            self._encoder = VmcEncoder(self._target, worn)

    def encode(self, frame: Frame) -> list[bytes]:
        return [] if self._row is None else self._encoder.encode(frame.poses, self._row, frame.time)


class VmcEncoder:
    def __init__(self, target: VmcTarget, worn: Avatar) -> None:
        shown = avatar_named(target.avatar) if target.avatar else worn
        origin = shown.origin
        face = FACES[_face_for(origin) if target.face == "auto" else target.face]
        # Only a VRM's own bones can be known to a receiver.
        if origin and origin.kind != "glTF" and target.rotations == "own":
            bones = origin.bones
            to_hips = np.array(origin.stage_to_hips)
            mirror = MIRRORED_Z if origin.kind == "VRM 0.x" else MIRRORED_X
        else:
            bones = _normalised_bones(shown)
            to_hips = np.eye(4)
            mirror = MIRRORED_X
        names = [unity_name(bone.name, target.thumbs) for bone in bones]
        self._template = Template(_messages(names, face.names))
        # Most receivers apply every bone's position, so zeros would collapse the avatar.
        at_rest = np.array([[*bone.translation, *NO_TURN] for bone in bones]) * mirror
        self._template.fill([*at_rest.ravel(), *[0.0] * len(face.names), 0.0])

        self._fill = compiled_fill()
        self._receivers = np.zeros(1, Receiver.dtype)
        receiver: Receiver = with_attributes(self._receivers)[0]
        receiver.slots[: len(self._template.slots)], receiver.mirror[:] = self._template.slots, mirror
        receiver.hips_axes[:] = to_hips[:3, :3] * shown.rig.offset[HIPS, 1] / worn.rig.offset[HIPS, 1]
        receiver.hips_origin[:] = to_hips[:3, 3]
        receiver.eye_gain = origin.eye_gain if origin else 1.0
        receiver.full_jaw = FULL_JAW if origin and origin.face.get("jawOpen") == JAW_BONE else 0.0
        _list_bones(receiver, bones)
        _list_expressions(receiver, face)

    def encode(self, poses: Poses, row: int, time_s: float) -> list[bytes]:
        self._fill(self._template.words, self._receivers, poses, row, time_s)
        return self._template.bundles()


def _list_bones(receiver: Receiver, bones: list[OwnBone]) -> None:
    receiver.bone_count = len(bones)
    for sent, bone in zip(receiver.bones, bones, strict=False):
        sent.links = len(bone.turned_by)
        sent.before[:] = bone.before
        sent.after[:] = bone.after
        sent.chain[: sent.links] = [BONE_INDEX[name] for name in bone.turned_by]


def _list_expressions(receiver: Receiver, face: Vocabulary) -> None:
    receiver.expression_count = len(face.names)
    for formula, shares in zip(receiver.expressions, face.shares.tolist(), strict=False):
        terms = {channel: share for channel, share in zip(FACE_CHANNELS, shares, strict=True) if share}
        write_formula(formula, terms, CHANNEL_INDEX, "face channel")


def unity_name(bone: str, thumbs: str) -> str:
    bone = VRM0_BONES.get(bone, bone) if thumbs == "unity" else bone
    return bone[0].upper() + bone[1:]


def _face_for(origin: AvatarOrigin | None) -> str:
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


def _messages(bones: list[str], expressions: tuple[str, ...]) -> Iterator[Blank]:
    # Some receivers ignore the root, so the hips carry all travel.
    yield blank("/VMC/Ext/Root/Pos", 7, "root")[0] + struct.pack(">7f", 0, 0, 0, *NO_TURN), 0
    yield from (blank("/VMC/Ext/Bone/Pos", 7, name) for name in bones)
    yield from (blank("/VMC/Ext/Blend/Val", 1, name) for name in expressions)
    yield blank("/VMC/Ext/Blend/Apply", 0)
    yield strings("/VMC/Ext/OK", ",i") + struct.pack(">i", 1), 0
    yield blank("/VMC/Ext/T", 1)
