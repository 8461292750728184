"""Move an actor's lines on: place what is ready, do what is due, and keep its curves drawn ahead."""

import math
from typing import Any

from affect import direction
from motion.eyes.attention import refocus
from server.stage.actions.action import NEVER, ActionError, Doing, Player
from server.stage.speech import listening
from server.stage.speech.directions import interpret
from server.stage.speech.line import Feeling, Glance, Line, Mark, Pause, Start, Stroke, WordStart
from server.stage.speech.placing import place_pieces
from server.stage.speech.score import REDRAW_S, draw_score
from server.stage.speech.strokes import begin_stroke
from voice.script import plain, read_words

BLINK_AT_A_PAUSE, BLINK_SOON_S = 0.65, 0.08
# People change their stance most as they take a turn or begin a new thought.
SHIFT_TO_SPEAK, SHIFT_AT_A_PAUSE, SETTLED_SWAY = 0.6, 0.2, 0.05
IN_A_LINE = direction.About(cause="a direction in a line")


def speak(player: Player) -> int:
    """Returns the tick at which to be called again."""
    stage, part, wake_s = player.agenda.stage, player.part, math.inf
    for line in [line for line in part.lines if line.has_voice or line.early]:
        try:
            wake_s = min(wake_s, _move_on(player, line))
        except Exception as fault:
            line.give_up(stage.excuse(line.cue, fault))
            line.marks, line.lips, line.phrases, wake_s = [], [], [], player.now_s
    if stage.tick >= part.redraw_tick:
        _redraw(player)
    if wake_s == math.inf:
        return part.redraw_tick
    return min(max(math.ceil(wake_s * stage.rate - 1e-6), stage.tick + 1), part.redraw_tick)


def _move_on(player: Player, line: Line) -> float:
    """Returns the time at which there is next something to do."""
    wake_s, half_tick_s = place_pieces(player, line), 0.5 / player.agenda.stage.rate
    while line.marks and line.marks[0].at_s <= player.now_s + half_tick_s:
        if isinstance(line.marks[0], Start) and not line.has_voice:
            break
        _do(player, line, line.marks.pop(0))
    if not line.has_voice:  # by then its cue has come, or it is not wanted
        wake_s = min(wake_s, (line.due_tick + 1) / player.agenda.stage.rate)
    if line.marks:
        return min(wake_s, line.marks[0].at_s - half_tick_s)
    if line.open or line.pieces or not line.has_voice:
        return wake_s
    if player.now_s < (over_s := max(line.end_s, line.over_s)):
        return over_s
    _end(player, line)
    return math.inf


def report(player: Player, line: Line, event: str, **details: Any) -> None:
    name = line.utterance if line.cue.id is None else line.cue.id
    player.agenda.stage.report(event, line.cue, id=name, utterance=line.utterance, **details)


def leave_feeling(player: Player, line: Line) -> None:
    """A direction's feeling is held to the end of its line, and then fades."""
    if line.felt[0]:
        _feel(player, *line.felt, held=False)


def _redraw(player: Player) -> None:
    stage, placed = player.agenda.stage, [line for line in player.part.lines if line.is_placed]
    player.body.score.haste = 1 / stage.speed - 1
    draw_score(player.body, placed, (stage.tick - 1) / stage.rate)
    player.part.redraw_tick = stage.tick + int(REDRAW_S * stage.rate) if placed else NEVER


def _do(player: Player, line: Line, mark: Mark) -> None:
    attention = player.body.attention
    match mark:
        case Start():
            line.started = True
            tags = tuple(tag for word in read_words(line.cue.text) for tag in word.tags)
            details = {"to": line.partner, "ignored": interpret(tags, player.company.library).unknown}
            text = plain([*line.words, *read_words(line.unread.partition("[")[0])])
            report(player, line, "speech.started", text=text, **{k: v for k, v in details.items() if v})
            listening.leave_states(player)
            line.listeners = listening.gather(player, line.partner)
        case WordStart():
            report(player, line, "speech.word", word=line.words[mark.index].text, index=mark.index)
        case Feeling():
            if line.felt[0]:
                _feel(player, line.felt[0], 0.0, held=False)
            line.felt = mark.emotion, mark.intensity
            if mark.emotion:
                _feel(player, *line.felt, held=True)
        case Stroke():
            begin_stroke(player, line, mark)
        case Pause():
            if player.chance(line.next_throw()).random() < BLINK_AT_A_PAUSE:
                blink = player.company[player.who].face.blink
                blink.wait_s = min(blink.wait_s, BLINK_SOON_S)
            _shift_weight(player, line, SHIFT_AT_A_PAUSE)
            for who in line.listeners:
                listening.answer(Player(player.agenda, who), player.who)
        case Glance():
            if not line.started:
                _shift_weight(player, line, SHIFT_TO_SPEAK)
                listening.leave_states(player)
                listening.heed(player)
            if not mark.away:
                refocus(attention)
            elif not attention.away:
                attention.spell = 0.0


def _shift_weight(player: Player, line: Line, chance: float) -> None:
    sway = player.body.sway
    if abs(sway.shown.trail.velocity) < SETTLED_SWAY and player.chance(line.next_throw()).random() < chance:
        sway.wait_s = 0.0


def _feel(player: Player, emotion: str, intensity: float, held: bool) -> None:
    feeling = direction.Feeling(emotion, intensity, held, IN_A_LINE)
    direction.feel(player.company[player.who].affect, player.part.abouts, feeling)


def _end(player: Player, line: Line) -> None:
    _redraw(player)  # for the mouth to close and the head to settle once the line has gone
    action = next(a for a in player.part.actions if a.kind == "say" and a.line == line.utterance)
    error = ActionError("voice", line.error) if line.error else None
    if not (error or line.is_placed):
        error = ActionError("no_words", "The line had no word or audio in it to speak.")
    player.agenda.end(Doing(player.agenda, player.who, action), error)
