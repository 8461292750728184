"""Where the giver of a touch stands."""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.api import Body, eyes, placement, seats, supports, touch, walking
from motion.core.rotations import rotate, yawed
from motion.core.scalars import clamp, mix
from motion.core.vectors import LEFT, UP, Vec3, across, cross, heading_to, unit
from motion.rig.skeleton import UPPER_ARM, sign_of
from motion.world.crowd import distances, rings
from motion.world.neighbours import BODY_RADIUS_M, TOUCHING_M
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import ActionError
from server.stage.verbs import joint, touch_beats, touch_footwork
from server.stage.verbs.crowding import others_of
from server.stage.verbs.routing import Destination
from server.stage.verbs.touch_table import TouchKind

NEAREST_M, CLEAR_M, FURTHER_ARMS, BEARINGS = TOUCHING_M + 0.03, 0.02, 0.7, 36
OWN_ARM_COUNTS, CLOSEST_M, ACROSS_TO_AN_ARM = 0.7, 0.4, 2.4
NEARER_BY_HEIGHT, NEARER_UP_TO_ARMS = 0.5, 0.5
STAYS_NEAR = 6.0  # metres of walking that are worth a metre less of reach
# Of walking, to be on the side of the hand that the taker gives, or where a lone hand comes from behind.
ACROSS_THE_BODY_M = 3.0
RISES_CLEAR_ARMS = 1.4  # of where the taker will stand
CLOSES_UP_S, WORTH_A_STEP_M = 0.7, 0.05
KISSES_FROM_DEG = 72.0  # round from the front of a seat. On the floor, their legs would be in the way.
ROOM_BESIDE_M, FURTHER_BY_HEIGHT = (0.62, 0.85), 0.25


def destination(ctx: ActionContext, kind: TouchKind, name: str) -> Destination:
    body, there, taker = ctx.world[name].body, places.spot(ctx.world, name), joint.other_part(ctx)
    arm_m = _arm_m(ctx, name)
    if not kind.hands("taker"):  # then a short arm has all the way to go
        arm_m = min(arm_m, mix(arm_m, placement.rig(ctx.body).arm_length, OWN_ARM_COUNTS))
    apart_m = max(kind.apart_arms * arm_m, NEAREST_M)
    if kind.walks_together:  # a child's arm goes out sideways
        apart_m += FURTHER_BY_HEIGHT * abs(
            placement.rig(body).rest[UPPER_ARM, 1] - placement.rig(ctx.body).rest[UPPER_ARM, 1]
        )
    if not (taker and ("place" in ctx.action.points or has_settled(taker))):
        short_m = apart_m + (0.0 if seats.is_on_its_feet(body) and not kind.beside else arm_m)
        return Destination(there, meeting=name, stop_short=short_m)
    middle = ctx.first("them", lambda: there if seats.is_on_its_feet(body) else _made_for(body, kind))
    if (stand_offs_m := touch_beats.stand_offs_m(ctx, taker, kind)) and kind.abreast:
        middle = middle - placement.steered_ahead(body) * stand_offs_m[0]
    elif stand_offs_m:
        apart_m = max(sum(stand_offs_m), NEAREST_M)
    further_m = 0.0 if kind.standing else FURTHER_ARMS * (1 + kind.raises) * arm_m
    least_m = kind.apart_arms * arm_m * (_level_share(ctx, body) if kind.strikes_the_face else 1.0)

    def choose() -> Vec3:
        if seats.is_on_its_feet(body) and (
            place := _place_to_step_in_from(ctx, taker, kind, middle, least_m)
        ):
            return place
        off_m = apart_m
        if not (stand_offs_m or kind.beside):
            off_m = max(least_m + touch_footwork.closes_m(ctx, taker, kind, False), NEAREST_M)
        return _place_by(ctx, taker, kind, middle, (off_m, off_m + further_m))

    place = ctx.first("place", choose)
    closer_m = NEAREST_M - max(least_m + ctx.action.numbers.get(touch_footwork.STEPS_IN, 0.0), CLOSEST_M)
    if seats.is_on_its_feet(body) and not (stand_offs_m or kind.beside):
        closer = _closer(ctx, body, kind, place, middle, max(closer_m, 0.0))
        if math.dist(closer, place) > WORTH_A_STEP_M:
            ctx.first("closer", lambda: closer)
    return Destination(place, placement.steered_heading(body) if kind.abreast else heading_to(place, middle))


def close_up(ctx: ActionContext) -> bool:
    """A step that takes the last of the way, once the other has turned to the giver."""
    closer, body = ctx.action.points.get("closer"), ctx.body
    return not closer or ctx.step(
        "close up",
        lambda: walking.shuffle(body, Vec3(*closer), placement.steered_heading(body), CLOSES_UP_S),
        lambda: not walking.is_shuffling(body),
    )


def has_settled(taker: ActionContext) -> bool:
    is_settled = seats.is_settled(taker.body) and supports.is_settled(taker.body)
    return taker.action.started and is_settled and not walking.is_shuffling(taker.body)


def free_sides(ctx: ActionContext, name: str) -> list[int]:
    """Those of the other's sides at which there is room to stand, the nearer first."""
    body, here = ctx.world[name].body, placement.steered_position(ctx.body)
    middle, left = touch.shoulders(body), rotate(yawed(placement.heading(body)), LEFT)
    spots = np.array(
        [[(middle + left * (sign_of(side) * m))[::2] for m in ROOM_BESIDE_M] for side in range(2)]
    )
    free = [side for side in range(2) if _are_clear(ctx, spots[side], middle).any()]
    return sorted(free, key=lambda side: math.dist(spots[side, 0], here[::2]))


def no_room(ctx: ActionContext, name: str) -> ActionError:
    return ActionError("no_room", f'There is no room for "{ctx.who}" to stand near enough to "{name}".')


def _place_to_step_in_from(
    ctx: ActionContext, taker: ActionContext, kind: TouchKind, middle: Vec3, least_m: float
) -> Vec3 | None:
    """Further off, if the touch has steps and the floor between the two is clear."""
    if steps_m := touch_footwork.closes_m(ctx, taker, kind, True):
        off_m = max(least_m + steps_m, NEAREST_M)
        with suppress(ActionError):
            place = _place_by(ctx, taker, kind, middle, (off_m, off_m))
            floor = np.linspace(place[::2], middle[::2], 8)
            if ctx.world.set.boxes().gaps(floor).min(initial=math.inf) > BODY_RADIUS_M:
                ctx.action.numbers[touch_footwork.STEPS_IN] = steps_m
                return place
    return None


def _closer(ctx: ActionContext, body: Body, kind: TouchKind, place: Vec3, middle: Vec3, by_m: float) -> Vec3:
    """Than a walk will go. A lone hand also goes across to a broader body's arm."""
    ahead = unit(across(middle - place, UP))
    if kind.hands("giver") != 1 or kind.hands("taker") or kind.strikes_the_face:
        return place + ahead * by_m
    broader_m = max(placement.rig(body).rest[UPPER_ARM, 0] - placement.rig(ctx.body).rest[UPPER_ARM, 0], 0.0)
    aside = cross(UP, ahead) * (sign_of(ctx.action.side) * ACROSS_TO_AN_ARM)
    return place + ahead * by_m + (ahead + aside) * broader_m


def _made_for(body: Body, kind: TouchKind) -> Vec3:
    return eyes.position(body) if kind.kisses else touch.shoulders(body)


def _level_share(ctx: ActionContext, body: Body) -> float:
    """An arm that must go up does not go so far forward."""
    rig = placement.rig(ctx.body)
    up_arms = (
        touch.shoulders(body).y - placement.position(ctx.body).y - rig.rest[UPPER_ARM, 1]
    ) / rig.arm_length
    return 1.0 - NEARER_BY_HEIGHT * clamp(up_arms, 0.0, NEARER_UP_TO_ARMS)


def _arm_m(ctx: ActionContext, name: str) -> float:
    return (placement.rig(ctx.body).arm_length + placement.rig(ctx.world[name].body).arm_length) / 2


def _are_clear(ctx: ActionContext, spots: Floats, middle: Vec3) -> NDArray[np.bool_]:
    clear = ctx.world.set.boxes().gaps(spots).min(axis=-1, initial=math.inf) > BODY_RADIUS_M + CLEAR_M
    clear &= others_of(ctx).nearest_m(spots) > NEAREST_M - CLEAR_M / 2
    return np.asarray(
        clear & ~ctx.world.set.walls_around(middle).crossed(spots, np.array(middle[::2])).any(axis=-1)
    )


def _place_by(
    ctx: ActionContext, taker: ActionContext, kind: TouchKind, middle: Vec3, apart_m: tuple[float, float]
) -> Vec3:
    """Anywhere round someone who can turn, and otherwise within `round_deg` of their front or side."""
    body, here = taker.body, placement.steered_position(ctx.body)
    aside = math.radians(KISSES_FROM_DEG if kind.kisses and taker.state.seat else 90.0)
    best = placement.steered_heading(body) + kind.beside * sign_of(taker.action.side) * aside
    first = best if kind.beside else heading_to(middle, here)
    spots = rings(np.array(middle[::2]), np.linspace(*apart_m, 8), first, BEARINGS).reshape(-1, 2)
    clear, bearings = _are_clear(ctx, spots, middle), np.arctan2(*(spots - middle[::2]).T) - best
    cost = STAYS_NEAR * distances(spots, middle) + (
        -np.cos(bearings) if kind.beside else distances(spots, here)
    )
    if kind.beside or not seats.is_on_its_feet(body):
        clear &= np.cos(bearings) >= math.cos(math.radians(kind.round_deg))
    if not (kind.beside or seats.is_on_its_feet(body)):
        on_the_side = sign_of(ctx.action.side) * np.sin(bearings) >= 0.0
        cost += ACROSS_THE_BODY_M * (on_the_side != bool(kind.hands("taker")))
    if kind.raises:
        clear &= distances(spots, placement.position(body)) > RISES_CLEAR_ARMS * _arm_m(ctx, taker.who)
    if not clear.any():
        raise no_room(ctx, taker.who)
    x, z = spots[np.where(clear, cost, math.inf).argmin()]
    return Vec3(float(x), here.y, float(z))
