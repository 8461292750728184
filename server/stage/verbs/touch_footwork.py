"""The steps and shifts of weight under a touch, for whoever is on their feet."""

from motion.api import placement, seats, supports, touch
from motion.rig.skeleton import UPPER_ARM
from server.stage.scheduler import ActionContext
from server.stage.verbs import floor_room
from server.stage.verbs.touch_table import TouchKind, touch_file

STEPS_IN = "steps in"  # in the giver's numbers: the metres that their steps close, if they have room for any


def is_down(ctx: ActionContext) -> bool:
    """In a posture or a seat of its own, and not merely in one that the touch gave it."""
    return bool(ctx.state.posture or ctx.state.seat)


def shoulders_as_found_m(ctx: ActionContext) -> float:
    """Their height once it had settled, before the touch moved it."""
    if supports.is_settled(ctx.body) and seats.is_settled(ctx.body):
        ctx.first("shoulders", lambda: touch.shoulders(ctx.body))
    return ctx.action.points.get("shoulders", touch.shoulders(ctx.body))[1]


def take(ctx: ActionContext, other: ActionContext, footwork: str, was: str = "") -> None:
    """`was` is the way that it has just left."""
    giver = ctx if ctx.action.kind == "touch" else other
    way = _way(ctx, other, footwork, bool(giver.action.numbers.get(STEPS_IN)), was)
    if way and floor_room.is_clear_of_the_set(ctx, way):
        supports.take(ctx.body, way, ctx.action.side)


def closes_m(giver: ActionContext, taker: ActionContext, kind: TouchKind, steps_in: bool) -> float:
    """How much nearer their footwork will bring the two."""
    total_m = 0.0
    for ctx, other, role in ((giver, taker, "giver"), (taker, giver, "taker")):
        parts = (part for beat in kind.beat for part in (beat.both, getattr(beat, role)) if part.footwork)
        ways = filter(None, (_way(ctx, other, part.footwork, steps_in) for part in parts))
        total_m += max((supports.stand_off_m(ctx.body, way, 0.0) for way in ways), default=0.0)
    return total_m


def _way(ctx: ActionContext, other: ActionContext, footwork: str, steps_in: bool, was: str = "") -> str:
    if is_down(ctx):
        return ""
    own_m, their_m = (placement.rig(it.body).rest[UPPER_ARM, 1] for it in (ctx, other))
    if is_down(other) or "shoulders" in other.action.points:
        their_m = shoulders_as_found_m(other)
    listed, their_way = touch_file().footwork, supports.way_of(other.body)
    for it in listed.get(footwork, listed["stepping"]):
        follows = was in (it.after or [was]) and their_way in (it.theirs or [their_way])
        if follows and their_m / own_m < it.below and (steps_in or not it.steps_in):
            return it.way or footwork
    return ""
