"""Lay a face from outside over the actor's own. While the actor speaks, its voice keeps the jaw and lips."""

import numpy as np

from common.arrays import Floats
from motion.core.compiled import kernel
from motion.core.scalars import clamp, mix
from motion.core.springs import follow, glide
from motion.humanoid.base.external import CROSSFADE_HALF_LIFE_S, ExternalPose, half_life_with_slack
from motion.rig.arkit import CHANNEL_COUNT, FACE_CHANNELS, JAW_OPEN, MOUTH_CLOSE

FACE_HALF_LIFE_S = 0.015  # any slower, and a blink would not close

# The corners of the mouth carry feeling and shape no sound, so they stay with the external face.
_CORNERS = ("mouthSmile", "mouthFrown", "mouthDimple")
_SPEAKING = ("jaw", "mouth", "tongue", "cheekPuff")
SHAPES_SOUND = np.array(
    [name.startswith(_SPEAKING) and not name.startswith(_CORNERS) for name in FACE_CHANNELS]
)


@kernel
def blend_external_face(channels: Floats, external: ExternalPose, speaking: float, dt: float) -> None:
    """`speaking` is how far speech has taken the mouth over."""
    if not external.face_active:
        return
    external.face_active = False
    half_life_s = half_life_with_slack(external, FACE_HALF_LIFE_S)
    for channel in range(CHANNEL_COUNT):
        shown, weight = external.shown_face[channel], external.shown_face_weight[channel]
        if weight.trail.value == 0.0:
            if external.face_weight[channel] == 0.0:
                continue
            shown.value, shown.velocity = external.face[channel], 0.0
        external.face_active = True
        share = glide(weight, external.face_weight[channel], CROSSFADE_HALF_LIFE_S, dt)
        if SHAPES_SOUND[channel]:
            share *= 1.0 - clamp(speaking, 0.0, 1.0)
        theirs = follow(shown, external.face[channel], half_life_s, dt)
        channels[channel] = clamp(mix(channels[channel], theirs, share), 0.0, 1.0)
    channels[MOUTH_CLOSE] = min(channels[MOUTH_CLOSE], channels[JAW_OPEN])
