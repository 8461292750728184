"""Meshes as every format is given them: in metres, and for a body, bound to the 55 bones in the T-pose."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from motion.rig.glb import Json
from motion.rig.quaternions import unit


class BlendShape(NamedTuple):
    """A blend shape: the vertices that it moves, and how."""

    vertices: Ints
    shifts: Floats
    normal_shifts: Floats


class Skin(NamedTuple):
    """The four bones that pull each vertex most."""

    bones: Ints
    weights: Floats


class Submesh(NamedTuple):
    """The triangles that have one material."""

    points: Floats
    normals: Floats
    triangles: Ints
    material: Json  # glTF's
    colours: Floats | None = None  # linear, with or without alpha
    uvs: tuple[Floats, ...] = ()  # from the top left
    skin: Skin | None = None
    shapes: dict[str, BlendShape] = {}  # noqa: RUF012


class Mesh(NamedTuple):
    name: str
    parts: list[Submesh]
    shape_names: tuple[str, ...] = ()  # those that any part has


def smooth_normals(points: Floats, triangles: Ints) -> Floats:
    a, b, c = points[triangles.T]
    sums = np.zeros_like(points)
    sums[:, 1] = 1e-15  # so that a vertex with no area round it still has a direction
    np.add.at(sums, triangles, np.cross(b - a, c - a)[:, None])
    return unit(sums)
