"""Sitting on a seat, and standing."""

from common.names import actor_id
from motion.api import placement, seats, supports
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import FRONT, SITTING_PLACES
from server.stage.state.action import LEGS, ActionError
from server.stage.state.world import World
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.using import claim_place, require_shape
from server.stage.verbs.walk import get_up

ROOM_BEFORE_SEAT_M, WAY_IN_M = 0.7, 0.47
HIGHEST_BED_LEGS, FEET_CLEAR_M = 0.68, 0.0


def sit(ctx: ActionContext, name: str) -> bool:
    seat, state = actor_id(name), ctx.state
    require_shape(ctx, seat, "stool", "bench", "bed", advice="Ride it instead.")
    claim_place(ctx, seat)
    _require_legs_for(ctx, seat)

    def lower() -> None:
        state.seat = seat
        ctx.world.leave_posture(ctx.who)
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
    return there and ctx.step(
        "sit", lower, lambda: seats.is_settled(ctx.body) and supports.is_settled(ctx.body)
    )


def _require_legs_for(ctx: ActionContext, seat: str) -> None:
    """An actor sits down from standing, and does not climb."""
    layout, rig = ctx.world.set, placement.rig(ctx.body)
    top_m, highest_m = layout.things[seat].size[1], HIGHEST_BED_LEGS * rig.leg_length
    if layout.things[seat].shape == "bed" and top_m > highest_m:
        too_high = f'"{seat}" is {top_m:.2f} m high, and "{ctx.who}" can get on to {highest_m:.2f} m'
        raise ActionError("unsuitable", f'{too_high}. Give it a lower "height".')
    to_the_edge = FRONT.z - _sitting_place(ctx.world, ctx.who, seat).z
    if seats.mark_ahead_m(ctx.body) < to_the_edge * layout.things[seat].size[2] + FEET_CLEAR_M:
        raise ActionError("unsuitable", f'"{ctx.who}" is too small to climb on to "{seat}". Try the floor.')


def support_of(world: World, name: str) -> supports.Support:
    return supports.Support(world.set.position(name), world.set.yaw(name), Vec3(*world.set.things[name].size))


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


def legs_if_down(ctx: ActionContext, cue: cues.Stand) -> list[str]:
    """Or on the way to somewhere that it will get down."""
    going_down = any(
        isinstance(action.cue, cues.PostureCue) and action.started for action in ctx.state.actions
    )
    is_down = ctx.state.seat or supports.is_off_its_feet(ctx.body)
    return [LEGS] if is_down or going_down or ctx.state.heading_for else []


def stand(ctx: ActionContext, cue: cues.Stand) -> bool:
    return LEGS not in ctx.action.parts or get_up(ctx)
