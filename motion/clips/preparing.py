"""Turn an animation into the frames that the tick plays."""

import numpy as np

from motion.clips.animation import Animation
from motion.clips.frames import ClipFacts, ClipFrame, PreparedClip


def prepare(animation: Animation) -> PreparedClip:
    frames = np.zeros(len(animation.hips), ClipFrame.dtype)
    frames["rotations"], frames["face"] = animation.rotations, animation.face
    bones, channels = (
        tuple(np.flatnonzero(it).tolist()) for it in (animation.has_bone, animation.has_channel)
    )
    return PreparedClip(frames, ClipFacts(animation.rate, len(frames), bones, channels))
