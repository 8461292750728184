"""Cut to a scene: strike the old set, build the new, and discover the actors in their places."""

from typing import NamedTuple

from msgspec.structs import replace

from server.screenplay.directing import blocking, inner_life, wings
from server.screenplay.directing.floor import CENTRE, StageFloor
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL, settle_distance_m
from server.screenplay.directing.turns import rehearse_after
from server.screenplay.play import Move, Scene, Speech
from server.stage import cues
from server.stage.names import actor_id


class Tableau(NamedTuple):
    present: list[str]
    seated: dict[str, str]
    holders: dict[str, str]  # by prop


def open_scene(floor: StageFloor, place: Place) -> None:
    """Within a scene, the actors are found as the moves before that beat would have left them."""
    performance = floor.performance
    is_first = performance.open_scene < 0
    if not is_first:
        strike(floor)
    performance.open_scene, performance.next, performance.closing = place.scene, place, False
    performance.last_speakers, performance.wait_until_s = [], floor.now_s + REHEARSAL.timing.opening_s
    scene = floor.scene
    to_come = scene.beats[place.beat :]
    performance.line = to_come[0].line if place.beat else scene.line
    floor.tell("script.scene", line=scene.line, scene=place.scene + 1, heading=scene.heading)
    floor.company.story.clear()
    floor.give(scene.story, *scene.set)
    _discover(floor, tableau(scene, place.beat))
    floor.stage.cut |= not is_first
    rehearse_after(floor, Place(place.scene, place.beat - 1))


def strike(floor: StageFloor) -> None:
    floor.give(*(cues.Exit(actor=who) for who in floor.players()))
    names = (actor_id(piece.name) for piece in reversed(floor.scene.set))
    floor.give(*(cues.Remove(name=name) for name in names if name in floor.company.set.things))


def tableau(scene: Scene, beat: int) -> Tableau:
    present, seated, holders = dict.fromkeys(scene.present), dict(scene.seated), dict[str, str]()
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


def _discover(floor: StageFloor, found: Tableau) -> None:
    company, placed = floor.company, []
    for who in found.present:
        if who not in company.parts:
            held = [prop for prop, holder in found.holders.items() if holder == who]
            kept = [prop for prop in floor.scene.holding.get(who, ()) if prop not in found.holders]
            wings.bring_on(floor, who, list(CENTRE), [*kept, *held], 0.0, found.seated.get(who, ""))
    present = [who for who in found.present if who in company.parts]
    # Those whom a seat or the show has placed come first, and the others find their places by them.
    for who in present:
        character = floor.character(who)
        if company.parts[who].seat:
            placed.append(who)
        elif character and character.entrance.position:
            floor.give(cues.Cut(actor=who, position=character.entrance.position))
            placed.append(who)
    for who in present:
        inner_life.stir_undercurrent(floor, who, _counterpart(floor, who, present))
    for who in [who for who in present if who not in placed]:
        partner = _counterpart(floor, who, placed or present)
        apart_m = settle_distance_m(floor, who, partner) if partner else 0.0
        if placed:
            spot = blocking.spot_by(floor, who, partner, apart_m, among=placed, start=CENTRE)
        else:
            spot = blocking.clear_spot(floor, who, (CENTRE[0] - apart_m / 2, CENTRE[1]), among=[])
        floor.give(cues.Cut(actor=who, position=list(spot)))
        placed.append(who)
    for who in present:
        _compose(floor, who, _counterpart(floor, who, present))


def _compose(floor: StageFloor, who: str, partner: str) -> None:
    character = floor.character(who)
    if not floor.company.parts[who].seat:
        open_deg = blocking.open_facing_deg(floor.spot(who), floor.spot(partner)) if partner else 0.0
        cut = cues.Cut(actor=who, facing=open_deg)
        written = character.entrance.facing if character else None
        floor.give(cut if written is None or isinstance(written, str) else replace(cut, facing=written))
    if partner:
        floor.give(cues.Look(actor=who, target=partner))
        floor.company[who].body.attention.may_turn = False
    floor.company.settle(who)


def _counterpart(floor: StageFloor, who: str, among: list[str]) -> str:
    """The first of them with whom it will exchange a word."""
    others = [other for other in among if other != who]
    for beat in floor.scene.beats[floor.performance.next.beat :] if len(others) > 1 else ():
        if (
            isinstance(beat, Speech)
            and (other := {beat.speaker: beat.to, beat.to: beat.speaker}.get(who)) in others
        ):
            return str(other)
    return others[0] if others else ""
