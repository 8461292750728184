"""The bodies that actors wear."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from motion.limbs.landmarks import Landmarks, find_landmarks
from motion.rig.avatar import read_shape
from motion.rig.proportions import Rig, measure

CAST_FOLDER = Path(__file__).parent.parent / "cast"
BODIES = ("ada", "kofi", "mei", "theo")


@dataclass(frozen=True, eq=False)
class Avatar:
    name: str
    sha256: str
    vrm: bytes = field(repr=False)
    rig: Rig = field(repr=False)
    landmarks: Landmarks = field(repr=False)


@cache
def built_in_avatar(name: str) -> Avatar:
    vrm = (CAST_FOLDER / f"{name}.vrm").read_bytes()
    rig = measure(read_shape(vrm))
    return Avatar(name, hashlib.sha256(vrm).hexdigest(), vrm, rig, find_landmarks(rig))
