"""A clip's face curves, under what the actor feels. While it speaks, its voice keeps the jaw and lips."""

from common.arrays import Floats
from motion.core.compiled import kernel
from motion.core.scalars import clamp, mix
from motion.humanoid.base.pose import BasePose
from motion.humanoid.base.tracks import FACE, OWN, Samples
from motion.humanoid.face.external import SHAPES_SOUND
from motion.rig.arkit import CHANNEL_COUNT, JAW_OPEN, MOUTH_CLOSE


@kernel
def lay_clip_on_face(channels: Floats, base: BasePose, samples: Samples, speaking: float) -> None:
    index, join = base.sources[FACE], base.face_join
    if index == OWN and not join.active:
        return
    for channel in range(CHANNEL_COUNT):
        own, added = channels[channel], 0.0
        if index != OWN and base.tracks[index].reel.channels >> channel & 1:
            theirs = clamp(samples[index].pose.face[channel], 0.0, 1.0)
            added = mix(theirs, 1.0, own * base.tracks[index].mood) - own
        # It is what the clip adds that is joined, so the actor's own blinks and lips are never slowed.
        if join.active and join.ticks == 0:
            base.face_offset[channel] = base.last_face[channel] - added
        added += base.face_offset[channel] * join.kept if join.active else 0.0
        base.last_face[channel] = added
        share = 1.0 - clamp(speaking, 0.0, 1.0) if SHAPES_SOUND[channel] else 1.0
        channels[channel] = clamp(own + added * share, 0.0, 1.0)
    channels[MOUTH_CLOSE] = min(channels[MOUTH_CLOSE], channels[JAW_OPEN])
