"""Turn the curves of a file's shapes into the ARKit channels."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats, Ints
from motion.rig.arkit import CHANNEL_COUNT, CHANNEL_INDEX, FACE_CHANNELS
from server.avatars.face import plain_name
from server.avatars.presets import FACES
from server.clips.errors import ClipError


def _preset_mixes() -> dict[str, Floats]:
    """For each VRM expression, the least face that would be sent out as that expression."""
    shares = dict(zip(FACES["vrm1"].names, FACES["vrm1"].shares.clip(0), strict=True))
    mixes = {name: (row / (row @ row)).clip(0, 1) for name, row in shares.items() if row.any()}
    mixes["blink"] = np.eye(CHANNEL_COUNT)[
        [CHANNEL_INDEX["eyeBlinkLeft"], CHANNEL_INDEX["eyeBlinkRight"]]
    ].sum(0)
    return {plain_name(name): mix for name, mix in mixes.items()}


_ARKIT_MIXES = dict(zip(map(plain_name, FACE_CHANNELS), np.eye(CHANNEL_COUNT), strict=True))
_PRESET_MIXES = _preset_mixes()


def face_curves(
    shapes: Mapping[str, Callable[[Ints], Floats]], frames: Ints
) -> tuple[Floats, NDArray[np.bool_]]:
    """The weights, and which channels it has. Expressions stand in only where there is no ARKit shape."""
    curves = {plain_name(name): curve for name, curve in shapes.items()}
    mixes = _ARKIT_MIXES if curves.keys() & _ARKIT_MIXES else _PRESET_MIXES
    used = [name for name in mixes if name in curves]
    weights = np.array([curves[name](frames) for name in used]).reshape(len(used), len(frames))
    if not np.isfinite(weights).all():
        raise ClipError("A curve of its face has a value that is not a number. Export it again.")
    shares = np.array([mixes[name] for name in used]).reshape(len(used), CHANNEL_COUNT)
    face = (weights.T.clip(0, 1) @ shares).clip(0, 1)
    # Tools key every shape of a face that nobody animated, and that should not freeze the actor's.
    return face, shares.any(axis=0) & face.any()
