"""The director's loop: follow what is under way, and start each beat once it has what it needs."""

import math

from common.names import actor_id
from server import cues
from server.cues import Cue
from server.screenplay.directing import control, entrances, move_runner, scenes, turns
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.performance import Performance, RunningMove
from server.screenplay.directing.places import Place, find
from server.screenplay.directing.preparing import prepare
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import ID_PREFIX, Beat, Move, Speech
from server.stage.frame import Event
from server.stage.stage import Stage
from server.stage.state.action import VOICE
from server.stage.state.taste import Situation

TIMING = REHEARSAL.timing


class ScreenplayDirector(DirectorContext):
    """The stage's `Director` for a screenplay."""

    def direct(self) -> None:
        """It never waits. A fault of ours holds a live play, and the frames go on."""
        try:
            _direct(self)
        except Exception as fault:
            self.fail(self.performance.line, "fault", self.stage.excuse(cues.Go(), fault))
            self.performance.turns, self.performance.running_moves = [], []
            control.obey(self, cues.Hold())

    def check(self, cue: cues.Go | cues.Hold | cues.Jump) -> None:
        if isinstance(cue, cues.Jump):
            find(self.performance.play, cue)

    def before(self, cue: Cue) -> None:
        match cue:
            case cues.Go() | cues.Hold() | cues.Jump():
                control.obey(self, cue)
            case cues.Panic():
                control.panic(self)
            case cues.Exit():
                entrances.leave(self, actor_id(cue.actor))

    def greet(self, who: str) -> None:
        entrances.arrive(self, who)

    def hear(self, event: Event) -> None:
        if str(event.get("id")).startswith(ID_PREFIX):
            self.performance.events.append(event)

    def note_gesture(self, who: str, gesture: str, situation: Situation) -> None:
        """So that a verdict on a line can find what the actor did in it."""
        if under_way := self.performance.turns:
            turn = max(under_way, key=lambda turn: (turn.speech.speaker == who, turn.started, turn.place))
            self.tell(
                "script.gesture", actor=who, number=turn.speech.number, gesture=gesture, **situation._asdict()
            )


def performance_on(stage: Stage) -> Performance | None:
    return stage.director.performance if isinstance(stage.director, ScreenplayDirector) else None


def _direct(ctx: DirectorContext) -> None:
    performance = ctx.performance
    while performance.events:
        turns.hear(ctx, event := performance.events.pop(0))
        move_runner.hear(ctx, event)
    for turn in list(performance.turns):
        turns.follow(ctx, turn)
    for running in list(performance.running_moves):
        move_runner.follow(ctx, running)
    if performance.open_scene < 0:  # even if it is held, so that there is something to see
        scenes.open_scene(ctx, performance.next)
    while performance.state == "running" and _go_on(ctx):
        pass


def _go_on(ctx: DirectorContext) -> bool:
    performance, place = ctx.performance, ctx.performance.next
    due_s = performance.timetable.beats_s.get(place.scene, {}).get(place.beat)
    if ctx.now_s < (performance.wait_until_s if due_s is None else due_s):
        return False
    if place.beat == len(ctx.scene.beats):
        return _close_scene(ctx) if due_s is None else _cut_to(ctx, place.scene + 1)
    beat = ctx.scene.beats[place.beat]
    if not (_is_ready(ctx, beat) if due_s is None else _can_keep_time(ctx, beat)):
        return False
    performance.next = Place(place.scene, place.beat + 1)
    performance.line = beat.line
    if isinstance(beat, Speech):
        performance.number = beat.number
        ctx.tell("script.beat", line=beat.line, number=beat.number, speaker=beat.speaker)
        prepare(ctx, place, beat)
    else:
        ctx.tell("script.move", line=beat.line, verb=beat.verb, **({"actor": beat.who} if beat.who else {}))
        move_runner.begin(ctx, beat, place)
    return True


def _is_ready(ctx: DirectorContext, beat: Beat) -> bool:
    performance, now_s = ctx.performance, ctx.now_s
    if isinstance(beat, Move):
        if beat.verb == "enter" and performance.turns:
            return False  # other moves start gently, but one who enters is seen at once
        is_said = all(now_s >= turn.end_s - TIMING.move_before_the_end_s for turn in performance.turns)
        is_let_by = beat.together or all(_lets_by(it, beat, now_s) for it in performance.running_moves)
        return is_said and is_let_by
    if any(turn.kept_id == f"{ID_PREFIX}{beat.number}" for turn in performance.turns):
        return False
    if beat.dual and any(turn.speech.number == beat.number - 1 for turn in performance.turns):
        return True
    if beat.speaker in ctx.world.actors and ctx.is_claimed(beat.speaker, VOICE):
        performance.wait_until_s = now_s + TIMING.after_an_interruption_s
        return False
    return all(
        turn.end_s < math.inf and now_s >= turn.understood_s + TIMING.reaction_s[1]
        for turn in performance.turns
    ) and all(now_s >= running.holds_until_s for running in performance.running_moves)


def _lets_by(running: RunningMove, move: Move, now_s: float) -> bool:
    """Another's move need not wait for the end of this one, unless it may depend on that."""
    is_apart = running.who != move.who and not move.prop and move.verb not in ("touch", "point", "event")
    return is_apart and now_s >= running.holds_until_s


def _can_keep_time(ctx: DirectorContext, beat: Beat) -> bool:
    """A timetable may have one actor speak over another, but never over itself."""
    speaker = beat.speaker if isinstance(beat, Speech) else ""
    return all(turn.end_s < math.inf for turn in ctx.performance.turns if turn.speech.speaker == speaker)


def _cut_to(ctx: DirectorContext, scene: int) -> bool:
    control.drop_all(ctx)
    scenes.open_scene(ctx, Place(scene))
    return True


def _close_scene(ctx: DirectorContext) -> bool:
    performance = ctx.performance
    if performance.turns or performance.running_moves:
        return False
    if not performance.closing:
        performance.closing = True
        performance.wait_until_s = ctx.now_s + TIMING.closing_s
    elif (following := performance.open_scene + 1) < len(performance.play.scenes):
        scenes.open_scene(ctx, Place(following))
    else:
        control.end(ctx)
    return True
