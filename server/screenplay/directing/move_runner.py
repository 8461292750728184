"""Carry out a script's moves, step by step. One that fails is reported, and the play goes on."""

import math

from msgspec.structs import replace

from server import cues
from server.cues import cue_name
from server.screenplay.directing import blocking, entrances, inner_life, moves, staging
from server.screenplay.directing.context import CENTRE, SCRIPT, DirectorContext
from server.screenplay.directing.performance import RunningMove
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import DOOR, ID_PREFIX, Move
from server.stage.frame import Event
from server.stage.verb_table import VERBS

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


def begin(ctx: DirectorContext, move: Move, place: Place | None = None) -> None:
    """`place` is that of a move that is a beat of its own."""
    performance, who, now_s = ctx.performance, move.who, ctx.now_s
    if move.verb == "pause":
        performance.wait_until_s = max(performance.wait_until_s, now_s + move.amount)
        return
    if who not in ctx.world.actors and move.verb == "enter":
        _come_through_the_door(ctx, who)
    if who not in ctx.world.actors:
        if move.verb != "exit":
            ctx.fail(move.line, "gone", f'"{who}" is not on stage.')
        return
    _mind_the_script(ctx, move)
    performance.serial += 1
    holds_s, id = HOLDS_S.get(move.verb, math.inf), f"{ID_PREFIX}move.{performance.serial}"
    give_up_s = now_s + REHEARSAL.timing.longest_move_s / min(ctx.stage.speed, 1.0)
    errand = RunningMove(
        who, move.line, id, moves.cues_for(ctx, move), min(now_s + holds_s, give_up_s), give_up_s, place
    )
    if place and move.verb in ("look", "look_away", "feel"):
        performance.wait_until_s = max(performance.wait_until_s, now_s + REGISTERS_S)
    performance.errands.append(errand)
    follow(ctx, errand)


def follow(ctx: DirectorContext, errand: RunningMove) -> None:
    performance = ctx.performance
    if ctx.now_s > errand.give_up_s:
        ctx.fail(errand.line, "blocked", f'"{errand.who}" could not finish this move in time.')
        return _give_up(ctx, errand)
    while errand.steps and not errand.waiting:
        step = errand.steps[0]
        is_speaking = any(turn.speech.speaker == errand.who for turn in performance.turns)
        is_second = next(it for it in performance.errands if it.who == errand.who) is not errand
        if (isinstance(step, cues.Exit) and is_speaking) or (is_second and cue_name(step) in VERBS):
            errand.give_up_s += 1 / ctx.stage.rate
            return
        del errand.steps[0]
        if isinstance(step, cues.Reach) and step.target in ctx.players():
            step = cues.Reach(errand.who, *staging.touch_point(ctx, errand.who, str(step.target)))
        errand.waiting = cue_name(step) in VERBS
        if not ctx.give(replace(step, id=errand.id) if errand.waiting else step, line=errand.line):
            return _give_up(ctx, errand)
    if not errand.waiting:
        performance.errands.remove(errand)


def hear(ctx: DirectorContext, event: Event) -> None:
    errand = next((errand for errand in ctx.performance.errands if errand.id == event["id"]), None)
    if errand and event["event"] == "cue.done":
        errand.waiting = False
    elif errand and event["event"] == "cue.failed":
        if event["reason"] != "interrupted":
            ctx.fail(errand.line, event["reason"], event["error"])
        _give_up(ctx, errand)


def drop(ctx: DirectorContext, errand: RunningMove) -> None:
    ctx.performance.errands.remove(errand)
    if errand.who in ctx.world.actors:
        ctx.stage.scheduler.stop(
            errand.who, SCRIPT, "the director", lambda action: action.cue.id == errand.id
        )


def _give_up(ctx: DirectorContext, errand: RunningMove) -> None:
    """One who cannot reach the door still leaves."""
    drop(ctx, errand)
    if errand.who in ctx.world.actors and errand.steps and isinstance(errand.steps[-1], cues.Exit):
        give_up_s = ctx.now_s + REHEARSAL.timing.longest_move_s
        ctx.performance.errands.append(
            RunningMove(errand.who, errand.line, f"{errand.id}.off", errand.steps[-1:], give_up_s, give_up_s)
        )


def _come_through_the_door(ctx: DirectorContext, who: str) -> None:
    layout, others = ctx.world.set, ctx.players()
    x, _, z = layout.position(DOOR) if DOOR in layout.things else (CENTRE[0], 0, CENTRE[1])
    spot = blocking.doorway(ctx, (float(x), float(z)))
    entrances.bring_on(
        ctx, who, list(spot), ctx.scene.holding.get(who, ()), blocking.bearing_deg(spot, CENTRE)
    )
    for other in others if who in ctx.world.actors else ():
        if len(others) == 1:
            inner_life.stir_undercurrent(ctx, other, who)
            inner_life.stir_undercurrent(ctx, who, other)
        if ctx.performance.number >= ctx.performance.role(other).eyes_until:
            staging.look_at(ctx, other, who)


def _mind_the_script(ctx: DirectorContext, move: Move) -> None:
    """The director does not undo what the writer has just asked for."""
    role, number = ctx.performance.role(move.who), ctx.performance.number
    if move.verb in (*moves.PLACING, "exit"):
        staging.before_a_move(ctx, move.who)
        role.placed_until, role.averted = number + SPEECHES_PLACED, False
        # A walk to someone only starts the negotiation.
        if move.verb in ("walk", "run", "give", "touch") and move.target in ctx.world.actors:
            role.placed_until = number + 1
    if move.verb in moves.LOOKING:
        role.eyes_until = number + 1
