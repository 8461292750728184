"""Read a clip between its frames, as it is or in a mirror."""

from typing import Annotated, Any

import numpy as np

from common.arrays import Floats, Ints
from motion.clips.frames import FIRST_FACE_CHANNEL, POSE_CHANNELS, ClipPose
from motion.core.compiled import Codes, NumpyRecord, kernel
from motion.core.rotations import Quat, normalised, quat
from motion.rig.arkit import MIRRORED_CHANNELS
from motion.rig.skeleton import MIRRORED_BONES


class ClipSample(NumpyRecord):
    pose: ClipPose
    feet: Annotated[Codes, 2]
    anchors: Annotated[Codes, 2]


class Reel(NumpyRecord):
    """Where a clip is in the store, and how it is to be read."""

    first_frame: int
    frames: int
    rate: float
    mirrored: bool
    channels: int  # a bit for each of the face's that it has


def _mirror() -> tuple[Ints, Floats]:
    """Where each channel of a mirrored pose comes from, and its sign."""
    source, sign = ClipPose.new(), ClipPose.new()
    source.values[:], sign.values[:] = range(POSE_CHANNELS), 1.0
    source.rotations[:], source.face[:] = source.rotations[MIRRORED_BONES], source.face[MIRRORED_CHANNELS]
    for name in ("elbow", "quick_swing", "quick_elbow", "resting", "touch", "touch_at"):
        getattr(source, name)[:] = getattr(source, name)[::-1].copy()
    sign.rotations[:, 1:3] = sign.quick_swing[:, 1:] = sign.root[:2] = -1.0
    sign.pelvis[0] = sign.touch_at[:, 0] = sign.eyes[0] = -1.0
    return source.values.astype(np.int64), sign.values.copy()


MIRROR_SOURCE, MIRROR_SIGN = _mirror()


@kernel
def sample_clip(sample: ClipSample, reel: Reel, store: Any, time_s: float) -> None:
    """By a Catmull-Rom spline, so that speed is unbroken at any pace. `store` is an array of ClipFrame."""
    at, last = time_s * reel.rate, reel.frames - 1
    frame = min(int(at), last - 1)
    t = min(at - frame, 1.0)
    a, b = t * ((2.0 - t) * t - 1.0) / 2, (t * t * (3.0 * t - 5.0) + 2.0) / 2
    c, d = t * ((4.0 - 3.0 * t) * t + 1.0) / 2, t * t * (t - 1.0) / 2
    here = reel.first_frame + frame
    before, start, end, after = (
        store[here - 1].pose,
        store[here].pose,
        store[here + 1].pose,
        store[here + 2].pose,
    )

    values = sample.pose.values
    count = POSE_CHANNELS if reel.channels else FIRST_FACE_CHANNEL
    if reel.mirrored:
        for i in range(count):
            j = MIRROR_SOURCE[i]
            values[i] = MIRROR_SIGN[i] * (a * before[j] + b * start[j] + c * end[j] + d * after[j])
    else:
        for i in range(count):
            values[i] = a * before[i] + b * start[i] + c * end[i] + d * after[i]
    nearest = store[here + int(t > 0.5)]
    for side in range(2):
        its = side ^ int(reel.mirrored)
        sample.feet[side], sample.anchors[side] = nearest.feet[its], nearest.anchors[its]


@kernel
def rotation_in(sample: ClipSample, bone: int) -> Quat:
    return normalised(quat(sample.pose.rotations[bone]))
