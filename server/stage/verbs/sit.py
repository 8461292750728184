"""Sitting on a seat, and standing."""

from common.names import actor_id
from motion.api import manner, placement, seats, supports, weigh
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import FRONT, SITTING_PLACES, surface_m
from server.stage.state.action import LEGS, ActionError
from server.stage.verbs import chairs
from server.stage.verbs.routing import go
from server.stage.verbs.seat_places import (
    ROOM_BEFORE_SEAT_M,
    before_seat,
    find_table,
    give_seat,
    sitting_place,
)
from server.stage.verbs.using import claim_place, require_shape
from server.stage.verbs.walk import get_up

HIGHEST_SEAT_LEGS, HIGHEST_BED_LEGS = 0.95, 0.68
TUCKS_IN = {"always": 0.3, "forceful": -1.0, "guarded": -1.0, "drunk": -1.0, "sobbing": -1.0}


def sit(ctx: ActionContext, name: str) -> bool:
    seat, state = actor_id(name), ctx.state
    require_shape(ctx, seat, *SITTING_PLACES.keys() - {"seesaw"}, advice="Ride it instead.")
    claim_place(ctx, seat)
    _require_legs_for(ctx, seat)

    def lower() -> None:
        if state.seat != seat:
            give_seat(ctx.world, ctx.who, seat)
            find_table(ctx.world, ctx.who, seat)
        state.seat = seat
        ctx.world.leave_posture(ctx.who)
        seats.sit(ctx.body)

    return (
        (state.seat == seat or (get_up(ctx) and _go_to(ctx, seat)))
        and ctx.step("sit", lower, lambda: seats.is_settled(ctx.body) and supports.is_settled(ctx.body))
        and (not chairs.is_at_a_table(ctx, seat) or chairs.pull_in(ctx, seat))
    )


def _go_to(ctx: ActionContext, seat: str) -> bool:
    if "plan the chair" in ctx.action.steps and ctx.has_moved("chair", ctx.world.set.footing(seat)):
        ctx.scheduler.start_again(ctx)
        return sit(ctx, seat)
    try:
        if chairs.is_at_a_table(ctx, seat):
            there = chairs.come_to_sit(ctx, seat)
            ctx.action.points.pop("chair", None)  # it may have moved it itself
            ctx.first("chair", lambda: ctx.world.set.footing(seat))
            return there
        return go(ctx, "to the seat", lambda: before_seat(ctx.world, ctx.who, seat))
    except ActionError as error:
        if error.reason != "no_path":
            raise
        advice = (
            f"A seat needs {ROOM_BEFORE_SEAT_M:g} m clear in front of its middle, and a way to get there."
        )
        raise ActionError("no_path", f'"{ctx.who}" cannot get to the seat "{seat}". {advice}') from None


def _require_legs_for(ctx: ActionContext, seat: str) -> None:
    """An actor sits down from standing, and does not climb."""
    thing, leg_m = ctx.world.set.things[seat], placement.rig(ctx.body).leg_length
    highest_m = (HIGHEST_BED_LEGS if thing.shape == "bed" else HIGHEST_SEAT_LEGS) * leg_m
    if surface_m(thing) > highest_m:
        too_high = (
            f'"{seat}" is {surface_m(thing):.2f} m high, and "{ctx.who}" can get on to {highest_m:.2f} m'
        )
        raise ActionError("unsuitable", f'{too_high}. Give it a lower "height", or try the floor.')
    to_the_edge_m = (FRONT.z - sitting_place(ctx.world, ctx.who, seat).z) * thing.size[2]
    if seats.mark_ahead_m(ctx.body) < to_the_edge_m:
        raise ActionError("unsuitable", f'"{ctx.who}" is too small to climb on to "{seat}". Try the floor.')


def legs_if_down(ctx: ActionContext, cue: cues.Stand) -> list[str]:
    """Or on the way to somewhere that it will get down."""
    going_down = any(
        isinstance(action.cue, cues.PostureCue) and action.started for action in ctx.state.actions
    )
    is_down = ctx.state.seat or supports.is_off_its_feet(ctx.body)
    return [LEGS] if is_down or going_down or ctx.state.heading_for else []


def stand(ctx: ActionContext, cue: cues.Stand) -> bool:
    """Someone calm tucks its chair in."""
    if LEGS not in ctx.action.parts:
        return True
    is_calm = weigh(TUCKS_IN, manner.qualities(ctx.body)) > 0.0
    if not ctx.action.steps and is_calm and chairs.is_at_a_table(ctx, ctx.state.seat):
        ctx.action.thing = ctx.state.seat
    return get_up(ctx) and (
        ctx.action.thing not in ctx.world.set.things or chairs.tuck_in(ctx, ctx.action.thing)
    )
