"""Changes that happen between two frames: an actor is put somewhere else, or in another body."""

from common.names import actor_id
from motion.api import Body, placement, seats, supports
from server import cues
from server.cues import PRIORITIES
from server.stage.scheduler import Scheduler
from server.stage.state import places
from server.stage.state.looking import look
from server.stage.state.world import World

BODILESS = ("wait", "pursue", "say", "listen", "think")


def place_body(body: Body, to: cues.Place | None, facing: float | cues.Place | None, world: World) -> None:
    position = places.spot(world, to) if to else placement.position(body)
    heading = placement.heading(body)
    if facing is not None:
        heading = places.heading(world, facing, position)
    elif isinstance(to, str):
        heading = world.set.yaw(actor_id(to))
    placement.put_at_once(body, position, heading)


def cut(cue: cues.Cut, who: str, scheduler: Scheduler) -> None:
    body, state = scheduler.world[who].body, scheduler.world.actors[who]
    scheduler.stop(
        who,
        len(PRIORITIES),
        '"cut"',
        lambda action: action.started and action.kind not in ("gesture", *BODILESS),
    )
    state.seat = ""
    scheduler.world.leave_posture(who)
    supports.leave_at_once(body)
    seats.stand_at_once(body)
    place_body(body, cue.position, cue.facing, scheduler.world)
    scheduler.stage.cut = True


def wear(cue: cues.Wear, who: str, scheduler: Scheduler) -> tuple[str, list[str]]:
    """Gives the seat and the props that the old body has left."""
    world = scheduler.world
    scheduler.stop(
        who, len(PRIORITIES), '"wear"', lambda action: action.started and action.kind not in BODILESS
    )
    belongings = world.actors[who].seat, list(world.actors[who].holding)
    position = placement.position(world[who].body)
    heading = placement.heading(world[who].body)
    world.change_body(who, cue.body)
    placement.put_at_once(world[who].body, position, heading)
    look(world, world.actors[who].look, world.actors[who].look_tick)
    world.settle(who)
    world.actors[who].redraw_tick = 0
    scheduler.stage.cut = True
    return belongings
