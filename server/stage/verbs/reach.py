"""Reaching and pointing, and getting near enough to reach."""

import math
from collections.abc import Callable

import numpy as np

from motion.api import envelope, eyes, hand_goals, hands, placement, seats, supports, walking
from motion.core.vectors import Vec3, heading_to
from motion.rig.skeleton import HAND, SIDE_NAMES, UPPER_ARM, on_side
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs.routing import HELD_UP_S, Destination, go
from server.stage.verbs.walk import get_up, spot_beside

FALLEN_SHORT_M = 0.01


def choose_hand(ctx: ActionContext, asked: str | None, target: Vec3 | None) -> int:
    """The hand asked for, else a free one: on the target's side if that is clear, else the leading one."""
    if asked:
        return SIDE_NAMES.index(asked)
    nearer = envelope.nearer_side(ctx.body, target) if target else None
    side = ctx.lead_side if nearer is None else nearer

    def reluctance(hand: int) -> tuple[bool, bool, bool]:
        return (
            bool(ctx.state.holding[hand]),
            ctx.scheduler.is_at_work(ctx, hand),
            supports.bears_weight(ctx.body, hand),
        )

    return min((side, 1 - side), key=reluctance)


def hand_for_target(ctx: ActionContext, cue: cues.Reach | cues.Point) -> list[str]:
    ctx.action.side = choose_hand(ctx, cue.hand, places.sight(ctx.world, cue.target, 1.0))
    return [HANDS[ctx.action.side]]


def require_height(ctx: ActionContext, target: Vec3) -> None:
    lowest_m, highest_m = envelope.heights_m(ctx.body)
    height_m = target.y - placement.steered_position(ctx.body).y
    if not lowest_m - 1e-6 <= height_m <= highest_m:
        reaches = f'"{ctx.who}" reaches {lowest_m:g} to {highest_m:.2f} m'
        raise ActionError("out_of_reach", f"A height of {height_m:.2f} m is out of reach: {reaches}.")


def _can_reach(ctx: ActionContext, target: Vec3) -> bool:
    here = np.array(placement.steered_position(ctx.body)[::2])
    is_walled_off = ctx.world.set.walls_around(target).crossed(here, np.array(target[::2])).any()
    return not is_walled_off and envelope.is_within_reach(ctx.body, ctx.action.side, target)


def _is_at_hand(ctx: ActionContext, target: Vec3) -> bool:
    is_moving = walking.progress(ctx.body).walking or walking.is_stepping(ctx.body)
    return not is_moving and _can_reach(ctx, target)


def _is_held_up_in_reach(ctx: ActionContext, target: Vec3) -> bool:
    """Or two who came for one thing could each stand in the other's place until both gave up."""
    progress = walking.progress(ctx.body)
    return progress.walking and progress.stalled_s >= HELD_UP_S and _can_reach(ctx, target)


def come_within_reach(ctx: ActionContext, name: str, target: Vec3, square_to: float | None = None) -> bool:
    """A step that does nothing if the target is in reach, and otherwise walks up to it.

    For two hands, it comes along the line of the heading `square_to` if it can, from either end.
    """
    body = ctx.body

    def plan() -> None:
        if envelope.is_torn(body, ctx.action.side, target):
            ctx.scheduler.let_go_of_reaches(ctx)
        require_height(ctx, target)
        if _is_at_hand(ctx, target) and (square_to is None or seats.is_down(body)):
            ctx.action.steps[name] = True
            return
        ctx.first(
            name, lambda: spot_beside(ctx, target, *envelope.standing_distances_m(body, target), square_to)
        )
        ctx.scheduler.claim(ctx, [LEGS])

    def goal() -> Destination:
        spot = Vec3(*ctx.action.points[name])
        if len(ctx.action.sides) > 1:
            return Destination(spot, heading_to(spot, target))
        return Destination(spot, envelope.facing_to_reach(spot, ctx.action.side, target))

    # While the other hand's action has the legs, wait: it may bring this target within reach too.
    earlier = (
        other for other in ctx.state.actions if other.serial < ctx.action.serial and not other.lingering
    )
    if any(other.kind in ("reach", "take", "put") and LEGS in other.parts for other in earlier):
        return False
    ctx.once(f"plan {name}", plan)
    if not ctx.action.steps.get(name) and square_to is None and _is_held_up_in_reach(ctx, target):
        walking.stop(body)
        ctx.action.steps[name] = True
    return ctx.action.steps.get(name, False) or (get_up(ctx, f"get up {name}") and go(ctx, name, goal))


def move_hand(ctx: ActionContext, name: str, send: Callable[[], None]) -> bool:
    return ctx.step(name, send, lambda: hands.has_arrived(ctx.body, ctx.action.side))


def reach(ctx: ActionContext, cue: cues.Reach) -> bool:
    world, side = ctx.world, ctx.action.side
    waist_m = placement.position(ctx.body).y + 1.35 * placement.rig(ctx.body).leg_length
    target = ctx.first("target", lambda: places.touch(world, cue.target, waist_m, ctx.who))

    def send() -> None:
        hands.reach(ctx.body, side, hand_goals.to_touch(ctx.body, side, target, world.library.shape))
        eyes.glance_at(ctx.body, target)

    if not (come_within_reach(ctx, "approach", target) and move_hand(ctx, "reach", send)):
        return False
    short_m = math.dist(placement.joint_position(ctx.body, on_side(HAND, side)), target)
    if short_m > FALLEN_SHORT_M:
        raise ActionError("out_of_reach", f"It is out of reach: the hand falls {short_m * 100:.0f} cm short.")
    ctx.action.lingering = True
    return True


def point(ctx: ActionContext, cue: cues.Point) -> bool:
    body, world = ctx.body, ctx.world
    target = places.sight(world, cue.target, placement.joint_position(body, UPPER_ARM).y)
    if ctx.state.holding[ctx.action.side]:
        raise ActionError("hands_full", f'The {HANDS[ctx.action.side]} of "{ctx.who}" is full.')

    def turn_if_behind() -> None:
        if not envelope.can_point_unturned(body, ctx.action.side, target):
            walking.face_if_idle(body, target, share=0.8)

    def send() -> None:
        hands.point(body, ctx.action.side, target, world.library.shape["pointing"])
        eyes.glance_at(ctx.body, target)

    ctx.once("turn", turn_if_behind)
    if not move_hand(ctx, "point", send):
        return False
    ctx.action.lingering = cue.hold
    return cue.hold or ctx.pause("pointing", cue.seconds)
