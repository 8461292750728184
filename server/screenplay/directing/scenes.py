"""Cut to a scene: strike the old set, build the new, and discover the actors in their places."""

from typing import NamedTuple

from msgspec.structs import replace

from common.names import actor_id
from motion.api import eyes
from server import cues
from server.screenplay.directing import blocking, entrances, inner_life
from server.screenplay.directing.context import CENTRE, DirectorContext
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL, settle_distance_m
from server.screenplay.directing.turns import rehearse_after
from server.screenplay.play import Move, Scene, Speech


class Tableau(NamedTuple):
    present: list[str]
    seated: dict[str, str]
    holders: dict[str, str]  # by prop


def open_scene(ctx: DirectorContext, place: Place) -> None:
    """Within a scene, the actors are found as the moves before that beat would have left them."""
    performance = ctx.performance
    is_first = performance.open_scene < 0
    if not is_first:
        strike(ctx)
    performance.open_scene, performance.next, performance.closing = place.scene, place, False
    performance.last_speakers = []
    performance.wait_until_s = ctx.now_s + REHEARSAL.timing.opening_s
    scene = ctx.scene
    to_come = scene.beats[place.beat :]
    performance.line = to_come[0].line if place.beat else scene.line
    ctx.tell("script.scene", line=scene.line, scene=place.scene + 1, heading=scene.heading)
    ctx.world.story.clear()
    ctx.give(scene.story, *scene.set)
    _discover(ctx, tableau(scene, place.beat))
    ctx.stage.cut |= not is_first
    rehearse_after(ctx, Place(place.scene, place.beat - 1))


def strike(ctx: DirectorContext) -> None:
    ctx.give(*(cues.Exit(actor=who) for who in ctx.players()))
    names = (actor_id(piece.name) for piece in reversed(ctx.scene.set))
    ctx.give(*(cues.Remove(name=name) for name in names if name in ctx.world.set.things))


def tableau(scene: Scene, beat: int) -> Tableau:
    present = dict.fromkeys(scene.present)
    seated = dict(scene.seated)
    holders = dict[str, str]()
    for done in scene.beats[:beat]:
        for move in done.moves if isinstance(done, Speech) else [done]:
            match move:
                case Move(verb="enter"):
                    present[move.who] = None
                case Move(verb="exit"):
                    present.pop(move.who, None)
                case Move(verb="take" | "give" | "put"):
                    holders[move.prop] = {"take": move.who, "give": move.target}.get(move.verb, "")
            if move.verb == "sit":
                seated[move.who] = move.target
            elif move.verb in ("stand", "walk", "run", "exit", "step_back"):
                seated.pop(move.who, None)
    return Tableau(list(present), seated, holders)


def _discover(ctx: DirectorContext, found: Tableau) -> None:
    world = ctx.world
    placed = []
    for who in found.present:
        if who not in world.actors:
            held = [prop for prop, holder in found.holders.items() if holder == who]
            kept = [prop for prop in ctx.scene.holding.get(who, ()) if prop not in found.holders]
            entrances.bring_on(ctx, who, list(CENTRE), [*kept, *held], 0.0, found.seated.get(who, ""))
    present = [who for who in found.present if who in world.actors]
    # Those whom a seat or the show has placed come first, and the others find their places by them.
    for who in present:
        character = ctx.character(who)
        if world.actors[who].seat:
            placed.append(who)
        elif character and character.entrance.position:
            ctx.give(cues.Cut(actor=who, position=character.entrance.position))
            placed.append(who)
    for who in present:
        inner_life.stir_undercurrent(ctx, who, _counterpart(ctx, who, present))
    for who in [who for who in present if who not in placed]:
        partner = _counterpart(ctx, who, placed or present)
        apart_m = settle_distance_m(ctx, who, partner) if partner else 0.0
        if placed:
            spot = blocking.spot_by(ctx, who, partner, apart_m, among=placed, start=CENTRE)
        else:
            spot = blocking.clear_spot(ctx, who, (CENTRE[0] - apart_m / 2, CENTRE[1]), among=[])
        ctx.give(cues.Cut(actor=who, position=list(spot)))
        placed.append(who)
    for who in present:
        _compose(ctx, who, _counterpart(ctx, who, present))


def _compose(ctx: DirectorContext, who: str, partner: str) -> None:
    character = ctx.character(who)
    if not ctx.world.actors[who].seat:
        open_deg = blocking.open_facing_deg(ctx.spot(who), ctx.spot(partner)) if partner else 0.0
        cut = cues.Cut(actor=who, facing=open_deg)
        written = character.entrance.facing if character else None
        ctx.give(cut if written is None or isinstance(written, str) else replace(cut, facing=written))
    if partner:
        ctx.give(cues.Look(actor=who, target=partner))
        eyes.let_feet_follow(ctx.world[who].body, False)
    ctx.world.settle(who)


def _counterpart(ctx: DirectorContext, who: str, among: list[str]) -> str:
    """The first of them with whom it will exchange a word."""
    others = [other for other in among if other != who]
    for beat in ctx.scene.beats[ctx.performance.next.beat :] if len(others) > 1 else ():
        if (
            isinstance(beat, Speech)
            and (other := {beat.speaker: beat.to, beat.to: beat.speaker}.get(who)) in others
        ):
            return str(other)
    return others[0] if others else ""
