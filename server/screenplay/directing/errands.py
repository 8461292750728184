"""Carry out a script's moves, step by step. One that fails is reported, and the play goes on."""

import math

from msgspec.structs import replace

from server.screenplay.directing import blocking, inner_life, moves, staging, wings
from server.screenplay.directing.floor import CENTRE, SCRIPT, StageFloor
from server.screenplay.directing.performance import ID_PREFIX, Errand
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import DOOR, Move
from server.stage import cues
from server.stage.actions.verbs import VERBS
from server.stage.cues import cue_name
from server.stage.frame import Event

# How long a move keeps the next speech waiting. People talk as they go. The other verbs are seen out.
HOLDS_S = {
    "enter": 1.8,
    "walk": 2.0,
    "run": 1.2,
    "step_back": 0.6,
    "turn": 0.5,
    "turn_away": 0.7,
    "gesture": 0.9,
}
HOLDS_S |= {"point": 0.6, "stand": 0.8, "sit": 3.0}
REGISTERS_S = 0.5  # a look or a feeling has the stage to itself for this long
SPEECHES_PLACED = 2  # for which the director leaves an actor where the script has put it


def begin(floor: StageFloor, move: Move, place: Place | None = None) -> None:
    """`place` is that of a move that is a beat of its own."""
    performance, who, now_s = floor.performance, move.who, floor.now_s
    if move.verb == "pause":
        performance.wait_until_s = max(performance.wait_until_s, now_s + move.amount)
        return
    if who not in floor.company.parts and move.verb == "enter":
        _come_through_the_door(floor, who)
    if who not in floor.company.parts:
        if move.verb != "exit":
            floor.fail(move.line, "gone", f'"{who}" is not on stage.')
        return
    _mind_the_script(floor, move)
    performance.serial += 1
    holds_s, id = HOLDS_S.get(move.verb, math.inf), f"{ID_PREFIX}move.{performance.serial}"
    give_up_s = now_s + REHEARSAL.timing.longest_move_s / min(floor.stage.speed, 1.0)
    errand = Errand(
        who, move.line, id, moves.cues_for(floor, move), min(now_s + holds_s, give_up_s), give_up_s, place
    )
    if place and move.verb in ("look", "look_away", "feel"):
        performance.wait_until_s = max(performance.wait_until_s, now_s + REGISTERS_S)
    performance.errands.append(errand)
    follow(floor, errand)


def follow(floor: StageFloor, errand: Errand) -> None:
    performance = floor.performance
    if floor.now_s > errand.give_up_s:
        floor.fail(errand.line, "blocked", f'"{errand.who}" could not finish this move in time.')
        return _give_up(floor, errand)
    while errand.steps and not errand.waiting:
        step = errand.steps[0]
        is_speaking = any(turn.speech.speaker == errand.who for turn in performance.turns)
        is_second = next(it for it in performance.errands if it.who == errand.who) is not errand
        if (isinstance(step, cues.Exit) and is_speaking) or (is_second and cue_name(step) in VERBS):
            errand.give_up_s += 1 / floor.stage.rate
            return
        del errand.steps[0]
        if isinstance(step, cues.Reach) and step.target in floor.players():
            step = cues.Reach(errand.who, *staging.touch_point(floor, errand.who, str(step.target)))
        errand.waiting = cue_name(step) in VERBS
        if not floor.give(replace(step, id=errand.id) if errand.waiting else step, line=errand.line):
            return _give_up(floor, errand)
    if not errand.waiting:
        performance.errands.remove(errand)


def hear(floor: StageFloor, event: Event) -> None:
    errand = next((errand for errand in floor.performance.errands if errand.id == event["id"]), None)
    if errand and event["event"] == "cue.done":
        errand.waiting = False
    elif errand and event["event"] == "cue.failed":
        if event["reason"] != "interrupted":
            floor.fail(errand.line, event["reason"], event["error"])
        _give_up(floor, errand)


def drop(floor: StageFloor, errand: Errand) -> None:
    floor.performance.errands.remove(errand)
    if errand.who in floor.company.parts:
        floor.stage.agenda.stop(errand.who, SCRIPT, "the director", lambda action: action.cue.id == errand.id)


def _give_up(floor: StageFloor, errand: Errand) -> None:
    """One who cannot reach the door still leaves."""
    drop(floor, errand)
    if errand.who in floor.company.parts and errand.steps and isinstance(errand.steps[-1], cues.Exit):
        give_up_s = floor.now_s + REHEARSAL.timing.longest_move_s
        floor.performance.errands.append(
            Errand(errand.who, errand.line, f"{errand.id}.off", errand.steps[-1:], give_up_s, give_up_s)
        )


def _come_through_the_door(floor: StageFloor, who: str) -> None:
    layout, others = floor.company.set, floor.players()
    x, _, z = layout.position(DOOR) if DOOR in layout.things else (CENTRE[0], 0, CENTRE[1])
    spot = blocking.doorway(floor, (float(x), float(z)))
    wings.bring_on(
        floor, who, list(spot), floor.scene.holding.get(who, ()), blocking.bearing_deg(spot, CENTRE)
    )
    for other in others if who in floor.company.parts else ():
        if len(others) == 1:
            inner_life.stir_undercurrent(floor, other, who)
            inner_life.stir_undercurrent(floor, who, other)
        if floor.performance.number >= floor.performance.role(other).eyes_until:
            staging.look_at(floor, other, who)


def _mind_the_script(floor: StageFloor, move: Move) -> None:
    """The director does not undo what the writer has just asked for."""
    role, number = floor.performance.role(move.who), floor.performance.number
    if move.verb in (*moves.PLACING, "exit"):
        staging.before_a_move(floor, move.who)
        role.placed_until, role.averted = number + SPEECHES_PLACED, False
        # A walk to someone only starts the negotiation.
        if move.verb in ("walk", "run", "give", "touch") and move.target in floor.company.parts:
            role.placed_until = number + 1
    if move.verb in moves.LOOKING:
        role.eyes_until = number + 1
