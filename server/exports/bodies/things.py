"""The things of the set as plain meshes: the browser stage's shapes and colours, with sharp edges.

Each fills its size, and has its origin in the middle of its base.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from common.arrays import Floats, Ints
from server.exports.bodies.mesh import Mesh, Submesh, smooth_normals
from server.stage.frame import Thing
from server.stage.set.models import Model, ModelPart, models

CLAY = {
    **{"chalk": "9aa5b8", "stone": "6f7889", "oak": "a8825e", "walnut": "755843", "teal": "57858a"},
    **{"cream": "e6dcc8", "green": "5c9470", "coral": "d06c55", "blue": "5474ab", "plum": "96709c"},
    **{"gold": "d9ae55", "ink": "2f3542", "glow": "a5dbe0"},
}
ROUGHNESS = 0.85
ROUND_SEGMENTS = 32
MARK_LIFT_M = 0.002
COVER_SHARE = 0.14

# Outlines, in shares of the radius and the height.
# fmt: off
CUP = ((0, 0), (.7, 0), (.78, .04), (.9, .4), (1, .97), (.95, 1), (.88, .97), (.78, .4), (.66, .12), (0, .1))
BOTTLE = ((0, 0), (.88, 0), (1, .03), (1, .1), (1, .55), (.92, .62), (.48, .73), (.38, .79), (.36, .93))
CAP = ((0, .92), (.44, .92), (.46, .93), (.46, .99), (.4, 1), (0, 1))
ROD = ((0, 0), (1, 0), (1, 0), (1, 1), (1, 1), (0, 1))
RING = ((1, 1), (.82, 1))
POINTER = ((0, 1, .74), (.45, 1, -.15), (0, 1, .08), (-.45, 1, -.15))  # to the left, up and ahead
# fmt: on
BALL = tuple((np.sin(angle), (1 - np.cos(angle)) / 2) for angle in np.linspace(0, np.pi, 17))


class Furniture(NamedTuple):
    top_m: float
    leg_m: float
    overhang_m: float
    rail_share: float  # of the legs' height
    clay: str


FURNITURE = {
    "table": Furniture(0.045, 0.06, 0.05, 1, "oak"),
    "stool": Furniture(0.06, 0.04, 0.025, 0.4, "teal"),
}


class Solid(NamedTuple):
    points: Floats
    quads: Ints
    clay: str


def mesh_of(thing: Thing) -> Mesh:
    solids = _solids(thing)
    parts = []
    for clay in dict.fromkeys(solid.clay for solid in solids):
        alike = [solid for solid in solids if solid.clay == clay]
        points = np.vstack([solid.points for solid in alike])
        firsts = np.cumsum([0, *(len(solid.points) for solid in alike[:-1])])
        quads = np.vstack([solid.quads + first for solid, first in zip(alike, firsts, strict=True)])
        triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        colour = [((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(CLAY[clay])]
        finish = {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": ROUGHNESS}
        material = {"name": clay, "pbrMetallicRoughness": finish}
        parts.append(Submesh(points, smooth_normals(points, triangles), triangles, material))
    return Mesh(thing.shape, parts)


def _solids(thing: Thing) -> list[Solid]:
    """A shape that is not known is a box."""
    width, height, depth = thing.size
    radii = (width / 2, MARK_LIFT_M if thing.kind == "mark" else height, depth / 2)
    if thing.shape in models():
        return [_modelled(part, models()[thing.shape], thing) for part in models()[thing.shape].parts]
    match thing.shape:
        case "spot":
            return [_turned(RING, radii, "chalk")]
        case "arrow":
            pointer = Solid(np.multiply(POINTER, radii), np.array([[0, 1, 2, 3]]), "chalk")
            return [_turned(RING, radii, "chalk"), pointer]
        case "table" | "stool":
            return _furniture(width, height, depth, FURNITURE[thing.shape])
        case "cup":
            return [_turned(CUP, radii, "cream")]
        case "bottle":
            return [_turned(BOTTLE, radii, "green"), _turned(CAP, radii, "cream")]
        case "ball":
            return [_turned(BALL, radii, "coral")]
        case "book":
            return _book(width, height, depth)
    return [_block(thing.size, (0, 0, 0), "plum" if thing.kind == "prop" else "stone")]


def _modelled(part: ModelPart, model: Model, thing: Thing) -> Solid:
    if part.form == "block":
        solid = _block((1, 1, 1), (0, 0, 0), part.clay)
    else:
        solid = _turned(BALL if part.form == "ball" else ROD, (0.5, 1, 0.5), part.clay)
    middle = np.array([0, 0.5, 0])
    laid_down = {"rod_x": -1, "rod_z": 1}.get(part.form, 0)
    points = (np.roll(solid.points - middle, laid_down, axis=1) + middle) * part.size
    points[:, 2] += part.lean * points[:, 1]
    return solid._replace(points=(points + part.base) * np.divide(thing.size, model.size))


def _turned(outline: Sequence[tuple[float, float]], scale: Sequence[float], clay: str) -> Solid:
    angles = np.linspace(0, 2 * np.pi, ROUND_SEGMENTS, endpoint=False)
    points = [(radius * np.sin(a), y, radius * np.cos(a)) for radius, y in outline for a in angles]
    here = np.arange(len(points)).reshape(len(outline), -1)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 4)
    return Solid(np.multiply(points, scale), quads, clay)


def _block(size: Sequence[float], base: Sequence[float], clay: str) -> Solid:
    front = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]) / 2
    corners = np.vstack([np.roll(face, axis, axis=1) for face in (front, -front[::-1]) for axis in range(3)])
    return Solid(np.add(corners, (0, 0.5, 0)) * size + base, np.arange(24).reshape(6, 4), clay)


def _furniture(width: float, height: float, depth: float, style: Furniture) -> list[Solid]:
    scale = min(1, min(width, height, depth) / (4 * style.leg_m))  # so that legs fit under a tiny piece
    top, leg, overhang = scale * style.top_m, scale * style.leg_m, scale * style.overhang_m
    x, z, rail = (width - leg) / 2 - overhang, (depth - leg) / 2 - overhang, 0.6 * leg
    rail_y = style.rail_share * (height - top - rail)
    solids = [_block((width, top, depth), (0, height - top, 0), style.clay)]
    for side in (-1, 1):
        solids += [_block((leg, height - top, leg), (side * x, 0, end), "walnut") for end in (-z, z)]
        solids.append(_block((2 * x, rail, rail), (0, rail_y, side * z), "walnut"))
        solids.append(_block((rail, rail, 2 * z), (side * x, rail_y, 0), "walnut"))
    return solids


def _book(width: float, height: float, depth: float) -> list[Solid]:
    """Its spine faces +Z. It stands, or lies flat if it is wider than it is high."""
    if width > height:
        laid_down = np.array([(0, 1, 0), (-1, 0, 0), (0, 0, 1)])
        shift = (width / 2, height / 2, 0)
        return [
            solid._replace(points=solid.points @ laid_down + shift) for solid in _book(height, width, depth)
        ]
    cover = COVER_SHARE * min(width, depth)
    return [
        _block((width - 2 * cover, height - 2 * cover, depth - 2 * cover), (0, cover, 0), "cream"),
        _block((width - 2 * cover, height, cover), (0, 0, (depth - cover) / 2), "blue"),
        *(_block((cover, height, depth), (side * (width - cover) / 2, 0, 0), "blue") for side in (-1, 1)),
    ]
