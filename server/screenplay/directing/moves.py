"""What each move of a script comes to, as cues."""

import math

from affect.mind.state import Spot
from server import cues
from server.screenplay.directing import blocking, staging
from server.screenplay.directing.context import CENTRE, DirectorContext
from server.screenplay.directing.proposals import REHEARSAL, settle_distance_m
from server.screenplay.play import DOOR, Move

SPACE = REHEARSAL.space
STEP_BACK_M, PACING_M, TOUCHING_M = 0.8, 1.2, 0.68
THINKING_S, TOUCH_S, EVENT_S = 2.0, 0.8, 0.6
USUAL_FEELING = 0.6
PLACING = (
    "walk",
    "run",
    "step_back",
    "turn",
    "turn_away",
    "sit",
    "take",
    "put",
    "give",
    "drink",
    "eat",
    "touch",
)
LOOKING = ("look", "look_away", "turn_away", "turn")


def cues_for(ctx: DirectorContext, move: Move) -> list[cues.AnyCue]:
    """To be given one after another. The mover is on stage."""
    who, target, world = move.who, move.target, ctx.world
    other = target if target in world.actors else ctx.nearest(who)
    here = ctx.spot(who)
    match move.verb:
        case "enter":
            apart_m = (
                settle_distance_m(ctx, who, other) * SPACE.at_an_entrance if other and not target else 0.0
            )
            goal = "" if target == DOOR else target or other
            return _walk(ctx, who, goal, cues.Walk, CENTRE, min(apart_m, SPACE.furthest_entrance_m))
        case "exit":
            return [cues.Look(who), cues.Walk(who, DOOR), cues.Exit(who)]
        case "walk" | "run":
            aside = here[0] - math.copysign(PACING_M, ctx.spot(other)[0] - here[0] if other else here[0])
            return _walk(ctx, who, target, cues.Run if move.verb == "run" else cues.Walk, (aside, here[1]))
        case "step_back":
            there = _spot_of(ctx, target or other) or blocking.ahead(here, 0.0, 1.0)
            back = blocking.ahead(here, blocking.bearing_deg(there, here), STEP_BACK_M)
            spot = blocking.clear_spot(ctx, who, back, ctx.players())
            return [
                cues.Walk(
                    who, cues.on_the_floor(spot), staging.STEP_M_S, blocking.open_facing_deg(spot, there)
                )
            ]
        case "sit":
            return [cues.Sit(who, target)]
        case "stand":
            return [cues.Stand(who)]
        case "turn":
            there = _spot_of(ctx, target or other) or blocking.ahead(here, 0.0, 1.0)
            look = cues.Look(who, target or other or None)
            turn = cues.Turn(who, blocking.open_facing_deg(here, there))
            return [look] if world.actors[who].seat else [look, turn]
        case "turn_away" | "look_away":
            turns = move.verb == "turn_away" and not world.actors[who].seat
            ctx.performance.role(who).averted |= turns
            staging.look_away(ctx, who, other)
            there = _spot_of(ctx, target or other) or (here[0] - 1.0, here[1])
            return [cues.Turn(who, blocking.averted_facing_deg(here, there))] if turns else []
        case "look":
            return [cues.Look(who, target or other or None)]
        case "point":
            return [cues.Point(who, target or other or DOOR)]
        case "touch":
            near = _walk(ctx, who, target, cues.Walk, here, TOUCHING_M) if target in world.actors else []
            return [*near, cues.Reach(who, target), cues.Wait(who, TOUCH_S), cues.Release(who)]
        case "take":
            return [] if move.prop in world.actors[who].holding else [cues.Take(who, move.prop)]
        case "put":
            fetch = (
                [] if not move.prop or move.prop in world.actors[who].holding else [cues.Take(who, move.prop)]
            )
            return [*fetch, cues.Put(who, target or None, move.prop or None)]
        case "give":
            return [cues.Give(who, target or other, move.prop or None)]
        case "drink":
            return [cues.Drink(who, move.prop)]
        case "eat":
            return [cues.Eat(who, move.prop)]
        case "gesture":
            return [cues.Gesture(who, move.name)]
        case "think":
            return [cues.Think(who, move.amount or THINKING_S)]
        case "feel":
            return [cues.Feel(who, move.name, move.amount or USUAL_FEELING, target=target or None)]
        case "mask":
            return [cues.Mask(who, move.name or None, target or None)]
        case "event":
            return [cues.Event(move.name, who, target or None, move.prop or None), cues.Wait(who, EVENT_S)]
        case "pause":
            return []


def _spot_of(ctx: DirectorContext, name: str) -> Spot | None:
    if name in ctx.world.actors:
        return ctx.spot(name)
    if name not in ctx.world.set.things:
        return None
    x, _, z = ctx.world.set.position(name)
    return float(x), float(z)


def _walk(
    ctx: DirectorContext,
    who: str,
    target: str,
    kind: type[cues.Walk | cues.Run],
    otherwise: Spot,
    apart_m: float = 0.0,
) -> list[cues.AnyCue]:
    """To an actor, the director chooses the spot."""
    if target and target not in ctx.world.actors:
        return [kind(who, target)]
    if not target:
        return [kind(who, list(blocking.clear_spot(ctx, who, otherwise, ctx.players())), facing=0.0)]
    here, there = ctx.spot(who), ctx.spot(target)
    # To cross to someone is to come nearer, even to a foe.
    nearer_m = max(math.dist(here, there) - PACING_M / 2, SPACE.nearest_m)
    apart_m = apart_m or min(settle_distance_m(ctx, who, target), nearer_m)
    spot = blocking.spot_by(ctx, who, target, apart_m, ctx.players())
    return [cues.Look(who, target), kind(who, list(spot), facing=blocking.open_facing_deg(spot, there))]
