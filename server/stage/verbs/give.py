"""Handing a prop from one actor to another."""

import math

from common.names import actor_id
from motion.api import eyes, hand_goals, hands, placement, seats, walking
from motion.core.scalars import DEGREE, wrap
from motion.core.vectors import UP, Vec3, heading_to
from motion.world.props import SMALL, WIDE
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs import joint
from server.stage.verbs.reach import choose_hand, move_hand
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.take_put import close_hand, hand_for_prop, pick_up, send_to_grasp, sides_for
from server.stage.verbs.walk import get_up

HANDING_M = 0.88
ABOVE_THE_GIVERS = (0.1, 0.38, 0.09)  # the receiver's grip, as a share of the prop's height, by its load
CHECK_PARTNER_S, PATIENCE_S = 0.1, 8.0
SEATED_NEARER_M, NOTICE_M, NOTICE_S = 0.25, 2.5, 0.25
FACING_ENOUGH, SIDELONG = 30.0 * DEGREE, 80.0 * DEGREE  # the second is for someone who cannot turn


def parts_to_give(ctx: ActionContext, cue: cues.Give) -> list[str]:
    return [LEGS, *hand_for_prop(ctx, cue)]


def give(ctx: ActionContext, cue: cues.Give) -> bool:
    world = ctx.world
    action = ctx.action
    receiver = actor_id(cue.to)
    prop = action.prop
    places.require(world, receiver)
    if prop in world.actors[receiver].holding:
        return "offer" not in action.steps or move_hand(
            ctx, "let go", lambda: hands.change_grip(ctx.body, action.side, None)
        )
    if not pick_up(ctx, prop):
        return False
    if prop not in ctx.state.holding:
        raise ActionError("empty_handed", f'"{ctx.who}" no longer holds "{prop}".')

    def offer() -> None:
        base = hand_goals.handing_place(ctx.body, world[receiver].body)
        if (held := world.held(prop)).load != SMALL:
            base -= UP * (hands.grip_share(ctx.body, held) * held.size[1])
        send_to_grasp(ctx, prop, base, closed=True)
        eyes.glance_at(ctx.body, places.sight(world, receiver, 0.0), 0.8)
        _invite(ctx, receiver, base)

    ctx.once("carry", lambda: ctx.scheduler.let_go_of_hands(ctx))
    if not come_to_hand_over(ctx, receiver):
        return False
    move_hand(ctx, "offer", offer)
    ctx.look_again_in(CHECK_PARTNER_S)
    if ctx.pause("patience", PATIENCE_S) or not joint.other_part(ctx):
        raise ActionError(
            "refused", f'"{receiver}" did not take "{prop}": they are busy, or cannot turn to it.'
        )
    return False


def come_to_hand_over(ctx: ActionContext, receiver: str) -> bool:
    """The receiver turns to meet it."""
    world = ctx.world

    def beside_receiver() -> Destination:
        closer_m = SEATED_NEARER_M if seats.is_down(world[receiver].body) else 0.0
        return Destination(places.spot(world, receiver), meeting=receiver, stop_short=HANDING_M - closer_m)

    if math.dist(places.spot(world, receiver), places.spot(world, ctx.who)) < NOTICE_M:
        ctx.once("be seen", lambda: walking.face_if_idle(world[receiver].body, places.spot(world, ctx.who)))
    return get_up(ctx, "rise with it") and go(ctx, "to the receiver", beside_receiver)


def _invite(giver: ActionContext, receiver: str, place: Vec3) -> None:
    if (any if len(giver.action.sides) > 1 else all)(giver.world.actors[receiver].holding):
        raise ActionError("hands_full", f'The hands of "{receiver}" are full.')
    joint.invite(giver, receiver, "receive", cues.Give(receiver, giver.who)).first("handing", lambda: place)


def parts_to_receive(ctx: ActionContext, cue: cues.Give) -> list[str]:
    is_wide = ctx.world.held(places.require(ctx.world, ctx.action.prop)).load == WIDE
    ctx.action.side = 0 if is_wide else choose_hand(ctx, None, None)
    sides = sides_for(ctx, ctx.action.prop)
    if any(ctx.state.holding[side] for side in sides):
        raise ActionError("hands_full", f'The hands of "{ctx.who}" are full.')
    return [HANDS[side] for side in sides]


def receive(ctx: ActionContext, cue: cues.Give) -> bool:
    """The other half of `give`."""
    action, prop, body = ctx.action, ctx.action.prop, ctx.body
    base = Vec3(*action.points["handing"])
    if "hold" in action.steps:
        return ctx.pause("the giver lets go", hands.CLOSE_S)
    giver = joint.other_part(ctx)
    if giver is None:
        return True
    ctx.look_again_in(CHECK_PARTNER_S)

    def is_facing() -> bool:
        turn = heading_to(placement.position(body), base) - placement.heading(body)
        turning = walking.is_stepping(body) or not ctx.pause("start to turn", NOTICE_S)
        return seats.is_down(body) or abs(wrap(turn)) < (FACING_ENOUGH if turning else SIDELONG)

    def reach() -> None:
        held = ctx.world.held(prop)
        share = hands.grip_share(giver.body, held) + ABOVE_THE_GIVERS[held.load]
        send_to_grasp(ctx, prop, base, closed=False, height_share=share)
        eyes.glance_at(ctx.body, base + UP * (share * held.size[1]))

    return (
        ctx.step("face the giver", lambda: walking.face_if_idle(body, base), is_facing)
        and ctx.pause("notice", NOTICE_S)
        and move_hand(ctx, "reach", reach)
        and giver.action.steps.get("offer", False)
        and close_hand(ctx, prop)
        and ctx.pause("the giver lets go", hands.CLOSE_S)
    )
