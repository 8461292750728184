"""What an avatar's own file was like, kept inside the normalised one so that a take carries it too."""

from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.rig.glb import Glb, local_matrix
from motion.rig.skeleton import BONES
from server.avatars.humanoid import Humanoid
from server.avatars.skeleton import Slots

EXTRAS_KEY = "offbook"


class OwnBone(Struct):
    """A bone in the space of its own file. Its local rotation is `before` · the rotations · `after`."""

    name: str  # VRM 1.0's
    node: str
    turned_by: list[str]  # the normalised bones whose rotations are multiplied, in order
    translation: list[float]
    before: list[float]
    after: list[float]


class AvatarOrigin(Struct):
    kind: Literal["VRM 0.x", "VRM 1.0", "glTF"]
    unit: str
    straightened: list[str]
    bones: list[OwnBone]
    # From stage space to the hips' parent's, with the file's scene on the stage.
    stage_to_hips: list[list[float]]
    eye_gain: float  # how far its eye bones turn, against ours
    face: dict[str, str]  # what each ARKit channel is made from
    expressions: list[str]  # the names that a VRM receiver will find on it
    left_out: list[str]
    bare_limbs: list[str]  # that no skin follows
    version: int = 1


def origin_of(vrm: bytes) -> AvatarOrigin | None:
    """None for the built-in cast, whose files need no normalising."""
    return msgspec.convert(Glb(vrm).json.get("extras", {}).get(EXTRAS_KEY), AvatarOrigin | None)


def own_bones(glb: Glb, humanoid: Humanoid, slots: Slots, matrices: Floats) -> list[OwnBone]:
    return [
        OwnBone(
            name,
            str(glb.nodes[node].get("name", node)),
            [BONES[bone] for bone in slots.turned_by[name]],
            local_matrix(glb.nodes[node])[:3, 3].tolist(),
            _rotation(matrices[glb.parents[node]]).inv().as_quat().tolist(),
            _rotation(matrices[node]).as_quat().tolist(),
        )
        for name, node in humanoid.items()
    ]


def _rotation(matrix: Floats) -> Rotation:
    axes = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)
    return Rotation.from_matrix(axes * np.sign(np.linalg.det(axes)))
