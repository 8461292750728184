"""Riding a seesaw."""

import math

from motion.api import eyes, grip_shape, hands, seats
from motion.core.rotations import quat, rotate, yawed
from motion.core.vectors import FORWARD, UP, Vec3, vec
from motion.rig.skeleton import sign_of
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import SEESAW_HANDLE, SEESAW_SEAT
from server.stage.state.action import LEGS, ActionError
from server.stage.state.looking import attend_to
from server.stage.state.occupancy import astride_of, claims_on
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.using import USING, claim_free_hands, claim_place, lasting_s, require_shape
from server.stage.verbs.walk import get_up

NATURAL_S, WAITS_ALONE_S, LINGERS_S, LONGEST_WAIT_S, LOOK_AGAIN_S, SLOWING_S = 20.0, 15.0, 2.0, 90.0, 0.2, 1.0
CLEAR_OF_END_M, FEET_AHEAD_M, LEVEL_ENOUGH, MOUNTING_S = 0.27, 0.17, 0.08, 2.5
ON_THE_BAR = hands.Contact(Vec3(-0.12, 0.05, 1.0), UP, Vec3(0.95, -0.33, 0.0))
BAR_CURL, TO_THE_BAR_S, OTHER_HAND_LATER_S = 0.68, 1.1, 0.15


def ride(ctx: ActionContext, cue: cues.Ride) -> bool:
    name, action, body = ctx.action.thing, ctx.action, ctx.body
    if "got off" in action.steps:
        return seats.is_settled(body)
    require_shape(ctx, name, "seesaw")
    if "mount" in action.steps and seats.has_lost_its_mount(body):
        raise ActionError("gone", f'"{name}" is no longer the seesaw that it was.')
    end = -1.0 if claim_place(ctx, name) else 1.0

    def lower() -> None:
        ctx.state.seat = name
        seats.sit(body)
        _take_hold(ctx, name, end)

    if not (
        get_up(ctx)
        and go(ctx, "to the end", lambda: _beyond_end(ctx, name, end))
        and ctx.step("mount", lambda: _mount(ctx, name, end), lambda: _is_ready(ctx, name))
        and ctx.step("sit", lower, lambda: seats.is_settled(body))
    ):
        return False
    if "slowing" in action.numbers or _has_ridden(ctx, name, cue.seconds):
        seats.set_pushing(body, False)
        action.steps.pop(USING, None)
        if ctx.pause("slowing", SLOWING_S):
            ctx.once("got off", lambda: end_riding(ctx, None))
    return False


def end_riding(ctx: ActionContext, error: ActionError | None) -> None:
    """However a ride ends, the rider gets off."""
    if "mount" not in ctx.action.steps or "left" in ctx.action.steps:
        return
    ctx.action.steps["left"] = True
    ctx.state.seat = ""
    seats.dismount(ctx.body)
    ctx.scheduler.let_go_of_hands(ctx)
    if ctx.action.partner:
        attend_to(ctx.world, ctx.who, ctx.state.focus.target or ctx.state.look.target)


def _beyond_end(ctx: ActionContext, name: str, end: float) -> Destination:
    yaw = ctx.world.set.yaw(name) + (math.pi if end > 0 else 0.0)
    tip = ctx.world.set.point_of(name, FORWARD * (end / 2))
    return Destination(tip - rotate(yawed(yaw), FORWARD) * CLEAR_OF_END_M, yaw)


def _mount(ctx: ActionContext, name: str, end: float) -> None:
    layout = ctx.world.set
    seat = layout.offset_of(name, SEESAW_SEAT._replace(z=end * SEESAW_SEAT.z))
    on = layout.position(name) + rotate(yawed(layout.yaw(name)), FORWARD) * (seat.z - end * FEET_AHEAD_M)
    seats.mount(
        ctx.body, seats.Mount(layout.slots[name], end, seat, on, _beyond_end(ctx, name, end).position)
    )
    handle = layout.point_of(name, Vec3(0.0, SEESAW_HANDLE.y, end * SEESAW_HANDLE.z / 2))
    eyes.glance_at(ctx.body, handle, MOUNTING_S)


def _is_ready(ctx: ActionContext, name: str) -> bool:
    ctx.look_again_in(LOOK_AGAIN_S)
    tilt = ctx.world.set[name].seesaw.tilt.value
    return bool(seats.is_mounted(ctx.body) and abs(tilt) < LEVEL_ENOUGH)


def _take_hold(ctx: ActionContext, name: str, end: float) -> None:
    layout, (x, y, z) = ctx.world.set, SEESAW_HANDLE
    base = vec(layout[name].on_stage.position)
    turn = quat(layout[name].on_stage.rotation)
    for side in claim_free_hands(ctx):
        bar = layout.offset_of(name, Vec3(-end * sign_of(side) * x, y, end * z))
        wrist, hand = hands.wrist_for(ctx.body, side, ON_THE_BAR, bar, math.pi if end > 0 else 0.0)
        move_s = TO_THE_BAR_S + OTHER_HAND_LATER_S * side
        hands.reach(
            ctx.body,
            side,
            hands.HandGoal(base + rotate(turn, wrist), grip_shape(BAR_CURL), turn * hand, move_s),
        )
        seats.grip_handle(ctx.body, side, wrist, hand)


def _has_ridden(ctx: ActionContext, name: str, asked_s: float | None) -> bool:
    """Only time spent riding together counts."""
    world, action, numbers = ctx.world, ctx.action, ctx.action.numbers
    seats.set_pushing(ctx.body, True)
    ctx.look_again_in(LOOK_AGAIN_S)
    partner = next((who for who in astride_of(world, name) if who != ctx.who), "")
    if partner and partner != action.partner and not ctx.state.look.steady:
        action.partner = partner
        attend_to(world, ctx.who, partner)

    if action.steps.pop(USING, False):
        numbers["ridden_s"] = numbers.get("ridden_s", 0.0) + ctx.acted_s - numbers["alone_s"]
    if partner and seats.is_pushing(world[partner].body):
        action.steps[USING] = True
        numbers["alone_s"] = ctx.acted_s
        return numbers.get("ridden_s", 0.0) >= lasting_s(ctx, asked_s, NATURAL_S)

    alone_s = ctx.acted_s - numbers.setdefault("alone_s", ctx.acted_s)
    coming = any(
        a.kind == "ride" and a.thing == name and "slowing" not in a.numbers and LEGS in a.parts
        for who in claims_on(world, name, ctx.who).values()
        for a in world.actors[who].actions
    )
    if coming and alone_s < LONGEST_WAIT_S:
        return False
    if "ridden_s" not in numbers and alone_s > WAITS_ALONE_S:
        raise ActionError("alone", f'Nobody took the other end of "{name}". Have a second actor ride it.')
    return "ridden_s" in numbers and alone_s > LINGERS_S
