"""Lay speech on the face. It skips the muscles' slow onsets, which would blur every syllable."""

from common.arrays import Floats
from motion.core.compiled import kernel
from motion.core.scalars import clamp
from motion.humanoid.face.muscles import Muscles
from motion.humanoid.talk.curves import TALK_CHANNELS, Talk
from motion.rig.arkit import CHANNEL_INDEX, JAW_OPEN, MOUTH_CLOSE

FUNNEL = CHANNEL_INDEX["mouthFunnel"]
LOWER_DOWN, UPPER_UP = CHANNEL_INDEX["mouthLowerDownLeft"], CHANNEL_INDEX["mouthUpperUpLeft"]


@kernel
def shape_speech(channels: Floats, muscles: Muscles, talk: Talk) -> None:
    for i in range(TALK_CHANNELS):
        shapes = muscles.speech[i]
        for term in range(shapes.terms):
            channel = shapes.source[term]
            channels[channel] += shapes.gain[term] * talk.values[i] * max(1.0 - channels[channel], 0.0)
    # A seal beats all that would part the lips, and a bite all that would take the lower one from the teeth.
    seal, bite = clamp(talk.seal, 0.0, 1.0), clamp(talk.bite, 0.0, 1.0)
    channels[FUNNEL] *= (1.0 - seal) * (1.0 - bite)
    for side in range(2):
        channels[LOWER_DOWN + side] *= (1.0 - seal) * (1.0 - bite)
        channels[UPPER_UP + side] *= 1.0 - seal
    # mouthClose undoes an open jaw at the lips. Beyond jawOpen it would drive them through each other.
    channels[MOUTH_CLOSE] = seal * channels[JAW_OPEN]
