"""Waiting for a vending machine, buying from it, and leaving it to the next."""

import math
from itertools import count

from motion.core.compiled import Floats
from motion.core.rotations import aimed, mirrored, rotate, yawed
from motion.core.vectors import FORWARD, LEFT, Vec3, vec
from motion.eyes.attention import THING
from motion.limbs.job import REACH
from motion.rig.skeleton import BONE_INDEX, HAND, on_side, sign_of
from server.stage import places
from server.stage.actions.action import Action, ActionError, Doing
from server.stage.actions.crowding import distances, free_spot
from server.stage.actions.moving import get_up
from server.stage.actions.reaching import glance_at, move_hand, reach_time_s, require_height, send_hand
from server.stage.actions.routing import Goal, go
from server.stage.actions.using import in_front_of, require_shape
from server.stage.frame import Thing
from server.stage.set import furniture
from server.stage.set.pieces import MAX_PIECES, NOBODY
from server.stage.set.users import claims_on

STANDS_OFF_ARMS, STANDS_ASIDE = 0.85, (0.36, 0.1)  # a share of its width, to use the left hand or the right
LEAST_OFF_M = 0.42
QUEUES_FROM_M, QUEUES_AT_M, LOOK_AGAIN_S, PATIENCE_S = 5.0, 1.7, 0.3, 90.0
CHOOSING_S, PRESS_S, DELIVERY_S = 0.7, 0.2, 0.7
FINGER, BACK_OF_HAND, HOVER_M = Vec3(0.0, 0.35, 1.0), Vec3(0.5, 1.0, 0.0), 0.04  # [outward, up, forward]
INDEX_DISTAL = BONE_INDEX["leftIndexDistal"]
ASIDE_M, OUT_OF_THE_LANE = (1.3, 3.0), 1.5
LONGEST_STEM = 48


def is_bought(action: Action) -> bool:
    return "ready_s" in action.numbers


def buy(doing: Doing, shape: str) -> bool:
    """True once the prop is on its way to the tray."""
    layout, machine, side = doing.company.set, doing.action.thing, doing.action.side
    require_shape(doing, machine, "vending")
    button = layout.point_of(machine, furniture.VENDING_BUTTON)
    require_height(doing, button)
    if doing.has_moved("button", button):
        doing.agenda.start_again(doing)
    gap_m = max(STANDS_OFF_ARMS * doing.body.figure.rig.arm_length, LEAST_OFF_M)

    def finger_to(short_m: float, move_s: float | None = None) -> None:
        rest, sign = doing.body.figure.rig.rest, sign_of(side)
        last, before = (vec(rest[on_side(INDEX_DISTAL - back, side)]) for back in range(2))
        tip = last + (last - before) - vec(rest[on_side(HAND, side)])
        hand = yawed(layout.yaw(machine) + math.pi) * mirrored(aimed(FINGER, BACK_OF_HAND), sign)
        wrist = button - rotate(hand, tip + LEFT * (sign * short_m))
        shape = doing.company.library.shape["pointing"]
        send_hand(doing, REACH, wrist, shape, hand, move_s or reach_time_s(doing, wrist))
        glance_at(doing, button)

    return (
        get_up(doing)
        and _has_turn(doing, machine)
        and go(doing, "to the machine", lambda: in_front_of(doing, machine, gap_m, STANDS_ASIDE[side]))
        and doing.once("look", lambda: glance_at(doing, layout.point_of(machine, furniture.VENDING_WINDOW)))
        and doing.pause("choose", CHOOSING_S)
        and move_hand(doing, "aim", lambda: finger_to(HOVER_M))
        and move_hand(doing, "press", lambda: finger_to(0.0, PRESS_S))
        and doing.once("withdraw", lambda: finger_to(2 * HOVER_M, DELIVERY_S))
        and doing.once("deliver", lambda: _deliver(doing, machine, shape))
    )


def _has_turn(doing: Doing, machine: str) -> bool:
    """Those who come near are served in order, and wait a little way off."""
    company, numbers, front = doing.company, doing.action.numbers, in_front_of(doing, machine, 0.5).position
    if doing.part.heading_for == machine:
        return True

    def queue() -> Goal:
        wanted = in_front_of(doing, machine, QUEUES_AT_M).position
        spot = doing.first(
            "queue",
            lambda: (
                free_spot(doing, front, (QUEUES_AT_M - 0.5, QUEUES_FROM_M), lambda s: distances(s, wanted))
                or places.spot(company, doing.who)
            ),
        )
        return Goal(spot, places.heading_to(spot, front), loose=True)

    if math.dist(places.spot(company, doing.who), front) < QUEUES_FROM_M or doing.action.steps.get("queue"):
        since_s = numbers.setdefault("queued_s", doing.acted_s)
        rivals = (a for part in company.parts.values() for a in part.actions if a.thing == machine)
        if not claims_on(company, machine, doing.who) and all(
            rival.numbers.get("queued_s", math.inf) >= since_s for rival in rivals
        ):
            doing.part.heading_for = machine
            return True
        if doing.acted_s > since_s + PATIENCE_S:
            raise ActionError("thing_taken", f'"{doing.who}" has waited too long for "{machine}".')
    doing.look_again_in(LOOK_AGAIN_S)
    go(doing, "queue", queue)
    return False


def _deliver(doing: Doing, machine: str, shape: str) -> None:
    company, layout = doing.company, doing.company.set
    if len(layout.things) >= MAX_PIECES:
        raise ActionError(
            "set_full", f"The set has {MAX_PIECES} things, and no room for a {shape}. Remove one."
        )
    names = (f"{machine[:LONGEST_STEM]}_{shape}_{number}" for number in count(1))
    prop = next(name for name in names if name not in layout.things and name not in company.parts)
    # It comes into being out of sight, and slides out.
    yaw, tray = layout.yaw(machine), layout.point_of(machine, furniture.VENDING_TRAY)
    thing = Thing(prop, "prop", shape, furniture.SIZES_M["prop", shape])
    layout.place(thing, layout.point_of(machine, furniture.VENDING_CHUTE), yaw)
    layout.regrip(prop, company.actors, (NOBODY, 0), (tray, yawed(yaw)), DELIVERY_S - 0.1)
    doing.action.prop, doing.action.numbers["ready_s"] = prop, doing.acted_s + DELIVERY_S
    glance_at(doing, tray)


def step_aside(doing: Doing) -> bool:
    action, here = doing.action, places.spot(doing.company, doing.who)

    def choose() -> Vec3:
        heading = doing.body.root.guide.heading
        back = rotate(yawed(heading), FORWARD) * -1.0

        def cost(spots: Floats) -> Floats:
            behind_m: Floats = (spots - here[::2]) @ back[::2]
            return distances(spots, here) + OUT_OF_THE_LANE * abs(behind_m - 0.4)

        action.numbers["facing"] = float(heading) + math.pi
        action.thing = doing.part.heading_for = ""
        return free_spot(doing, here, ASIDE_M, cost) or here

    return go(
        doing, "aside", lambda: Goal(doing.first("aside", choose), action.numbers["facing"], loose=True)
    )


def discard(doing: Doing) -> None:
    company, prop = doing.company, doing.action.prop
    if prop in company.set.things:
        company.drop(prop, fall=False)
        company.lose_sight_of(THING, company.set.slots[prop])
        company.set.remove(prop)
