"""What the actions that use a thing of the set have in common."""

import math

from common.names import actor_id
from motion.api import placement, supports
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import FRONT, SITTING_PLACES
from server.stage.state import places
from server.stage.state.action import HANDS, ActionError
from server.stage.state.occupancy import claims_on
from server.stage.verbs.routing import Destination

USING = "using"  # in an action's steps while the activity proper goes on
NOTICED = "noticed"  # and once minds have been told of it, which is then not done again at its end
NATURAL_SPREAD, SMALLER_ON_THE_FLOOR = 0.2, 0.55


def note_thing(ctx: ActionContext, cue: cues.Sit | cues.Ride | cues.Drink | cues.Eat | cues.Operate) -> None:
    ctx.action.thing = actor_id(cue.on if isinstance(cue, cues.Sit | cues.Ride) else cue.target)


def require_shape(ctx: ActionContext, name: str, *shapes: str, advice: str = "") -> None:
    if (shape := ctx.world.set.things[places.require(ctx.world, name)].shape) not in shapes:
        advice = advice or f'"{ctx.action.kind}" needs a {" or a ".join(shapes)}.'
        raise ActionError("unsuitable", f'"{name}" is a {shape}. {advice}')


def claim_place(ctx: ActionContext, name: str) -> int:
    """Make the nearest free place on a seat this actor's, unless it has one there."""
    world, state = ctx.world, ctx.state
    spots = SITTING_PLACES[world.set.things[name].shape]
    if name not in (state.seat, state.heading_for) or state.place >= len(spots):
        claims = claims_on(world, name, ctx.who)
        here = places.spot(world, ctx.who)
        if not (free := [place for place in range(len(spots)) if place not in claims]):
            others = " and ".join(f'"{other}"' for other in claims.values())
            raise ActionError("seat_taken", f'The seat "{name}" is taken by {others}.')
        state.place = min(free, key=lambda place: math.dist(here, world.set.point_of(name, spots[place])))
    state.heading_for = name
    return state.place


def in_front_of(ctx: ActionContext, name: str, gap_m: float, aside: float = 0.0) -> Destination:
    """Facing a thing. `aside` is a share of its width."""
    yaw = ctx.world.set.yaw(name)
    front = ctx.world.set.point_of(name, FRONT._replace(x=aside))
    spot = front + rotate(yawed(yaw), FORWARD) * gap_m
    return Destination(Vec3(spot.x, placement.position(ctx.body).y, spot.z), yaw + math.pi)


def claim_free_hands(ctx: ActionContext) -> list[int]:
    """Take each hand that is empty, and return the sides that the action now has."""
    ctx.once(
        "hands", lambda: ctx.scheduler.claim(ctx, [HANDS[s] for s in (0, 1) if not ctx.state.holding[s]])
    )
    return [side for side, hand in enumerate(HANDS) if hand in ctx.action.parts]


def lasting_s(ctx: ActionContext, asked_s: float | None, natural_s: float) -> float:
    return natural_s * ctx.dice("lasting").lognormvariate(0, NATURAL_SPREAD) if asked_s is None else asked_s


def seconds_left(ctx: ActionContext, asked_s: float | None, natural_s: float) -> float:
    """Mark the activity as begun, and say how much of its time remains."""
    numbers = ctx.action.numbers
    ctx.action.steps[USING] = True
    if "until_s" not in numbers:
        numbers["until_s"] = ctx.acted_s + lasting_s(ctx, asked_s, natural_s)
    return numbers["until_s"] - ctx.acted_s


def is_due(ctx: ActionContext, name: str) -> bool:
    """Whether the time in `numbers[name]` has come. If not, the action is woken when it does."""
    wait_s = ctx.action.numbers.get(name, 0.0) - ctx.acted_s
    if wait_s > 1e-6:
        ctx.look_again_in(wait_s)
    return wait_s <= 1e-6


def be_noticed(ctx: ActionContext) -> bool:
    """A step that tells minds of the deed."""
    return ctx.once(NOTICED, lambda: ctx.stage.witness(ctx.who, ctx.action))


def accompany(
    ctx: ActionContext,
    name: str,
    side: int | None = None,
    line: str = "deed",
    hold: bool = False,
    size: float = 1.0,
) -> None:
    """Have the trunk and face play a gesture, if one is named. By default the action's own side leads."""
    if name:
        size *= SMALLER_ON_THE_FLOOR if supports.is_on_bare_floor(ctx.body) else 1.0
        hand = cues.HAND_NAMES[ctx.action.side if side is None else side]
        gesture = cues.Gesture(ctx.who, name, size, hand=hand, hold=hold, priority="will")
        ctx.scheduler.add(gesture, reports=False).line = line
        ctx.scheduler.rouse(ctx.who)
