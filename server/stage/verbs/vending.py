"""Waiting for a vending machine, buying from it, and leaving it to the next."""

import math
from itertools import count

from common.arrays import Floats
from motion.api import eyes, hand_goals, hands, placement
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3, heading_to
from motion.world.crowd import distances
from motion.world.pieces import MAX_PIECES, NOBODY
from server.stage.frame import Thing
from server.stage.scheduler import ActionContext
from server.stage.set import furniture
from server.stage.state import places
from server.stage.state.action import Action, ActionError
from server.stage.state.occupancy import claims_on
from server.stage.verbs.crowding import free_spot
from server.stage.verbs.reach import move_hand, require_height
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.using import in_front_of, require_shape
from server.stage.verbs.walk import get_up

STANDS_OFF_ARMS, STANDS_ASIDE = 0.85, (0.36, 0.1)  # a share of its width, to use the left hand or the right
LEAST_OFF_M = 0.42
QUEUES_FROM_M, QUEUES_AT_M, LOOK_AGAIN_S, PATIENCE_S = 5.0, 1.7, 0.3, 90.0
CHOOSING_S, PRESS_S, DELIVERY_S = 0.7, 0.2, 0.7
HOVER_M = 0.04
ASIDE_M, OUT_OF_THE_LANE = (1.3, 3.0), 1.5
LONGEST_STEM = 48


def is_bought(action: Action) -> bool:
    return "ready_s" in action.numbers


def buy(ctx: ActionContext, shape: str) -> bool:
    """True once the prop is on its way to the tray."""
    layout, machine, side = ctx.world.set, ctx.action.thing, ctx.action.side
    require_shape(ctx, machine, "vending")
    button = layout.point_of(machine, furniture.VENDING_BUTTON)
    require_height(ctx, button)
    if ctx.has_moved("button", button):
        ctx.scheduler.start_again(ctx)
    gap_m = max(STANDS_OFF_ARMS * placement.rig(ctx.body).arm_length, LEAST_OFF_M)

    def finger_to(short_m: float, move_s: float | None = None) -> None:
        facing = layout.yaw(machine) + math.pi
        shape = ctx.world.library.shape["pointing"]
        goal = hand_goals.to_press(ctx.body, side, button, facing, short_m, shape)
        hands.reach(ctx.body, side, goal._replace(move_s=move_s or goal.move_s))
        eyes.glance_at(ctx.body, button)

    return (
        get_up(ctx)
        and _has_turn(ctx, machine)
        and go(ctx, "to the machine", lambda: in_front_of(ctx, machine, gap_m, STANDS_ASIDE[side]))
        and ctx.once(
            "look", lambda: eyes.glance_at(ctx.body, layout.point_of(machine, furniture.VENDING_WINDOW))
        )
        and ctx.pause("choose", CHOOSING_S)
        and move_hand(ctx, "aim", lambda: finger_to(HOVER_M))
        and move_hand(ctx, "press", lambda: finger_to(0.0, PRESS_S))
        and ctx.once("withdraw", lambda: finger_to(2 * HOVER_M, DELIVERY_S))
        and ctx.once("deliver", lambda: _deliver(ctx, machine, shape))
    )


def _has_turn(ctx: ActionContext, machine: str) -> bool:
    """Those who come near are served in order, and wait a little way off."""
    world = ctx.world
    numbers = ctx.action.numbers
    front = in_front_of(ctx, machine, 0.5).position
    if ctx.state.heading_for == machine:
        return True

    def queue() -> Destination:
        wanted = in_front_of(ctx, machine, QUEUES_AT_M).position
        spot = ctx.first(
            "queue",
            lambda: (
                free_spot(ctx, front, (QUEUES_AT_M - 0.5, QUEUES_FROM_M), lambda s: distances(s, wanted))
                or places.spot(world, ctx.who)
            ),
        )
        return Destination(spot, heading_to(spot, front), loose=True)

    if math.dist(places.spot(world, ctx.who), front) < QUEUES_FROM_M or ctx.action.steps.get("queue"):
        since_s = numbers.setdefault("queued_s", ctx.acted_s)
        rivals = (a for state in world.actors.values() for a in state.actions if a.thing == machine)
        if not claims_on(world, machine, ctx.who) and all(
            rival.numbers.get("queued_s", math.inf) >= since_s for rival in rivals
        ):
            ctx.state.heading_for = machine
            return True
        if ctx.acted_s > since_s + PATIENCE_S:
            raise ActionError("thing_taken", f'"{ctx.who}" has waited too long for "{machine}".')
    ctx.look_again_in(LOOK_AGAIN_S)
    go(ctx, "queue", queue)
    return False


def _deliver(ctx: ActionContext, machine: str, shape: str) -> None:
    world, layout = ctx.world, ctx.world.set
    if len(layout.slots) >= MAX_PIECES:
        raise ActionError(
            "set_full", f"The set has {MAX_PIECES} things, and no room for a {shape}. Remove one."
        )
    names = (f"{machine[:LONGEST_STEM]}_{shape}_{number}" for number in count(1))
    prop = next(name for name in names if name not in layout.things and name not in world.actors)
    # It comes into being out of sight, and slides out.
    yaw = layout.yaw(machine)
    tray = layout.point_of(machine, furniture.VENDING_TRAY)
    thing = Thing(prop, "prop", shape, furniture.SIZES_M["prop", shape])
    layout.place(thing, layout.point_of(machine, furniture.VENDING_CHUTE), yaw)
    world.regrip(prop, (NOBODY, 0), (tray, yawed(yaw)), DELIVERY_S - 0.1)
    ctx.action.prop = prop
    ctx.action.numbers["ready_s"] = ctx.acted_s + DELIVERY_S
    eyes.glance_at(ctx.body, tray)


def step_aside(ctx: ActionContext) -> bool:
    action = ctx.action
    here = places.spot(ctx.world, ctx.who)

    def choose() -> Vec3:
        heading = placement.steered_heading(ctx.body)
        back = rotate(yawed(heading), FORWARD) * -1.0

        def cost(spots: Floats) -> Floats:
            behind_m: Floats = (spots - here[::2]) @ back[::2]
            return distances(spots, here) + OUT_OF_THE_LANE * abs(behind_m - 0.4)

        action.numbers["facing"] = heading + math.pi
        action.thing = ctx.state.heading_for = ""
        return free_spot(ctx, here, ASIDE_M, cost) or here

    return go(
        ctx,
        "aside",
        lambda: Destination(ctx.first("aside", choose), action.numbers["facing"], loose=True),
    )


def discard(ctx: ActionContext) -> None:
    world, prop = ctx.world, ctx.action.prop
    if prop in world.set.things:
        world.drop(prop, fall=False)
        world.remove_thing(prop)
