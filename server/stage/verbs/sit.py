"""Sitting on a stool or a bench, and standing."""

from motion.api import seats
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import SITTING_PLACES
from server.stage.state.action import LEGS, ActionError
from server.stage.state.world import World
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.using import claim_place, require_shape
from server.stage.verbs.walk import get_up

ROOM_BEFORE_SEAT_M, WAY_IN_M = 0.7, 0.47


def sit(ctx: ActionContext, cue: cues.Sit) -> bool:
    seat, state = ctx.action.thing, ctx.state
    require_shape(ctx, seat, "stool", "bench", advice="Ride it instead.")
    claim_place(ctx, seat)

    def lower() -> None:
        state.seat = seat
        seats.set_seat(ctx.body, seat_top(ctx.world, ctx.who, seat))
        seats.sit(ctx.body)

    try:
        there = state.seat == seat or (
            get_up(ctx) and go(ctx, "to the seat", lambda: before_seat(ctx.world, ctx.who, seat))
        )
    except ActionError as error:
        if error.reason != "no_path":
            raise
        advice = (
            f"A seat needs {ROOM_BEFORE_SEAT_M:g} m clear in front of its middle, and a way to get there."
        )
        raise ActionError("no_path", f'"{ctx.who}" cannot get to the seat "{seat}". {advice}') from None
    return there and ctx.step("sit", lower, lambda: seats.is_settled(ctx.body))


def _sitting_place(world: World, who: str, seat: str) -> Vec3:
    spots = SITTING_PLACES[world.set.things[seat].shape]
    return spots[min(world.actors[who].place, len(spots) - 1)]


def before_seat(world: World, who: str, seat: str) -> Destination:
    yaw = world.set.yaw(seat)
    below = world.set.point_of(seat, _sitting_place(world, who, seat)._replace(y=0.0))
    ahead = rotate(yawed(yaw), FORWARD)
    feet = below + ahead * seats.mark_ahead_m(world[who].body)
    return Destination(feet, yaw, seat=world.set.slots[seat], way_in=below + ahead * WAY_IN_M)


def seat_top(world: World, who: str, seat: str) -> Vec3:
    return world.set.point_of(seat, _sitting_place(world, who, seat))


def legs_if_seated(ctx: ActionContext, cue: cues.Stand) -> list[str]:
    return [LEGS] if ctx.state.seat or ctx.state.heading_for else []


def stand(ctx: ActionContext, cue: cues.Stand) -> bool:
    return LEGS not in ctx.action.parts or get_up(ctx)
