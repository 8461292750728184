"""Sharing the floor: finding room to stand, and asking someone to make way."""

import math
from collections.abc import Callable

import numpy as np

from common.arrays import Floats
from motion.api import crowd, placement, walking
from motion.core.vectors import Vec3
from motion.world.crowd import Others, distances, from_way_m, rings
from motion.world.neighbours import BODY_RADIUS_M
from server import cues
from server.stage.scheduler import ActionContext, ActorContext
from server.stage.state.action import LEGS

ELBOW_ROOM_M, CLEAR_OF_SET_M = 0.72, BODY_RADIUS_M + 0.08
RING_M = 0.18
ASIDE_M, FURTHEST_ASIDE_M, OUT_OF_LINE_M = 0.3, 2.5, 0.8
STAYS_CLEAR = 10.0  # metres of walking that are worth a metre more out of the way


def others_of(ctx: ActorContext) -> Others:
    slots = ctx.world.slots
    return crowd.others(ctx.world.bodies, slots[slots != ctx.state.slot])


def free_spot(
    ctx: ActorContext, centre: Vec3, radii_m: tuple[float, float], cost: Callable[[Floats], Floats]
) -> Vec3 | None:
    """The cheapest place round a centre with room to stand, and no wall between."""
    layout = ctx.world.set
    middle = np.array(centre[::2])
    here = np.array(placement.steered_position(ctx.body)[::2])
    radii = np.arange(radii_m[0], radii_m[1] + RING_M, max(RING_M, (radii_m[1] - radii_m[0]) / 16))
    reach_m = radii[-1] + 2 * CLEAR_OF_SET_M
    spots = rings(middle, radii, math.atan2(*(here - middle))).reshape(-1, 2)
    spots = spots[
        layout.boxes().near(middle, reach_m).gaps(spots).min(axis=-1, initial=math.inf) > CLEAR_OF_SET_M
    ]
    spots = spots[~layout.walls_around(centre).near(middle, reach_m).crossed(spots, middle).any(axis=-1)]
    spots = spots[others_of(ctx).nearest_m(spots) > ELBOW_ROOM_M]
    if not len(spots):
        return None
    x, z = spots[cost(spots).argmin()]
    return Vec3(float(x), placement.position(ctx.body).y, float(z))


def ask_for_room(ctx: ActionContext, others: Others, place: Vec3, within_m: float, way: Floats) -> None:
    """Those who stand idle near a place step off this way, which is a line of (x, z) points."""
    near = (distances(others.spots, place) < within_m) & (from_way_m(others.spots, way) < ELBOW_ROOM_M)
    in_the_way = others.slots[near & (others.staying > 0)]
    for who, state in ctx.world.actors.items() if len(in_the_way) else ():
        if state.slot in in_the_way and _is_free_to_move(other := ActorContext(ctx.scheduler, who)):
            _step_aside(other, way)


def _is_free_to_move(ctx: ActorContext) -> bool:
    is_busy = any(LEGS in action.parts or action.kind == "walk" for action in ctx.state.actions)
    return walking.is_free_to_step(ctx.body) and not is_busy


def _step_aside(ctx: ActorContext, way: Floats) -> None:
    here = placement.steered_position(ctx.body)

    def cost(spots: Floats) -> Floats:
        return distances(spots, here) + STAYS_CLEAR * np.maximum(OUT_OF_LINE_M - from_way_m(spots, way), 0.0)

    if spot := free_spot(ctx, here, (ASIDE_M, FURTHEST_ASIDE_M), cost):
        facing = math.remainder(math.degrees(placement.steered_heading(ctx.body)), 360)
        ctx.scheduler.add(
            cues.Walk(ctx.who, cues.on_the_floor((spot.x, spot.z)), facing=facing, priority="will"),
            reports=False,
        )
        ctx.scheduler.rouse(ctx.who)
