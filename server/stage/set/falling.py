"""A prop that nobody holds, and that nothing is under."""

import math

from motion.core.rotations import pitched, quat, rolled, rotate, yawed
from motion.core.vectors import ORIGIN, UP, Vec3, cross, length, unit
from motion.world.flight import Arc, plan_arcs
from motion.world.pieces import NOBODY, start_flight
from server.stage.set.layout import Set

BOUNCES, USUAL_BOUNCE = {"ball": 0.62, "book": 0.08, "crate": 0.08, "snack": 0.1}, 0.22
TOPPLES_FROM_M, TALL = 0.15, 1.2  # a fall, and a height over the least width
STANDS_UP_TO_M, TUMBLES_FROM_M_S = 0.6, 2.5


def middle_of(layout: Set, prop: str) -> Vec3:
    return layout.position(prop) + rotate(
        quat(layout[prop].on_stage.rotation), UP * (layout[prop].height / 2)
    )


def let_fly(layout: Set, prop: str, velocity: Vec3 = ORIGIN, first: Arc | None = None) -> None:
    """With a `first` arc, it has that velocity after it. A tall one that falls far ends on its side."""
    thing, start = layout.things[prop], first.end if first else middle_of(layout, prop)
    (width_m, height_m, depth_m), bounce = thing.size, BOUNCES.get(thing.shape, USUAL_BOUNCE)
    rests, solids = yawed(layout.yaw(prop)), layout.solids()
    arcs = plan_arcs(start, velocity, height_m / 2, bounce, solids)
    unsteady = math.dist(start, arcs[-1].end) > TOPPLES_FROM_M or not layout.is_upright(prop)
    if height_m > TALL * min(width_m, depth_m) and (
        unsteady or (height_m > STANDS_UP_TO_M and velocity.y <= 0.0)
    ):
        rests *= rolled(math.pi / 2) if width_m < depth_m else pitched(math.pi / 2)
        arcs = plan_arcs(start, velocity, min(width_m, depth_m) / 2, bounce, solids)
    way = (first.end if first else arcs[0].end) - middle_of(layout, prop)
    arcs = [first, *arcs] if first else arcs
    tumbles = length(cross(UP, way)) > TUMBLES_FROM_M_S * arcs[0].seconds
    layout[prop].holder = NOBODY
    start_flight(layout[prop], arcs, rests, unit(cross(UP, way)) * (math.tau * tumbles))
