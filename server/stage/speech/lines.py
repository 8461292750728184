"""How lines come and go: the `say`, `append` and `hush` cues, and lines that begin before their cue."""

from typing import TYPE_CHECKING

from server.stage import cues
from server.stage.actions.action import Action, ActionError, Doing, Player
from server.stage.names import actor_id
from server.stage.speech import feeding, listening
from server.stage.speech.line import Line
from server.stage.speech.ordering import rehearsal
from server.stage.speech.speaking import leave_feeling, report
from voice.script import plain, read_words, sentences

if TYPE_CHECKING:
    from server.stage.actions.agenda import Agenda


def look_ahead(agenda: "Agenda") -> None:
    prompter, tick = agenda.stage.prompter, agenda.stage.tick
    for cue in prompter.to_rehearse(tick):
        rehearse(agenda, cue)
    for due_tick, cue in prompter.to_begin(tick, agenda.company.parts):
        player = Player(agenda, actor_id(cue.actor))
        _new_line(player, cue, due_tick).early = True
        agenda.rouse(player.who)


def rehearse(agenda: "Agenda", cue: cues.Say) -> None:
    """Have the engine start on the first sentence."""
    if (who := actor_id(cue.actor)) in agenda.company.parts and not (cue.audio or cue.open):
        first = sentences(read_words(cue.text))[0]
        agenda.stage.prompter.voices.prepare(rehearsal(agenda.company, who, cue, first))


def take_up(doing: Doing, cue: cues.Say) -> None:
    """Give a new `say` its line, at once, so that text can be added while it waits for its turn."""
    tick = doing.agenda.stage.tick
    begun = (line for line in doing.part.lines if line.early and (line.due_tick, line.cue) == (tick, cue))
    if not (line := next((line for line in begun if not _action_of(doing, line)), None)):
        line = _new_line(doing, cue, tick)
        rehearse(doing.agenda, cue)
    doing.action.line = line.utterance


def say(doing: Doing, cue: cues.Say) -> bool:
    """The line does the rest, and ends the action."""
    line = _line_of(doing)
    if not line.has_voice:
        line.has_voice = True
        if not line.early:
            line.due_tick, line.order_tick = doing.agenda.stage.tick, doing.agenda.stage.tick + 1
            line.partner = _partner(doing, cue)
    return False


def close(doing: Doing, error: ActionError | None) -> None:
    line = _line_of(doing)
    spoken_s = max(min(doing.now_s, line.end_s) - line.start_s, 0.0) if line.started else 0.0
    count = sum(middle_s <= doing.now_s for middle_s in line.middles_s) if line.started else 0
    event = "speech.cancelled" if error else "speech.finished"
    report(doing, line, event, spoken=plain(line.words[:count]), seconds=round(spoken_s, 3))
    leave_feeling(doing, line)
    if error:
        _silence(doing, line)
    else:
        doing.part.lines.remove(line)
    if line.started and line.partner in doing.company.parts:
        listening.await_reply(doing, line.partner)


def drop_unwanted(player: Player, leaving: bool = False) -> None:
    """Take back lines that began early, if their cue then failed or had to wait."""
    for line in list(player.part.lines):
        if line.early and not line.has_voice and (leaving or line.due_tick < player.agenda.stage.tick):
            leave_feeling(player, line)
            _silence(player, line)
            if action := _action_of(player, line):
                action.line = _new_line(player, line.cue, line.due_tick).utterance


def append(player: Player, cue: cues.Append) -> None:
    lines = [line for line in player.part.lines if line.open and _is_named(line, cue.line)]
    if not lines:
        raise ActionError(
            "no_open_line", f'"{player.who}" has no such open line. Begin one with "say" and "open": true.'
        )
    feeding.feed(lines[-1], cue, player.now_s)
    player.agenda.rouse(player.who)


def hush(player: Player, cue: cues.Hush) -> None:
    named = {line.utterance for line in player.part.lines if _is_named(line, cue.line)}
    priority = cues.PRIORITIES.index(cue.priority)
    if cue.line is not None:
        _unschedule(player, cue.line, priority)
    player.agenda.stop(player.who, priority, '"hush"', lambda a: a.kind == "say" and a.line in named)


def _unschedule(player: Player, name: str | int, priority: int) -> None:
    stage = player.agenda.stage
    for due_tick, cue in list(stage.waiting):
        if not (isinstance(cue, cues.Say) and cue.id == name and actor_id(cue.actor) == player.who):
            continue
        if due_tick > stage.tick and cues.PRIORITIES.index(cue.priority) <= priority:
            stage.waiting.remove((due_tick, cue))
            call_off(player.agenda, due_tick, cue)
            stage.report("cue.failed", cue, reason="interrupted", error='It was interrupted by "hush".')


def call_off(agenda: "Agenda", due_tick: int, cue: cues.Say) -> None:
    """Undo what has been done ahead of a scheduled line."""
    if (due_tick, cue) in (scheduled := agenda.stage.prompter.scheduled):
        scheduled.remove((due_tick, cue))
    for line in begun_early(agenda, due_tick, cue):
        leave_feeling(player := Player(agenda, actor_id(cue.actor)), line)
        _silence(player, line)
        agenda.rouse(player.who)


def begun_early(agenda: "Agenda", due_tick: int, cue: cues.Say) -> list[Line]:
    part = agenda.company.parts.get(actor_id(cue.actor))
    ahead = (line for line in part.lines if line.early and not line.has_voice) if part else ()
    return [line for line in ahead if (line.due_tick, line.cue) == (due_tick, cue)]


def _new_line(player: Player, cue: cues.Say, due_tick: int) -> Line:
    part, agenda = player.part, player.agenda
    part.lines_given += 1
    # The entrance tells apart the lines of an actor who has left and returned.
    line = Line(f"{player.who}-{part.entrance}-{part.lines_given}", part.lines_given, cue, due_tick)
    line.partner, line.order_tick = _partner(player, cue), agenda.stage.tick + 1
    feeding.feed(line, cue, player.now_s)
    part.lines.append(line)
    return line


def _partner(player: Player, cue: cues.Say) -> str:
    """Whom it names, or else whoever it is attending to."""
    attended = actor_id(cue.to) if cue.to else player.part.heeding.target
    return attended if attended in player.company.parts else ""


def _silence(player: Player, line: Line) -> None:
    agenda, prompter = player.agenda, player.agenda.stage.prompter
    player.part.lines.remove(line)
    prompter.withdraw(line.utterance)
    if line.is_placed:
        prompter.silenced.append(line.utterance)
        player.part.redraw_tick = 0
    agenda.stop(player.who, 0, "the end of its line", lambda a: a.kind != "say" and a.line == line.utterance)


def _is_named(line: Line, name: str | int | None) -> bool:
    return name is None or name in (line.cue.id, line.utterance)


def _line_of(doing: Doing) -> Line:
    return next(line for line in doing.part.lines if line.utterance == doing.action.line)


def _action_of(player: Player, line: Line) -> Action | None:
    return next((a for a in player.part.actions if a.kind == "say" and a.line == line.utterance), None)
