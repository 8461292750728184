"""The three sets of names under which other programs know a VRM's face, mixed from the ARKit channels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motion.rig.arkit import CHANNEL_COUNT, CHANNEL_INDEX, FACE_CHANNELS

# VRM 1 name, VRM 0 name, and how much each ARKit channel adds. A name without a side means the mean of both.
# Negative shares keep apart expressions that have muscles in common.
_PRESETS: tuple[tuple[str, str | None, dict[str, float]], ...] = (
    ("happy", "Joy", {"mouthSmile": 0.6, "cheekSquint": 0.4, "browDown": -0.5, "mouthFrown": -0.5}),
    ("angry", "Angry", {"browDown": 0.8, "noseSneer": 0.4, "browInnerUp": -0.8}),
    (
        "sad",
        "Sorrow",
        {"browInnerUp": 0.6, "mouthFrown": 0.5, "browOuterUp": -0.6, "mouthSmile": -0.6, "noseSneer": -0.6},
    ),
    ("relaxed", "Fun", {"mouthSmile": 1, "cheekSquint": -1}),
    ("surprised", None, {"browOuterUp": 0.6, "eyeWide": 0.5, "browDown": -0.5, "mouthSmile": -0.4}),
    ("aa", "A", {"jawOpen": 1.7, "mouthClose": -1.7, "mouthFunnel": -0.7}),
    ("ih", "I", {"mouthStretch": 0.6}),
    ("ou", "U", {"mouthPucker": 1}),
    ("ee", "E", {"mouthLowerDown": 0.5}),
    ("oh", "O", {"mouthFunnel": 1}),
    # Receivers add the one-eyed blinks to this one, so it carries nothing.
    ("blink", "Blink", {}),
    ("blinkLeft", "Blink_L", {"eyeBlinkLeft": 1}),
    ("blinkRight", "Blink_R", {"eyeBlinkRight": 1}),
    ("lookUp", "LookUp", {"eyeLookUp": 1}),
    ("lookDown", "LookDown", {"eyeLookDown": 1}),
    ("lookLeft", "LookLeft", {"eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5}),
    ("lookRight", "LookRight", {"eyeLookInLeft": 0.5, "eyeLookOutRight": 0.5}),
    ("neutral", "Neutral", {}),
)
VRM0_NAMES = {name: older for name, older, _ in _PRESETS if older}


class Vocabulary(NamedTuple):
    names: tuple[str, ...]
    shares: NDArray[np.float64]  # a row for each name, a column for each ARKit channel


def _mixed(recipes: dict[str, dict[str, float]]) -> Vocabulary:
    shares = np.zeros((len(recipes), CHANNEL_COUNT))
    for row, recipe in zip(shares, recipes.values(), strict=True):
        for shape, share in recipe.items():
            channels = [shape] if shape in CHANNEL_INDEX else [f"{shape}Left", f"{shape}Right"]
            row[[CHANNEL_INDEX[channel] for channel in channels]] = share / len(channels)
    return Vocabulary(tuple(recipes), shares)


FACES = {
    "arkit": _mixed({name[0].upper() + name[1:]: {name: 1} for name in FACE_CHANNELS}),
    "vrm0": _mixed({name: recipe for _, name, recipe in _PRESETS if name}),
    "vrm1": _mixed({name: recipe for name, _, recipe in _PRESETS}),
}
