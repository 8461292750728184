"""The .clip file. Saves hold these, so every later release must read each version.

Version 1 is `HEADER`, a zlib stream, and the CRC-32 of both. The stream holds little-endian 32-bit floats:
the rest pose, then the curves of the hips, of each bone that it has, and of each face channel that it has.
All of the floats' first bytes come first, then their second bytes and so on, which packs better.
"""

import hashlib
import struct
import zlib

import numpy as np

from common.arrays import Floats
from motion.clips.animation import Animation
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.quaternions import IDENTITY
from motion.rig.skeleton import BONE_COUNT, FOOT, LOWER_ARM, LOWER_LEG, PARENTS, on_side
from server.clips.errors import ClipError
from server.clips.limits import FARTHEST_M, FASTEST_RATE, MAX_CLIP_S, SLOWEST_RATE

SUFFIX = ".clip"
MAGIC, VERSION = b"OFFBCLIP", 1
# The magic, version, frames and rate, and a byte for whether it has each bone and each channel.
HEADER = struct.Struct(f"<8sHId{BONE_COUNT}s{CHANNEL_COUNT}s")
CHECKSUM = struct.Struct("<I")
HASH_DIGITS = 16
SHORTEST_LIMB_M, FARTHEST_JOINT_M = 0.005, 20.0
LIMB_ENDS = [on_side(bone, side) for side in range(2) for bone in (LOWER_LEG, FOOT, LOWER_ARM)]
DAMAGED = "It is damaged. Import it again from its source."


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:HASH_DIGITS]


def encode_clip(animation: Animation) -> bytes:
    rate, rest, hips, rotations, has_bone, face, has_channel = animation
    curves = np.hstack([hips, rotations[:, has_bone].reshape(len(hips), -1), face[:, has_channel]]).T
    values = np.concatenate([rest.ravel(), curves.ravel()]).astype("<f4")
    header = HEADER.pack(MAGIC, VERSION, len(hips), rate, has_bone.tobytes(), has_channel.tobytes())
    data = header + zlib.compress(values.view(np.uint8).reshape(-1, 4).T.tobytes(), 1)
    return data + CHECKSUM.pack(zlib.crc32(data))


def frames_in(data: bytes) -> int:
    """Checks all that can be checked without unpacking it."""
    if len(data) < HEADER.size + CHECKSUM.size or not data.startswith(MAGIC):
        raise ClipError("It is not one of Offbook's clips.")
    _, version, frames, rate, _, _ = HEADER.unpack_from(data)
    if CHECKSUM.pack(zlib.crc32(data[: -CHECKSUM.size])) != data[-CHECKSUM.size :]:
        raise ClipError(DAMAGED)
    if version > VERSION:
        raise ClipError("A later Offbook wrote it. Upgrade this one.")
    if not (SLOWEST_RATE <= rate <= FASTEST_RATE and 2 <= frames <= MAX_CLIP_S * rate + 2):
        raise ClipError(DAMAGED)
    return int(frames)


def decode_clip(data: bytes) -> Animation:
    frames = frames_in(data)
    rate, *flags = HEADER.unpack_from(data)[3:]
    has_bone, has_channel = (np.frombuffer(it, np.uint8) != 0 for it in flags)
    turn_curves = 4 * int(has_bone.sum())
    size = 4 * (3 * BONE_COUNT + frames * (3 + turn_curves + int(has_channel.sum())))
    try:
        planes = zlib.decompressobj().decompress(data[HEADER.size : -CHECKSUM.size], size + 1)
    except zlib.error:
        raise ClipError(DAMAGED) from None
    if len(planes) != size:
        raise ClipError(DAMAGED)
    values = np.frombuffer(planes, np.uint8).reshape(4, -1).T.copy().view("<f4").ravel()
    if not np.isfinite(values).all():
        raise ClipError(DAMAGED)
    rest, curves = np.split(values.astype(np.float64), [3 * BONE_COUNT])
    hips, turns, weights = np.split(curves.reshape(-1, frames).T, [3, 3 + turn_curves], axis=1)
    rotations, face = np.tile(IDENTITY, (frames, BONE_COUNT, 1)), np.zeros((frames, CHANNEL_COUNT))
    rotations[:, has_bone], face[:, has_channel] = turns.reshape(frames, turn_curves // 4, 4), weights
    animation = Animation(rate, rest.reshape(-1, 3), hips.copy(), rotations, has_bone, face, has_channel)
    check_values(animation)
    return animation


def check_rest(rest: Floats) -> None:
    limbs_m = np.linalg.norm(rest[LIMB_ENDS] - rest[PARENTS[LIMB_ENDS]], axis=1)
    if not (limbs_m.min() >= SHORTEST_LIMB_M and abs(rest).max() <= FARTHEST_JOINT_M):
        raise ClipError("A limb has no length, or a joint is far from the body. Mend its skeleton.")


def check_values(animation: Animation) -> None:
    """Each test is written so that NaN fails it."""
    check_rest(animation.rest)
    if not abs(animation.hips).max() <= FARTHEST_M:
        raise ClipError(f"Its hips go more than {FARTHEST_M / 1000:g} km from the origin. Mend its root.")
    squares = np.einsum("fbi,fbi->fb", animation.rotations, animation.rotations)
    if not (abs(squares - 1).max() < 0.01 and 0 <= animation.face.min() <= animation.face.max() <= 1):
        raise ClipError("It has rotations or face weights that are out of range. Export it again.")
