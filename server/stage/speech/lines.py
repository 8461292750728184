"""How lines come and go: the `say`, `append` and `hush` cues, and lines that begin before their cue."""

from common.names import actor_id
from server import cues
from server.stage.scheduler import ActionContext, ActorContext, Scheduler
from server.stage.speech import chunks, listening
from server.stage.speech.speaking import leave_feeling, report
from server.stage.speech.voice_requests import rehearsal
from server.stage.state.action import Action, ActionError
from server.stage.state.line import Line
from voice.markup import plain, read_words, sentences


def look_ahead(scheduler: Scheduler) -> None:
    voice_queue, tick = scheduler.stage.voice_queue, scheduler.stage.tick
    for cue in voice_queue.to_rehearse(tick):
        rehearse(scheduler, cue)
    for due_tick, cue in voice_queue.to_begin(tick, scheduler.world.actors):
        ctx = ActorContext(scheduler, actor_id(cue.actor))
        _new_line(ctx, cue, due_tick).early = True
        scheduler.rouse(ctx.who)


def rehearse(scheduler: Scheduler, cue: cues.Say) -> None:
    """Have the engine start on the first sentence."""
    if (who := actor_id(cue.actor)) in scheduler.world.actors and not (cue.audio or cue.open):
        first = sentences(read_words(cue.text))[0]
        scheduler.stage.voice_queue.voices.prepare(rehearsal(scheduler.world, who, cue, first))


def take_up(ctx: ActionContext, cue: cues.Say) -> None:
    """Give a new `say` its line, at once, so that text can be added while it waits for its turn."""
    tick = ctx.stage.tick
    begun = (line for line in ctx.state.lines if line.early and (line.due_tick, line.cue) == (tick, cue))
    if not (line := next((line for line in begun if not _action_of(ctx, line)), None)):
        line = _new_line(ctx, cue, tick)
        rehearse(ctx.scheduler, cue)
    ctx.action.line = line.utterance


def say(ctx: ActionContext, cue: cues.Say) -> bool:
    """The line does the rest, and ends the action."""
    line = _line_of(ctx)
    if not line.has_voice:
        line.has_voice = True
        if not line.early:
            line.due_tick = ctx.stage.tick
            line.order_tick = ctx.stage.tick + 1
            line.partner = _partner(ctx, cue)
    return False


def close(ctx: ActionContext, error: ActionError | None) -> None:
    line = _line_of(ctx)
    spoken_s = max(min(ctx.now_s, line.end_s) - line.start_s, 0.0) if line.started else 0.0
    count = sum(middle_s <= ctx.now_s for middle_s in line.middles_s) if line.started else 0
    event = "speech.cancelled" if error else "speech.finished"
    report(ctx, line, event, spoken=plain(line.words[:count]), seconds=round(spoken_s, 3))
    leave_feeling(ctx, line)
    if error:
        _silence(ctx, line)
    else:
        ctx.state.lines.remove(line)
    if line.started and line.partner in ctx.world.actors:
        listening.await_reply(ctx, line.partner)


def drop_unwanted(ctx: ActorContext, leaving: bool = False) -> None:
    """Take back lines that began early, if their cue then failed or had to wait."""
    for line in list(ctx.state.lines):
        if line.early and not line.has_voice and (leaving or line.due_tick < ctx.stage.tick):
            leave_feeling(ctx, line)
            _silence(ctx, line)
            if action := _action_of(ctx, line):
                action.line = _new_line(ctx, line.cue, line.due_tick).utterance


def append(ctx: ActorContext, cue: cues.Append) -> None:
    lines = [line for line in ctx.state.lines if line.open and _is_named(line, cue.line)]
    if not lines:
        raise ActionError(
            "no_open_line", f'"{ctx.who}" has no such open line. Begin one with "say" and "open": true.'
        )
    chunks.feed(lines[-1], cue, ctx.now_s)
    ctx.scheduler.rouse(ctx.who)


def hush(ctx: ActorContext, cue: cues.Hush) -> None:
    named = {line.utterance for line in ctx.state.lines if _is_named(line, cue.line)}
    priority = cues.PRIORITIES.index(cue.priority)
    if cue.line is not None:
        _unschedule(ctx, cue.line, priority)
    ctx.scheduler.stop(ctx.who, priority, '"hush"', lambda a: a.kind == "say" and a.line in named)


def _unschedule(ctx: ActorContext, name: str | int, priority: int) -> None:
    stage = ctx.stage
    for due_tick, cue in list(stage.waiting):
        if not (isinstance(cue, cues.Say) and cue.id == name and actor_id(cue.actor) == ctx.who):
            continue
        if due_tick > stage.tick and cues.PRIORITIES.index(cue.priority) <= priority:
            stage.waiting.remove((due_tick, cue))
            call_off(ctx.scheduler, due_tick, cue)
            stage.report("cue.failed", cue, reason="interrupted", error='It was interrupted by "hush".')


def call_off(scheduler: Scheduler, due_tick: int, cue: cues.Say) -> None:
    """Undo what has been done ahead of a scheduled line."""
    if (due_tick, cue) in (scheduled := scheduler.stage.voice_queue.scheduled):
        scheduled.remove((due_tick, cue))
    for line in begun_early(scheduler, due_tick, cue):
        leave_feeling(ctx := ActorContext(scheduler, actor_id(cue.actor)), line)
        _silence(ctx, line)
        scheduler.rouse(ctx.who)


def begun_early(scheduler: Scheduler, due_tick: int, cue: cues.Say) -> list[Line]:
    state = scheduler.world.actors.get(actor_id(cue.actor))
    ahead = (line for line in state.lines if line.early and not line.has_voice) if state else ()
    return [line for line in ahead if (line.due_tick, line.cue) == (due_tick, cue)]


def _new_line(ctx: ActorContext, cue: cues.Say, due_tick: int) -> Line:
    state, scheduler = ctx.state, ctx.scheduler
    state.lines_given += 1
    # The entrance tells apart the lines of an actor who has left and returned.
    line = Line(f"{ctx.who}-{state.entrance}-{state.lines_given}", state.lines_given, cue, due_tick)
    line.partner = _partner(ctx, cue)
    line.order_tick = scheduler.stage.tick + 1
    chunks.feed(line, cue, ctx.now_s)
    state.lines.append(line)
    return line


def _partner(ctx: ActorContext, cue: cues.Say) -> str:
    """Whom it names, or else whoever it is attending to."""
    attended = actor_id(cue.to) if cue.to else ctx.state.focus.target
    return attended if attended in ctx.world.actors else ""


def _silence(ctx: ActorContext, line: Line) -> None:
    scheduler, voice_queue = ctx.scheduler, ctx.stage.voice_queue
    ctx.state.lines.remove(line)
    voice_queue.withdraw(line.utterance)
    if line.is_placed:
        voice_queue.silenced.append(line.utterance)
        ctx.state.redraw_tick = 0
    scheduler.stop(ctx.who, 0, "the end of its line", lambda a: a.kind != "say" and a.line == line.utterance)


def _is_named(line: Line, name: str | int | None) -> bool:
    return name is None or name in (line.cue.id, line.utterance)


def _line_of(ctx: ActionContext) -> Line:
    return next(line for line in ctx.state.lines if line.utterance == ctx.action.line)


def _action_of(ctx: ActorContext, line: Line) -> Action | None:
    return next((a for a in ctx.state.actions if a.kind == "say" and a.line == line.utterance), None)
