"""What a user may ask of an export. This imports little, so that --help is quick."""

from enum import StrEnum
from typing import NamedTuple


class Bones(StrEnum):
    VRM = "vrm"
    MIXAMO = "mixamo"
    HUMANIK = "humanik"
    UNREAL = "unreal"


class RootMotion(StrEnum):
    """What carries an actor's travel and heading."""

    HIPS = "hips"
    ROOT = "root"  # a bone on the ground, above the hips in the hierarchy
    IN_PLACE = "in-place"  # nothing: that bone stays at the origin


class VrmaFace(StrEnum):
    BOTH = "both"
    ARKIT = "arkit"
    PRESETS = "presets"


class Options(NamedTuple):
    fps: str | None = None  # else the take's rate
    start_s: float = 0.0
    end_s: float | None = None
    timecode: str = "00:00:00:00"  # of the first frame exported
    drop_frame: bool = True  # where the rate has it
    actors: tuple[str, ...] = ()  # else all
    bones: Bones = Bones.VRM
    root_motion: RootMotion = RootMotion.HIPS
    reduce_mm: float | None = None  # how far dropping keys may move a joint
    vrma_face: VrmaFace = VrmaFace.PRESETS
