"""Where there is room to kneel, sit or lie, and where to stand to lean on something."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.api import placement, supports, walking
from motion.core.scalars import wrap
from motion.core.vectors import Vec3
from motion.rig.skeleton import sign_of
from motion.world.crowd import rings
from motion.world.neighbours import BODY_RADIUS_M, TOUCHING_M
from motion.world.paths import Boxes
from server.stage.scheduler import ActorContext
from server.stage.verbs.crowding import others_of

SEARCHED_M, RING_M, TURNS = 3.0, 0.25, 8
CLEAR_M, CLEAR_OF_PEOPLE_M = 0.03, 0.3
ALONG_A_FACE_M, FROM_A_CORNER_LEGS = 0.2, 0.42
# From the way out of a face to the heading, with the left side leading.
TURNS_FROM_FACE = {"behind": 0.0, "ahead": math.pi, "beside": math.pi / 2}


class Berth(NamedTuple):
    position: Vec3
    heading: float
    way_out: float = 0.0  # the heading of the support's face


def room_of(ctx: ActorContext, way: str, places: Floats, headings: Floats) -> Boxes:
    """The floor that a way takes up, for each (x, z) and heading of the root."""
    aside_m, behind_m, ahead_m = supports.room_m(ctx.body, way)
    middles = places + np.column_stack([np.sin(headings), np.cos(headings)]) * (ahead_m - behind_m) / 2
    return Boxes(middles, np.tile([aside_m, (ahead_m + behind_m) / 2], (len(headings), 1)), headings)


def has_room_here(ctx: ActorContext, way: str) -> bool:
    here, heading = walking.stopping_place(ctx.body), placement.steered_heading(ctx.body)
    return bool(_are_clear(ctx, way, np.array([here[::2]]), np.array([heading]), "")[0])


def is_clear_of_the_set(ctx: ActorContext, way: str) -> bool:
    """Where it stands, whoever may be near."""
    here, heading = np.array([placement.steered_position(ctx.body)[::2]]), placement.steered_heading(ctx.body)
    furniture = ctx.world.set.furniture().near(here[0], SEARCHED_M)
    return not room_of(ctx, way, here, np.array([heading])).overlap(furniture).any()


def on_the_floor(ctx: ActorContext, way: str) -> Berth | None:
    """Where it is, or else after the least turn and walk."""
    here, heading = walking.stopping_place(ctx.body), placement.steered_heading(ctx.body)
    if has_room_here(ctx, way):
        return Berth(here, heading)
    turns = np.array([wrap(turn) for turn in np.linspace(0, math.tau, TURNS, endpoint=False)])
    for radius_m in np.arange(0.0, SEARCHED_M, RING_M):
        ring = rings(np.array(here[::2]), np.array([radius_m]), heading, 2 * TURNS if radius_m else 1)[0]
        places, headings = np.repeat(ring, TURNS, axis=0), heading + np.tile(turns, len(ring))
        clear = _are_clear(ctx, way, places, headings, "") & _can_stand_at(ctx, places, "")
        clear &= ~ctx.world.set.walls_around(here).crossed(places, np.array(here[::2])).any(axis=-1)
        if clear.any():
            best = np.where(clear, np.abs(headings - heading), math.inf).argmin()
            return Berth(Vec3(float(places[best, 0]), here.y, float(places[best, 1])), float(headings[best]))
    return None


def against(ctx: ActorContext, way: str, name: str, side: int) -> Berth | None:
    """The nearest free place along any face of an obstacle."""
    layout, here = ctx.world.set, walking.stopping_place(ctx.body)
    middle, size = np.array(layout.position(name)[::2]), layout.things[name].size
    margin_m = FROM_A_CORNER_LEGS * placement.rig(ctx.body).leg_length
    stand_off_m = supports.stand_off_m(ctx.body, way, layout.position(name).y + size[1] - here.y)
    found = []
    for quarter in range(4):
        way_out = layout.yaw(name) + quarter * math.pi / 2
        out, along = (np.array([math.sin(a), math.cos(a)]) for a in (way_out, way_out + math.pi / 2))
        length_m, depth_m = size[::2] if quarter % 2 == 0 else size[::-2]
        if length_m < 2 * margin_m and length_m < depth_m:  # the end of a wall
            continue
        most_m = max(length_m / 2 - margin_m, 0.0)
        nearest_m = np.clip((here[::2] - middle) @ along, -most_m, most_m)
        offsets_m = np.clip(nearest_m + np.arange(-SEARCHED_M, SEARCHED_M, ALONG_A_FACE_M), -most_m, most_m)
        places = middle + out * (depth_m / 2 + stand_off_m) + offsets_m[:, None] * along
        heading = way_out + sign_of(side) * TURNS_FROM_FACE[supports.ways()[way].face]
        clear = _are_clear(ctx, way, places, np.full(len(places), heading), name) & _can_stand_at(
            ctx, places, name
        )
        found += [Berth(Vec3(float(x), here.y, float(z)), heading, way_out) for x, z in places[clear]]
    return min(found, key=lambda berth: math.dist(berth.position, here), default=None)


def _obstacles(ctx: ActorContext, places: Floats, but: str) -> Boxes:
    middle = places.mean(axis=0)
    within_m = float(np.linalg.norm(places - middle, axis=1).max()) + SEARCHED_M
    return ctx.world.set.boxes_but(but, ctx.state.slot).near(middle, within_m)


def _can_stand_at(ctx: ActorContext, places: Floats, but: str) -> NDArray[np.bool_]:
    gaps_m = _obstacles(ctx, places, but).gaps(places).min(axis=-1, initial=math.inf)
    free: NDArray[np.bool_] = (gaps_m > BODY_RADIUS_M + CLEAR_M) & (
        others_of(ctx).nearest_m(places) > TOUCHING_M + CLEAR_M
    )
    return free


def _are_clear(ctx: ActorContext, way: str, places: Floats, headings: Floats, but: str) -> NDArray[np.bool_]:
    rooms, obstacles = room_of(ctx, way, places, headings), _obstacles(ctx, places, but)
    people_m = rooms.gaps(others_of(ctx).standing).min(axis=0, initial=math.inf)
    clear: NDArray[np.bool_] = (people_m > CLEAR_OF_PEOPLE_M) & ~rooms.overlap(
        obstacles.grown(np.array([CLEAR_M]))
    ).any(axis=1)
    return clear
