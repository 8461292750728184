"""Writes a pose into a VMC template, as one compiled call."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

import numpy as np

from common.arrays import Floats, Ints
from motion.core.compiled import Codes, NumpyRecord, Rotation, Vector, kernel
from motion.core.formulas import Formula, evaluate
from motion.core.rotations import Quat, normalised, pitched, quat
from motion.core.scalars import clamp
from motion.core.vectors import dot, vec
from motion.rig.arkit import CHANNEL_COUNT, JAW_OPEN, MOUTH_CLOSE
from motion.rig.skeleton import BONE_COUNT, EYE, JAW, on_side
from server.stage.frame import POSE
from server.stage.kernel.compiler import compiled

FLOATS_A_BONE, ROTATION_AT = 7, 3


class SentBone(NumpyRecord):
    """Its rotation is before · (ours, along the chain) · after."""

    links: int
    chain: Annotated[Codes, BONE_COUNT]  # more than one where the receiver lacks a bone
    before: Rotation
    after: Rotation


class Receiver(NumpyRecord):
    """What the avatar at the other end makes of a pose."""

    bone_count: int
    bones: Annotated[list[SentBone], BONE_COUNT]
    hips_axes: Annotated[Floats, 3, 3]
    hips_origin: Vector
    mirror: Annotated[Floats, FLOATS_A_BONE]
    eye_gain: float
    full_jaw: float  # radians, or 0 where a blend shape opens it
    expression_count: int
    expressions: Annotated[list[Formula], CHANNEL_COUNT]
    slots: Annotated[Ints, FLOATS_A_BONE * BONE_COUNT + CHANNEL_COUNT + 1]  # the template's


def fill(words: Any, receivers: Any, poses: Any, row: int, time_s: float) -> None:
    """`receivers` is an array of one. The places of the bones other than the hips never change."""
    receiver, pose = receivers[0], poses[row]
    slots, mirror = receiver.slots, receiver.mirror
    for axis in range(3):
        place = dot(vec(receiver.hips_axes[axis]), vec(pose.hips)) + receiver.hips_origin[axis]
        words[slots[axis]] = _big_endian(place * mirror[axis])
    for i in range(receiver.bone_count):
        bone = receiver.bones[i]
        turn = quat(bone.before)
        for link in range(bone.links):
            turn = turn * _rotation(pose, bone.chain[link], receiver)
        turn = turn * quat(bone.after)
        for axis in range(4):
            at = ROTATION_AT + axis
            words[slots[FLOATS_A_BONE * i + at]] = _big_endian(turn[axis] * mirror[at])
    first = FLOATS_A_BONE * receiver.bone_count
    for i in range(receiver.expression_count):
        words[slots[first + i]] = _big_endian(clamp(evaluate(receiver.expressions[i], pose.face), 0.0, 1.0))
    words[slots[first + receiver.expression_count]] = _big_endian(time_s)


@kernel
def _rotation(pose: Any, bone: int, receiver: Receiver) -> Quat:
    if bone == JAW and receiver.full_jaw > 0.0:
        return pitched(receiver.full_jaw * (pose.face[JAW_OPEN] - pose.face[MOUTH_CLOSE]))
    single, gain = pose.rotations[bone], receiver.eye_gain
    turn = Quat(np.float64(single[0]), np.float64(single[1]), np.float64(single[2]), np.float64(single[3]))
    if gain < 1.0 and bone in (EYE, on_side(EYE, 1)):
        return normalised(Quat(gain * turn.x, gain * turn.y, gain * turn.z, gain * turn.w + 1.0 - gain))
    return turn


@kernel
def _big_endian(value: float) -> int:
    bits = int(np.float32(value).view(np.uint32))
    return (bits & 0xFF) << 24 | (bits & 0xFF00) << 8 | (bits >> 8) & 0xFF00 | bits >> 24


@cache
def compiled_fill() -> Callable[..., None]:
    poses = np.frombuffer(b"", POSE)  # read-only, as a take's may be
    return compiled(fill, np.zeros(0, np.uint32), np.zeros(0, Receiver.dtype), poses, 0, 0.0)
