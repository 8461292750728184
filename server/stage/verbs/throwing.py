"""Throwing a prop, catching it, and letting one fall."""

import math
from typing import NamedTuple

import numpy as np

from common.names import actor_id
from motion.api import (
    contacts,
    eyes,
    hand_goals,
    hands,
    manner,
    placement,
    seats,
    supports,
    touch,
    walking,
    weigh,
)
from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import ORIGIN, UP, Vec3, across, heading_to, sided, unit
from motion.rig.skeleton import UPPER_ARM, on_side, sign_of
from motion.world.flight import Arc, velocity_to
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.falling import let_fly, middle_of
from server.stage.set.layout import WALL_M
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs import joint
from server.stage.verbs.reach import choose_hand
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.take_put import hand_for_prop, hold, pick_up, require_held, require_small
from server.stage.verbs.using import accompany, be_noticed, is_due
from server.stage.verbs.walk import get_up


class HandPlace(NamedTuple):
    """[outward, up, forward], from the shoulder in arm lengths."""

    at: Vec3
    fingers: Vec3
    back: Vec3


class WayOfThrowing(NamedTuple):
    """The hand swings from the first place towards the second, and lets go on the way."""

    drawn_back: HandPlace
    thrown: HandPlace
    elbow: Vec3
    wind_up_s: float
    swing_s: float
    lets_go_at: float  # a share of the swing
    gesture: str
    flight_s_per_root_m: float
    furthest_m: float


UNDERARM = WayOfThrowing(
    HandPlace(Vec3(0.28, -0.88, -0.12), Vec3(0.0, -1.0, 0.1), Vec3(0.6, 0.0, -0.8)),
    HandPlace(Vec3(0.1, -0.3, 0.88), Vec3(0.0, 0.15, 1.0), Vec3(0.6, -0.8, 0.1)),
    Vec3(0.35, -0.7, -0.6), 0.75, 0.48, 0.6, "toss", 0.46, 10.0,
)  # fmt: skip
OVERARM = WayOfThrowing(
    HandPlace(Vec3(0.55, 0.5, -0.2), Vec3(0.0, 0.9, -0.45), Vec3(0.5, -0.3, -0.8)),
    HandPlace(Vec3(-0.05, -0.02, 1.15), Vec3(-0.2, 0.0, 1.0), Vec3(0.35, 0.95, 0.0)),
    Vec3(0.9, -0.45, 0.0), 0.75, 0.36, 0.55, "hurl", 0.2, 30.0,
)  # fmt: skip
ASIDE = HandPlace(Vec3(0.75, -0.6, 0.2), Vec3(0.7, -0.2, 0.7), Vec3(0.5, 0.4, -0.6))
THROWS_HARD = {"always": -0.35, "forceful": 1.0}
NEAREST_M, FOLLOWS_THROUGH_S, SEATED_WITHIN, TURNED_FROM_IT = 0.9, 0.7, math.radians(70), math.radians(12)
CAUGHT_AT_ARMS, GIVES_ARMS, GIVES_S, READY_S = Vec3(0.05, -0.35, 0.72), Vec3(0.0, -0.16, -0.2), 0.35, 0.7
STRIKES_M, REBOUNDS_M_S, FLINCHES_BEFORE_S, OPENS_S = Vec3(0.0, -0.12, 0.2), 0.9, 0.2, 0.7
LOOK_AGAIN_S, WATCHES_S = 0.1, 3.5


def parts_to_throw(ctx: ActionContext, cue: cues.Throw) -> list[str]:
    parts = hand_for_prop(ctx, cue)
    require_small(ctx, ctx.action.prop)
    return [LEGS, *parts]


def throw(ctx: ActionContext, cue: cues.Throw) -> bool:
    world, numbers, prop, side = ctx.world, ctx.action.numbers, ctx.action.prop, ctx.action.side
    if "let fly" not in ctx.action.steps:
        if not pick_up(ctx, prop):
            return False
        require_held(ctx, prop)
    ctx.once("plan", lambda: _plan(ctx, cue))
    arm, target = OVERARM if numbers["hard"] else UNDERARM, ctx.first("target", lambda: _aim(ctx, cue))
    victim = (
        actor_id(cue.target) if isinstance(cue.target, str) and actor_id(cue.target) in world.actors else ""
    )

    def wind_up() -> None:
        _send(ctx, arm.drawn_back, target, arm.wind_up_s, arm.elbow)
        accompany(ctx, arm.gesture)
        eyes.glance_at(ctx.body, target, arm.wind_up_s + arm.swing_s + FOLLOWS_THROUGH_S)

    def release() -> None:
        start, catcher = middle_of(world.set, prop), joint.other_part(ctx)
        caught = catcher and catcher.action.points.get("catch")
        end = Vec3(*caught) if caught else _aim(ctx, cue)
        numbers["flight"] = arm.flight_s_per_root_m * math.sqrt(max(math.dist(start, end), NEAREST_M / 2))
        world.drop(prop, fall=False)
        if victim and not world.set.walls_around(end).crossed(*np.array([start, end])[:, ::2]).any():
            back = unit(across(start - end, UP)) * (0.0 if caught else REBOUNDS_M_S)
            let_fly(world.set, prop, back, Arc(end, numbers["flight"]))
            if catcher and caught:
                catcher.action.numbers["arrives_s"] = ctx.acted_s + numbers["flight"]
                ctx.scheduler.rouse(catcher.who)
        else:
            let_fly(world.set, prop, velocity_to(start, end, numbers["flight"]))

    def flinch() -> None:
        if victim and numbers["hard"]:
            ctx.scheduler.add(cues.Gesture(victim, "flinch"), reports=False).line = "deed"
            ctx.scheduler.rouse(victim)

    return (
        _face(ctx, target)
        and ctx.pause("let them be ready", READY_S * bool(ctx.action.partner))
        and ctx.once("wind up", wind_up)
        and ctx.pause("winding up", arm.wind_up_s)
        and ctx.once("swing", lambda: _send(ctx, arm.thrown, target, arm.swing_s, arm.elbow, "open"))
        and ctx.pause("swinging", arm.swing_s * arm.lets_go_at)
        and ctx.once("let fly", release)
        and ctx.pause("flying", numbers["flight"] - FLINCHES_BEFORE_S)
        and ctx.once("flinch", flinch)
        and ctx.once("drop the arm", lambda: hands.free(ctx.body, side))
        and ctx.pause("arriving", FLINCHES_BEFORE_S)
        and (not (victim and numbers["hard"]) or be_noticed(ctx))
        and ctx.pause("follow through", FOLLOWS_THROUGH_S)
    )


def _plan(ctx: ActionContext, cue: cues.Throw) -> None:
    world, name = ctx.world, actor_id(cue.target) if isinstance(cue.target, str) else ""
    if name == ctx.action.prop:
        raise ActionError("unsuitable", f'"{name}" cannot be thrown at itself.')
    apart_m = math.dist(places.spot(world, ctx.who)[::2], places.spot(world, cue.target)[::2])
    by_mood = weigh(THROWS_HARD, manner.qualities(ctx.body)) > 0.0 or apart_m > UNDERARM.furthest_m
    hard = ctx.action.numbers["hard"] = by_mood if cue.hard is None else cue.hard
    if apart_m > (furthest_m := (OVERARM if hard else UNDERARM).furthest_m):
        raise ActionError(
            "out_of_reach", f"It is {apart_m:.0f} m away, and such a throw goes {furthest_m:g} m."
        )
    if name in world.actors and apart_m < NEAREST_M:
        raise ActionError(
            "no_room", f'"{name}" is too near to throw to. Have "{ctx.who}" step back, or "give" it.'
        )
    hands.free(ctx.body, ctx.action.side)
    if name in world.actors and not (hard or all(world.actors[name].holding)):
        joint.invite(ctx, name, "catch", cues.Throw(name, ctx.who))


def _aim(ctx: ActionContext, cue: cues.Throw) -> Vec3:
    """Just short of someone's chest, or else on a top or the floor."""
    world = ctx.world
    if isinstance(cue.target, str) and (name := places.require(world, cue.target)) in world.actors:
        chest = touch.shoulders(world[name].body)
        return chest + rotate(yawed(heading_to(chest, places.spot(world, ctx.who))), STRIKES_M)
    if isinstance(cue.target, str) and world.set.things[actor_id(cue.target)].size[1] > WALL_M:
        return places.sight(world, cue.target, 0.0)
    return places.on_surface(world, cue.target) + UP * (world.held(ctx.action.prop).size[1] / 2)


def _face(ctx: ActionContext, target: Vec3) -> bool:
    """Someone who is sitting stays so, unless it is behind them."""
    heading = heading_to(placement.position(ctx.body), target)
    stays = seats.is_sitting(ctx.body) and abs(wrap(heading - placement.heading(ctx.body))) < SEATED_WITHIN
    stays = stays and not supports.way_of(ctx.body) and not ctx.action.numbers["hard"]

    def turned() -> Destination:
        here = ctx.first("here", lambda: walking.stopping_place(ctx.body))
        return Destination(here, heading_to(here, target) + sign_of(ctx.action.side) * TURNED_FROM_IT)

    if ctx.action.numbers.setdefault("stays", stays):
        return True
    return get_up(ctx, "rise with it") and go(ctx, "face it", turned)


def _send(
    ctx: ActionContext, place: HandPlace, target: Vec3, seconds: float, elbow: Vec3, shape: str = "cupped"
) -> None:
    side, here = ctx.action.side, touch.shoulders(ctx.body)
    shoulder = ctx.first("shoulder", lambda: placement.joint_position(ctx.body, on_side(UPPER_ARM, side)))
    facing, at = heading_to(here, target), sided(place.at, sign_of(side)) * placement.rig(ctx.body).arm_length
    contact = hands.Contact(place.fingers, place.back, ORIGIN)
    wrist, turn = hands.wrist_for(ctx.body, side, contact, shoulder + rotate(yawed(facing), at), facing)
    goal = hands.HandGoal(wrist, ctx.world.library.shape[shape], turn, seconds)
    contacts.hold(ctx.body, side, contacts.STAGE, goal, elbow)


def parts_to_catch(ctx: ActionContext, cue: cues.Throw) -> list[str]:
    ctx.action.side = choose_hand(ctx, None, None)
    return [HANDS[ctx.action.side]]


def catch(ctx: ActionContext, cue: cues.Throw) -> bool:
    """The other half of a gentle throw. The hand waits for it, and gives as it lands."""
    body, side, prop, numbers = ctx.body, ctx.action.side, ctx.action.prop, ctx.action.numbers
    thrower = joint.other_part(ctx)
    if ctx.state.holding[side] not in ("", prop) or not (thrower or "arrives_s" in numbers):
        return True
    there, arm_m = places.spot(ctx.world, cue.target), placement.rig(body).arm_length
    turn = yawed(heading_to(touch.shoulders(body), there))

    def send(offset_arms: Vec3, closed: bool, seconds: float) -> Vec3:
        shoulder = ctx.first("shoulder", lambda: placement.joint_position(body, on_side(UPPER_ARM, side)))
        middle, held = (
            shoulder + rotate(turn, sided(offset_arms, sign_of(side))) * arm_m,
            ctx.world.held(prop),
        )
        goal = hand_goals.to_grasp(body, side, held, middle - UP * (held.size[1] / 2), closed, 0.5)
        contacts.hold(body, side, contacts.STAGE, goal._replace(move_s=seconds))
        return middle

    def take_it() -> None:
        hold(ctx, prop)
        send(CAUGHT_AT_ARMS + GIVES_ARMS, True, GIVES_S)

    ctx.once("turn", lambda: walking.face_if_idle(body, there))
    ctx.once("see it", lambda: eyes.glance_at(body, places.sight(ctx.world, cue.target, 0.0), WATCHES_S))
    if "arrives_s" not in numbers:
        ctx.look_again_in(LOOK_AGAIN_S)
        is_facing = (
            abs(wrap(heading_to(touch.shoulders(body), there) - placement.heading(body))) < SEATED_WITHIN
        )
        if thrower and "wind up" in thrower.action.steps and is_facing and not walking.progress(body).walking:
            ctx.first("catch", lambda: send(CAUGHT_AT_ARMS, False, READY_S))
        return False
    places.require(ctx.world, prop)
    return is_due(ctx, "arrives_s") and ctx.once("take it", take_it) and ctx.pause("give", GIVES_S)


def drop(ctx: ActionContext, cue: cues.Drop) -> bool:
    """Someone who is down holds it clear of their lap first."""
    prop = ctx.action.prop
    if "let go" not in ctx.action.steps:
        require_held(ctx, places.require(ctx.world, prop))
    aside = ctx.action.numbers.setdefault("aside", seats.is_down(ctx.body) and len(ctx.action.sides) == 1)
    ahead = touch.shoulders(ctx.body) + placement.steered_ahead(ctx.body)

    def let_go() -> None:
        for side in ctx.action.sides:
            hands.open_where_it_is(ctx.body, side)
        ctx.world.drop(prop, fall=True)
        eyes.glance_at(ctx.body, ctx.world.set.footing(prop), 2 * OPENS_S)

    if aside and not (
        ctx.once("hold it out", lambda: _send(ctx, ASIDE, ahead, OPENS_S, ORIGIN))
        and ctx.pause("out", OPENS_S)
    ):
        return False
    return ctx.once("let go", let_go) and ctx.pause("open", OPENS_S * (not walking.is_stepping(ctx.body)))
