"""Points on an avatar's skin, for measuring a body that may be coarse, long-haired or hardly a person."""

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.skeleton import EYE, FOOT, HEAD, HIPS, NECK, TOES, UPPER_LEG, on_side
from motion.rig.skin import RestSkin
from server.avatars.meshes import Primitive

SAMPLES = 60_000
STRAY = 2.2  # a tail or a plait lies further than this many of the usual distances from the trunk or the head
CORE_LEGS, CORE_POINTS = 0.06, 4000


def sample_skin(parts: list[Primitive]) -> tuple[Floats, Ints]:
    """Points and their bones, evenly over the triangles, since a coarse mesh has few vertices."""
    corners = np.concatenate([part.points[part.triangles] for part in parts])
    bones = np.concatenate([part.bones[part.triangles, 0] for part in parts])
    areas = (
        np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) + 1e-12
    )
    dice = np.random.default_rng(0)
    chosen = dice.choice(len(areas), SAMPLES, p=areas / areas.sum())
    shares = dice.dirichlet((1, 1, 1), SAMPLES)
    return np.einsum("sc,sci->si", shares, corners[chosen]), bones[chosen, shares.argmax(axis=1)]


def shape_of(joints: Floats, skin: Floats, bones: Ints) -> RestSkin:
    from_trunk = np.linalg.norm((skin - joints[HIPS])[:, ::2], axis=1)
    from_head = np.linalg.norm(skin - joints[[EYE, on_side(EYE, 1), HEAD]].mean(axis=0), axis=1)
    kept = np.ones(len(skin), bool)
    for group, distances in ((bones < HEAD, from_trunk), (bones == HEAD, from_head)):
        if group.any():
            kept &= ~group | (distances < STRAY * np.median(distances[group]))
    core, core_bones = _core(joints)
    return RestSkin(joints, np.concatenate([skin[kept], core]), np.concatenate([bones[kept], core_bones]))


def _core(joints: Floats) -> tuple[Floats, Ints]:
    """A thin body round the bones, which counts only where the avatar has none."""
    dice = np.random.default_rng(0)
    eyes = joints[[EYE, on_side(EYE, 1)]].mean(axis=0)
    radius_m = CORE_LEGS * (joints[UPPER_LEG, 1] - joints[FOOT, 1])
    ankles = joints[[FOOT, on_side(FOOT, 1)]].mean(axis=0)
    spans = {
        HIPS: (ankles, joints[NECK] + (0, radius_m, 0), 1.0),
        HEAD: (joints[HEAD], (joints[HEAD] + eyes) / 2, 1.0),
        FOOT: (joints[FOOT], joints[TOES], 0.2),
    }
    points = []
    for start, end, thickness in spans.values():
        outward = dice.normal(size=(CORE_POINTS, 3))
        outward *= thickness * radius_m / np.linalg.norm(outward, axis=1, keepdims=True)
        points.append(start + dice.random((CORE_POINTS, 1)) * (end - start) + outward)
    return np.concatenate(points), np.repeat(list(spans), CORE_POINTS)
