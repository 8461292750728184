"""The sizes of the set's shapes, and the places on them that actors use.

Points are in shares of width, height and depth from the middle of the base, and match models.json.
"""

import math
from typing import NamedTuple

from motion.core.vectors import Vec3
from server.stage.frame import Thing

FIRST_SHAPES = {"mark": "spot", "obstacle": "box", "seat": "stool", "prop": "cup"}
SIZES_M = {
    ("mark", "spot"): (0.3, 0.0, 0.3),
    ("mark", "arrow"): (0.3, 0.0, 0.3),
    ("obstacle", "box"): (1.0, 1.0, 1.0),
    ("obstacle", "table"): (1.2, 0.75, 0.7),
    ("obstacle", "counter"): (1.8, 0.92, 0.62),
    ("obstacle", "machine"): (0.7, 1.8, 0.8),
    ("obstacle", "vending"): (0.9, 1.85, 0.8),
    ("obstacle", "door"): (1.0, 2.1, 0.12),
    ("obstacle", "cupboard"): (0.62, 1.8, 0.45),
    ("seat", "chair"): (0.46, 0.88, 0.48),
    ("seat", "sofa"): (1.9, 0.82, 0.76),
    ("seat", "bar_stool"): (0.38, 0.68, 0.38),
    ("seat", "stool"): (0.44, 0.45, 0.38),
    ("seat", "bench"): (1.5, 0.45, 0.4),
    ("seat", "bed"): (2.2, 0.45, 1.1),
    ("seat", "seesaw"): (0.4, 0.85, 2.8),
    ("prop", "cup"): (0.07, 0.1, 0.07),
    ("prop", "bottle"): (0.06, 0.24, 0.06),
    ("prop", "can"): (0.06, 0.125, 0.06),
    ("prop", "snack"): (0.04, 0.16, 0.034),
    ("prop", "camera"): (0.132, 0.09, 0.072),
    ("prop", "ball"): (0.09, 0.09, 0.09),
    ("prop", "book"): (0.03, 0.2, 0.13),
    ("prop", "box"): (0.09, 0.09, 0.09),
    ("prop", "crate"): (0.4, 0.26, 0.3),
    ("prop", "broom"): (0.28, 1.35, 0.06),
    ("prop", "pole"): (0.034, 1.7, 0.034),
}

SEESAW_SEAT = Vec3(0.0, 0.55 / 0.85, 1.28 / 2.8)
SEESAW_HANDLE = Vec3(0.09 / 0.4, 0.835 / 0.85, 0.88 / 2.8)
SEESAW_AXLE, SEESAW_TRAVEL = 0.24 / 0.85, 0.25 / 0.85  # of the height; a seat goes this far up and down
SITTING_PLACES = {
    "stool": (Vec3(0.0, 1.0, 0.0),),
    "chair": (Vec3(0.0, 0.45 / 0.88, -0.04 / 0.48),),
    "sofa": (Vec3(0.18, 0.42 / 0.82, 0.07), Vec3(-0.18, 0.42 / 0.82, 0.07)),
    "bar_stool": (Vec3(0.0, 1.0, 0.13),),
    "bench": (Vec3(0.24, 1.0, 0.0), Vec3(-0.24, 1.0, 0.0)),
    "bed": (Vec3(0.0, 1.0, 0.38),),  # on its edge, with the pillow to the right
    "seesaw": (SEESAW_SEAT, SEESAW_SEAT._replace(z=-SEESAW_SEAT.z)),
}

SKIRTED = ("sofa", "stool")  # a base or a low rail keeps the feet from under it
FRONT = Vec3(0.0, 0.0, 0.5)
# Under the left hand of whoever plays, and the right.
MACHINE_CONTROLS = (Vec3(-0.15 / 0.7, 1.075 / 1.8, 0.3 / 0.8), Vec3(0.14 / 0.7, 1.012 / 1.8, 0.26 / 0.8))
MACHINE_SCREEN = Vec3(0.0, 1.33 / 1.8, 0.0)
VENDING_BUTTON = Vec3(0.3 / 0.9, 1.25 / 1.85, 0.3 / 0.8)
VENDING_WINDOW = Vec3(-0.1 / 0.9, 1.4 / 1.85, 0.28 / 0.8)
VENDING_CHUTE = Vec3(0.2 / 0.9, 0.8 / 1.85, 0.15 / 0.8)
VENDING_TRAY = VENDING_CHUTE._replace(z=0.355 / 0.8)

BACKRESTS = {"chair": -0.19 / 0.48, "sofa": -0.1 / 0.76}  # the face of each, level with the seat
CHAIR_TOP_RAIL = Vec3(0.1 / 0.46, 1.0, -0.225 / 0.48)
RUNGS = {"bar_stool": 0.24 / 0.68}
SHELF = 1.05 / 1.8  # of a cupboard
TABLE_TOP_M = 0.08  # with its rails


class Leaf(NamedTuple):
    """What swings. Seen from the front, its hinge is on the right and it opens outwards."""

    shape: str
    hinge: Vec3  # at its foot
    size: Vec3  # with its handles
    handle: Vec3  # the front one, in shares of the leaf's own size


LEAVES = {
    "door": Leaf(
        "door_leaf", Vec3(0.44, 0.01 / 2.1, 0.0), Vec3(0.88, 2.03 / 2.1, 0.18 / 0.12), Vec3(-0.41, 0.49, 0.44)
    ),
    "cupboard": Leaf(
        "cupboard_leaf",
        Vec3(0.3 / 0.62, 0.1 / 1.8, 0.225 / 0.45),
        Vec3(0.6 / 0.62, 1.66 / 1.8, 0.16 / 0.45),
        Vec3(-0.4, 0.58, 0.43),
    ),
}
STREAM = "stream"  # of what is being poured
PART_SHAPES = (*(leaf.shape for leaf in LEAVES.values()), STREAM)
OPEN_ANGLE = math.radians(85)


class Block(NamedTuple):
    """A part of a thing's outline that is walked round. The first four are shares of its width and depth."""

    x: float
    z: float
    width: float
    depth: float
    top_m: float
    solid_m: tuple[float, float]  # the heights between which an arm cannot pass through it


def surface_m(thing: Thing) -> float:
    """How far above its base things are put on it, or in it."""
    share = SITTING_PLACES[thing.shape][0].y if thing.shape in BACKRESTS else 1.0
    return thing.size[1] * (SHELF if thing.shape == "cupboard" else share)


def blocks_of(thing: Thing) -> list[Block]:
    """Hands go into machines. Nothing rests on a seesaw."""
    height_m, top_m = thing.size[1], surface_m(thing)
    whole, wall = Block(0.0, 0.0, 1.0, 1.0, top_m, (0.0, top_m)), (height_m, (0.0, height_m))
    match thing.shape:
        case "table":
            return [whole._replace(solid_m=(max(height_m - TABLE_TOP_M, 0.0), height_m))]
        case "door":
            return [Block(side * 0.47, 0.0, 0.06, 1.0, *wall) for side in (1, -1)]
        case "cupboard":
            sides = [Block(side * 0.48, 0.0, 0.04, 1.0, *wall) for side in (1, -1)]
            return [whole, Block(0.0, -0.48, 1.0, 0.04, *wall), *sides]
        case "door_leaf" | "cupboard_leaf":
            return [whole._replace(depth=0.3)]
        case "seesaw":
            return [whole._replace(top_m=0.0, solid_m=(0.0, 0.0))]
        case "machine" | "vending":
            return [whole._replace(solid_m=(0.0, 0.0))]
    return [whole]
