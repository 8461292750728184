"""The director's loop: follow what is under way, and start each beat once it has what it needs."""

import math
from typing import TYPE_CHECKING

from server.screenplay.directing import calls, errands, scenes, turns, wings
from server.screenplay.directing.floor import StageFloor
from server.screenplay.directing.performance import ID_PREFIX, Errand, Performance
from server.screenplay.directing.places import Place
from server.screenplay.directing.preparing import prepare
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import Beat, Move, Speech
from server.stage import cues
from server.stage.actions.action import VOICE
from server.stage.cues import Cue
from server.stage.names import actor_id

if TYPE_CHECKING:
    from server.stage.stage import Stage

TIMING = REHEARSAL.timing


def direct(stage: "Stage", performance: Performance) -> None:
    """Once a tick. It never waits. A fault of ours holds a live play, and the frames go on."""
    floor = StageFloor(stage, performance)
    try:
        _direct(floor)
    except Exception as fault:
        floor.fail(performance.line, "fault", stage.excuse(cues.Go(), fault))
        performance.turns, performance.errands = [], []
        calls.obey(floor, cues.Hold())


def before(stage: "Stage", performance: Performance, cue: Cue) -> None:
    """The director sees each cue that takes no time, just before the stage carries it out."""
    match cue:
        case cues.Go() | cues.Hold() | cues.Jump():
            calls.obey(StageFloor(stage, performance), cue)
        case cues.Panic():
            calls.panic(StageFloor(stage, performance))
        case cues.Exit():
            wings.leave(StageFloor(stage, performance), actor_id(cue.actor))


def greet(stage: "Stage", performance: Performance, who: str) -> None:
    wings.arrive(StageFloor(stage, performance), who)


def _direct(floor: StageFloor) -> None:
    performance = floor.performance
    while performance.news:
        turns.hear(floor, event := performance.news.pop(0))
        errands.hear(floor, event)
    for turn in list(performance.turns):
        turns.follow(floor, turn)
    for errand in list(performance.errands):
        errands.follow(floor, errand)
    if performance.open_scene < 0:  # even if it is held, so that there is something to see
        scenes.open_scene(floor, performance.next)
    while performance.state == "running" and _go_on(floor):
        pass


def _go_on(floor: StageFloor) -> bool:
    performance, place = floor.performance, floor.performance.next
    due_s = performance.timetable.beats_s.get(place.scene, {}).get(place.beat)
    if floor.now_s < (performance.wait_until_s if due_s is None else due_s):
        return False
    if place.beat == len(floor.scene.beats):
        return _close_scene(floor) if due_s is None else _cut_to(floor, place.scene + 1)
    beat = floor.scene.beats[place.beat]
    if not (_is_ready(floor, beat) if due_s is None else _can_keep_time(floor, beat)):
        return False
    performance.next, performance.line = Place(place.scene, place.beat + 1), beat.line
    if isinstance(beat, Speech):
        performance.number = beat.number
        floor.tell("script.beat", line=beat.line, number=beat.number, speaker=beat.speaker)
        prepare(floor, place, beat)
    else:
        floor.tell("script.move", line=beat.line, verb=beat.verb, **({"actor": beat.who} if beat.who else {}))
        errands.begin(floor, beat, place)
    return True


def _is_ready(floor: StageFloor, beat: Beat) -> bool:
    performance, now_s = floor.performance, floor.now_s
    if isinstance(beat, Move):
        if beat.verb == "enter" and performance.turns:
            return False  # other moves start gently, but one who enters is seen at once
        is_said = all(now_s >= turn.end_s - TIMING.move_before_the_end_s for turn in performance.turns)
        return is_said and (beat.together or all(_lets_by(it, beat, now_s) for it in performance.errands))
    if any(turn.kept_id == f"{ID_PREFIX}{beat.number}" for turn in performance.turns):
        return False
    if beat.dual and any(turn.speech.number == beat.number - 1 for turn in performance.turns):
        return True
    if beat.speaker in floor.company.parts and floor.is_claimed(beat.speaker, VOICE):
        performance.wait_until_s = now_s + TIMING.after_an_interruption_s
        return False
    return all(
        turn.end_s < math.inf and now_s >= turn.understood_s + TIMING.reaction_s[1]
        for turn in performance.turns
    ) and all(now_s >= errand.holds_until_s for errand in performance.errands)


def _lets_by(errand: Errand, move: Move, now_s: float) -> bool:
    """Another's move need not wait for the end of this one, unless it may depend on that."""
    is_apart = errand.who != move.who and not move.prop and move.verb not in ("touch", "point", "event")
    return is_apart and now_s >= errand.holds_until_s


def _can_keep_time(floor: StageFloor, beat: Beat) -> bool:
    """A timetable may have one actor speak over another, but never over itself."""
    speaker = beat.speaker if isinstance(beat, Speech) else ""
    return all(turn.end_s < math.inf for turn in floor.performance.turns if turn.speech.speaker == speaker)


def _cut_to(floor: StageFloor, scene: int) -> bool:
    calls.drop_all(floor)
    scenes.open_scene(floor, Place(scene))
    return True


def _close_scene(floor: StageFloor) -> bool:
    performance = floor.performance
    if performance.turns or performance.errands:
        return False
    if not performance.closing:
        performance.closing, performance.wait_until_s = True, floor.now_s + TIMING.closing_s
    elif (following := performance.open_scene + 1) < len(performance.play.scenes):
        scenes.open_scene(floor, Place(following))
    else:
        calls.end(floor)
    return True
