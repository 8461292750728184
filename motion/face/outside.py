"""Lay a face from outside over the actor's own. While the actor speaks, its voice keeps the jaw and lips."""

import numpy as np

from motion.core.compiled import Floats, kernel
from motion.core.scalars import clamp, mix
from motion.core.springs import follow, glide
from motion.face.arkit import CHANNEL_COUNT, FACE_CHANNELS
from motion.face.lips import JAW_OPEN, MOUTH_CLOSE
from motion.rig.outside import HAND_OVER_HALF_LIFE_S, Outside, half_life_with_slack

FACE_HALF_LIFE_S = 0.015  # any slower, and a blink would not close

# The corners of the mouth carry feeling and shape no sound, so they stay with the outside face.
_CORNERS = ("mouthSmile", "mouthFrown", "mouthDimple")
_SPEAKING = ("jaw", "mouth", "tongue", "cheekPuff")
SHAPES_SOUND = np.array(
    [name.startswith(_SPEAKING) and not name.startswith(_CORNERS) for name in FACE_CHANNELS]
)


@kernel
def blend_outside_face(channels: Floats, outside: Outside, speaking: float, dt: float) -> None:
    """`speaking` is how far speech has taken the mouth over."""
    if not outside.face_active:
        return
    outside.face_active, half_life_s = False, half_life_with_slack(outside, FACE_HALF_LIFE_S)
    for channel in range(CHANNEL_COUNT):
        shown, weight = outside.shown_face[channel], outside.shown_face_weight[channel]
        if weight.trail.value == 0.0:
            if outside.face_weight[channel] == 0.0:
                continue
            shown.value, shown.velocity = outside.face[channel], 0.0
        outside.face_active = True
        share = glide(weight, outside.face_weight[channel], HAND_OVER_HALF_LIFE_S, dt)
        if SHAPES_SOUND[channel]:
            share *= 1.0 - clamp(speaking, 0.0, 1.0)
        theirs = follow(shown, outside.face[channel], half_life_s, dt)
        channels[channel] = clamp(mix(channels[channel], theirs, share), 0.0, 1.0)
    channels[MOUTH_CLOSE] = min(channels[MOUTH_CLOSE], channels[JAW_OPEN])
