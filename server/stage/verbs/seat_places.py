"""Where an actor sits on a seat, where it stands to do so, and the table that it then has before it."""

import math
from typing import NamedTuple

from motion.api import placement, seats, supports
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server.stage.set.furniture import BACKRESTS, FRONT, RUNGS, SITTING_PLACES, SKIRTED, TABLE_TOP_M
from server.stage.state.world import World
from server.stage.verbs.routing import Destination

ROOM_BEFORE_SEAT_M, WAY_IN_M, WAY_IN_FROM_EDGE_M = 0.7, 0.47, 0.25
HEELS_CLEAR_LEGS, BEFORE_A_RUNG_LEGS, BACKREST_THICK_M = 0.27, 0.17, 0.2
TABLE_ABOVE_SEAT_M, TABLE_WITHIN_M, HANDS_REACH_A_TABLE_ARMS = (0.17, 0.42), (-0.3, 0.85), (0.3, 0.9)


class TableAhead(NamedTuple):
    name: str
    edge_m: float  # ahead of the sitting place


def support_of(world: World, name: str) -> supports.Support:
    return supports.Support(world.set.position(name), world.set.yaw(name), Vec3(*world.set.things[name].size))


def mark_ahead_m(world: World, who: str, seat: str) -> float:
    """From the sitting place to where it stands. It backs right up to a high stool."""
    thing, body = world.set.things[seat], world[who].body
    if thing.shape not in RUNGS:
        return seats.mark_ahead_m(body)
    return FRONT.z * thing.size[2] + BEFORE_A_RUNG_LEGS * placement.rig(body).leg_length


def sitting_place(world: World, who: str, seat: str) -> Vec3:
    """In shares of the seat's size. Short thighs sit further forward, except on a bed."""
    thing = world.set.things[seat]
    spots = SITTING_PLACES[thing.shape]
    spot = spots[min(world.actors[who].place, len(spots) - 1)]
    room_m = mark_ahead_m(world, who, seat) - HEELS_CLEAR_LEGS * placement.rig(world[who].body).leg_length
    if thing.shape == "bed" or thing.shape in RUNGS:
        return spot
    return spot._replace(z=max(spot.z, FRONT.z - room_m / thing.size[2]))


def before_seat(world: World, who: str, seat: str) -> Destination:
    yaw, spot = world.set.yaw(seat), sitting_place(world, who, seat)
    below, ahead = world.set.point_of(seat, spot._replace(y=0.0)), rotate(yawed(yaw), FORWARD)
    way_in_m = max(WAY_IN_M, (FRONT.z - spot.z) * world.set.things[seat].size[2] + WAY_IN_FROM_EDGE_M)
    feet = below + ahead * mark_ahead_m(world, who, seat)
    return Destination(feet, yaw, seat=world.set.slots[seat], way_in=below + ahead * way_in_m)


def give_seat(world: World, who: str, seat: str) -> None:
    layout, body, spot = world.set, world[who].body, sitting_place(world, who, seat)
    shape, (width_m, height_m, depth_m) = layout.things[seat].shape, layout.things[seat].size
    back_m = (spot.z - BACKRESTS.get(shape, spot.z)) * depth_m
    seats.set_seat(
        body, layout.point_of(seat, spot), back_m, RUNGS.get(shape, 0.0) * height_m, shape in SKIRTED
    )
    whole = support_of(world, seat)
    supports.keep_hands_out_of_seat(body, whole._replace(size=whole.size._replace(y=spot.y * height_m)))
    if back_m:
        base = layout.point_of(seat, FORWARD * (BACKRESTS[shape] - BACKREST_THICK_M / 2 / depth_m))
        size = Vec3(width_m, height_m, BACKREST_THICK_M)
        supports.keep_arms_out_of(body, supports.Support(base, layout.yaw(seat), size))


def table_before(world: World, who: str, seat: str) -> TableAhead | None:
    layout = world.set
    top, found = layout.point_of(seat, sitting_place(world, who, seat)), []
    for name, thing in layout.things.items():
        above_m = layout.position(name).y + thing.size[1] - top.y
        if thing.shape == "table" and TABLE_ABOVE_SEAT_M[0] < above_m < TABLE_ABOVE_SEAT_M[1]:
            start = unrotate(yawed(layout.yaw(name)), top - layout.position(name))
            way = rotate(yawed(layout.yaw(seat) - layout.yaw(name)), FORWARD)
            # Where a line straight ahead is between each pair of its edges.
            spans = [
                sorted(
                    (side * thing.size[axis] / 2 - start[axis]) / (way[axis] or math.ulp(1.0))
                    for side in (1, -1)
                )
                for axis in (0, 2)
            ]
            enters_m, leaves_m = max(span[0] for span in spans), min(span[1] for span in spans)
            if TABLE_WITHIN_M[0] < enters_m < min(leaves_m, TABLE_WITHIN_M[1]):
                found.append(TableAhead(name, enters_m))
    return min(found, key=lambda table: table.edge_m, default=None)


def find_table(world: World, who: str, seat: str, nearer_m: float = 0.0) -> None:
    """Its hands go on one that will be in reach once the seat has come that much nearer."""
    body, table = world[who].body, table_before(world, who, seat)
    least_m, most_m = (arms * placement.rig(body).arm_length for arms in HANDS_REACH_A_TABLE_ARMS)
    seats.set_table(body, 0.0, 0.0)
    if table:
        base, yaw, size = support_of(world, table.name)
        top = supports.Support(
            base._replace(y=base.y + size.y - TABLE_TOP_M), yaw, size._replace(y=TABLE_TOP_M)
        )
        supports.keep_arms_out_of(body, top)
        seats.fit_knees_under(body, top.base.y)
        if least_m < table.edge_m - nearer_m < most_m and seats.has_elbows_over(body, base.y + size.y):
            seats.set_table(body, base.y + size.y, table.edge_m - nearer_m)
