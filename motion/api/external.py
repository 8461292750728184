"""Give bones, face channels and the root to a tracker or an engine."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.core.vectors import Vec3
from motion.humanoid.state import Body, give_base

Mask = NDArray[np.bool_]


class Controls(NamedTuple):
    """Something of each bone, and of each face channel."""

    bones: Floats
    face: Floats


def set_weights(body: Body, weights: Controls, bones: Mask, face: Mask) -> None:
    """Of the controls in the masks. 0 leaves one to the actor."""
    external = body.external
    np.copyto(external.weight, weights.bones, where=bones)
    np.copyto(external.face_weight, weights.face, where=face)
    external.active |= bool(bones.any())
    external.face_active |= bool(face.any())


def set_values(body: Body, values: Controls, bones: Mask, face: Mask) -> None:
    """A bone's is its rotation from its parent."""
    np.copyto(body.external.rotation, values.bones, where=bones[:, None])
    np.copyto(body.external.face, values.face, where=face)


def set_hips(body: Body, weight: float, height_m: float | None = None) -> None:
    """Posed legs meet the floor only if the hips go with them."""
    body.external.hips_weight = weight
    if weight:
        give_base(body)
    if height_m is not None:
        body.external.hips_height = height_m


def set_owns_root(body: Body, owns: bool) -> None:
    body.external.owns_root = owns


def move_root(body: Body, position: Vec3, heading: float) -> None:
    body.external.position[:], body.external.heading = position, heading


def ease_in(body: Body, slack: float) -> None:
    """After a gap in a stream, whose next pose may be far away. 1 is the gentlest."""
    body.external.slack = max(body.external.slack, slack)


def hand_back(body: Body) -> None:
    external = body.external
    external.weight[:] = external.face_weight[:] = external.hips_weight = 0.0
    external.owns_root = False


def weights(body: Body) -> Controls:
    return Controls(body.external.weight.copy(), body.external.face_weight.copy())


def values(body: Body) -> Controls:
    return Controls(body.external.rotation.copy(), body.external.face.copy())


def root(body: Body) -> tuple[Vec3, float]:
    """The position and heading that its owner last gave."""
    return Vec3(*body.external.position.tolist()), float(body.external.heading)


def owns_root(body: Body) -> bool:
    return bool(body.external.owns_root)


def is_posed(body: Body) -> bool:
    """Whether any bone or channel is, or is still being handed back."""
    return bool(body.external.active or body.external.face_active)
