"""A chair at a table is drawn out, pulled in, pushed back and tucked in again."""

import math

import numpy as np

from motion.api import contacts, eyes, hands, manner, placement, seats, walking
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.vectors import FORWARD, LEFT, Vec3
from motion.rig.skeleton import sign_of
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import CHAIR_TOP_RAIL
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.seat_places import before_seat, find_table, mark_ahead_m, table_before

STANDS_FROM_TABLE_M, SITS_FROM_TABLE_ARMS, TUCKED_M, WORTH_MOVING_M = 0.27, 0.6, 0.1, 0.06
# From the middle of the chair: [to the side that the actor is on, up, forward].
BEHIND_IT_M, BESIDE_IT_M, ROUND_ITS_FRONT_M = (
    Vec3(0.47, 0.0, -0.56),
    Vec3(0.5, 0.0, -0.1),
    Vec3(0.58, 0.0, 0.4),
)
SQUEEZES_BY_M, LEGS_CLEAR_M, TURNED_TO_IT = 0.19, 0.02, math.radians(22)
REACH_S, DRAW_S, STEP_IN_S, SCOOT_S, QUICKER_BY_ENERGY = 0.7, 1.15, 1.5, 1.1, 0.25
HANDS_UP_S = 0.3
FEET_DRAW_IN_FIRST = (0.75, 1.45)  # the times of the feet and of the chair, as it is pushed back
ON_THE_RAIL = hands.Contact(Vec3(-0.25, -0.1, 1.0), Vec3(0.1, 1.0, 0.1), Vec3(0.75, -0.2, 0.0))


def is_at_a_table(ctx: ActionContext, seat: str) -> bool:
    things = ctx.world.set.things
    return seat in things and things[seat].shape == "chair" and bool(table_before(ctx.world, ctx.who, seat))


def come_to_sit(ctx: ActionContext, chair: str) -> bool:
    """From beside its back, it draws the chair out and steps in between that and the table."""
    numbers = ctx.action.numbers

    def plan() -> None:
        numbers["out"] = max(_room_wanted_m(ctx, chair), 0.0)
        numbers["chair side"] = _free_side(ctx, chair, numbers["out"])

    def step_in() -> None:
        corner = _by(ctx, chair, ROUND_ITS_FRONT_M)
        feet = before_seat(ctx.world, ctx.who, chair).position
        walking.shuffle(ctx.body, feet, ctx.world.set.yaw(chair), _paced(ctx, STEP_IN_S), corner)

    ctx.once("plan the chair", plan)
    draws = numbers["out"] > WORTH_MOVING_M
    return (
        go(ctx, "to the chair", lambda: _facing_it(ctx, chair, BEHIND_IT_M if draws else BESIDE_IT_M))
        and (not draws or _move_by_hand(ctx, chair, -numbers["out"], BESIDE_IT_M))
        and ctx.step("step in", step_in, lambda: not walking.is_shuffling(ctx.body))
    )


def pull_in(ctx: ActionContext, chair: str) -> bool:
    """The hands come up first, or the edge would meet them."""
    nearer_m = ctx.action.numbers.setdefault("nearer", _beyond_comfort_m(ctx, chair))
    moves = nearer_m > WORTH_MOVING_M
    ctx.once("hands up", lambda: find_table(ctx.world, ctx.who, chair, nearer_m * moves))
    return not moves or (
        ctx.pause("raising them", HANDS_UP_S)
        and ctx.step(
            "pull in", lambda: _scoot(ctx, chair, nearer_m), lambda: not walking.is_shuffling(ctx.body)
        )
    )


def push_back(ctx: ActionContext, name: str) -> bool:
    """As far as it must to rise, or as there is room."""
    chair = ctx.state.seat

    def scoot() -> None:
        if is_at_a_table(ctx, chair) and seats.is_sitting(ctx.body):
            tries_m = np.arange(_room_wanted_m(ctx, chair), WORTH_MOVING_M, -WORTH_MOVING_M)
            if back_m := next((float(it) for it in tries_m if _has_room_behind(ctx, chair, it)), 0.0):
                _scoot(ctx, chair, -back_m)

    def is_still() -> bool:
        return not walking.is_shuffling(ctx.body)

    return ctx.step(f"{name}: halt", lambda: None, is_still) and ctx.step(
        f"{name}: push back", scoot, is_still
    )


def tuck_in(ctx: ActionContext, chair: str) -> bool:
    """For someone who has just risen from it, if there is room to."""
    numbers = ctx.action.numbers

    def step_out() -> None:
        numbers["chair side"] = _free_side(ctx, chair, 0.0)
        beside, corner = _facing_it(ctx, chair, BESIDE_IT_M), _by(ctx, chair, ROUND_ITS_FRONT_M)
        walking.shuffle(ctx.body, beside.position, beside.facing or 0.0, _paced(ctx, STEP_IN_S), corner)

    if not ("step out" in ctx.action.steps or (is_at_a_table(ctx, chair) and _free_sides(ctx, chair, 0.0))):
        return True
    table = table_before(ctx.world, ctx.who, chair)
    in_m = numbers.setdefault("in", table.edge_m - TUCKED_M if table else 0.0)
    is_out = ctx.step("step out", step_out, lambda: not walking.is_shuffling(ctx.body))
    return is_out and _move_by_hand(ctx, chair, in_m, BEHIND_IT_M)


def draw_up_at_once(ctx: ActionContext, chair: str) -> None:
    """So that there is just room to sit at its table."""
    layout = ctx.world.set
    if is_at_a_table(ctx, chair) and (nearer_m := _beyond_comfort_m(ctx, chair)) < -WORTH_MOVING_M / 2:
        layout.place(
            layout.things[chair], layout.position(chair) + _ahead(ctx, chair) * nearer_m, layout.yaw(chair)
        )


def _move_by_hand(ctx: ActionContext, chair: str, forward_m: float, ends_m: Vec3) -> bool:
    """The hand that is nearer does it, or else the other."""
    layout, nearer = ctx.world.set, 1 - int(ctx.action.numbers["chair side"])
    move = _ahead(ctx, chair) * forward_m
    free = [side for side in (nearer, 1 - nearer) if not ctx.state.holding[side]][:1]

    def take_hold() -> None:
        ctx.scheduler.claim(ctx, [HANDS[side] for side in free])
        rail = layout.point_of(chair, CHAIR_TOP_RAIL._replace(x=-sign_of(nearer) * CHAIR_TOP_RAIL.x))
        eyes.glance_at(ctx.body, rail)
        for side in free:
            wrist, turn = hands.wrist_for(ctx.body, side, ON_THE_RAIL, rail, placement.heading(ctx.body))
            goal = hands.HandGoal(wrist, ctx.world.library.shape["cupped"], turn, _paced(ctx, REACH_S))
            contacts.hold(ctx.body, side, contacts.on_piece(layout.slots[chair], layout[chair]), goal)

    def step() -> None:
        end = _facing_it(ctx, chair, ends_m)
        walking.shuffle(ctx.body, end.position + move, end.facing or 0.0, _paced(ctx, DRAW_S))

    def let_go() -> None:
        ctx.scheduler.let_go_of_hands(ctx)
        ctx.action.parts = [part for part in ctx.action.parts if part not in HANDS]

    return (
        ctx.once("take hold", take_hold)
        and ctx.pause("reach for it", _paced(ctx, REACH_S) - walking.SETS_OFF_S)
        and ctx.once("step with it", step)
        and ctx.pause("set off", walking.SETS_OFF_S)
        and ctx.once("move it", lambda: layout.slide(chair, move, _paced(ctx, DRAW_S)))
        and ctx.pause("moving it", _paced(ctx, DRAW_S))
        and ctx.once("let go", let_go)
    )


def _scoot(ctx: ActionContext, chair: str, forward_m: float) -> None:
    layout, move, seconds = ctx.world.set, _ahead(ctx, chair) * forward_m, _paced(ctx, SCOOT_S)
    seats.slide_with(ctx.body, contacts.on_piece(layout.slots[chair], layout[chair]))
    feet_s, chair_s = (seconds, seconds) if forward_m > 0.0 else (seconds * it for it in FEET_DRAW_IN_FIRST)
    walking.shuffle(ctx.body, placement.steered_position(ctx.body) + move, layout.yaw(chair), feet_s)
    layout.slide(chair, move, chair_s)


def _room_wanted_m(ctx: ActionContext, chair: str) -> float:
    """How much further from the table it must be, to be stood in front of."""
    table = table_before(ctx.world, ctx.who, chair)
    return mark_ahead_m(ctx.world, ctx.who, chair) + STANDS_FROM_TABLE_M - table.edge_m if table else 0.0


def _beyond_comfort_m(ctx: ActionContext, chair: str) -> float:
    table = table_before(ctx.world, ctx.who, chair)
    return table.edge_m - SITS_FROM_TABLE_ARMS * placement.rig(ctx.body).arm_length if table else 0.0


def _free_side(ctx: ActionContext, chair: str, out_m: float) -> int:
    if not (sides := _free_sides(ctx, chair, out_m)):
        needs = f"It must come {out_m:.1f} m out from the table, and have 0.5 m clear at one side."
        raise ActionError("no_room", f'"{ctx.who}" has no room to get into "{chair}". {needs}')
    return sides[0]


def _free_sides(ctx: ActionContext, chair: str, out_m: float) -> list[int]:
    """The nearer first."""
    layout, here = ctx.world.set, placement.steered_position(ctx.body)
    drawn, boxes, free = _ahead(ctx, chair) * -out_m, layout.boxes_but(chair), []
    for side in range(2):
        spots = [_by(ctx, chair, BEHIND_IT_M, side), _by(ctx, chair, BESIDE_IT_M, side) + drawn]
        spots.append(spots[1] + _ahead(ctx, chair) * (ROUND_ITS_FRONT_M.z / 2))
        if (boxes.gaps(np.array(spots)[:, ::2]) > SQUEEZES_BY_M).all() and _has_room_behind(
            ctx, chair, out_m
        ):
            free.append(side)
    left_m = unrotate(yawed(layout.yaw(chair)), here - layout.position(chair)).x
    return sorted(free, key=lambda side: -sign_of(side) * left_m)


def _has_room_behind(ctx: ActionContext, chair: str, out_m: float) -> bool:
    layout = ctx.world.set
    back = np.array([layout.point_of(chair, Vec3(x, 0.0, -0.5)) for x in (-0.5, 0.0, 0.5)])
    swept = back - np.linspace(0.0, out_m, 6)[:, None, None] * np.array(_ahead(ctx, chair))
    return bool((layout.boxes_but(chair).gaps(swept[1:, :, ::2]) > LEGS_CLEAR_M).all())


def _by(ctx: ActionContext, chair: str, offset_m: Vec3, side: int | None = None) -> Vec3:
    sign = sign_of(int(ctx.action.numbers["chair side"]) if side is None else side)
    offset = LEFT * (sign * offset_m.x) + FORWARD * offset_m.z
    return ctx.world.set.position(chair) + rotate(yawed(ctx.world.set.yaw(chair)), offset)


def _facing_it(ctx: ActionContext, chair: str, offset_m: Vec3) -> Destination:
    heading = ctx.world.set.yaw(chair) - sign_of(int(ctx.action.numbers["chair side"])) * TURNED_TO_IT
    return Destination(_by(ctx, chair, offset_m), heading, seat=ctx.world.set.slots[chair])


def _ahead(ctx: ActionContext, chair: str) -> Vec3:
    return rotate(yawed(ctx.world.set.yaw(chair)), FORWARD)


def _paced(ctx: ActionContext, seconds: float) -> float:
    return seconds * ctx.action.numbers.setdefault(
        "slowness", 1.0 - QUICKER_BY_ENERGY * manner.energy(ctx.body)
    )
