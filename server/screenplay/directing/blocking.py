"""Where to stand and which way to face, so that an audience at +Z sees everyone."""

import math

import numpy as np

from affect.mind.state import Spot
from common.arrays import Floats
from motion.api import placement
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.proposals import REHEARSAL
from server.stage.verbs.seat_places import WAY_IN_M

CLEAR_OF_THINGS_M, CLEAR_OF_ACTORS_M = 0.42, 0.58
MASKS_WITHIN_M = 0.55  # across the stage
BEFORE_A_SEAT_M = 0.45  # a sitter's feet need this much more room
ANGLES = np.radians(np.arange(0, 360, 10))
STRETCHES = np.array([1.0, 1.15, 1.35, 1.7, 2.2, 3.0])  # of the distance that was wished for
SEARCH_M = np.arange(0.0, 4.0, 0.25)
# The costs of a spot, against a metre of walking.
BY_STRETCH, BY_DEPTH, BY_MASKING, BY_CROWDING, BY_FURNITURE, BY_STRAYING = 6.0, 2.0, 12.0, 40.0, 60.0, 8.0
ACTING_AREA_M = ((-3.0, -1.0), (3.0, 1.5))  # at least. It reaches to every thing and every other actor
BY_BARRING_A_SEAT, BY_A_THING_IN_FRONT, HIDES_FROM_M = 8.0, 5.0, 1.1


def spot_by(
    ctx: DirectorContext,
    who: str,
    partner: str,
    apart_m: float,
    among: list[str],
    start: Spot | None = None,
) -> Spot:
    """The best place at about that distance: level with the partner, so that neither upstages the other."""
    centre, here = np.array(ctx.spot(partner)), np.array(start or ctx.spot(who))
    spots = _rings(centre, apart_m * STRETCHES)
    cost = np.linalg.norm(spots - here, axis=-1) + BY_STRETCH * np.log(STRETCHES)[:, None]
    cost += BY_DEPTH * np.abs(spots[..., 1] - centre[1]) / apart_m
    return _cheapest(spots, cost + _faults(ctx, who, spots, among))


def clear_spot(ctx: DirectorContext, who: str, near: Spot, among: list[str]) -> Spot:
    spots = _rings(np.array(near), SEARCH_M)
    return _cheapest(spots, 2 * SEARCH_M[:, None] + _faults(ctx, who, spots, among))


def doorway(ctx: DirectorContext, door: Spot) -> Spot:
    """Those who come in together do not come in on top of each other."""
    is_clear = all(
        math.dist(placement.position(ctx.world[o].body)[::2], door) > CLEAR_OF_ACTORS_M for o in ctx.players()
    )
    if is_clear:
        return door
    spots = _rings(np.array(door), SEARCH_M)
    bodies = np.array([placement.position(ctx.world[other].body)[::2] for other in ctx.players()])
    crowded = np.linalg.norm(spots[..., None, :] - bodies, axis=-1).min(axis=-1) < CLEAR_OF_ACTORS_M
    return _cheapest(spots, SEARCH_M[:, None] + BY_CROWDING * crowded + _faults(ctx, "", spots, []))


def is_masking(ctx: DirectorContext, who: str) -> bool:
    """Whether it stands in line with another, as the audience sees them."""
    x = ctx.spot(who)[0]
    return any(abs(ctx.spot(o)[0] - x) < 0.7 * MASKS_WITHIN_M for o in ctx.players() if o != who)


def bearing_deg(here: Spot, there: Spot) -> float:
    return math.degrees(math.atan2(there[0] - here[0], there[1] - here[1]))


def open_facing_deg(here: Spot, there: Spot) -> float:
    """Towards the other, but cheated out. The more that would turn a back on the audience, the more so."""
    bearing = bearing_deg(here, there)
    cheat = REHEARSAL.space.cheat_deg * abs(bearing) / 90
    return round(bearing - math.copysign(cheat, bearing), 1)


def averted_facing_deg(here: Spot, there: Spot) -> float:
    """With the back to the other and the face to the audience."""
    return math.copysign(REHEARSAL.space.averted_deg, here[0] - there[0])


def ahead(here: Spot, facing_deg: float, metres: float) -> Spot:
    angle = math.radians(facing_deg)
    return round(here[0] + metres * math.sin(angle), 2), round(here[1] + metres * math.cos(angle), 2)


def _rings(centre: Floats, radii_m: Floats) -> Floats:
    spots: Floats = centre + radii_m[:, None, None] * np.stack([np.sin(ANGLES), np.cos(ANGLES)], axis=-1)
    return spots


def _faults(ctx: DirectorContext, who: str, spots: Floats, among: list[str]) -> Floats:
    layout = ctx.world.set
    gaps_m = layout.boxes().gaps(spots).min(axis=-1, initial=math.inf)
    cost: Floats = BY_FURNITURE * (gaps_m < CLEAR_OF_THINGS_M).astype(float)
    beside = (ctx.spot(other) for other in among if other != who)
    corners = np.array([*ACTING_AREA_M, *(layout.position(name)[::2] for name in layout.things), *beside])
    cost += BY_STRAYING * np.linalg.norm(
        spots - spots.clip(corners.min(axis=0), corners.max(axis=0)), axis=-1
    )
    for other in (other for other in among if other != who):
        offsets = spots - ctx.spot(other)
        cost += BY_MASKING * np.clip(1.0 - np.abs(offsets[..., 0]) / MASKS_WITHIN_M, 0.0, 1.0) ** 0.5
        room_m = CLEAR_OF_ACTORS_M + (BEFORE_A_SEAT_M if ctx.world.actors[other].seat else 0.0) / 2
        cost += BY_CROWDING * (np.linalg.norm(offsets, axis=-1) < room_m)
    for name, thing in layout.things.items():
        if thing.kind == "seat":  # leave the way to it clear
            way_in = ahead(layout.position(name)[::2], math.degrees(layout.yaw(name)), WAY_IN_M)
            cost += BY_BARRING_A_SEAT * (np.linalg.norm(spots - way_in, axis=-1) < CLEAR_OF_ACTORS_M)
        elif thing.kind == "obstacle" and thing.size[1] > HIDES_FROM_M:
            x, _, z = layout.position(name)
            behind = (np.abs(spots[..., 0] - x) < max(thing.size[::2]) / 2) & (spots[..., 1] < z)
            cost += BY_A_THING_IN_FRONT * behind
    return cost


def _cheapest(spots: Floats, cost: Floats) -> Spot:
    x, z = spots[np.unravel_index(cost.argmin(), cost.shape)].round(2).tolist()
    return x, z
