"""The 52 ARKit face channels, in the order that Live Link sends them. Left is the actor's own left."""

import math
import re

_EYE = ("eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeSquint", "eyeWide")


def _both(*shapes: str) -> tuple[str, ...]:
    return tuple(shape + side for shape in shapes for side in ("Left", "Right"))


FACE_CHANNELS = (
    *(shape + side for side in ("Left", "Right") for shape in _EYE),
    *("jawForward", "jawLeft", "jawRight", "jawOpen"),
    *("mouthClose", "mouthFunnel", "mouthPucker", "mouthLeft", "mouthRight"),
    *_both("mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *_both("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    "browInnerUp",
    *_both("browOuterUp"),
    "cheekPuff",
    *_both("cheekSquint", "noseSneer"),
    "tongueOut",
)
CHANNEL_COUNT = len(FACE_CHANNELS)
CHANNEL_INDEX = {name: index for index, name in enumerate(FACE_CHANNELS)}
_OTHER_SIDE = {"Left": "Right", "Right": "Left"}
MIRRORED_CHANNELS = [
    CHANNEL_INDEX[re.sub("Left|Right", lambda side: _OTHER_SIDE[side[0]], name)] for name in FACE_CHANNELS
]

# The left eye's channels. The right eye's are CHANNELS_PER_EYE further on.
EYE_BLINK, LOOK_DOWN, LOOK_IN, LOOK_OUT, LOOK_UP, EYE_SQUINT, EYE_WIDE = range(len(_EYE))
CHANNELS_PER_EYE = len(_EYE)


FULL_LOOK = math.radians(34.0)  # the turn of the eye that a look channel of 1 stands for
JAW_OPEN, MOUTH_CLOSE = CHANNEL_INDEX["jawOpen"], CHANNEL_INDEX["mouthClose"]
