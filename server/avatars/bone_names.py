"""What other programs call the bones. `bones.toml` is the one table, which the plug-ins' is made from."""

from pathlib import Path

from msgspec import Struct

from common.tables import read_table
from motion.rig.skeleton import SIDE_NAMES


class BoneNames(Struct, forbid_unknown_fields=True):
    humanik: str
    unreal: str
    unity: str = ""
    stems: list[str] = []


class _BoneTable(Struct, forbid_unknown_fields=True):
    noise: list[str]
    middle: dict[str, BoneNames]
    sided: dict[str, BoneNames]


BONE_TABLE = read_table(Path(__file__).with_name("bones.toml"), _BoneTable)
# Each bone's side and names, by its name in VRM 1.0.
NAMES_OF = {bone: ("", names) for bone, names in BONE_TABLE.middle.items()} | {
    side + part: (side, names) for side in SIDE_NAMES for part, names in BONE_TABLE.sided.items()
}
VRM0_BONES = {bone: side + names.unity for bone, (side, names) in NAMES_OF.items() if names.unity}
