"""The sizes of the set's shapes, and the places on them that actors use.

Points are in shares of width, height and depth from the middle of the base, and match models.json.
"""

from motion.core.vectors import Vec3

FIRST_SHAPES = {"mark": "spot", "obstacle": "box", "seat": "stool", "prop": "cup"}
SIZES_M = {
    ("mark", "spot"): (0.3, 0.0, 0.3),
    ("mark", "arrow"): (0.3, 0.0, 0.3),
    ("obstacle", "box"): (1.0, 1.0, 1.0),
    ("obstacle", "table"): (1.2, 0.75, 0.7),
    ("obstacle", "counter"): (1.8, 0.92, 0.62),
    ("obstacle", "machine"): (0.7, 1.8, 0.8),
    ("obstacle", "vending"): (0.9, 1.85, 0.8),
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
}

SEESAW_SEAT = Vec3(0.0, 0.55 / 0.85, 1.28 / 2.8)
SEESAW_HANDLE = Vec3(0.09 / 0.4, 0.835 / 0.85, 0.88 / 2.8)
SEESAW_AXLE, SEESAW_TRAVEL = 0.24 / 0.85, 0.25 / 0.85  # of the height; a seat goes this far up and down
SITTING_PLACES = {
    "stool": (Vec3(0.0, 1.0, 0.0),),
    "bench": (Vec3(0.24, 1.0, 0.0), Vec3(-0.24, 1.0, 0.0)),
    "bed": (Vec3(0.0, 1.0, 0.38),),  # on its edge, with the pillow to the right
    "seesaw": (SEESAW_SEAT, SEESAW_SEAT._replace(z=-SEESAW_SEAT.z)),
}

FRONT = Vec3(0.0, 0.0, 0.5)
# Under the left hand of whoever plays, and the right.
MACHINE_CONTROLS = (Vec3(-0.15 / 0.7, 1.075 / 1.8, 0.3 / 0.8), Vec3(0.14 / 0.7, 1.012 / 1.8, 0.26 / 0.8))
MACHINE_SCREEN = Vec3(0.0, 1.33 / 1.8, 0.0)
VENDING_BUTTON = Vec3(0.3 / 0.9, 1.25 / 1.85, 0.3 / 0.8)
VENDING_WINDOW = Vec3(-0.1 / 0.9, 1.4 / 1.85, 0.28 / 0.8)
VENDING_CHUTE = Vec3(0.2 / 0.9, 0.8 / 1.85, 0.15 / 0.8)
VENDING_TRAY = VENDING_CHUTE._replace(z=0.355 / 0.8)

TABLE_TOP_M = 0.08  # with its rails


def solid_heights_m(shape: str, height_m: float) -> tuple[float, float]:
    """Between which it fills its outline. Hands go into machines, and beside whoever is on a seat."""
    if shape == "table":
        return max(height_m - TABLE_TOP_M, 0.0), height_m
    return 0.0, height_m if shape in ("box", "counter") else 0.0
