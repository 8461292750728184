"""Kneeling, crouching, sitting on the floor, lying and leaning."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from common.names import actor_id
from motion.api import manner, placement, seats, supports, weigh
from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, UP, Vec3
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import LEGS, ActionError
from server.stage.state.world import World
from server.stage.verbs import floor_room, sit
from server.stage.verbs.floor_room import Berth
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.seat_places import support_of
from server.stage.verbs.using import require_shape
from server.stage.verbs.walk import get_up

WAY_IN_M = 0.35
SPRAWLS_M = 0.6  # a body that reaches further from its root is walked round as furniture is
MATTRESS_GIVES_M = 0.009
AS_IT_STANDS = {"at": None, "id": None, "queue": False}
ON_ONE_KNEE = {
    "always": 0.5,
    "dominant": 0.5,
    "buoyant": 0.5,
    "heavy": -2.0,
    "guarded": -1.0,
    "sobbing": -2.0,
}
# For each `by`, its way on a top and on a wall, and how much each mood likes it.
LEANS = {
    "hands": (
        ("hands_on_top", "hand_on_wall"),
        {"always": 1.0, "forceful": 9.0, "heavy": 6.0, "winded": 9.0},
    ),
    "elbows": (
        ("elbows_on_top",),
        {"always": 1.5, "tired": 4.0, "drunk": 4.0, "drawn": 2.0, "forceful": -3.0},
    ),
    "hip": (
        ("hip_to_top", "side_to_wall"),
        {"always": 0.7, "slack": 1.0, "displaying": 1.0, "stirred": -0.6},
    ),
    "back": (
        ("back_to_top", "back_to_wall"),
        {"always": 1.0, "guarded": 6.0, "retreating": 3.0, "tired": 2.0},
    ),
}


def sit_anywhere(ctx: ActionContext, cue: cues.Sit) -> bool:
    if not _means_the_floor(ctx.world, cue.on):
        return sit.sit(ctx, cue.on)
    if cue.against is None:
        return _on_the_floor(ctx, cue, "sit")
    return _against(ctx, cue, places.require(ctx.world, cue.against), ["sit_against"])


def kneel(ctx: ActionContext, cue: cues.Kneel) -> bool:
    if "knees" not in ctx.action.numbers:
        by_mood = 1 if ctx.dice("knees").random() < weigh(ON_ONE_KNEE, manner.qualities(ctx.body)) else 2
        already = {"kneel_on_one": 1, "kneel": 2}.get(supports.way_of(ctx.body))
        ctx.action.numbers["knees"] = cue.knees or already or by_mood
    if ctx.action.numbers["knees"] == 1:
        return _on_the_floor(ctx, replace(cue, knees=1), "kneel_on_one")
    return _on_the_floor(ctx, replace(cue, knees=2), "kneel")


def crouch(ctx: ActionContext, cue: cues.Crouch) -> bool:
    return _on_the_floor(ctx, cue, "crouch")


def lie(ctx: ActionContext, cue: cues.Lie) -> bool:
    if _means_the_floor(ctx.world, cue.on):
        return _on_the_floor(ctx, cue, "lie")
    bed = actor_id(cue.on)
    require_shape(ctx, bed, "bed", advice="Lie on a bed, or on the floor.")
    ctx.action.thing = bed
    if supports.way_of(ctx.body) and ctx.state.seat == bed:
        return supports.is_settled(ctx.body)
    return sit.sit(ctx, bed) and _settle(ctx, cue, "lie_on_top", 0, bed, MATTRESS_GIVES_M)


def lean(ctx: ActionContext, cue: cues.Lean) -> bool:
    if "by" not in ctx.action.numbers:
        name, asked = places.require(ctx.world, cue.on), [cue.by] if cue.by else list(LEANS)
        fitting = [by for by in asked if _that_fit(ctx, name, list(LEANS[by][0]))]
        likings = [weigh(LEANS[by][1], manner.qualities(ctx.body)) + 1e-6 for by in fitting]
        if not fitting:
            raise _wrong_height(ctx, name, [way for by in asked for way in LEANS[by][0]])
        kept = [
            by for by in fitting if ctx.state.support == name and supports.way_of(ctx.body) in LEANS[by][0]
        ]
        ctx.action.numbers["by"] = list(LEANS).index((kept or ctx.dice("by").choices(fitting, likings))[0])
    by = list(LEANS)[int(ctx.action.numbers["by"])]
    held = replace(cue, by=by)
    return _against(ctx, held, places.require(ctx.world, cue.on), list(LEANS[by][0]))


def _means_the_floor(world: World, name: str) -> bool:
    thing = world.set.things.get(actor_id(name))
    return actor_id(name) == cues.FLOOR and not (thing and thing.kind == "seat")


def _on_the_floor(ctx: ActionContext, cue: cues.PostureCue, way: str) -> bool:
    """From one such posture it goes straight to another, if there is room."""

    def stays_down() -> None:
        on_bare_floor = supports.is_on_bare_floor(ctx.body) and not seats.is_on_a_seat(ctx.body)
        ctx.action.steps["in its place"] = on_bare_floor and floor_room.has_room_here(ctx, way)

    def find() -> Berth:
        if berth := floor_room.on_the_floor(ctx, way):
            return berth
        aside_m, behind_m, ahead_m = supports.room_m(ctx.body, way)
        needs = f"It takes a clear floor of {2 * aside_m:.1f} by {behind_m + ahead_m:.1f} m"
        raise ActionError("no_room", f'"{ctx.who}" has no room to {ctx.action.kind}. {needs}.')

    ctx.once("look round", stays_down)
    there = ctx.action.steps["in its place"] or (get_up(ctx) and _go_to(ctx, find))
    return there and _settle(ctx, cue, way, ctx.lead_side, "")


def _against(ctx: ActionContext, cue: cues.PostureCue, name: str, ways: list[str]) -> bool:
    if not (fitting := _that_fit(ctx, name, ways)):
        raise _wrong_height(ctx, name, ways)
    way, layout = fitting[0], ctx.world.set
    if (supports.way_of(ctx.body), ctx.state.support) == (way, name):
        return supports.is_settled(ctx.body)
    if ctx.has_moved("support", layout.position(name)) or "settle" in ctx.action.steps:
        ctx.scheduler.start_again(ctx)
        return _against(ctx, cue, name, ways)
    # It talks with the hand that is not on the support.
    side = ctx.lead_side ^ (supports.ways()[way].face == "beside")

    def find() -> Berth:
        if berth := floor_room.against(ctx, way, name, side):
            return berth
        raise ActionError(
            "no_room", f'"{ctx.who}" has no room at "{name}": every side of it is taken or blocked.'
        )

    return get_up(ctx) and _go_to(ctx, find, layout.slots[name]) and _settle(ctx, cue, way, side, name)


def _top_m(ctx: ActionContext, name: str) -> float:
    layout = ctx.world.set
    return layout.position(name).y + layout.things[name].size[1] - placement.position(ctx.body).y


def _that_fit(ctx: ActionContext, name: str, ways: list[str]) -> list[str]:
    ranges_m = {way: supports.heights_m(ctx.body, way) for way in ways}
    return [way for way, (least_m, most_m) in ranges_m.items() if least_m <= _top_m(ctx, name) <= most_m]


def _wrong_height(ctx: ActionContext, name: str, ways: list[str]) -> ActionError:
    ranges_m = sorted(supports.heights_m(ctx.body, way) for way in ways)
    tops, walls = ([it for it in ranges_m if (it[1] < cues.FLOOR_M) == is_top] for is_top in (True, False))
    needs = [f"{tops[0][0]:.2f} to {max(most for _, most in tops):.2f} m"] if tops else []
    needs += [f"{walls[0][0]:.2f} m or more"] if walls else []
    high = f'"{name}" is {_top_m(ctx, name):.2f} m high'
    return ActionError("unsuitable", f'{high}. To rest on it so, "{ctx.who}" needs {", or ".join(needs)}.')


def _go_to(ctx: ActionContext, find: Callable[[], Berth], piece: int = -1) -> bool:
    numbers = ctx.action.numbers

    def choose() -> Vec3:
        berth = find()
        numbers["heading"], numbers["way out"] = berth.heading, berth.way_out
        return berth.position

    def destination() -> Destination:
        position = ctx.first("place", choose)
        way_in = position + rotate(yawed(numbers["way out"]), FORWARD) * WAY_IN_M if piece >= 0 else None
        return Destination(position, numbers["heading"], seat=piece, way_in=way_in)

    return go(ctx, "to the place", destination)


def _settle(
    ctx: ActionContext, cue: cues.PostureCue, way: str, side: int, name: str, gives_m: float = 0.0
) -> bool:
    def lower() -> None:
        ctx.scheduler.let_go_of_reaches(ctx)
        support = support_of(ctx.world, name) if name else None
        supports.take(ctx.body, way, side, support and support._replace(size=support.size - UP * gives_m))
        ctx.state.posture, ctx.state.support = replace(cue, **AS_IT_STANDS), name
        here, heading = placement.steered_position(ctx.body), placement.steered_heading(ctx.body)
        room = floor_room.room_of(ctx, way, np.array([here[::2]]), np.array([heading]))
        ctx.world.set.lay_body(
            ctx.state.slot, room if max(supports.room_m(ctx.body, way)) > SPRAWLS_M else None
        )
        for who, state in ctx.world.actors.items():
            if any(LEGS in action.parts for action in state.actions) and who != ctx.who:
                ctx.scheduler.rouse(who)  # its path may be closed

    return ctx.step("settle", lower, lambda: supports.is_settled(ctx.body))
