"""A face's weights by name: the ARKit channels, and the VRM presets that are mixed from them."""

import numpy as np

from common.arrays import Floats
from motion.rig.arkit import FACE_CHANNELS
from server.avatars.presets import FACES

# Gaze goes by the eye bones, so the presets for looking are left out.
_RECIPES = {
    name: shares
    for name, shares in zip(FACES["vrm1"].names, FACES["vrm1"].shares, strict=True)
    if shares.any() and not name.startswith("look")
}
PRESETS = (*_RECIPES, "blink")


def face_weights(face: Floats) -> dict[str, Floats]:
    """From (frames, 52)."""
    weights = dict(zip(FACE_CHANNELS, face.T, strict=True))
    weights |= {name: (face @ shares).clip(0, 1) for name, shares in _RECIPES.items()}
    # Many avatars can only shut both eyes, so `blink` carries what the two have in common.
    both = weights["blink"] = np.minimum(weights["blinkLeft"], weights["blinkRight"])
    return weights | {name: weights[name] - both for name in ("blinkLeft", "blinkRight")}
