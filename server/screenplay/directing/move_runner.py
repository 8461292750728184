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
    holds_s = HOLDS_S.get(move.verb, math.inf)
    id = f"{ID_PREFIX}move.{performance.serial}"
    give_up_s = now_s + REHEARSAL.timing.longest_move_s / min(ctx.stage.speed, 1.0)
    running = RunningMove(
        who, move.line, id, moves.cues_for(ctx, move), min(now_s + holds_s, give_up_s), give_up_s, place
    )
    if place and move.verb in ("look", "look_away", "feel"):
        performance.wait_until_s = max(performance.wait_until_s, now_s + REGISTERS_S)
    performance.running_moves.append(running)
    follow(ctx, running)


def follow(ctx: DirectorContext, running: RunningMove) -> None:
    performance = ctx.performance
    if ctx.now_s > running.give_up_s:
        ctx.fail(running.line, "blocked", f'"{running.who}" could not finish this move in time.')
        return _give_up(ctx, running)
    while running.steps and not running.waiting:
        step = running.steps[0]
        is_speaking = any(turn.speech.speaker == running.who for turn in performance.turns)
        is_second = next(it for it in performance.running_moves if it.who == running.who) is not running
        if (isinstance(step, cues.Exit) and is_speaking) or (is_second and cue_name(step) in VERBS):
            running.give_up_s += 1 / ctx.stage.rate
            return
        del running.steps[0]
        if isinstance(step, cues.Reach) and step.target in ctx.players():
            step = cues.Reach(running.who, *staging.touch_point(ctx, running.who, str(step.target)))
        running.waiting = cue_name(step) in VERBS
        if not ctx.give(replace(step, id=running.id) if running.waiting else step, line=running.line):
            return _give_up(ctx, running)
    if not running.waiting:
        performance.running_moves.remove(running)


def hear(ctx: DirectorContext, event: Event) -> None:
    running = next((running for running in ctx.performance.running_moves if running.id == event["id"]), None)
    if running and event["event"] == "cue.done":
        running.waiting = False
    elif running and event["event"] == "cue.failed":
        if event["reason"] != "interrupted":
            ctx.fail(running.line, event["reason"], event["error"])
        _give_up(ctx, running)


def drop(ctx: DirectorContext, running: RunningMove) -> None:
    ctx.performance.running_moves.remove(running)
    if running.who in ctx.world.actors:
        ctx.stage.scheduler.stop(
            running.who, SCRIPT, "the director", lambda action: action.cue.id == running.id
        )


def _give_up(ctx: DirectorContext, running: RunningMove) -> None:
    """One who cannot reach the door still leaves."""
    drop(ctx, running)
    if running.who in ctx.world.actors and running.steps and isinstance(running.steps[-1], cues.Exit):
        end_s = ctx.now_s + REHEARSAL.timing.longest_move_s
        off = RunningMove(running.who, running.line, f"{running.id}.off", running.steps[-1:], end_s, end_s)
        ctx.performance.running_moves.append(off)


def _come_through_the_door(ctx: DirectorContext, who: str) -> None:
    layout = ctx.world.set
    others = ctx.players()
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
    role = ctx.performance.role(move.who)
    number = ctx.performance.number
    if move.verb in (*moves.PLACING, "exit"):
        staging.before_a_move(ctx, move.who)
        role.placed_until = number + SPEECHES_PLACED
        role.averted = False
        # A walk to someone only starts the negotiation.
        if move.verb in ("walk", "run", "give", "touch") and move.target in ctx.world.actors:
            role.placed_until = number + 1
    if move.verb in moves.LOOKING:
        role.eyes_until = number + 1
