"""Move an actor's lines on: place what is ready, do what is due, and keep its curves drawn ahead."""

import math
from typing import Any

from affect import direction
from motion.api import eyes, resting, talk
from server.stage.scheduler import ActionContext, ActorContext
from server.stage.speech import listening, reacting
from server.stage.speech.directions import interpret
from server.stage.speech.strokes import meet_stroke
from server.stage.speech.timing import place_pieces
from server.stage.state.action import NEVER, ActionError
from server.stage.state.line import FeelingChange, Glance, Line, LineMark, PhraseEnd, Start, Stroke, WordStart
from voice.markup import plain, read_words

BLINK_AT_A_PAUSE = 0.65
# People change their stance most as they take a turn or begin a new thought.
SHIFT_TO_SPEAK, SHIFT_AT_A_PAUSE = 0.6, 0.2
IN_A_LINE = direction.About(cause="a direction in a line")


def speak(ctx: ActorContext) -> int:
    """Returns the tick at which to be called again."""
    stage, state, wake_s = ctx.stage, ctx.state, math.inf
    for line in [line for line in state.lines if line.has_voice or line.early]:
        try:
            wake_s = min(wake_s, _move_on(ctx, line))
        except Exception as fault:
            line.give_up(stage.excuse(line.cue, fault))
            line.marks = []
            line.talk.lips = []
            line.talk.phrases = []
            wake_s = ctx.now_s
    if stage.tick >= state.redraw_tick:
        _redraw(ctx)
    if wake_s == math.inf:
        return state.redraw_tick
    return min(max(math.ceil(wake_s * stage.rate - 1e-6), stage.tick + 1), state.redraw_tick)


def _move_on(ctx: ActorContext, line: Line) -> float:
    """Returns the time at which there is next something to do."""
    wake_s = place_pieces(ctx, line)
    half_tick_s = 0.5 / ctx.stage.rate
    while line.marks and line.marks[0].at_s <= ctx.now_s + half_tick_s:
        if isinstance(line.marks[0], Start) and not line.has_voice:
            break
        _do(ctx, line, line.marks.pop(0))
    if not line.has_voice:  # by then its cue has come, or it is not wanted
        wake_s = min(wake_s, (line.due_tick + 1) / ctx.stage.rate)
    if line.marks:
        return min(wake_s, line.marks[0].at_s - half_tick_s)
    if line.open or line.pieces or not line.has_voice:
        return wake_s
    if ctx.now_s < (over_s := max(line.end_s, line.over_s)):
        return over_s
    _end(ctx, line)
    return math.inf


def report(ctx: ActorContext, line: Line, event: str, **details: Any) -> None:
    name = line.utterance if line.cue.id is None else line.cue.id
    ctx.stage.report(event, line.cue, id=name, utterance=line.utterance, **details)


def leave_feeling(ctx: ActorContext, line: Line) -> None:
    """A direction's feeling is held to the end of its line, and then fades."""
    if line.felt[0]:
        _feel(ctx, *line.felt, held=False)


def _redraw(ctx: ActorContext) -> None:
    stage = ctx.stage
    placed = [line for line in ctx.state.lines if line.is_placed]
    talk.play(ctx.body, [line.talk for line in placed], (stage.tick - 1) / stage.rate, stage.speed)
    ctx.state.redraw_tick = stage.tick + int(talk.REDRAW_S * stage.rate) if placed else NEVER


def _do(ctx: ActorContext, line: Line, mark: LineMark) -> None:
    match mark:
        case Start():
            line.started = True
            tags = tuple(tag for word in read_words(line.cue.text) for tag in word.tags)
            details = {"to": line.partner, "ignored": interpret(tags, ctx.world.library).unknown}
            text = plain([*line.words, *read_words(line.unread.partition("[")[0])])
            report(ctx, line, "speech.started", text=text, **{k: v for k, v in details.items() if v})
            listening.leave_states(ctx)
            line.listeners = listening.gather(ctx, line.partner)
        case WordStart():
            report(ctx, line, "speech.word", word=line.words[mark.index].text, index=mark.index)
            if line.partner in line.listeners:
                reacting.take_a_word(ActorContext(ctx.scheduler, line.partner), ctx.who, line)
        case FeelingChange():
            if line.felt[0]:
                _feel(ctx, line.felt[0], 0.0, held=False)
            line.felt = mark.emotion, mark.intensity
            if mark.emotion:
                _feel(ctx, *line.felt, held=True)
        case Stroke() if meet_stroke(ctx, line, mark):
            for who in line.listeners:
                reacting.take_a_stress(ActorContext(ctx.scheduler, who), ctx.who, line, mark)
        case PhraseEnd():
            if ctx.chance(line.next_throw()).random() < BLINK_AT_A_PAUSE:
                talk.blink_soon(ctx.world[ctx.who].face)
            _shift_weight(ctx, line, SHIFT_AT_A_PAUSE)
            for who in line.listeners:
                reacting.take_in(ActorContext(ctx.scheduler, who), ctx.who, line)
        case Glance():
            if not line.started:
                _shift_weight(ctx, line, SHIFT_TO_SPEAK)
                resting.stir_trunk(ctx.body)
                listening.leave_states(ctx)
                listening.update_focus(ctx)
            if mark.away:
                eyes.look_away(ctx.body)
            else:
                eyes.look_back(ctx.body)


def _shift_weight(ctx: ActorContext, line: Line, chance: float) -> None:
    if not talk.is_shifting_weight(ctx.body) and ctx.chance(line.next_throw()).random() < chance:
        talk.shift_weight(ctx.body)


def _feel(ctx: ActorContext, emotion: str, intensity: float, held: bool) -> None:
    feeling = direction.Feeling(emotion, intensity, held, IN_A_LINE)
    direction.feel(ctx.world[ctx.who].affect, ctx.state.abouts, feeling)


def _end(ctx: ActorContext, line: Line) -> None:
    _redraw(ctx)  # for the mouth to close and the head to settle once the line has gone
    action = next(a for a in ctx.state.actions if a.kind == "say" and a.line == line.utterance)
    error = ActionError("voice", line.error) if line.error else None
    if not (error or line.is_placed):
        error = ActionError("no_words", "The line had no word or audio in it to speak.")
    ctx.scheduler.end(ActionContext(ctx.scheduler, ctx.who, action), error)
    if not error:
        reacting.subside(ctx, line)
